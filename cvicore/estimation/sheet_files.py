"""A sheet as a CSV file, and back from whatever a spreadsheet has made of it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cvicore.arguments import Progress
from cvicore.errors import InputError, TooLargeError
from cvicore.estimation.designs import DIFFERENT, SAME, SKIP, EntityDesign, PointDesign, Question, SheetDesign
from cvicore.estimation.id_lists import IdFinder, as_saved, write_ids
from cvicore.estimation.items import Items
from cvicore.estimation.keys import MAX_QUESTIONS, read_key, write_key
from cvicore.estimation.lookalikes import MOST_OFFERED, Lookalikes
from cvicore.estimation.sheet_layouts import as_cell
from cvicore.estimation.sheets import Sheet
from cvicore.formatting import quoted, spreadsheet_text
from cvicore.labels import Array
from cvicore.reading.formats.files import Upload, read_table
from cvicore.reading.layout import FileFormat

# Spreadsheets write true and false in their own language.
_SAME = "yes y 1 1.0 1,0 true t same wahr vrai verdadero verdadeiro vero waar"
_DIFFERENT = "no n 0 0.0 0,0 false f different falsch faux falso onwaar"
_VERDICTS = dict.fromkeys(_SAME.split(), SAME) | dict.fromkeys(_DIFFERENT.split(), DIFFERENT)
_SKIPS = (SKIP, "?", "na", "n/a", "#n/a", "nan")
_PARTLY_SORTED = "as happens when only some columns are sorted. Undo that, and sort whole rows."
# Excel's cells hold 32,767 characters.
_CELL_LETTERS = 30_000


def write_sheet(sheet: Sheet, items: Items, shown: Sequence[str], progress: Progress = lambda _: None) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    numbers, design = sorted(sheet.questions), sheet.draw.design
    asked = np.array([sheet.questions[number] for number in numbers])
    sides = dict(zip(design.sides, asked.T, strict=False))
    columns = {
        "question": list(map(str, numbers)),
        f"answer ({design.hint})": [answer_text(sheet.answers.get(at, ""), design, items) for at in numbers],
        **{side: items.ids(rows) for side, rows in sides.items()},
        **{f"{side}: {name}": items.text(name, rows) for name in shown for side, rows in sides.items()},
    }
    if isinstance(design, EntityDesign):
        columns["likely matches"] = list(
            _likely_matches(sheet, Lookalikes(items, shown), asked[:, 0], progress)
        )
    if items.is_described and (cell := as_cell(items.rows.layout)):
        columns["layout"] = [cell] + [""] * (len(numbers) - 1)
    columns["key"] = [write_key(sheet.draw, number, sheet.questions[number]) for number in numbers]
    text = io.StringIO()
    csv.writer(text).writerows(
        map(spreadsheet_text, row) for row in [columns, *zip(*columns.values(), strict=True)]
    )
    return "\ufeff" + text.getvalue()


def answer_text(answer: str, design: SheetDesign, items: Items) -> str:
    """As people read and write it."""
    return write_ids(answer, items) if answer and isinstance(design, EntityDesign) else answer


def _likely_matches(
    sheet: Sheet, lookalikes: Lookalikes, records: Array, progress: Progress
) -> Iterator[str]:
    items = lookalikes.items
    candidates = [items.partition(name, sheet.draw.policy) for name in sheet.candidates_in(items)]
    for done, record in enumerate(records.tolist()):
        progress(done / len(records))
        likely = lookalikes.likely([record], candidates)
        listed = likely[:MOST_OFFERED]
        lines = [
            f"{id}: {text}".removesuffix(": ")
            for id, text in zip(items.ids(listed), lookalikes.describe(listed), strict=True)
        ]
        room = _CELL_LETTERS // max(len(lines), 1)
        unlisted = len(likely) - len(listed)
        rest = [f"and {unlisted:,} more: look them up in the data"] if unlisted else []
        yield "\n".join([*(line[:room] for line in lines), *rest])


def read_sheet(file: Any, items: Items) -> Sheet:
    """From a path or an `Upload`, for the items that it was drawn from."""
    # A careless sort moves the header among the rows, so it is looked for.
    table = read_table(file, FileFormat(header=False, rows="objects"))
    if len(table) > 2 * MAX_QUESTIONS:
        raise TooLargeError(
            f"“{table.name}” is too long for an answer sheet, which has at most {MAX_QUESTIONS:,} rows."
        )
    rows = list(zip(*(column.text() for column in table.columns.values()), strict=True))
    header = next((row for row in rows if {"answer", "key"} <= set(_titles(row))), None)
    if header is None:
        raise InputError(
            f"“{table.name}” is not an answer sheet: it lacks the columns “answer” and “key”. "
            "Give a sheet that cvicore wrote, with its header."
        )
    cells = [dict(zip(_titles(header)[::-1], row[::-1], strict=True)) for row in rows if row != header]
    sheet = from_keys(table.name, ((row["key"], row["answer"], row.get("question", "")) for row in cells))
    sheet.check_ids(items)
    keyed, design = {read_key(row["key"])[1]: row for row in cells if row["key"]}, sheet.draw.design
    _check_sides(sheet, items, keyed)
    answers = sheet.answers
    if isinstance(design, EntityDesign):
        finder = IdFinder(items)
        answers = {
            at: finder.read(text, sheet.questions[at].first, f"In “{sheet.name}”, question {at}")
            for at, text in answers.items()
        }
    shown = (
        title.removeprefix(f"{design.sides[0]}: ")
        for title in header
        if title.startswith(f"{design.sides[0]}: ")
    )
    notes = *table.notes, *table.doubts
    sheet = replace(sheet, answers=answers, notes=notes, shown=tuple(shown))
    sheet.check_fits(items)
    return sheet


def _check_sides(sheet: Sheet, items: Items, rows: dict[int, dict[str, str]]) -> None:
    """A spreadsheet may have made a date of an id, but not the id of another question."""
    asked = np.array([sheet.questions[number] for number in rows])
    for side, own in zip(sheet.draw.design.sides, map(items.ids, asked.T), strict=False):
        every = set(map(as_saved, own))
        for (number, row), id in zip(rows.items(), own, strict=True):
            found = as_saved(cell := _unescaped(row.get(side.casefold(), id)))
            if found != as_saved(id) and found in every:
                raise InputError(
                    f"In “{sheet.name}”, question {number} has {quoted([cell])} as {side}, but its key is for "
                    f"{quoted([id])}, {_PARTLY_SORTED}"
                )


def holds_questions(file: Path | Upload) -> bool:
    """Whether a file is a sheet in any state, going by a key among its first lines."""
    with suppress(OSError), file.open("rb") if isinstance(file, Path) else io.BytesIO(file.data) as content:
        return bool(re.search(rb"(?i)\bcv\d+-[a-z2-7]{50}", content.read(1 << 20).replace(b"\0", b"")))
    return False


def _titles(row: Sequence[str]) -> list[str]:
    return [cell.casefold().partition(" (")[0] for cell in row]


def from_keys(name: str, rows: Iterable[tuple[str, str, str]]) -> Sheet:
    """From each row's key, answer and question number as shown, which may be empty."""
    draw, questions, answers = None, dict[int, Question](), dict[int, str]()
    for key, text, shown in rows:
        if not (key or text):
            continue
        where = f"In “{name}”, " + (f"question {shown}" if shown else "a row")
        try:
            own, number, question = read_key(key)
        except ValueError as error:
            raise InputError(f"{where} has a key that {error}.") from error
        draw = draw or own
        if own != draw or questions.setdefault(number, question) != question:
            raise InputError(
                f"{where} is from another sample than the rows above it. Keep one sample to a file."
            )
        if shown and shown.removesuffix(".0") != str(number):
            raise InputError(f"{where} has the key of question {number}, {_PARTLY_SORTED}")
        if text and answers.setdefault(number, answer := _answer(text, own.design, where)) != answer:
            raise InputError(f"{where} occurs twice with different answers. Keep one of them.")
    if draw is None:
        raise InputError(f"“{name}” has no questions. Give a sheet that cvicore wrote.")
    return Sheet(draw, questions, answers, name)


def _answer(text: str, design: SheetDesign, where: str) -> str:
    if not design.verdicts:
        label = _unescaped(text).strip()
        return as_label(label) if isinstance(design, PointDesign) or label.casefold() not in _SKIPS else SKIP
    if text.casefold() not in (*_VERDICTS, *_SKIPS):
        raise InputError(
            f"{where} has the answer {quoted([text])}. Write yes, no or skip, or leave it empty."
        )
    return _VERDICTS.get(text.casefold(), SKIP)


def _unescaped(text: str) -> str:
    return text[1:] if text == spreadsheet_text(text[1:]) else text


def as_label(text: str) -> str:
    """A point's class as typed, or SKIP. NA may well be a class."""
    return SKIP if text.strip().casefold() in (SKIP, "?") else text.strip()
