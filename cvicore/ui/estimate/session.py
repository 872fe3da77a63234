"""The page's two working views: answering a sheet, and estimating from a partly filled truth."""

import streamlit as st

from cvicore.estimation.demo import answered_by_truth, wrong_answers
from cvicore.estimation.items import Items
from cvicore.estimation.partial_truth import truth_evidence
from cvicore.estimation.results import Evidence
from cvicore.estimation.sheets import Sheet
from cvicore.formatting import counted
from cvicore.indices import INDICES, Index
from cvicore.indices.entropies import Entropies
from cvicore.indices.scoring import score
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL
from cvicore.reports.estimates import cautions
from cvicore.ui import url
from cvicore.ui.data.widgets import ask as ask_doubt
from cvicore.ui.estimate.answer_store import answer_store
from cvicore.ui.estimate.plan import chosen_policy, plan_more
from cvicore.ui.estimate.question import ask
from cvicore.ui.estimate.results import Request, every_index, show_estimates, show_notes
from cvicore.ui.estimate.rivals import choose_rivals, offer_more
from cvicore.ui.progress import remembered
from cvicore.ui.text import paragraph

_AT_A_TIME = 50
_ROWS = {
    "auto": "As the data suggest",
    "points": "Random rows",
    "entities-size": "Whole entities of random records",
    "entities-uniform": "Whole entities, all drawn alike",
}


def choose_shown(items: Items, sheet: Sheet) -> list[str]:
    """The columns that describe an item."""
    names = sheet.candidates_in(items) or list(items.rows.candidates)
    offered = [name for name in (*items.rows.others, *items.rows.candidates) if name not in names]
    if not offered:
        return []
    with st.popover("Columns", key="shown-columns"):
        return st.multiselect(
            "Columns that describe an item",
            offered,
            items.describing(None, names),
            width=320,
            select_all=False,
        )


def answer_sheet(items: Items, sheet: Sheet, shown: list[str], index: Index) -> None:
    names, remarks = sheet.scored_in(items, shown)
    candidates = {name: items.partition(name, sheet.policy_in(items)) for name in names}
    remarks += items.unassigned_notes(candidates, sheet.policy_in(items))
    index = _estimable(index, sheet.draw.design.gives)
    of_sheet = remembered("sheet-doubts", (items, sheet, sheet.name), "", lambda _: sheet.doubts(items))
    with st.container(gap="xsmall"):
        for doubt in of_sheet:
            if doubt.answers:
                ask_doubt(
                    "sheet",
                    doubt,
                    lambda chosen: answer_store().settle_blanks(sheet.draw, chosen["blank_truth"]),
                )
            else:
                paragraph(doubt, "warning")
    left, right = st.columns(2, gap="medium")
    with left:
        ask(items, sheet, shown)
        exact = _practise(items, sheet, candidates, index) if (items.truth != NO_LABEL).all() else {}
    with right:
        if sheet.given >= 2:
            chart, rivals = st.container(gap="xsmall"), sheet.rivals_in(items)
            anytime = len(names) < 2 or _allows_for_stopping(sheet)
            if names[2:] and not rivals:
                rivals = choose_rivals(names, "rivals", optional=True)
            notes = [*remarks, *items.rows.notes]
            request = Request(
                items.rows,
                sheet.evidence(),
                candidates,
                index,
                [*items.rows.doubts, *of_sheet],
                notes,
                rivals,
                anytime,
            )
            # Ticking a box runs the page again, but changes no estimate.
            asked = items, sheet, sheet.notes, of_sheet, names, index, rivals, anytime
            estimates = remembered("estimates", asked, "", lambda _: request.estimates())
            with chart:
                show_estimates(estimates, exact)
                offer_more(items, sheet, estimates.summary.paired)
            show_notes(cautions(estimates.summary), remarks)
        else:
            paragraph(
                "Estimates appear here once there are enough answers, and tighten as more come.", "info"
            )
    if sheet.given >= 2:
        every_index(request, estimates)
    box = st.expander("Ask more questions, for a narrower interval", key="ask-more", on_change="rerun")
    if box.open:
        with box:
            plan_more(items, sheet, index)


def _allows_for_stopping(sheet: Sheet) -> bool:
    """Whoever answers here sees the verdict after each answer. A file is read as `cvicore estimate` reads it."""
    if not answer_store().is_as_uploaded(sheet.draw):
        return True
    return st.toggle(
        "Allow for stopping as soon as there is a winner",
        sheet.is_checked_as_it_grows,
        key=f"anytime-{sheet.draw.serial.hex()}",
        help="Switch this on if whoever filled in the sheet checked the verdict along the way. It widens the "
        "interval of the difference.",
    )


def _estimable(index: Index, kind: type[Evidence]) -> Index:
    if index.consumes in kind.summaries:
        return index
    needed = "points" if index.consumes is Entropies else "entities"
    paragraph(f"{index.name} takes a sample of {needed}, so ARI is shown in its place.", "info")
    return INDICES["adjusted_rand"]


def _practise(items: Items, sheet: Sheet, candidates: dict[str, Partition], index: Index) -> dict[str, float]:
    """Where the whole truth is known, it can answer questions and give the exact scores."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Answer {_AT_A_TIME} for me",
            key="answer-for-me",
            disabled=sheet.next_number is None,
            on_click=lambda: answer_store().open(
                answered_by_truth(answer_store().sheets[sheet.draw], items, _AT_A_TIME)
            ),
        )
        if not st.toggle("Reveal the exact scores", key=f"reveal-{sheet.draw.serial.hex()}"):
            return {}
    wrong = wrong_answers(sheet, items)
    if wrong:
        paragraph(
            f"The truth differs from {wrong:,} of your answers. Intervals do not allow for that.", "warning"
        )
    return {name: score(items.truth, each.codes, index)[index.key] for name, each in candidates.items()}


def has_partial_truth(items: Items) -> bool:
    return 2 <= (items.truth != NO_LABEL).sum() < len(items)


def offer_truth_instead(items: Items) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        filled = counted(int((items.truth != NO_LABEL).sum()), "row")
        paragraph(f"Beside this sample, “{items.rows.truth}” holds true labels for {filled}.", "info")
        st.button("Estimate from those labels", on_click=setattr, args=(answer_store(), "planning", True))


def estimate_from_truth(items: Items, index: Index) -> None:
    above, names = st.container(gap="xsmall"), items.rows.candidates
    with st.container(horizontal=True, gap="xsmall"):
        design, _, weights = url.select("rows", "The rows with a truth are", _ROWS).partition("-")
        rivals = choose_rivals(names, "rivals", optional=True) if names[2:] else []
    evidence, doubts = truth_evidence(items, None if design == "auto" else design, weights or "size")
    policy = chosen_policy() or items.default_policy
    candidates = {name: items.partition(name, policy) for name in names}
    with above:
        for doubt in doubts:
            if doubt.answers:
                ask_doubt(
                    "rows", doubt, lambda chosen: st.query_params.update(rows="-".join(chosen.values()))
                )
            else:
                paragraph(doubt, "warning")
        filled = f"“{items.rows.truth}” is filled in for {(items.truth != NO_LABEL).sum():,} of {len(items):,} rows."
        paragraph(" ".join([filled, *map(str, evidence.notes)]), "warning")
        remarks = items.unassigned_notes(candidates, policy)
        index, notes = _estimable(index, type(evidence)), [*remarks, *items.rows.notes]
        request = Request(
            items.rows, evidence, candidates, index, (*items.rows.doubts, *doubts), notes, rivals
        )
        estimates = request.estimates()
        show_estimates(estimates, {})
    warnings = [note for note in cautions(estimates.summary) if note not in evidence.notes]
    show_notes(warnings, remarks)
    every_index(request, estimates)
