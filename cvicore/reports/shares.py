"""What a result says and shows about soft clusterings."""

from collections.abc import Iterator

from cvicore.evaluation.calibration import Calibration
from cvicore.evaluation.evaluation import CountedEvaluation, Evaluation
from cvicore.evaluation.ranking import beats
from cvicore.evaluation.usual_indices import BRIER
from cvicore.formatting import number, percent, told_apart
from cvicore.plots.panel import (
    GREY,
    WHOLE_NAME,
    Panel,
    axis,
    distinct_texts,
    dots,
    line,
    plot_text,
    series_look,
)
from cvicore.reports.document import Cell, Finding, Section, TextTable, Words, about, sentences
from cvicore.reports.figures import some_shown

_MOST_DRAWN, _MOST_LISTED = 8, 200
_IN_WORDS = {
    "too sure": "are too sure",
    "too timid": "are too timid",
    "honest": "are about as sure as they should be",
    "unclear": "may be honest, on so few objects",
}


def calibrations(evaluation: Evaluation) -> dict[str, Calibration]:
    """On the first data set, the best first."""
    known = evaluation.first.calibrations
    if not known:
        return {}
    picks = next(iter(evaluation.rankings[0].picks.values()))
    leading = [run for name in evaluation.rankings[0].names if name in picks for run in picks[name].runs]
    return {run: known[run] for run in (*leading, *known) if run in known}


def _where(evaluation: Evaluation) -> str:
    return f" on {next(iter(evaluation.datasets))}" if len(evaluation.datasets) > 1 else ""


def about_shares(evaluation: Evaluation) -> Iterator[Finding]:
    for position, (run, found) in enumerate(list(calibrations(evaluation).items())[:_MOST_DRAWN]):
        text = (
            f"The shares of {run}{_where(evaluation)} {_IN_WORDS[found.verdict]}: on average they give "
            f"{percent(found.claimed)} to an object's likeliest class, which is right for {percent(found.right)}."
        )
        yield Finding("shares" if position else "verdict", text)


def in_the_verdict(evaluation: CountedEvaluation) -> str:
    ranking, soft_truths = evaluation.rankings[0], []
    for data in evaluation.datasets.values():
        soft_truths += [truth for truth in data.source.truths[:1] if data.source.is_soft(truth)]
    text = "The truth is soft, and is taken at its largest shares." if soft_truths else ""
    if BRIER not in evaluation.keys or ranking.key == BRIER or len(ranking.firsts) < 2:
        return text
    means = {entrant.name: entrant.mean_score or 0 for entrant in evaluation.ranked_by(BRIER).entrants}
    first, second = ranking.firsts[:2]
    if not beats(means[first], means[second], BRIER):
        return text
    scores = "{} against {}".format(*told_apart(means[first], means[second]))
    return sentences(f"The shares of {first} are better than those of {second} (Brier score {scores}).", text)


def shares_section(evaluation: Evaluation, words: Words) -> Section:
    intro = (
        "The usual indices score each object's largest share. Soft ARI uses all the shares, but rewards surer ones "
        "whether or not they are right. The Brier score is smallest for honest ones."
    )
    return Section(
        "Shares",
        intro,
        about(words, "shares"),
        lambda: [calibration_panel(evaluation)],
        lambda: [_table(evaluation)],
    )


def _table(evaluation: Evaluation) -> TextTable:
    scores = evaluation.first.scores[0]
    rows = [
        [
            Cell(run),
            *(Cell(number(scores[run, key, "value"])) for key in ("soft_adjusted_rand", BRIER)),
            Cell(percent(found.claimed)),
            Cell(percent(found.right)),
            Cell(found.verdict),
        ]
        for run, found in calibrations(evaluation).items()
    ]
    headers = ["Clustering", "Soft ARI", "Brier", "Claimed", "Right", "Shares are"]
    return TextTable(f"The soft clusterings{_where(evaluation)}.", headers, rows).top(_MOST_LISTED)


def calibration_panel(evaluation: Evaluation) -> Panel:
    every = calibrations(evaluation)
    runs = list(every)[:_MOST_DRAWN]
    traces = [line([0, 1], [0, 1], GREY, "Honest", dash="dash", width=1.5, hoverinfo="skip")]
    for position, (run, text) in enumerate(zip(runs, distinct_texts(runs, 24), strict=True)):
        (colour, symbol), (claimed, right, counts) = series_look(position), zip(*every[run].bins, strict=True)
        hover = [f"{text}: {count:,} objects" for count in counts]
        trace = dots(
            claimed, right, colour, text, symbol=symbol, hovertext=hover, meta=plot_text(run, WHOLE_NAME)
        )
        traces.append(trace | {"mode": "lines+markers", "line": {"color": colour, "width": 2}})
    shares = {"limits": (0, 1.02), "tickformat": ".0%"}
    return Panel(
        f"Are the shares honest{_where(evaluation)}?",
        "The share of objects that are right against the share that is claimed. The table below has the means.",
        traces,
        {
            "xaxis": axis("Share given to the likeliest class", **shares),
            "yaxis": axis("Objects that are right", **shares),
            "showlegend": True,
        },
        caption=sentences(
            "Below the dashed line the shares are too sure, and above it too timid.",
            "A cluster stands for its largest class.",
            some_shown(len(runs), len(every)),
        ),
        height=340,
    )
