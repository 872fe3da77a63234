"""The contingency table as users hold it: filled batch by batch, and added up across workers."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from cvicore.arguments import Chance
from cvicore.contingency import PairCounts, Table
from cvicore.errors import InputError, TooLargeError
from cvicore.indices.registry import IndexName, select_indices
from cvicore.indices.scoring import score_table
from cvicore.labelings.arrays import as_rectangle, paired_by_position
from cvicore.labelings.counting import check_enough
from cvicore.labelings.grids import (
    MOST_IN_GRID,
    Grid,
    LabelledTable,
    as_runs,
    count_codes,
    count_columns,
    holds_integers,
)
from cvicore.labels import BLOCK, Array

_LARGEST_GRID = 1 << 20
"""Small whole numbers are counted in a full table of at most 4 MB, which is quickest. Others get a list of cells."""
_MOST_DENSE_CELLS = 10**8
_MOST_OBJECTS = 2**62


class Counts:
    """A contingency table that takes labels in batches. Its scores are exactly those of all the labels at once.

    Two of them can be added with ``+``, and they pickle, so each worker can keep its own.

    Parameters
    ----------
    ignore : label, optional
        A label of the truth, such as an image's background. Its objects are left out.

    Examples
    --------
    >>> import cvicore
    >>> counts = cvicore.Counts()
    >>> counts = counts.update(["a", "a", "b"], [0, 0, 1]).update(["b"], [2])
    >>> counts.score("jaccard")
    {'jaccard': 0.5}
    >>> counts.table.tolist(), counts.classes
    ([[2, 0, 0], [0, 1, 1]], ['a', 'b'])
    """

    def __init__(self, ignore: Any = None) -> None:
        self.ignore = ignore
        self._grid, self._in_grid = Grid(_LARGEST_GRID), 0
        self._rows: dict[Any, int] = {}
        self._columns: dict[Any, int] = {}
        self._cells: list[tuple[Array, Array, Array]] = []
        """Rows, columns and counts. The first entry has each cell once, and the later ones wait to be merged in."""
        self._waiting = 0

    @classmethod
    def from_table(cls, matrix: Any) -> Self:
        """From a contingency matrix, dense or sparse, with a row for each class and a column for each cluster.

        The labels are a data frame's index and columns, or else 0, 1, 2 and so on.
        """
        table = _as_table(matrix)
        is_frame = hasattr(matrix, "columns") and hasattr(matrix, "index")
        names = (matrix.index, matrix.columns) if is_frame else map(np.arange, table.shape)
        counts = cls()
        classes, clusters = map(np.asarray, names)
        if len(set(classes)) < len(classes) or len(set(clusters)) < len(clusters):
            raise InputError("The table has a label twice among its rows or its columns.")
        if is_frame and _has_totals(matrix):
            raise InputError(
                f"The row and the column “{classes[-1]}” hold totals. Leave them out of the table."
            )
        counts._add(LabelledTable(table, classes, clusters))
        return counts

    def update(self, truth: Any, candidate: Any) -> Self:
        """Count one more batch: two sequences, arrays, tensors or label images, which are matched by position."""
        truth, candidate = paired_by_position(truth, candidate)
        if self._in_grid + len(truth) > MOST_IN_GRID:
            self._empty_the_grid()
        if holds_integers(truth) and holds_integers(candidate) and len(truth) <= MOST_IN_GRID:
            rows, columns, weights = as_runs(truth, candidate)
            counted = self._grid.add(rows, columns, weights)
            objects = counted if weights is None else int(weights[:counted].sum())
            self._in_grid += objects
            truth, candidate = truth[objects:], candidate[objects:]
        if len(truth):
            self._add(count_columns(truth, candidate))
        return self

    def __add__(self, other: "Counts") -> "Counts":
        if not isinstance(other, Counts):
            return NotImplemented
        if None not in (self.ignore, other.ignore) and self.ignore != other.ignore:
            raise InputError(f"One of the counts ignores {self.ignore!r}, and the other {other.ignore!r}.")
        total = Counts()
        for part in (self, other):
            total._add(part._merged())
        total.ignore = other.ignore if self.ignore is None else self.ignore
        return total

    def __radd__(self, other: Any) -> "Counts":
        """So that `sum` works, which starts from 0."""
        return Counts() + self if isinstance(other, int) and other == 0 else NotImplemented

    def __copy__(self) -> "Counts":
        """`update` works in place, so a copy must share nothing."""
        return Counts() + self

    def __getstate__(self) -> dict[str, Any]:
        self._merged()
        return self.__dict__

    def __repr__(self) -> str:
        return f"<Counts of {self.n:,} objects in {len(self.classes):,} classes and {len(self.clusters):,} clusters>"

    def score(
        self, indices: IndexName | Iterable[IndexName] | None = None, *, chance: Chance = "shuffle"
    ) -> dict[str, float]:
        """As `cvicore.score` would give for all the labels so far."""
        is_all_in_the_grid = not self._cells and self.ignore is None
        table = (self._grid.labelled() if is_all_in_the_grid else self._merged()).table
        check_enough(int(table.counts.sum()))
        return score_table(table, None if indices is None else select_indices(indices, any_kind=True), chance)

    @property
    def n(self) -> int:
        return int(self._merged().table.counts.sum())

    @property
    def pairs(self) -> PairCounts:
        """k11, k10, k01 and k00: the pairs together in both, the truth only, the candidate only, and neither."""
        return self._merged().table.pairs if self.n else PairCounts(0, 0, 0, 0)

    @property
    def classes(self) -> list[Any]:
        """The labels of the table's rows. They are sorted, if they can be."""
        return _in_order(self._merged().classes)

    @property
    def clusters(self) -> list[Any]:
        """The labels of its columns."""
        return _in_order(self._merged().clusters)

    @property
    def table(self) -> Array:
        """The counts as a 2-D array."""
        shape, places, counts = self._in_table_order()
        if shape[0] * shape[1] > _MOST_DENSE_CELLS:
            raise TooLargeError(f"The table has {shape[0]:,} × {shape[1]:,} cells. Use sparse_table.")
        table = np.zeros(shape, np.int64)
        table[places] = counts
        return table

    @property
    def sparse_table(self) -> Any:
        """The same as a sparse matrix of scipy's."""
        from scipy.sparse import csr_matrix

        shape, places, counts = self._in_table_order()
        return csr_matrix((counts, places), shape=shape)

    def _in_table_order(self) -> tuple[tuple[int, int], tuple[Array, Array], Array]:
        table = self._merged().table
        row_places = np.argsort([self._rows[label] for label in self.classes])
        column_places = np.argsort([self._columns[label] for label in self.clusters])
        return table.shape, (row_places[table.rows], column_places[table.columns]), table.counts

    def _add(self, batch: LabelledTable) -> None:
        table = batch.without_class(self.ignore).table.sparse()
        rows = _codes_for(self._rows, batch.classes, table.rows)
        columns = _codes_for(self._columns, batch.clusters, table.columns)
        self._cells.append((rows, columns, table.counts))
        # Merging only once as much waits as is merged keeps both the time and the memory in proportion.
        self._waiting += max(len(rows), 100)
        if self._waiting > len(self._cells[0][0]) + BLOCK:
            self._merge_cells()

    def _empty_the_grid(self) -> None:
        self._add(self._grid.labelled())
        self._grid, self._in_grid = Grid(_LARGEST_GRID), 0

    def _merge_cells(self) -> None:
        rows, columns, counts = (np.concatenate(part) for part in zip(*self._cells, strict=True))
        if len(counts) and len(self._cells) > 1:
            table = count_codes(rows, columns, counts).sparse()
            rows, columns, counts = table.rows, table.columns, table.counts
        self._cells, self._waiting = [(rows, columns, counts)], 0

    def _merged(self) -> LabelledTable:
        """All that was counted, with no empty row or column."""
        if self._grid.counts.size or not self._cells:
            self._empty_the_grid()
        if self._waiting:
            self._merge_cells()
        rows, columns, counts = self._cells[0]
        table = Table((len(self._rows), len(self._columns)), counts, (rows, columns))
        return LabelledTable(table, np.fromiter(self._rows, object), np.fromiter(self._columns, object))


def _codes_for(known: dict[Any, int], labels: Array, positions: Array) -> Array:
    """The lasting code of the label at each position. A new label gets the next one."""
    used = np.flatnonzero(np.bincount(positions))
    codes = np.zeros(len(labels), np.int64)
    codes[used] = [known.setdefault(label, len(known)) for label in labels[used].tolist()]
    return codes[positions]


def _in_order(labels: Array) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:  # Such as numbers beside texts.
        return list(labels)


def _has_totals(frame: Any) -> bool:
    """As `pandas.crosstab` adds with margins=True."""
    cells = np.asarray(frame)
    if not cells.size or not isinstance(frame.index[-1], str) or frame.index[-1] != frame.columns[-1]:
        return False
    return bool(
        (cells[-1] == cells[:-1].sum(axis=0)).all() and (cells[:, -1] == cells[:, :-1].sum(axis=1)).all()
    )


def _as_table(matrix: Any) -> Table:
    is_sparse = hasattr(matrix, "tocoo")
    cells: Any = matrix.tocoo() if is_sparse else as_rectangle(matrix, "contingency matrix")
    if cells.dtype == object:  # Such as a frame of pandas' nullable integers.
        cells = np.array(cells.tolist())
    counts = cells.data if is_sparse else cells
    if cells.ndim != 2 or counts.dtype.kind not in "biuf":
        raise InputError(
            "A contingency matrix has numbers, in a row for each class and a column for each cluster."
        )
    if not ((counts >= 0) & (counts == np.floor(counts))).all() or counts.sum(dtype=float) > _MOST_OBJECTS:
        raise InputError("A contingency matrix counts objects, so it holds whole numbers from 0 up.")
    if not is_sparse:
        return Table(cells.shape, counts.astype(np.int64).ravel())
    # Converting adds up the entries of a cell that is given twice, for which a narrow type has no room.
    cells = type(cells)((counts.astype(np.int64), (cells.row, cells.col)), cells.shape).tocsr().tocoo()
    counts = cells.data
    is_occupied = counts > 0
    return Table(cells.shape, counts[is_occupied], (cells.row[is_occupied], cells.col[is_occupied]))
