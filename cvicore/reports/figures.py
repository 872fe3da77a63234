"""The charts of a comparison report."""

import math
from typing import Any

import numpy as np

from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.mistakes import Mistakes
from cvicore.formatting import number, percent
from cvicore.indices import INDICES
from cvicore.plots.curves import index_title
from cvicore.plots.panel import BLUE, GREEN, GREY, Panel, axis, distinct_texts, dots, faint, line, plot_text
from cvicore.reports.record import Record

_MOST_RANKED = 15
_SHADES = [[0, faint(BLUE, 0.03)], [0.02, faint(BLUE, 0.12)], [1, faint(BLUE, 0.75)]]


def _labelled(names: list[str], title: str = "", **more: Any) -> dict[str, object]:
    """An axis of positions with names on it, so that 1.1 and 1.10 stay apart."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": distinct_texts(names, 24)}
    return axis(title, showgrid=False, zeroline=False, **ticks, **more)


def interval_panel(report: Record, key: str, names: list[str]) -> Panel:
    """The best candidates in the given order, each with its interval."""
    index, names = INDICES[key], names[:_MOST_RANKED]
    traces = []
    for place, name in enumerate(names):
        each, colour = report.candidates[name], GREEN if name in report.winners[key] else GREY
        if interval := each.intervals.get(key):
            traces.append(line([interval.low, interval.high], [place, place], colour, hoverinfo="skip"))
        shape, hover = (
            "star" if colour == GREEN else "circle",
            f"{plot_text(name, 200)}: {number(each.score(key))}",
        )
        size = 14 if colour == GREEN else 8
        traces.append(
            dots(
                [each.score(key)], [place], colour, size=size, symbol=shape, hovertext=hover, hoverinfo="text"
            )
        )
    scores = ", ".join(f"{name} {number(report.candidates[name].score(key))}" for name in names[:3])
    return Panel(
        index.title,
        f"{index.name} with 95% intervals: {scores}.",
        traces,
        {"xaxis": axis("Score and 95% interval"), "yaxis": _labelled(names, limits=(len(names) - 0.4, -0.6))},
        caption=f"The best {len(names)} of {len(report.candidates):,}."
        if len(names) < len(report.candidates)
        else "",
        height=70 + 21 * len(names),
    )


def chance_panel(report: Record, key: str) -> Panel:
    """Each candidate's score above its chance level, against its number of clusters."""
    index, candidates = (
        INDICES[key],
        {name: each for name, each in report.candidates.items() if each.clusters},
    )
    clusters = np.array([each.clusters for each in candidates.values()])
    scores = np.array([each.score(key) for each in candidates.values()])
    chance = np.array([each.chance_level(key) for each in candidates.values()])
    hover = [
        f"{plot_text(name, 200)}: {number(score)}, chance {number(level)}"
        for name, score, level in zip(candidates, scores, chance, strict=True)
    ]
    stems = np.column_stack([chance, scores, np.full(len(scores), np.nan)]).ravel()
    won = np.array([name in report.winners[key] for name in candidates], bool)
    wide = len(clusters) > 0 and clusters.max() > 50 * clusters.min()
    return Panel(
        index_title(index),
        f"{index.name} and its chance level against the number of clusters. The table below has the values.",
        [
            line(clusters.repeat(3), stems, faint(GREY, 0.5), width=1, hoverinfo="skip", showlegend=False),
            dots(clusters, chance, GREY, "Chance", symbol="x", size=8, hovertext=hover, hoverinfo="text"),
            dots(clusters, scores, GREEN, "Score", size=8, hovertext=hover, hoverinfo="text"),
            dots(clusters[won], scores[won], GREEN, "Winner", size=16, symbol="star", hoverinfo="skip"),
        ],
        {"xaxis": axis("Clusters", type="log" if wide else "linear"), "yaxis": axis(), "showlegend": True},
        report.bias[key],
        height=290,
    )


def _heat_map(values: object, hover: list[list[str]], title: str) -> dict[str, object]:
    bar = {"thickness": 10, "outlinewidth": 0, "title": {"text": title, "side": "right"}}
    look = {"colorscale": _SHADES, "zmin": 0, "zmax": 1, "xgap": 1, "ygap": 1, "colorbar": bar}
    return {"type": "heatmap", "z": values, "hovertext": hover, "hoverinfo": "text", **look}


def mistakes_panel(name: str, mistakes: Mistakes) -> Panel:
    counts = np.array(mistakes.counts)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    hover = [
        [
            f"Class {plot_text(row)} in cluster {plot_text(column)}: {counts[i, j]:,} ({percent(shares[i, j])})"
            for j, column in enumerate(mistakes.clusters)
        ]
        for i, row in enumerate(mistakes.classes)
    ]
    written = {
        "text": [[f"{count:,}" if count else "" for count in row] for row in mistakes.counts],
        "texttemplate": "%{text}",
    }
    roomy = len(mistakes.clusters) * len(f"{counts.max():,}") <= 70
    return Panel(
        f"Where each class went in {name}",
        f"Heat map of true classes against the clusters of {name}. The tables below list splits and merges.",
        [_heat_map(shares, hover, "Share of the class") | (written if roomy else {})],
        {
            "xaxis": _labelled(mistakes.clusters, "Cluster"),
            "yaxis": _labelled(mistakes.classes, "True class", autorange="reversed"),
        },
        caption="Matched clusters come first, so a perfect candidate is one diagonal. In a large table, the "
        "classes with the most strays are shown and the rest are gathered.",
        height=170 + 20 * len(mistakes.classes),
    )


def agreement_panel(names: list[str], agreement: Agreement) -> Panel:
    values = [[math.nan if value is None else value for value in row] for row in agreement.matrix]
    hover = [
        [
            f"{plot_text(first, 200)} and {plot_text(second, 200)}: {number(value)}"
            for second, value in zip(names, row, strict=True)
        ]
        for first, row in zip(names, values, strict=True)
    ]
    ticks: dict[str, Any] = {"showticklabels": len(names) <= 40}
    return Panel(
        "Agreement between candidates",
        "Heat map of the adjusted Rand index between every two candidates. The table below has the values.",
        [_heat_map(values, hover, "ARI")],
        {"xaxis": _labelled(names, **ticks), "yaxis": _labelled(names, autorange="reversed", **ticks)},
        height=150 + 20 * min(len(names), 40),
    )
