"""Tables for a paper."""

import re

from cvicore.reports.document import Cell, TextTable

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
    "Γ": r"$\Gamma$",
    "★": "Bold",
}


def latex_text(text: str) -> str:
    plain = "".join(_SPELLED.get(letter, letter if letter.isprintable() else " ") for letter in text)
    return re.sub("-(?=-)", "-{}", plain)  # Or two hyphens would become a dash.


def latex_table(table: TextTable) -> str:
    def written(cell: Cell) -> str:
        text = rf"\textbf{{{latex_text(cell.text)}}}" if cell.best else latex_text(cell.text)
        return rf"{text} {{\footnotesize({latex_text(cell.detail)})}}" if cell.detail else text

    header, *rows = (
        " & ".join(map(written, row)) + r" \\" for row in [[*map(Cell, table.headers)], *table.rows]
    )
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{latex_text(table.caption)}}}",
        rf"\begin{{tabular}}{{{'l' * len(table.headers)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
