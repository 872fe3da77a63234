"""How often the report's 95% intervals cover the score that they estimate."""

from itertools import product

import numpy as np

from benchmarks.memberships import cover, noisy
from cvicore import compare
from cvicore.evaluation.intervals import margin, paired_error, score_interval
from cvicore.evaluation.usual_indices import AMI, ARI, FOR_PARTITIONS
from cvicore.indices import select_indices
from cvicore.labelings.cells import Cells
from cvicore.labelings.unassigned import Counted
from cvicore.labels import Labeling
from harness.intervals import weighted_coverage

SETTINGS = [
    (n, classes, skewed, right)
    for n, classes in ((100, 3), (1000, 10), (1000, 100), (10_000, 10))
    for skewed in (False, True)
    for right in (0.5, 0.8, 0.98)
]


def source(classes: int, skewed: bool, right: float) -> np.ndarray:
    """The chance of each (class, first's cluster, second's cluster). The second is a little worse."""
    shares = 1 / np.arange(1, classes + 1) ** (1.5 * skewed)
    first, second = (each * np.eye(classes) + (1 - each) / classes for each in (right, right - 0.04))
    return (shares / shares.sum())[:, None, None] * first[:, :, None] * second[:, None, :]


def cells_of(codes: np.ndarray, classes: int) -> Cells:
    shape = (classes,) * len(codes)
    cells, counts = np.unique(np.ravel_multi_index(tuple(codes), shape), return_counts=True)
    return Cells(tuple(Labeling(side, np.arange(classes)) for side in np.unravel_index(cells, shape)), counts)


def coverage(n: int, classes: int, skewed: bool, right: float, samples: int) -> dict[str, float]:
    """The target is the mean score over the samples, which is what an interval claims to locate."""
    rng, chances = np.random.default_rng(0), source(classes, skewed, right)
    found: dict[str, list[tuple[float, tuple[float, float]]]] = {}
    for drawn in rng.choice(chances.size, (samples, n), p=chances.ravel()):
        codes = np.array(np.unravel_index(drawn, chances.shape))
        first, second = (Counted(cells_of(codes[[0, side]], classes), "cluster") for side in (1, 2))
        both = cells_of(codes, classes)
        for index in select_indices(FOR_PARTITIONS.headline):
            value = index.evaluate(first.table)
            found.setdefault(index.symbol, []).append((value, score_interval(first, index, value)))
            if index.key in (ARI, AMI):
                lead = value - index.evaluate(second.table)
                half = margin(paired_error(both, [first], [second], index), first.n, 0.025)
                found.setdefault(f"{index.symbol} lead", []).append((lead, (lead - half, lead + half)))
    covered = {}
    for name, results in found.items():
        target = np.mean([value for value, _ in results])
        covered[name] = float(np.mean([low <= target <= high for _, (low, high) in results]))
    return covered


def omega_coverage(n: int, communities: int, wrong: float, samples: int) -> tuple[float, float]:
    """Of a score's interval, and how often a lead between equals is called clear."""
    rng, found = np.random.default_rng(0), []
    for _ in range(samples):
        truth = cover(n, rng, communities)
        report = compare({"truth": truth, "a": noisy(truth, wrong, rng), "b": noisy(truth, wrong, rng)})
        scores = report.evaluation.first.scores[0]
        found.append(
            [*(scores["a", "omega", part] for part in ("value", "low", "high")), len(report.contenders)]
        )
    values, low, high, contenders = np.transpose(found)
    return float(np.mean((low <= values.mean()) & (values.mean() <= high))), float(np.mean(contenders == 1))


def overlapping(samples: int) -> None:
    for (n, communities), wrong in product(((100, 3), (1000, 10), (1000, 100)), (0.02, 0.2, 0.5)):
        covered, clear = omega_coverage(n, communities, wrong, samples)
        print(
            f"Omega, N = {n}, {communities} classes, {wrong:.0%} redrawn: {covered:.1%}; clear leads {clear:.1%}"
        )


def main(samples: int = 1000) -> None:
    results = []
    for setting in SETTINGS:
        results.append(coverage(*setting, samples))
        title = "N = {}, {} classes, skewed {}, {:.0%} right".format(*setting)
        print(
            f"{title:50}" + "".join(f"  {name} {share:.1%}" for name, share in results[-1].items()),
            flush=True,
        )
    for name in results[0]:
        low, middle, high = np.quantile([each[name] for each in results], [0, 0.5, 1])
        print(f"{name:10} lowest {low:.1%}  median {middle:.1%}  highest {high:.1%}")
    overlapping(samples)
    for rows, spread in product((12, 100, 1000), (0.5, 1.5, 2)):
        shares = "".join(f"  {weighted_coverage(rows, spread, right, samples):.1%}" for right in (0.5, 0.9))
        print(f"ARI on {rows} weighted rows, σ = {spread}, 50% and 90% right:{shares}")


if __name__ == "__main__":
    main()
