"""Is the lead real? Intervals on one data set, and tests between every two entrants on several."""

from collections.abc import Iterable
from dataclasses import replace

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.rank_tests import differ
from cvicore.evaluation.ranking import ranked
from cvicore.formatting import number
from cvicore.plots.panel import GREEN, GREY, ORANGE, Panel, axis, dots, line
from cvicore.reports.chance_words import naming_model
from cvicore.reports.document import Cell, Section, TextTable, Words, about, remarks, sentences
from cvicore.reports.focus import Focus
from cvicore.reports.sections.parts import NONE, heading, named_axis, some_shown
from cvicore.reports.sections.scores import standing_panel
from cvicore.reports.shown_indices import WITH_ALL_INTERVALS, headline
from cvicore.reports.verdict import p_text, source_of_p

INTERVAL_MEANING = (
    "An interval shows how far the score could move on another sample of as many objects from the same source, "
    "labelled in the same way, and in new groups if they come in groups. It covers running the clustering again only "
    "where there are several runs, and it does not cover errors in the truth. A candidate is ruled out only if the "
    "winner's lead over it is clear, allowing for how many were tried."
)
_TEST_MEANING = (
    "A small p says that a difference this steady would rarely come from the luck of which data sets were chosen. "
    "A method is ruled out only if its p against the first is below 0.05."
)
_MOST_PAIRED = 20


def lead_section(evaluation: Evaluation, words: Words) -> Section:
    findings = about(words, "lead", "intervals") + remarks(words, "ranks")

    def panels() -> list[Panel]:
        shown = [group_panel(evaluation)] if has_group_leads(evaluation) else []
        other = evaluation.usual.second_opinion(evaluation.index.key)
        if evaluation.has_ranks or other not in evaluation.keys or not _with_intervals(evaluation, [other]):
            return shown
        return [
            *shown,
            naming_model(evaluation, standing_panel(replace(Focus.on(evaluation), key=other), True)),
        ]

    if evaluation.has_ranks:
        return Section("Is the lead real?", _TEST_MEANING, findings, panels, lambda: _pair_tables(evaluation))
    return Section(
        "Is the lead real?", INTERVAL_MEANING, findings, panels, lambda: _interval_tables(evaluation)
    )


def _with_intervals(evaluation: Evaluation, keys: Iterable[str]) -> list[str]:
    scores = evaluation.scores
    return [
        key for key in keys if any(scores.interval(name, key) for name in scores.runs[:WITH_ALL_INTERVALS])
    ]


def _interval_tables(evaluation: Evaluation) -> list[TextTable]:
    scores = evaluation.scores
    keys = _with_intervals(evaluation, headline(evaluation))
    if not keys:
        return []
    rows = []
    for name in scores.runs[:WITH_ALL_INTERVALS]:
        intervals = (scores.interval(name, key) for key in keys)
        rows.append(
            [Cell(name), *(Cell(" to ".join(map(number, ends)) if ends else "none") for ends in intervals)]
        )
    headers = [evaluation.competing.title(), *(heading(evaluation, key) for key in keys)]
    return [TextTable(sentences("95% intervals.", some_shown(len(rows), len(scores.runs))), headers, rows)]


def _pair_tables(evaluation: Evaluation) -> list[TextTable]:
    ranking = evaluation.rankings[0]
    names = ranking.names[: min(len(ranking.p_values), _MOST_PAIRED)]
    if len(names) < 2:
        return []
    rows = []
    for place, name in enumerate(names):
        cells = [
            Cell(p_text(p), best=differ(ranking.friedman, p)) for p in ranking.p_values[place][: len(names)]
        ]
        cells[place] = NONE
        rows.append([Cell(name), *cells])
    caption = f"p for every two of the leaders. ★ marks those that differ. {source_of_p(ranking)}"
    return [TextTable(caption, [evaluation.competing.title(), *names], rows)]


def has_group_leads(evaluation: Evaluation) -> bool:
    groups = evaluation.rankings[0].groups if evaluation.rankings else None
    return groups is not None and any(lead is not None for lead in groups.leads.values())


def group_panel(evaluation: Evaluation) -> Panel:
    """The first entrant's lead over the runner-up, within each group."""
    ranking = evaluation.rankings[0]
    groups, first, symbol = ranking.groups, ranking.names[0], ranking.index.symbol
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
