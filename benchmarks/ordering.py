"""How often each index, and the rule that picks ARI or AMI, puts a plainly worse candidate second."""

import sys
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

import cvicore
from benchmarks.estimates import heading, row, run_parts
from cvicore.bias.truths import skewed_shares, whole_sizes
from cvicore.evaluation.datasets import Truth
from cvicore.evaluation.usual_indices import AMI, ARI
from cvicore.indices import PARTITION_INDICES
from harness.mistakes import MISTAKES, with_mistake

SIZES, CLASSES = (200, 2_000, 20_000), (4, 10, 40)
SHAPES = {
    "even": lambda r: np.ones(r),
    "Zipf": lambda r: 1 / np.arange(1, r + 1),
    "one class of 80%": lambda r: skewed_shares(0.8, r),
    "half of the classes rare": lambda r: np.where(np.arange(r) < r / 2, 20, 1),
}
RULE = "The rule"


def cases(trials: int) -> Iterator[dict[str, object]]:
    """For each planted case, its setting and whether each index scored the worse candidate strictly worse."""
    rng = np.random.default_rng(0)
    for shape, r, n, kind, _ in product(SHAPES, CLASSES, SIZES, MISTAKES, range(trials)):
        weights = SHAPES[shape](r)
        sizes = 2 + whole_sizes(weights / weights.sum(), n - 2 * r)
        better = truth = np.arange(r).repeat(sizes)
        for earlier in rng.choice(MISTAKES, rng.integers(4)):
            better = with_mistake(truth, better, earlier, rng)
        worse = with_mistake(truth, better, kind, rng)
        if (worse == better).all():
            continue
        good, bad = cvicore.score(truth, better), cvicore.score(truth, worse)
        right = {
            key: index.sign * (good[key] - bad[key]) > 1e-12 * abs(good[key])
            for key, index in PARTITION_INDICES.items()
        }
        chosen = AMI if Truth.of("", sizes).is_uneven else ARI
        yield {"shape": shape, "n": f"{n:,} objects", "kind": kind, RULE: right[chosen], **right}


def ordering(trials: int) -> None:
    found = pd.DataFrame(cases(trials))
    heading(f"Ordered wrongly or tied, of {len(found):,} cases", "Cases", "How many", RULE, "ARI", "AMI")
    for name, group in [("All", found), *found.groupby("shape", sort=False), *found.groupby("n", sort=False)]:
        row(name, f"{len(group):,}", *(int((~group[key]).sum()) for key in (RULE, ARI, AMI)))
    heading("Ordered rightly, in %", "Index", "All", *MISTAKES)
    alike: dict[tuple[str, ...], list[str]] = {}
    for key in found[list(PARTITION_INDICES)].mean().sort_values(ascending=False, kind="stable").index:
        shares = found[key].mean(), *found.groupby("kind")[key].mean()[list(MISTAKES)]
        alike.setdefault(tuple(f"{100 * each:.1f}" for each in shares), []).append(
            cvicore.INDICES[key].symbol
        )
    for cells, symbols in alike.items():
        row(", ".join(symbols), *cells)


def main(arguments: list[str] | None = None) -> None:
    run_parts(__doc__, (ordering,), 20, arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
