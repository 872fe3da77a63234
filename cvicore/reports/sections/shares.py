"""Whether soft clusterings are as sure as they should be."""

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.usual_indices import BRIER
from cvicore.formatting import number, percent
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
from cvicore.reports.document import Cell, Section, TextTable, Words, about, sentences
from cvicore.reports.sections.parts import MOST_ROWS, some_shown
from cvicore.reports.share_words import MOST_DESCRIBED, calibrations, on_first_dataset


def shares_section(evaluation: Evaluation, words: Words) -> Section | None:
    if not evaluation.first.calibrations:
        return None
    intro = (
        "The usual indices score each object's likeliest cluster. Soft ARI uses all the probabilities, but rewards "
        "surer ones whether or not they are right. The Brier score is smallest for honest ones."
    )
    return Section(
        "Probabilities",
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
    headers = ["Clustering", "Soft ARI", "Brier", "Claimed", "Right", "Probabilities are"]
    return TextTable(f"The soft clusterings{on_first_dataset(evaluation)}.", headers, rows).top(MOST_ROWS)


def calibration_panel(evaluation: Evaluation) -> Panel:
    every = calibrations(evaluation)
    runs = list(every)[:MOST_DESCRIBED]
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
        f"Are the probabilities honest{on_first_dataset(evaluation)}?",
        "The share of objects that are right against the probability that is claimed. The table below has the means.",
        traces,
        {
            "xaxis": axis("Probability of the likeliest class", **shares),
            "yaxis": axis("Objects that are right", **shares),
            "showlegend": True,
        },
        caption=sentences(
            "Below the dashed line the probabilities are too sure, and above it too timid.",
            "A cluster stands for its largest class.",
            some_shown(len(runs), len(every)),
        ),
        height=340,
    )
