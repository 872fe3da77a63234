"""Where a candidate goes wrong: which classes it splits and which it merges."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvicore.contingency import Table
from cvicore.errors import TooLargeError
from cvicore.indices.assignment import best_matching
from cvicore.labelings.cells import Cells
from cvicore.labelings.unassigned import Counted
from cvicore.labels import NO_LABEL, Array

SPLIT_BELOW = 0.8
"""A class is split when its main cluster holds less than this share of its assigned objects."""
MERGED_ABOVE = 0.5
"""A cluster merges classes when it holds more than this share of each of two or more."""

UNASSIGNED = "(unassigned)"

_PART_FROM = 0.05
_SHOWN_CLASSES, _SHOWN_CLUSTERS = 25, 32
_LISTED_MISTAKES, LISTED_CLUSTERS, _LISTED_PARTS = 20, 1000, 4


@dataclass(frozen=True)
class Overlap:
    """A class or cluster, and the share that it has in common with each of its main counterparts."""

    label: str
    size: int
    parts: list[tuple[str, float]]
    more: int = 0
    """How many further parts there are."""


class Confusion(NamedTuple):
    """Its classes and clusters come with the largest part first, and `objects` are those outside that."""

    kind: str
    classes: list[str]
    clusters: list[str]
    objects: int


class Events:
    """The splits and merges among a table's `eligible` cells. Each costs the objects outside its largest part."""

    def __init__(self, table: Table, eligible: Array) -> None:
        self._table, self._counts = table, table.counts * eligible
        self._sizes, main_part = (
            table.by_class(np.add, self._counts),
            table.by_class(np.maximum, self._counts),
        )
        self.split_costs = (self._sizes - main_part) * (main_part < SPLIT_BELOW * self._sizes)
        swallowed = self._counts * (self._counts > MERGED_ABOVE * table.class_sizes[table.rows])
        self.merge_costs = table.by_cluster(np.add, swallowed) - table.by_cluster(np.maximum, swallowed)
        self.merging = (swallowed > 0) & (self.merge_costs[table.columns] > 0)
        """Which cells take part in a merge."""

    @cached_property
    def splitting(self) -> Array:
        """Which cells take part in a split: the largest that together hold enough, and any other of some size."""
        cells = np.flatnonzero(self.split_costs[self._table.rows] * (self._counts > 0))
        cells = cells[np.lexsort((-self._counts[cells], self._table.rows[cells]))]
        rows, counts = self._table.rows[cells], self._counts[cells]
        before = counts.cumsum() - counts
        before -= before[rows.searchsorted(rows)]
        splitting = np.zeros(len(self._counts), bool)
        splitting[cells] = (before < SPLIT_BELOW * self._sizes[rows]) | (
            counts >= _PART_FROM * self._sizes[rows]
        )
        return splitting

    @property
    def worst_first(self) -> tuple[Array, Array]:
        """The classes that are split, and the clusters that merge."""
        table = self._table
        strays = table.class_sizes - table.by_class(np.maximum, table.counts)
        intruders = table.cluster_sizes - table.by_cluster(np.maximum, table.counts)
        split, merged = np.flatnonzero(self.split_costs), np.flatnonzero(self.merge_costs)
        return _largest(split, strays, len(split)), _largest(merged, intruders, len(merged))


@dataclass(frozen=True)
class Mistakes:
    """Where one candidate departs from the truth. Long lists are cut, and their full length is kept."""

    classes: list[str]
    clusters: list[str]
    counts: list[list[int]]
    mapping: list[Overlap]
    mapping_total: int
    split: list[Overlap]
    split_total: int
    merged: list[Overlap]
    merged_total: int
    other_classes: int = 0
    """How many are not shown, but gathered in a further row of `counts`."""
    other_clusters: int = 0
    matches: list[Overlap] = field(default_factory=list)
    """Where clusters overlap: each class with its best cluster and their F1, the worst first."""
    class_sizes: dict[str, int] = field(default_factory=dict)
    """Of those shown, where they are not the sums of the rows."""


def find_mistakes(cells: Cells) -> Mistakes | None:
    """Unassigned objects are shown as one column, whatever the policy for scoring them."""
    table = Counted(cells, "cluster").table
    if table is None:
        return None
    classes, named = (column.names for column in cells.columns)
    clusters = np.append(np.asarray(named, dtype=object), UNASSIGNED)
    a, b, counts = table.class_sizes, table.cluster_sizes, table.counts
    of_class, of_cluster = counts / a[table.rows], counts / b[table.columns]

    assigned = table.columns < len(named)
    events = Events(table, assigned)
    split, merged = events.worst_first
    by_class = table.rows, table.columns, classes, clusters, a
    by_cluster = table.columns, table.rows, clusters, classes, b
    shown_classes, shown_clusters = matched_order(table, a - table.by_class(np.maximum, counts))
    return Mistakes(
        [str(name) for name in classes[shown_classes]],
        [str(name) for name in clusters[shown_clusters]],
        grid_of(table, shown_classes, shown_clusters).tolist(),
        _overlaps(np.sort(_largest(np.arange(len(b)), b, LISTED_CLUSTERS)), of_cluster, 1, *by_cluster),
        len(b),
        _overlaps(split[:_LISTED_MISTAKES], of_class * assigned, _LISTED_PARTS, *by_class),
        len(split),
        _overlaps(
            merged[:_LISTED_MISTAKES],
            of_class * events.merging,
            _LISTED_PARTS,
            *by_cluster,
        ),
        len(merged),
        len(a) - len(shown_classes),
        len(b) - len(shown_clusters),
    )


def recovery(cells: Cells) -> Array:
    """For each class, the F1 of the cluster that matches it best. Unassigned objects match nothing."""
    classes, clusters = (column.codes for column in cells.columns)
    sizes = (
        np.bincount(classes, cells.counts)[classes] + np.bincount(clusters + 1, cells.counts)[clusters + 1]
    )
    best = np.zeros(classes.max() + 1)
    np.maximum.at(best, classes, 2 * cells.counts / sizes * (clusters != NO_LABEL))
    return best


def confusions(cells: Cells) -> list[Confusion]:
    """The costliest merge, the costliest split and the largest other stray group, the costliest first."""
    table = Counted(cells, "cluster").table
    if table is None:
        return []
    classes, clusters = (column.names for column in cells.columns)
    assigned = table.columns < len(clusters)
    events, counts = Events(table, assigned), table.counts
    main_cells = _largest(np.arange(len(counts)), counts, len(counts))
    main_cells = main_cells[np.unique(table.columns[main_cells], return_index=True)[1]]
    strays = counts * (assigned & ~events.merging & ~events.splitting)
    strays[main_cells] = 0
    stray = strays.argmax()
    found = []
    for kind, cost, inside in (
        ("merge", events.merge_costs.max(), events.merging & (table.columns == events.merge_costs.argmax())),
        ("split", events.split_costs.max(), events.splitting & (table.rows == events.split_costs.argmax())),
        ("stray", strays[stray], np.isin(np.arange(len(counts)), [stray, main_cells[table.columns[stray]]])),
    ):
        if cost:
            own = _largest(np.flatnonzero(inside), counts, len(counts))
            its_classes, its_clusters = (
                classes[pd.unique(table.rows[own])],
                clusters[pd.unique(table.columns[own])],
            )
            found.append(Confusion(kind, its_classes.tolist(), its_clusters.tolist(), int(cost)))
    return sorted(found, key=lambda confusion: -confusion.objects)


def _largest(among: Array, sizes: Array, most: int) -> Array:
    return among[np.argsort(-sizes[among], kind="stable")[:most]]


def _overlaps(
    chosen: Array,
    shares: Array,
    parts: int,
    own: Array,
    other: Array,
    names: Array,
    other_names: Array,
    sizes: Array,
) -> list[Overlap]:
    """For each chosen class or cluster, the `parts` cells with the largest shares."""
    cells = np.flatnonzero(np.isin(own, chosen) & (shares > 0))
    cells = cells[np.lexsort((-shares[cells], own[cells]))]
    starts, ends = np.searchsorted(own[cells], [chosen, chosen + 1])
    return [
        Overlap(
            str(names[each]),
            int(sizes[each]),
            [(str(other_names[other[cell]]), float(shares[cell])) for cell in cells[start:end][:parts]],
            max(int(end - start) - parts, 0),
        )
        for each, start, end in zip(chosen, starts, ends, strict=True)
    ]


def matched_order(table: Table, strays: Array) -> tuple[Array, Array]:
    """The classes with the most strays, and the clusters that hold them, so that matches form a diagonal."""
    classes = np.sort(_largest(np.arange(table.shape[0]), strays, _SHOWN_CLASSES))
    inside = np.isin(table.rows, classes)
    rows = np.searchsorted(classes, table.rows[inside])
    part = Table.from_cells(rows, table.columns[inside], table.counts[inside])
    try:
        matched = np.sort(best_matching(part, part.counts))
    except TooLargeError:
        matched = np.empty(0, np.intp)
    spare = np.setdiff1d(part.columns, part.columns[matched])
    spare = _largest(spare, part.cluster_sizes, _SHOWN_CLUSTERS - len(matched))
    row_order = np.concatenate([rows[matched], np.setdiff1d(rows, rows[matched])])
    return classes[row_order], np.concatenate([part.columns[matched], spare])


def grid_of(table: Table, classes: Array, clusters: Array) -> Array:
    """The counts in the order shown, with all the rest gathered in a last row and column."""
    places = []
    for shown, size in zip((classes, clusters), table.shape, strict=True):
        places.append(np.full(size, len(shown)))
        places[-1][shown] = np.arange(len(shown))
    grid = np.zeros((places[0].max() + 1, places[1].max() + 1), np.int64)
    np.add.at(grid, (places[0][table.rows], places[1][table.columns]), table.counts)
    return grid
