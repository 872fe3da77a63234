"""The tables of a study as plain text."""

import math
from dataclasses import replace

from cvicore.bias.status import IN_WORDS
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.rank_tests import differ
from cvicore.evaluation.ranking import Ranking, best, ranked
from cvicore.evaluation.scores import mean
from cvicore.formatting import mean_count, number
from cvicore.indices import INDICES
from cvicore.labelings.dataset import setting_name
from cvicore.reports.chance_words import scale_note
from cvicore.reports.document import Cell, TextTable, sentences
from cvicore.reports.focus import Focus
from cvicore.reports.shown_indices import under_each_index
from cvicore.reports.truth_words import truth_names
from cvicore.reports.verdict import p_text, source_of_p, what_stands_for_a_method, with_spread

_NONE = Cell("–")
_MOST_PAIRED = 20


def leading_table(evaluation: Evaluation) -> TextTable:
    if evaluation.decider is None:
        return _stability_table(evaluation)
    return settings_table(Focus.on(evaluation)) if len(evaluation.datasets) == 1 else _rank_table(evaluation)


def settings_table(focus: Focus) -> TextTable:
    data, keys = focus.data, list(dict.fromkeys([focus.key, *focus.evaluation.keys]))[:2]
    values = {
        key: {setting: focus.scores.of(runs, key) for setting, runs in data.settings.items()} for key in keys
    }
    merits = {
        key: {setting: INDICES[key].sign * mean(runs) for setting, runs in values[key].items()}
        for key in keys
    }
    winners = {key: best(merits[key]) for key in keys}
    is_repeated = len(data.runs) > len(data.settings)
    rows = []
    for setting in ranked(merits[focus.key]):
        row = [Cell(setting_name(*setting)), Cell(mean_count(data.clusters(setting)))]
        row += [Cell(with_spread(values[key][setting]), best=setting in winners[key]) for key in keys]
        if is_repeated:
            row += [Cell(f"{len(data.settings[setting]):,}"), _number(data.stability(setting))]
        rows.append(row)
    caption = f"Settings{focus.where}, best first."
    headers = ["Setting", "Clusters", *(INDICES[key].symbol for key in keys)]
    if is_repeated:
        caption += " Mean ± standard deviation over runs. "
        caption += f"Stability is the mean {focus.evaluation.between_runs} between them."
        headers += ["Runs", "Stability"]
    return TextTable(
        sentences(caption, "★ marks the best.", scale_note(focus.evaluation, keys)), headers, rows
    )


def _stability_table(evaluation: Evaluation) -> TextTable:
    rows = [
        [Cell(setting_name(*setting)), Cell(mean_count(clusters)), _number(value)]
        for setting, (value, clusters) in evaluation.stabilities.items()
    ]
    over = ", averaged over the data sets" if len(evaluation.datasets) > 1 else ""
    caption = (
        f"The mean {evaluation.between_runs} between the runs of a setting{over}."
        if rows
        else "No setting has several runs."
    )
    return TextTable(caption, ["Setting", "Clusters", "Stability"], rows)


def _number(value: float | None) -> Cell:
    return _NONE if value is None or math.isnan(value) else Cell(number(value))


def _rank_cells(ranking: Ranking) -> dict[str, Cell]:
    firsts = ranking.firsts
    return {
        entrant.name: _NONE
        if entrant.mean_rank is None
        else Cell(f"{entrant.mean_rank:.2f}", best=entrant.name in firsts)
        for entrant in ranking.entrants
    }


def _rank_table(evaluation: Evaluation) -> TextTable:
    ranking = evaluation.rankings[0]
    ranks, symbol = _rank_cells(ranking), INDICES[ranking.key].symbol
    first, *others = truth_names(evaluation)
    of_truths = f"The numbers are for “{first}”, but to be ruled out takes every truth." if others else ""
    rows = [
        [
            Cell(entrant.name),
            ranks[entrant.name],
            _number(entrant.mean_score),
            Cell(f"{entrant.firsts:,}"),
            Cell(p_text(ranking.p_values[0][place])) if 0 < place < len(ranking.p_values) else _NONE,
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


def pair_table(evaluation: Evaluation) -> TextTable:
    ranking, rows = evaluation.rankings[0], []
    names = ranking.names[: min(len(ranking.p_values), _MOST_PAIRED)]
    for name, p_values in zip(names, ranking.p_values, strict=False):
        cells = [Cell(p_text(p), best=differ(ranking.friedman, p)) for p in p_values[: len(names)]]
        cells[names.index(name)] = _NONE
        rows.append([Cell(name), *cells])
    caption = f"p for every two of the leaders. ★ marks those that differ. {source_of_p(ranking)}"
    return TextTable(caption, [evaluation.competing.title(), *names], rows)


def score_table(evaluation: Evaluation) -> TextTable:
    """The table for a paper: a row for each data set."""
    ranking, rows = evaluation.rankings[0], []
    index, are_methods = INDICES[ranking.key], evaluation.competing == "method"
    for title, picks in ranking.picks.items():
        scores = evaluation.datasets[title].scores[0]
        winners = best({name: index.sign * pick.score for name, pick in picks.items()})
        cells = {
            name: Cell(
                number(pick.score) if pick.draws else with_spread(scores.of(pick.runs, index.key)),
                pick.setting[1] if are_methods and not pick.draws else "",
                name in winners,
            )
            for name, pick in picks.items()
        }
        rows.append([Cell(title), *(cells.get(name, _NONE) for name in ranking.names)])
    every_pick = [pick for picks in ranking.picks.values() for pick in picks.values()]
    caption = f"{index.title} on each data set"
    if any(len(pick.runs) > 1 for pick in every_pick):
        caption += ", as mean ± standard deviation over runs"
    if are_methods and any(pick.setting[1] for pick in every_pick):
        caption += f". Each method has {what_stands_for_a_method(evaluation)}. A setting is given in brackets"
    rows.append([Cell("Mean rank"), *_rank_cells(ranking).values()])
    return TextTable(f"{caption}. ★ marks the best.", ["Data set", *ranking.names], rows)


def _ranks_under(evaluation: Evaluation, caption: str, rankings: dict[str, Ranking]) -> TextTable:
    columns = [*map(_rank_cells, rankings.values())]
    rows = [
        [Cell(name), *(column.get(name, _NONE) for column in columns)]
        for name in evaluation.rankings[0].names
    ]
    rank = "Mean rank" if len(evaluation.datasets) > 1 else "Rank"
    return TextTable(f"{rank} {caption}. ★ marks the first.", [evaluation.competing.title(), *rankings], rows)


def index_table(evaluation: Evaluation) -> TextTable:
    rankings = {INDICES[key].symbol: ranking for key, ranking in under_each_index(evaluation).items()}
    return _ranks_under(evaluation, "under each index", rankings)


def truth_table(evaluation: Evaluation) -> TextTable:
    rankings = dict(zip(truth_names(evaluation), evaluation.rankings, strict=True))
    if evaluation.has_ranks:
        return _ranks_under(evaluation, "against each truth", rankings)
    columns = []
    for ranking in rankings.values():
        scores = {entrant.name: entrant.mean_score for entrant in ranking.entrants}
        firsts = ranking.firsts
        columns.append({name: replace(_number(score), best=name in firsts) for name, score in scores.items()})
    rows = [[Cell(name), *(column[name] for column in columns)] for name in evaluation.rankings[0].names]
    caption = f"{INDICES[evaluation.rankings[0].key].symbol} against each truth. ★ marks the best."
    return TextTable(caption, [evaluation.competing.title(), *rankings], rows)


def lean_table(evaluation: Evaluation) -> TextTable:
    rows = []
    for title, data in evaluation.datasets.items():
        truth, bias = data.truths[0], data.leaning(evaluation.usual.unadjusted).bias
        leans = [
            Cell(IN_WORDS[status]) if status else _NONE
            for status in map(bias.get, evaluation.usual.unadjusted)
        ]
        shape = f"{data.labelled:,}", f"{truth.clusters:,}", number(truth.q)
        rows.append([Cell(title), *map(Cell, shape), *leans])
    return TextTable(
        "How each index leans among random candidates. q is the chance that two objects share a class.",
        [
            "Data set",
            "Objects",
            "Classes",
            "q",
            *(INDICES[key].symbol for key in evaluation.usual.unadjusted),
        ],
        rows,
    )
