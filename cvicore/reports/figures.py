"""The charts of a comparison."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.mistakes import UNASSIGNED, Mistakes
from cvicore.evaluation.ranking import ranked, winners
from cvicore.evaluation.usual_indices import ARI
from cvicore.formatting import counted, number, percent, quoted
from cvicore.indices import INDICES, get_index
from cvicore.labels import Array
from cvicore.plots.curves import index_title
from cvicore.plots.panel import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    WHOLE_NAME,
    Panel,
    Trace,
    axis,
    distinct_texts,
    dots,
    faint,
    line,
    plot_text,
)
from cvicore.reading.lookup import find
from cvicore.reports.chance_words import naming_model, scale_note
from cvicore.reports.document import sentences
from cvicore.reports.shown_indices import in_usual_order
from cvicore.reports.truth_words import ceiling, truth_names

_MOST_RANKED = 15
_STANDINGS = {
    "Best": (GREEN, "star", 15),
    "Not ruled out": (BLUE, "diamond", 11),
    "Others": (GREY, "circle", 8),
}
_SHADES = [[0, faint(BLUE, 0.03)], [0.02, faint(BLUE, 0.12)], [1, faint(BLUE, 0.75)]]


def comparison_charts(evaluation: Evaluation) -> dict[str, Callable[..., Panel]]:
    def agreement(*about: str) -> Panel:
        if about:
            raise InputError(f"This figure is about all candidates, not {quoted(about)}.")
        return agreement_panel(evaluation)

    def intervals(*about: str) -> Panel:
        return interval_panel(
            evaluation, get_index(_one("index", about, str(evaluation.decider)), any_kind=True).key
        )

    def chance(*about: str) -> Panel:
        return chance_panel(
            evaluation, get_index(_one("index", about, evaluation.usual.plotted[0]), any_kind=True).key
        )

    def mistakes(*about: str) -> Panel:
        name = find(
            _one("candidate", about, evaluation.rankings[0].names[0]), evaluation.first.runs, "figure"
        )
        its_mistakes = evaluation.first.mistakes(name)
        if its_mistakes is None:
            raise InputError(f"“{name}” has too few objects to draw.")
        return mistakes_panel(name, its_mistakes)

    if evaluation.agreement:
        return {"agreement": agreement}
    charts: dict[str, Callable[..., Panel]] = {"intervals": intervals, "chance": chance, "mistakes": mistakes}
    if has_group_leads(evaluation):
        charts["groups"] = lambda *_: group_panel(evaluation)
    return charts


def _one(what: str, about: Sequence[str], default: str) -> str:
    if len(about) > 1:
        raise InputError(f"This figure is about one {what}, not {quoted(about)}.")
    return about[0] if about else default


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


def interval_panel(evaluation: Evaluation, key: str) -> Panel:
    """The best candidates in order, each with its interval."""
    index, scores, ranking = INDICES[key], evaluation.first.scores[0], evaluation.rankings[0]
    names, truths, traces = ranking.names[:_MOST_RANKED], truth_names(evaluation), []
    values = {name: scores[name, key, "value"] for name in names}
    for row, name in enumerate(names):
        ends = scores.interval(name, key)
        if ends:
            traces.append(line(ends, [row, row], GREY, hoverinfo="skip", showlegend=False))
    traces += standing_marks(
        values, winners(scores, key), evaluation.contenders if key == ranking.key else []
    )
    if key == ARI:
        traces += ceiling_line(evaluation, len(names))
    panel = Panel(
        f"{index.title}, against {truths[0]}" if len(truths) > 1 else index.title,
        f"{index.name} with 95% intervals: {', '.join(f'{name} {number(values[name])}' for name in names[:3])}.",
        traces,
        {
            "xaxis": axis("Score and 95% interval"),
            "yaxis": named_axis(names, limits=(len(names) - 0.4, -0.6)),
            "showlegend": len(names) > 1 or len(truths) > 1,
        },
        caption=sentences(some_shown(len(names), len(ranking.names)), scale_note(evaluation, [key])),
        height=95 + 19 * len(names),
    )
    return naming_model(evaluation, panel)


def ceiling_line(evaluation: Evaluation, rows: int) -> list[Trace]:
    """Across a chart of ARI, if the annotators' agreement gives one."""
    most = ceiling(evaluation)
    if most is None:
        return []
    hover = f"A perfect clustering gets about {most:.2f} at most"
    # Unseen markers keep the line off the chart's edge.
    look: Trace = {"mode": "lines+markers", "marker": {"opacity": 0}, "hovertext": hover, "hoverinfo": "text"}
    return [line([most, most], [-0.6, rows - 0.4], ORANGE, "Ceiling", dash="dash", **look)]


def has_group_leads(evaluation: Evaluation) -> bool:
    groups = evaluation.rankings[0].groups if evaluation.rankings else None
    return groups is not None and any(lead is not None for lead in groups.leads.values())


def group_panel(evaluation: Evaluation) -> Panel:
    """The first entrant's lead over the runner-up, within each group."""
    ranking = evaluation.rankings[0]
    groups, first, symbol = ranking.groups, ranking.names[0], INDICES[ranking.key].symbol
    assert groups
    leads = {group: lead for group, lead in groups.leads.items() if lead is not None}
    names, ahead = ranked(leads), sum(lead > 0 for lead in leads.values())
    traces = [line([0, 0], [-0.6, len(names) - 0.4], GREY, width=1.5, hoverinfo="skip", showlegend=False)]
    for title, colour, mark, is_ahead in (
        ("Ahead", GREEN, "circle", True),
        ("Not ahead", ORANGE, "x", False),
    ):
        rows = [row for row, name in enumerate(names) if (leads[name] > 0) == is_ahead]
        traces.append(
            dots(
                [leads[names[row]] for row in rows], rows, colour, title, size=10, symbol=mark, hoverinfo="x"
            )
        )
    counts = f"{first} is ahead in {ahead:,} of {len(names):,}."
    if len(leads) < len(groups.leads):
        counts += f" In {len(groups.leads) - len(leads):,} more no lead can be measured, as when they hold one class."
    return Panel(
        f"The lead of {first} over {groups.runner_up} in each “{groups.column}”",
        counts,
        traces,
        {
            "xaxis": axis(f"Lead in {symbol}"),
            "yaxis": named_axis(names, limits=(len(names) - 0.4, -0.6)),
            "showlegend": True,
        },
        caption=sentences(counts, some_shown(len(groups.leads), groups.count, "largest")),
        height=110 + 19 * len(names),
    )


def chance_panel(evaluation: Evaluation, key: str) -> Panel:
    """Each candidate's score above its chance level, against its number of clusters."""
    index, data = INDICES[key], evaluation.first
    names = [name for name, run in data.runs.items() if run.clusters]
    clusters = np.array([data.runs[name].clusters for name in names])
    scores = np.array(data.scores[0].of(names, key))
    chance = np.array(data.scores[0].of(names, key, "chance"))
    hover = [
        f"{plot_text(name, 200)}: {number(score)}, chance {number(level)}"
        for name, score, level in zip(names, scores, chance, strict=True)
    ]
    stems = np.column_stack([chance, scores, np.full(len(scores), np.nan)]).ravel()
    won = np.isin(names, winners(data.scores[0], key))
    wide = len(clusters) > 0 and clusters.max() > 50 * clusters.min()
    panel = Panel(
        index_title(index),
        f"{index.name} and its chance level against the number of clusters. The table below has the values.",
        [
            line(clusters.repeat(3), stems, faint(GREY, 0.5), width=1, hoverinfo="skip", showlegend=False),
            dots(clusters, chance, GREY, "Chance", symbol="x", size=8, hovertext=hover, hoverinfo="text"),
            dots(clusters, scores, GREEN, "Score", size=8, hovertext=hover, hoverinfo="text"),
            dots(clusters[won], scores[won], GREEN, "Winner", size=16, symbol="star", hoverinfo="skip"),
        ],
        {"xaxis": axis("Clusters", type="log" if wide else "linear"), "yaxis": axis(), "showlegend": True},
        data.leaning(in_usual_order(evaluation)).bias[key],
        scale_note(evaluation, [key]),
        height=290,
    )
    return naming_model(evaluation, panel)


def heat_map(values: object, hover: list[list[str]], title: str) -> dict[str, object]:
    bar = {"thickness": 10, "outlinewidth": 0, "title": {"text": title, "side": "right"}}
    look = {"colorscale": _SHADES, "zmin": 0, "zmax": 1, "xgap": 1, "ygap": 1, "colorbar": bar}
    return {"type": "heatmap", "z": values, "hovertext": hover, "hoverinfo": "text", **look}


def _side_by_side(mistakes: Mistakes) -> Mistakes:
    """Classes that share their main cluster become neighbours, and so do the clusters that divide a class."""
    counts = np.array(mistakes.counts)
    # What was gathered into a last row or column stays last.
    height, width = len(mistakes.classes), len(mistakes.clusters)
    rows = [*np.argsort(counts[:height].argmax(axis=1), kind="stable"), *range(height, len(counts))]
    main_rows = counts[rows].argmax(axis=0)[:width]
    columns = [*np.lexsort((-counts.max(axis=0)[:width], main_rows)), *range(width, counts.shape[1])]
    return replace(
        mistakes,
        classes=[mistakes.classes[row] for row in rows[:height]],
        clusters=[mistakes.clusters[column] for column in columns[:width]],
        counts=counts[np.ix_(rows, columns)].tolist(),
    )


def axis_labels(mistakes: Mistakes) -> tuple[list[str], list[str]]:
    """For the rows and columns of its counts."""
    classes, clusters = list(mistakes.classes), list(mistakes.clusters)
    if mistakes.other_classes:
        classes.append(f"({counted(mistakes.other_classes, 'other class')})")
    if mistakes.other_clusters:
        clusters.append(f"({counted(mistakes.other_clusters, 'other cluster')})")
    return classes, clusters


def objects_in_cell(mistakes: Mistakes, objects: pd.DataFrame, row: int, column: int) -> tuple[str, Array]:
    """For a place in the heat map: the cell in words, and which objects are in it."""
    mistakes = _side_by_side(mistakes)
    (classes, clusters), is_inside = axis_labels(mistakes), objects["truth"].notna().to_numpy()
    for labels, shown, place in (
        (objects["truth"], mistakes.classes, row),
        (objects["cluster"].where(objects["name"] != UNASSIGNED, UNASSIGNED), mistakes.clusters, column),
    ):
        wanted, (codes, texts) = {*shown[place : place + 1]}, labels.factorize()
        members = [{*text.split(";")} if mistakes.matches else {text} for text in texts]
        fits = [bool(own & wanted if wanted else own - {*shown}) for own in members]
        is_inside = is_inside & np.append(fits, False)[codes]
    return f"of the class {quoted([classes[row]])} in the cluster {quoted([clusters[column]])}", is_inside


def mistakes_panel(name: str, mistakes: Mistakes) -> Panel:
    mistakes = _side_by_side(mistakes)
    counts, (classes, clusters) = np.array(mistakes.counts), axis_labels(mistakes)
    gathered = "The classes with the most strays are shown, and the rest are gathered."
    sizes = [
        mistakes.class_sizes.get(label, total)
        for label, total in zip(classes, counts.sum(axis=1), strict=True)
    ]
    shares = counts / np.maximum(sizes, 1)[:, None]
    hover = [
        [
            f"Class {plot_text(row)} in cluster {plot_text(column)}: {counts[i, j]:,} ({percent(shares[i, j])})"
            for j, column in enumerate(clusters)
        ]
        for i, row in enumerate(classes)
    ]
    written = {
        "text": [[f"{count:,}" if count else "" for count in row] for row in mistakes.counts],
        "texttemplate": "%{text}",
        "textfont": {"color": INK},
    }
    roomy = len(clusters) * len(f"{counts.max():,}") <= 70
    return Panel(
        f"Where each class went in {name}",
        f"Heat map of true classes against the clusters of {name}. The tables below have the details.",
        [heat_map(shares, hover, "Share of the class") | (written if roomy else {})],
        {
            "xaxis": named_axis(clusters, "Cluster"),
            "yaxis": named_axis(classes, "True class", autorange="reversed"),
        },
        caption=sentences(
            "An object counts in each of its classes and clusters."
            if mistakes.matches
            else "A perfect candidate is one diagonal. Merged classes and the parts of a split one are neighbours.",
            gathered if mistakes.other_classes or mistakes.other_clusters else "",
        ),
        height=170 + 20 * len(classes),
    )


def agreement_panel(evaluation: Evaluation) -> Panel:
    names, agreement = list(evaluation.first.runs), evaluation.agreement
    assert agreement
    values = [[math.nan if value is None else value for value in row] for row in agreement.matrix]
    hover = [
        [
            f"{plot_text(first, 200)} and {plot_text(second, 200)}: {number(value)}"
            for second, value in zip(names, row, strict=True)
        ]
        for first, row in zip(names, values, strict=True)
    ]
    ticks: dict[str, Any] = {"showticklabels": len(names) <= 40}
    panel = Panel(
        "Agreement between candidates",
        f"Heat map of {evaluation.between_runs} between every two candidates. The table below has the values.",
        [heat_map(values, hover, evaluation.between_runs)],
        {"xaxis": named_axis(names, **ticks), "yaxis": named_axis(names, autorange="reversed", **ticks)},
        height=150 + 20 * min(len(names), 40),
    )
    return naming_model(evaluation, panel)
