"""Tables for a paper."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from cvicore.reports.document import Cell, TextTable, column_blocks, even_blocks


def _in_t1(command: str) -> str:
    """LaTeX's default fonts lack some letters that its T1 fonts have."""
    return rf"{{\fontencoding{{T1}}\selectfont{command}}}"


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
    "≠": r"$\neq$",
    "∞": r"$\infty$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "×": r"$\times$",
    "→": r"$\to$",
    "★": r"$\star$",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "ℓ": r"$\ell$",
    "µ": r"$\mu$",
    "ε": r"$\varepsilon$",
    "ϵ": r"$\epsilon$",
    "ς": r"$\varsigma$",
    "ı": r"\i{}",
    "ȷ": r"\j{}",
    **{
        letter: _in_t1("\\" + name)
        for letter, name in zip("đĐðÐþÞŋŊ", ["dj", "DJ", "dh", "DH", "th", "TH", "ng", "NG"], strict=True)
    },
    # These Greek letters have the shape of Latin ones, and no command of their own.
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
}
_AS_THEY_ARE = "ßæÆøØœŒłŁ°·§©®–—…"
_MARKS_ABOVE = {
    "\u0300": ("`", "grave"),
    "\u0301": ("'", "acute"),
    "\u0302": ("^", "hat"),
    "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"),
    "\u0306": ("u", "breve"),
    "\u0307": (".", "dot"),
    "\u0308": ('"', "ddot"),
    "\u030a": ("r", "mathring"),
    "\u030b": ("H", None),
    "\u030c": ("v", "check"),
}
"""Each one's command in text, and in mathematics."""
_MARKS_BELOW = {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0328": "k", "\u0331": "b"}

# Lengths are in points, and leave a little of an article's page to spare.
_WIDTH = 340
_HEIGHT = 480
_GUTTER = 8
_RULES_HEIGHT = 20
"""A block's rules, and the gap above it."""
_ROW_GAP = 2
_CAPTION_EM = 10
_CAPTION_LINE = 12
_MOST_WAITING_FLOATS = 16

# The widths of letters are in ems, and those of LaTeX's default font, rounded up.
_LETTER_WIDTHS = {
    **dict.fromkeys(".,:;!'il[]", 0.28),
    **dict.fromkeys(" -fj", 0.34),
    **dict.fromkeys("_()rstI", 0.4),
    **dict.fromkeys("cez", 0.45),
    **dict.fromkeys("0123456789ago/", 0.5),
    **dict.fromkeys("bdhknpquvxyJS", 0.56),
    **dict.fromkeys("m%#", 0.84),
    **dict.fromkeys("MW—→∞ÆŒ©®", 1.12),
    "…": 1.34,
}
_OTHER_LETTER_WIDTH = 0.79
_BOLD_WIDENS = 1.16
_WIDEST_LINE = 14


class _Layout(NamedTuple):
    size: str
    em: float
    line_height: float
    fold_names_at: float = _WIDEST_LINE
    """In ems, for the first column."""
    fold_at: float = _WIDEST_LINE
    """For the other columns."""


_FOOTNOTE_SIZE = _Layout("footnotesize", em=8.5, line_height=9.5)
_LAYOUTS = (
    _Layout("small", em=9.25, line_height=11),
    _FOOTNOTE_SIZE,
    _FOOTNOTE_SIZE._replace(fold_at=7),
    _FOOTNOTE_SIZE._replace(fold_at=5.6),
    _FOOTNOTE_SIZE._replace(fold_at=5.6, fold_names_at=7),
    _FOOTNOTE_SIZE._replace(fold_at=4, fold_names_at=7),
)
"""From the easiest to read to the narrowest."""
_BETWEEN_WORDS = re.compile(r"(?<=[^±] )|(?<=_)|(?<=[A-Za-z][-/])(?=[A-Za-z])|(?<=[a-z]{2})(?=[A-Z])")


def _letters(text: str) -> list[str]:
    """Each with its marks."""
    letters: list[str] = []
    for character in unicodedata.normalize("NFC", text):
        if letters and unicodedata.combining(character):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


@lru_cache(maxsize=4096)
def _typeset(letter: str) -> str | None:
    """In what pdflatex can set with no package, or None. No likeness will do: 10² is not 102."""
    if letter in _SPELLED:
        return _SPELLED[letter]
    if letter.isspace():
        return " "
    if letter in _AS_THEY_ARE or (letter.isascii() and letter.isprintable()):
        return letter
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if marks:
        return _with_marks(base, marks)
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER ([A-Z]+)", unicodedata.name(letter, ""))
    if greek and "Α" <= letter <= "ω":
        name = greek[2].lower().replace("lamda", "lambda")
        return f"$\\{name if greek[1] == 'SMALL' else name.title()}$"
    form = unicodedata.decomposition(letter).partition(" ")[0]
    plain = unicodedata.normalize("NFKD", letter)
    if form in ("<super>", "<sub>") and all(map(_typeset, plain)):
        return rf"\text{form.strip('<>')}script{{{latex_text(plain)}}}"
    if fraction := re.fullmatch(r"(\d+)⁄(\d+)", plain):
        return rf"$\frac{{{fraction[1]}}}{{{fraction[2]}}}$"
    return None


def _with_marks(base: str, marks: list[str]) -> str | None:
    written = _typeset(base)
    above = [_MARKS_ABOVE[mark] for mark in marks if mark in _MARKS_ABOVE]
    below = [_MARKS_BELOW[mark] for mark in marks if mark in _MARKS_BELOW]
    if not written or not base.isalpha() or len(above) + len(below) < len(marks) or len(below) > 1:
        return None
    if above and base in "ij":
        if "\u0307" in marks:  # It would pass for the letter's own dot.
            return None
        written = "\\" + base
    for position, (in_text, in_mathematics) in enumerate(above):
        # In text, a mark can only be put over a bare letter.
        if position == 0 and base.isascii():
            written = f"\\{in_text}{{{written}}}"
        elif in_mathematics:
            written = rf"$\{in_mathematics}{{\mbox{{{written}}}}}$"
        else:
            return None
    if below:
        written = f"\\{below[0]}{{{written}}}"
    return _in_t1(written) if below == ["k"] else written


def _numbers(letter: str) -> list[str]:
    return [f"U+{ord(character):04X}" for character in letter]


def latex_text(text: str) -> str:
    """What cannot be typeset is given by its number in Unicode, in brackets that no name can produce."""
    written = ""
    for letter in _letters(text):
        piece = _typeset(letter) or "".join(
            rf"$\langle${number}$\rangle$\allowbreak{{}}" for number in _numbers(letter)
        )
        # The font would join these into another sign, such as a dash for two hyphens.
        if written[-1:] + piece[0] in ("--", "–-", "''", "``", ",,", "!`", "?`"):
            written += "{}"
        written += piece
    return written


def _ems(text: str) -> float:
    shown = ""
    for letter in _letters(text):
        if letter in _LETTER_WIDTHS:
            shown += letter
        elif _typeset(letter):
            shown += unicodedata.normalize("NFKD", letter)
        else:
            shown += "".join(f"({number})" for number in _numbers(letter))
    return sum(
        _LETTER_WIDTHS.get(sign, _OTHER_LETTER_WIDTH) for sign in shown if not unicodedata.combining(sign)
    )


def _filled(pieces: list[str], room: float) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and _ems((lines[-1] + piece).rstrip()) > room:
            lines.append("")
        lines[-1] += piece
    return lines


def _folded(text: str, room: float) -> list[str]:
    """Between words, and within one only if it is wider than any column may be."""
    if _ems(text) <= room:
        return [text]
    words = [part for word in _BETWEEN_WORDS.split(text) for part in _filled(_letters(word), _WIDEST_LINE)]
    return [line.rstrip() for line in _filled(words, room)]


class _Box(NamedTuple):
    """A cell as it is written, and the room that it takes."""

    text: str
    width: float
    height: float


def _cell(cell: Cell, layout: _Layout, room: float) -> _Box:
    """A detail goes beside its number, or else below it."""
    lines = _folded(cell.text, room)
    written = [rf"\textbf{{{latex_text(line)}}}" if cell.best else latex_text(line) for line in lines]
    widths = [_ems(line) * (_BOLD_WIDENS if cell.best else 1) for line in lines]
    if cell.detail:
        detail = f"({cell.detail})"
        if _ems(f"{lines[-1]} {detail}") <= room:
            written[-1] += latex_text(f" {detail}")
            widths[-1] += _ems(f" {detail}")
        else:
            below = _folded(detail, max(room, _WIDEST_LINE / 2))
            written += map(latex_text, below)
            widths += map(_ems, below)
    text = r"\\".join(written)
    if len(written) > 1:
        text = rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\end{{tabular}}"
    return _Box(text, _GUTTER + layout.em * max(widths), layout.line_height * len(written))


def _column_blocks(table: TextTable, layout: _Layout) -> list[list[list[_Box]]]:
    """For each block of columns, the cells of its header and of its rows."""
    rows = [
        [_cell(name, layout, layout.fold_names_at), *(_cell(cell, layout, layout.fold_at) for cell in cells)]
        for name, *cells in [[*map(Cell, table.headers)], *table.rows]
    ]
    widths = [max(cell.width for cell in column) for column in zip(*rows, strict=True)]
    return [[[row[column] for column in block] for row in rows] for block in column_blocks(widths, _WIDTH)]


def _tabulars(rows: list[list[_Box]], layout: _Layout, room: float) -> list[tuple[str, float]]:
    """As many as keep each within that height, all with the header, and the height of each."""
    header, *body = (" & ".join(cell.text for cell in row) + r" \\" for row in rows)
    header_height, *heights = (max(cell.height for cell in row) for row in rows)
    if max(heights, default=0) > layout.line_height:  # Or it is hard to see where a row ends.
        body = [rf"{row} \addlinespace[{_ROW_GAP}pt]" for row in body]
        heights = [height + _ROW_GAP for height in heights]
    frame = header_height + _RULES_HEIGHT
    tabulars = []
    for block in even_blocks(heights, room - frame):
        lines = [
            rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}",
            r"\toprule",
            header,
            r"\midrule",
            *(body[row] for row in block),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        tabulars.append(("\n".join(lines), frame + sum(heights[row] for row in block)))
    return tabulars


def latex_table(table: TextTable) -> str:
    """In the first layout that needs the fewest blocks of columns. What is too tall for a page goes on in another."""
    layout, blocks = min(
        ((layout, _column_blocks(table, layout)) for layout in _LAYOUTS), key=lambda tried: len(tried[1])
    )
    caption = table.caption.replace("★ marks", "Bold marks")
    caption_lines = 1 + math.ceil(_CAPTION_EM * _ems(caption) / _WIDTH)
    room = max(_HEIGHT - _CAPTION_LINE * caption_lines, _HEIGHT / 4)
    tabulars, heights = zip(
        *(each for block in blocks for each in _tabulars(block, layout, room)), strict=True
    )
    lines = [r"% Needs \usepackage{booktabs}"]
    for page, on_page in enumerate(even_blocks(heights, room)):
        if page and page % _MOST_WAITING_FLOATS == 0:  # LaTeX stops if too many wait for a place.
            lines.append(r"\clearpage")
        lines += [
            r"\begin{table}",
            rf"\centering\{layout.size}\setlength{{\tabcolsep}}{{{_GUTTER // 2}pt}}",
            r"\addtocounter{table}{-1}\caption{Continued.}"
            if page
            else rf"\caption{{{latex_text(caption)}}}",
            *(f"\\par\\medskip\n{tabulars[at]}" for at in on_page),
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"
