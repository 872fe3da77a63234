"""Where the table starts among a file's first rows, and whether it has a header."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mode

import numpy as np

from cvicore.formatting import counted, quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.layout import MISSING
from cvicore.reading.table import format_question
from cvicore.reading.values import as_numbers

Row = list[str]
MAX_TITLE_ROWS = 20
UNLIKELY = 0.05


@dataclass(frozen=True)
class Top:
    """The top of a table."""

    start: int  # The position of the first row of labels.
    width: int
    header: bool
    names: Row
    notes: list[Message]
    questions: tuple[Message, ...]


def find_header(name: str, rows: list[Row], header: bool | None) -> Top:
    start, width = _find_table(rows)
    first, below = rows[start], [row for row in rows[start + 1 :] if len(row) == width and any(row)]
    titles = _as_header(first, below, width)
    skipped = [" ".join(filter(None, row)) for row in rows[:start] if any(row)]
    notes, questions = [], []
    if header is None:
        header, sure = (True, True) if len(first) != width else _has_header(titles, below)
        if not sure:
            questions.append(_header_question(name, header))
        elif not header:
            text = f"“{name}” seems to have no header."
            notes.append(Message("no-header", text, "If its first row holds names, set {header}."))
    start += header
    if header and width > 1 and _is_units(rows[start:]):
        skipped.append(" ".join(rows[start]).strip())
        start += 1
    if skipped:
        notes.insert(0, skipped_above(name, skipped))
    return Top(start, width, header, titles if header else [""] * width, notes, tuple(questions))


def skipped_above(name: str, lines: list[str]) -> Message:
    text = f"In “{name}”, skipped {counted(len(lines), 'line')} above the labels."
    return Message("skipped-above", text, examples=f"The text is {quoted(lines, 3)}.")


def _header_question(name: str, header: bool) -> Message:
    meaning = {True: "column names", False: "one object's labels"}
    text = f"The first row of “{name}” seems to be {meaning[header]}, but could be {meaning[not header]}."
    return format_question("header", text, name, "header" if header else "no-header")


def _as_header(first: Row, below: list[Row], width: int) -> Row:
    """The first row as one name for each column, if it can be."""
    if is_comment(first) and (first[0] != "#" or len(first) > width):
        first = first[1:] if first[0] == "#" else [first[0].lstrip("# "), *first[1:]]
    if len(first) == width - 1:  # R names every column but the row names.
        return ["", *first] if any(row[-1] for row in below) else [*first, ""]
    return first if any(first[width:]) else first[:width]


def _is_units(rows: list[Row]) -> bool:
    """Whether the first row only gives units, such as [cm] or a dash, to columns of numbers."""
    if len(rows) < 2 or len(rows[0]) != len(rows[1]) or any(rows[0][:1]):
        return False
    if any(rows[0]) and all(re.fullmatch(r"(:?---+:?)?", cell) for cell in rows[0]):
        return True  # The rule in a Markdown table.
    units = [(unit, below) for unit, below in zip(rows[0], rows[1], strict=True) if unit]
    marked = all(re.fullmatch(r"-|\(.*\)|\[.*\]", unit) for unit, _ in units)
    return bool(units) and marked and not np.isnan(as_numbers([below for _, below in units])).any()


def _find_table(rows: list[Row]) -> tuple[int, int]:
    """The position of the table's first row, below any titles and comments, and its number of columns."""
    filled = [position for position, row in enumerate(rows) if any(row)]
    body = [rows[position] for position in filled if not is_comment(rows[position])] or [rows[filled[0]]]
    width = mode(len(row) for row in reversed(body))
    used = max(_used(row) for row in body if len(row) == width)
    for place, position in enumerate(filled[:-1]):
        row, below = rows[position], [rows[later] for later in filled[place + 1 :]]
        table = [other for other in below if len(other) == width]
        if is_comment(row):
            # numpy writes the header as a comment, right above the labels.
            title = is_comment(below[0]) and below[0][0] != row[0] and len(body) > 1
            title = title or len(row) not in (width, width + (row[0] == "#")) or _starts_with_names(table)
        elif place >= MAX_TITLE_ROWS:
            break
        elif _is_above_names(row, table):
            title = True
        elif _used(row) < used:
            spaced = not any(rows[position + 1])
            title = (
                spaced or len(row) < width - 1 or _starts_with_names([r for r in table if _used(r) == used])
            )
        else:
            title = len(row) > width and _starts_with_names(table)
        if not title:
            return position, width
    return filled[0], width


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith(("#", "```")) and row[0] != "#N/A"


def _used(row: Row) -> int:
    return next((position for position in range(len(row), 0, -1) if row[position - 1]), 0)


def _is_above_names(row: Row, rows: list[Row]) -> bool:
    """Whether this is a title or a row of group names, with unmistakable column names below it."""
    if len(rows) < 3 or rows[0] == row:
        return False
    unrepeated = [cell for cell, *column in zip(*rows, strict=True) if cell not in column]
    telling = sum(map(names.is_telling, unrepeated))
    return telling > sum(map(names.is_telling, row)) and bool(np.isnan(as_numbers(rows[0])).all())


def _starts_with_names(rows: list[Row]) -> bool:
    return len(rows) > 1 and _plainly_names(rows[0], rows[1:])


def _plainly_names(first: Row, rows: list[Row]) -> bool:
    """Whether a cell of the first row is a usual name, or of another kind than all below it."""
    for cell, column in _columns_below(first, rows):
        if cell not in column:
            words = np.isnan(as_numbers([cell, *column]))
            if names.is_telling(cell) or (
                column and (words[1:] != words[0]).all() and cell.lower() != "noise"
            ):
                return True
    row_names = {row[0] for row in rows} - {"", *MISSING}
    return len(first) > 1 and not first[0] and all(first[1:]) and len(row_names) == len(rows) > 1


def _has_header(first: Row, rows: list[Row]) -> tuple[bool, bool]:
    """Whether the first row names the columns, and whether that is sure."""
    if not rows:
        return any(map(names.is_telling, first)), True
    if _plainly_names(first, rows):
        return True, True
    columns = list(_columns_below(first, rows))
    recurring = sum(cell in column for cell, column in columns)
    if len(first) > 1 and all(map(names.is_telling, first)):
        return True, False
    if len(first) > 2 and first == [*map(str, range(len(first)))] and first not in rows:
        return True, recurring < len(first) - 1  # pandas numbers the columns that have no name.
    if recurring or not columns:
        return False, True
    # Good and Turing: a row's label is new about as often as the column's labels occur once.
    chances = [(list(column.values()).count(1) + 1) / (column.total() + 1) for _, column in columns]
    if not np.isnan(as_numbers(first)).any():
        return False, len(chances) < 2 or max(chances) > 2 * UNLIKELY
    if any(_has_digit(cell) and _shape(cell) in map(_shape, column) for cell, column in columns):
        return False, True
    unlike = any(len(column) > 2 and all(map(_has_digit, column)) for _, column in columns)
    return True, unlike or math.prod(chances) <= UNLIKELY


def _columns_below(first: Row, rows: list[Row]) -> Iterator[tuple[str, Counter[str]]]:
    """Each filled cell of the first row, with the labels below it."""
    rows = [row for row in rows if row != first] if any(map(names.is_telling, first)) else rows
    return (
        (cell, Counter(label for label in column if label not in ("", *MISSING)))
        for cell, column in zip(first, zip(*rows, strict=True), strict=False)
        if cell not in ("", *MISSING)
    )


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]", "a", cell))
