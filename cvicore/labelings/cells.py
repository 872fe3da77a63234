"""Objects counted by their labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cvicore.labels import Array, Labeling, blocks, only_used


@dataclass(frozen=True, eq=False)
class Cells:
    """How many objects have each combination of labels, as SQL's GROUP BY gives it.

    The form is canonical, so that every source gives the same report. A column's names are the
    text of the labels that occur, in natural order (2 before 10). Cells are distinct and sorted by
    their codes, and counts are positive int64. In a candidate, blanks have NO_LABEL and noise is NOISE.
    """

    columns: tuple[Labeling, ...]
    counts: Array
    squares: Array | None = None
    """Where the counts are weights of single objects: the sum of their squares in each cell."""
    rows: int | None = None
    """The number of those objects."""


def count_cells(labelings: Sequence[Labeling], weights: Array | None, keep: Array | None) -> Cells:
    """Count the combinations of labels among the rows to `keep`."""
    rows = slice(None) if keep is None else keep
    codes = [labeling.codes[rows] for labeling in labelings]
    shape = [len(labeling.names) + 1 for labeling in labelings]
    count = _count_densely if math.prod(shape) <= len(codes[0]) else _count_by_sorting
    cells, counts = count(codes, shape, None if weights is None else weights[rows])
    columns = (Labeling(cell, labeling.names) for cell, labeling in zip(cells, labelings, strict=True))
    return Cells(tuple(map(only_used, columns)), counts)


def count_against(truth: Labeling, runs: Sequence[Labeling]) -> list[Cells]:
    """What `count_cells` gives for each run. Every object has a truth, and every name is in use."""
    height, width = len(truth.names), 1 + max(len(run.names) for run in runs)
    starts = truth.codes.astype(np.intp) * width + 1
    counts = np.concatenate([np.bincount(starts + run.codes, minlength=height * width) for run in runs])
    (filled,) = counts.nonzero()
    counts, (which, classes, clusters) = counts[filled], np.unravel_index(filled, (len(runs), height, width))
    clusters, ends = clusters - 1, which.searchsorted(np.arange(len(runs) + 1)).tolist()
    return [
        Cells(
            (
                Labeling(classes[start:end], truth.names),
                Labeling(clusters[start:end], run.names, run.is_complete),
            ),
            counts[start:end],
        )
        for run, (start, end) in zip(runs, pairwise(ends), strict=True)
    ]


def tally(keys: Array, size: int, weights: Array | None) -> Array:
    """Like `np.bincount`, which would add weights as floats."""
    counts = np.zeros(size, np.int64 if weights is None else weights.dtype)
    for block in blocks(len(keys)):
        np.add.at(counts, keys[block].astype(np.intp), 1 if weights is None else weights[block])
    return counts


def _count_densely(codes: list[Array], shape: list[int], weights: Array | None) -> tuple[list[Array], Array]:
    counts = np.zeros(math.prod(shape), np.int64 if weights is None else weights.dtype)
    for block in blocks(len(codes[0])):
        keys = np.add(codes[0][block], 1, dtype=np.intp)
        for column, width in zip(codes[1:], shape[1:], strict=True):
            keys *= width
            keys += column[block]
            keys += 1
        np.add.at(counts, keys, 1 if weights is None else weights[block])
    (filled,) = counts.nonzero()
    return [cell - 1 for cell in np.unravel_index(filled, shape)], counts[filled]


def _count_by_sorting(
    codes: list[Array], shape: list[int], weights: Array | None
) -> tuple[list[Array], Array]:
    keys, size = np.zeros(len(codes[0]), np.int64), 1
    for column, width in zip(codes, shape, strict=True):
        if size * width >= 2**63:
            keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
        keys, size = keys * width + (column + 1), size * width
    distinct, keys = np.unique(keys, return_inverse=True)
    counts = tally(keys, len(distinct), weights)
    example = np.empty(len(distinct), np.intp)
    example[keys] = np.arange(len(keys))
    return [column[example[counts > 0]].astype(np.intp) for column in codes], counts[counts > 0]
