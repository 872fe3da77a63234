"""A study's tables as plain text."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cvicore.bias.status import IN_WORDS
from cvicore.evaluation.ranking import best, ranked
from cvicore.evaluation.studies.settings import mean, over_runs
from cvicore.evaluation.studies.standings import Entrant, differ, entrants_are_settings, picks
from cvicore.formatting import mean_count, number
from cvicore.indices import INDICES
from cvicore.labelings.runs import setting_name
from cvicore.reports.document import Cell, TextTable
from cvicore.reports.studies.findings import p_text
from cvicore.reports.studies.focus import Focus
from cvicore.reports.studies.record import UNADJUSTED, StudyRecord, sheets_of
from cvicore.reports.studies.verdict import stabilities, with_spread

_NONE = Cell("–")
_MOST_PAIRED = 20


def top(table: TextTable, most: int) -> TextTable:
    cut = f"The first {most:,} of {len(table.rows):,}. " * (len(table.rows) > most)
    return replace(table, caption=cut + table.caption, rows=table.rows[:most])


def leading_table(study: StudyRecord) -> TextTable:
    if study.decided_by is None:
        return stability_table(study)
    return settings_table(Focus.on(study)) if len(study.datasets) == 1 else rank_table(study)


def settings_table(focus: Focus) -> TextTable:
    data, numbers = focus.data, focus.numbers
    keys = list(dict.fromkeys([focus.key, *focus.study.indices]))[:2]
    values = {
        key: {each: over_runs(numbers, runs, key) for each, runs in data.settings.items()} for key in keys
    }
    merits = {key: {each: INDICES[key].sign * mean(own) for each, own in values[key].items()} for key in keys}
    winners, repeated = {key: best(merits[key]) for key in keys}, len(data.runs) > len(data.settings)
    rows = [
        [
            Cell(setting_name(*setting)),
            Cell(mean_count(data.clusters(setting))),
            *(Cell(with_spread(values[key][setting]), best=setting in winners[key]) for key in keys),
            *[Cell(f"{len(data.settings[setting]):,}"), _number(data.stability(setting))] * repeated,
        ]
        for setting in ranked(merits[focus.key])
    ]
    meaning = " Mean ± standard deviation over runs. Stability is the mean ARI between them." * repeated
    return TextTable(
        f"Settings{focus.where}, best first.{meaning} ★ marks the best.",
        ["Setting", "Clusters", *(INDICES[key].symbol for key in keys), *["Runs", "Stability"] * repeated],
        rows,
    )


def stability_table(study: StudyRecord) -> TextTable:
    rows = [
        [Cell(setting_name(*setting)), Cell(mean_count(clusters)), _number(value)]
        for setting, (value, clusters) in stabilities(study).items()
    ]
    over = ", averaged over the data sets" * (len(study.datasets) > 1)
    caption = f"The mean ARI between the runs of a setting{over}." if rows else "No setting has several runs."
    return TextTable(caption, ["Setting", "Clusters", "Stability"], rows)


def _number(value: float | None) -> Cell:
    return _NONE if value is None or math.isnan(value) else Cell(number(value))


def _rank(entrant: Entrant | None, entrants: Sequence[Entrant]) -> Cell:
    if entrant is None or entrant.mean_rank is None:
        return _NONE
    return Cell(f"{entrant.mean_rank:.2f}", best=entrant.mean_rank == entrants[0].mean_rank)


def _noun(study: StudyRecord) -> str:
    return "Setting" if entrants_are_settings(sheets_of(study)) else "Method"


def rank_table(study: StudyRecord) -> TextTable:
    found, symbol = study.standings[0], INDICES[str(study.decided_by)].symbol
    rows = [
        [
            Cell(each.name),
            _rank(each, found.entrants),
            _number(each.mean_score),
            Cell(f"{each.firsts:,}"),
            Cell(p_text(found.p_values[0][at])) if 0 < at < len(found.p_values) else _NONE,
            Cell("no" if each.name in found.contenders else "yes"),
        ]
        for at, each in enumerate(found.entrants)
    ]
    return TextTable(
        f"Ranks by {symbol}, where 1 is best. p is against the first, by Wilcoxon's test with Holm's correction.",
        [_noun(study), "Mean rank", f"Mean {symbol}", "Firsts", "p", "Ruled out"],
        rows,
    )


def pair_table(study: StudyRecord) -> TextTable:
    found = study.standings[0]
    names = [each.name for each in found.entrants[: min(len(found.p_values), _MOST_PAIRED)]]
    rows = [
        [
            Cell(name),
            *(
                _NONE if other == name else Cell(p_text(p), best=differ(found.friedman, p))
                for other, p in zip(names, row, strict=False)
            ),
        ]
        for name, row in zip(names, found.p_values, strict=False)
    ]
    return TextTable(
        "Holm's p for every two of the leaders. ★ marks those that differ.", [_noun(study), *names], rows
    )


def score_table(study: StudyRecord) -> TextTable:
    """The table for a paper: a row for each data set."""
    sheets, key, entrants = sheets_of(study), str(study.decided_by), study.standings[0].entrants
    as_settings, rows = entrants_are_settings(sheets), []
    for title, numbers in sheets.items():
        own = picks(numbers, key, as_settings)
        winners = best({name: INDICES[key].sign * pick.score for name, pick in own.items()})
        cells = {
            name: Cell(
                with_spread(over_runs(numbers, pick.runs, key)),
                "" if as_settings else pick.setting[1],
                name in winners,
            )
            for name, pick in own.items()
        }
        rows.append([Cell(title), *(cells.get(each.name, _NONE) for each in entrants)])
    cells_shown = [cell for row in rows for cell in row[1:]]
    return TextTable(
        f"{INDICES[key].title} on each data set"
        + ", as mean ± standard deviation over runs" * any("±" in cell.text for cell in cells_shown)
        + ", at the best setting (given beside it)" * any(cell.detail for cell in cells_shown)
        + ". ★ marks the best.",
        ["Data set", *(each.name for each in entrants)],
        [*rows, [Cell("Mean rank"), *(_rank(each, entrants) for each in entrants)]],
    )


def _ranks_under(study: StudyRecord, caption: str, columns: dict[str, list[Entrant]]) -> TextTable:
    named = [{each.name: each for each in entrants} for entrants in columns.values()]
    rows = [
        [
            Cell(first.name),
            *(
                _rank(own.get(first.name), entrants)
                for own, entrants in zip(named, columns.values(), strict=True)
            ),
        ]
        for first in study.standings[0].entrants
    ]
    rank = "Mean rank" if len(study.datasets) > 1 else "Rank"
    return TextTable(f"{rank} {caption}. ★ marks the first.", [_noun(study), *columns], rows)


def index_table(study: StudyRecord) -> TextTable:
    return _ranks_under(
        study, "under each index", {INDICES[key].symbol: own for key, own in study.by_index.items()}
    )


def truth_table(study: StudyRecord) -> TextTable:
    truths = next(iter(study.datasets.values())).truths
    return _ranks_under(
        study,
        "against each truth",
        {truth.name: found.entrants for truth, found in zip(truths, study.standings, strict=True)},
    )


def lean_table(study: StudyRecord) -> TextTable:
    rows = [
        [
            Cell(title),
            Cell(f"{data.labelled:,}"),
            Cell(f"{data.truths[0].clusters:,}"),
            Cell(number(data.truths[0].q)),
            *(
                Cell(IN_WORDS[status].removeprefix("favours ")) if (status := data.bias[key]) else _NONE
                for key in UNADJUSTED
            ),
        ]
        for title, data in study.datasets.items()
    ]
    return TextTable(
        "What each index favours among random candidates. q is the chance that two objects share a class.",
        ["Data set", "Objects", "Classes", "q", *(INDICES[key].symbol for key in UNADJUSTED)],
        rows,
    )
