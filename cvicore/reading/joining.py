"""Several files to one table: by id where they have ids, otherwise by row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.formatting import counted, listed, quoted
from cvicore.labelings.aligning import Lineup, Listing
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.column_rules import Judge
from cvicore.reading.file_names import column_names, file_names
from cvicore.reading.join_checks import FileColumn, compare_ids, order_doubts, settle_repeats
from cvicore.reading.join_keys import Key, join_keys
from cvicore.reading.options import MISSING, ReadOptions
from cvicore.reading.probe import Probe
from cvicore.reading.table import Column, RawTable, Role, distinct_names
from cvicore.reading.values import plain_integers


class Origin(NamedTuple):
    file: int
    name: str
    """The column's, in that file."""
    rank: int
    """How surely that name, or the file's, is a truth's."""


class Joined(NamedTuple):
    table: RawTable
    id: str | None
    origins: dict[str, Origin]
    leading: int
    """The truth is in one of so many first files."""

    def title_of(self, name: str) -> str:
        """A user may call a column by its name in its own file."""
        titles = [
            title for title, origin in self.origins.items() if origin.name.casefold() == name.casefold()
        ]
        return titles[0] if len(titles) == 1 and name not in self.table.columns else name


def join(files: Sequence[RawTable], options: ReadOptions, leading: int, keep_alike: bool) -> Joined:
    """Every object of every file, those of the first file first."""
    id = options.id
    keys = join_keys(files, id)
    notes = [note for table in files for note in table.notes]
    doubts = [doubt for table in files for doubt in table.doubts]
    tables, ids = zip(*(_with_ids(*pair, notes) for pair in zip(files, keys, strict=True)), strict=True)
    listings = [Listing(f"“{table.name}”", len(table), own) for table, own in zip(tables, ids, strict=True)]
    lineup = Lineup(listings, "Give each file the same ids, or check {id} and {header}.")
    parts = [part for file, table in enumerate(tables) for part in _parts(file, table, keys[file])]
    skipped = 0
    if id is None:
        doubts += order_doubts(tables, keys, parts, lineup)
    if any(keys):
        for file, table in enumerate(tables):
            notes += settle_repeats(
                table, [part for part in parts if part.file == file], lineup, file, options
            )
        compare_ids(lineup, bool(id), notes, doubts)
        overlapping = {part.file for part in parts if part.column.overlaps}
        used = (
            len(tables[file]) if file in overlapping else (rows >= 0).sum()
            for file, rows in enumerate(lineup.rows)
        )
        skipped = int(sum(map(len, files)) - sum(used))
        parts = [replace(part, column=part.column.take(lineup.rows[part.file])) for part in parts]
    by_id = [key.name for key in keys if key]
    if len({*by_id}) > 1:
        notes.append(Message("joined-by-id", f"The files are joined on {quoted(dict.fromkeys(by_id))}."))
    by_row = [file.title for file in listings if file.ids is None and file is not lineup.leader]
    if by_row:
        text = f"{listed(by_row)} and {lineup.leader.title} are joined by row order."
        notes.append(Message("joined-by-row", text))
    parts = parts if keep_alike else _without_shared(parts, tables, doubts)

    fields = {part.name for part in parts if part.role == "field"}
    sole = [_sole_labeling(table, key, fields) for table, key in zip(tables, keys, strict=True)]
    own = [[part.name for part in parts if part.file == file] for file in range(len(tables))]
    titles, renamed = distinct_names(by_id[:1] + column_names(tables, own, sole))
    columns = {titles.pop(0): Column(_typed_ids(lineup, keys))} if by_id else {}
    id_name, stems = next(iter(columns), None), file_names(tables)
    lacking = [rows < 0 for rows in lineup.rows] if by_id else []
    defined, origins, places, absent = dict[str, Role](), {}, {}, {}
    for title, part in zip(titles, parts, strict=True):
        is_sole = part.name == sole[part.file] or len(own[part.file]) == 1
        columns[title] = part.column
        origins[title] = Origin(
            part.file, part.name, _rank(part, stems[part.file] if is_sole else "", leading)
        )
        if part.role or is_sole:
            defined[title] = part.role or "labeling"
        if part.name in tables[part.file].places:
            places[title] = tables[part.file].places[part.name]
        if lacking:
            absent[title] = lacking[part.file]
    table = RawTable(
        ", ".join(table.name for table in tables), columns, (*notes, *renamed), doubts=(*doubts,)
    )
    table = replace(table, defined=defined, places=places, absent=absent, skipped=skipped)
    if by_id:
        table = replace(table, file_order=max(lineup.objects, key=len))
    return Joined(table, id_name, origins, leading)


def _typed_ids(lineup: Lineup, keys: Sequence[Key | None]) -> pa.Array:
    """Ids are matched as text, and are numbers again if every file held them as such."""
    are_numbers = all(key.table.columns[key.name].is_typed_as_integers for key in keys if key)
    ids = pa.array(lineup.ids)
    return ids.cast(pa.int64()) if are_numbers and plain_integers(ids) is not None else ids


def _sole_labeling(table: RawTable, key: Key | None, fields: set[str]) -> str | None:
    """The one column that is left once the rest is set aside, going by this file alone."""
    probe, id = Probe.of(table, MISSING), key.name if key else None
    own = [name for name in table.columns if name != id and table.defined.get(name) not in ("id", "other")]
    if len(own) > 1:
        own = [
            name for name in own if name not in fields and Judge(probe, id).rule_for(name).role == "candidate"
        ]
    # Nothing in this file shows whether words beside a clustering are the truth or a rival, unless they are unrelated.
    numbered = [name for name in own if probe.is_clustering(name) or probe.make(name) == "numbers"]
    if len(numbered) == 1 and not any(
        probe.are_related(name, *numbered) for name in own if name not in numbered
    ):
        own = [name for name in own if name in numbered or probe.truth_rank(name)]
    return own[0] if len(own) == 1 else None


def _rank(part: FileColumn, file_name: str, leading: int) -> int:
    own = 5 if part.role == "truth" else names.truth_rank(part.name)
    # A clustering's own file often calls its column "label", which makes it no truth.
    rank = max(own if own > 1 or part.file == 0 else 0, names.truth_rank(file_name))
    return rank if rank > 1 or leading == 1 else 0


def _with_ids(table: RawTable, key: Key | None, notes: list[Message]) -> tuple[RawTable, pd.Index | None]:
    """The rows that have an id, and their ids."""
    if key is None:
        return table, None
    named = np.flatnonzero(key.ids != "")
    if len(named) == len(table):
        return table, key.ids
    if not len(named):
        raise InputError(
            f"The id column “{key.name}” of “{table.name}” is empty.", "Fill it in, or set {id}."
        )
    notes.append(
        Message("no-id", f"Left out: {counted(len(table) - len(named), 'row')} of “{table.name}” with no id.")
    )
    table = replace(table, columns={name: column.take(named) for name, column in table.columns.items()})
    return table, table.columns[key.name].ids()


def _parts(file: int, table: RawTable, key: Key | None) -> Iterator[FileColumn]:
    probe = Probe.of(table, ())
    for name, column in table.columns.items():
        if not (key and name == key.name) and not (probe.is_row_numbers(name) and len(table.columns) > 1):
            role = table.defined.get(name)
            is_second_id = role == "id" or (key and names.ID.are(name) and probe.profile(name).one_per_row)
            yield FileColumn(file, name, column, "other" if is_second_id else role)


def _without_shared(
    parts: list[FileColumn], tables: Sequence[RawTable], doubts: list[Message]
) -> list[FileColumn]:
    """A column that several files hold alike belongs to the objects, not to a run, and is kept once."""
    sizes, kept, earliest = Counter(part.file for part in parts), [], dict[str, FileColumn]()
    clusterings = Counter(part.file for part in parts if names.CLUSTERING.within(part.name))
    for part in parts:
        twin = earliest.setdefault(part.name.casefold(), part)
        if twin.file == part.file or sizes[part.file] == 1 or not tables[part.file].header:
            kept.append(part)
            continue
        differing = differing_rows(twin.column, part.column)
        if differing and twin.file == 0 and names.truth_rank(part.name) > 1:
            text = (
                f"“{tables[0].name}” and “{tables[part.file].name}” each have their own “{part.name}”, and these "
                f"differ in {counted(differing, 'row')}. The first is used. If the files are different data sets, "
                "compare one at a time. If they hold the same objects, give them ids."
            )
            doubts.append(Message("own-truths", text, about=(tables[part.file].name, part.name)))
        elif differing or sizes[twin.file] == 1 < twin.file + 1:
            kept.append(part)
        elif names.CLUSTERING.within(part.name):
            # Two runs may agree. But beside a file's own clustering, this is a copy of the first file's.
            if twin.file > 0 or clusterings[part.file] == 1:
                kept.append(part)
        elif not names.truth_rank(part.name):
            twin.role = twin.role or "field"
    return kept


def differing_rows(first: Column, second: Column) -> int:
    """In how many rows both columns have a value, and not the same one."""
    if first.holds_lists or second.holds_lists:
        return 0
    a, b = first.labels(MISSING), second.labels(MISSING)
    translated: Array = np.append(pd.Index(a.names, object).get_indexer(pd.Index(b.names, object)), -1)[
        b.codes
    ]
    return int(((a.codes >= 0) & (b.codes >= 0) & (a.codes != translated)).sum())
