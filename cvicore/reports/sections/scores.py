"""The table of scores, in brief and with every index, and the chart of who comes first."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from cvicore.arguments import CHANCES
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import merits_of, ranked, winners
from cvicore.evaluation.scores import mean
from cvicore.evaluation.usual_indices import ARI
from cvicore.formatting import listed, mean_count, number
from cvicore.plots.panel import (
    GREY,
    ORANGE,
    Panel,
    Trace,
    axis,
    dots,
    faint,
    line,
)
from cvicore.reports.chance_words import scale_note
from cvicore.reports.document import (
    Cell,
    Section,
    TextTable,
    Words,
    remarks,
    sentences,
)
from cvicore.reports.focus import Focus
from cvicore.reports.sections.parts import (
    MOST_ROWS,
    heading,
    named_axis,
    number_cell,
    shown_number,
    some_shown,
    standing_marks,
    star_key,
)
from cvicore.reports.sections.ranks import rank_table
from cvicore.reports.shown_indices import (
    headline,
    shown_in_tables,
)
from cvicore.reports.truth_words import ceiling
from cvicore.reports.verdict import with_spread

_MOST_DRAWN = 15


def scores_section(evaluation: Evaluation, words: Words) -> Section:
    def tables() -> list[TextTable]:
        scores = headline_table(evaluation).top(MOST_ROWS)
        return [rank_table(evaluation).top(MOST_ROWS), scores] if evaluation.has_ranks else [scores]

    def advice() -> list[str]:
        indices = (evaluation.indices[key] for key in headline(evaluation))
        own = [f"{index.title} is {index.definition}." for index in evaluation.own_indices]
        return own + [f"{index.title}. {index.advice}" for index in indices if index.advice]

    return Section("Scores", findings=remarks(words, "study", "runs"), tables=tables, notes=advice)


def all_indices_section(evaluation: Evaluation, words: Words) -> Section | None:
    if set(shown_in_tables(evaluation)) <= set(headline(evaluation)):
        return None
    return Section(
        "All indices", tables=lambda: [_every_index_table(evaluation)], notes=lambda: _gap_notes(evaluation)
    )


def _has_seeds(evaluation: Evaluation) -> bool:
    return not evaluation.has_ranks and len(evaluation.first.runs) > len(evaluation.first.settings)


def _score_cells(evaluation: Evaluation, key: str) -> dict[str, Cell]:
    """For each entrant, with the chance level unless that is exactly 0."""
    scores = evaluation.scores
    starred = winners(scores, key) if len(scores.runs) > 1 else []
    roughly = "" if evaluation.has_exact_chance(key) else "≈"
    cells = {}
    for name in scores.runs:
        text = shown_number(scores[name, key, "value"])
        if _has_seeds(evaluation) and math.isfinite(scores[name, key, "value"]):
            text = with_spread(scores.of_runs(name, key))
        level = scores[name, key, "chance"]
        chance = f"{roughly}{number(level) if level else 0}"
        if math.isnan(level) or chance == "0":
            chance = ""
        cells[name] = Cell(text, chance, name in starred, "chance")
    return cells


def _entrant_table(
    evaluation: Evaluation, caption: str, columns: Mapping[str, Mapping[str, Cell]]
) -> TextTable:
    """A row for each entrant that the columns have, which are under the keys of their indices."""
    smaller = [
        evaluation.indices[key].symbol for key in columns if not evaluation.indices[key].larger_is_better
    ]
    direction = f"Higher is better, except for {listed(smaller)}." if smaller else "Higher is better."
    headers = [evaluation.competing.title(), "Clusters", *(heading(evaluation, key) for key in columns)]
    rows = {
        name: [
            Cell(name),
            Cell(mean_count(evaluation.clusters_of(name))),
            *(cells[name] for cells in columns.values()),
        ]
        for name in evaluation.scores.runs
    }
    means = ""
    if evaluation.has_ranks:
        means = "Means over the data sets."
    elif _has_seeds(evaluation):
        means = f"Mean ± standard deviation over runs. Stability is the mean {evaluation.between_runs} between them."
        headers += ["Runs", "Stability"]
        for name, row in rows.items():
            agreements = [data.sibling_agreement[run] for data, run in evaluation.runs_of(name)]
            row += [Cell(f"{len(agreements):,}"), number_cell(mean(agreements))]
    return TextTable(sentences(direction, star_key(evaluation), means, caption), headers, list(rows.values()))


def headline_table(evaluation: Evaluation) -> TextTable:
    caption = (
        "Beside a score is its chance level, unless that is 0: "
        f"the mean for {CHANCES[evaluation.model.name]} (≈ if approximate)."
    )
    return _entrant_table(
        evaluation, caption, {key: _score_cells(evaluation, key) for key in headline(evaluation)}
    )


def short_table(evaluation: Evaluation, most: int | None = None) -> TextTable:
    """For a terminal or a paper: the best entrants on one data set, with the interval of the deciding score."""
    scores = evaluation.scores
    decider = evaluation.index.key
    keys = headline(evaluation)
    if _has_seeds(evaluation):  # The spreads take the room of the other indices.
        keys = tuple(dict.fromkeys([decider, *keys]))[:2]
    columns = {}
    for key in keys:
        cells = _score_cells(evaluation, key)
        columns[key] = {name: Cell(cell.text, best=cell.best) for name, cell in cells.items()}
    intervals = {name: scores.interval(name, decider) for name in scores.runs[:most]}
    for name, ends in intervals.items():
        if ends:
            columns[decider][name] = replace(columns[decider][name], detail=" to ".join(map(number, ends)))
    brackets = "In brackets: the 95% interval." if any(intervals.values()) else ""
    table = _entrant_table(evaluation, sentences(brackets, scale_note(evaluation, keys)), columns)
    return table.top(most or len(table.rows))


def _every_index_table(evaluation: Evaluation) -> TextTable:
    names = evaluation.scores.runs[:MOST_ROWS]
    rows = []
    for key in shown_in_tables(evaluation):
        index = evaluation.indices[key]
        cells = _score_cells(evaluation, key)
        title = Cell(index.title, "" if index.larger_is_better else "smaller is better")
        rows.append([title, *(cells[name] for name in names)])
    caption = sentences(
        "Each score with its chance level (≈ if approximate).",
        star_key(evaluation),
        scale_note(evaluation, evaluation.keys),
        some_shown(len(names), len(evaluation.scores.runs)),
    )
    return TextTable(caption, ["Index", *names], rows)


def _gap_notes(evaluation: Evaluation) -> list[str]:
    """Why each score that is not a number is not, and which chance levels would have taken too long."""
    scores = evaluation.scores
    symbols: dict[tuple[str, str, str], list[str]] = {}
    for name, key in product(scores.runs[:MOST_ROWS], shown_in_tables(evaluation)):
        symbol = evaluation.indices[key].symbol
        of_score = scores.gap(name, key)
        of_chance = scores.gap(name, key, "chance")
        if of_score:
            symbols.setdefault((name, of_score.kind, of_score.reason), []).append(symbol)
        elif of_chance and of_chance.kind == "not computed":
            symbols.setdefault((name, "without a chance level", of_chance.reason), []).append(symbol)
    return [f"{name}: {listed(keys, 12)} {kind}; {reason}." for (name, kind, reason), keys in symbols.items()]


def standing_panel(focus: Focus, with_intervals: bool) -> Panel:
    """The best candidates or settings on one data set, each with its runs."""
    evaluation, index, scores = focus.evaluation, focus.index, focus.setting_scores
    # With intervals the rows keep the verdict's order, so that the charts of two indices can be set side by side.
    everyone = (
        evaluation.rankings[focus.level].names if with_intervals else ranked(merits_of(scores, index.key))
    )
    names = everyone[:_MOST_DRAWN]
    values = {name: scores[name, index.key, "value"] for name in names}
    traces = []
    for row, name in enumerate(names):
        ends = scores.interval(name, index.key) if with_intervals else None
        if ends:
            traces.append(line(ends, [row, row], GREY, hoverinfo="skip", showlegend=False))
    axis_title = f"{index.symbol} and its 95% interval" if traces else index.symbol
    is_tested = not evaluation.has_ranks and index.key == evaluation.decider
    traces += standing_marks(
        values, winners(scores, index.key, everyone), focus.contenders if is_tested else []
    )
    runs = _run_dots([scores.of_runs(name, index.key) for name in names])
    if index.key == ARI and focus.level == 0 and not evaluation.has_ranks:
        traces += _ceiling_line(evaluation, len(names))
    return Panel(
        f"{index.title}{focus.where}",
        f"{index.name}: {', '.join(f'{name} {number(values[name])}' for name in names[:3])}.",
        [*traces, *runs],
        {
            "xaxis": axis(f"Mean {axis_title}" if runs else axis_title),
            "yaxis": named_axis(names, limits=(len(names) - 0.4, -0.6)),
            "showlegend": len(names) > 1 or len(focus.data.truths) > 1 or bool(runs),
        },
        caption=sentences(some_shown(len(names), len(everyone)), scale_note(evaluation, [index.key])),
        height=95 + 19 * len(names),
    )


def _run_dots(scores_by_row: Sequence[list[float]]) -> list[Trace]:
    scores, rows = [], []
    for row, of_runs in enumerate(scores_by_row):
        if len(of_runs) > 1:
            scores += of_runs
            rows += [row] * len(of_runs)
    return [dots(scores, rows, faint(GREY, 0.7), "One run", size=5, hoverinfo="x")] if rows else []


def _ceiling_line(evaluation: Evaluation, rows: int) -> list[Trace]:
    """Across a chart of ARI, if the annotators' agreement gives one."""
    most = ceiling(evaluation)
    if most is None:
        return []
    hover = f"A perfect clustering gets about {most:.2f} at most"
    # Unseen markers keep the line off the chart's edge.
    look: Trace = {"mode": "lines+markers", "marker": {"opacity": 0}, "hovertext": hover, "hoverinfo": "text"}
    return [line([most, most], [-0.6, rows - 0.4], ORANGE, "Ceiling", dash="dash", **look)]
