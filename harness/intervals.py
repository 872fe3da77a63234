"""Trials of whether an interval holds the score that it is about."""

import numpy as np

from cvicore import INDICES, compare, score
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.summary import summarise
from cvicore.evaluation.usual_indices import ARI
from cvicore.labelings.partitions import Partition
from harness.mistakes import redrawn


def weighted_coverage(rows: int, spread: float, right: float, samples: int) -> float:
    """For ARI, when each row is one object with a log-normal weight."""
    rng, found = np.random.default_rng(0), []
    for _ in range(samples):
        truth, weights = (
            rng.integers(4, size=rows),
            np.ceil(1000 * rng.lognormal(0, spread, rows)).astype(int),
        )
        mine = np.where(rng.random(rows) < right, truth, rng.integers(4, size=rows))
        table = {"id": np.arange(rows), "truth": truth, "mine": mine, "length": weights}
        mine = compare(table, id="id", truth="truth", candidates="mine", count="length").candidates["mine"]
        found.append([mine.score(ARI), mine.intervals[ARI].low, mine.intervals[ARI].high])
    values, low, high = np.transpose(found)
    return float(np.mean((low <= values.mean()) & (values.mean() <= high)))


def leader_too_high(rng: np.random.Generator) -> bool:
    """Whether the first of 10 equal candidates, from 200 labelled points, has its lower bound above its exact ARI."""
    truth, rows = rng.integers(5, size=5000), rng.choice(5000, 200, replace=False)
    labels = {str(name): redrawn(truth, 0.2, rng) for name in range(10)}
    candidates = {name: Partition.of(column) for name, column in labels.items()}
    summary = summarise(LabelledPoints.checked(rows, truth[rows], 5000), candidates, [INDICES[ARI]])
    name, estimates = next(iter(summary.estimates.items()))
    return estimates[ARI].low > score(truth, labels[name], ARI)[ARI]
