"""Whether the number of clusters alone moves the scores, and with them the winner."""

from collections.abc import Sequence

import numpy as np

from cvicore.bias.likeness import grouped_by_order
from cvicore.bias.status import Bias
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import winners, winners_after_chance
from cvicore.formatting import listed, number
from cvicore.plots.curves import index_title
from cvicore.plots.panel import (
    GREEN,
    GREY,
    WHOLE_NAME,
    Panel,
    axis,
    distinct_texts,
    dots,
    faint,
    line,
    plot_text,
    series_look,
)
from cvicore.reports.chance_words import naming_model, scale_note
from cvicore.reports.document import Cell, Section, TextTable, Words, about, sentences
from cvicore.reports.focus import Focus
from cvicore.reports.sections.parts import MOST_ROWS, NONE, heading, named_axis, some_shown
from cvicore.reports.sections.ranks import ranks_under
from cvicore.reports.shown_indices import headline, plotted, shown_in_tables, under_each_index, with_leans

_INTRO = (
    "An index is biased when the number of clusters alone moves its score. The gap between a score and its chance "
    "level is what the clustering earned."
)
_FAVOURS = {Bias.NCinc: "more", Bias.NCdec: "fewer", Bias.NCneu: "neither", Bias.mixed: "both"}
_MOST_LINES = 10


def bias_section(evaluation: Evaluation, words: Words) -> Section:
    def panels_for(keys: Sequence[str]) -> list[Panel]:
        panels = [chance_panel(evaluation, key) for key in keys]
        if evaluation.has_ranks:
            panels.insert(0, index_panel(Focus.on(evaluation)))
        return [naming_model(evaluation, panel) for panel in panels]

    def tables() -> list[TextTable]:
        if evaluation.has_ranks:
            return [_index_table(evaluation).top(MOST_ROWS), _dataset_table(evaluation)]
        return [_bias_table(evaluation)]

    findings = about(words, "indices", "bias")
    return Section(
        "Bias", _INTRO, findings, lambda: panels_for(plotted(evaluation)), tables, panels_for=panels_for
    )


def by_order(evaluation: Evaluation) -> tuple[list[str], str]:
    """One index for each set that always puts clusterings in the same order, and a sentence that names the rest."""
    keys = dict.fromkeys([*headline(evaluation), *shown_in_tables(evaluation)])
    groups = grouped_by_order([evaluation.model.adjusted(evaluation.indices[key]) for key in keys])
    alike = [
        f"{first.symbol} for {listed([other.symbol for other in others], 9)}"
        for first, *others in groups
        if others
    ]
    sentence = f"Indices that rank alike are shown once: {'; '.join(alike)}." if alike else ""
    return [group[0].key for group in groups], sentence


def _bias_table(evaluation: Evaluation) -> TextTable:
    scores = evaluation.scores
    keys, alike = by_order(evaluation)
    bias, drift = evaluation.first.leaning(with_leans(evaluation))
    rows = []
    for key in keys:
        status = bias.get(key)
        ends = drift.scores.get(key) if drift else None
        before = winners(scores, key)
        after = winners_after_chance(scores, key)
        is_changed = bool(before and after and not set(before) & set(after))
        rows.append(
            [
                Cell(heading(evaluation, key)),
                Cell(_FAVOURS[status]) if status else NONE,
                Cell(" → ".join(map(number, ends))) if ends else NONE,
                Cell(listed(before, 2)) if before else NONE,
                Cell(listed(after, 2), "changed" if is_changed else "") if after else NONE,
            ]
        )
    span = " with {:,} and with {:,} clusters".format(*drift.clusters) if drift else ""
    caption = sentences(
        f"Whether each index favours more or fewer clusters on this truth, and the score of a random candidate{span}.",
        "“After chance” ranks by the share of the way from the chance level to perfect.",
        alike,
    )
    return TextTable(caption, ["Index", "Favours", "Random score", "Winner", "After chance"], rows)


def _index_table(evaluation: Evaluation) -> TextTable:
    rankings = {ranking.index.symbol: ranking for ranking in under_each_index(evaluation).values()}
    return ranks_under(evaluation, "under each index", rankings)


def _dataset_table(evaluation: Evaluation) -> TextTable:
    keys = evaluation.usual.unadjusted
    rows = []
    for title, data in evaluation.datasets.items():
        truth = data.truths[0]
        bias = data.leaning(with_leans(evaluation)).bias
        shape = f"{data.labelled:,}", f"{truth.clusters:,}", number(truth.q)
        leans = [Cell(_FAVOURS[status]) if status else NONE for status in map(bias.get, keys)]
        rows.append([Cell(title), *map(Cell, shape), *leans])
    return TextTable(
        "Whether each index favours more or fewer clusters among random candidates. q is the chance that two objects "
        "share a class.",
        ["Data set", "Objects", "Classes", "q", *(heading(evaluation, key) for key in keys)],
        rows,
    )


def chance_panel(evaluation: Evaluation, key: str) -> Panel:
    """Each entrant's score above its chance level, against its number of clusters."""
    index = evaluation.indices[key]
    names = [name for name in evaluation.scores.runs if evaluation.clusters_of(name)]
    clusters = np.array([evaluation.clusters_of(name) for name in names])
    scores = np.array(evaluation.scores.of(names, key))
    chance = np.array(evaluation.scores.of(names, key, "chance"))
    hover = [
        f"{plot_text(name, 200)}: {number(score)}, chance {number(level)}"
        for name, score, level in zip(names, scores, chance, strict=True)
    ]
    stems = np.column_stack([chance, scores, np.full(len(scores), np.nan)]).ravel()
    won = np.isin(names, winners(evaluation.scores, key))
    is_wide = len(clusters) > 0 and clusters.max() > 50 * clusters.min()
    leans = {data.leaning(with_leans(evaluation)).bias.get(key) for data in evaluation.datasets.values()}
    return Panel(
        index_title(index),
        f"{index.name} and its chance level against the number of clusters. The tables have the values.",
        [
            line(clusters.repeat(3), stems, faint(GREY, 0.5), width=1, hoverinfo="skip", showlegend=False),
            dots(clusters, chance, GREY, "Chance", symbol="x", size=8, hovertext=hover, hoverinfo="text"),
            dots(clusters, scores, GREEN, "Score", size=8, hovertext=hover, hoverinfo="text"),
            dots(clusters[won], scores[won], GREEN, "Best", size=16, symbol="star", hoverinfo="skip"),
        ],
        {"xaxis": axis("Clusters", type="log" if is_wide else "linear"), "yaxis": axis(), "showlegend": True},
        leans.pop() if len(leans) == 1 else None,
        sentences("Means over the data sets." if evaluation.has_ranks else "", scale_note(evaluation, [key])),
        height=290,
    )


def index_panel(focus: Focus) -> Panel:
    rankings = under_each_index(focus.evaluation)
    ranks = {
        key: {entrant.name: entrant.mean_rank for entrant in ranking.entrants}
        for key, ranking in rankings.items()
    }
    # Whoever is first under any index is shown.
    leaders = [ranking.names[0] for ranking in rankings.values()]
    order = [name for name, rank in next(iter(ranks.values())).items() if rank]
    shown = list(dict.fromkeys([*leaders, *order]))[:_MOST_LINES]
    names, traces = [name for name in order if name in shown], []
    for at, (name, text) in enumerate(zip(names, distinct_texts(names, 24), strict=True)):
        colour, symbol = series_look(at)
        marks = dots(
            range(len(ranks)),
            [by_name.get(name) for by_name in ranks.values()],
            colour,
            text,
            size=9,
            symbol=symbol,
            meta=plot_text(name, WHOLE_NAME),
        )
        traces.append(
            marks | {"mode": "lines+markers", "line": {"color": colour, "width": 2}, "hoverinfo": "y+name"}
        )
    rank = "Mean rank" if len(focus.evaluation.datasets) > 1 else "Rank"
    return Panel(
        f"{rank} under each index",
        f"{rank} of each one under {len(ranks)} indices. The table has the values.",
        traces,
        {
            "xaxis": named_axis([focus.evaluation.indices[key].symbol for key in ranks]),
            "yaxis": axis(f"{rank} (1 is best)", autorange="reversed", zeroline=False),
            "showlegend": True,
        },
        caption=sentences(
            "Where lines cross, the index changes the order.", some_shown(len(names), len(order))
        ),
        height=340,
    )
