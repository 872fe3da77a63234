"""Excel and OpenDocument workbooks, and which of their sheets is the table."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cvicore.errors import InputError, TooLargeError
from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading.formats.delimited import read_cells
from cvicore.reading.formats.refusals import damaged
from cvicore.reading.layout import FileFormat
from cvicore.reading.limits import check_size
from cvicore.reading.table import RawTable, format_question

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
KIND = "an Excel workbook"
BASE_MEMORY, MEMORY_PER_BYTE = 300 * 10**6, 20
BASE_SECONDS, BYTES_PER_SECOND = 20, 10**6


def read_workbook(name: str, data: bytes, header: bool | None, sheet: str | None) -> RawTable:
    visible, texts = _sheets(name, data, None if sheet is None else str(sheet))
    hidden = [title for title in visible if not visible[title]]
    if sheet is not None and not texts:
        raise InputError(f"“{name}” has no sheet “{sheet}”, only {quoted(visible)}.", "Correct {sheet}.")
    filled = sorted(filter(texts.get, texts), key=lambda title: -texts[title].count(b"\r\n"))
    if not filled:
        if hidden and sheet is None:
            raise InputError(
                f"“{name}” is empty, but for the hidden {quoted(hidden)}.", "To read that, set {sheet}."
            )
        raise InputError(f"“{name}” is empty. Give a table with one row for each object.")

    tables = {}
    for title in filled:
        with suppress(InputError):
            table = read_cells(name, texts[title], header)
            if len(filled) == 1 or _repeats_a_label(table):
                tables[title] = table
    title = next(iter(tables or filled))
    table = tables[title] if tables else read_cells(name, texts[title], header)
    offered = tuple(other for other in visible if texts.get(other, True))
    if len(tables) > 1:
        table = replace(table, questions=(_which_sheet(name, list(tables)), *table.questions))
    elif sheet is None and len(offered) > 1:
        note = Message(
            "sheet",
            f"Of the sheets {quoted(offered)} in “{name}”, “{title}” is read.",
            "For another, set {sheet}.",
        )
        table = replace(table, notes=(note, *table.notes))
    return replace(table, format=FileFormat(table.header, sheet=title), sheets=offered)


def _repeats_a_label(table: RawTable) -> bool:
    """A labeling does. A sheet of remarks, settings or measurements does not."""
    profiles = (column.profile(()) for column in table.columns.values())
    return any(each.distinct < each.filled and (each.whole or not each.numeric) for each in profiles)


def _which_sheet(name: str, titles: list[str]) -> Message:
    text = f"In “{name}”, the sheets {quoted(titles)} could each be the table. The longest is “{titles[0]}”."
    return format_question("which-sheet", text, name, f"sheet:{titles[0]}")


def _sheets(name: str, data: bytes, wanted: str | None) -> tuple[dict[str, bool], dict[str, bytes]]:
    """Whether each sheet is visible, and as CSV the wanted sheet or else the visible ones."""
    size = _unpacked_size(name, data) if data.startswith(ZIP) else len(data)
    check_size(size, name)
    program = Path(__file__).with_name("workbook_process.py")
    try:
        run = subprocess.run(
            [sys.executable, "-P", program, str(BASE_MEMORY + MEMORY_PER_BYTE * size), json.dumps([wanted])],
            input=data,
            capture_output=True,
            timeout=BASE_SECONDS + size / BYTES_PER_SECOND,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "RUST_BACKTRACE": "0"},
        )
    except subprocess.TimeoutExpired as error:
        raise damaged(name, KIND, "it takes too long to open") from error
    complaint = run.stderr.decode(errors="replace").strip()
    if re.search("memory allocation|MemoryError|Cell limit", complaint):
        raise TooLargeError(
            f"“{name}” spans far more cells than it fills, as when one stray cell lies far from the table. "
            "Ctrl+End goes to a sheet's last cell. Delete that cell on each sheet, or copy the table to a new workbook."
        )
    if run.returncode:
        raise damaged(name, KIND, complaint.rpartition("\n")[2].split(": ", 1)[-1] or "its reader stopped")
    visible, *sheets = map(json.loads, run.stdout.splitlines())
    return visible, {title: text.encode() for title, text in sheets}


def _unpacked_size(name: str, data: bytes) -> int:
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(name, f"{KIND} or a zip archive", error) from error
    files = [part.filename for part in parts if not part.filename.endswith("/")]
    if not any(file.lower().startswith(("xl/", "xl\\", "content.xml")) for file in files):
        raise InputError(
            f"“{name}” is a zip archive that holds {quoted(files, 4) or 'nothing'}. "
            "Unpack it, and give the files of labels themselves."
        )
    return sum(part.file_size for part in parts)
