"""The one policy for objects that a candidate leaves unassigned, for rows and for counted cells alike."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from cvicore.arguments import Policy
from cvicore.contingency import PairCounts, Table
from cvicore.labelings.cells import Cells, count_cells
from cvicore.labelings.memberships import IN_NONE, CoverTable, Sets, Soft, SoftTable
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL, NOISE, Array, Labeling

_TINY_BELOW = 6
_HARDLY_ANY = 0.05
_ALONE: tuple[Policy, ...] = ("singletons", "mixed")


def are_tiny(sizes: Array) -> bool:
    """Whether these groups are many and small, as the entities of deduplication are."""
    return bool(len(sizes) ** 2 > sizes.sum() and np.median(sizes) < _TINY_BELOW)


def has_no_singles(sizes: Array) -> bool:
    """Whether these are tiny groups, but hardly any of one object: only the duplicates have been labelled."""
    return are_tiny(sizes) and bool(np.mean(sizes == 1) < _HARDLY_ANY)


def cluster_sizes(labels: Labeling, weights: Array | None = None) -> Array:
    """Of the clusters proper, without blanks and noise."""
    sizes = np.bincount(labels.codes + 1, weights, len(labels.names) + 1)
    return sizes[1:-1] if labels.has_noise else sizes[1:]


def default_policy(groupings: Iterable[Array]) -> Policy:
    """A blank is alone. So is noise, if most of these groupings have tiny groups: the truth, or else the candidates."""
    tiny = [are_tiny(sizes) for sizes in groupings if len(sizes)]
    return "singletons" if 2 * sum(tiny) > len(tiny) else "mixed"


def plainest(policy: Policy, runs: Sequence[Labeling]) -> Policy:
    """The plainest policy that scores these runs in the same way."""
    if policy != "mixed":
        return policy
    if not any(run.blanks for run in runs):
        return "cluster"
    return "mixed" if any(run.has_noise for run in runs) else "singletons"


def _noise_blanked(labels: Labeling) -> Labeling:
    if not labels.has_noise:
        return labels
    return Labeling(
        np.where(labels.codes == len(labels.names) - 1, NO_LABEL, labels.codes), labels.names[:-1]
    )


def noise_blanked(cells: Cells) -> Cells:
    """With NO_LABEL for all that is unassigned."""
    if not any(column.has_noise for column in cells.columns):
        return cells
    columns = [*map(_noise_blanked, cells.columns)]
    squares = None if cells.squares is None else count_cells(columns, cells.squares, None).counts
    return replace(count_cells(columns, cells.counts, None), squares=squares, rows=cells.rows)


def _unlabelled(cells: Cells) -> int:
    """How many objects have NO_LABEL in the last column."""
    labels = cells.columns[-1]
    return int(cells.counts @ (labels.codes == NO_LABEL)) if labels.blanks else 0


def _under(policy: Policy, labels: Labeling) -> Labeling:
    """Only the mixed policy tells noise from blanks, and then noise is a cluster like any other."""
    return labels if policy == "mixed" else _noise_blanked(labels)


def settled(labels: Labeling, policy: Policy) -> Array:
    """Codes in which unassigned entries share a new cluster, get one each, or keep NO_LABEL to be left out."""
    codes = _under(policy, labels).codes.astype(np.intp)
    loose = np.flatnonzero(codes == NO_LABEL)
    if policy != "drop":
        codes[loose] = codes.max() + 1 + np.arange(len(loose)) * (policy in _ALONE)
    return codes


def same_clustering(cells: Cells, policy: Policy) -> bool:
    """Whether the policy makes the last two columns one clustering under other names."""
    sides = []
    for column in cells.columns[-2:]:
        codes = settled(column, policy)
        # Objects that are left out, or that stay apart within their cell, match no cluster of the other side.
        scattered = (_under(policy, column).codes == NO_LABEL) & (cells.counts > 1) & (policy in _ALONE)
        apart = scattered | (codes == NO_LABEL)
        sides.append((apart.tobytes(), Partition.of(codes[~apart]).fingerprint))
    return sides[0] == sides[1]


@dataclass(frozen=True, eq=False)
class Counted:
    """A candidate counted together with the truth or with another candidate, which is the first column."""

    kind: ClassVar[str] = "partitions"
    given: Cells
    policy: Policy
    soft: Soft | None = None

    @cached_property
    def blanked(self) -> Cells:
        return noise_blanked(self.given)

    @property
    def cells(self) -> Cells:
        """As they are scored."""
        return self.given if self.policy == "mixed" else self.blanked

    @cached_property
    def _codes(self) -> list[Array]:
        return [settled(column, self.policy) for column in self.cells.columns]

    @cached_property
    def kept(self) -> Array:
        """Which of the cells are the table's, in order."""
        return (self._codes[0] != NO_LABEL) & (self._codes[-1] != NO_LABEL)

    @cached_property
    def n(self) -> int:
        return int(self.cells.counts[self.kept if self.policy == "drop" else slice(None)].sum())

    @cached_property
    def unassigned(self) -> int:
        return _unlabelled(self.blanked)

    @property
    def clusters(self) -> int:
        return len(self.blanked.columns[-1].names)

    @property
    def in_several(self) -> int:
        """How many objects are in more than one cluster."""
        return 0

    @property
    def is_plain_grid(self) -> bool:
        """Whether its table is just its cells, with any unassigned objects in one more column."""
        return self.policy == "cluster" or not self.cells.columns[1].blanks

    @property
    def has_exact_shuffle_test(self) -> bool:
        """Shuffling units of weight would take them for objects."""
        return self.cells.squares is None

    @property
    def scored_clusters(self) -> int:
        """With those that the policy makes of unassigned objects."""
        labels = self.cells.columns[-1]
        if self.policy == "drop":
            return len(np.unique(labels.codes[self.kept]))
        loose = _unlabelled(self.cells)
        return self.clusters + labels.has_noise + (loose if self.policy in _ALONE else min(loose, 1))

    def _scattered(self, side: int) -> Array:
        """The cells in which each object is a cluster of its own."""
        return (self.cells.columns[side].codes == NO_LABEL) & (self.policy in _ALONE)

    @cached_property
    def table(self) -> Table | None:
        """None when fewer than two objects are left."""
        if self.n < 2:
            return None
        table = self._table_of_labels()
        if self.soft is None:
            return table
        return SoftTable(
            table.shape, table.counts, table.positions, table.copies, soft=self._settled_shares(self.soft)
        )

    def _settled_shares(self, soft: Soft) -> Soft:
        assigned = soft.shares.any(axis=1)
        if assigned.all() or self.policy in _ALONE:
            return soft
        if self.policy == "drop":
            return Soft(soft.classes[assigned], soft.shares[assigned])
        return Soft(soft.classes, np.column_stack([soft.shares, ~assigned]))

    def _table_of_labels(self) -> Table:
        first, last = self.cells.columns[0], self.cells.columns[-1]
        if not (first.blanks or last.blanks):  # Then there is nothing for a policy to settle.
            return Table.from_cells(
                np.asarray(first.codes, np.intp), np.asarray(last.codes, np.intp), self.cells.counts
            )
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

    def _sizes(self, side: int) -> Array:
        """For each cell, the size of the class or cluster that its objects are in."""
        codes = self._codes[side] + 1
        return np.where(self._scattered(side), 1, np.bincount(codes, self.cells.counts * self.kept)[codes])

    @property
    def agreements(self) -> Array:
        """For each cell, its share of the larger of its class and cluster (Gates et al., 2019). NaN if left out."""
        shared = np.where(self._scattered(0) | self._scattered(-1), 1, self.cells.counts)
        return shared / np.where(self.kept, np.maximum(self._sizes(0), self._sizes(-1)), np.nan)

    @property
    def misplaced(self) -> Array:
        """For each cell, 0 if it is the first largest in its cluster, and else 1. NaN if left out."""
        order = np.lexsort((-self.cells.counts, self._codes[-1]))
        misplaced = np.ones(len(order))
        misplaced[order[np.unique(self._codes[-1][order], return_index=True)[1]]] = 0
        return np.where(self.kept, misplaced, np.nan)

    def cell_of(self, classes: Array, run: Labeling) -> Array:
        """The position among these cells of each cell of a joint count."""
        truth, candidate = self.cells.columns
        width = np.int64(len(candidate.names) + 1)
        return np.searchsorted(
            truth.codes * width + candidate.codes, classes * width + _under(self.policy, run).codes
        )


class CountedCover(Counted):
    """Each label is a set of clusters. An object that would be alone is in no cluster."""

    kind = "covers"

    @property
    def clusters(self) -> int:
        return len(Sets.of(self.blanked.columns[-1].names).clusters)

    @property
    def scored_clusters(self) -> int:
        return self.clusters if self.policy == "drop" else super().scored_clusters

    @property
    def in_several(self) -> int:
        labels = self.blanked.columns[-1]
        memberships = np.append(Sets.of(labels.names).lengths, 0)[labels.codes]
        return int(self.blanked.counts @ (memberships > 1))

    @property
    def is_plain_grid(self) -> bool:
        return False

    @property
    def has_exact_shuffle_test(self) -> bool:
        """The exact moments are those of partitions."""
        return False

    @cached_property
    def table(self) -> CoverTable | None:
        if self.n < 2:
            return None
        sides = self.cells.columns[0], self.cells.columns[-1]
        blank = NOISE if self.policy == "cluster" else IN_NONE
        # NO_LABEL is -1, so it comes round to the last row or column, which is the blank's.
        rows, columns = (side.codes[self.kept].astype(np.intp) % (len(side.names) + 1) for side in sides)
        classes, clusters = (Sets.of([*side.names, blank]) for side in sides)
        shape = len(sides[0].names) + 1, len(sides[1].names) + 1
        return CoverTable(shape, self.cells.counts[self.kept], (rows, columns), sets=(classes, clusters))
