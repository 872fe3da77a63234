"""The one counter: two columns of labels into a contingency table. Numbers need nothing but numpy."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.labels import BLOCK, NO_LABEL, Array, blocks, encode

MOST_IN_GRID = 2**31 - 1
"""Its counts have 32 bits, since a narrower grid misses the cache less."""
_SMALL_GRID = 1 << 15
_CELLS_IN_A_BYTE = 256
_SAMPLED = 2048
_LONG_RUN = 5
_FEW_TO_SORT = 1000


class LabelledTable(NamedTuple):
    table: Table
    classes: Array
    """The label of each row. A row may be empty."""
    clusters: Array

    def without_class(self, label: Any) -> "LabelledTable":
        if label is None or not len(self.classes):
            return self
        if np.ndim(label):
            raise InputError(f"ignore must be one label of the truth, and cannot be {label!r:.80}.")
        if self.classes.dtype.kind in "biuf" and not isinstance(label, Real | np.bool_):
            raise InputError(f"The truth's labels are numbers, so ignore cannot be {label!r:.80}.")
        table = self.table.sparse()
        is_kept = np.array([name != label for name in self.classes.tolist()], bool)[table.rows]
        positions = table.rows[is_kept], table.columns[is_kept]
        return self._replace(table=Table(table.shape, table.counts[is_kept], positions))


class Grid:
    """Counts of small whole numbers, each of which is its own row or column. It widens as they come."""

    def __init__(self, most_cells: int) -> None:
        self.counts = np.zeros((0, 0), np.int32)
        self._most_cells = most_cells

    def add(self, rows: Array, columns: Array, weights: Array | None = None) -> int:
        """Returns how many were counted. It stops at a block with a negative or too large a number."""
        # A sample sizes the grid. Each block is then checked while it is in the cache, and may widen it.
        step = len(rows) // _SAMPLED
        if len(rows) > BLOCK and not self._makes_room_for(rows[::-step], columns[::-step]):
            return 0
        # Longer steps help a small grid, and would push a large one out of the cache.
        at_once = 4 * BLOCK if self.counts.size < _CELLS_IN_A_BYTE else BLOCK
        for block in blocks(len(rows), at_once):
            in_rows, in_columns = rows[block], columns[block]
            if not self._makes_room_for(in_rows, in_columns):
                return block.start
            kind = np.uint8 if self.counts.size < _CELLS_IN_A_BYTE else np.intp  # Bytes are quickest.
            cells: Array = in_rows.astype(kind, copy=False) * self.counts.shape[1]
            cells += in_columns.astype(kind, copy=False)
            _tally(self.counts.ravel(), cells, None if weights is None else weights[block])
        return len(rows)

    def _makes_room_for(self, rows: Array, columns: Array) -> bool:
        narrow = self.counts
        height, width = max(_bound(rows), narrow.shape[0]), max(_bound(columns), narrow.shape[1])
        if height * width > self._most_cells:
            return False
        if (height, width) != narrow.shape:
            self.counts = np.zeros((height, width), narrow.dtype)
            self.counts[: narrow.shape[0], : narrow.shape[1]] = narrow
        return True

    def labelled(self) -> LabelledTable:
        return _by_position(Table.from_grid(self.counts))


def _tally(counts: Array, cells: Array, weights: Array | None) -> None:
    """Add to `counts` at each of the `cells`."""
    one = counts.dtype.type(1)  # With values of any other type, add.at is many times slower.
    size = len(counts)
    if weights is not None:
        np.add.at(counts, cells.astype(np.intp, copy=False), weights.astype(counts.dtype))
    elif cells.itemsize > 1 or len(cells) % 2 or len(cells) < max(_SAMPLED, 2 * size * size):
        np.add.at(counts, cells.astype(np.intp, copy=False), one)
    else:
        # add.at is the slowest step, so two neighbouring bytes go in at once, into a table of cell by cell.
        table = np.zeros((size, _CELLS_IN_A_BYTE), counts.dtype)
        np.add.at(table.ravel(), cells.view(np.uint16).astype(np.intp), one)
        both = table[:, :size]
        counts += np.einsum("ij->i", both) + np.einsum("ij->j", both)


_UNSIGNED = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}


def _bound(codes: Array) -> int:
    """One more than the largest. Read as unsigned, a negative code is huge: one pass checks both ends."""
    highest = int(np.maximum.reduce(codes.view(_UNSIGNED[codes.itemsize])))
    is_negative = codes.dtype.kind == "i" and highest >= 1 << (8 * codes.itemsize - 1)
    return 2**63 if is_negative else highest + 1


def _by_position(table: Table) -> LabelledTable:
    return LabelledTable(table, np.arange(table.shape[0]), np.arange(table.shape[1]))


def holds_integers(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "iub" and column.dtype.isnative


def count_columns(truth: Any, candidate: Any) -> LabelledTable:
    """From two numpy or pandas arrays of one length, which is not 0."""
    weights = None
    if holds_integers(truth) and holds_integers(candidate):
        truth, candidate, weights = as_runs(truth, candidate)
        table = _count_in_grid(truth, candidate, weights)
        if table:
            return _by_position(table)
    rows, classes = numbered(truth, "truth")
    columns, clusters = numbered(candidate, "candidate")
    return LabelledTable(count_codes(rows, columns, weights), classes, clusters)


def count_codes(rows: Array, columns: Array, weights: Array | None = None) -> Table:
    """The table of two arrays of signed integer codes, from 0 up to about their length."""
    table = _count_in_grid(rows, columns, weights)
    if table:
        return table
    width = int(columns.max()) + 1
    keys = rows.astype(np.int64) * width + columns
    if weights is None:
        cells, counts = np.unique(keys, return_counts=True)
    else:
        cells, which = np.unique(keys, return_inverse=True)
        counts = np.zeros(len(cells), np.int64)
        np.add.at(counts, which, weights)
    return Table.from_cells(cells // width, cells % width, counts)


def _count_in_grid(rows: Array, columns: Array, weights: Array | None) -> Table | None:
    """None if a value is negative, or if the grid would be much larger than the labels."""
    objects = len(rows) if weights is None else int(weights.sum())
    if objects > MOST_IN_GRID:
        return None
    grid = Grid(max(min(2 * objects, 8 * len(rows)), _SMALL_GRID))
    return Table.from_grid(grid.counts) if grid.add(rows, columns, weights) == len(rows) else None


def as_runs(rows: Array, columns: Array) -> tuple[Array, Array, Array | None]:
    """Where equal labels stand together, as in an image: one entry for each run of them, and its length."""
    middle = slice(len(rows) // 2, len(rows) // 2 + _SAMPLED)
    if len(rows) <= BLOCK or len(_run_starts(rows[middle], columns[middle])) * _LONG_RUN > _SAMPLED:
        return rows, columns, None
    parts = []
    for block in blocks(len(rows)):
        starts = _run_starts(rows[block], columns[block])
        parts.append((rows[block][starts], columns[block][starts], starts + block.start))
    of_rows, of_columns, starts = (np.concatenate(part) for part in zip(*parts, strict=True))
    return of_rows, of_columns, np.diff(starts, append=len(rows))


def _run_starts(rows: Array, columns: Array) -> Array:
    is_start = np.ones(len(rows), bool)
    np.not_equal(rows[1:], rows[:-1], out=is_start[1:])
    is_start[1:] |= columns[1:] != columns[:-1]
    return np.flatnonzero(is_start)


def numbered(column: Any, role: str) -> tuple[Array, Array]:
    """A code for each object, and the label that each code stands for. A missing label is refused."""
    is_array = isinstance(column, np.ndarray)
    if is_array and column.dtype.kind == "i" and int(column.max()) - int(column.min()) <= len(column):
        lowest = int(column.min())  # Gaps do no harm.
        codes = np.subtract(column, lowest, dtype=np.int64)
        return codes, np.arange(codes.max() + 1) + lowest
    if (
        is_array and column.dtype.kind in "biuUS" and len(column) <= _FEW_TO_SORT
    ):  # That spares loading pandas.
        names, codes = np.unique(column, return_inverse=True)
        return codes, names
    if hasattr(column, "categories"):
        codes, names = column.codes, np.asarray(column.categories)
    else:
        labeling = encode(column, role)
        codes, names = labeling.codes, labeling.names
    if codes.min() == NO_LABEL:
        raise InputError(
            f"The {role} has a missing label at position {codes.argmin()}. "
            "Fill it in, or use cvicore.compare, which handles missing and unassigned labels, or the index omega."
        )
    return codes, names
