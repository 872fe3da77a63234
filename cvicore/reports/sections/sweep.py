"""The charts of what changes along a method's settings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cvicore.evaluation.mistakes import SPLIT_BELOW
from cvicore.evaluation.ranking import Setting, merits_of, ranked, winners
from cvicore.evaluation.scores import mean
from cvicore.evaluation.sweeps import FATES
from cvicore.formatting import mean_count, number, percent
from cvicore.labelings.dataset import setting_name, setting_value
from cvicore.plots.panel import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    WHOLE_NAME,
    Panel,
    Trace,
    axis,
    band,
    distinct_texts,
    dots,
    faint,
    line,
    plot_text,
    series_look,
)
from cvicore.reading.proposing.run_names import parameter_in
from cvicore.reports.chance_words import scale_note
from cvicore.reports.document import Cell, TextTable, sentences
from cvicore.reports.focus import Focus, methods_in_order
from cvicore.reports.sections.parts import named_axis, number_cell, some_shown
from cvicore.reports.verdict import with_spread

_MOST_METHODS = 8
_FATE_COLOURS = (
    faint(GREEN, 0.2),
    faint(ORANGE, 0.6),
    faint(BLUE, 0.55),
    faint(PURPLE, 0.65),
    faint(GREY, 0.55),
)
_FATE_LETTERS = dict(zip(FATES, ("", "M", "S", "SM", "U"), strict=True))


def settings_table(focus: Focus) -> TextTable:
    """Every setting on one of several data sets."""
    data, scores = focus.data, focus.setting_scores
    settings = {setting_name(*setting): setting for setting in data.settings}
    is_repeated = len(data.runs) > len(data.settings)
    firsts = winners(scores, focus.key)
    rows = []
    for name in ranked(merits_of(scores, focus.key)):
        values = scores.of_runs(name, focus.key)
        row = [
            Cell(name),
            Cell(mean_count(data.clusters(settings[name]))),
            Cell(with_spread(values), best=name in firsts),
        ]
        if is_repeated:
            row += [Cell(f"{len(values):,}"), number_cell(data.stability(settings[name]))]
        rows.append(row)
    caption = f"Settings{focus.where}, best first."
    headers = ["Setting", "Clusters", focus.index.symbol]
    if is_repeated:
        caption += f" Stability is the mean {focus.evaluation.between_runs} between runs."
        headers += ["Runs", "Stability"]
    return TextTable(sentences(caption, scale_note(focus.evaluation, [focus.key])), headers, rows)


def _setting_axis(focus: Focus) -> tuple[list[float], dict[str, Any]]:
    """To scale if each setting is one number, and otherwise in equal steps."""
    settings = focus.settings
    values = [value for _, setting in settings if (value := setting_value(setting)) is not None]
    if len({*values}) < max(len(settings), 2):
        return [*map(float, range(len(settings)))], named_axis(
            [setting or method for method, setting in settings], "Setting"
        )
    parameter = parameter_in(focus.data.settings[settings[-1]][0], values[-1])
    return values, _scaled_axis(plot_text(parameter) or "Setting", values)


def _scaled_axis(title: str, values: Sequence[float]) -> dict[str, Any]:
    return axis(title, type="log" if max(values) > 50 * min(values) > 0 else "linear", zeroline=False)


def _curve(
    x: Sequence[float], runs: Sequence[list[float]], hover: list[str], name: str, position: int = 0
) -> list[Trace]:
    """The mean over runs, in a band from the lowest to the highest."""
    colour, symbol = series_look(position)
    finite = {at: [value for value in values if np.isfinite(value)] for at, values in enumerate(runs)}
    spanned = {at: values for at, values in finite.items() if values}
    means = dots(x, [*map(mean, runs)], colour, name, symbol=symbol, hovertext=hover, hoverinfo="text")
    means |= {"mode": "lines+markers", "line": {"color": colour, "width": 2}}
    if all(len(values) < 2 for values in spanned.values()):
        return [means]
    return [
        band([x[at] for at in spanned], [*map(min, spanned.values())], [*map(max, spanned.values())], colour),
        means,
    ]


def _scores(focus: Focus, settings: Sequence[Setting]) -> tuple[list[list[float]], list[float], list[str]]:
    """Each setting's scores, its chance level and its hover text."""
    runs = [focus.data.settings[setting] for setting in settings]
    values = [focus.scores.of(names, focus.key) for names in runs]
    hover = [
        f"{plot_text(setting_name(*setting), 200)}: {number(mean(of_runs))}, "
        f"{mean_count(focus.data.clusters(setting))} clusters"
        for setting, of_runs in zip(settings, values, strict=True)
    ]
    return values, [mean(focus.scores.of(names, focus.key, "chance")) for names in runs], hover


def _with_true_r(traces: list[Trace], at: float | None, text: str) -> list[Trace]:
    if at is None:
        return traces
    heights = [value for trace in traces for value in trace["y"] if np.isfinite(value)] or [0]
    mark = line([at, at], [min(heights), max(heights)], GREY, text, dash="dot", width=1.5, hoverinfo="skip")
    return [*traces, mark]


def _band_note(focus: Focus, settings: Sequence[Setting]) -> str:
    return (
        "The band spans the runs."
        if any(len(focus.data.settings[setting]) > 1 for setting in settings)
        else ""
    )


def sweep_panel(focus: Focus) -> Panel:
    index, r = focus.index, focus.data.truths[focus.level].clusters
    (x, xaxis), (values, chance, hover) = _setting_axis(focus), _scores(focus, focus.settings)
    gaps = np.array([*map(focus.data.clusters, focus.settings)]) - r
    nearest = int(np.abs(gaps).argmin())
    traces = [
        *_curve(x, values, hover, "Mean"),
        line(x, chance, GREY, "Chance", dash="dash", width=1.5, hoverinfo="y+name"),
    ]
    reached = gaps.min() <= 0 <= gaps.max()
    return Panel(
        f"{index.symbol} along the sweep of {focus.method}{focus.where}",
        f"Mean {index.name} against the setting, with its chance level.",
        _with_true_r(
            traces,
            x[nearest] if reached else None,
            f"{'Nearest the true' if gaps[nearest] else 'True'} r = {r:,}",
        ),
        {"xaxis": xaxis, "yaxis": axis(index.symbol), "showlegend": True},
        caption=sentences(
            _band_note(focus, focus.settings), "" if reached else f"No setting reaches the true r = {r:,}."
        ),
        height=320,
    )


def cluster_panel(focus: Focus) -> Panel:
    data, index = focus.data, focus.index
    everyone = methods_in_order(focus.evaluation, data)
    methods = list(dict.fromkeys([focus.method, *everyone]))[:_MOST_METHODS]
    r = data.truths[focus.level].clusters
    traces, levels = [], dict[float, list[float]]()
    methods = [method for method in everyone if method in methods]
    for at, (method, text) in enumerate(zip(methods, distinct_texts(methods, 24), strict=True)):
        settings = sorted((setting for setting in data.settings if setting[0] == method), key=data.clusters)
        x, (values, chance, hover) = [*map(data.clusters, settings)], _scores(focus, settings)
        traces += _curve(x, values, hover, text, at)
        traces[-1]["meta"] = plot_text(method, WHOLE_NAME)
        for clusters, level in zip(x, chance, strict=True):
            levels.setdefault(clusters, []).append(level)
    x = sorted(levels)
    traces.append(
        line(x, [mean(levels[at]) for at in x], GREY, "Chance", dash="dash", width=1.5, hoverinfo="y+name")
    )
    some = f"Shown: {len(methods)} of {len(everyone):,} methods." if len(methods) < len(everyone) else ""
    return Panel(
        f"{index.symbol} against the number of clusters{focus.where}",
        f"Mean {index.name} of each method against its number of clusters, with the chance level and the true number.",
        _with_true_r(traces, r, f"True r = {r:,}"),
        {"xaxis": _scaled_axis("Clusters", [*x, r]), "yaxis": axis(index.symbol), "showlegend": True},
        caption=sentences(_band_note(focus, list(data.settings)), some),
        height=320,
    )


def stability_panel(focus: Focus) -> Panel:
    data, (x, xaxis) = focus.data, _setting_axis(focus)
    values = [[data.sibling_agreement[run] for run in data.settings[setting]] for setting in focus.settings]
    hover = [
        f"{plot_text(setting_name(*setting), 200)}: {number(data.stability(setting))}"
        for setting in focus.settings
    ]
    return Panel(
        f"How well the runs of {focus.method} agree{focus.on_dataset}",
        f"Mean {focus.evaluation.between_runs} between the runs of each setting.",
        _curve(x, values, hover, "Mean"),
        {"xaxis": xaxis, "yaxis": axis(f"{focus.evaluation.between_runs} between runs")},
        caption="At 1, every seed gives the same clustering. The band spans the runs."
        if any(len(of_runs) > 1 for of_runs in values)
        else "This method has one run for each setting.",
        height=300,
    )


def class_panel(focus: Focus) -> Panel:
    sweep, truth = focus.data.sweeps[focus.method], focus.data.truths[focus.level]
    class_map = sweep.classes[truth.name]
    hover = [
        [
            f"{plot_text(name)} at {plot_text(setting)}: {fate} in {percent(share)} of runs"
            for setting, fate, share in zip(sweep.settings, fates, shares, strict=True)
        ]
        for name, fates, shares in zip(class_map.classes, class_map.fates, class_map.shares, strict=True)
    ]
    steps = [[(at + end) / len(FATES), colour] for at, colour in enumerate(_FATE_COLOURS) for end in (0, 1)]
    legend = {
        "tickvals": list(range(len(FATES))),
        "ticktext": [f"{fate} {_FATE_LETTERS[fate]}".strip() for fate in FATES],
    }
    heat = {
        "type": "heatmap",
        "z": [[FATES.index(fate) for fate in row] for row in class_map.fates],
        "text": [[_FATE_LETTERS[fate] for fate in row] for row in class_map.fates],
        "texttemplate": "%{text}" if len(sweep.settings) <= 30 else "",
        "textfont": {"color": INK},
        "hovertext": hover,
        "hoverinfo": "text",
        "colorscale": steps,
        "colorbar": legend | {"thickness": 14, "outlinewidth": 0, "len": 130, "lenmode": "pixels"},
    } | {"zmin": -0.5, "zmax": len(FATES) - 0.5, "xgap": 1, "ygap": 1}
    return Panel(
        f"Each class along the sweep of {focus.method}{focus.where}",
        "Map of the true classes against the settings: where each is recovered, merged or split.",
        [heat],
        {
            "xaxis": named_axis([setting or focus.method for setting in sweep.settings], "Setting"),
            "yaxis": named_axis(class_map.classes, "True class", autorange="reversed"),
        },
        caption=sentences(
            f"What happens to a class in most runs. Split: no cluster holds {percent(SPLIT_BELOW)} of it. "
            "Merged: it shares its cluster with most of another.",
            some_shown(len(class_map.classes), truth.clusters, "largest"),
        ),
        height=max(90 + 22 * len(class_map.classes), 240),
    )
