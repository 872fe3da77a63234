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
from cvicore.labelings.memberships import labels_of_lists
from cvicore.labelings.shapes import Given
from cvicore.labels import COLLECTIONS, as_column
from cvicore.reading.limits import check_width
from cvicore.reading.membership_columns import MembershipColumn
from cvicore.reading.table import Column, Mark, RawTable, distinct_names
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
    if frame.shape[1] > _MANY_COLUMNS and 0 < len(frame) < _FEW_ROWS:
        # Here pandas takes longer to hand out a column than to copy it.
        kinds = frame.dtypes.to_numpy()
        for kind in (kind for kind in {*kinds} if isinstance(kind, np.dtype) and kind.kind == "i"):
            alike = np.flatnonzero(kinds == kind)
            of_kind = frame if len(alike) == len(kinds) else frame.take(alike, axis=1)
            block = np.ascontiguousarray(of_kind.to_numpy().T)
            columns.update(zip(alike.tolist(), Column.of_block(block), strict=True))
    names = frame.columns.tolist()
    each = [
        columns[at] if at in columns else _column(frame.iloc[:, at], name) for at, name in enumerate(names)
    ]
    return replace(_with_index(frame.index, names, each), is_pandas_frame=True)


def from_anndata(obs: pd.DataFrame, obsm: Mapping[str, Any]) -> RawTable:
    """With the first two axes of each map as columns, such as X_umap_1."""
    table, axes = from_pandas(obs), dict[str, Column]()
    for key in sorted(obsm):  # As in a file, so that the order of obsm changes nothing.
        entry = obsm[key]
        if isinstance(entry, pd.DataFrame):
            entry = entry.select_dtypes("number").iloc[:, :2].to_numpy(float, na_value=np.nan)
        if is_map(entry):
            values = np.asarray(entry)[:, :2].astype(float)
            axes |= {f"{key}_{axis + 1}": Column(pa.array(values[:, axis])) for axis in (0, 1)}
    axes = {name: column for name, column in axes.items() if name not in table.columns}
    return replace(table, columns=table.columns | axes, defined=dict.fromkeys(axes, "other"))


def is_map(values: Any) -> bool:
    """Whether it is an array with two numbers or more for each object."""
    is_dense = hasattr(values, "__array__") and getattr(values, "dtype", np.dtype(object)).kind in "fiu"
    return is_dense and len(values.shape) == 2 and values.shape[1] > 1


def from_mapping(labelings: Mapping[Any, Any], overlapping: bool = False) -> RawTable:
    aligned = align(labelings, partial=True, memberships=True, overlapping=overlapping)
    columns = [_given_column(each, name) for name, each in aligned.given.items()]
    if aligned.rows:
        columns = [column.take(rows) for column, rows in zip(columns, aligned.rows, strict=True)]
    table = _with_index(pd.RangeIndex(0) if aligned.ids is None else aligned.ids, list(labelings), columns)
    titles = list(table.columns)[-len(labelings) :]
    absent = {title: rows < 0 for title, rows in zip(titles, aligned.rows or (), strict=False)}
    mark: Mark = "other" if isinstance(aligned.ids, pd.MultiIndex) else "id"
    defined = dict.fromkeys(list(table.columns)[: -len(labelings)], mark)
    return replace(table, doubts=aligned.doubts, listed=True, absent=absent, defined=defined)


def _with_index(index: pd.Index, names: list[Any], columns: list[Column]) -> RawTable:
    """Put the index first, as a CSV would have it, unless it only numbers the rows."""
    if any(name is not None for name in index.names):
        levels = [level for level, name in enumerate(index.names) if name is not None and name not in names]
    elif index.nlevels > 1:  # The keys of pd.concat.
        levels = [0] if index.levels[0].inferred_type == "string" else []
    else:
        is_text = index.inferred_type not in ("integer", "empty")
        levels = [0] if is_text and (index.is_unique or index.nunique() ** 2 > len(index)) else []
    leading = [index.get_level_values(level) for level in levels]
    titles = ["" if level.name is None else level.name for level in leading] + names
    table = _table(titles, [_column(level, level.name) for level in leading] + columns, NAME)
    return replace(table, index=index if len(index) else None)


def _given_column(given: Given, name: Any) -> Column:
    column = _column(given.labels, name)
    if given.overlapping or given.shares is not None:
        return MembershipColumn(column.raw(), given.shares)
    return column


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
    if not any(isinstance(value, COLLECTIONS) for value in values):
        return Column(text)
    if any(isinstance(value, dict) or np.ndim(value) > 1 for value in values[:100]):
        return Column(pa.StructArray.from_arrays([text], ["cell"]))
    return MembershipColumn(as_strings(labels_of_lists(values)))


def _table(names: Sequence[Any], columns: list[Column], name: str) -> RawTable:
    check_width(len(columns), name)
    if not columns or not len(columns[0]):
        raise InputError(
            f"There are no rows in {name if name == NAME else f'“{name}”'}. Give one for each object."
        )
    unique, notes = distinct_names(names)
    return RawTable(name, dict(zip(unique, columns, strict=True)), notes)
