"""The one document of a comparison or a study. Its sections follow from the shape of the data."""

from collections.abc import Callable

from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.evaluation import Evaluation
from cvicore.plots.panel import Panel
from cvicore.reports.charts import charts
from cvicore.reports.document import Document, Finding, Section, TextTable, Words, about, reasons, remarks
from cvicore.reports.focus import Focus, methods_in_order
from cvicore.reports.sections import (
    agreement,
    bias,
    lead,
    mistakes,
    ranks,
    rivals,
    scores,
    shares,
    unassigned,
)
from cvicore.reports.sections.parts import MOST_ROWS
from cvicore.reports.sections.sweep import settings_table

SECTIONS: tuple[Callable[[Evaluation, Words], Section | None], ...] = (
    scores.scores_section,
    shares.shares_section,
    ranks.each_dataset_section,
    ranks.each_truth_section,
    lead.lead_section,
    bias.bias_section,
    rivals.rivals_section,
    unassigned.unassigned_section,
    scores.all_indices_section,
)
"""Where there is a truth, in this order. One that has nothing to show gives None."""

_ROWS_IN_BRIEF = 12
_MOST_REASONS = 2
_MOST_SWEEPS = 12


def document(evaluation: Evaluation, words: Words) -> Document:
    if evaluation.agreement:
        sections = [_agreement_section(evaluation, evaluation.agreement, words)]
    elif evaluation.decider is None or not evaluation.scores.runs:
        findings = remarks(words, "study", "ranks", "unassigned")
        sections = [
            Section("Settings", findings=findings, tables=lambda: [leading_table(evaluation).top(MOST_ROWS)])
        ]
    else:
        sections = [section for make in SECTIONS if (section := make(evaluation, words))]
    further = _left_over(words, sections)
    if further:
        sections.append(Section("More reasons", findings=further))
    return Document(
        title="Clustering comparison" if evaluation.competing == "candidate" else "Clustering study",
        words=words,
        is_clear=evaluation.outcome in ("clear", "alone"),
        opening=lambda: _opening(evaluation),
        brief=Section(
            sections[0].title, findings=about(words, "indices"), tables=lambda: _in_brief(evaluation)
        ),
        sections=sections,
        details=lambda: _details(evaluation),
        most_reasons=_MOST_REASONS,
    )


def _left_over(words: Words, sections: list[Section]) -> list[Finding]:
    """The remarks that stand neither under the verdict nor in a section, so that none is lost."""
    placed = {*about(words, "accounts"), *reasons(words)[:_MOST_REASONS]}
    placed.update(finding for section in sections for finding in section.findings)
    return [finding for finding in words.findings if not finding.warning and finding not in placed]


def leading_table(evaluation: Evaluation, most: int | None = None) -> TextTable:
    if evaluation.agreement:
        table = agreement.central_table(evaluation, evaluation.agreement)
    elif evaluation.decider is None:
        table = agreement.stability_table(evaluation)
    elif evaluation.has_ranks:
        table = ranks.rank_table(evaluation)
    else:
        return scores.short_table(evaluation, most)
    return table.top(most or len(table.rows))


def table_for_a_paper(evaluation: Evaluation) -> TextTable:
    if evaluation.agreement:
        return agreement.agreement_table(evaluation, evaluation.agreement)
    return ranks.dataset_table(evaluation) if evaluation.has_ranks else leading_table(evaluation)


def _in_brief(evaluation: Evaluation) -> list[TextTable]:
    tables = [leading_table(evaluation, _ROWS_IN_BRIEF)]
    if len(evaluation.rankings) > 1:
        tables.append(ranks.truth_table(evaluation).top(_ROWS_IN_BRIEF))
    return tables


def _opening(evaluation: Evaluation) -> list[Panel]:
    """The main chart, beside the verdict. A heat map of all candidates needs the room of a section."""
    main = next(iter(charts(evaluation).values()), None)
    return [main(Focus.on(evaluation))] if main and not evaluation.agreement else []


def _agreement_section(evaluation: Evaluation, found: Agreement, words: Words) -> Section:
    return Section(
        "Agreement",
        findings=about(words, "unassigned") + remarks(words, "study"),
        panels=lambda: [charts(evaluation)["agreement"](Focus.on(evaluation))],
        tables=lambda: [agreement.agreement_table(evaluation, found)],
    )


def _details(evaluation: Evaluation) -> list[Section]:
    """A few of many, among which a page lets the visitor choose."""
    if len(evaluation.datasets) > 1:
        subjects = [[title] for title in evaluation.datasets]
    else:
        subjects = [
            [*evaluation.datasets, method] for method in methods_in_order(evaluation, evaluation.first)
        ]
    sweeps = []
    if has_sweep_sections(evaluation):
        sweeps = [sweep_section(Focus.on(evaluation, subject)) for subject in subjects[:_MOST_SWEEPS]]
    return [*mistakes.mistakes_of_the_best(evaluation), *sweeps]


def has_sweep_sections(evaluation: Evaluation) -> bool:
    return evaluation.competing != "candidate" and bool(charts(evaluation))


def sweep_section(focus: Focus) -> Section:
    """One method on one data set."""
    offered = charts(focus.evaluation)
    is_swept = len(focus.settings) > 1
    is_repeated = any(len(focus.data.settings[setting]) > 1 for setting in focus.settings)
    wanted = {
        "sweep": is_swept,
        "clusters": True,
        "classes": True,
        "tree": is_swept,
        "stability": is_repeated,
    }
    names = [name for name, is_wanted in wanted.items() if is_wanted and name in offered]
    return Section(
        f"{focus.method}{focus.where}",
        panels=lambda: [offered[name](focus) for name in names],
        tables=lambda: [settings_table(focus).top(MOST_ROWS)] if focus.evaluation.has_ranks else [],
    )
