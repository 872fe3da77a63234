"""A comparison and a study laid out in sections, once, for every view."""

from collections.abc import Callable
from functools import partial

from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.mistakes import Mistakes
from cvicore.formatting import listed
from cvicore.indices import INDICES
from cvicore.plots.panel import Panel
from cvicore.reports import figures, rank_figures, rank_tables, sweep_figures, tables
from cvicore.reports.chance_words import naming_model
from cvicore.reports.document import Document, Section, TextTable, Words, about, reasons
from cvicore.reports.focus import Focus, methods_in_order
from cvicore.reports.shares import calibration_panel, shares_section
from cvicore.reports.shown_indices import headline
from cvicore.reports.tree_figure import tree_panel
from cvicore.reports.verdict import COULD_BE_LUCK

INTERVAL_MEANING = (
    "An interval shows how far the score could move on another sample of as many objects from the same source, "
    "labelled in the same way, and in new groups if they come in groups. It does not cover running the clustering "
    "again, or errors in the truth. A candidate is ruled out only if the best one's lead over it is clear, allowing "
    "for how many were tried."
)

_ROWS_IN_BRIEF, _MOST_ROWS, _MOST_DETAILS = 12, 200, 12
_MOST_REASONS, _MOST_MISTAKES = 2, 3


def comparison_document(evaluation: Evaluation, words: Words) -> Document:
    if evaluation.agreement:
        return _agreement_document(evaluation, evaluation.agreement, words)
    decider = str(evaluation.decider)
    brief = Section(
        "Scores",
        tables=lambda: [tables.short_table(evaluation, _ROWS_IN_BRIEF), *_by_truth(evaluation)],
    )
    return Document(
        "Clustering comparison",
        words,
        _is_clear(evaluation, words),
        lambda: [figures.interval_panel(evaluation, decider)],
        brief,
        _with_further_reasons(_comparison_sections(evaluation, words, decider), words),
        lambda: _mistakes_of_the_best(evaluation),
        most_reasons=_MOST_REASONS,
    )


def _by_truth(evaluation: Evaluation) -> list[TextTable]:
    return [rank_tables.truth_table(evaluation).top(_ROWS_IN_BRIEF)] if len(evaluation.rankings) > 1 else []


def _is_clear(evaluation: Evaluation, words: Words) -> bool:
    # A saved result has only the words for that.
    if evaluation.recommended is None or COULD_BE_LUCK in words.verdict:
        return False
    ranking = evaluation.rankings[0]
    return {*evaluation.contenders} - {*ranking.copies} == {evaluation.recommended}


def _with_further_reasons(sections: list[Section], words: Words) -> list[Section]:
    placed = {finding for section in sections for finding in section.findings}
    further = [finding for finding in reasons(words)[_MOST_REASONS:] if finding not in placed]
    return [*sections, Section("More reasons", findings=further)] if further else sections


def _agreement_document(evaluation: Evaluation, agreement: Agreement, words: Words) -> Document:
    brief = Section(
        "Agreement",
        findings=about(words, "study"),
        tables=lambda: [tables.central_table(evaluation, agreement).top(_ROWS_IN_BRIEF)],
    )
    whole = Section(
        "Agreement",
        findings=about(words, "unassigned"),
        panels=lambda: [figures.agreement_panel(evaluation)],
        tables=lambda: [tables.agreement_table(evaluation, agreement)],
    )
    return Document("Clustering comparison", words, False, list, brief, [whole])


def _comparison_sections(evaluation: Evaluation, words: Words, decider: str) -> list[Section]:
    sections = [
        Section(
            "Scores",
            findings=[finding for finding in about(words, "study") if not finding.warning],
            tables=lambda: [tables.headline_table(evaluation)],
            notes=lambda: [f"{INDICES[key].title}. {INDICES[key].advice}" for key in headline(evaluation)],
        ),
        Section(
            "Is the lead real?",
            INTERVAL_MEANING,
            about(words, "lead", "intervals"),
            lambda: _lead_panels(evaluation, decider),
            lambda: [tables.interval_table(evaluation)],
        ),
        Section(
            "Bias",
            "An index is biased when the number of clusters alone moves its score. The gap between a score and its "
            "chance level is what the candidate earned.",
            about(words, "bias"),
            lambda: [figures.chance_panel(evaluation, key) for key in evaluation.usual.plotted],
            lambda: [tables.bias_table(evaluation)],
            panel_for=lambda key: figures.chance_panel(evaluation, key),
        ),
        Section(
            "Trivial rivals",
            "Putting all objects in one cluster, or each in its own (singletons), takes no skill. An index that "
            "rates either above your candidates is a poor judge on this truth.",
            about(words, "rivals"),
            tables=lambda: [tables.rival_table(evaluation)],
        ),
    ]
    if len(evaluation.rankings) > 1:
        sections.insert(1, Section("Each truth", tables=lambda: [rank_tables.truth_table(evaluation)]))
    if evaluation.first.calibrations:
        sections.insert(1, shares_section(evaluation, words))
    if about(words, "unassigned"):
        intro = "An object is unassigned when a candidate gives it no label, or the label for noise."
        sections.append(
            Section(
                "Unassigned",
                intro,
                about(words, "unassigned"),
                tables=lambda: [tables.policy_table(evaluation)],
            )
        )
    every_index = Section(
        "All indices",
        tables=lambda: [tables.every_index_table(evaluation)],
        notes=lambda: tables.gap_notes(evaluation),
    )
    return [*sections, every_index]


def _lead_panels(evaluation: Evaluation, decider: str) -> list[Panel]:
    panels = [figures.group_panel(evaluation)] if figures.has_group_leads(evaluation) else []
    other = evaluation.usual.adjusted if evaluation.overlapping else evaluation.usual.second_opinion(decider)
    return panels if other == decider else [*panels, figures.interval_panel(evaluation, other)]


def _mistakes_section(name: str, mistakes: Mistakes) -> Section:
    return Section(
        f"Mistakes of {name}",
        panels=lambda: [figures.mistakes_panel(name, mistakes)],
        tables=lambda: tables.mistake_tables(mistakes, {}),
    )


def _mistakes_of_the_best(evaluation: Evaluation) -> list[Section]:
    best = {name: evaluation.first.mistakes(name) for name in evaluation.rankings[0].names[:_MOST_MISTAKES]}
    return [_mistakes_section(name, mistakes) for name, mistakes in best.items() if mistakes]


def study_charts(evaluation: Evaluation) -> dict[str, Callable[[Focus], Panel]]:
    """Those that this study has something to show in, the main one first."""
    is_scored, datasets = evaluation.decider is not None, evaluation.datasets.values()
    is_ranked = is_scored and bool(evaluation.rankings[0].datasets)
    is_swept = any(len(data.settings) > len({method for method, _ in data.settings}) for data in datasets)
    is_repeated = any(len(data.runs) > len(data.settings) for data in datasets)
    offered: list[tuple[str, Callable[[Focus], Panel], bool]] = [
        ("ranks", rank_figures.rank_panel, is_ranked and len(datasets) > 1),
        ("settings", rank_figures.settings_panel, is_scored),
        ("sweep", sweep_figures.sweep_panel, is_scored and is_swept),
        ("clusters", sweep_figures.cluster_panel, is_scored),
        ("classes", sweep_figures.class_panel, is_scored and not evaluation.overlapping),
        ("stability", sweep_figures.stability_panel, is_repeated),
        ("tree", tree_panel, is_swept and not evaluation.overlapping),
        ("calibration", lambda _: calibration_panel(evaluation), bool(evaluation.first.calibrations)),
        ("groups", lambda _: figures.group_panel(evaluation), figures.has_group_leads(evaluation)),
        ("indices", rank_figures.index_panel, is_ranked),
    ]
    return {name: partial(_drawn, panel) for name, panel, shown in offered if shown}


def _drawn(panel: Callable[[Focus], Panel], focus: Focus) -> Panel:
    return naming_model(focus.evaluation, panel(focus))


def study_document(evaluation: Evaluation, words: Words) -> Document:
    if evaluation.agreement:
        return _agreement_document(evaluation, evaluation.agreement, words)
    charts = study_charts(evaluation)

    def drawn(*names: str) -> Callable[[], list[Panel]]:
        return lambda: [charts[name](Focus.on(evaluation)) for name in names if name in charts]

    def leading_tables() -> list[TextTable]:
        shown = [rank_tables.leading_table(evaluation).top(_MOST_ROWS)]
        if len(evaluation.rankings) > 1:
            shown.append(rank_tables.truth_table(evaluation))
        if evaluation.rankings and len(evaluation.rankings[0].p_values) > 2:
            shown.append(rank_tables.pair_table(evaluation))
        return shown

    remarks = [
        finding
        for finding in about(words, "ranks", "runs", "intervals", "unassigned", "study")
        if not finding.warning
    ]
    sections = [
        Section(
            "Ranks" if evaluation.has_ranks else "Settings",
            findings=remarks,
            panels=drawn("groups"),
            tables=leading_tables,
        )
    ]
    if evaluation.has_ranks:
        sections.append(Section("Each data set", tables=lambda: [rank_tables.score_table(evaluation)]))
    if evaluation.first.calibrations:
        sections.append(shares_section(evaluation, words))
    if evaluation.decider:
        unadjusted = listed([INDICES[key].symbol for key in evaluation.usual.unadjusted])
        sections.append(
            Section(
                "Did the index choose?",
                f"{unadjusted} are not adjusted for chance, so the number of clusters alone moves them. "
                "How they lean depends on each truth.",
                about(words, "indices", "bias", "rivals"),
                drawn("indices"),
                lambda: [
                    rank_tables.index_table(evaluation).top(_MOST_ROWS),
                    rank_tables.lean_table(evaluation),
                ],
            )
        )
    brief = Section(
        sections[0].title,
        findings=about(words, "indices", "study"),
        tables=lambda: [rank_tables.leading_table(evaluation).top(_ROWS_IN_BRIEF)],
    )
    return Document(
        "Clustering study",
        words,
        _is_clear(evaluation, words),
        drawn(*list(charts)[:1]),
        brief,
        _with_further_reasons(sections, words),
        lambda: _sweeps(evaluation) if charts else [],
        most_reasons=_MOST_REASONS,
    )


def sweep_section(focus: Focus) -> Section:
    """One method on one data set."""
    evaluation, is_swept = focus.evaluation, len(focus.settings) > 1
    is_repeated = any(len(focus.data.settings[setting]) > 1 for setting in focus.settings)
    wanted = {
        "sweep": is_swept,
        "clusters": True,
        "classes": True,
        "tree": is_swept,
        "stability": is_repeated,
    }
    offered = study_charts(evaluation)
    return Section(
        f"{focus.method}{focus.where}",
        panels=lambda: [offered[name](focus) for name, shown in wanted.items() if shown and name in offered],
        tables=lambda: [rank_tables.settings_table(focus).top(_MOST_ROWS)] if evaluation.has_ranks else [],
    )


def _sweeps(evaluation: Evaluation) -> list[Section]:
    """The best method on each data set or, with only one, each method."""
    if len(evaluation.datasets) > 1:
        subjects = [[title] for title in evaluation.datasets]
    else:
        subjects = [
            [*evaluation.datasets, method] for method in methods_in_order(evaluation, evaluation.first)
        ]
    return [sweep_section(Focus.on(evaluation, subject)) for subject in subjects[:_MOST_DETAILS]]
