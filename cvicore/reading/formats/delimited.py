"""A text table's bytes to text columns."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cvicore.errors import InputError
from cvicore.formatting import counted
from cvicore.labels import Array
from cvicore.reading import names
from cvicore.reading.formats.layout import Layout, Row, find_layout, is_comment
from cvicore.reading.formats.separators import one_character, sniff, without_padding
from cvicore.reading.options import check_width, option
from cvicore.reading.table import Column, RawTable, distinct_names

HEAD_BYTES = 2**20
HEAD_ROWS = 300
ENCODED = pa.dictionary(pa.int32(), pa.string())


def read_delimited(name: str, data: bytes, header: bool | None, separator: str | None) -> RawTable:
    """Parse every column as text, finding the separator and the header unless they are given."""
    data = _as_utf8(name, data)
    declared = re.match(rb'"?sep=([ -~\t])"?[^\w\r\n]*(?=[\r\n])', data, re.IGNORECASE)
    if declared:  # Excel's own way to name the separator. Its line stays, to keep the numbering.
        data, separator = data[declared.end() :], separator or declared[1].decode()
    separator = one_character(separator) if separator else sniff(_head(data)[:HEAD_ROWS])
    data = without_padding(data, data[:HEAD_BYTES], separator)
    numbered = list(islice(_records(name, _head(data), separator, strict=False), HEAD_ROWS))
    rows = [[cell.strip() for cell in row] for _, row in numbered]
    if not any(map(any, rows)):
        raise InputError(f"“{name}” is empty. Give a table with one row for each object.")
    check_width(max(map(len, rows)), name)

    layout = find_layout(name, rows, header)
    if len(layout.names) != layout.width:
        raise _ragged(name, data, separator, numbered[layout.start - 1][0], layout.width)
    if not any(map(any, rows[layout.start :])):
        raise InputError(f"“{name}” has column names but no rows. Give one row for each object.")
    # Arrow encodes the columns that repeat while it parses, on every core.
    sample = [row for row in rows[layout.start :] if len(row) == layout.width]
    repeating = [len({row[i] for row in sample}) < 0.95 * len(sample) for i in range(layout.width)]
    parsed, comments = _parse(name, data, numbered[layout.start][0], separator, repeating)
    parsed, notes = _only_objects(name, parsed, layout, comments)

    kept = [i for i, title in enumerate(layout.names) if title or not _equal(parsed[i], "").all()]
    if not kept or not len(parsed):
        raise InputError(f"“{name}” holds no labels. Give a table with one row for each object.")
    column_names, renamed = distinct_names(layout.names[i] for i in kept)
    columns = {title: Column(parsed[i]) for title, i in zip(column_names, kept, strict=True)}
    return RawTable(name, columns, (*layout.notes, *notes, *renamed), layout.header, separator)


def _as_utf8(name: str, data: bytes) -> bytes:
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    text = b"\0" if match is None else data if match.encoding == "utf_8" else match.output()
    if re.match(rb'\s*\{\s*"format_version"', text):
        raise InputError(
            f"“{name}” is a saved report, not labels. Open it with “Open a saved report” on the Compare page, "
            "or with Report.from_json."
        )
    if b"\0" in text[:HEAD_BYTES] or re.match(rb'\s*(\{\s*"|\[\s*[\[{]|<[?!]|<html)', text):
        raise InputError(
            f"“{name}” is not a table that can be read. Save it as CSV (UTF-8), Excel or Parquet."
        )
    return text.removeprefix(codecs.BOM_UTF8)


def _head(data: bytes) -> list[str]:
    lines = [
        line.decode(errors="ignore") for line in data[:HEAD_BYTES].splitlines(keepends=True)[: 4 * HEAD_ROWS]
    ]
    return lines[:-1] if len(data) > HEAD_BYTES and len(lines) > 1 else lines


def _records(
    name: str, lines: list[str] | io.TextIOBase, separator: str | None, strict: bool
) -> Iterator[tuple[int, Row]]:
    """Each row with the number of the line that it starts on."""
    reader, line = csv.reader(lines, delimiter=separator or "\x1f", strict=strict), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} of “{name}” has a quotation mark that is never closed, or too long a cell. "
            "Mend that line, or save the file again as CSV."
        ) from error


def _parse(
    name: str, data: bytes, first_line: int, separator: str | None, repeating: list[bool]
) -> tuple[pa.Table, int]:
    """The rows from `first_line` on, and the number of comments among them."""
    width, comments = len(repeating), []

    def skip_if_no_data(row: pyarrow.csv.InvalidRow) -> str:
        if is_comment([row.text]):
            comments.append(row.text)
        return "skip" if is_comment([row.text]) or not row.text.strip(f" \t{separator or ''}") else "error"

    has_quotes = b'"' in data
    if has_quotes and data.count(b'"') % 2:  # Arrow would read the rest of the file into one cell.
        for _ in _records(name, _lines(data), separator, strict=True):
            pass
    types = {str(i): ENCODED if repeats else pa.string() for i, repeats in enumerate(repeating)}
    body = data.rstrip() + b"\n" if width == 1 else data if data.endswith(b"\n") else data + b"\n"
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(body)[len("".join(_head(data)[: first_line - 1]).encode()) :],
            pyarrow.csv.ReadOptions(column_names=list(types), block_size=4 * HEAD_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator or "\x1f",
                newlines_in_values=has_quotes,
                ignore_empty_lines=width > 1,
                invalid_row_handler=skip_if_no_data,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise _ragged(name, data, separator, first_line, width) from error
    return table, len(comments)


def _lines(data: bytes) -> io.TextIOBase:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _ragged(name: str, data: bytes, separator: str | None, first_line: int, width: int) -> InputError:
    remedy = f"Mend that line, quoting any cell that holds the separator, or set {option('separator')}."
    for line, row in _records(name, _lines(data), separator, strict=False):
        if line >= first_line and len(row) != width and "".join(row).strip() and not is_comment(row):
            return InputError(
                f"Line {line} of “{name}” has {counted(len(row), 'cell')}, but the table has "
                f"{counted(width, 'column')}. {remedy}"
            )
    return InputError(
        f"“{name}” cannot be read as a table. Save it again as CSV, or set {option('separator')}."
    )


def _only_objects(name: str, table: pa.Table, layout: Layout, comments: int) -> tuple[pa.Table, list[str]]:
    """The table without the rows that are no objects, and a note on them."""
    skipped = {"comment line": comments}
    if layout.width > 1:  # In a plain list of labels, an empty line is an object with no label.
        table, skipped["empty row"] = _without_rows(table, [""] * layout.width)
        table, skipped["repeated header"] = _without_rows(table, layout.names)
        last = table[0][-1].as_py() if len(table) else ""
        if names.TOTAL.are(last) and _equal(table[0], last).sum() == 1:
            table, skipped["row of totals"] = table[:-1], 1
    found = [counted(count, kind) for kind, count in skipped.items() if count]
    return table, [f"In “{name}”, skipped {' and '.join(found)}."] if found else []


def _without_rows(table: pa.Table, cells: Row) -> tuple[pa.Table, int]:
    """The table without the rows that hold exactly these cells, and their number."""
    same = np.ones(len(table), bool)
    for column, cell in zip(table.columns, cells, strict=True):
        same &= _equal(column, cell)
        if not same.any():
            return table, 0
    return table.filter(~same), int(same.sum())


def _equal(column: pa.ChunkedArray, cell: str) -> Array:
    return pc.equal(column, cell).to_numpy()
