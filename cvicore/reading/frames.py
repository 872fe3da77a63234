"""Tables that are already in memory: pandas, Arrow, and mappings from a name to labels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labels import as_column
from cvicore.reading.options import check_width
from cvicore.reading.table import Column, RawTable, distinct_names

NAME = "the table"


def from_arrow(table: pa.Table, name: str = NAME) -> RawTable:
    return _table(table.column_names, [Column(column) for column in table.columns], name)


def from_pandas(frame: pd.DataFrame) -> RawTable:
    check_width(frame.shape[1], NAME)
    return _with_index(
        frame.index, list(frame.columns), [_column(labels, name) for name, labels in frame.items()]
    )


def from_mapping(labelings: Mapping[Any, Any]) -> RawTable:
    """Series are aligned on their index. Anything else is taken in the order of the first Series."""
    columns = {name: _column(labels, name) for name, labels in labelings.items()}
    indexes = {name: labels.index for name, labels in labelings.items() if isinstance(labels, pd.Series)}
    first = next(iter(indexes or columns), None)
    for name, column in columns.items():
        if name not in indexes and len(column) != len(columns[first]):
            raise InputError(
                f"“{first}” has {len(columns[first]):,} labels but “{name}” has {len(column):,}. "
                "Give each one label for each object, or give Series, which are aligned on their index."
            )
    index = indexes.get(first, pd.RangeIndex(0))
    if all(other.equals(index) for other in indexes.values()):
        return _with_index(index, list(columns), list(columns.values()))
    for name, other in indexes.items():
        if not other.is_unique:
            raise InputError(
                f"The index of “{name}” repeats “{other[other.duplicated()][0]}”, so it cannot be aligned. "
                "Give each object an index value of its own, or give arrays in the same order."
            )
        if len(not_in(other, indexes[first])) == len(other):
            raise InputError(
                f"“{first}” and “{name}” share no index value. Index them alike, or give plain arrays."
            )
        index = index.append(not_in(other, index))
    aligned = [
        column.take(indexes.get(name, indexes[first]).get_indexer(index)) for name, column in columns.items()
    ]
    return _with_index(index, list(columns), aligned)


def not_in(ids: pd.Index, others: pd.Index) -> pd.Index:
    """The ids that the distinct `others` lack. On text, `isin` is many times slower."""
    return ids[others.get_indexer(ids) < 0]


def _with_index(index: pd.Index, names: list[Any], columns: list[Column]) -> RawTable:
    """Put the index first, as a CSV would have it, unless it only numbers the rows."""
    if any(name is not None for name in index.names):
        levels = [level for level, name in enumerate(index.names) if name is not None and name not in names]
    else:
        levels = [0] if index.nlevels == 1 and index.dtype.kind not in "iu" and index.is_unique else []
    leading = [index.get_level_values(level) for level in levels]
    return _table(
        ["" if level.name is None else level.name for level in leading] + names,
        [_column(level, level.name) for level in leading] + columns,
        NAME,
    )


def _column(labels: Any, name: Any) -> Column:
    values = as_column(labels, f"column “{name}”")
    # Arrow would not spell these as pandas does, and would take tuples for lists, which are no labels.
    if not any(isinstance(value, tuple | pd.Interval | pd.Period) for value in values[:100]):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return Column(pa.array(values, from_pandas=True))
    return Column(pa.array(pd.Series(values, dtype=object).map(str, na_action="ignore"), from_pandas=True))


def _table(names: Sequence[Any], columns: list[Column], name: str) -> RawTable:
    check_width(len(columns), name)
    if not columns or not len(columns[0]):
        raise InputError(
            f"There are no rows in {name if name == NAME else f'“{name}”'}. Give one for each object."
        )
    unique, notes = distinct_names(names)
    return RawTable(name, dict(zip(unique, columns, strict=True)), notes)
