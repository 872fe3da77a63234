"""One file of any supported kind to a table of text columns."""

import gzip
import io
import os
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cvicore.errors import InputError
from cvicore.reading.formats import arff, cami, cd_hit, infomap, pajek
from cvicore.reading.formats.cluster_lines import read_clusters, read_if_clusters
from cvicore.reading.formats.delimited import read_delimited
from cvicore.reading.formats.h5ad import HDF5, read_obs
from cvicore.reading.formats.npy import NPY, read_npy
from cvicore.reading.formats.parquet import PARQUET, read_parquet
from cvicore.reading.formats.preamble import without_preamble
from cvicore.reading.formats.refusals import (
    damaged,
    refuse_own_report,
    refuse_time_spans,
    refuse_unreadable_folder,
)
from cvicore.reading.formats.separators import one_character
from cvicore.reading.formats.text import as_utf8, head_lines
from cvicore.reading.formats.workbooks import OLD_EXCEL, ZIP, read_workbook
from cvicore.reading.layout import FileFormat, Version
from cvicore.reading.limits import MAX_BYTES, check_size
from cvicore.reading.table import RawTable

STABLE_IDS = (b'"id","old","new","stable","status"', b'"row","old","new","stable","status"')
GZIP = b"\x1f\x8b"
_AS_FOUND = FileFormat()
# Each has `recognises(head)` and `read(name, data)`.
MARKED_FORMATS = (arff, cami, cd_hit, infomap, pajek)


@dataclass(frozen=True)
class Upload:
    """A file that is not on disk."""

    name: str
    data: bytes
    version: Version | None = None
    """If it was put into the box for the old version or for the new."""


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike | Upload | io.IOBase)


def starts_with(path: Path, mark: bytes) -> bool:
    """For a regular file. A pipe can be read only once."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113  Unlike Path.is_file, it never raises.
        return False
    with path.open("rb") as file:
        return file.read(len(mark)) == mark


def name_of(file: Any) -> str:
    return os.fspath(file) if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "data"))


def read_table(file: Any, format: FileFormat = _AS_FOUND) -> RawTable:
    """Read a path, an `Upload` or an open file. `table.columns[name].text()` gives a column's cells."""
    if isinstance(file, str | os.PathLike) and starts_with(path := Path(file).expanduser(), HDF5):
        return read_obs(os.fspath(file), path)
    name, data = _contents(file)
    if data.startswith(GZIP):
        data = _gunzip(name, data)
    if data.startswith(PARQUET) and data.endswith(PARQUET):
        table = read_parquet(name, data)
    elif data.startswith(HDF5):
        table = read_obs(name, io.BytesIO(data))
    elif data.startswith((ZIP, OLD_EXCEL)):
        table = read_workbook(name, data, format.header, format.sheet)
    elif data.startswith(NPY):
        table = read_npy(name, data)
    else:
        table = _read_text(name, as_utf8(name, data), format)
    refuse_own_report(table)
    return table


def _read_text(name: str, data: bytes, format: FileFormat) -> RawTable:
    head = head_lines(data)
    refuse_time_spans(name, head)
    for marked in MARKED_FORMATS:
        if marked.recognises(head):
            return marked.read(name, data)
    data, notes = without_preamble(name, data, head)
    if data.startswith(STABLE_IDS):  # cvicore wrote it, whatever the user's other files are like.
        format = _AS_FOUND
    separator = one_character(format.separator) if format.separator else None
    table = None
    if format.rows is None:
        table = read_if_clusters(name, data, format.header, separator)
    elif format.rows != "objects":
        table = read_clusters(name, data, separator, format.rows)
    if table is None:
        table = read_delimited(name, data, format.header, separator)
    return replace(table, notes=(*notes, *table.notes))


def _contents(file: Any) -> tuple[str, bytes]:
    if isinstance(file, str | os.PathLike):
        name, path = os.fspath(file), Path(file).expanduser()
        try:
            refuse_unreadable_folder(name, path)
            check_size(path.stat().st_size, name)
            with path.open("rb") as opened:
                file = Upload(name, opened.read() if path.is_file() else opened.read(MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read “{name}”: {error.strerror}. Check the path.") from error
    elif not isinstance(file, Upload):
        data = file.getvalue() if hasattr(file, "getvalue") else file.read(MAX_BYTES + 1)
        file = Upload(name_of(file), data.encode() if isinstance(data, str) else data)
    check_size(len(file.data), file.name)
    return file.name, file.data


def _gunzip(name: str, data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            check_size(packed.seek(MAX_BYTES + 1), name)  # Measured first, so that a refusal takes no memory.
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise damaged(name, "gzip", error) from error
