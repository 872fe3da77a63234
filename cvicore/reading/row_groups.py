"""A table's rows, grouped by the values of some columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cvicore.errors import TooLargeError
from cvicore.formatting import quoted
from cvicore.labels import NO_LABEL, Array
from cvicore.reading.limits import MAX_DATA_SETS
from cvicore.reading.table import RawTable

_SLOTS_PER_ROW = 4


def _combined(codes: Sequence[Array], length: int) -> tuple[Array, int]:
    """A number for each row's combination of codes, and a bound on those that is near the number of rows."""
    combined, size = np.zeros(length, np.int32), 1
    for column in codes:
        width = int(column.max()) + 2
        combined = combined.astype(np.int32 if size * width < 2**31 else np.int64, copy=False)
        combined *= width
        combined += column
        combined -= NO_LABEL
        size *= width
        if size > _SLOTS_PER_ROW * length:
            combined, distinct = pd.factorize(combined)
            size = len(distinct)
    return combined, size


def count_groups(table: RawTable, columns: Sequence[str]) -> int:
    """How many combinations of these columns' values occur."""
    combined, size = _combined([table.columns[name].labels().codes for name in columns], len(table))
    occurs = np.zeros(size, bool)
    occurs[combined] = True
    return int(np.count_nonzero(occurs))


def numbered(codes: Sequence[Array], length: int) -> tuple[Array, Array]:
    """A number for each row's combination of codes, in order of appearance, and the first row with each number."""
    combined, size = _combined(codes, length)
    first_rows = np.full(size, length, np.int32)
    first_rows[combined[::-1]] = np.arange(length - 1, -1, -1, dtype=np.int32)
    used = np.flatnonzero(first_rows < length)
    in_order = used[np.argsort(first_rows[used])]
    numbers = np.empty(size, np.intp)
    numbers[in_order] = np.arange(len(in_order))
    return numbers[combined], first_rows[in_order]


def row_groups(table: RawTable, columns: Sequence[str]) -> tuple[Array, Array]:
    return numbered([table.columns[name].labels().codes for name in columns], len(table))


def places_within(groups: Array) -> Array:
    """For each row, how many rows of its group come before it."""
    return pd.Series(groups).groupby(groups).cumcount().to_numpy()


def texts_at(table: RawTable, column: str, rows: Array) -> list[str]:
    labels = table.columns[column].labels()
    return np.append(labels.names, "")[labels.codes[rows]].tolist()


def rows_of_data_sets(
    table: RawTable, columns: Sequence[str], among: Array, missing: tuple[str, ...]
) -> list[tuple[str, Array]]:
    """The name of each data set that these columns tell apart, and the positions of its rows `among` some.

    Rows that name none are in none.
    """
    if not columns:
        return [("", np.arange(len(among)))]
    numbers, firsts = numbered([table.columns[name].labels().codes[among] for name in columns], len(among))
    examples = among[firsts]
    if len(examples) > MAX_DATA_SETS:
        raise TooLargeError(
            f"{quoted(columns)} makes {len(examples):,} data sets, past the limit of {MAX_DATA_SETS:,}.",
            "Check {by}.",
        )
    rows = np.split(np.argsort(numbers.astype(np.int16), kind="stable"), np.bincount(numbers).cumsum()[:-1])
    values = zip(*(texts_at(table, name, examples) for name in columns), strict=True)
    return [
        (" / ".join(texts), its_rows)
        for texts, its_rows in zip(values, rows, strict=True)
        if not {"", *missing} & {*texts}
    ]
