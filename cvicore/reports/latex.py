"""Tables for a paper."""

import re
import textwrap
import unicodedata

from cvicore.reports.document import Cell, TextTable, column_blocks

_SPELLED = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After the end of a row these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "±": r"$\pm$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "⁄": "/",
    "×": r"$\times$",
    "→": r"$\to$",
    "“": "``",
    "”": "''",
    "★": "Bold",
}
_AS_THEY_ARE = "ßæÆøØœŒłŁ°±·§©®–—…‘’"
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
_WIDTH, _GUTTER = 340, 8
"""In points: an article's line, with a little to spare, and the room between two columns."""
_LETTER_WIDTHS = {"small": 4.8, "footnotesize": 4.4}
_LONGEST_CELL = 22


def _spelled(letter: str) -> str:
    """In what pdflatex can set with no package. Anything else is given by its number in Unicode."""
    if letter in _SPELLED or letter in _LIKE_LATIN:
        return _SPELLED.get(letter) or _LIKE_LATIN[letter]
    if letter.isascii() or letter in _AS_THEY_ARE or letter.isspace():
        return letter if letter.isprintable() else " "
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?([A-Z]+)", unicodedata.name(letter, ""))
    if greek and "Α" <= letter <= "ω":
        name = greek[2].lower().replace("lamda", "lambda")
        return f"$\\{name if greek[1] == 'SMALL' else name.title()}$"
    base, *marks = list(unicodedata.normalize("NFKD", letter))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return "".join(map(_spelled, [base, *marks])) if base != letter else f"U+{ord(letter):04X}"


def latex_text(text: str) -> str:
    plain = "".join(map(_spelled, text)).replace("$$", "")
    return re.sub("-(?=-)", "-{}", plain)  # Or two hyphens would become a dash.


def _lines(cell: Cell, is_stacked: bool) -> list[str]:
    """A long name is folded, and a detail goes beside its number or below it."""
    lines = _folded(cell.text) or [""]
    details = _folded(f"({cell.detail})") if cell.detail else []
    return lines + details if is_stacked else [*lines[:-1], " ".join(lines[-1:] + details)]


def _letters(text: str) -> float:
    """Its width, in ordinary letters."""

    def width(letter: str) -> float:
        if _spelled(letter).startswith("U+"):
            return 8.5
        return (
            0.7
            if letter in " .,()il"
            else 2.1
            if letter in "MW@—"
            else 1
            if re.match("[a-ln-vx-z0-9_]", letter)
            else 1.7
        )

    return sum(map(width, text))


def _folded(text: str) -> list[str]:
    for length in range(_LONGEST_CELL, 1, -2):
        lines = textwrap.wrap(text, length)
        if max(map(_letters, lines), default=0) <= 1.3 * _LONGEST_CELL:
            break
    return lines


def _width(cell: Cell, is_stacked: bool, size: str) -> float:
    return _GUTTER + _LETTER_WIDTHS[size] * (1.15 if cell.best else 1) * max(
        map(_letters, _lines(cell, is_stacked))
    )


def _written(cell: Cell, is_stacked: bool) -> str:
    lines = [*map(latex_text, _lines(cell, is_stacked))]
    if cell.best:
        bold = latex_text(cell.text)
        lines[0] = lines[0].replace(bold, rf"\textbf{{{bold}}}", 1)
    return (
        lines[0] if len(lines) == 1 else r"\begin{tabular}[t]{@{}l@{}}" + r"\\".join(lines) + r"\end{tabular}"
    )


def latex_table(table: TextTable) -> str:
    """In the first layout that fits an article's width. Columns that still do not fit go on in a block below."""
    rows = [[*map(Cell, table.headers)], *table.rows]
    for size, is_stacked in (("small", False), ("footnotesize", False), ("footnotesize", True)):
        widths = [
            max(_width(cell, is_stacked, size) for cell in column) for column in zip(*rows, strict=True)
        ]
        if sum(widths) <= _WIDTH:
            break
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        rf"\centering\{size}\setlength{{\tabcolsep}}{{{_GUTTER // 2}pt}}",
    ]
    lines.append(rf"\caption{{{latex_text(table.caption)}}}")
    for position, block in enumerate(column_blocks(widths, _WIDTH)):
        header, *body = (
            " & ".join(_written(row[column], is_stacked) for column in block) + r" \\" for row in rows
        )
        if position:
            lines.append(r"\par\medskip")
        lines += [
            rf"\begin{{tabular}}{{{'l' * len(block)}}}",
            r"\toprule",
            header,
            r"\midrule",
            *body,
            r"\bottomrule",
        ]
        lines.append(r"\end{tabular}")
    return "\n".join([*lines, r"\end{table}"]) + "\n"
