"""The charts of who comes first."""

from cvicore.evaluation.rank_tests import SIGNIFICANCE, cliques
from cvicore.evaluation.ranking import best, ranked
from cvicore.evaluation.scores import mean
from cvicore.evaluation.usual_indices import ARI
from cvicore.formatting import counted, number
from cvicore.indices import INDICES
from cvicore.labelings.dataset import setting_name
from cvicore.plots.curves import padded
from cvicore.plots.panel import (
    GREY,
    WHOLE_NAME,
    Panel,
    Trace,
    axis,
    distinct_texts,
    dots,
    faint,
    line,
    plot_text,
    series_look,
)
from cvicore.reports.document import sentences
from cvicore.reports.figures import ceiling_line, named_axis, some_shown, standing_marks
from cvicore.reports.focus import Focus
from cvicore.reports.shown_indices import under_each_index
from cvicore.reports.verdict import p_text, source_of_p

_MOST_ROWS, _MOST_LINES = 20, 10
_QUIET: Trace = {"hoverinfo": "skip", "showlegend": False}


def rank_panel(focus: Focus) -> Panel:
    ranking = focus.evaluation.rankings[focus.level]
    everyone = {entrant.name: entrant.mean_rank for entrant in ranking.entrants if entrant.mean_rank}
    ranks = dict(list(everyone.items())[:_MOST_ROWS])
    values = list(ranks.values())
    joined = cliques(ranking.friedman, [row[: len(ranks)] for row in ranking.p_values[: len(ranks)]])
    top = -0.8 - 0.45 * len(joined)
    stems = [
        line([rank, rank], [top, row], faint(GREY, 0.6), width=1, **_QUIET) for row, rank in enumerate(values)
    ]
    bars = [
        line(
            [values[member] for member in members],
            [top + 0.45 * (at + 1)] * len(members),
            GREY,
            "Cannot be told apart",
            width=3,
            mode="lines+markers",
            marker={"color": GREY, "size": 8},
            hoverinfo="skip",
            showlegend=at == 0,
        )
        for at, members in enumerate(joined)
    ]
    friedman = "" if ranking.friedman is None else f"Friedman's p = {p_text(ranking.friedman)}."
    symbol = INDICES[ranking.key].symbol
    return Panel(
        f"Mean rank by {symbol} on {counted(len(ranking.datasets), 'data set')}{focus.against_truth}",
        f"Mean ranks, where 1 is best: {', '.join(f'{name} {rank:.2f}' for name, rank in list(ranks.items())[:5])}.",
        [
            *stems,
            *standing_marks(ranks, best({name: -rank for name, rank in ranks.items()}), focus.contenders),
            *bars,
        ],
        {
            "xaxis": axis(
                "Mean rank (1 is best)", padded(1, max([*values, min(len(everyone), _MOST_ROWS), 2]))
            ),
            "yaxis": named_axis(list(ranks), limits=(len(ranks) - 0.4, top)),
            "showlegend": True,
        },
        caption=sentences(
            f"A bar joins the dots of those that cannot be told apart, as p is {SIGNIFICANCE} or more.",
            source_of_p(ranking),
            friedman,
            some_shown(len(ranks), len(everyone)),
        ),
        height=130 + round((24 if len(ranks) > 8 else 30) * (len(ranks) + 0.45 * len(joined))),
    )


def settings_panel(focus: Focus) -> Panel:
    index, evaluation = INDICES[focus.key], focus.evaluation
    values = {
        setting_name(*setting): focus.scores.of(runs, index.key)
        for setting, runs in focus.data.settings.items()
    }
    merits = {name: index.sign * mean(of_runs) for name, of_runs in values.items()}
    means = {name: mean(values[name]) for name in ranked(merits)[:15]}
    is_tested = len(evaluation.datasets) == 1 and index.key == evaluation.decider
    traces = standing_marks(means, best(merits), focus.contenders if is_tested else [])
    runs = [(value, row) for row, name in enumerate(means) for value in values[name] if len(values[name]) > 1]
    if runs:
        traces.append(
            dots(
                [x for x, _ in runs], [y for _, y in runs], faint(GREY, 0.7), "One run", size=5, hoverinfo="x"
            )
        )
    if index.key == ARI and focus.level == 0 and len(evaluation.datasets) == 1:
        traces += ceiling_line(evaluation, len(means))
    return Panel(
        f"{index.title} of each setting{focus.where}",
        f"Mean {index.name} over runs: {', '.join(f'{name} {number(means[name])}' for name in list(means)[:3])}.",
        traces,
        {
            "xaxis": axis(f"{index.symbol}, mean over runs" if runs else index.symbol),
            "yaxis": named_axis(list(means), limits=(len(means) - 0.4, -0.6)),
            "showlegend": True,
        },
        caption=some_shown(len(means), len(values)),
        height=120 + 21 * len(means),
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
        f"{rank} of each entrant under {len(ranks)} indices. The table has the values.",
        traces,
        {
            "xaxis": named_axis([INDICES[key].symbol for key in ranks]),
            "yaxis": axis(f"{rank} (1 is best)", autorange="reversed", zeroline=False),
            "showlegend": True,
        },
        caption=sentences(
            "Where lines cross, the index changes the order.", some_shown(len(names), len(order))
        ),
        height=340,
    )
