"""Slow work on a page: a bar once it takes a while, and the result kept for this visitor or for all."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

from cvicore.arguments import Progress
from cvicore.ui.turns import step_aside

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


@dataclass
class _Job:
    lock: Lock = field(default_factory=Lock)
    done: float = 0
    result: Any = None


def shared(public: str, text: str, work: Callable[[Progress], Result]) -> Result:
    """`public` must name all that `work` depends on, and never a user's data."""
    job = _job(public)

    def run_or_wait(progress: Progress) -> Result:
        def report(done: float) -> None:
            job.done = done
            progress(done)

        while not job.lock.acquire(timeout=0.05):
            step_aside()
            progress(job.done)
        try:
            if job.result is None:
                job.result = work(report)
            return job.result
        finally:
            job.lock.release()

    return with_progress(text, run_or_wait)


@st.cache_resource(max_entries=200, show_spinner=False)
def _job(public: str) -> _Job:
    return _Job()
