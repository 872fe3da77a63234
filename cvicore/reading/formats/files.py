"""One file of any supported kind to a table of text columns."""

import csv
import gzip
import io
import os
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import python_calamine

from cvicore.errors import InputError
from cvicore.reading.formats.delimited import read_delimited
from cvicore.reading.frames import from_arrow
from cvicore.reading.options import MAX_BYTES, check_size, check_width, option, quoted
from cvicore.reading.table import RawTable

GZIP, PARQUET, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Upload:
    """A file that is not on disk."""

    name: str
    data: bytes


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike | Upload | io.IOBase)


def read_table(
    file: Any, *, header: bool | None = None, separator: str | None = None, sheet: str | None = None
) -> RawTable:
    """Read a path, an `Upload` or an open file. `table.columns[name].text()` gives a column's cells."""
    name, data = _contents(file)
    if data.startswith(GZIP):
        data = _gunzip(name, data)
    if data.startswith(PARQUET) and data.endswith(PARQUET):
        return _read_parquet(name, data)
    if data.startswith((ZIP, OLD_EXCEL)):
        return _read_workbook(name, data, header, sheet)
    return read_delimited(name, data, header, separator)


def _contents(file: Any) -> tuple[str, bytes]:
    if isinstance(file, str | os.PathLike):
        name, path = os.fspath(file), Path(file).expanduser()
        try:
            check_size(path.stat().st_size, name)
            with path.open("rb") as opened:
                file = Upload(name, opened.read() if path.is_file() else opened.read(MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read “{name}”: {error.strerror}. Check the path.") from error
    elif not isinstance(file, Upload):
        data = file.getvalue() if hasattr(file, "getvalue") else file.read(MAX_BYTES + 1)
        file = Upload(str(getattr(file, "name", "data")), data.encode() if isinstance(data, str) else data)
    check_size(len(file.data), file.name)
    return file.name, file.data


def _gunzip(name: str, data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            check_size(packed.seek(MAX_BYTES + 1), name)  # Measured first, so that a refusal takes no memory.
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise damaged(name, "gzip", error) from error


def unpacked_size(metadata: pq.FileMetaData) -> int:
    """About how many bytes a Parquet file takes in memory. Repeated labels take next to none on disk."""
    stored = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    return max(stored, 8 * metadata.num_rows * metadata.num_columns)


def _read_parquet(name: str, data: bytes) -> RawTable:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        check_width(file.metadata.num_columns, name)
        check_size(unpacked_size(file.metadata), name)
        return from_arrow(file.read(), name)
    except (pa.ArrowException, OSError) as error:
        raise damaged(name, "Parquet", error) from error


def _read_workbook(name: str, data: bytes, header: bool | None, sheet: str | None) -> RawTable:
    try:
        if data.startswith(ZIP):
            check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), name)
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {title: book.get_sheet_by_name(title) for title in book.sheet_names}
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise damaged(name, "an Excel workbook", error) from error
    filled = tuple(title for title, cells in sheets.items() if cells.height) or tuple(sheets)
    notes = []
    if sheet is None:
        title = max(filled, key=lambda title: sheets[title].height)
        if len(filled) > 1:
            notes.append(
                f"Of the sheets {quoted(filled)} in “{name}”, the longest is read: “{title}”. "
                f"For another, set {option('sheet')}."
            )
    elif not (title := next((title for title in sheets if title.casefold() == str(sheet).casefold()), "")):
        raise InputError(
            f"“{name}” has no sheet “{sheet}”, only {quoted(sheets)}. Correct {option('sheet')}."
        )
    check_width(sheets[title].width, name)
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_shown, row) for row in sheets[title].to_python())
    table = read_delimited(name, text.getvalue().encode(), header, ",")
    return replace(table, notes=(*notes, *table.notes), separator=None, sheet=title, sheets=filled)


def _as_shown(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def damaged(name: str, kind: str, error: Exception) -> InputError:
    return InputError(f"“{name}” cannot be read as {kind} ({error}). Save it again, or export it as CSV.")
