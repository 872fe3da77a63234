"""Every chart of a comparison or a study, by name. The shape of the data decides which there are."""

from collections.abc import Callable
from dataclasses import replace

from cvicore.errors import InputError
from cvicore.evaluation.evaluation import Evaluation
from cvicore.plots.panel import Panel
from cvicore.reports.chance_words import naming_model
from cvicore.reports.focus import Focus
from cvicore.reports.sections import agreement, bias, lead, mistakes, ranks, scores, shares, sweep, tree
from cvicore.reports.shown_indices import plotted

Chart = Callable[[Focus], Panel]


def charts(evaluation: Evaluation) -> dict[str, Chart]:
    """Those that have something to show, the main one first."""
    if evaluation.agreement:
        return {"agreement": _naming_model(lambda _: agreement.agreement_panel(evaluation))}
    datasets = evaluation.datasets.values()
    is_scored = evaluation.decider is not None
    is_ranked = is_scored and bool(evaluation.scores.runs)
    is_swept = any(len(data.settings) > len({method for method, _ in data.settings}) for data in datasets)
    is_repeated = any(len(data.runs) > len(data.settings) for data in datasets)
    has_sweeps = evaluation.first.has_sweeps
    has_mistakes = is_ranked and any(map(evaluation.first.has_mistakes_of, evaluation.first.runs))
    offered: list[tuple[str, bool, Chart]] = [
        ("ranks", is_ranked and evaluation.has_ranks, ranks.rank_panel),
        (
            "intervals",
            is_ranked and not evaluation.has_ranks,
            lambda focus: scores.standing_panel(focus, True),
        ),
        ("settings", is_scored, lambda focus: scores.standing_panel(focus, False)),
        ("chance", is_ranked, _chance_panel),
        ("mistakes", has_mistakes, _mistakes_panel),
        ("sweep", is_scored and is_swept, sweep.sweep_panel),
        ("clusters", is_scored, sweep.cluster_panel),
        ("classes", is_scored and has_sweeps, sweep.class_panel),
        ("stability", is_repeated, sweep.stability_panel),
        ("tree", is_swept and has_sweeps, tree.tree_panel),
        ("calibration", bool(evaluation.first.calibrations), lambda _: shares.calibration_panel(evaluation)),
        ("groups", lead.has_group_leads(evaluation), lambda _: lead.group_panel(evaluation)),
        ("indices", is_ranked, bias.index_panel),
    ]
    return {name: _naming_model(chart) for name, has_something, chart in offered if has_something}


def _naming_model(chart: Chart) -> Chart:
    return lambda focus: naming_model(focus.evaluation, chart(focus))


def _chance_panel(focus: Focus) -> Panel:
    """By default for an index that is not adjusted, since the chance level of the others is 0."""
    return bias.chance_panel(
        focus.evaluation, focus.key if focus.names_index else plotted(focus.evaluation)[0]
    )


def _mistakes_panel(focus: Focus) -> Panel:
    found = focus.data.mistakes(focus.run)
    if found is None:
        raise InputError(f"“{focus.run}” has too few objects to draw.")
    panel = mistakes.mistakes_panel(focus.run, found)
    return replace(panel, title=panel.title + focus.on_dataset)
