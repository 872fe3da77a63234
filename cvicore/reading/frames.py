"""Tables that are already in memory: pandas, Arrow, and mappings from a name to labels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labelings.aligning import align
from cvicore.labels import COLLECTIONS, as_column
from cvicore.reading.options import check_width
from cvicore.reading.table import Column, RawTable, distinct_names
from cvicore.reading.values import as_strings

NAME = "the table"
_MANY_COLUMNS, _FEW_ROWS = 20, 20_000


def is_anndata(source: Any) -> bool:
    return hasattr(type(source), "obs_names") and isinstance(source.obs, pd.DataFrame)


def from_arrow(table: pa.Table, name: str = NAME) -> RawTable:
    return _table(table.column_names, [Column(column) for column in table.columns], name)


def from_pandas(frame: pd.DataFrame) -> RawTable:
    check_width(frame.shape[1], NAME)
    columns: dict[int, Column] = {}
    if frame.shape[1] > _MANY_COLUMNS and len(frame) < _FEW_ROWS:
        # Here pandas takes longer to hand out a column than to copy it.
        for kind in (kind for kind in {*frame.dtypes} if isinstance(kind, np.dtype) and kind.kind == "i"):
            alike = np.flatnonzero(frame.dtypes == kind)
            block = np.ascontiguousarray(frame.take(alike, axis=1).to_numpy().T)
            columns |= {at: Column(labels) for at, labels in zip(alike.tolist(), block, strict=True)}
    names = list(frame.columns)
    each = [
        columns[at] if at in columns else _column(frame.iloc[:, at], name) for at, name in enumerate(names)
    ]
    numbers = frame.index.to_numpy() if frame.index.dtype.kind in "iu" else None
    return replace(_with_index(frame.index, names, each), index=numbers)


def from_mapping(labelings: Mapping[Any, Any]) -> RawTable:
    aligned = align(labelings, partial=True)
    columns = [_column(each.labels, name) for name, each in aligned.given.items()]
    unmatched = int((np.min(aligned.rows, axis=0) < 0).sum()) if aligned.rows else 0
    if aligned.rows:
        columns = list(map(Column.take, columns, aligned.rows))
    table = _with_index(pd.RangeIndex(0) if aligned.ids is None else aligned.ids, list(labelings), columns)
    return replace(table, doubts=aligned.doubts, listed=True, unmatched=unmatched)


def _with_index(index: pd.Index, names: list[Any], columns: list[Column]) -> RawTable:
    """Put the index first, as a CSV would have it, unless it only numbers the rows."""
    if any(name is not None for name in index.names):
        levels = [level for level, name in enumerate(index.names) if name is not None and name not in names]
    else:
        is_text = index.nlevels == 1 and index.inferred_type not in ("integer", "empty")
        levels = [0] if is_text and (index.is_unique or index.nunique() ** 2 > len(index)) else []
    leading = [index.get_level_values(level) for level in levels]
    return _table(
        ["" if level.name is None else level.name for level in leading] + names,
        [_column(level, level.name) for level in leading] + columns,
        NAME,
    )


def _column(labels: Any, name: Any) -> Column:
    values = as_column(labels, f"column “{name}”")
    kinds = {*map(type, values[:100])} if values.dtype.kind == "O" else set()
    # Arrow would not spell these as pandas does, and would take tuples for lists, which are no labels.
    if not any(issubclass(kind, tuple | pd.Interval | pd.Period) for kind in kinds):
        with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
            return Column(pa.array(values, from_pandas=True))
    text = as_strings(
        [None if absent else str(value) for value, absent in zip(values, pd.isna(values), strict=True)]
    )
    has_lists = any(isinstance(value, COLLECTIONS) for value in values)
    return Column(pa.StructArray.from_arrays([text], ["cell"]) if has_lists else text)


def _table(names: Sequence[Any], columns: list[Column], name: str) -> RawTable:
    check_width(len(columns), name)
    if not columns or not len(columns[0]):
        raise InputError(
            f"There are no rows in {name if name == NAME else f'“{name}”'}. Give one for each object."
        )
    unique, notes = distinct_names(names)
    return RawTable(name, dict(zip(unique, columns, strict=True)), notes)
