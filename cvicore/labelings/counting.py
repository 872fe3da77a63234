"""Two labelings, checked and counted into a contingency table."""

from typing import Any

import numpy as np
import pandas as pd

from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.labelings.aligning import align
from cvicore.labelings.memberships import IN_NONE, CoverTable, Sets, Soft, SoftTable
from cvicore.labels import BETWEEN, BLOCK, NO_LABEL, Array, Labeling, as_column, blocks, encode

_SMALL_GRID = 1 << 15


def count_labels(
    truth: Any, candidate: Any, memberships: bool = False, as_sets: bool = False, overlapping: bool = False
) -> Table:
    """The table of two labelings as users give them. With `memberships`, they may be overlapping or soft."""
    aligned = align(
        {"truth": truth, "candidate": candidate},
        str,
        memberships=memberships,
        overlapping=overlapping or as_sets,
    )
    truth, candidate = map(as_column, aligned.labelings, aligned.given)
    if len(truth) < 2:
        raise InputError("Comparing clusterings takes at least two objects. Give two or more labels.")
    if as_sets or any(given.overlapping for given in aligned.given.values()):
        sides = encode(truth, "truth"), encode(candidate, "candidate")
        if listing := next(
            (name for side in sides for name in side.names if ";" in str(name).replace(BETWEEN, "")), None
        ):
            raise InputError(
                f"The label “{listing}” may stand for several. Give each object's labels as a list."
            )
        return count_sets(*sides)
    table = _count_in_grid(truth, candidate) if _is_signed(truth) and _is_signed(candidate) else None
    if table:
        return table
    classes = _codes(truth, "truth")
    table, shares = count_codes(classes, _codes(candidate, "candidate")), aligned.given["candidate"].shares
    if shares is None:
        return table
    soft = Soft(classes, shares if aligned.rows is None else shares[aligned.rows[1]])
    return SoftTable(table.shape, table.counts, table.positions, soft=soft)


def count_sets(truth: Labeling, candidate: Labeling) -> CoverTable:
    """An object with no label is in no cluster."""
    rows, columns = (Sets.of([IN_NONE, *map(str, side.names)]) for side in (truth, candidate))
    table = count_codes(truth.codes + 1, candidate.codes + 1).sparse()
    return CoverTable(
        (len(truth.names) + 1, len(candidate.names) + 1), table.counts, table.positions, sets=(rows, columns)
    )


def count_codes(rows: Array, columns: Array) -> Table:
    """The table of two arrays of signed integer codes, from 0 up to about their length."""
    if table := _count_in_grid(rows, columns):
        return table
    width = int(columns.max()) + 1
    cells, counts = np.unique(rows.astype(np.int64) * width + columns, return_counts=True)
    return Table.from_cells(cells // width, cells % width, counts)


def _count_in_grid(rows: Array, columns: Array) -> Table | None:
    """None if a value is negative, or if the grid would be much larger than the labels."""
    one = np.int32(1) if len(rows) < 2**30 else np.int64(1)  # A narrower grid misses the cache less.
    grid, buffer = np.zeros((0, 0), one.dtype), np.empty(min(len(rows), BLOCK), np.intp)
    # A sample sizes the grid. Each block is then checked while it is in the cache, and may widen it.
    sample, pieces = slice(None, None, -1 - len(rows) // 2048), blocks(len(rows))
    for block in (sample, *pieces) if len(pieces) > 1 else pieces:
        height, width = max(_bound(rows[block]), grid.shape[0]), max(_bound(columns[block]), grid.shape[1])
        if (height, width) != grid.shape:
            if height * width > max(2 * len(rows), _SMALL_GRID):
                return None
            grid, narrow = np.zeros((height, width), one.dtype), grid
            grid[: narrow.shape[0], : narrow.shape[1]] = narrow
        if block is not sample:
            cells = np.multiply(rows[block], width, out=buffer[: len(rows) - block.start], dtype=np.intp)
            cells += columns[block]
            np.add.at(grid.ravel(), cells, one)
    return Table.from_grid(grid)


def _bound(codes: Array) -> int:
    """One more than the largest. Read as unsigned, a negative code is huge: one pass checks both ends."""
    highest = int(np.maximum.reduce(codes.view(f"u{codes.itemsize}")))
    return highest + 1 if highest < 1 << (8 * codes.itemsize - 1) else 2**63


def _is_signed(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind == "i" and column.dtype.isnative


def _codes(column: Any, role: str) -> Array:
    if _is_signed(column) and int(column.max()) - int(lowest := column.min()) <= len(column):
        return np.subtract(column, lowest, dtype=np.int64)  # Gaps do no harm.
    codes = column.codes if isinstance(column, pd.Categorical) else encode(column, role).codes
    if codes.min() == NO_LABEL:
        raise InputError(
            f"The {role} has a missing label at position {codes.argmin()}. "
            "Fill it in, or use cvicore.compare, which handles missing and unassigned labels, or the index omega."
        )
    return codes
