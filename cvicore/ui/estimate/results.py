"""The estimates so far: a verdict, the intervals, and every index on request."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import streamlit as st

from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.estimation.results import TOO_SMALL, Evidence
from cvicore.estimation.summary import summarise
from cvicore.indices import Index
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.partitions import Partition
from cvicore.messages import Message
from cvicore.plots.estimation import interval_panel
from cvicore.reports.estimates import Estimates, kind_of_interval
from cvicore.ui.chart import live_chart
from cvicore.ui.result.view import download_buttons, show_table
from cvicore.ui.scenes import Scene
from cvicore.ui.text import paragraph


@dataclass(frozen=True)
class Request:
    """What to estimate, and from which answers."""

    rows: Dataset
    evidence: Evidence
    candidates: dict[str, Partition]
    index: Index
    doubts: Sequence[Message]
    notes: Sequence[Message]
    rivals: Sequence[str]
    anytime: bool = False

    def estimates(self, every: bool = False) -> Estimates:
        """Those who resolve entities want precision and recall beside whichever index decides."""
        evidence = self.evidence
        leading = evidence.leading if isinstance(evidence, ResolvedEntities) else ()
        indices = list(dict.fromkeys([self.index, *evidence.estimable(None if every else leading)]))
        summary = summarise(evidence, self.candidates, indices, self.rivals, self.anytime)
        return Estimates.of(summary, self.rows, self.doubts, self.notes)


def show_estimates(result: Estimates, exact: dict[str, float]) -> None:
    index, sentence = result.summary.indices[0], result.verdict
    estimates = {name: row[index.key] for name, row in result.summary.estimates.items()}
    # Always one element, so that the chart below does not move and remount.
    with st.container(gap="xsmall"):
        for doubt in result.summary.doubts:
            paragraph(doubt, "warning")
    if exact:
        held = sum(estimate.low <= exact[name] <= estimate.high for name, estimate in estimates.items())
        sentence += f" The exact score lies in {held} of {len(exact)} intervals."
    live_chart("intervals", [], lambda _: Scene([interval_panel(index, estimates, exact)], sentence))
    with st.empty():
        for note in kind_of_interval(result.summary):
            paragraph(note, "quiet")


def show_notes(warnings: Iterable[Message], remarks: Iterable[Message]) -> None:
    for note in warnings:
        if note.code != TOO_SMALL.code:  # The chart shows that: an interval with no dot.
            paragraph(note, "warning")
    for note in remarks:
        paragraph(note, "quiet")


def every_index(request: Request, shown: Estimates) -> None:
    if len(shown.summary.indices) > 1:
        show_table(shown.table())
    box = st.expander("Every index, and downloads", key="every-index", on_change="rerun")
    if not box.open:
        return
    result = request.estimates(every=True)
    with box:
        download_buttons(result)
        show_table(result.table())
        for note in result.words.notes:
            paragraph(note, "quiet")
