"""A report or a study as plain text that fits a terminal."""

import textwrap
from collections.abc import Iterable

from rich.cells import cell_len, chop_cells, set_cell_size

from cvicore.formatting import terminal_text
from cvicore.reports.document import Cell, Document, TextTable

_GUTTER = "  "
_NOTES_IN_BRIEF = 6


def terminal_text_of(document: Document, width: int, everything: bool = False) -> str:
    """The verdict, the warnings and one table. With `everything`, every section."""
    report = document.result
    width = max(width, 40)

    def paragraphs(texts: Iterable[str], mark: str = "") -> list[str]:
        wrapper = textwrap.TextWrapper(width, mark, " " * len(mark), break_on_hyphens=False)
        return [wrapper.fill(terminal_text(text)) for text in texts]

    blocks = [
        paragraphs((f"Doubt: {text}" for text in report.doubts), "? "),
        paragraphs([report.verdict]),
        paragraphs(finding.text for finding in document.reasons),
        paragraphs((finding.text for finding in document.warnings), "! "),
    ]
    said = {*document.reasons, *document.warnings}
    for section in [*document.sections, *document.details()] if everything else [document.brief]:
        lines = paragraphs([section.intro] * bool(section.intro))
        for table in section.tables():
            lines += [""] * bool(lines) + paragraphs([table.caption]) + _table_lines(table, width)
        remarks = [finding.text for finding in section.findings if finding not in said] + section.notes()
        lines += [""] * bool(lines and remarks) + paragraphs(remarks, "- ")
        heading = [*paragraphs([section.title]), "=" * min(len(section.title), width)]
        blocks.append(heading * everything + lines if lines else [])
    notes = report.notes if everything else report.notes[:_NOTES_IN_BRIEF]
    blocks.append(["Notes", "====="] * bool(notes and everything) + paragraphs(notes, "- "))
    if everything:
        blocks.append(["Methods", "=======", *paragraphs([report.methods])])
    else:
        more = len(report.notes) - len(notes)
        blocks[-1] += paragraphs(
            [f"The HTML report and --all have {f'{more:,} more notes and ' * bool(more)}every table."]
        )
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


def _cell_text(cell: Cell, joiner: str) -> str:
    return (
        cell.text
        + ("★" if cell.best else "")
        + (f"{joiner}({cell.detail.removeprefix('chance ')})" if cell.detail else "")
    )
