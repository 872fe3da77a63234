"""Several files to one table: by id where they have ids, otherwise by row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.doubts import Doubt
from cvicore.errors import InputError
from cvicore.formatting import counted, listed
from cvicore.labelings.aligning import Lineup, Listing, agree_better_by_position
from cvicore.labelings.unmatched import likely_slip
from cvicore.labels import Array
from cvicore.reading import names
from cvicore.reading.file_names import column_names, file_names
from cvicore.reading.join_keys import Key, join_keys, possible_keys
from cvicore.reading.options import MISSING, option, quoted
from cvicore.reading.probe import Probe
from cvicore.reading.table import Column, RawTable, Role, distinct_names

MANY_UNMATCHED = 0.1


@dataclass(frozen=True, eq=False)
class Joined:
    table: RawTable
    id: str | None
    first: tuple[str, ...]  # The columns from the first file, among which is the truth.
    aliases: dict[str, str]  # From a column's name in its own file to its name here.
    ranks: dict[str, int]  # How surely a column's own name, or its file's, is a truth's.
    origins: dict[str, tuple[str, str]]  # Each column's file, and its name there.
    partial_truth: tuple[Doubt, ...]  # Doubts that hold only if every object should have a truth.


@dataclass(eq=False)
class _Part:
    """One file's column, for every object."""

    file: int
    name: str
    column: Column
    role: Role | None


def join(files: Sequence[RawTable], id: str | None) -> Joined:
    """Every object of every file, those of the first file first."""
    keys = join_keys(files, id)
    notes, doubts = (
        [note for table in files for note in table.notes],
        [each for table in files for each in table.doubts],
    )
    tables, ids = zip(
        *(_with_ids(table, key, notes) for table, key in zip(files, keys, strict=True)), strict=True
    )
    lineup = Lineup(
        [Listing(f"“{table.name}”", len(table), own) for table, own in zip(tables, ids, strict=True)],
        f"Give each file the same ids, or check {option('id')} and {option('header')}.",
    )
    parts = [
        part
        for file, pair in enumerate(zip(tables, keys, strict=True))
        for part in _parts(file, *pair, notes)
    ]
    base_key, partial, unmatched = next((key.name for key in keys if key), None), list[Doubt](), 0
    if id is None:
        doubts += _order_doubts(tables, keys, parts, lineup)
    if base_key:
        for file, table in enumerate(tables):
            notes += _repeated_ids(table.name, [part for part in parts if part.file == file], lineup, file)
        _compare_ids(lineup, bool(id), notes, doubts, partial)
        unmatched = int((np.min(lineup.rows, axis=0) < 0).sum())
        parts = [replace(part, column=part.column.take(lineup.rows[part.file])) for part in parts]
    if len(by_id := [key.name for key in keys if key]) > 1:
        notes.append(f"The files are joined by id, on {quoted(dict.fromkeys(by_id))}.")
    if by_row := [each.title for each in lineup.listings if each.ids is None and each is not lineup.leader]:
        notes.append(
            f"With no ids in common, {listed(by_row)} and {lineup.leader.title} are joined by row order."
        )
    parts = _without_shared(parts, tables, doubts)

    sole = [_sole_column(table, key) for table, key in zip(tables, keys, strict=True)]
    own = [[part.name for part in parts if part.file == file] for file in range(len(tables))]
    unique, renamed = distinct_names([base_key] * bool(base_key) + column_names(tables, own, sole))
    named, stems = dict(zip(unique[bool(base_key) :], parts, strict=True)), file_names(tables)
    columns = {unique[0]: Column(pa.array(lineup.ids))} if base_key else {}
    columns |= {name: part.column for name, part in named.items()}
    sizes = Counter(part.file for part in parts if part.role != "other")
    alone = {name for name, part in named.items() if sizes[part.file] == 1 and part.role != "other"}
    defined: dict[str, Role] = {
        name: part.role or "labeling" for name, part in named.items() if part.role or name in alone
    }
    skipped = sum(map(len, files)) - sum(int((rows >= 0).sum()) for rows in lineup.rows) if base_key else 0
    table = RawTable(
        ", ".join(table.name for table in tables),
        columns,
        (*notes, *renamed),
        doubts=tuple(doubts),
        defined=defined,
        unmatched=unmatched,
        skipped=skipped,
    )
    uses = Counter(part.name.casefold() for part in parts)
    return Joined(
        table,
        unique[0] if base_key else None,
        tuple(name for name, part in named.items() if part.file == 0),
        {part.name.casefold(): name for name, part in named.items() if uses[part.name.casefold()] == 1},
        {name: _rank(part, stems[part.file] if name in alone else "") for name, part in named.items()},
        {name: (tables[part.file].name, part.name) for name, part in named.items()},
        tuple(partial),
    )


def _sole_column(table: RawTable, key: Key | None) -> str | None:
    own = [
        name
        for name in table.columns
        if not (key and name == key.name) and table.defined.get(name) not in ("id", "other")
    ]
    return own[0] if len(own) == 1 else None


def _rank(part: _Part, file_name: str) -> int:
    own = 5 if part.role == "truth" else names.truth_rank(part.name)
    # A clustering's own file often calls its column "label", which makes it no truth.
    return max(own if own > 1 or part.file == 0 else 0, names.truth_rank(file_name))


def _with_ids(table: RawTable, key: Key | None, notes: list[str]) -> tuple[RawTable, pd.Index | None]:
    """The rows that have an id, and their ids."""
    if key is None:
        return table, None
    named = np.flatnonzero(key.ids != "")
    if len(named) == len(table):
        return table, key.ids
    if not len(named):
        raise InputError(
            f"The id column “{key.name}” of “{table.name}” is empty. Fill it in, or set {option('id')}."
        )
    notes.append(f"Left out: {counted(len(table) - len(named), 'row')} of “{table.name}” with no id.")
    table = replace(table, columns={name: column.take(named) for name, column in table.columns.items()})
    return table, table.columns[key.name].ids()


def _parts(file: int, table: RawTable, key: Key | None, notes: list[str]) -> Iterator[_Part]:
    probe = Probe.of(table, ())
    for name, column in table.columns.items():
        if key and name == key.name:
            continue
        if probe.is_row_numbers(name) and len(table.columns) > 1:
            notes.append(f"In “{table.name}”, the row numbers are ignored.")
        else:
            role = table.defined.get(name)
            yield _Part(file, name, column, "other" if role == "id" else role)


def _order_doubts(
    tables: Sequence[RawTable], keys: Sequence[Key | None], parts: list[_Part], lineup: Lineup
) -> Iterator[Doubt]:
    """Row numbers match between any two files, so a join that rests on them or on the order may be wrong."""
    keyed = [key for key in keys if key]
    if len(keyed) < len(keys) and any(not key.ids.equals(keyed[0].ids) for key in keyed):
        loose = [table.name for table, key in zip(tables, keys, strict=True) if key is None]
        yield Doubt(
            f"{quoted(loose)} has no ids and is taken in the row order of “{keyed[0].table.name}”, but the other "
            "files list the objects in another order. Give it an id column."
        )
    main = [
        max((part for part in parts if part.file == file), key=_likeness_to_labels, default=None)
        for file in range(len(keys))
    ]
    for table, key, part in zip(tables[1:], keys[1:], main[1:], strict=True):
        if not (keys[0] and key and main[0] and part):
            continue
        files, both = f"“{tables[0].name}” and “{table.name}”", (keys[0], key)
        if all(each.unnamed_numbers for each in both):
            unused = [
                next((each.name for each in possible_keys(one.table) if each.is_text and each.unique), "")
                for one in both
            ]
            if all(unused):
                yield Doubt(
                    f"{files} are joined by their row numbers, because {quoted(dict.fromkeys(unused))} have no id in "
                    f"common. If those name the objects, write them alike. If not, set {option('id')}."
                )
        elif not any(each.unnamed_numbers or each.counts_rows for each in both):
            continue
        rows = lineup.rows[part.file][lineup.objects[0]]
        if len(rows) == len(table) and agree_better_by_position(
            main[0].column.labels().codes, part.column.labels().codes, rows
        ):
            yield Doubt(
                f"{files} are joined on numbers that may only count the rows, and their labels agree far better "
                f"row by row. To join by row, set {option('id')} to none.",
                "How do the files match?",
                {"By these numbers": {"id": keys[0].name}, "Row by row": {"id": ""}},
            )


def _likeness_to_labels(part: _Part) -> tuple[bool, bool]:
    return names.is_named_as_labels(part.name), not part.column.profile(()).one_per_row


def _repeated_ids(file_name: str, parts: list[_Part], lineup: Lineup, file: int) -> list[str]:
    """A row may repeat another, but an object cannot have two labels."""
    objects = lineup.objects[file]
    twin = lineup.rows[file][objects]
    if not (repeats := int((twin != np.arange(len(twin))).sum())):
        return []
    for part in parts:
        codes = part.column.labels().codes
        if part.role != "other" and len(clashes := np.flatnonzero(codes != codes[twin])):
            raise InputError(
                f"In “{file_name}”, the id “{lineup.ids[objects[clashes[0]]]}” has two labels in “{part.name}”: "
                f"{quoted(part.column.text()[[clashes[0], twin[clashes[0]]]])}. These indices are for partitions: "
                f"keep one row for each object, or correct {option('id')}."
            )
    return [f"Left out: {counted(repeats, 'row')} of “{file_name}” repeating an earlier id and its labels."]


def _compare_ids(
    lineup: Lineup, id_given: bool, notes: list[str], doubts: list[Doubt], partial: list[Doubt]
) -> None:
    """Say which ids each file has that the first lacks, and the reverse."""
    first, in_first = lineup.listings[0].title, lineup.rows[0] >= 0
    for other, rows in zip(lineup.listings[1:], lineup.rows[1:], strict=True):
        extra, absent = lineup.ids[(rows >= 0) & ~in_first], lineup.ids[(rows < 0) & in_first]
        if len(extra) == len(absent) == 1 and {extra[0], absent[0]} == {"0", str(other.length)}:
            raise InputError(
                f"Of {first} and {other.title}, one numbers its rows from 0 and the other from 1. "
                f"Number them alike, or join them by row: set {option('id')} to none."
            )
        found = [
            f"{counted(len(only), 'id')} of {here} {'is' if len(only) == 1 else 'are'} not in {there}: "
            f"{quoted(only[:3])}{', …' if len(only) > 3 else '.'}"
            for only, here, there in ((extra, other.title, first), (absent, first, other.title))
            if len(only)
        ]
        notes += found
        counts = f"{counted(len(absent), 'id')} of {first} and {len(extra):,} of {other.title} have no match."
        many = [
            len(only) > max(1, MANY_UNMATCHED * of)
            for only, of in ((extra, other.length), (absent, in_first.sum()))
        ]
        if slip := likely_slip(absent, extra) if len(extra) and len(absent) else "":
            doubts.append(Doubt(f"{counts} {slip} Write the ids alike in both files."))
        elif any(many) and not id_given:
            cause = (
                "The files may be from different data, or be joined on the wrong column."
                if len(extra) and len(absent)
                else "They count as unassigned there, as if the method had left them out."
                if len(absent)
                else "The truth may cover only part of the data, and only that part is scored."
            )
            doubt = Doubt(f"{counts} {cause} If that is as meant, name the id with {option('id')}.")
            (doubts if many[1] else partial).append(doubt)


def _without_shared(parts: list[_Part], tables: Sequence[RawTable], doubts: list[Doubt]) -> list[_Part]:
    """A column that several files hold alike belongs to the objects, not to a run, and is kept once."""
    sizes, kept, earliest = Counter(part.file for part in parts), [], dict[str, _Part]()
    for part in parts:
        twin = earliest.setdefault(part.name.casefold(), part)
        if twin.file == part.file or sizes[part.file] == 1 or not tables[part.file].header:
            kept.append(part)
            continue
        differing = _differing(twin.column, part.column)
        if differing and twin.file == 0 and names.truth_rank(part.name) > 1:
            doubts.append(
                Doubt(
                    f"“{tables[0].name}” and “{tables[part.file].name}” each have their own “{part.name}”, and "
                    f"these differ in {counted(differing, 'row')}. The first is used. If the files are different data "
                    "sets, compare one at a time. If they hold the same objects, give them ids."
                )
            )
        elif differing or names.CLUSTERING.within(part.name) or sizes[twin.file] == 1 < twin.file + 1:
            kept.append(part)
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
