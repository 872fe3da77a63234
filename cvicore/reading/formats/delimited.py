"""A text table's bytes to text columns."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cvicore.errors import InputError
from cvicore.formatting import counted
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.formats.headers import Row, Top, find_header, is_comment
from cvicore.reading.formats.quotes import find_stray_quote
from cvicore.reading.formats.separators import one_character, sniff, without_padding
from cvicore.reading.formats.text import HEAD_BYTES, head_lines
from cvicore.reading.layout import FileFormat
from cvicore.reading.limits import check_width
from cvicore.reading.table import Column, RawTable, distinct_names

HEAD_ROWS = 300
PIECE_BYTES = 8 * HEAD_BYTES
ENCODED = pa.dictionary(pa.int32(), pa.string())
NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Text:
    name: str
    data: bytes
    separator: str | None
    quoting: bool = True

    def records(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        """Each row with the number of the line that it starts on."""
        quoting: Any = csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE
        reader, line = csv.reader(lines, delimiter=self.separator or NO_SEPARATOR, quoting=quoting), 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"Line {line} of “{self.name}” has a quotation mark that is never closed, or too long a cell. "
                "Mend that line, or save the file again as CSV."
            ) from error


def read_delimited(name: str, data: bytes, header: bool | None, separator: str | None) -> RawTable:
    """Parse every column as text, finding the separator and the header unless they are given."""
    declared = re.match(rb'"?sep=([ -~\t])"?[^\w\r\n]*(?=[\r\n])', data, re.IGNORECASE)
    if declared:  # Excel's own way to name the separator. Its line stays, to keep the numbering.
        data, separator = data[declared.end() :], separator or one_character(declared[1].decode())
    separator = separator or sniff(head_lines(data, HEAD_ROWS))
    text = Text(name, without_padding(data, data[:HEAD_BYTES], separator), separator)
    head = [line for line in head_lines(text.data, HEAD_ROWS) if line.strip()]
    width = mode(len(row) for _, row in text.records(head)) if head else 1
    stray = find_stray_quote(text.data, separator or NO_SEPARATOR, width)
    if not stray:
        return _read(text, header)
    where = f"Line {stray.line} of “{name}” has a quotation mark that is never closed on that line"
    mend = 'Remove the mark, or write its cell in quotation marks with the mark doubled: "12"" record".'
    if not stray.certain:
        table = _read(text, header)
        doubt = Message(
            "open-quote",
            f"{where}, so the next line is read as part of the same row. Is it a row of its own? {mend}",
            about=(name,),
        )
        return replace(table, doubts=(*table.doubts, doubt))
    # Most programs that write tabs never quote, and those that do would quote the first line.
    if separator != "\t" or '"' in head[0]:
        raise InputError(f"{where}, and would swallow the rows below it. {mend}")
    table = _read(replace(text, quoting=False), header)
    return replace(
        table,
        notes=(*table.notes, Message("quotes-as-text", f"{where}, so quotation marks are read as text.")),
    )


def read_cells(name: str, data: bytes, header: bool | None) -> RawTable:
    """A sheet's cells as the csv module wrote them. Only the header is left to find."""
    return _read(Text(name, data, ","), header)


def _read(text: Text, header: bool | None) -> RawTable:
    name, head = text.name, head_lines(text.data)
    numbered = list(islice(text.records(head), HEAD_ROWS))
    rows = [[cell.strip() for cell in row] for _, row in numbered]
    if not any(map(any, rows)):
        raise InputError(f"“{name}” is empty. Give a table with one row for each object.")
    check_width(max(map(len, rows)), name)

    top = find_header(name, rows, header)
    if len(top.names) != top.width:
        raise _ragged(text, numbered[top.start - 1][0], top.width)
    if not any(map(any, rows[top.start :])):
        raise InputError(f"“{name}” has column names but no rows. Give one row for each object.")
    # Arrow encodes the columns that repeat while it parses, on every core.
    sample = [row for row in rows[top.start :] if len(row) == top.width]
    repeating = [len({row[i] for row in sample}) < 0.95 * len(sample) for i in range(top.width)]
    if text.separator and any(not row[-1] for row in sample):
        text = _with_last_cell(text, top.width)
    parsed, comments = _parse(text, head[: numbered[top.start][0] - 1], repeating)
    parsed, notes = _only_objects(name, parsed, top, comments)

    kept = [i for i, title in enumerate(top.names) if title or not _equal(parsed[i], "").all()]
    if not kept or not len(parsed):
        raise InputError(f"“{name}” holds no labels. Give a table with one row for each object.")
    column_names, renamed = distinct_names(top.names[i] for i in kept)
    columns = {title: Column(parsed[i]) for title, i in zip(column_names, kept, strict=True)}
    notes = [*top.notes, *notes, *renamed]
    format = FileFormat(top.header, text.separator, rows="objects")
    return RawTable(name, columns, tuple(notes), top.header, format, top.questions)


def _with_last_cell(text: Text, width: int) -> Text:
    """An editor that trims the end of a file takes the last line's empty cell with it."""
    separator, last = (
        str(text.separator).encode(),
        text.data[-HEAD_BYTES:].rstrip(b"\r\n").rpartition(b"\n")[2],
    )
    is_short = b'"' not in last and last.count(separator) == width - 2
    return replace(text, data=text.data.rstrip(b"\r\n") + separator) if is_short else text


def _parse(text: Text, above: list[str], repeating: list[bool]) -> tuple[pa.Table, int]:
    """The rows below the lines `above`, and the number of comments among them."""
    data, separator = text.data, text.separator
    width, comments = len(repeating), []

    def skip_if_no_data(row: pyarrow.csv.InvalidRow) -> str:
        if is_comment([row.text]):
            comments.append(row.text)
        return "skip" if is_comment([row.text]) or not row.text.strip(f" \t{separator or ''}") else "error"

    types = {str(i): ENCODED if repeats else pa.string() for i, repeats in enumerate(repeating)}
    data, has_quotes = data.rstrip() if width == 1 else data, text.quoting and b'"' in data

    def read(on_ragged_row: Callable[[pyarrow.csv.InvalidRow], str] | None) -> pa.Table:
        block = HEAD_BYTES * (
            4 if on_ragged_row else 1
        )  # Small ones keep the cores busy, but must hold a row.
        options = (
            pyarrow.csv.ReadOptions(
                column_names=list(types), block_size=block, use_threads=not on_ragged_row
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator or NO_SEPARATOR,
                quote_char='"' if text.quoting else False,
                newlines_in_values=has_quotes,
                ignore_empty_lines=width > 1,
                invalid_row_handler=on_ragged_row,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
        )
        pieces = _copied_pieces(data, len("".join(above).encode()), has_quotes)
        return pa.concat_tables(pyarrow.csv.read_csv(piece, *options) for piece in pieces)

    # Arrow's threads outlive the call, and abort a program that is ending if they hold anything of Python's.
    # So they get a copy of the bytes, and a table that needs the callback is read again without them.
    with suppress(pa.ArrowInvalid):
        return read(None), 0
    try:
        return read(skip_if_no_data), len(comments)
    except pa.ArrowInvalid as error:
        raise _ragged(text, len(above) + 1, width) from error


def _copied_pieces(data: bytes, start: int, has_quotes: bool) -> Iterator[pa.Buffer]:
    """Whole rows in Arrow's memory, each with its line's end, so that the file is never held twice."""
    copy = pa.allocate_buffer(0)
    while start < len(data):
        # With quotation marks, a line may end inside a cell.
        end = len(data) if has_quotes else data.find(b"\n", start + PIECE_BYTES) + 1 or len(data)
        size = end - start + (data[end - 1 : end] != b"\n")
        if size > len(copy):  # Fresh memory is slow to fill, so the last piece's is used again.
            copy = pa.allocate_buffer(size + HEAD_BYTES)
        space = memoryview(copy).cast("B")
        space[: end - start] = memoryview(data)[start:end]
        space[size - 1] = ord("\n")
        yield copy[:size]
        pa.default_memory_pool().release_unused()
        start = end


def _ragged(text: Text, first_line: int, width: int) -> InputError:
    name, lines = text.name, io.TextIOWrapper(io.BytesIO(text.data), "utf-8", newline="")
    remedy = (
        "Mend that line, quoting any cell that holds the separator, or set {separator}. If each line lists a cluster, "
        "set {cluster_lines}."
    )
    for line, row in text.records(lines):
        if line >= first_line and len(row) != width and "".join(row).strip() and not is_comment(row):
            return InputError(
                f"Line {line} of “{name}” has {counted(len(row), 'cell')}, but the table has "
                f"{counted(width, 'column')}.",
                remedy,
            )
    return InputError(f"“{name}” cannot be read as a table.", "Save it again as CSV, or set {separator}.")


def _only_objects(name: str, table: pa.Table, top: Top, comments: int) -> tuple[pa.Table, list[Message]]:
    """The table without the rows that are no objects, and a note on them."""
    skipped = {"comment line": comments}
    if top.width > 1:  # In a plain list of labels, an empty line is an object with no label.
        table, skipped["empty row"] = _without_rows(table, [""] * top.width)
        table, skipped["repeated header"] = _without_rows(table, top.names)
        last = table[0][-1].as_py() if len(table) else ""
        if names.TOTAL.are(last) and _equal(table[0], last).sum() == 1:
            table, skipped["row of totals"] = table[:-1], 1
    found = [counted(count, kind) for kind, count in skipped.items() if count]
    return table, [Message("skipped-rows", f"In “{name}”, skipped {' and '.join(found)}.")] if found else []


def _without_rows(table: pa.Table, cells: Row) -> tuple[pa.Table, int]:
    """The table without the rows that hold exactly these cells, and their number."""
    same = np.ones(len(table), bool)
    # Encoded columns are the quickest to search.
    for column, cell in sorted(
        zip(table.columns, cells, strict=True), key=lambda pair: pair[0].type != ENCODED
    ):
        same &= _equal(column, cell)
        if not same.any():
            return table, 0
    return table.filter(~same), int(same.sum())


def _equal(column: pa.ChunkedArray, cell: str) -> Array:
    if column.type == ENCODED and not any(
        pc.equal(part.dictionary, cell).true_count for part in column.chunks
    ):
        return np.zeros(len(column), bool)
    return pc.equal(column, cell).to_numpy()
