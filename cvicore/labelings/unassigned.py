"""The one policy for objects that a candidate leaves unassigned, for rows and for counted cells alike."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvicore.arguments import Policy
from cvicore.contingency import PairCounts, Table
from cvicore.labelings.cells import Cells
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL, Array


def settled(codes: Array, policy: Policy) -> Array:
    """Codes in which unassigned entries share a new cluster, get one each, or keep NO_LABEL to be left out."""
    codes, loose = codes.astype(np.intp), np.flatnonzero(codes == NO_LABEL)
    if policy != "drop":
        codes[loose] = codes.max() + 1 + np.arange(len(loose)) * (policy == "singletons")
    return codes


def same_clustering(cells: Cells, policy: Policy) -> bool:
    """Whether the policy makes the last two columns one clustering under other names."""
    sides = []
    for column in cells.columns[-2:]:
        codes = settled(column.codes, policy)
        # Objects that are left out, or that stay apart within their cell, match no cluster of the other side.
        scattered = (column.codes == NO_LABEL) & (cells.counts > 1) & (policy == "singletons")
        apart = scattered | (codes == NO_LABEL)
        sides.append((apart.tobytes(), Partition.of(codes[~apart]).fingerprint))
    return sides[0] == sides[1]


@dataclass(frozen=True, eq=False)
class Counted:
    """A candidate counted together with the truth or with another candidate, which is the first column."""

    cells: Cells
    policy: Policy

    @cached_property
    def _codes(self) -> list[Array]:
        return [settled(column.codes, self.policy) for column in self.cells.columns]

    @cached_property
    def kept(self) -> Array:
        """Which of the cells are the table's, in order."""
        return (self._codes[0] != NO_LABEL) & (self._codes[-1] != NO_LABEL)

    @cached_property
    def n(self) -> int:
        return int(self.cells.counts[self.kept if self.policy == "drop" else slice(None)].sum())

    @cached_property
    def unassigned(self) -> int:
        return int(self.cells.counts @ (self.cells.columns[-1].codes == NO_LABEL))

    @property
    def clusters(self) -> int:
        if self.policy == "drop":
            return len(np.unique(self.cells.columns[-1].codes[self.kept]))
        loose = self.unassigned if self.policy == "singletons" else min(self.unassigned, 1)
        return len(self.cells.columns[-1].names) + loose

    def _scattered(self, side: int) -> Array:
        """The cells in which each object is a cluster of its own."""
        return (self.cells.columns[side].codes == NO_LABEL) & (self.policy == "singletons")

    @cached_property
    def table(self) -> Table | None:
        """None when fewer than two objects are left."""
        if self.n < 2:
            return None
        rows, columns, counts = (
            each[self.kept] for each in (self._codes[0], self._codes[-1], self.cells.counts)
        )
        if not (scattered := self._scattered(-1)).any():
            return Table.from_cells(rows, columns, counts)
        copies = np.ones(columns.max() + 1, np.int64)
        copies[columns[scattered]] = counts[scattered]
        return Table.from_cells(rows, columns, np.where(scattered, 1, counts), copies)

    @property
    def pairs(self) -> PairCounts:
        """Of a table that exists. Its rows have no copies, so the first side's singletons are parted here."""
        assert self.table
        k, first, last = self.table.pairs, self._scattered(0), self._scattered(-1)
        joined, apart = (
            sum(math.comb(size, 2) for size in self.cells.counts[first & side].tolist())
            for side in (~last, last)
        )
        return PairCounts(k.k11 - joined, k.k10 - apart, k.k01 + joined, k.k00 + apart)

    @property
    def first_clusters(self) -> int:
        """Of a table that exists, with the first side's singletons parted."""
        assert self.table
        return int(self.table.class_count + (self.cells.counts[self._scattered(0)] - 1).sum())

    def cell_of(self, classes: Array, clusters: Array) -> Array:
        """The position among these cells of each pair of codes."""
        truth, candidate = self.cells.columns
        width = np.int64(len(candidate.names) + 1)
        return np.searchsorted(truth.codes * width + candidate.codes, classes * width + clusters)
