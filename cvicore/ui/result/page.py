"""The body of Compare, Study and Changes."""

from collections.abc import Callable

import streamlit as st

from cvicore.arguments import Progress, part_of
from cvicore.errors import InputError
from cvicore.evaluation.kinds import PARTITIONS, kind_of
from cvicore.evaluation.usual_indices import OMEGA
from cvicore.indices.registry import is_formula
from cvicore.labels import NO_LABEL
from cvicore.reading.applying.table_dataset import TableDataset
from cvicore.reading.applying.versions import Versions
from cvicore.reading.options import Purpose
from cvicore.reports.cautions import is_partly_labelled, what_names_suggest
from cvicore.reports.change import Change
from cvicore.reports.entry import change_of, evaluate
from cvicore.reports.result import Evaluated
from cvicore.ui.data.box import ask_doubts, choose_data
from cvicore.ui.data.loaded import LoadedFiles
from cvicore.ui.data.state import visitor_data
from cvicore.ui.links import link
from cvicore.ui.progress import remembered, shared
from cvicore.ui.result import judging
from cvicore.ui.result.view import download_buttons, show_details, show_verdict
from cvicore.ui.text import paragraph


def judge_data(purpose: Purpose) -> None:
    loaded = choose_data(purpose)
    if loaded:
        show_result(loaded, purpose)


def show_result(loaded: LoadedFiles, purpose: Purpose) -> None:
    """Each part keeps its place, so that a new verdict replaces the old one and never stands beside it."""
    with st.container(gap="xsmall"):
        questions, verdict = st.container(gap="xsmall"), st.container(gap="xsmall")
    controls = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    downloads = controls.container(width="content")
    result = loaded.parsed.saved
    if result is None and purpose == "diff":
        with questions:
            result = _live_change(loaded)
        with controls:
            _change_controls(loaded)
    elif result is None:
        with questions:
            result = _live_result(loaded, purpose)
        with controls:
            _controls(loaded, purpose, result)
    if result is None:
        return
    visitor_data().has_worked(loaded, purpose)
    document = result.document()
    with verdict:
        # The doubts of a saved result can no longer be answered, so they are only stated.
        show_verdict(document, result.qualifiers, with_doubts=loaded.parsed.saved is not None)
    with downloads:
        download_buttons(result)
    show_details(result, document)


def _live_result(loaded: LoadedFiles, purpose: Purpose) -> Evaluated | None:
    table = _first_table(loaded, purpose)
    ask_doubts(loaded, purpose)
    try:
        result = _result(loaded, purpose, has_truth=bool(table.truths))
    except InputError as error:
        _report_failure(loaded, purpose, error, lambda: evaluate(purpose, loaded.reading(purpose).datasets))
        return None
    if purpose == "compare" and not (table.doubts or table.overlapping) and table.weights is None:
        _offer_estimates(result)
    return result


def _live_change(loaded: LoadedFiles) -> Change | None:
    versions, policy = _first_table(loaded, "diff"), judging.chosen_policy()
    assert isinstance(versions, Versions)
    ask_doubts(loaded, "diff")
    try:
        change = remembered("diff", (loaded, policy), "Matching…", lambda _: change_of(versions, policy))
    except InputError as error:
        _report_failure(loaded, "diff", error, lambda: change_of(versions))
        return None
    visitor_data().versions = versions
    return change


def _report_failure(
    loaded: LoadedFiles, purpose: Purpose, error: InputError, by_default: Callable[[], object]
) -> None:
    """Data that cannot be scored at all have failed as an upload. Otherwise the visitor can choose anew."""
    try:
        by_default()
    except InputError as refusal:
        if not loaded.is_public:
            loaded.refuse(purpose, refusal)
            st.rerun()
    paragraph(error, "error")


def _change_controls(loaded: LoadedFiles) -> None:
    versions = _first_table(loaded, "diff")
    assert isinstance(versions, Versions)
    if versions.history is None:  # A file of stable ids is always the old one.
        st.button("Swap old and new", on_click=lambda: visitor_data().show(loaded.swapped()))
    if any(
        (versions.holds(name) & (versions.labeling(name).codes == NO_LABEL)).any() for name in versions.runs
    ):
        judging.policy_control()
    link("estimate", "Is the change an improvement? Answer a few questions →", data="changes")


def _controls(loaded: LoadedFiles, purpose: Purpose, result: Evaluated | None) -> None:
    table = _first_table(loaded, purpose)
    offered = judging.indices_for(loaded.reading(purpose).datasets)
    if table.truths:
        judging.index_control(offered)
    datasets = result.evaluation.datasets.values() if result else ()
    if any(run.unassigned for data in datasets for run in data.runs.values()):
        judging.policy_control()
    if table.truths and _has_settings_to_pick(loaded, purpose):
        judging.picking_control()
    if OMEGA not in offered:
        with st.popover("Advanced"):
            judging.chance_control()
    if purpose == "compare":
        _links_onward(loaded, table)


def _has_settings_to_pick(loaded: LoadedFiles, purpose: Purpose) -> bool:
    datasets = loaded.reading(purpose).datasets
    return len(datasets) > 1 and any(run.setting for dataset in datasets for run in dataset.runs.values())


def _first_table(loaded: LoadedFiles, purpose: Purpose) -> TableDataset:
    table = loaded.reading(purpose).first
    assert table is not None
    return table


def _result(loaded: LoadedFiles, purpose: Purpose, has_truth: bool) -> Evaluated:
    """Under the URL's choices. An example's result serves every visitor, and a visitor's own is theirs alone."""
    offered = judging.indices_for(loaded.reading(purpose).datasets)
    policy, chance = judging.chosen_policy(), "shuffle" if OMEGA in offered else judging.chosen_chance()
    index = judging.chosen_index(offered) if has_truth else None
    pick = judging.chosen_picking() if _has_settings_to_pick(loaded, purpose) else "fair"

    def work(progress: Progress) -> Evaluated:
        datasets = loaded.reading(purpose).datasets
        result = evaluate(
            purpose, datasets, policy, index, chance, pick=pick, progress=part_of(progress, 0, 4)
        )
        result.work_out(lambda done: progress((1 + 3 * done) / 4))  # The tabs show all of it.
        return result

    if loaded.is_public and not is_formula(index or ""):
        return shared(f"{purpose} {loaded.example} {policy} {index} {chance} {pick}", "Scoring…", work)
    return remembered(purpose, (loaded, policy, index, chance, pick), "Scoring…", work)


def _offer_estimates(result: Evaluated) -> None:
    if not is_partly_labelled(result.evaluation):
        return
    data = result.evaluation.first
    paragraph(
        f"Only {data.labelled:,} of {data.n:,} rows have a truth, and these scores cover only them. If they are random "
        "rows or whole entities, the Estimate page can estimate the scores of the whole. For entities those are often "
        "far lower.",
        "info",
    )
    link("estimate", "Estimate the scores of all rows →", data="own")


def _links_onward(loaded: LoadedFiles, table: TableDataset) -> None:
    if kind_of([table]) is not PARTITIONS:
        link("indices", "How are these indices biased? →", view="memberships")
    elif table.truths:
        link("forgives", "Which index suits this truth? →", truth="compare")
    kind = what_names_suggest(table.candidates)
    if kind:
        example = {"example": loaded.example} if loaded.example else {}
        link("study", f"These look like {kind}: open them as a study →", **example)
