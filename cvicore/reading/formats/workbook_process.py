"""Run as a program: a workbook on standard input becomes JSON lines, with each sheet as CSV.

calamine fills the whole rectangle around a sheet's cells and aborts if memory runs out, so it is kept in a
process of its own. This file imports nothing of cvicore, which would slow its start.
"""

import csv
import io
import json
import sys
from contextlib import suppress
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

BYTES_PER_CELL = 32


def main(memory: int, wanted: str | None = None) -> None:
    with suppress(ImportError, ValueError, OSError):  # Not every system has such limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in book.sheets_metadata}
    _send(visible)
    for title in visible:
        if visible[title] if wanted is None else title.casefold() == wanted.casefold():
            sheet = book.get_sheet_by_name(title)
            if sheet.height * sheet.width * BYTES_PER_CELL > memory:
                raise MemoryError
            text = io.StringIO()
            csv.writer(text).writerows(map(_as_shown, row) for row in sheet.to_python())
            _send([title, text.getvalue()])


def _as_shown(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _send(message: Any) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), *json.loads(sys.argv[2]))
