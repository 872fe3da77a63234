"""The question about an entity: a record's likely matches to tick, and a search for the rest."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from cvicore.estimation.designs import SKIP, entity_answer, fellows, resolved_records
from cvicore.estimation.items import Items
from cvicore.estimation.lookalikes import MOST_OFFERED, Lookalikes
from cvicore.estimation.sheets import Sheet
from cvicore.ui.estimate.answer_store import answer_store
from cvicore.ui.progress import remembered
from cvicore.ui.text import literal, paragraph

_SEARCH_RESULTS = 8
_LETTERS = 300


@dataclass
class Ticks:
    """It outlives its question, so that Undo brings the ticks back."""

    ticked: set[int]
    offered: dict[int, None] = field(default_factory=dict)
    """In the order of first offer, so that no box moves under the hand."""


def tick_fellows(items: Items, sheet: Sheet, number: int, shown: list[str]) -> str:
    """Draw the boxes, and return the key under which `ticked_answer` finds them."""
    record, key = sheet.questions[number].first, f"{sheet.draw.serial.hex()}-{number}"
    lookalikes = remembered("lookalikes", (items, shown), "", lambda _: Lookalikes(items, shown))
    kept = st.session_state.setdefault("entity-ticks", {})
    if key not in kept:
        earlier = resolved_records((sheet.questions[at].first, text) for at, text in sheet.answers.items())
        kept[key] = Ticks({each for records in earlier if record in records for each in records} - {record})
        kept[key].ticked |= {*fellows(answer_store().undone.get((sheet.draw, number), SKIP))}
    ticks: Ticks = kept[key]
    candidates = [items.partition(name, sheet.policy_in(items)) for name in sheet.scored_in(items, shown)[0]]
    likely = lookalikes.likely([record, *ticks.ticked], candidates).tolist()
    likely += sorted(ticks.ticked - {*likely})
    unticked = [each for each in likely if each not in ticks.ticked]
    ticks.offered |= dict.fromkeys(
        each for each in likely if each in ticks.ticked or each in unticked[:MOST_OFFERED]
    )

    boxes = st.container(height=215, gap="xxsmall")
    query = st.text_input(
        "Search for other duplicates",
        key=f"search-{key}",
        placeholder="Search by words or id, then Enter",
        label_visibility="collapsed",
        autocomplete="off",
    ).strip()
    hits = (
        [each for each in lookalikes.search(query, _SEARCH_RESULTS).tolist() if each != record]
        if query
        else []
    )
    with boxes:
        if query:
            paragraph("Found by the search:" if hits else "The search found nothing.", "quiet")
            _boxes(lookalikes, hits, ticks, key)
            paragraph("Likely matches:", "quiet")
        _boxes(lookalikes, [each for each in ticks.offered if each not in hits], ticks, key)
        hidden = len({*likely} - {*ticks.offered})
        if hidden:
            paragraph(f"{hidden:,} more are less alike. They appear as you tick these.", "quiet")
        waiting = [each for each in ticks.offered if each not in ticks.ticked]
        if len(waiting) > _SEARCH_RESULTS * 2:
            st.button(f"Tick all {len(waiting):,}", on_click=ticks.ticked.update, args=(waiting,))
    return key


def ticked_answer(key: str) -> str:
    """Read when Save is pressed, so that a tick just before it counts."""
    ticks: Ticks = st.session_state["entity-ticks"][key]
    return entity_answer(ticks.ticked)


def _boxes(lookalikes: Lookalikes, records: list[int], ticks: Ticks, question: str) -> None:
    def note(record: int, key: str) -> None:
        (ticks.ticked.add if st.session_state[key] else ticks.ticked.discard)(record)

    rows = np.array(records, int)
    for record, id, text in zip(records, lookalikes.items.ids(rows), lookalikes.describe(rows), strict=True):
        key = f"literal-tick-{question}-{record}"
        st.session_state[key] = record in ticks.ticked
        st.checkbox(
            literal(f"{text[:_LETTERS]} ({id})" if text else id), key=key, on_change=note, args=(record, key)
        )
