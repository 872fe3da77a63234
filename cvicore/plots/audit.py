"""The charts of an audit: the bias paper's two experiments, and the map of where an index flips."""

from collections.abc import Mapping, Sequence

import numpy as np

from cvicore.bias.flips import Sides
from cvicore.bias.profile import Curve
from cvicore.bias.status import IN_WORDS, Bias
from cvicore.formatting import listed, percent
from cvicore.plots.curves import CLUSTERS_TITLE
from cvicore.plots.maps import FEWER, MORE, P1_TITLE
from cvicore.plots.panel import (
    GREY,
    STATUS_ARROWS,
    STATUS_COLOURS,
    Panel,
    axis,
    band,
    dots,
    faint,
    series_look,
)

_KEY = {Bias.NCinc: MORE, Bias.NCdec: FEWER, Bias.NCneu: "■ no preference"}
_HALF_COLUMN = 0.46


def experiment_panel(title: str, symbol: str, curves: Mapping[str, Curve], caption: str) -> Panel:
    """A line for each truth, in the colour of the way that it leans."""
    traces = []
    for position, (name, curve) in enumerate(curves.items()):
        colour = STATUS_COLOURS[curve.status]
        label = f"{STATUS_ARROWS[curve.status]} {name}"
        marks = dots(curve.clusters, curve.scores, colour, label, symbol=series_look(position)[1], size=6)
        traces.append(marks | {"mode": "lines+markers", "line": {"color": colour, "width": 2}})
    leans = [f"with {name} it {IN_WORDS[curve.status]}" for name, curve in curves.items()]
    most = max(curve.clusters[-1] for curve in curves.values())
    ticks = [count for count in (2, 3, 5, 10, 15, 30, 60) if count <= most]
    return Panel(
        title,
        f"The score of random candidates against their number of clusters: {listed(leans, 9)}.",
        traces,
        {
            "xaxis": axis(CLUSTERS_TITLE, type="log", tickvals=ticks),
            "yaxis": axis(symbol, rangemode="tozero"),
            "showlegend": True,
        },
        caption=caption,
        height=340,
    )


def flip_panel(symbol: str, columns: Sequence[Sides]) -> Panel:
    """A column for each number of classes."""
    traces, places, flips = [], [], []
    for place, column in enumerate(columns):
        edges = np.array([place - _HALF_COLUMN, place + _HALF_COLUMN])
        traces += [band(edges, low, high, STATUS_COLOURS[side]) for low, high, side in column.stretches()]
        places += [place] * len(column.flips)
        flips += column.flips
    seen = {side for column in columns for *_, side in column.stretches()}
    for side, words in _KEY.items():
        if side in seen:
            traces.append(
                dots([None], [None], faint(STATUS_COLOURS[side], 0.5), words, size=12, symbol="square")
            )
    if flips:
        traces.append(dots(places, flips, GREY, "Flip point p*", size=9, hoverinfo="y"))
    where = (
        f"It flips between p1 = {percent(min(flips))} and {percent(max(flips))}."
        if flips
        else "It never flips."
    )
    ticks = {"tickvals": list(range(len(columns))), "ticktext": [str(column.classes) for column in columns]}
    return Panel(
        f"Where {symbol} flips",
        f"A map of truths. {where}",
        traces,
        {
            "xaxis": axis(
                "True classes, r", (-0.5, len(columns) - 0.5), showgrid=False, zeroline=False, **ticks
            ),
            "yaxis": axis(P1_TITLE, (0, 1), tickformat=".0%", showgrid=False),
            "showlegend": True,
        },
        caption="Whether a random candidate does better with 2 clusters or with 3r. The other classes are equal.",
        height=340,
    )
