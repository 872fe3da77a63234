"""The page's two working views: answering a sheet, and estimating from a partly filled truth."""

import streamlit as st

from cvicore.estimation.demo import answered_by_truth, wrong_answers
from cvicore.estimation.findings import RANDOM_ROWS, Findings, truth_evidence
from cvicore.estimation.items import Items
from cvicore.estimation.sheets import Sheet
from cvicore.indices import Index
from cvicore.indices.scoring import score
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL
from cvicore.ui.estimate.notebook import notebook
from cvicore.ui.estimate.plan import counts_singletons, plan_more
from cvicore.ui.estimate.question import ask
from cvicore.ui.estimate.results import every_index, show_findings, show_notes
from cvicore.ui.text import paragraph

_AT_A_TIME = 50


def choose_shown(items: Items, sheet: Sheet) -> list[str]:
    """The columns that describe an item."""
    names = sheet.candidates_in(items)
    offered = [name for name in (*items.rows.others, *items.rows.candidates) if name not in names]
    if not offered:
        return []
    with st.popover("Columns"):
        return st.multiselect(
            "Columns that describe an item", offered, items.describing(None, names), width=320
        )


def answer_sheet(items: Items, sheet: Sheet, shown: list[str], index: Index) -> None:
    candidates = {name: items.partition(name, sheet.draw.singletons) for name in sheet.candidates_in(items)}
    evidence = sheet.evidence() if sheet.given >= 2 else None
    findings = evidence and Findings.of(evidence, candidates, [index], items.rows.doubts)
    left, right = st.columns(2, gap="medium")
    with left:
        ask(items, sheet, shown)
        exact = _practise(items, sheet, candidates, index) if (items.truth != NO_LABEL).all() else {}
    with right:
        if findings:
            show_findings(findings, exact)
            show_notes(findings.notes, items.unassigned_notes(candidates, sheet.draw.singletons))
        else:
            paragraph(
                "Estimates appear here once there are enough answers, and tighten as more come.", "info"
            )
    if evidence:
        every_index(evidence, candidates, index, items.rows.doubts)
    box = st.expander("Ask more questions, for a narrower interval", key="ask-more", on_change="rerun")
    if box.open:
        with box:
            plan_more(items, sheet, index)


def _practise(items: Items, sheet: Sheet, candidates: dict[str, Partition], index: Index) -> dict[str, float]:
    """Where the whole truth is known, it can answer questions and give the exact scores."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Answer {_AT_A_TIME} for me",
            key="answer-for-me",
            disabled=sheet.next_number is None,
            on_click=lambda: notebook().open(answered_by_truth(sheet, items, _AT_A_TIME)),
        )
        if not st.toggle("Reveal the exact scores", key=f"reveal-{sheet.draw.serial.hex()}"):
            return {}
    if wrong := wrong_answers(sheet, items):
        paragraph(
            f"The truth differs from {wrong:,} of your answers. Intervals do not allow for that.", "warning"
        )
    return {name: score(items.truth, each.codes, index.key)[index.key] for name, each in candidates.items()}


def has_partial_truth(items: Items) -> bool:
    return 2 <= (items.truth != NO_LABEL).sum() < len(items)


def estimate_from_truth(items: Items, index: Index) -> None:
    evidence = truth_evidence(items)
    candidates = {name: items.partition(name, counts_singletons()) for name in items.rows.candidates}
    findings = Findings.of(evidence, candidates, [index], items.rows.doubts)
    paragraph(
        f"“{items.rows.truth}” is filled in for {evidence.count:,} of {len(items):,} rows. {RANDOM_ROWS}",
        "warning",
    )
    show_findings(findings, {})
    warnings = [note for note in findings.notes if note != RANDOM_ROWS]
    show_notes(warnings, items.unassigned_notes(candidates, counts_singletons()))
    every_index(evidence, candidates, index, items.rows.doubts)
