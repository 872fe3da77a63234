"""With no truth: how well the candidates agree with each other, or the runs of each setting."""

import math
from typing import Any

from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import best, ranked
from cvicore.formatting import mean_count, number
from cvicore.labelings.dataset import setting_name
from cvicore.plots.panel import (
    Panel,
    plot_text,
)
from cvicore.reports.document import (
    Cell,
    TextTable,
)
from cvicore.reports.sections.parts import (
    heat_map,
    named_axis,
    number_cell,
    shown_number,
)


def _most_central_first(agreement: Agreement) -> list[str]:
    return ranked({name: math.nan if mean is None else mean for name, mean in agreement.mean.items()})


def agreement_table(evaluation: Evaluation, agreement: Agreement) -> TextTable:
    position, names = {name: at for at, name in enumerate(agreement.mean)}, _most_central_first(agreement)
    rows = [
        [
            Cell(name),
            Cell(f"{evaluation.first.runs[name].clusters:,}"),
            Cell(shown_number(agreement.mean[name]), best=name in agreement.tied),
            *(Cell(shown_number(agreement.matrix[position[name]][position[other]])) for other in names),
        ]
        for name in names
    ]
    return TextTable(
        f"{evaluation.between_runs} between candidates. ★ marks the most central.",
        ["Candidate", "Clusters", "Mean", *names],
        rows,
    )


def central_table(evaluation: Evaluation, agreement: Agreement) -> TextTable:
    matrix, rows = dict(zip(agreement.mean, agreement.matrix, strict=True)), []
    for name in _most_central_first(agreement):
        pairs = zip(agreement.mean, matrix[name], strict=True)
        others = {other: value for other, value in pairs if other != name and value is not None}
        nearest = [Cell(other, number(others[other])) for other in best(others)[:1]] or [Cell("none")]
        mean = Cell(shown_number(agreement.mean[name]), best=name in agreement.tied)
        rows.append([Cell(name), Cell(f"{evaluation.first.runs[name].clusters:,}"), mean, *nearest])
    caption = f"{evaluation.between_runs} with the other candidates. ★ marks the most central."
    return TextTable(caption, ["Candidate", "Clusters", "Mean", "Nearest"], rows)


def stability_table(evaluation: Evaluation) -> TextTable:
    rows = [
        [Cell(setting_name(*setting)), Cell(mean_count(clusters)), number_cell(value)]
        for setting, (value, clusters) in evaluation.stabilities.items()
    ]
    over = ", averaged over the data sets" if len(evaluation.datasets) > 1 else ""
    caption = (
        f"The mean {evaluation.between_runs} between the runs of a setting{over}."
        if rows
        else "No setting has several runs."
    )
    return TextTable(caption, ["Setting", "Clusters", "Stability"], rows)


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
    return Panel(
        "Agreement between candidates",
        f"Heat map of {evaluation.between_runs} between every two candidates. The table below has the values.",
        [heat_map(values, hover, evaluation.between_runs)],
        {"xaxis": named_axis(names, **ticks), "yaxis": named_axis(names, autorange="reversed", **ticks)},
        height=150 + 20 * min(len(names), 40),
    )
