"""The report as plain text that fits a terminal."""

import textwrap
from collections.abc import Iterable

from rich.cells import cell_len, chop_cells, set_cell_size

from cvicore.formatting import terminal_text
from cvicore.reports import sections, tables
from cvicore.reports.record import Record
from cvicore.reports.tables import TextTable

_GUTTER = "  "


def terminal_report(report: Record, width: int, everything: bool = False) -> str:
    """The verdict, the leading scores and the findings. With `everything`, every table too."""
    width = max(width, 40)

    def paragraphs(texts: Iterable[str], mark: str = "") -> list[str]:
        wrapper = textwrap.TextWrapper(width, mark, " " * len(mark), break_on_hyphens=False)
        return [wrapper.fill(terminal_text(text)) for text in texts]

    blocks = [
        paragraphs((f"Doubt: {text}" for text in report.doubts), "? "),
        paragraphs([report.verdict]),
        paragraphs(finding.text for finding in sections.reasons(report)),
        paragraphs((finding.text for finding in sections.warnings(report)), "! "),
    ]
    laid_out = sections.sections(report) if everything else sections.overview(report)
    said = {*sections.reasons(report), *sections.warnings(report)}
    for section in laid_out:
        lines = paragraphs((finding.text for finding in section.findings if finding not in said), "- ")
        if "intro" in section.in_brief:
            lines += paragraphs([section.intro], "- ")
        if everything or "tables" in section.in_brief:
            for table in section.tables():
                lines += paragraphs([table.caption]) + _table_lines(table, width)
        if everything:
            lines += paragraphs(section.notes(), "- ")
        blocks.append(
            [*paragraphs([section.title]), "=" * min(len(section.title), width), *lines] if lines else []
        )
    if report.notes:
        blocks.append(["Notes", "=====", *paragraphs(report.notes, "- ")])
    if everything:
        blocks.append(["Methods", "=======", *paragraphs([report.methods])])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _table_lines(table: TextTable, width: int) -> list[str]:
    """Columns that do not fit go on in a further block below. Long cells fold, and nothing is cut."""
    for joiner in (" ", "\n"):  # A cell's detail goes beside it if all fits, and below it if not.
        texts = [table.headers, *([_cell_text(cell, joiner) for cell in row] for row in table.rows)]
        rows = [[terminal_text(text).split("\n") for text in row] for row in texts]
        widths = [
            max(cell_len(line) for cell in column for line in cell) for column in zip(*rows, strict=True)
        ]
        if sum(widths) + len(_GUTTER) * (len(widths) - 1) <= width:
            break
    widths[0] = min(widths[0], width * 2 // 5)
    room = width - widths[0]
    groups: list[list[int]] = [[]]
    for column in range(1, len(widths)):
        widths[column] = min(widths[column], room - len(_GUTTER))
        if sum(widths[each] + len(_GUTTER) for each in [*groups[-1], column]) > room:
            groups.append([])
        groups[-1].append(column)
    lines = []
    for group in groups if table.rows else []:
        lines.append("")
        for row in rows:
            folded = {
                column: [piece for line in row[column] for piece in chop_cells(line, widths[column])]
                for column in (0, *group)
            }
            for depth in range(max(map(len, folded.values()))):
                pieces = (
                    set_cell_size("".join(parts[depth : depth + 1]), widths[i]) for i, parts in folded.items()
                )
                lines.append(_GUTTER.join(pieces).rstrip())
    return lines


def _cell_text(cell: tables.Cell, joiner: str) -> str:
    return (
        cell.text
        + ("★" if cell.best else "")
        + (f"{joiner}({cell.detail.removeprefix('chance ')})" if cell.detail else "")
    )
