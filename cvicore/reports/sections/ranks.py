"""Several data sets: the mean ranks, and the score on each."""

from collections.abc import Sequence
from dataclasses import replace

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.rank_tests import SIGNIFICANCE, cliques
from cvicore.evaluation.ranking import Ranking, best
from cvicore.formatting import counted, number
from cvicore.plots.curves import padded
from cvicore.plots.panel import GREY, Panel, Trace, axis, faint, line
from cvicore.reports.document import Cell, Section, TextTable, Words, sentences
from cvicore.reports.focus import Focus
from cvicore.reports.sections.parts import (
    MOST_ROWS,
    NONE,
    named_axis,
    number_cell,
    rank_cells,
    some_shown,
    standing_marks,
)
from cvicore.reports.truth_words import truth_names
from cvicore.reports.verdict import p_text, source_of_p, what_stands_for_a_method, with_spread

_MOST_DRAWN = 20
_BAR_HEIGHT = 0.45
_QUIET: Trace = {"hoverinfo": "skip", "showlegend": False}


def each_dataset_section(evaluation: Evaluation, words: Words) -> Section | None:
    return (
        Section("Each data set", tables=lambda: [dataset_table(evaluation)]) if evaluation.has_ranks else None
    )


def each_truth_section(evaluation: Evaluation, words: Words) -> Section | None:
    if len(evaluation.rankings) < 2:
        return None
    return Section("Each truth", tables=lambda: [truth_table(evaluation).top(MOST_ROWS)])


def rank_table(evaluation: Evaluation) -> TextTable:
    ranking = evaluation.rankings[0]
    ranks, symbol = rank_cells(ranking), ranking.index.symbol
    first, *others = truth_names(evaluation)
    of_truths = f"The numbers are for “{first}”, but to be ruled out takes every truth." if others else ""
    rows = [
        [
            Cell(entrant.name),
            ranks[entrant.name],
            number_cell(entrant.mean_score),
            Cell(f"{entrant.firsts:,}"),
            Cell(p_text(ranking.p_values[0][place])) if 0 < place < len(ranking.p_values) else NONE,
            Cell("no" if entrant.name in evaluation.contenders else "yes"),
        ]
        for place, entrant in enumerate(ranking.entrants)
    ]
    return TextTable(
        sentences(
            f"Ranks by {symbol}, where 1 is best. p is against the first.", source_of_p(ranking), of_truths
        ),
        [evaluation.competing.title(), "Mean rank", f"Mean {symbol}", "Firsts", "p", "Ruled out"],
        rows,
    )


def dataset_table(evaluation: Evaluation) -> TextTable:
    """The table for a paper: a row for each data set."""
    ranking = evaluation.rankings[0]
    index = ranking.index
    are_methods = evaluation.competing == "method"
    rows = []
    for title, picks in ranking.picks.items():
        scores = evaluation.datasets[title].scores[0]
        firsts = best({name: index.sign * pick.score for name, pick in picks.items()})
        cells = {}
        for name, pick in picks.items():
            if pick.draws:  # No one setting stands for it.
                cells[name] = Cell(number(pick.score), best=name in firsts)
            else:
                setting = pick.setting[1] if are_methods else ""
                cells[name] = Cell(with_spread(scores.of(pick.runs, index.key)), setting, name in firsts)
        rows.append([Cell(title), *(cells.get(name, NONE) for name in ranking.names)])
    rows.append([Cell("Mean rank"), *rank_cells(ranking).values()])

    every_pick = [pick for picks in ranking.picks.values() for pick in picks.values()]
    caption = f"{index.title} on each data set"
    if any(len(pick.runs) > 1 for pick in every_pick):
        caption += ", as mean ± standard deviation over runs"
    if are_methods and any(pick.setting[1] for pick in every_pick):
        caption += f". Each method has {what_stands_for_a_method(evaluation)}. A setting is given in brackets"
    return TextTable(f"{caption}. ★ marks the best.", ["Data set", *ranking.names], rows)


def ranks_under(evaluation: Evaluation, caption: str, rankings: dict[str, Ranking]) -> TextTable:
    columns = [*map(rank_cells, rankings.values())]
    rows = [
        [Cell(name), *(column.get(name, NONE) for column in columns)] for name in evaluation.rankings[0].names
    ]
    rank = "Mean rank" if len(evaluation.datasets) > 1 else "Rank"
    return TextTable(f"{rank} {caption}. ★ marks the first.", [evaluation.competing.title(), *rankings], rows)


def truth_table(evaluation: Evaluation) -> TextTable:
    rankings = dict(zip(truth_names(evaluation), evaluation.rankings, strict=True))
    if evaluation.has_ranks:
        return ranks_under(evaluation, "against each truth", rankings)
    columns = []
    for ranking in rankings.values():
        scores = {entrant.name: entrant.mean_score for entrant in ranking.entrants}
        firsts = ranking.firsts
        columns.append(
            {name: replace(number_cell(score), best=name in firsts) for name, score in scores.items()}
        )
    rows = [[Cell(name), *(column[name] for column in columns)] for name in evaluation.rankings[0].names]
    caption = f"{evaluation.index.symbol} against each truth. ★ marks the best."
    return TextTable(caption, [evaluation.competing.title(), *rankings], rows)


def rank_panel(focus: Focus) -> Panel:
    ranking = focus.evaluation.rankings[focus.level]
    everyone = {entrant.name: entrant.mean_rank for entrant in ranking.entrants if entrant.mean_rank}
    ranks = dict(list(everyone.items())[:_MOST_DRAWN])
    p_values = [row[: len(ranks)] for row in ranking.p_values[: len(ranks)]]
    joined = cliques(ranking.friedman, p_values)
    top = -0.8 - _BAR_HEIGHT * len(joined)
    stems = [
        line([rank, rank], [top, row], faint(GREY, 0.6), width=1, **_QUIET)
        for row, rank in enumerate(ranks.values())
    ]
    marks = standing_marks(ranks, best({name: -rank for name, rank in ranks.items()}), focus.contenders)
    worst = max([*ranks.values(), len(ranks), 2])
    leaders = ", ".join(f"{name} {rank:.2f}" for name, rank in list(ranks.items())[:5])
    return Panel(
        f"Mean rank by {ranking.index.symbol} on {counted(len(ranking.datasets), 'data set')}{focus.against_truth}",
        f"Mean ranks, where 1 is best: {leaders}.",
        [*stems, *marks, *_bars(joined, list(ranks.values()), top)],
        {
            "xaxis": axis("Mean rank (1 is best)", padded(1, worst)),
            "yaxis": named_axis(list(ranks), limits=(len(ranks) - 0.4, top)),
            "showlegend": True,
        },
        caption=sentences(
            f"A bar joins the dots of those that cannot be told apart, as p is {SIGNIFICANCE} or more.",
            source_of_p(ranking),
            "" if ranking.friedman is None else f"Friedman's p = {p_text(ranking.friedman)}.",
            some_shown(len(ranks), len(everyone)),
        ),
        height=130 + round((24 if len(ranks) > 8 else 30) * (len(ranks) + _BAR_HEIGHT * len(joined))),
    )


def _bars(joined: Sequence[Sequence[int]], ranks: Sequence[float], top: float) -> list[Trace]:
    look: Trace = {"mode": "lines+markers", "marker": {"color": GREY, "size": 8}, "hoverinfo": "skip"}
    bars = []
    for at, members in enumerate(joined):
        across = [ranks[member] for member in members]
        up = [top + _BAR_HEIGHT * (at + 1)] * len(members)
        bars.append(line(across, up, GREY, "Cannot be told apart", showlegend=at == 0, **look))
    return bars
