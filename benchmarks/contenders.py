"""How often the contenders hold the truly best candidate, setting or method."""

from itertools import product

import numpy as np

from harness.contenders import Trial, across, comparison, coverage, seeds


def main(samples: int = 500) -> None:
    designs: dict[str, dict[str, Trial]] = {
        "Candidates": {
            f"N = {n}, {count} candidates, skewed {skewed}, {moved:.0%} moved": comparison(
                n, count, skewed, moved
            )
            for n, count, skewed, moved in product((100, 2000), (2, 5, 30), (False, True), (0.05, 0.4))
        },
        "Candidates by another index": {
            f"{index}, skewed {skewed}": comparison(300, 5, skewed, 0.2, index)
            for index, skewed in product(("accuracy", "bARI", "homogeneity", "VI"), (False, True))
        },
        "Settings with seeds": {
            f"{runs} runs, {count} settings, scatter {scatter}": seeds(runs, count, scatter)
            for runs, count, scatter in product((2, 5), (2, 8), (0, 0.08))
        },
        "Methods over data sets": {
            f"{datasets} data sets, {count} methods": across(datasets, count)
            for datasets, count in ((8, 2), (15, 4))
        },
    }
    for kind, trials in designs.items():
        shares = []
        for title, trial in trials.items():
            shares.append(coverage(trial, samples))
            print(f"  {title:60}{shares[-1]:.1%}", flush=True)
        print(f"{kind}: lowest {min(shares):.1%}, median {np.median(shares):.1%}")


if __name__ == "__main__":
    main()
