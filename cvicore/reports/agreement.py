"""With no truth: how much the candidates agree with each other."""

import math
from itertools import combinations

import numpy as np

from cvicore.bias.simulation import Progress
from cvicore.contingency import PairCounts
from cvicore.errors import TooLargeError
from cvicore.indices import INDICES
from cvicore.labels import NO_LABEL, Array
from cvicore.reading.counting import tally
from cvicore.reading.dataset import Cells, Dataset
from cvicore.reports.model import Agreement, Candidate, Policy
from cvicore.reports.ranking import ARI, best

MOST_CANDIDATES = 200


def agreement(dataset: Dataset, policy: Policy, progress: Progress) -> Agreement:
    names = dataset.candidates
    if len(names) > MOST_CANDIDATES:
        raise TooLargeError(
            f"With no truth, at most {MOST_CANDIDATES} candidates can be compared with each other, and there are "
            f"{len(names):,}. Choose fewer candidates."
        )
    matrix: list[list[float | None]] = [[1.0] * len(names) for _ in names]
    pairs = list(combinations(range(len(names)), 2))
    for done, (i, j) in enumerate(pairs, 1):
        matrix[i][j] = matrix[j][i] = _adjusted_rand(dataset.cells(names[i], names[j]), policy)
        progress(done / len(pairs))
    copies = copies_among(matrix)
    means = {}
    for i, (name, row) in enumerate(zip(names, matrix, strict=True)):
        rivals = (row[j] for j in range(len(names)) if j not in copies and j != copies.get(i, i))
        if values := [value for value in rivals if value is not None]:
            means[name] = math.fsum(values) / len(values)
    if len(copies) == len(names) - 1:  # All are one clustering, which agrees with itself.
        means = dict.fromkeys(names, 1.0)
    return Agreement(matrix, {name: means.get(name) for name in names}, next(iter(best(means)), None))


def copies_among(matrix: list[list[float | None]]) -> dict[int, int]:
    """For each candidate that repeats an earlier one, the position of the first."""
    return {i: row.index(1) for i, row in enumerate(matrix) if row.index(1) < i}


def unscored(cells: Cells, policy: Policy) -> Candidate:
    """A candidate's sizes, from its own cells."""
    total, clusters = int(cells.counts.sum()), len(cells.columns[0].names)
    loose = int(cells.counts[cells.columns[0].codes == NO_LABEL].sum())
    clusters += {"cluster": min(loose, 1), "singletons": loose, "drop": 0}[policy]
    return Candidate(
        {}, {}, total - loose if policy == "drop" else total, clusters, loose, {}, {}, {}, {}, None
    )


def _adjusted_rand(cells: Cells, policy: Policy) -> float | None:
    """Both sides may have unassigned objects. As singletons they are in no pair."""
    codes = [column.codes for column in cells.columns]
    grouped = [(side != NO_LABEL) | (policy == "cluster") for side in codes]
    in_both = grouped[0] & grouped[1]
    counts = cells.counts * in_both if policy == "drop" else cells.counts
    n = int(counts.sum())
    if n < 2:
        return None
    first, second = (
        _pairs(tally(side, int(side.max()) + 2, counts * in_group))
        for side, in_group in zip(codes, grouped, strict=True)
    )
    return INDICES[ARI].evaluate(
        PairCounts.from_margins(_pairs(counts[in_both]), first, second, math.comb(n, 2))
    )


def _pairs(sizes: Array) -> int:
    return sum(
        int(occurs) * math.comb(size, 2)
        for size, occurs in zip(*np.unique(sizes, return_counts=True), strict=True)
    )
