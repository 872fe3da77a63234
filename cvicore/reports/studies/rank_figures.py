"""The charts of who comes first."""

from cvicore.evaluation.contest import SIGNIFICANCE
from cvicore.evaluation.ranking import best, ranked
from cvicore.evaluation.studies.settings import mean, over_runs
from cvicore.evaluation.studies.standings import cliques
from cvicore.formatting import counted, number
from cvicore.indices import INDICES
from cvicore.labelings.runs import setting_name
from cvicore.plots.curves import padded
from cvicore.plots.panel import (
    GREY,
    Panel,
    Trace,
    axis,
    distinct_texts,
    dots,
    faint,
    line,
    series_look,
)
from cvicore.reports.figures import named_axis, standing_marks
from cvicore.reports.studies.findings import p_text
from cvicore.reports.studies.focus import Focus

_MOST_ROWS, _MOST_LINES = 20, 10
_QUIET: Trace = {"hoverinfo": "skip", "showlegend": False}


def _some(shown: int, total: int) -> str:
    return f" Shown: the best {shown} of {total:,}." * (shown < total)


def rank_panel(focus: Focus) -> Panel:
    study = focus.study
    found, symbol = study.standings[focus.level], INDICES[str(study.decided_by)].symbol
    everyone = {each.name: each.mean_rank for each in found.entrants if each.mean_rank}
    ranks = dict(list(everyone.items())[:_MOST_ROWS])
    values = list(ranks.values())
    joined = [(first, min(last, len(ranks) - 1)) for first, last in cliques(found) if first < len(ranks) - 1]
    top = -0.8 - 0.45 * len(joined)
    stems = [
        line([rank, rank], [top, row], faint(GREY, 0.6), width=1, **_QUIET) for row, rank in enumerate(values)
    ]
    bars = [
        line(
            [values[first] - 0.03, values[last] + 0.03],
            [top + 0.45 * (at + 1)] * 2,
            GREY,
            "Cannot be told apart",
            width=5,
            hoverinfo="skip",
            showlegend=at == 0,
        )
        for at, (first, last) in enumerate(joined)
    ]
    friedman = "" if found.friedman is None else f" Friedman's p = {p_text(found.friedman)}."
    against = f", against {focus.data.truths[focus.level].name}" * bool(study.standings[1:])
    return Panel(
        f"Mean rank by {symbol} on {counted(len(found.datasets), 'data set')}{against}",
        f"Mean ranks, where 1 is best: {', '.join(f'{name} {rank:.2f}' for name, rank in list(ranks.items())[:5])}.",
        [
            *stems,
            *standing_marks(ranks, best({name: -rank for name, rank in ranks.items()}), found.contenders),
            *bars,
        ],
        {
            "xaxis": axis(
                "Mean rank (1 is best)", padded(1, max([*values, min(len(everyone), _MOST_ROWS), 2]))
            ),
            "yaxis": named_axis(list(ranks), limits=(len(ranks) - 0.4, top)),
            "showlegend": True,
        },
        caption=f"A bar joins those that Holm-corrected Wilcoxon tests cannot tell apart at {SIGNIFICANCE:.0%}."
        f"{friedman}{_some(len(ranks), len(everyone))}",
        height=130 + round((24 if len(ranks) > 8 else 30) * (len(ranks) + 0.45 * len(joined))),
    )


def settings_panel(focus: Focus) -> Panel:
    index, study = INDICES[focus.key], focus.study
    values = {
        setting_name(*each): over_runs(focus.numbers, runs, index.key)
        for each, runs in focus.data.settings.items()
    }
    merits = {name: index.sign * mean(own) for name, own in values.items()}
    means = {name: mean(values[name]) for name in ranked(merits)[:15]}
    tested = len(study.datasets) == 1 and index.key == study.decided_by
    runs = [(value, row) for row, name in enumerate(means) for value in values[name] if values[name][1:]]
    each = [
        dots([x for x, _ in runs], [y for _, y in runs], faint(GREY, 0.7), "One run", size=5, hoverinfo="x")
    ] * bool(runs)
    return Panel(
        f"{index.title} of each setting{focus.where}",
        f"Mean {index.name} over runs: {', '.join(f'{name} {number(means[name])}' for name in list(means)[:3])}.",
        [*standing_marks(means, best(merits), study.standings[focus.level].contenders * tested), *each],
        {
            "xaxis": axis(f"{index.symbol}, mean over runs" if runs else index.symbol),
            "yaxis": named_axis(list(means), limits=(len(means) - 0.4, -0.6)),
            "showlegend": True,
        },
        caption=_some(len(means), len(values)).strip(),
        height=120 + 21 * len(means),
    )


def index_panel(focus: Focus) -> Panel:
    by_index = focus.study.by_index
    ranks = {key: {each.name: each.mean_rank for each in entrants} for key, entrants in by_index.items()}
    # Whoever is first under any index is shown.
    leaders = [entrants[0].name for entrants in by_index.values() if entrants]
    order = [name for name, rank in next(iter(ranks.values())).items() if rank]
    shown = list(dict.fromkeys([*leaders, *order]))[:_MOST_LINES]
    names, traces = [name for name in order if name in shown], []
    for at, (name, text) in enumerate(zip(names, distinct_texts(names, 24), strict=True)):
        colour, symbol = series_look(at)
        own = dots(
            range(len(ranks)),
            [each.get(name) for each in ranks.values()],
            colour,
            text,
            size=9,
            symbol=symbol,
        )
        traces.append(
            own | {"mode": "lines+markers", "line": {"color": colour, "width": 2}, "hoverinfo": "y+name"}
        )
    rank = "Mean rank" if len(focus.study.datasets) > 1 else "Rank"
    return Panel(
        f"{rank} under each index",
        f"{rank} of each entrant under {len(ranks)} indices. The table has the values.",
        traces,
        {
            "xaxis": named_axis([INDICES[key].symbol for key in ranks]),
            "yaxis": axis(f"{rank} (1 is best)", autorange="reversed", zeroline=False),
            "showlegend": True,
        },
        caption=f"Where lines cross, the index changes the order.{_some(len(names), len(order))}",
        height=340,
    )
