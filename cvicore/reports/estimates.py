"""Estimates as users get them: in words, and with the exports of a report."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

from cvicore.errors import InputError
from cvicore.estimation.paired import MOST_ANSWERS, PairedComparison
from cvicore.estimation.results import ONLY_THE_LEAD, Estimate, messages_of, with_interval
from cvicore.estimation.summary import Summary
from cvicore.evaluation.scores import Quantity
from cvicore.formatting import counted, number, quoted
from cvicore.indices import Index
from cvicore.indices.registry import named_index
from cvicore.labelings.dataset import Dataset
from cvicore.messages import Message
from cvicore.plots.estimation import interval_panel
from cvicore.plots.panel import Panel
from cvicore.reports import stored
from cvicore.reports.document import (
    Cell,
    Document,
    FixedWords,
    Section,
    TextTable,
    Words,
    provisional,
    reading_line,
    sentences,
)
from cvicore.reports.result import Charts, Measured, Result

_QUALIFYING = ("policy", "skipped", "random-rows", "whole-entities", "best-of-several")
_PARTS = ("value", "low", "high")


class Estimates(Result):
    kind = "estimate"
    has_objects = False

    def __init__(self, summary: Summary, words: Words, saved: stored.Saved | None = None) -> None:
        super().__init__(words, saved)
        self.summary = summary

    @classmethod
    def of(
        cls, summary: Summary, rows: Dataset, doubts: Sequence[Message], notes: Iterable[Message] = ()
    ) -> Self:
        """`doubts` and `notes` are about the data, beside those that the answers raise."""
        doubts, reading = [*doubts, *summary.doubts], reading_line([rows], list(summary.estimates))
        verdict = provisional(_verdict(summary), doubts)
        all_notes = [*cautions(summary), *kind_of_interval(summary), *notes]
        estimates = cls(summary, FixedWords(verdict, doubts, all_notes, reading=reading))
        estimates.layout = rows.layout
        return estimates

    @classmethod
    def _of_saved(cls, saved: stored.Saved) -> Self:
        assert isinstance(saved.numbers, Summary)
        return cls(saved.numbers, saved.words, saved)

    def _stored(self) -> bytes:
        return stored.estimates_json(self.summary, self.words)

    @property
    def own_indices(self) -> list[Index]:
        return [index for index in self.summary.indices if index.definition]

    def _column(self, index: Index) -> dict[str, Estimate]:
        if index not in self.summary.indices:
            held = ", ".join(estimated.symbol for estimated in self.summary.indices)
            raise InputError(f"There is no estimate of {index.symbol} here, only of {held}.")
        return {name: row[index.key] for name, row in self.summary.estimates.items()}

    def measured(self, index: Index, quantity: Quantity) -> Measured:
        name, estimate = next(iter(self._column(index).items()))
        return Measured(name, getattr(estimate, quantity))

    def _panel(self, *about: str) -> Panel:
        index = named_index(about[0], self.own_indices) if about else self.summary.indices[0]
        return interval_panel(index, self._column(index), {})

    def charts(self) -> Charts:
        return {"intervals": self._panel}

    @property
    def _caption(self) -> str:
        return (
            f"Estimates from {counted(self.summary.answers, self.summary.noun)}, each with its 95% interval."
        )

    def short_table(self) -> TextTable:
        rows = [[Cell(name), *map(_cell, row.values())] for name, row in self.summary.estimates.items()]
        return TextTable(self._caption, ["Candidate", *(index.title for index in self.summary.indices)], rows)

    def table(self) -> TextTable:
        rows = [
            [Cell(index.title), *map(_cell, self._column(index).values())] for index in self.summary.indices
        ]
        return TextTable(self._caption, ["Index", *self.summary.estimates], rows)

    def document(self) -> Document:
        paired = self.summary.paired
        return Document(
            "Clustering estimates",
            self.words,
            paired is not None and paired.decided,
            lambda: [self._panel()],
            Section("Estimates", tables=lambda: [self.short_table()]),
            [Section("Estimates", tables=lambda: [self.table()])],
            notes_in_brief=None,
        )

    def to_csv(self, *, wide: bool = False) -> str:
        """One row for each candidate and index or, if `wide`, the values with a column for each index."""
        estimates = self.summary.estimates
        if wide:
            rows = [[name, *(estimate.value for estimate in row.values())] for name, row in estimates.items()]
            return self._csv([["candidate", *(index.key for index in self.summary.indices)], *rows])
        rows = [
            [name, key, *(getattr(estimate, part) for part in _PARTS)]
            for name, row in estimates.items()
            for key, estimate in row.items()
        ]
        return self._csv([["candidate", "index", *_PARTS], *rows])

    @property
    def qualifiers(self) -> str:
        conditions = (note.text for note in self.words.notes if note.code in _QUALIFYING)
        return sentences(super().qualifiers, *conditions)

    def _for_a_paper(self) -> TextTable:
        return self.table()


def _cell(estimate: Estimate) -> Cell:
    value = "not known" if math.isnan(estimate.value) else number(estimate.value)
    return Cell(value, f"{number(estimate.low)} to {number(estimate.high)}")


def cautions(summary: Summary) -> list[Message]:
    """What the estimates say of themselves, each once. One that is not about all candidates names its own."""
    concerned: dict[Message, list[str]] = {}
    for name, row in summary.estimates.items():
        for message in messages_of(row.values()):
            concerned.setdefault(message, []).append(name)
    return [
        message
        if len(names) == len(summary.estimates)
        else replace(message, text=f"For {quoted(names)}: {message.text}")
        for message, names in concerned.items()
    ]


def _verdict(summary: Summary) -> str:
    index, paired, basis = summary.indices[0], summary.paired, counted(summary.answers, summary.noun)
    scores = {name: row[index.key] for name, row in summary.estimates.items()}
    first = next(iter(scores))
    unknown = [name for name, estimate in scores.items() if math.isnan(estimate.value)]
    claim = ""
    if paired and not (paired.open and math.isnan(paired.lead.value) and math.isnan(paired.more)):
        claim = paired_verdict(paired, basis)
    elif first not in unknown:
        claim = f"From {basis}, “{first}” has {index.symbol} {with_interval(scores[first])}."
    lack = f"There is no estimate of {index.symbol} from {basis}"
    # A sample for a difference was never meant to give the scores.
    if not unknown or (claim and ONLY_THE_LEAD in scores[first].messages):
        lack = ""
    elif len(unknown) < len(scores):
        lack += f" for {quoted(unknown)}."
    elif any(message.code == "needs-entities" for message in scores[first].messages):
        lack += ", as the clusters are too small. Sample entities instead."
    else:
        lack += " yet."
    return sentences(
        claim, lack, f"{quoted(summary.twins)} are the same clustering." if len(summary.twins) > 1 else ""
    )


def paired_verdict(paired: PairedComparison, basis: str) -> str:
    (first, second), lead = paired.names, paired.lead
    both = f"“{first}” and “{second}”"
    if paired.same:
        return f"{both} are the same clustering."
    size = f"up to {number(max(-lead.low, lead.high))}" if math.isnan(lead.value) else with_interval(lead)
    gap = f"{paired.index.symbol} differs by {size}"
    if paired.decided:
        though = ", though practically equal" if paired.slight else ""
        return f"From {basis}, “{first}” is better than “{second}”{though}: {gap}."
    if paired.slight:
        return f"From {basis}, {both} are practically equal: {gap}."
    return sentences(f"From {basis}, {both} are too close to call: {gap}.", _how_many_more(paired))


def _how_many_more(paired: PairedComparison) -> str:
    """It names the number that the page's button and `sample --extend` ask for."""
    fewest, most = paired.span
    step = f"{paired.next_step:,}"
    if math.isnan(most):
        return ""
    if paired.is_out_of_reach:
        return f"Settling it probably takes over {MOST_ANSWERS:,} such answers."
    if math.isinf(most):
        return f"It is too early to say how many more answers would settle it. Try {step} more."
    if fewest == most:
        return f"About {step} more answers should settle it."
    if paired.next_step >= most:
        return f"About {step} more answers should settle it, and with luck as few as {int(fewest):,}."
    return f"Some {int(fewest):,} to {int(most):,} more answers should settle it, most likely about {step}."


def kind_of_interval(summary: Summary) -> list[Message]:
    if summary.paired is None or summary.paired.same:
        return []
    text = "The lead's interval is for one look at the end. It is too narrow if you stopped because the lead was clear."
    if summary.paired.anytime:
        text = "The lead's interval allows for checking after every answer, so you may stop once the lead is clear."
    return [Message("kind-of-interval", text)]
