"""The pieces that the tables and charts of several sections share."""

import math
from typing import Any

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Ranking
from cvicore.formatting import number
from cvicore.indices.scoring import Skipped
from cvicore.plots.panel import (
    BLUE,
    GREEN,
    GREY,
    WHOLE_NAME,
    Trace,
    axis,
    distinct_texts,
    dots,
    faint,
    plot_text,
)
from cvicore.reports.document import (
    Cell,
)

MOST_ROWS = 200
NONE = Cell("–")
_PLAIN_HEADINGS = {"wallace_2": "Pair precision", "wallace_1": "Pair recall"}
_STANDINGS = {
    "Best": (GREEN, "star", 15),
    "Not ruled out": (BLUE, "diamond", 11),
    "Others": (GREY, "circle", 8),
}
_SHADES = [[0, faint(BLUE, 0.03)], [0.02, faint(BLUE, 0.12)], [1, faint(BLUE, 0.75)]]


def heading(evaluation: Evaluation, key: str) -> str:
    return _PLAIN_HEADINGS.get(key, evaluation.indices[key].symbol)


def star_key(evaluation: Evaluation) -> str:
    if len(evaluation.scores.runs) < 2:
        return ""
    return "★ marks the best mean." if evaluation.has_ranks else "★ marks the winner."


def shown_number(value: float | None) -> str:
    return "not computed" if isinstance(value, Skipped) else number(math.nan if value is None else value)


def number_cell(value: float | None) -> Cell:
    return NONE if value is None or math.isnan(value) else Cell(number(value))


def rank_cells(ranking: Ranking) -> dict[str, Cell]:
    firsts = ranking.firsts
    return {
        entrant.name: NONE
        if entrant.mean_rank is None
        else Cell(f"{entrant.mean_rank:.2f}", best=entrant.name in firsts)
        for entrant in ranking.entrants
    }


def some_shown(shown: int, total: int, which: str = "best") -> str:
    return f"Shown: the {which} {shown:,} of {total:,}." if shown < total else ""


def named_axis(names: list[str], title: str = "", **more: Any) -> dict[str, object]:
    """An axis of positions with names on it, so that 1.1 and 1.10 stay apart."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": distinct_texts(names, 24)}
    more["wholetext"] = distinct_texts(names, WHOLE_NAME)
    return axis(title, showgrid=False, zeroline=False, **ticks, **more)


def standing_marks(values: dict[str, float], firsts: list[str], close: list[str]) -> list[Trace]:
    """A row for each name, with a mark that says how it stands."""
    rows: dict[str, dict[int, str]] = {kind: {} for kind in _STANDINGS}
    for row, name in enumerate(values):
        rows["Best" if name in firsts else "Not ruled out" if name in close else "Others"][row] = name
    traces = []
    for kind, (colour, symbol, size) in _STANDINGS.items():
        names = rows[kind].values()
        if names:
            hover = [f"{plot_text(name, 200)}: {number(values[name])}" for name in names]
            look: Trace = {"size": size, "symbol": symbol, "hovertext": hover, "hoverinfo": "text"}
            traces.append(dots([values[name] for name in names], list(rows[kind]), colour, kind, **look))
    return traces


def heat_map(values: object, hover: list[list[str]], title: str) -> dict[str, object]:
    bar = {"thickness": 10, "outlinewidth": 0, "title": {"text": title, "side": "right"}}
    look = {"colorscale": _SHADES, "zmin": 0, "zmax": 1, "xgap": 1, "ygap": 1, "colorbar": bar}
    return {"type": "heatmap", "z": values, "hovertext": hover, "hoverinfo": "text", **look}
