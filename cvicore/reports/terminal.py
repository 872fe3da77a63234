"""A result as plain text that fits a terminal."""

import textwrap
from collections.abc import Iterable

from rich.cells import cell_len, chop_cells, set_cell_size

from cvicore.errors import InputError
from cvicore.formatting import quoted, terminal_text
from cvicore.messages import OptionWords, texts
from cvicore.reports.document import Cell, Document, Section, TextTable, column_blocks, sentences

_GUTTER = "  "


def terminal_text_of(
    document: Document, width: int, options: OptionWords, everything: bool = False, only: str | None = None
) -> str:
    """The verdict, the warnings and one table. Or `everything`, or the sections with `only` in their title."""
    words, width = document.words, max(width, 40)

    def paragraphs(parts: Iterable[str], mark: str = "") -> list[str]:
        wrapper = textwrap.TextWrapper(width, mark, " " * len(mark), break_on_hyphens=False)
        return [wrapper.fill(terminal_text(text)) for text in parts if text]

    def titled(title: str, lines: list[str]) -> list[str]:
        return (
            [*paragraphs([title]), "=" * min(len(title), width), *lines]
            if (everything or only) and lines
            else lines
        )

    blocks = [
        paragraphs([sentences(words.reading, document.accounts)]),
        paragraphs((f"Doubt: {text}" for text in texts(words.doubts, options)), "? "),
        paragraphs([words.verdict]),
        paragraphs(finding.text for finding in document.reasons),
        paragraphs((finding.text for finding in document.warnings), "! "),
    ]
    said = {*document.reasons, *document.warnings}
    for section in _chosen(document, only) if everything or only else [document.brief]:
        remarks = [finding.text for finding in section.findings if finding not in said] + section.notes()
        parts = [
            paragraphs([section.intro]),
            *(paragraphs([table.caption]) + _table_lines(table, width) for table in section.tables()),
            paragraphs(remarks, "- "),
        ]
        blocks.append(titled(section.title, _with_blank_lines(parts).splitlines()))
    if only:
        return _with_blank_lines(blocks) + "\n"
    notes = words.notes if everything else words.notes[: document.notes_in_brief]
    blocks.append(titled("Notes", paragraphs(texts(notes, options), "- ")))
    if everything:
        blocks.append(titled("Methods", paragraphs([words.methods])))
    elif document.notes_in_brief:
        more = f"{len(words.notes) - len(notes):,} more notes and " if len(notes) < len(words.notes) else ""
        blocks[-1] += paragraphs([f"--all adds {more}every table."])
    return _with_blank_lines(blocks) + "\n"


def _chosen(document: Document, word: str | None) -> list[Section]:
    sections = [*document.sections, *document.details()]
    chosen = [section for section in sections if (word or "").casefold() in section.title.casefold()]
    if not chosen:
        titles = quoted((section.title for section in sections), 20)
        raise InputError(f"No section has “{word}” in its title. They are {titles}.")
    return chosen


def _with_blank_lines(blocks: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _table_lines(table: TextTable, width: int) -> list[str]:
    """Columns that do not fit go on in a further block below. Long cells fold, and nothing is cut."""
    for joiner in (" ", "\n"):  # A cell's detail goes beside it if all fits, and below it if not.
        cells = [table.headers, *([_cell_text(cell, joiner) for cell in row] for row in table.rows)]
        rows = [[terminal_text(text).split("\n") for text in row] for row in cells]
        widths = [
            max(cell_len(line) for cell in column for line in cell) for column in zip(*rows, strict=True)
        ]
        if sum(widths) + len(_GUTTER) * (len(widths) - 1) <= width:
            break
    widths[0] = min(widths[0], width * 2 // 5)
    widths[1:] = (min(its_width, width - widths[0] - len(_GUTTER)) for its_width in widths[1:])
    groups = column_blocks([its_width + len(_GUTTER) for its_width in widths], width + len(_GUTTER))
    lines = []
    for group in groups if table.rows else []:
        lines.append("")
        for row in rows:
            folded = {
                column: [piece for line in row[column] for piece in chop_cells(line, widths[column])]
                for column in group
            }
            for depth in range(max(map(len, folded.values()))):
                pieces = (
                    set_cell_size("".join(parts[depth : depth + 1]), widths[i]) for i, parts in folded.items()
                )
                lines.append(_GUTTER.join(pieces).rstrip())
    return lines


def _cell_text(cell: Cell, joiner: str) -> str:
    text = f"{cell.text}★" if cell.best else cell.text
    return f"{text}{joiner}({cell.detail})" if cell.detail else text
