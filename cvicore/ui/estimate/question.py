"""The open question, with nothing on it that tells what a candidate thinks."""

import html
from collections import Counter
from importlib.resources import files
from typing import Any

import numpy as np
import streamlit as st

from cvicore.estimation.designs import DIFFERENT, SAME, SKIP, EntityDesign, PointDesign, fellows
from cvicore.estimation.items import Items
from cvicore.estimation.sheet_files import as_label
from cvicore.estimation.sheets import Sheet
from cvicore.formatting import counted, listed
from cvicore.ui.estimate.answer_store import OnScreen, answer_store
from cvicore.ui.estimate.ticking import tick_fellows, ticked_answer
from cvicore.ui.text import paragraph

# The cards of a pair keep one height, so that the buttons stay under the hand. A record to resolve is shown whole.
_STYLE = """<style>
.cvi-items { display: flex; gap: 0.75rem; }
.cvi-items dl {
  flex: 1; min-width: 0; height: 12.5rem; margin: 0; padding: 0.7rem 0.9rem; overflow: auto;
  overflow-wrap: anywhere; border-radius: 0.5rem; background: rgba(125, 133, 144, 0.13);
}
.cvi-items dl { display: grid; grid-template-columns: auto 1fr; gap: 0 0.6rem; align-content: start; }
.cvi-items dt { font-size: 0.85rem; font-weight: 400; opacity: 0.85; margin: 0; max-width: 7rem; }
.cvi-items dd { margin: 0; font-size: 0.85rem; }
.cvi-items :is(dt, dd):first-of-type { grid-column: 1 / -1; max-width: none; }
.cvi-items dd:first-of-type { font-size: 1rem; }
.cvi-items dd.cvi-short:first-of-type { font-size: 1.4rem; font-weight: 600; }
.cvi-low dl { height: auto; min-height: 6.5rem; }
body:not(:has([data-too-soon])) :has(> .st-key-too-soon) { display: none; }
</style>"""

_SCRIPT = (files(__package__) / "question.js").read_text(encoding="utf-8")


def ask(items: Items, sheet: Sheet, shown: list[str]) -> None:
    store, number, design = answer_store(), sheet.next_number, sheet.draw.design
    on_screen, ticking = store.on_screen(sheet), isinstance(design, EntityDesign)
    with st.container(key="unseen-question"):
        st.html(f"{_STYLE}<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
    if number is None:
        paragraph("Every question is done. For a narrower interval, ask more below.", "info")
    else:
        paragraph(design.question, "lead")
        asked = np.array(sheet.questions[number][: len(design.sides)])
        st.html(_cards(items, asked, shown, low=ticking))
        if isinstance(design, PointDesign):
            _label_form(sheet, on_screen)
        elif ticking:
            boxes = tick_fellows(items, sheet, number, shown)

    # question.js finds the buttons by their keys, and takes the last one for Undo.
    def button(label: str, letter: str, **options: Any) -> None:
        shortcut = letter if design.verdicts else None  # Otherwise letters belong to what is being typed.
        st.button(label, key=f"reply-{shortcut or label}-{on_screen.key}", shortcut=shortcut, **options)

    with st.container(key="answer-buttons", horizontal=True, gap="xsmall"):
        if number and ticking:
            ticked = len(fellows(ticked_answer(boxes)))
            st.button(
                f"Save {counted(ticked, 'duplicate')}" if ticked else "Save: no duplicate",
                key=f"reply-Save-{on_screen.key}",
                type="primary",
                shortcut="Ctrl+Enter",
                on_click=lambda: store.answer(on_screen, ticked_answer(boxes)),
            )
        if number and design.verdicts:
            button("Same", "Y", type="primary", on_click=store.answer, args=(on_screen, SAME))
            button("Different", "N", type="primary", on_click=store.answer, args=(on_screen, DIFFERENT))
        if number:
            button("Skip", "S", on_click=store.answer, args=(on_screen, SKIP))
        button("Undo", "U", disabled=not sheet.answers, on_click=store.undo, args=(on_screen,))
    done = f"{sheet.given:,} of {len(sheet.questions):,} answered"
    if len(sheet.answers) > sheet.given:
        done += f", {len(sheet.answers) - sheet.given:,} skipped"
    st.progress(len(sheet.answers) / len(sheet.questions), done)
    with st.container(key="too-soon"):
        paragraph("That press came too soon to count. To change your last answer, use Undo.", "warning")


def _cards(items: Items, asked: np.ndarray, shown: list[str], low: bool) -> str:
    fields = [(name, items.text(name, asked)) for name in shown]
    if items.rows.id or not shown:
        fields.append((items.rows.id or "position", items.ids(asked)))
    cards = (
        "".join(
            f'<dt>{html.escape(name)}</dt><dd class="{"cvi-short" if len(texts[side]) <= 24 else ""}">'
            f"{html.escape(texts[side]) or '—'}</dd>"
            for name, texts in fields
        )
        for side in range(len(asked))
    )
    return (
        f'<div class="cvi-items{" cvi-low" if low else ""}" aria-live="polite">'
        + "".join(f'<dl tabindex="0">{card}</dl>' for card in cards)
        + "</div>"
    )


def _label_form(sheet: Sheet, on_screen: OnScreen) -> None:
    def record() -> None:
        label = as_label(st.session_state["point-label"])
        if label:
            answer_store().answer(on_screen, label)

    with (
        st.form("point", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"),
    ):
        st.text_input("Its class, then Enter; ? skips", key="point-label", autocomplete="off")
        st.form_submit_button("Save", key=f"reply-Save-{on_screen.key}", type="primary", on_click=record)
    # The key changes the script, which makes it run again for each question.
    focus = f"<script>window.cvicoreFocusLabel?.() // {on_screen.key}</script>"
    st.container(key="unseen-focus").html(focus, unsafe_allow_javascript=True)
    used = [label for label, _ in Counter(sheet.answers.values()).most_common() if label != SKIP]
    paragraph(f"Classes so far: {listed(used, 12) or 'none'}.", "quiet")
