"""What can be wrong with a join: repeated ids, ids with no match, and rows that are not in the same order."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings.aligning import Lineup, agree_better_by_position
from cvicore.labelings.unmatched import likely_slip
from cvicore.messages import Message
from cvicore.reading.applying.label_checks import MANY_UNMATCHED
from cvicore.reading.applying.laid_out import LaidOut
from cvicore.reading.applying.memberships import refuse_two_labels
from cvicore.reading.layout import LABELINGS
from cvicore.reading.table import is_nameless
from cvicore.reading.values import plain_integers


def only_count_rows(ids: pd.Index) -> bool:
    """Whether they run up from 0 or 1."""
    numbers = plain_integers(pa.array(ids).cast(pa.string()))
    return numbers is not None and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def order_doubts(tables: Sequence[LaidOut], lineup: Lineup) -> Iterator[Message]:
    """Row numbers match between any two files, so a join that rests on them or on the order may be wrong."""
    all_ids = [listing.ids for listing in lineup.listings]
    keyed = [ids for ids in all_ids if ids is not None]
    for file, table in enumerate(tables[1:], 1):
        files = f"“{tables[0].name}” and “{table.name}”"
        if all_ids[0] is not None and all_ids[file] is not None:
            yield from _joined_on_row_numbers(files, tables, lineup, file)
            continue
        cause = _rearranged(tables[0], table)
        if any(not ids.equals(keyed[0]) for ids in keyed):
            cause = "the files that have ids list the objects in different orders"
        if cause:
            text, question = f"{files} are joined by row order, but {cause}.", "Is the order the same?"
            remedy = "Give each file an id column or, if their order is the same, set {no_id}."
            yield Message("order-unknown", text, remedy, (table.name,), question, {"Yes": {}})


def _joined_on_row_numbers(
    files: str, tables: Sequence[LaidOut], lineup: Lineup, file: int
) -> Iterator[Message]:
    first, second = tables[0], tables[file]
    are_counts = [only_count_rows(lineup.listings[each].ids) for each in (0, file)]
    if not any(are_counts):
        return
    if all(are_counts) and len(first) != len(second) and is_nameless(str(first.first("id"))):
        text = (
            f"{files} are joined on numbers that only count their {len(first):,} and {len(second):,} "
            "rows. If rows were dropped before the rest were numbered, they no longer match."
        )
        remedy = "Give the files ids or, if only the last rows are missing, name those numbers with {id}."
        yield Message("counted-rows", text, remedy, (second.name,), "Do the numbers match?", {"Yes": {}})
    own, other = first.first(*LABELINGS), second.first("candidate") or second.first("truth")
    if own is None or other is None:
        return
    rows = lineup.rows[file][lineup.objects[0]]
    if agree_better_by_position(
        first.columns[own].labels().codes, second.columns[other].labels().codes, rows
    ):
        text = f"{files} are joined on numbers that may only count the rows, and agree far better row by row."
        answers = {"By these numbers": {}, "Row by row": {"id": ""}}
        yield Message(
            "better-by-position",
            text,
            "To join by row, set {no_id}.",
            (second.name,),
            "How do they match?",
            answers,
        )


def _rearranged(first: LaidOut, second: LaidOut) -> str:
    """Columns that are no ids, such as times, positions or texts, can still show that the rows do not match."""
    for name, role in first.roles.items() if first.header and second.header else ():
        if name not in second.roles or role.role in LABELINGS or second.roles[name].role in LABELINGS:
            continue
        own, other = first.columns[name], second.columns[name]
        if own.holds_lists or other.holds_lists:
            continue
        codes, others = own.labels().codes, other.labels().codes_in(own.labels())
        if not np.array_equal(codes, others) and np.array_equal(np.sort(codes), np.sort(others)):
            return f"have the values of “{name}” in different rows"
    return ""


def repeated_rows(tables: Sequence[LaidOut], lineup: Lineup) -> Iterator[Message]:
    """A row may repeat another's id, but only with the same labels."""
    for table, objects, rows in zip(tables, lineup.objects, lineup.rows, strict=True):
        twins = rows[objects]
        repeats = np.flatnonzero(twins != np.arange(len(twins)))
        if not len(repeats):
            continue
        for name in table.having(*LABELINGS):
            refuse_two_labels(table, table.first("id") or name, name, twins)
        text = f"Left out: {counted(len(repeats), 'row')} of “{table.name}” repeating an earlier id and its labels."
        yield Message("repeated-rows", text)


def own_truths(first: str, second: str, name: str, differing: int) -> list[Message]:
    text = (
        f"“{first}” and “{second}” each have their own “{name}”, and these differ in {counted(differing, 'row')}. "
        "The first is used. If the files are different data sets, compare one at a time. If they hold the same "
        "objects, give them ids."
    )
    return [Message("own-truths", text, about=(second, name))] if differing else []


def unmatched_ids(lineup: Lineup, are_expected: bool) -> tuple[list[Message], list[Message]]:
    """Notes and doubts on the ids that each file has and the first lacks, and the reverse."""
    notes, doubts = [], []
    first, in_first = lineup.listings[0].title, lineup.rows[0] >= 0
    for other, rows in zip(lineup.listings[1:], lineup.rows[1:], strict=True):
        extra, absent = lineup.ids[(rows >= 0) & ~in_first], lineup.ids[(rows < 0) & in_first]
        if len(extra) == len(absent) == 1 and {extra[0], absent[0]} == {"0", str(other.length)}:
            raise InputError(
                f"Of {first} and {other.title}, one numbers its rows from 0 and the other from 1.",
                "Number them alike or, if both list the objects in the same order, set {no_id}.",
            )
        for only, here, there in ((extra, other.title, first), (absent, first, other.title)):
            if len(only):
                verb = "is" if len(only) == 1 else "are"
                text = f"{counted(len(only), 'id')} of {here} {verb} not in {there}."
                examples = f"{'It' if len(only) == 1 else 'They'} {verb} {quoted(only[:4], 4, len(only))}."
                notes.append(Message("unmatched-ids", text, examples=examples))
        counts = f"{counted(len(absent), 'id')} of {first} and {len(extra):,} of {other.title} have no match."
        slip = likely_slip(absent, extra) if len(extra) and len(absent) else None
        if slip:
            cause, example = slip
            remedy = "Write the ids alike in both files."
            doubts.append(Message("id-slip", f"{counts} {cause}", remedy, (other.title,), examples=example))
        elif len(absent) > max(1, MANY_UNMATCHED * in_first.sum()) and not are_expected:
            cause = "They count as unassigned there, as if the method had left them out."
            if len(extra):
                cause = "The files may be from different data, or be joined on the wrong column."
            remedy = "If that is as meant, name the id with {id}."
            doubts.append(Message("many-unmatched", f"{counts} {cause}", remedy, (other.title,)))
    return notes, doubts
