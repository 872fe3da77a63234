"""What can be wrong with a join: repeated ids, ids with no match, and numbers that only count the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings.aligning import Lineup, agree_better_by_position
from cvicore.labelings.unmatched import likely_slip
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.join_keys import Key, possible_keys
from cvicore.reading.membership_columns import gathered
from cvicore.reading.options import MANY_UNMATCHED, ReadOptions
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
    main: dict[int, FileColumn] = {}
    for part in sorted(parts, key=_likeness_to_labels, reverse=True):
        main.setdefault(part.file, part)
    for file, (table, key) in enumerate(zip(tables, keys, strict=True)):
        if not (file and 0 in main and file in main):
            continue
        files = f"“{tables[0].name}” and “{table.name}”"
        if keys[0] and key:
            rows = lineup.rows[file][lineup.objects[0]]
            yield from _joined_on_numbers(files, keys[0], key, main[0].column, main[file].column, rows)
            continue
        own, other = (main[0], main[file]) if keys[0] else (main[file], main[0])
        cause = _sorted_since(keys[0] or key, own.column, other.column) or _other_order(tables[0], table)
        if any(not ids.ids.equals(keyed[0].ids) for ids in keyed):
            cause = "the files that have ids list the objects in different orders"
        if cause:
            text, question = f"{files} are joined by row order, but {cause}.", "Is the order the same?"
            remedy = "Give each file an id column or, if their order is the same, set {no_id}."
            yield Message("order-unknown", text, remedy, (table.name,), question, {"Yes": {"id": ""}})


def _joined_on_numbers(
    files: str, first: Key, second: Key, truth: Column, labels: Column, rows: Array
) -> Iterator[Message]:
    about = (second.table.name,)
    if first.unnamed_numbers and second.unnamed_numbers:
        unused = [
            [key.name for key in possible_keys(own.table) if key.is_text and key.unique]
            for own in (first, second)
        ]
        if all(unused):
            text = (
                f"{files} are joined by their row numbers, because {quoted({keys[0]: 0 for keys in unused})} have "
                "no id in common. If those name the objects, write them alike."
            )
            yield Message("joined-by-row-numbers", text, "If not, set {id}.", about)
        if first.counts_rows and second.counts_rows and len(first.ids) != len(second.ids):
            text = (
                f"{files} are joined on numbers that only count their {len(first.ids):,} and {len(second.ids):,} "
                "rows. If rows were dropped before the rest were numbered, they no longer match."
            )
            remedy = "Give the files ids or, if only the last rows are missing, name those numbers with {id}."
            yield Message(
                "counted-rows", text, remedy, about, "Do the numbers match?", {"Yes": {"id": first.name}}
            )
    may_count = any(key.unnamed_numbers or key.counts_rows for key in (first, second))
    if (
        may_count
        and len(rows) == len(labels)
        and agree_better_by_position(truth.labels().codes, labels.labels().codes, rows)
    ):
        text = f"{files} are joined on numbers that may only count the rows, and agree far better row by row."
        answers = {"By these numbers": {"id": first.name}, "Row by row": {"id": ""}}
        yield Message(
            "better-by-position", text, "To join by row, set {no_id}.", about, "How do they match?", answers
        )


def _sorted_since(key: Key | None, own: Column, other: Column) -> str:
    """One file's row numbers are out of order, and the other file has none."""
    if not key or key.is_text or key.counts_rows or not (key.unnamed_numbers or key.certain):
        return ""
    numbers = as_numbers(key.ids)
    are_rows = (
        len(numbers) == len(other) and (np.sort(numbers) - numbers.min() == np.arange(len(other))).all()
    )
    if not are_rows or agree_better_by_position(
        other.labels().codes, own.labels().codes, np.argsort(numbers)
    ):
        return ""
    return f"the row numbers of “{key.table.name}” show that it was sorted or shuffled"


def _other_order(first: RawTable, second: RawTable) -> str:
    """Columns that are no ids, such as times, positions or texts, can still show that the rows do not match."""
    for name in first.columns if first.header and second.header else ():
        if name in second.columns and _are_rearranged(name, first, second):
            return f"have the values of “{name}” in different rows"
    texts = [
        {name: table.columns[name].ids() for name in table.columns if _may_name_objects(table, name)}
        for table in (first, second)
    ]
    for (name, own), other in product(texts[0].items(), texts[1].values()):
        if not own.equals(other) and own.isin(other).mean() > 0.5:
            return f"have the texts of “{name}” in different rows"
    return ""


def _are_rearranged(name: str, first: RawTable, second: RawTable) -> bool:
    """Labels may be so too, and they mostly come last."""
    own, other = first.columns[name], second.columns[name]
    is_last = name == list(second.columns)[-1] and not other.profile(()).one_per_row
    if is_last or names.is_named_as_labels(name) or own.holds_lists or other.holds_lists:
        return False
    codes, others = own.labels().codes, other.labels().codes_in(own.labels())
    return not np.array_equal(codes, others) and np.array_equal(np.sort(codes), np.sort(others))


def _may_name_objects(table: RawTable, name: str) -> bool:
    column = table.columns[name].profile(())
    is_labels = column.numeric or names.is_named_as_labels(name) or len(table.columns) == 1
    return not is_labels and column.distinct**2 > column.filled


def _likeness_to_labels(part: FileColumn) -> tuple[bool, bool]:
    return names.is_named_as_labels(part.name), not part.column.profile(()).one_per_row


def settle_repeats(
    table: RawTable, parts: list[FileColumn], lineup: Lineup, file: int, options: ReadOptions
) -> list[Message]:
    """A row may repeat another. If the rows of an id differ in one column, its clusters overlap."""
    objects = lineup.objects[file]
    twin = lineup.rows[file][objects]
    repeats = np.flatnonzero(twin != np.arange(len(twin)))
    if not len(repeats):
        return []
    labelings = {part: part.column.labels().codes for part in parts if part.role != "other"}
    clashing = [part for part, codes in labelings.items() if (codes != codes[twin]).any()]
    if clashing and (options.overlapping is False or (clashing[1:] and not options.overlapping)):
        part = clashing[0]
        row = np.argmax(labelings[part] != labelings[part][twin])
        raise InputError(
            f"In “{table.name}”, the id “{lineup.ids[objects[row]]}” has two labels in “{part.name}”: "
            f"{quoted(part.column.text()[[row, twin[row]]])}.",
            "Keep one row for each object, or correct {id}. If the files list the same objects in the same order, set "
            "{no_id}." + (" If clusters overlap, set {overlapping}." if options.overlapping is None else ""),
        )
    for part in clashing:
        part.column = gathered(table.name, part.column, objects, options, is_plain=part.role == "labeling")
    if clashing:
        return []
    text = (
        f"Left out: {counted(len(repeats), 'row')} of “{table.name}” repeating an earlier id and its labels."
    )
    return [Message("repeated-rows", text, about=(table.name, lineup.ids[objects[repeats[0]]]))]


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
            f"{quoted(only[:4], 4, len(only))}."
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
