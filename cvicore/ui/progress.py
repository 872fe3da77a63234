"""Slow work on a page: a bar once it takes a while, and the result kept for this visitor."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from cvicore.arguments import Progress

Result = TypeVar("Result")

_QUIET_SECONDS = 0.5


def with_progress(text: str, work: Callable[[Progress], Result]) -> Result:
    slot, started = st.empty(), time.monotonic()

    def report(done: float) -> None:
        if time.monotonic() - started > _QUIET_SECONDS:
            slot.progress(min(float(done), 1.0), text)

    try:
        return work(report)
    finally:
        slot.empty()


def remembered(key: str, settings: Any, text: str, work: Callable[[Progress], Result]) -> Result:
    """The result of `work`, which runs again only when `settings` compare unequal to last time's."""
    kept = st.session_state.get(f"remembered-{key}")
    if kept is None or kept[0] != settings:
        kept = st.session_state[f"remembered-{key}"] = settings, with_progress(text, work)
    else:
        st.empty()  # In the bar's place, so that what follows does not shift and remount.
    return kept[1]
