"""How often a lead is called clear between equals, and how often a real one is found, on data as people bring them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from cvicore import INDICES, compare, score, study
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.summary import summarise
from cvicore.evaluation.usual_indices import ARI
from cvicore.labelings.partitions import Partition

Trial = Callable[[np.random.Generator, bool], bool]
"""Whether a lead was called clear. If it is real, only that of the better one counts."""


def redrawn(truth: np.ndarray, share: np.ndarray | float, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(len(truth)) < share, rng.integers(5, size=len(truth)), truth)


def _is_clear(contenders: list[str], is_real: bool) -> bool:
    return contenders == ["a"] if is_real else len(contenders) == 1


def donors(rng: np.random.Generator, is_real: bool, cells: int = 4000, count: int = 8) -> bool:
    """Each candidate's share of redrawn labels differs between donors by 5 points. A real gap is 12."""
    truth, donor = rng.integers(5, size=cells), rng.integers(count, size=cells)
    table = pd.DataFrame({"truth": truth, "donor": np.char.add("D", donor.astype(str))})
    for name, share in (("a", 0.25), ("b", 0.25 + 0.12 * is_real)):
        table[name] = redrawn(truth, rng.normal(share, 0.05, count)[donor], rng)
    return _is_clear(compare(table).contenders, is_real)


def unequal_tuning(rng: np.random.Generator, is_real: bool, fewest: int = 2) -> bool:
    """On 10 data sets, one method has 20 settings and the other few, all drawn alike. A real gap is 15 points."""
    tables = {}
    for title in range(10):
        truth = rng.integers(5, size=300)
        tables[str(title)] = {"truth": truth} | {
            f"{method}_k{setting}": redrawn(truth, share + rng.uniform(0, 0.2), rng)
            for method, settings, share in (("a", 20, 0.2), ("b", fewest, 0.2 + 0.15 * is_real))
            for setting in range(settings)
        }
    return _is_clear(study(tables, pattern="{method}_k{setting}").contenders, is_real)


def subsamples(rng: np.random.Generator, is_real: bool) -> bool:
    """Ten 80% subsamples of 1,000 objects. A real gap is 10 points."""
    truth = rng.integers(5, size=1000)
    table = pd.DataFrame({"id": range(1000), "truth": truth})
    table["a"], table["b"] = redrawn(truth, 0.25, rng), redrawn(truth, 0.25 + 0.1 * is_real, rng)
    tables = {str(title): table.sample(frac=0.8, random_state=rng) for title in range(10)}
    return _is_clear(study(tables).contenders, is_real)


def heavy_weights(rng: np.random.Generator, is_real: bool) -> bool:
    """2,000 rows with log-normal weights of σ = 2. A real gap is 40 points."""
    truth = rng.integers(5, size=2000)
    table = pd.DataFrame(
        {"id": range(2000), "truth": truth, "length": np.ceil(1000 * rng.lognormal(0, 2, 2000))}
    )
    table["a"], table["b"] = redrawn(truth, 0.1, rng), redrawn(truth, 0.1 + 0.4 * is_real, rng)
    return _is_clear(compare(table, count="length").contenders, is_real)


def leader_too_high(rng: np.random.Generator) -> bool:
    """Whether the first of 10 equal candidates, from 200 labelled points, has its lower bound above its exact ARI."""
    truth, rows = rng.integers(5, size=5000), rng.choice(5000, 200, replace=False)
    labels = {str(name): redrawn(truth, 0.2, rng) for name in range(10)}
    candidates = {name: Partition.of(column) for name, column in labels.items()}
    summary = summarise(LabelledPoints.checked(rows, truth[rows], 5000), candidates, [INDICES[ARI]])
    name, estimates = next(iter(summary.estimates.items()))
    return estimates[ARI].low > score(truth, labels[name], ARI)[ARI]


CASES: dict[str, Trial] = {
    "8 donors, 4,000 cells": donors,
    "8 donors, 20,000 cells": partial(donors, cells=20_000),
    "4 donors, 4,000 cells": partial(donors, count=4),
    "20 settings against 2": unequal_tuning,
    "20 settings against 1": partial(unequal_tuning, fewest=1),
    "Ten 80% subsamples": subsamples,
    "Weights with σ = 2": heavy_weights,
}


def share_clear(trial: Trial, is_real: bool, trials: int) -> float:
    rng = np.random.default_rng(0)
    return float(np.mean([trial(rng, is_real) for _ in range(trials)]))


def main(trials: int = 500) -> None:
    print(f"{'Called clear':28}{'Between equals':>16}{'With a real lead':>18}")
    for title, trial in CASES.items():
        equal, real = (share_clear(trial, is_real, trials) for is_real in (False, True))
        print(f"{title:28}{equal:16.1%}{real:18.1%}", flush=True)
    too_high = np.mean([leader_too_high(np.random.default_rng(seed)) for seed in range(trials)])
    print(f"The lower bound of the first of 10 estimates is too high in {too_high:.1%}")


if __name__ == "__main__":
    main()
