"""A proposal as a small table, for whoever has to confirm it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from cvicore.formatting import counted, terminal_text
from cvicore.reading.layout import ColumnLayout, Layout, TableLayout
from cvicore.reading.proposing.proposal import Place, Proposal
from cvicore.reading.table import Column, RawTable

_SPREAD_ROWS, _SAMPLES, _LONGEST_SAMPLES = 200, 4, 44
_MOST_ROWS, _LONGEST_NAME = 30, 36


class Alike(NamedTuple):
    """Data sets with the same columns in the same roles, which are shown and corrected as one."""

    titles: list[str]
    entry: TableLayout


def tables_to_show(layout: Layout) -> list[Alike]:
    shown: list[Alike] = []
    for entry in layout.tables:
        same = (
            None
            if layout.join
            else next((each for each in shown if each.entry.columns == entry.columns), None)
        )
        if same:
            same.titles.append(entry.file)
        else:
            shown.append(Alike([entry.file], entry))
    return shown


def sample_values(column: Column) -> str:
    """The first few that differ."""
    # A sorted column has one value in all of its first rows.
    spread = np.linspace(0, len(column) - 1, _SPREAD_ROWS).astype(np.intp)
    texts = column.sample(np.union1d(np.arange(min(len(column), _SAMPLES)), spread)).text()
    distinct = [" ".join(text.split()) or "(blank)" for text in dict.fromkeys(texts)]
    more = ", …" if len(distinct) > _SAMPLES else ""
    return _cut(", ".join(distinct[:_SAMPLES]) + more, _LONGEST_SAMPLES)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _role_words(column: ColumnLayout) -> str:
    role = column.version or column.role
    return role if column.kind == "labels" else f"{role}, {column.kind}"


def as_text(proposal: Proposal, tables: Mapping[str, RawTable]) -> str:
    """The open columns are marked, and are the ones that stay where there are too many."""
    return "\n".join(terminal_text(line) for line in _lines(proposal, tables))


def _lines(proposal: Proposal, tables: Mapping[str, RawTable]) -> Iterator[str]:
    shown = tables_to_show(proposal.layout)
    open_places = proposal.open_columns
    rows = [(each, name) for each in shown for name in tables[each.entry.file].columns]
    is_open = [any(Place(title, name) in open_places for title in each.titles) for each, name in rows]
    kept = sorted(sorted(range(len(rows)), key=lambda row: not is_open[row])[:_MOST_ROWS])
    cells = [[" ", "File", "Column", "Values", "Role"]]
    for row in kept:
        each, name = rows[row]
        file = each.titles[0] + (f" and {len(each.titles) - 1} more" if len(each.titles) > 1 else "")
        values = sample_values(tables[each.entry.file].columns[name])
        own = [_cut(" ".join(text.split()), _LONGEST_NAME) for text in (file, name)]
        cells.append(["?" if is_open[row] else " ", *own, values, _role_words(each.entry.columns[name])])
    if len(tables) == 1:
        cells = [[mark, *rest] for mark, _, *rest in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        yield "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
    if len(kept) < len(rows):
        yield f"   and {counted(len(rows) - len(kept), 'more column')}"
