"""Several files to one table: by id where they have ids, otherwise by row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.formatting import counted, listed
from cvicore.labelings.aligning import Lineup, Listing
from cvicore.labels import Array
from cvicore.reading import names
from cvicore.reading.options import option, quoted
from cvicore.reading.roles import guess_id
from cvicore.reading.table import Column, RawTable, distinct_names

EXTENSIONS = r"(\.(csv|tsv|tab|txt|dat|parquet|pq|xls[xmb]?|ods))?(\.gz)?$"
_SAMPLED_IDS = 50_000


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
    tables, ids = zip(
        *(_with_ids(table, key, notes) for table, key in zip(tables, keys, strict=True)), strict=True
    )
    lineup = Lineup(
        [Listing(f"“{table.name}”", len(table), own) for table, own in zip(tables, ids, strict=True)],
        f"Give each file the same ids, or check {option('id')} and {option('header')}.",
    )
    base_key = next(filter(None, keys), None)
    own = [[name for name in table.columns if name != key] for table, key in zip(tables, keys, strict=True)]
    columns = [
        table.columns[name] for table, labelings in zip(tables, own, strict=True) for name in labelings
    ]
    if base_key:
        for table, objects, found in zip(tables, lineup.objects, lineup.rows, strict=True):
            notes += _repeated_ids(table, lineup.ids, objects, found)
        notes += _unmatched_ids(lineup)
        rows = [found for found, labelings in zip(lineup.rows, own, strict=True) for _ in labelings]
        columns = [Column(pa.array(lineup.ids)), *map(Column.take, columns, rows)]
    if len(by_id := [key for key in keys if key]) > 1:
        notes.append(f"The files are joined by id, on {quoted(dict.fromkeys(by_id))}.")
    if by_row := [each.title for each in lineup.listings if each.ids is None and each is not lineup.leader]:
        notes.append(
            f"With no ids in common, {listed(by_row)} and {lineup.leader.title} are joined by row order."
        )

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
    varied = [name for name, column in table.columns.items() if column.profile(()).distinct > len(table) / 2]
    if len(varied) == 1 and names.ID.are(varied[0]):
        return varied[0]
    known = pa.array(ids.ids())
    shared = {
        name: pc.is_in(known, pa.array(table.columns[name].head(_SAMPLED_IDS).ids())).true_count
        for name in varied
    }
    return (
        max(shared, key=lambda name: (shared[name], names.ID.within(name))) if any(shared.values()) else None
    )


def _with_ids(table: RawTable, key: str | None, notes: list[str]) -> tuple[RawTable, pd.Index | None]:
    """The rows that have an id, and their ids."""
    if key is None:
        return table, None
    ids = table.columns[key].ids()
    named = np.flatnonzero(ids != "")
    if not len(named):
        raise InputError(
            f"The id column “{key}” of “{table.name}” is empty. Fill it in, or set {option('id')}."
        )
    if len(named) < len(table):
        notes.append(f"Left out: {counted(len(table) - len(named), 'row')} of “{table.name}” with no id.")
        table = replace(table, columns={name: column.take(named) for name, column in table.columns.items()})
    return table, table.columns[key].ids() if len(named) < len(ids) else ids


def _repeated_ids(table: RawTable, ids: pd.Index, objects: Array, rows: Array) -> list[str]:
    """A row may repeat another, but an object cannot have two labels."""
    twin = rows[objects]
    if not (repeats := int((twin != np.arange(len(table))).sum())):
        return []
    for name, column in table.columns.items():
        codes = column.labels().codes
        clashes = np.flatnonzero(codes != codes[twin])
        if len(clashes) and not (table.header and names.ROW_NAMES.are(name)):
            raise InputError(
                f"In “{table.name}”, the id “{ids[objects[clashes[0]]]}” has two labels in “{name}”: "
                f"{quoted(column.text()[[clashes[0], twin[clashes[0]]]])}. "
                f"Keep one row for each object, or correct {option('id')}."
            )
    return [f"Left out: {counted(repeats, 'row')} of “{table.name}” repeating an earlier id and its labels."]


def _unmatched_ids(lineup: Lineup) -> list[str]:
    notes, first, in_first = [], lineup.listings[0].title, lineup.rows[0] >= 0
    for other, rows in zip(lineup.listings[1:], lineup.rows[1:], strict=True):
        extra, absent = lineup.ids[(rows >= 0) & ~in_first], lineup.ids[(rows < 0) & in_first]
        if len(extra) == len(absent) == 1 and {extra[0], absent[0]} == {"0", str(other.length)}:
            raise InputError(
                f"Of {first} and {other.title}, one numbers its rows from 0 and the other from 1. "
                f"Number them alike, or join them by row: set {option('id')} to none."
            )
        notes += [
            f"{counted(len(only), 'id')} of {here} {'is' if len(only) == 1 else 'are'} not in {there}: "
            f"{quoted(only[:3])}{', …' if len(only) > 3 else '.'}"
            for only, here, there in ((extra, other.title, first), (absent, first, other.title))
            if len(only)
        ]
    return notes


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
