"""Choosing two candidates to compare, and getting the answers that settle which is better."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from cvicore.arguments import Policy
from cvicore.estimation.items import Items
from cvicore.estimation.paired import FIRST_QUESTIONS, MOST_ANSWERS, PairedComparison
from cvicore.estimation.sheets import Sheet
from cvicore.formatting import counted
from cvicore.ui.estimate.answer_store import answer_store
from cvicore.ui.text import paragraph

_EXPLANATION = (
    "A sample of pairs, mostly those on which the two disagree. It settles a close call in few answers. "
    "Your other answers are kept."
)


def choose_rivals(names: Sequence[str], key: str, optional: bool) -> list[str]:
    """Two of the names; or if `optional`, none until both boxes are filled."""
    with st.container(horizontal=True, gap="xsmall"):
        chosen = [
            st.selectbox(
                label,
                names,
                None if optional else position,
                key=f"{key}-{position}",
                placeholder=f"The {rank}",
            )
            for position, (label, rank) in enumerate([("Compare", "best"), ("Against", "second best")])
        ]
    if chosen[0] and chosen[0] == chosen[1]:
        paragraph("Choose two different candidates.", "quiet")
    found = list(dict.fromkeys(filter(None, chosen)))
    return found if found[1:] else []


def offer_sample(items: Items, rivals: Sequence[str], policy: Policy | None, name: str) -> None:
    """The button that draws a sample for the difference of two candidates."""
    a, b = (items.partition(each, policy or items.default_policy) for each in rivals)
    if a.fingerprint == b.fingerprint:
        paragraph(
            f"“{rivals[0]}” and “{rivals[1]}” are the same clustering, so there is nothing to settle.", "info"
        )
        return

    def draw() -> None:
        earlier = [
            sheet for sheet in answer_store().drawn_from(items) if {*sheet.rivals_in(items)} == {*rivals}
        ]
        if earlier:
            answer_store().resume(earlier[-1].draw)
            return
        sheet = replace(Sheet.blank(items, rivals, "difference", policy=policy), data_name=name)
        answer_store().open(sheet.extended(items, min(FIRST_QUESTIONS, sheet.most)))

    st.button("Ask where the two disagree", key="draw-difference", help=_EXPLANATION, on_click=draw)


def offer_more(items: Items, sheet: Sheet, paired: PairedComparison | None) -> None:
    """While the comparison is open: the answers that should settle it, or a sample that needs fewer."""
    if not (paired and paired.open):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        total = min(len(sheet.answers) + paired.next_step, sheet.most, MOST_ANSWERS)
        waiting = len(sheet.questions) - len(sheet.answers)
        more = total - len(sheet.questions)
        if more > 0 and sheet.can_grow(items) and not paired.is_out_of_reach:
            st.button(
                f"Add {counted(more, 'question')}" + (f" to the {waiting:,} waiting" if waiting else ""),
                key="settle",
                type="primary",
                on_click=answer_store().extend,
                args=(sheet.draw, items, total),
            )
        if not sheet.rivals_in(items):
            offer_sample(items, paired.names, sheet.policy_in(items), sheet.data_name)
