"""What can be wrong with a join: repeated ids, ids with no match, and numbers that only count the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings.aligning import Lineup, agree_better_by_position
from cvicore.labelings.unmatched import likely_slip
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.join_keys import Key, possible_keys
from cvicore.reading.options import MANY_UNMATCHED
from cvicore.reading.table import Column, RawTable, Role
from cvicore.reading.values import as_numbers


@dataclass(eq=False)
class FileColumn:
    file: int
    name: str
    column: Column
    role: Role | None


def order_doubts(
    tables: Sequence[RawTable], keys: Sequence[Key | None], parts: list[FileColumn], lineup: Lineup
) -> Iterator[Message]:
    """Row numbers match between any two files, so a join that rests on them or on the order may be wrong."""
    keyed = [key for key in keys if key]
    if len(keyed) < len(keys) and any(not key.ids.equals(keyed[0].ids) for key in keyed):
        loose = [table.name for table, key in zip(tables, keys, strict=True) if key is None]
        yield Message(
            "order-unknown",
            f"{quoted(loose)} has no ids and is taken in the row order of “{keyed[0].table.name}”, but the other "
            "files list the objects in another order. Give it an id column.",
            about=tuple(loose),
        )
    main = [
        max((part for part in parts if part.file == file), key=_likeness_to_labels, default=None)
        for file in range(len(keys))
    ]
    for table, key, part in zip(tables[1:], keys[1:], main[1:], strict=True):
        if not (main[0] and part):
            continue
        files = f"“{tables[0].name}” and “{table.name}”"
        if not (keys[0] and key):
            yield from _sorted_since(files, *((keys[0], main[0], part) if keys[0] else (key, part, main[0])))
            yield from _in_another_order(files, tables[0], table)
            continue
        both = keys[0], key
        if all(each.unnamed_numbers for each in both):
            unused = [
                next((each.name for each in possible_keys(one.table) if each.is_text and each.unique), "")
                for one in both
            ]
            if all(unused):
                yield Message(
                    "joined-by-row-numbers",
                    f"{files} are joined by their row numbers, because {quoted(dict.fromkeys(unused))} have no id in "
                    "common. If those name the objects, write them alike.",
                    "If not, set {id}.",
                    (table.name,),
                )
        elif not any(each.unnamed_numbers or each.counts_rows for each in both):
            continue
        rows = lineup.rows[part.file][lineup.objects[0]]
        if len(rows) == len(table) and agree_better_by_position(
            main[0].column.labels().codes, part.column.labels().codes, rows
        ):
            yield Message(
                "better-by-position",
                f"{files} are joined on numbers that may only count the rows, and their labels agree far better "
                "row by row.",
                "To join by row, set {no_id}.",
                (table.name,),
                "How do the files match?",
                {"By these numbers": {"id": keys[0].name}, "Row by row": {"id": ""}},
            )


def _sorted_since(files: str, key: Key | None, own: FileColumn, other: FileColumn) -> Iterator[Message]:
    """One file's row numbers are out of order, and the other file has none."""
    if not (
        key
        and not key.is_text
        and (key.unnamed_numbers or key.certain)
        and not key.counts_rows
        and len(key.ids) == len(other.column)
    ):
        return
    numbers = as_numbers(key.ids)
    if (np.sort(numbers) - numbers.min() == np.arange(len(numbers))).all() and not agree_better_by_position(
        other.column.labels().codes, own.column.labels().codes, np.argsort(numbers)
    ):
        yield Message(
            "sorted-since",
            f"{files} are joined by row order, but the row numbers of “{key.table.name}” show that it was sorted or "
            "shuffled.",
            "Give both files an id column or, if their order is the same, set {no_id}.",
            (key.table.name,),
            "Do the files list the objects in the same order?",
            {"Yes": {"id": ""}},
        )


def _in_another_order(files: str, first: RawTable, second: RawTable) -> Iterator[Message]:
    """Texts that repeat too often for ids can still show that the rows do not match."""
    for name in first.columns:
        column = first.columns[name].profile(())
        if (
            name not in second.columns
            or len(second.columns) < 2
            or names.is_named_as_labels(name)
            or column.numeric
        ):
            continue
        own, other = (table.columns[name].ids() for table in (first, second))
        if column.distinct**2 > column.filled and not own.equals(other) and own.isin(other).mean() > 0.5:
            text = f"{files} are joined by row order, but have the same “{name}” in different rows."
            remedy = "Give each object an id of its own or, if the order is the same, set {no_id}."
            question = "Do the files list the objects in the same order?"
            yield Message("in-another-order", text, remedy, (second.name,), question, {"Yes": {"id": ""}})


def _likeness_to_labels(part: FileColumn) -> tuple[bool, bool]:
    return names.is_named_as_labels(part.name), not part.column.profile(()).one_per_row


def check_repeats(file_name: str, parts: list[FileColumn], lineup: Lineup, file: int) -> list[Message]:
    """A row may repeat another, but an object cannot have two labels."""
    objects = lineup.objects[file]
    twin = lineup.rows[file][objects]
    repeats = int((twin != np.arange(len(twin))).sum())
    if not repeats:
        return []
    for part in parts:
        codes = part.column.labels().codes
        if part.role != "other" and len(clashes := np.flatnonzero(codes != codes[twin])):
            raise InputError(
                f"In “{file_name}”, the id “{lineup.ids[objects[clashes[0]]]}” has two labels in “{part.name}”: "
                f"{quoted(part.column.text()[[clashes[0], twin[clashes[0]]]])}.",
                "These indices are for partitions: keep one row for each object, or correct {id}. If the files list "
                "the same objects in the same order, set {no_id}.",
            )
    text = f"Left out: {counted(repeats, 'row')} of “{file_name}” repeating an earlier id and its labels."
    return [Message("repeated-rows", text)]


def compare_ids(lineup: Lineup, id_given: bool, notes: list[Message], doubts: list[Message]) -> None:
    """Say which ids each file has that the first lacks, and the reverse."""
    first, in_first = lineup.listings[0].title, lineup.rows[0] >= 0
    for other, rows in zip(lineup.listings[1:], lineup.rows[1:], strict=True):
        extra, absent = lineup.ids[(rows >= 0) & ~in_first], lineup.ids[(rows < 0) & in_first]
        if len(extra) == len(absent) == 1 and {extra[0], absent[0]} == {"0", str(other.length)}:
            raise InputError(
                f"Of {first} and {other.title}, one numbers its rows from 0 and the other from 1.",
                "Number them alike or, if both list the objects in the same order, set {no_id}.",
            )
        found = [
            f"{counted(len(only), 'id')} of {here} {'is' if len(only) == 1 else 'are'} not in {there}: "
            f"{quoted(only[:3])}{', …' if len(only) > 3 else '.'}"
            for only, here, there in ((extra, other.title, first), (absent, first, other.title))
            if len(only)
        ]
        notes += [Message("unmatched-ids", text) for text in found]
        counts = f"{counted(len(absent), 'id')} of {first} and {len(extra):,} of {other.title} have no match."
        many = len(absent) > max(1, MANY_UNMATCHED * in_first.sum())
        slip = likely_slip(absent, extra) if len(extra) and len(absent) else ""
        if slip:
            doubts.append(
                Message(
                    "id-slip", f"{counts} {slip} Write the ids alike in both files.", about=(other.title,)
                )
            )
        elif many and not id_given:
            cause = "They count as unassigned there, as if the method had left them out."
            if len(extra):
                cause = "The files may be from different data, or be joined on the wrong column."
            remedy = "If that is as meant, name the id with {id}."
            doubts.append(Message("many-unmatched", f"{counts} {cause}", remedy, (other.title,)))
