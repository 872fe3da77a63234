"""Estimates with their intervals, and the answers that a narrower interval takes."""

from collections.abc import Mapping

import numpy as np

from cvicore.estimation.results import Estimate, with_interval
from cvicore.indices import Index
from cvicore.labels import Array
from cvicore.plots.curves import index_title, padded
from cvicore.plots.panel import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    WHOLE_NAME,
    Panel,
    axis,
    distinct_texts,
    dots,
    label,
    line,
)

SAMPLE_STYLES = {"pairs": (BLUE, "solid"), "points": (GREEN, "dash"), "entities": (PURPLE, "dashdot")}

_MOST_ROWS = 12


def interval_panel(index: Index, estimates: Mapping[str, Estimate], exact: Mapping[str, float]) -> Panel:
    """One row for each candidate, on an axis that holds still so that the intervals are seen to shrink."""
    names = list(estimates)[:_MOST_ROWS]
    value, low, high = np.transpose([(e.value, e.low, e.high) for e in map(estimates.__getitem__, names)])
    rows, gaps = np.arange(len(names), dtype=float), np.full(len(names), np.nan)
    floor = np.nanmin([max(index.bounds[0], -0.1), *value, *exact.values()])
    ends = np.maximum(np.ravel([low, high, gaps], "F"), floor)
    traces = [
        line(ends, np.ravel([rows, rows, gaps], "F"), BLUE, "95% interval", width=4, hoverinfo="skip"),
        dots(value, rows, BLUE, "Estimate", size=13, hoverinfo="skip"),
    ]
    if exact:
        scores = [exact[name] for name in names]
        traces.append(dots(scores, rows, ORANGE, "Exact", size=13, symbol="diamond", hoverinfo="x"))

    def tick_texts(longest: int) -> list[str]:
        titles = zip(names, distinct_texts(names, longest), strict=True)
        return [f"<b>{title}</b><br>{with_interval(estimates[name])}" for name, title in titles]

    ticks = {
        "tickvals": rows,
        "ticktext": tick_texts(24),
        "wholetext": tick_texts(WHOLE_NAME),
        "zeroline": False,
    }
    return Panel(
        index_title(index),
        "; ".join(f"{name}: {with_interval(estimates[name])}" for name in names) + ".",
        traces,
        {
            "xaxis": axis("Score", padded(floor, 1)),
            "yaxis": axis("", (len(names) - 0.5, -0.5), **ticks),
            "showlegend": True,
            "margin": {"l": 10, "r": 12, "t": 30, "b": 28},
        },
        caption=f"The first {_MOST_ROWS} of {len(estimates):,} candidates."
        if len(estimates) > _MOST_ROWS
        else "",
        height=max(210, 90 + 44 * len(names)),
    )


def plan_panel(
    index: Index,
    sizes: Array,
    widths: Mapping[str, tuple[Array, Array]],
    wanted: float,
    needed: Mapping[str, int | None],
) -> Panel:
    """The half-width to expect against the number of answers, with the wanted one marked."""
    traces = [
        line(sizes[[0, -1]], [wanted] * 2, GREY, dash="dot", width=1.5, showlegend=False, hoverinfo="skip")
    ]
    for name, (answers, curve) in widths.items():
        (colour, dash), t = SAMPLE_STYLES[name], needed[name]
        traces += [
            line(answers, curve, colour, name.capitalize(), dash=dash),
            dots([t], [wanted], colour, size=13, showlegend=False, hoverinfo="skip"),
        ]
    traces.append(label(float(sizes[-1]), wanted, f"wanted: ±{wanted:.2f} ", "top left"))
    reached = "; ".join(f"{name}: {f'{t:,}' if t else 'too many'}" for name, t in needed.items())
    ticks = [t for t in (10, 30, 100, 300, 1_000, 10_000) if t <= sizes[-1]]
    return Panel(
        f"Margin of error for the {index.title}",
        f"The margin of error shrinks as answers come. Answers needed for ±{wanted:.2f}: {reached}.",
        traces,
        {
            "xaxis": axis(
                "Answers", np.log10(sizes[[0, -1]] * [0.9, 1.1]), type="log", tickvals=ticks, tickformat=","
            ),
            "yaxis": axis("", (0, 0.35), tickprefix="±"),
            "showlegend": True,
        },
        height=230,
    )
