"""Reading the data of an answer sheet as they were read when it was drawn, so that nobody describes them twice."""

import base64
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from cvicore.errors import InputError
from cvicore.estimation.items import Items
from cvicore.estimation.sheets import Sheet
from cvicore.reading.formats.files import read_table
from cvicore.reading.layout import FileFormat, Layout, TableLayout
from cvicore.reading.layout_needed import LayoutNeeded
from cvicore.reading.options import ReadOptions

_MARK = "layout1-"
_LONGEST_CELL, _LONGEST_LAYOUT = 30_000, 10**7


def as_cell(layout: Layout) -> str:
    """One word, which a spreadsheet leaves alone. Empty if it would not fit into a cell."""
    cell = _MARK + base64.urlsafe_b64encode(zlib.compress(layout.to_toml().encode())).decode()
    return cell if len(cell) <= _LONGEST_CELL else ""


def layout_in(sheet_file: Any) -> Layout | None:
    """None if the sheet has none, as when its data needed no option, or the cell is gone."""
    for column in read_table(sheet_file, FileFormat(header=False, rows="objects")).columns.values():
        for cell in filter(re.compile(_MARK).match, column.labels().names):
            with suppress(ValueError, zlib.error):
                packed = base64.urlsafe_b64decode(cell.removeprefix(_MARK))
                return Layout.from_toml(zlib.decompressobj().decompress(packed, _LONGEST_LAYOUT))
    return None


def options_as_drawn(
    options: ReadOptions,
    layout: Layout | None,
    read_items: Callable[[ReadOptions], Items],
    open_sheet: Callable[[Items], Sheet],
) -> tuple[ReadOptions, Items]:
    """The user's options, completed by the sheet's `layout` or else by its keys, and the items that they give."""
    if layout is None or options.layout:
        return _settled_by_keys(options, read_items, open_sheet)
    # The data may have been saved again since, with other columns or in another format.
    tables = tuple(TableLayout(table.file, table.columns) for table in layout.tables)
    errors = []
    for own in (layout, msgspec.structs.replace(layout, tables=tables), None):
        try:
            settled, items = _settled_by_keys(
                replace(options, layout=own, layout_must_fit=own is None), read_items, open_sheet
            )
            open_sheet(items)
            return settled, items
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _settled_by_keys(
    options: ReadOptions, read_items: Callable[[ReadOptions], Items], open_sheet: Callable[[Items], Sheet]
) -> tuple[ReadOptions, Items]:
    """The keys hold digests of the ids and of each candidate, so they can confirm those columns of a proposal."""
    try:
        return options, read_items(options)
    except LayoutNeeded as needed:
        proposed = replace(options, layout=needed.proposal, layout_must_fit=False, candidates=None)
        if any(question.code == "truth" for question in needed.questions):
            # The keys say nothing of it, and the answers take its place.
            proposed = replace(proposed, no_truth=True)
        with suppress(InputError):
            items = read_items(replace(proposed, take_proposal=True))
            drawn_for = [name for name in open_sheet(items).candidates_in(items) if name != items.rows.truth]
            if drawn_for:
                confirmed = replace(proposed, candidates=options.candidates or tuple(drawn_for))
                return confirmed, read_items(confirmed)
        raise
