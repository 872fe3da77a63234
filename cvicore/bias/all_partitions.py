"""Every partition of a few objects against every other, so that a claim about an index can be tried on all."""

from functools import cache, cached_property

import numpy as np

from cvicore.bias.arrangement import Arrangement
from cvicore.contingency import Table
from cvicore.indices import Index
from cvicore.labels import Array

MOST_OBJECTS = 7
"""Eight would take 17 million pairs of partitions, and 380 million triples."""


class AllPartitions:
    """But for one big cluster and all singletons, where conventions and not formulas give the score.

    A partition is known by its row in `labels`. Its clusters are numbered from the largest.
    """

    def __init__(self, n: int) -> None:
        grown: list[tuple[int, ...]] = [()]
        for _ in range(n):
            grown = [(*each, label) for each in grown for label in range(max(each, default=-1) + 2)]
        members = np.eye(n, dtype=np.int64)[np.array(grown[1:-1])]
        order = np.argsort(-members.sum(axis=1), kind="stable")[:, None, :-1]
        self.n, self._members = n, np.take_along_axis(members, order, axis=2)
        self.labels, self.sizes = self._members.argmax(axis=2), self._members.sum(axis=1)
        self.counts = (self.sizes > 0).sum(axis=1)
        _, self.shapes, self.shape_of = np.unique(
            self.sizes @ n ** np.arange(n - 1), return_index=True, return_inverse=True
        )
        """`shapes` has one partition for each list of sizes. Objects are alike, so no other truth need be tried."""

    def scores(self, index: Index) -> Array:
        """For each truth and candidate. NaN where it is undefined or infinite."""
        tables, which = self._tables
        values = index.evaluate(tables)
        return np.where(np.isfinite(values), values, np.nan)[which]

    @property
    def tables(self) -> Table:
        """The distinct ones, as a stack."""
        return self._tables[0]

    def shuffles(self, classes: Array, clusters: Array) -> tuple[Table, Array]:
        """The distinct tables that have these sizes, as a stack, and how often a shuffle gives each."""
        tables, which = self._tables
        times = np.bincount(which[self._with_sizes(classes)[0], self._with_sizes(clusters)])
        return Table(tables.shape, tables.counts[np.flatnonzero(times)]), times[times > 0]

    def _with_sizes(self, sizes: Array) -> Array:
        return np.flatnonzero((self.sizes[:, : len(sizes)] == np.sort(sizes)[::-1]).all(axis=1))

    def candidates(self, truth: int) -> Table:
        """The distinct tables of one truth, as a stack."""
        tables, which = self._tables
        return Table(tables.shape, tables.counts[np.unique(which[truth])])

    def arrangement(self, truth: int, candidate: int) -> Arrangement:
        return Arrangement.parse(*("".join(map(str, self.labels[each])) for each in (truth, candidate)))

    @cached_property
    def repairs(self) -> tuple[Array, Array, Array]:
        """Truths, candidates, and those after a merge or a split that puts some pairs right and none wrong."""
        first, second = np.triu_indices(self.n, 1)
        joined = (self.labels[:, first] == self.labels[:, second]) @ (1 << np.arange(len(first)))
        fine, coarse = np.nonzero(
            (joined[:, None] & ~joined == 0) & (self.counts[:, None] == self.counts + 1)
        )
        changed, true = joined[coarse] ^ joined[fine], joined[self.shapes, None]
        truth, step = np.nonzero((merges := changed & ~true == 0) | (changed & true == 0))
        before, after = np.where(merges[truth, step], [fine[step], coarse[step]], [coarse[step], fine[step]])
        return self.shapes[truth], before, after

    @cached_property
    def _tables(self) -> tuple[Table, Array]:
        """The distinct contingency tables, and which one each pair of partitions has."""
        count, width = len(self.labels), self.n - 1
        # A column's cells are the digits of a number, and so are a table's columns once sorted and ranked.
        columns = np.sort(np.tensordot(float(self.n) ** self.labels, self._members, (1, 1)).astype(np.int32))
        ranks = np.cumsum(np.bincount(columns.ravel()) > 0)
        keys = ranks[columns] @ (ranks[-1] + 1) ** np.arange(width)
        _, first, which = np.unique(keys.ravel(), return_index=True, return_inverse=True)
        truth, candidate = (self._members[each] for each in np.divmod(first, count))
        return Table.from_grid(truth.swapaxes(1, 2) @ candidate), which.reshape(count, count)


all_partitions = cache(AllPartitions)
