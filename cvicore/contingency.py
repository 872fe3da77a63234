"""The contingency table, from which every index is computed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cvicore.labels import Array

# An exact int or Fraction for one table, or an array of floats for many.
Number = Any

_LARGEST_INT32_ROOT = 46_340
_LARGEST_INT64_ROOT = 3_037_000_499


class PairCounts(NamedTuple):
    """Pairs of objects together in both partitions, the truth only, the candidate only, and neither."""

    k11: Number
    k10: Number
    k01: Number
    k00: Number

    @classmethod
    def of(cls, table: "Table") -> "PairCounts":
        return table.pairs

    @classmethod
    def from_margins(cls, both: Number, truth: Number, candidate: Number, total: Number) -> "PairCounts":
        """From the pairs together in both, together in each, and in all."""
        return cls(both, truth - both, candidate - both, total - truth - candidate + both)

    @property
    def total(self) -> Number:
        return self.k11 + self.k10 + self.k01 + self.k00

    @property
    def identical(self) -> Any:
        return (self.k10 == 0) & (self.k01 == 0)


@dataclass(eq=False)
class Table:
    """Objects counted by class (rows, the truth) and cluster (columns, the candidate).

    `counts` has one entry for each cell on its last axis. With `positions`, the row and column of
    each cell, the table is sparse. Without, it is the full grid row by row, and leading axes may
    stack many tables of the same number of objects. Empty rows and columns are allowed. Counts have 32 bits
    only if their sum fits in those.

    A column stands for as many identical clusters as `copies` says, which is how a billion
    singletons fit in a few cells. Only clusters that lie within one class may have copies.
    """

    shape: tuple[int, int]
    counts: Array
    positions: tuple[Array, Array] | None = None
    copies: Array | None = None
    thorough: bool = False
    """Whether the user has named the indices, and so will wait longer for them."""

    @classmethod
    def of(cls, table: "Table") -> "Table":
        return table if table.positions or table.counts.ndim > 1 else table.derived(cls.sparse)

    @classmethod
    def from_grid(cls, grid: Array) -> "Table":
        """From an array of shape (..., classes, clusters)."""
        return cls((grid.shape[-2], grid.shape[-1]), grid.reshape(*grid.shape[:-2], -1))

    @classmethod
    def from_cells(cls, rows: Array, columns: Array, counts: Array, copies: Array | None = None) -> "Table":
        """From distinct cells."""
        return cls((int(rows.max()) + 1, int(columns.max()) + 1), counts, (rows, columns), copies)

    @cached_property
    def rows(self) -> Array:
        return self.positions[0] if self.positions else np.arange(self.shape[0]).repeat(self.shape[1])

    @cached_property
    def columns(self) -> Array:
        return self.positions[1] if self.positions else np.tile(np.arange(self.shape[1]), self.shape[0])

    def by_class(self, combine: np.ufunc, per_cell: Array) -> Array:
        """Reduce non-negative values of the cells to one for each row."""
        return self._reduce(combine, per_cell, 0)

    def by_cluster(self, combine: np.ufunc, per_cell: Array) -> Array:
        """Reduce non-negative values of the cells to one for each column."""
        return self._reduce(combine, per_cell, 1)

    def _reduce(self, combine: np.ufunc, per_cell: Array, kept_axis: int) -> Array:
        if self.positions:
            reduced = np.zeros(self.shape[kept_axis], per_cell.dtype)
            combine.at(reduced, self.positions[kept_axis], per_cell)
            return reduced
        return combine.reduce(per_cell.reshape(*per_cell.shape[:-1], *self.shape), axis=-1 - kept_axis)

    def with_copies(self, per_cell: Array) -> Array:
        return per_cell if self.copies is None else per_cell * self.copies[self.columns]

    def sum_cells(self, per_cell: Array) -> Number:
        return self.with_copies(per_cell).sum(axis=-1)

    def sum_clusters(self, per_column: Array) -> Number:
        return (per_column if self.copies is None else per_column * self.copies).sum(axis=-1)

    @cached_property
    def class_sizes(self) -> Array:
        return self.by_class(np.add, self.with_copies(self.counts))

    @cached_property
    def cluster_sizes(self) -> Array:
        return self.by_cluster(np.add, self.counts)

    @cached_property
    def margins(self) -> tuple[Array, Array]:
        """For each cell, the size of its class and of its cluster."""
        return self.class_sizes.take(self.rows, axis=-1), self.cluster_sizes.take(self.columns, axis=-1)

    @cached_property
    def n(self) -> int:
        return round(self.class_sizes.reshape(-1, self.shape[0])[0].sum().item())

    @cached_property
    def class_count(self) -> Number:
        return (self.class_sizes > 0).sum(axis=-1)

    @cached_property
    def cluster_count(self) -> Number:
        return self.sum_clusters(self.cluster_sizes > 0)

    @cached_property
    def cell_count(self) -> Number:
        return self.sum_cells(self.counts > 0)

    @property
    def identical(self) -> Any:
        return (self.cell_count == self.class_count) & (self.cell_count == self.cluster_count)

    @cached_property
    def pairs(self) -> PairCounts:
        """Python integers for one table of whole counts, because their products pass 64 bits."""
        if (
            self.counts.dtype == np.int32
            and self.counts.ndim == 1
            and not self.positions
            and self.copies is None
        ):
            return _pairs_in_narrow_grid(self.counts.reshape(self.shape))
        return PairCounts.from_margins(
            self._pairs_within(self.counts, self.sum_cells),
            self._pairs_within(self.class_sizes, np.sum),
            self._pairs_within(self.cluster_sizes, self.sum_clusters),
            self.n * (self.n - 1) // 2 if self.counts.ndim == 1 else self.n * (self.n - 1) / 2,
        )

    def _pairs_within(self, sizes: Array, add_up: Callable[[Array], Number]) -> Number:
        if sizes.ndim > 1:
            return (np.einsum("...i,...i->...", sizes, sizes, dtype=float) - self.n) / 2
        if sizes.dtype.kind == "f":
            return (add_up(sizes * sizes) - self.n) / 2
        if self.n > _LARGEST_INT64_ROOT:
            sizes = sizes.astype(object)
        elif self.copies is None:
            return (int(np.einsum("i,i", sizes, sizes, dtype=np.int64)) - self.n) // 2
        return (int(add_up(sizes * sizes)) - self.n) // 2

    def sparse(self) -> "Table":
        """One table, with only its occupied cells."""
        if self.positions:
            return self
        occupied = np.flatnonzero(self.counts)
        counts = self.counts[occupied].astype(np.result_type(self.counts, np.int64))
        return replace(self, counts=counts, positions=np.divmod(occupied, self.shape[1]))

    def unstacked(self) -> Iterator["Table"]:
        """Each table of a stack, or this one."""
        if self.counts.ndim == 1:
            return iter([self])
        return (Table(self.shape, counts) for counts in self.counts.reshape(-1, self.counts.shape[-1]))

    def derived(self, compute: Callable[[Any], Any]) -> Any:
        """`compute(self)`, worked out once however many indices ask for it."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]

    @cached_property
    def _derived(self) -> dict[Any, Any]:
        return {}


def _pairs_in_narrow_grid(grid: Array) -> PairCounts:
    """For freshly counted labels. Sums of 32-bit counts are several times quicker if they are not widened first."""
    classes, clusters = (np.add.reduce(grid, axis, np.int32).astype(np.int64) for axis in (1, 0))
    sizes = classes.tolist()
    n = sum(sizes)
    # A row's squares sum to at most the square of its size.
    kind = np.int32 if max(sizes, default=0) <= _LARGEST_INT32_ROOT else np.int64
    squares = (
        sum(np.einsum("ij,ij->i", grid, grid, dtype=kind).tolist()),
        classes @ classes,
        clusters @ clusters,
    )
    both, truth, candidate = ((int(each) - n) // 2 for each in squares)
    return PairCounts.from_margins(both, truth, candidate, n * (n - 1) // 2)
