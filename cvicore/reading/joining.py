"""Several files to one table: by id where they have ids, otherwise by row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.formatting import counted
from cvicore.labels import NO_LABEL
from cvicore.reading import names
from cvicore.reading.frames import not_in
from cvicore.reading.options import option, quoted
from cvicore.reading.roles import guess_id
from cvicore.reading.table import Column, RawTable, distinct_names

EXTENSIONS = r"(\.(csv|tsv|tab|txt|dat|parquet|pq|xls[xmb]?|ods))?(\.gz)?$"


@dataclass(frozen=True, eq=False)
class Joined:
    table: RawTable
    id: str | None
    first: tuple[str, ...]  # The columns from the first file, among which is the truth.
    sole: tuple[str, ...]  # Those that are their file's only labeling.
    aliases: dict[str, str]  # From a column's name in its own file to its name here.


def join(tables: Sequence[RawTable], id: str | None) -> Joined:
    """Every object of every file, those of the first file first."""
    keys = _id_columns(tables, id)
    notes = [note for table in tables for note in table.notes]
    base, base_key = tables[0], keys[0]
    ids = _rows_by_id(base, base_key, notes) if base_key else pd.Series(np.arange(len(base)))
    everyone, found = ids.index, [ids]
    for table, key in zip(tables[1:], keys[1:], strict=True):
        if base_key and key:
            found.append(_rows_by_id(table, key, notes))
            extra = not_in(found[-1].index, ids.index)
            notes += _compare_ids(base.name, ids.index, table.name, found[-1].index, extra)
            everyone = everyone.append(not_in(extra, everyone)) if len(extra) else everyone
        elif len(table) == len(base):
            found.append(ids)
        else:
            raise InputError(
                f"“{base.name}” has {counted(len(base), 'row')} but “{table.name}” has {len(table):,}. Files "
                f"without ids are joined by row and must be equally long. Give each an id column, or check "
                f"{option('header')}."
            )
    by_id = [f"{key}" for key in keys if base_key and key]
    if len(by_id) > 1:
        notes.append(f"The files are joined by id, on {quoted(dict.fromkeys(by_id))}.")
    if by_row := [
        table.name for table, key in zip(tables[1:], keys[1:], strict=True) if not (base_key and key)
    ]:
        notes.append(f"With no ids in common, {quoted(by_row)} and “{base.name}” are joined by row order.")

    own = [[name for name in table.columns if name != key] for table, key in zip(tables, keys, strict=True)]
    columns = [Column(pa.array(everyone, pa.string()))] if base_key else []
    for table, labelings, rows in zip(tables, own, found, strict=True):
        positions = rows.reindex(everyone, fill_value=NO_LABEL).to_numpy()
        in_order = np.array_equal(positions, np.arange(len(table)))
        columns += [
            table.columns[name] if in_order else table.columns[name].take(positions) for name in labelings
        ]
    unique, renamed = distinct_names([base_key] * bool(base_key) + _column_names(tables, own))
    before, after = [name for labelings in own for name in labelings], unique[bool(base_key) :]
    uses = Counter(name.casefold() for name in before)
    aliases = {
        old.casefold(): new for old, new in zip(before, after, strict=True) if uses[old.casefold()] == 1
    }
    name = ", ".join(table.name for table in tables)
    table = RawTable(name, dict(zip(unique, columns, strict=True)), (*notes, *renamed))
    sole = compress(after, [len(labelings) == 1 for labelings in own for _ in labelings])
    return Joined(table, base_key, tuple(after[: len(own[0])]), tuple(sole), aliases)


def _id_columns(tables: Sequence[RawTable], wanted: str | None) -> list[str | None]:
    if wanted == "":
        return [None] * len(tables)
    if wanted:
        names.find(wanted, {name.casefold() for table in tables for name in table.columns}, "id")
    keys: list[str | None] = []
    for table in tables:
        given = [name for name in table.columns if wanted and name.casefold() == wanted.casefold()]
        shared = _most_shared(table, tables[0].columns[keys[0]]) if keys and keys[0] and not given else None
        keys.append(given[0] if given else shared or _own_id(table))
    return keys


def _own_id(table: RawTable) -> str | None:
    columns = list(table.columns)
    if len(columns) == 1:
        return None
    # Row numbers come last: they match between any two files, whatever the order of the objects.
    text_first = sorted(columns, key=lambda name: table.columns[name].profile(()).numeric)
    return guess_id(columns, lambda name: table.columns[name].profile(()), text_first)


def _most_shared(table: RawTable, ids: Column) -> str | None:
    """The column that holds most of the first file's ids. A cluster may be named after one of its members."""
    if len(table.columns) == 1 or ids.profile(()).numeric:
        return None
    known = ids.spellings()
    shared = {
        name: pc.is_in(column.spellings(), known).true_count
        for name, column in table.columns.items()
        if column.profile(()).distinct > len(table) / 2
    }
    return (
        max(shared, key=lambda name: (shared[name], names.ID.within(name))) if any(shared.values()) else None
    )


def _rows_by_id(table: RawTable, key: str, notes: list[str]) -> pd.Series:
    """The first row of each id, indexed by the id."""
    ids = table.columns[key].ids()
    named = ids.codes != NO_LABEL
    if not named.any():
        raise InputError(
            f"The id column “{key}” of “{table.name}” is empty. Fill it in, or set {option('id')}."
        )
    if not named.all():
        notes.append(f"Left out: {counted(int((~named).sum()), 'row')} of “{table.name}” with no id.")
    rows = np.flatnonzero(named & ~pd.Series(ids.codes).duplicated().to_numpy())
    if repeats := int(named.sum()) - len(rows):
        first_row = np.zeros(len(ids.names), np.intp)
        first_row[ids.codes[rows]] = rows
        for name, column in table.columns.items():
            codes = column.labels().codes
            clashes = np.flatnonzero(named & (codes != codes[first_row[ids.codes]]))
            if len(clashes) and not (table.header and names.ROW_NAMES.are(name)):
                code = ids.codes[clashes[0]]
                raise InputError(
                    f"In “{table.name}”, the id “{ids.names[code]}” has two labels in “{name}”: "
                    f"{quoted(column.text()[[first_row[code], clashes[0]]])}. "
                    f"Keep one row for each object, or correct {option('id')}."
                )
        notes.append(
            f"Left out: {counted(repeats, 'row')} of “{table.name}” repeating an earlier id and its labels."
        )
    return pd.Series(rows, pd.Index(ids.names[ids.codes[rows]], object))


def _compare_ids(first: str, first_ids: pd.Index, name: str, ids: pd.Index, extra: pd.Index) -> list[str]:
    absent = not_in(first_ids, ids) if len(ids) - len(extra) < len(first_ids) else first_ids[:0]
    if len(extra) == len(ids):
        raise InputError(
            f"“{first}” and “{name}” share no id: {quoted(first_ids[:2])} against {quoted(ids[:2])}. "
            f"Write the ids alike, or correct {option('id')}; with no id, files are joined by row."
        )
    if len(extra) == len(absent) == 1 and {extra[0], absent[0]} == {"0", str(len(ids))}:
        raise InputError(
            f"Of “{first}” and “{name}”, one numbers its rows from 0 and the other from 1. "
            f"Number them alike, or join them by row: set {option('id')} to none."
        )
    return [
        f"{counted(len(only), 'id')} of “{here}” {'is' if len(only) == 1 else 'are'} not in “{there}”: "
        f"{quoted(only[:3])}{', …' if len(only) > 3 else '.'}"
        for only, here, there in ((extra, name, first), (absent, first, name))
        if len(only)
    ]


def _column_names(tables: Sequence[RawTable], own: list[list[str]]) -> list[str]:
    """A file's only labeling is named after the file. Others keep their name unless two files share it."""
    uses = Counter(name for labelings in own for name in labelings)
    result = []
    for table, labelings, file in zip(tables, own, _file_names(tables), strict=True):
        for name in labelings:
            keeps_name = table.header and uses[name] == 1
            if len(labelings) == 1:
                result.append(name if keeps_name and table is tables[0] and name not in ("x", "0") else file)
            else:
                result.append(name if keeps_name else f"{file}: {name}")
    return result


def _file_names(tables: Sequence[RawTable]) -> list[str]:
    """Each file's name without its extension or, for namesakes, the nearest folder that tells them apart."""
    paths = [
        PurePath(re.sub(EXTENSIONS, "", table.name, flags=re.IGNORECASE) or "data").parts for table in tables
    ]
    result = []
    for parts in paths:
        namesakes = [other for other in paths if other[-1] == parts[-1] and other != parts]
        for depth in range(1, len(parts) + 1):
            if all(other[-depth:][0] != parts[-depth] for other in namesakes):
                result.append(parts[-depth])
                break
        else:
            result.append("/".join(parts))
    return result
