"""A sheet as a CSV file, and back from whatever a spreadsheet has made of it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cvicore.errors import InputError, TooLargeError
from cvicore.estimation.designs import DIFFERENT, SAME, SKIP, Question, SheetDesign
from cvicore.estimation.items import Items
from cvicore.estimation.keys import MAX_QUESTIONS, read_key, write_key
from cvicore.estimation.sheets import Sheet
from cvicore.formatting import spreadsheet_text
from cvicore.reading.formats.files import read_table
from cvicore.reading.options import quoted

# Spreadsheets write true and false in their own language.
_SAME = "yes y 1 1.0 1,0 true t same wahr vrai verdadero verdadeiro vero waar"
_DIFFERENT = "no n 0 0.0 0,0 false f different falsch faux falso onwaar"
_VERDICTS = dict.fromkeys(_SAME.split(), SAME) | dict.fromkeys(_DIFFERENT.split(), DIFFERENT)
_SKIPS = (SKIP, "?", "na", "n/a", "#n/a", "nan")


def write_sheet(sheet: Sheet, items: Items, shown: Sequence[str]) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    numbers = sorted(sheet.questions)
    asked = np.array([sheet.questions[number] for number in numbers])
    sides = dict(zip(sheet.draw.design.sides, asked.T, strict=False))
    columns = {
        "question": list(map(str, numbers)),
        f"answer ({sheet.draw.design.hint})": [sheet.answers.get(number, "") for number in numbers],
        **{side: items.ids(rows) for side, rows in sides.items()},
        **{f"{side}: {name}": items.text(name, rows) for name in shown for side, rows in sides.items()},
        "key": [write_key(sheet.draw, number, sheet.questions[number]) for number in numbers],
    }
    text = io.StringIO()
    csv.writer(text).writerows(
        map(spreadsheet_text, row) for row in [columns, *zip(*columns.values(), strict=True)]
    )
    return "\ufeff" + text.getvalue()


def read_sheet(file: Any) -> Sheet:
    """From a path or an `Upload`. Only the question numbers, the answers and the keys are read."""
    # A careless sort moves the header among the rows, so it is looked for.
    table = read_table(file, header=False)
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
    return replace(sheet, notes=(*table.notes, *(doubt.text for doubt in table.doubts)))


def holds_questions(path: Path) -> bool:
    """Whether a file is a sheet in any state, going by a key among its first lines."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.search(rb"(?i)\bcv\d+-[a-z2-7]{50}", file.read(1 << 20).replace(b"\0", b"")))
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
        if own != (draw := draw or own) or questions.setdefault(number, question) != question:
            raise InputError(
                f"{where} is from another sample than the rows above it. Keep one sample to a file."
            )
        if shown and shown.removesuffix(".0") != str(number):
            raise InputError(
                f"{where} has the key of question {number}, as happens when only some columns are sorted. "
                "Undo that, and sort whole rows."
            )
        if text and answers.setdefault(number, answer := _answer(text, own.design, where)) != answer:
            raise InputError(f"{where} occurs twice with different answers. Keep one of them.")
    if draw is None:
        raise InputError(f"“{name}” has no questions. Give a sheet that cvicore wrote.")
    return Sheet(draw, questions, answers, name)


def _answer(text: str, design: SheetDesign, where: str) -> str:
    if not design.verdicts:
        return as_label(text[1:] if text == spreadsheet_text(text[1:]) else text)
    if text.casefold() not in (*_VERDICTS, *_SKIPS):
        raise InputError(
            f"{where} has the answer {quoted([text])}. Write yes, no or skip, or leave it empty."
        )
    return _VERDICTS.get(text.casefold(), SKIP)


def as_label(text: str) -> str:
    """A point's class as typed, or SKIP."""
    return SKIP if text.strip().casefold() in _SKIPS else text.strip()
