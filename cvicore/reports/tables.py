"""The report's tables as plain text, for the page, the HTML file and the terminal alike."""

import math
from dataclasses import dataclass

from cvicore.bias.status import IN_WORDS
from cvicore.formatting import counted, listed, number, percent
from cvicore.indices import INDICES
from cvicore.reports.findings import beaten
from cvicore.reports.mistakes import MERGED_ABOVE, SPLIT_BELOW
from cvicore.reports.model import HEADLINE, POLICIES, RIVALS, Agreement, Mistakes, Overlap, Report, Scored
from cvicore.reports.ranking import ranked


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    best: bool = False


@dataclass(frozen=True)
class TextTable:
    """The first cell of a row names it."""

    caption: str
    headers: list[str]
    rows: list[list[Cell]]


def in_rank_order(report: Report) -> list[str]:
    if report.agreement:
        means = report.agreement.mean
        return sorted(
            report.candidates, key=lambda name: math.inf if means[name] is None else -(means[name] or 0)
        )
    return ranked(report.candidates, report.decided_by or HEADLINE[0])


def _shown(value: float | None) -> str:
    return number(math.nan if value is None else value)


def _score(scored: Scored, key: str) -> str:
    skipped = key in scored.score_gaps and scored.score_gaps[key].kind == "not computed"
    return "not computed" if skipped else number(scored.score(key))


def _scored_cell(report: Report, name: str, key: str) -> Cell:
    each = report.candidates[name]
    level = each.chance_level(key)
    chance = "" if math.isnan(level) else f"chance {number(level) if level else 0}"
    return Cell(_score(each, key), chance, len(report.candidates) > 1 and name in report.winners[key])


def headline_table(report: Report) -> TextTable:
    return TextTable(
        "Higher is better and 1 is perfect. ★ marks the winner. "
        "Beside each score is its chance level: what the same labels get when shuffled.",
        ["Candidate", "Clusters", *(INDICES[key].symbol for key in HEADLINE)],
        [
            [
                Cell(name),
                Cell(f"{report.candidates[name].clusters:,}"),
                *(_scored_cell(report, name, key) for key in HEADLINE),
            ]
            for name in in_rank_order(report)
        ],
    )


def interval_table(report: Report) -> TextTable:
    rows = []
    for name in in_rank_order(report):
        found = map(report.candidates[name].intervals.get, HEADLINE)
        rows.append(
            [Cell(name), *(Cell(f"{number(i.low)} to {number(i.high)}" if i else "none") for i in found)]
        )
    return TextTable("95% intervals", ["Candidate", *(INDICES[key].symbol for key in HEADLINE)], rows)


def every_index_table(report: Report) -> TextTable:
    names = in_rank_order(report)
    rows = [
        [
            Cell(INDICES[key].title, "" if INDICES[key].larger_is_better else "smaller is better"),
            *(_scored_cell(report, name, key) for name in names),
        ]
        for key in report.winners
    ]
    return TextTable("Each score with its chance level. ★ marks the winner.", ["Index", *names], rows)


def gap_notes(report: Report) -> list[str]:
    """Why each score that is not a number is not."""
    symbols: dict[tuple[str, str, str], list[str]] = {}
    for name, each in report.candidates.items():
        for key, gap in each.score_gaps.items():
            symbols.setdefault((name, gap.kind, gap.reason), []).append(INDICES[key].symbol)
    return [f"{name}: {listed(keys, 12)} {kind}; {reason}." for (name, kind, reason), keys in symbols.items()]


def bias_table(report: Report) -> TextTable:
    ends = report.drift.scores if report.drift else {}
    span = "{:,} → {:,} clusters".format(*report.drift.clusters) if report.drift else "any clusters"
    rows = []
    for key in dict.fromkeys([*HEADLINE, *report.winners]):
        status, before, after = report.bias[key], report.winners[key], report.winners_after_chance[key]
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


def rival_table(report: Report) -> TextTable:
    rows = []
    for key in dict.fromkeys([*HEADLINE, *report.winners]):
        winners = report.winners[key]
        row = [
            Cell(INDICES[key].title),
            Cell(_score(report.candidates[winners[0]], key) if winners else "none"),
        ]
        for rival in report.rivals.values():
            count, total = beaten(report, rival, key)
            row.append(
                Cell(_score(rival, key), f"beats {count:,} of {total:,}" if count else "", 0 < count == total)
            )
        rows.append(row)
    headers = ["Index", "Best candidate", *(RIVALS[slug] for slug in report.rivals)]
    return TextTable("★ marks a rival that beats every real candidate.", headers, rows)


def policy_table(report: Report, decider: str) -> TextTable:
    rest = [key for key in HEADLINE[:2] if key != decider]
    rows = [
        [
            Cell(name),
            Cell(f"{each.unassigned:,}", percent(each.unassigned / report.n)),
            *(
                Cell(
                    _shown(scores[decider]),
                    ", ".join(f"{INDICES[key].symbol} {_shown(scores[key])}" for key in rest),
                )
                for scores in each.by_policy.values()
            ),
        ]
        for name, each in report.candidates.items()
        if each.unassigned
    ]
    headers = ["Candidate", "Unassigned", *(words.capitalize() for words in POLICIES.values())]
    return TextTable(f"{INDICES[decider].symbol} under each policy", headers, rows)


def agreement_table(report: Report, agreement: Agreement) -> TextTable:
    place, names = {name: i for i, name in enumerate(report.candidates)}, in_rank_order(report)
    rows = [
        [
            Cell(name),
            Cell(f"{report.candidates[name].clusters:,}"),
            Cell(_shown(agreement.mean[name]), best=name == agreement.central),
            *(Cell(_shown(agreement.matrix[place[name]][place[other]])) for other in names),
        ]
        for name in names
    ]
    return TextTable(
        "ARI between candidates. ★ marks the most central.", ["Candidate", "Clusters", "Mean", *names], rows
    )


def mistake_tables(mistakes: Mistakes) -> list[TextTable]:
    def table(caption: str, headers: list[str], overlaps: list[Overlap], total: int) -> TextTable:
        rows = [
            [
                Cell(each.label),
                Cell(f"{each.size:,}"),
                Cell(", ".join(f"{name} ({percent(share)})" for name, share in each.parts)),
            ]
            for each in overlaps
        ]
        return TextTable(
            caption + (f" Shown: the top {len(rows):,}." if total > len(rows) else ""), headers, rows
        )

    return [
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
            f"{counted(mistakes.mapping_total, 'cluster')}, each with the class that most of it belongs to.",
            ["Cluster", "Objects", "Main class (share of the cluster)"],
            mistakes.mapping,
            mistakes.mapping_total,
        ),
    ]
