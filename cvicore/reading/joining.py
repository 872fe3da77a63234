"""Several files to one table: by id where they have ids, otherwise by row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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
from cvicore.reading.join_checks import FileColumn, check_repeats, compare_ids, order_doubts
from cvicore.reading.join_keys import Key, join_keys
from cvicore.reading.options import MISSING
from cvicore.reading.probe import Probe
from cvicore.reading.table import Column, RawTable, Role, distinct_names


@dataclass(frozen=True, eq=False)
class Joined:
    table: RawTable
    id: str | None
    first: tuple[str, ...]  # The columns from the first file, among which is the truth.
    aliases: dict[str, str]  # From a column's name in its own file to its name here.
    ranks: dict[str, int]  # How surely a column's own name, or its file's, is a truth's.
    origins: dict[str, tuple[str, str]]  # Each column's file, and its name there.


def join(files: Sequence[RawTable], id: str | None) -> Joined:
    """Every object of every file, those of the first file first."""
    keys = join_keys(files, id)
    notes = [note for table in files for note in table.notes]
    doubts = [doubt for table in files for doubt in table.doubts]
    tables, ids = zip(
        *(_with_ids(table, key, notes) for table, key in zip(files, keys, strict=True)), strict=True
    )
    lineup = Lineup(
        [Listing(f"“{table.name}”", len(table), own) for table, own in zip(tables, ids, strict=True)],
        "Give each file the same ids, or check {id} and {header}.",
    )
    parts = [
        part
        for file, pair in enumerate(zip(tables, keys, strict=True))
        for part in _parts(file, *pair, notes)
    ]
    unmatched, skipped = 0, 0
    if id is None:
        doubts += order_doubts(tables, keys, parts, lineup)
    if any(keys):
        for file, table in enumerate(tables):
            notes += check_repeats(table.name, [part for part in parts if part.file == file], lineup, file)
        compare_ids(lineup, bool(id), notes, doubts)
        unmatched = int((np.min(lineup.rows, axis=0) < 0).sum())
        skipped = sum(map(len, files)) - sum(int((rows >= 0).sum()) for rows in lineup.rows)
        parts = [replace(part, column=part.column.take(lineup.rows[part.file])) for part in parts]
    by_id = [key.name for key in keys if key]
    if len(by_id) > 1:
        notes.append(
            Message("joined-by-id", f"The files are joined by id, on {quoted(dict.fromkeys(by_id))}.")
        )
    by_row = [each.title for each in lineup.listings if each.ids is None and each is not lineup.leader]
    if by_row:
        notes.append(
            Message(
                "joined-by-row",
                f"With no ids in common, {listed(by_row)} and {lineup.leader.title} are joined by row order.",
            )
        )
    parts = _without_shared(parts, tables, doubts)
    name = ", ".join(table.name for table in tables)
    about = RawTable(name, {}, tuple(notes), doubts=tuple(doubts), unmatched=unmatched, skipped=skipped)
    return _side_by_side(about, parts, tables, keys, lineup)


def _side_by_side(
    about: RawTable,
    parts: list[FileColumn],
    tables: Sequence[RawTable],
    keys: Sequence[Key | None],
    lineup: Lineup,
) -> Joined:
    """The columns under names of their own, in a table that says all that is in `about`."""
    base_key = next((key.name for key in keys if key), None)
    own = [[part.name for part in parts if part.file == file] for file in range(len(tables))]
    fields = {part.name for part in parts if part.role == "field"}
    sole = [_sole_labeling(table, key, fields) for table, key in zip(tables, keys, strict=True)]
    unique, renamed = distinct_names([base_key] * bool(base_key) + column_names(tables, own, sole))
    named, stems = dict(zip(unique[bool(base_key) :], parts, strict=True)), file_names(tables)
    columns = {unique[0]: Column(pa.array(lineup.ids))} if base_key else {}
    columns |= {name: part.column for name, part in named.items()}
    sizes = Counter(part.file for part in parts if part.role != "other")
    alone = {
        name
        for name, part in named.items()
        if part.name == sole[part.file] or (sizes[part.file] == 1 and part.role != "other")
    }
    defined: dict[str, Role] = {
        name: part.role or "labeling" for name, part in named.items() if part.role or name in alone
    }
    places = {
        name: tables[part.file].places[part.name]
        for name, part in named.items()
        if part.name in tables[part.file].places
    }
    table = replace(about, columns=columns, notes=(*about.notes, *renamed), defined=defined, places=places)
    uses = Counter(part.name.casefold() for part in parts)
    return Joined(
        table,
        unique[0] if base_key else None,
        tuple(name for name, part in named.items() if part.file == 0),
        {part.name.casefold(): name for name, part in named.items() if uses[part.name.casefold()] == 1},
        {name: _rank(part, stems[part.file] if name in alone else "") for name, part in named.items()},
        {name: (tables[part.file].name, part.name) for name, part in named.items()},
    )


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


def _rank(part: FileColumn, file_name: str) -> int:
    own = 5 if part.role == "truth" else names.truth_rank(part.name)
    # A clustering's own file often calls its column "label", which makes it no truth.
    return max(own if own > 1 or part.file == 0 else 0, names.truth_rank(file_name))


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


def _parts(file: int, table: RawTable, key: Key | None, notes: list[Message]) -> Iterator[FileColumn]:
    probe = Probe.of(table, ())
    for name, column in table.columns.items():
        if key and name == key.name:
            continue
        if probe.is_row_numbers(name) and len(table.columns) > 1:
            notes.append(Message("row-numbers", f"In “{table.name}”, the row numbers are ignored."))
        else:
            role = table.defined.get(name)
            yield FileColumn(file, name, column, "other" if role == "id" else role)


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
        differing = _differing(twin.column, part.column)
        if differing and twin.file == 0 and names.truth_rank(part.name) > 1:
            doubts.append(
                Message(
                    "own-truths",
                    f"“{tables[0].name}” and “{tables[part.file].name}” each have their own “{part.name}”, and "
                    f"these differ in {counted(differing, 'row')}. The first is used. If the files are different data "
                    "sets, compare one at a time. If they hold the same objects, give them ids.",
                    about=(tables[part.file].name, part.name),
                )
            )
        elif differing or sizes[twin.file] == 1 < twin.file + 1:
            kept.append(part)
        elif names.CLUSTERING.within(part.name):
            # Two runs may agree. But beside a file's own clustering, this is a copy of the first file's.
            kept += [part] * (twin.file > 0 or clusterings[part.file] == 1)
        elif not names.truth_rank(part.name):
            twin.role = twin.role or "field"
    return kept


def _differing(first: Column, second: Column) -> int:
    """In how many rows both columns have a value, and not the same one."""
    if first.holds_lists or second.holds_lists:
        return 0
    a, b = first.labels(MISSING), second.labels(MISSING)
    translated: Array = np.append(pd.Index(a.names, object).get_indexer(pd.Index(b.names, object)), -1)[
        b.codes
    ]
    return int(((a.codes >= 0) & (b.codes >= 0) & (a.codes != translated)).sum())
