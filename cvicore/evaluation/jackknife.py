"""Leave-one-out scores, in one pass over a table's cells: all objects of a cell leave the same table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import entr

from cvicore.bias.adjusting import SimulatedAdjustment
from cvicore.contingency import PairCounts, Table
from cvicore.errors import TooLargeError
from cvicore.indices import Index
from cvicore.indices.base import Summary
from cvicore.indices.baselines import Baseline
from cvicore.indices.entropies import Entropies
from cvicore.indices.expected_information import expected_without_one
from cvicore.indices.overlapping import SharedCounts, shared_counts_without_one
from cvicore.labelings.cells import Cells
from cvicore.labelings.memberships import CoverTable
from cvicore.labels import Array

MOST_RESCORED_CELLS = 2_000


def scores_without_one(table: Table, index: Index) -> Array:
    """For each cell of a sparse table, the index with one of its objects left out."""
    return table.derived(_WithoutOne(index))


@dataclass(frozen=True)
class _WithoutOne:
    index: Index

    def __call__(self, table: Table) -> Array:
        consumes = self.index.consumes
        if isinstance(self.index, SimulatedAdjustment):
            simulated = self.index.simulated
            base = replace(simulated.base, patience=self.index.patience)
            return simulated.rescaled(scores_without_one(table, base), table)
        if isinstance(consumes, Baseline):
            return self.index.evaluate(consumes.without_one(table, table.derived(_QUICKLY[consumes.summary])))
        if consumes in _QUICKLY:
            return self.index.evaluate(table.derived(_QUICKLY[consumes]))
        if isinstance(table, CoverTable) or "shares" in self.index.kinds:
            return np.full(len(table.counts), np.nan)
        if len(table.counts) > MOST_RESCORED_CELLS:
            raise TooLargeError(f"the table has over {MOST_RESCORED_CELLS:,} occupied cells")
        if self.index.affordable(len(table.counts), table) < len(table.counts):
            raise TooLargeError("the function is too slow")
        return np.array([self.index.evaluate(_less_one(table, cell)) for cell in range(len(table.counts))])


def _less_one(table: Table, cell: int) -> Table:
    counts, copies = table.counts.copy(), table.copies
    if copies is not None and copies[column := table.columns[cell]] > 1:
        copies = copies - (np.arange(len(copies)) == column)
    else:
        counts[cell] -= 1
    kept = counts > 0
    return Table(table.shape, counts[kept], (table.rows[kept], table.columns[kept]), copies)


def standard_error(without_one: Array, cells: Cells) -> float:
    """The jackknife's standard error, from each cell's leave-one-out value. An object pulls by its weight."""
    if not np.isfinite(without_one).all():
        return math.nan
    n, observed = float(cells.counts.sum()), cells.rows or float(cells.counts.sum())
    deviations = without_one - without_one[0]  # Exact, where subtracting the mean would round.
    deviations = deviations - deviations @ cells.counts / n
    if cells.squares is None:
        return math.sqrt((n - 1) / n * (deviations**2 @ cells.counts))
    # A cell's few rows may all be light by luck, so it is also given the weights of the whole.
    variance = max(deviations**2 @ cells.squares, deviations**2 @ cells.counts * cells.squares.sum() / n)
    return math.sqrt(observed / max(observed - 1, 1) * variance)


def effective_size(counts: Array, squares: Array | None) -> float:
    """How many equal objects would tell as much as these weighted ones (Kish's effective sample size)."""
    return float(counts.sum()) if squares is None else float(counts.sum()) ** 2 / float(squares.sum())


def _sizes(table: Table) -> tuple[Array, Array, Array]:
    """The sizes of each cell's class and cluster, and its own."""
    return *table.margins, table.counts


def pairs_without_one(table: Table) -> PairCounts:
    a, b, cell = _sizes(table)
    partners = PairCounts.from_margins(cell - 1, a - 1, b - 1, table.n - 1)
    return PairCounts(*(float(count) - lost for count, lost in zip(table.pairs, partners, strict=True)))


def entropies_without_one(table: Table) -> Entropies:
    n, sizes = table.n - 1, _sizes(table)
    totals = (
        entr(table.class_sizes / n).sum(),
        table.sum_clusters(entr(table.cluster_sizes / n)),
        table.sum_cells(entr(table.counts / n)),
    )
    occupied = table.class_count, table.cluster_count, table.cell_count
    margins = table.class_sizes, table.cluster_sizes, table.copies
    return Entropies.from_parts(
        n,
        [total + (entr((size - 1) / n) - entr(size / n)) for total, size in zip(totals, sizes, strict=True)],
        [count - (size == 1) for count, size in zip(occupied, sizes, strict=True)],
        lambda: expected_without_one(n + 1, *margins, sizes[0], sizes[1]),
    )


_QUICKLY: dict[Summary, Callable[[Table], Any]] = {
    PairCounts: pairs_without_one,
    Entropies: entropies_without_one,
    SharedCounts: shared_counts_without_one,
}
