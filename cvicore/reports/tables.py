"""The tables of a comparison as plain text, for the page, the HTML file and the terminal alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from cvicore.arguments import CHANCES, POLICIES
from cvicore.bias.status import IN_WORDS
from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.mistakes import MERGED_ABOVE, SPLIT_BELOW, Mistakes, Overlap
from cvicore.evaluation.ranking import best, ranked, winners, winners_after_chance
from cvicore.formatting import counted, listed, number, percent
from cvicore.indices import INDICES
from cvicore.indices.scoring import Skipped
from cvicore.reports.chance_words import RIVALS, scale_note
from cvicore.reports.document import Cell, TextTable, sentences
from cvicore.reports.shown_indices import headline, in_usual_order

_RIVALS_SHOWN = 3
_PLAIN_HEADINGS = {"wallace_2": "Pair precision", "wallace_1": "Pair recall"}


def _shown(value: float | None) -> str:
    return "not computed" if isinstance(value, Skipped) else number(math.nan if value is None else value)


def _named(evaluation: Evaluation, name: str) -> list[Cell]:
    return [Cell(name), Cell(f"{evaluation.first.runs[name].clusters:,}")]


def _scored_cells(evaluation: Evaluation, key: str) -> list[Cell]:
    """One for each candidate, the best first."""
    scores, names = evaluation.first.scores[0], evaluation.rankings[0].names
    roughly = "" if evaluation.model.is_exact(INDICES[key]) else "≈"
    starred, cells = winners(scores, key) if len(names) > 1 else [], []
    for name in names:
        level = scores[name, key, "chance"]
        chance = (
            "" if math.isnan(level) or not (level or roughly) else f"{roughly}{number(level) if level else 0}"
        )
        cells.append(Cell(_shown(scores[name, key, "value"]), chance, name in starred, "chance"))
    return cells


def headline_table(evaluation: Evaluation) -> TextTable:
    keys = headline(evaluation)
    columns = (_scored_cells(evaluation, key) for key in keys)
    return TextTable(
        f"{_key(evaluation, keys)} "
        f"Beside a score is its chance level, unless that is 0: "
        f"the mean for {CHANCES[evaluation.model.name]} (≈ if approximate).",
        ["Candidate", "Clusters", *map(_heading, keys)],
        [
            [*_named(evaluation, name), *cells]
            for name, *cells in zip(evaluation.rankings[0].names, *columns, strict=True)
        ],
    )


def short_table(evaluation: Evaluation, most: int | None = None) -> TextTable:
    """The best candidates, with the interval of the deciding score."""
    names, keys, rows = evaluation.rankings[0].names, headline(evaluation), []
    for name, *cells in zip(names[:most], *(_scored_cells(evaluation, key) for key in keys), strict=False):
        row = _named(evaluation, name)
        for key, cell in zip(keys, cells, strict=True):
            ends = evaluation.first.scores[0].interval(name, key) if key == evaluation.decider else None
            row.append(replace(cell, detail=" to ".join(map(number, ends or ())), detail_name=""))
        rows.append(row)
    some = f"The best {len(rows):,} of {len(names):,}. " if len(rows) < len(names) else ""
    return TextTable(
        sentences(
            f"{some}{_key(evaluation, keys)} In brackets: the 95% interval.",
            scale_note(evaluation, keys),
        ),
        ["Candidate", "Clusters", *map(_heading, keys)],
        rows,
    )


def _key(evaluation: Evaluation, keys: Sequence[str]) -> str:
    return sentences(_direction(keys), _star_key(evaluation))


def _star_key(evaluation: Evaluation) -> str:
    return "★ marks the winner." if evaluation.rankings[0].names[1:] else ""


def _direction(keys: Sequence[str]) -> str:
    smaller = [INDICES[key].symbol for key in keys if not INDICES[key].larger_is_better]
    return f"Higher is better, except for {listed(smaller)}." if smaller else "Higher is better."


def _heading(key: str) -> str:
    return _PLAIN_HEADINGS.get(key, INDICES[key].symbol)


def interval_table(evaluation: Evaluation) -> TextTable:
    scores, names, rows = evaluation.first.scores[0], evaluation.rankings[0].names, []
    keys = [key for key in headline(evaluation) if any(scores.interval(name, key) for name in names)]
    for name in names:
        intervals = (evaluation.first.scores[0].interval(name, key) for key in keys)
        rows.append(
            [Cell(name), *(Cell(" to ".join(map(number, ends)) if ends else "none") for ends in intervals)]
        )
    return TextTable("95% intervals", ["Candidate", *map(_heading, keys)], rows)


def every_index_table(evaluation: Evaluation) -> TextTable:
    rows = [
        [
            Cell(INDICES[key].title, "" if INDICES[key].larger_is_better else "smaller is better"),
            *_scored_cells(evaluation, key),
        ]
        for key in in_usual_order(evaluation)
    ]
    caption = "Each score with its chance level (≈ if approximate)."
    caption = sentences(caption, _star_key(evaluation), scale_note(evaluation, evaluation.keys))
    return TextTable(caption, ["Index", *evaluation.rankings[0].names], rows)


def gap_notes(evaluation: Evaluation) -> list[str]:
    """Why each score that is not a number is not, and which chance levels would have taken too long."""
    scores, symbols = evaluation.first.scores[0], dict[tuple[str, str, str], list[str]]()
    for name, key in product(scores.runs, in_usual_order(evaluation)):
        gap, of_chance = scores.gap(name, key), scores.gap(name, key, "chance")
        if gap:
            symbols.setdefault((name, gap.kind, gap.reason), []).append(INDICES[key].symbol)
        elif of_chance and of_chance.kind == "not computed":
            symbols.setdefault((name, "without a chance level", of_chance.reason), []).append(
                INDICES[key].symbol
            )
    return [f"{name}: {listed(keys, 12)} {kind}; {reason}." for (name, kind, reason), keys in symbols.items()]


def bias_table(evaluation: Evaluation) -> TextTable:
    keys, scores, rows = in_usual_order(evaluation), evaluation.first.scores[0], []
    bias, drift = evaluation.first.leaning(keys)
    ends = drift.scores if drift else {}
    span = "{:,} → {:,} clusters".format(*drift.clusters) if drift else "any clusters"
    for key in dict.fromkeys([*evaluation.usual.headline, *keys]):
        status, before, after = bias[key], winners(scores, key), winners_after_chance(scores, key)
        changed = bool(before and after and not set(before) & set(after))
        rows.append(
            [
                Cell(INDICES[key].title),
                Cell(IN_WORDS[status], status) if status else Cell("not computed"),
                Cell(" → ".join(map(number, ends[key])) if key in ends else "none"),
                Cell(listed(before, 3) or "none"),
                Cell(listed(after, 3) or "none", "changed" if changed else ""),
            ]
        )
    headers = ["Index", "Lean on this truth", f"Random score, {span}", "Winner", "Winner after chance"]
    return TextTable(
        "“After chance” ranks by the share of the way from the chance level to perfect.", headers, rows
    )


def rival_table(evaluation: Evaluation) -> TextTable:
    data, rows = evaluation.first, []
    for key in dict.fromkeys([*evaluation.usual.headline, *in_usual_order(evaluation)]):
        top = data.scores[0].of(winners(data.scores[0], key), key)
        row = [Cell(INDICES[key].title), Cell(_shown(top[0]) if top else "none")]
        for score in data.rivals.column(key).values():
            count, total = data.beaten_by(score, key)
            row.append(
                Cell(_shown(score), f"beats {count:,} of {total:,}" if count else "", 0 < count == total)
            )
        rows.append(row)
    headers = ["Index", "Best candidate", *(RIVALS[rival] for rival in data.rivals.runs)]
    return TextTable("★ marks a rival that beats every real candidate.", headers, rows)


def policy_table(evaluation: Evaluation) -> TextTable:
    """The candidates that leave objects unassigned, beside the best of their rivals."""
    data, ranking = evaluation.first, evaluation.rankings[0]
    decider, other = INDICES[ranking.key], INDICES[evaluation.usual.second_opinion(ranking.key)]
    rivals = [name for name in ranking.names if not data.runs[name].unassigned][:_RIVALS_SHOWN]
    names = [name for name in ranking.names if name in rivals or data.runs[name].unassigned]
    rows = {}
    for name in names:
        loose = data.runs[name].unassigned
        rows[name] = [Cell(name), Cell(f"{loose:,}", percent(loose / data.labelled) if loose else "")]
    for policy in data.policies:
        scores = {name: data.scores[0] if name in rivals else data.by_policy[policy] for name in names}
        values = {name: scores[name][name, decider.key, "value"] for name in names}
        starred = (
            best({name: decider.sign * value for name, value in values.items()}) if len(names) > 1 else []
        )
        for name in names:
            beside = f"{other.symbol} {_shown(scores[name][name, other.key, 'value'])}"
            rows[name].append(Cell(_shown(values[name]), beside, name in starred))
    headers = ["Candidate", "Unassigned", *(POLICIES[policy].capitalize() for policy in data.policies)]
    caption = sentences(f"{decider.symbol} under each policy.", _star_key(evaluation))
    return TextTable(caption, headers, list(rows.values()))


def _most_central_first(agreement: Agreement) -> list[str]:
    return ranked({name: math.nan if mean is None else mean for name, mean in agreement.mean.items()})


def agreement_table(evaluation: Evaluation, agreement: Agreement) -> TextTable:
    position, names = {name: at for at, name in enumerate(agreement.mean)}, _most_central_first(agreement)
    rows = [
        [
            *_named(evaluation, name),
            Cell(_shown(agreement.mean[name]), best=name in agreement.tied),
            *(Cell(_shown(agreement.matrix[position[name]][position[other]])) for other in names),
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
        mean = Cell(_shown(agreement.mean[name]), best=name in agreement.tied)
        rows.append([*_named(evaluation, name), mean, *nearest])
    caption = f"{evaluation.between_runs} with the other candidates. ★ marks the most central."
    return TextTable(caption, ["Candidate", "Clusters", "Mean", "Nearest"], rows)


def _parts(overlap: Overlap) -> str:
    parts = ", ".join(f"{name} ({percent(share)})" for name, share in overlap.parts)
    return f"{parts} and {overlap.more:,} more" if overlap.more else parts


def mistake_tables(mistakes: Mistakes, names: Mapping[str, str]) -> list[TextTable]:
    """`names` are the clusters', if they are known."""

    def table(caption: str, headers: list[str], overlaps: list[Overlap], total: int) -> TextTable:
        rows = [
            [
                Cell(overlap.label),
                Cell(f"{overlap.size:,}"),
                Cell(_parts(overlap)),
            ]
            for overlap in overlaps
        ]
        return TextTable(
            caption + (f" Shown: the top {len(rows):,}." if total > len(rows) else ""), headers, rows
        )

    splits, merges, mapping = [
        table(
            f"Split classes: {mistakes.split_total:,}. A class is split when no cluster holds "
            f"{percent(SPLIT_BELOW)} of it.",
            ["Class", "Objects", "Main clusters (share of the class)"],
            mistakes.split,
            mistakes.split_total,
        ),
        table(
            f"Merges: {mistakes.merged_total:,}. A cluster merges classes when it holds over "
            f"{percent(MERGED_ABOVE)} of each.",
            ["Cluster", "Objects", "Classes (share of the class)"],
            mistakes.merged,
            mistakes.merged_total,
        ),
        table(
            f"{counted(mistakes.mapping_total, 'cluster')}, each with the class that fits it best.",
            ["Cluster", "Objects", "Main class (share of the cluster)"],
            mistakes.mapping,
            mistakes.mapping_total,
        ),
    ]
    if names:
        rows = [[*row, Cell(names.get(row[0].text, ""))] for row in mapping.rows]
        mapping = TextTable(mapping.caption, [*mapping.headers, "Name"], rows)
    if not mistakes.matches:
        return [splits, merges, mapping]
    rows = [
        [Cell(match.label), Cell(f"{match.size:,}"), Cell(cluster), Cell(number(f1))]
        for match in mistakes.matches
        for cluster, f1 in match.parts or [("none", 0.0)]
    ]
    return [
        TextTable("Each class's best match, the worst first.", ["Class", "Objects", "Cluster", "F1"], rows),
        mapping,
    ]
