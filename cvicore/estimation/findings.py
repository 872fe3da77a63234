"""What the answers so far say about a file's candidates, for the page and the command alike."""

import json
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cvicore.doubts import Doubt, provisional
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.items import Items
from cvicore.estimation.results import Estimate, Evidence
from cvicore.evaluation.numbers import Numbers, Place, Quantity
from cvicore.formatting import counted, number, spreadsheet_text, terminal_text
from cvicore.indices import Index
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL
from cvicore.reading.options import quoted

FORMAT_VERSION = 1
RANDOM_ROWS = (
    "The rows that have a truth must be a random sample of all rows. If they were picked for being easy, "
    "first or interesting, these estimates do not hold."
)
_PARTS: tuple[Quantity, ...] = ("value", "low", "high")


def truth_evidence(items: Items) -> Evidence:
    """The filled part of the truth column, taken as a sample of points."""
    filled = np.flatnonzero(items.truth != NO_LABEL)
    notes = (RANDOM_ROWS,) if len(filled) < len(items) else ()
    return LabelledPoints.checked(filled, items.truth[filled], len(items), notes)


@dataclass(frozen=True)
class Findings:
    """Candidates come best first, by the first index. `lead` is the first one's score less the second's."""

    noun: str
    answers: int
    indices: Sequence[Index]
    estimates: dict[str, dict[str, Estimate]]
    lead: Estimate | None
    notes: tuple[str, ...]
    doubts: tuple[str, ...]

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        candidates: dict[str, Partition],
        indices: list[Index],
        doubts: Sequence[Doubt],
    ) -> "Findings":
        found = {name: evidence.estimates(each, indices) for name, each in candidates.items()}
        order, lead = _numbers(found).ranked(indices[0].key), None
        if order[1:]:
            lead = evidence.differences(candidates[order[0]], candidates[order[1]], indices[:1])[
                indices[0].key
            ]
        concerned: dict[str, dict[str, None]] = {}
        for name in order:
            for estimate in found[name].values():
                for note in estimate.notes:
                    concerned.setdefault(note, {})[name] = None
        notes = [
            note if len(names) == len(order) else f"For {quoted(names)}: {note}"
            for note, names in concerned.items()
        ]
        ranked = {name: found[name] for name in order}
        return cls(
            evidence.noun,
            evidence.count,
            indices,
            ranked,
            lead,
            tuple(notes),
            tuple(each.text for each in doubts),
        )

    @property
    def verdict(self) -> str:
        return provisional(self._recommendation(), self.doubts)

    def _recommendation(self) -> str:
        index, (best, *others) = self.indices[0], self.estimates
        top, basis = self.estimates[best][index.key], counted(self.answers, self.noun)
        if math.isnan(top.value):
            return f"There is no estimate of {index.symbol} from {basis} yet."
        if self.lead is None or math.isnan(self.lead.value):
            return f"From {basis}, “{best}” has {index.symbol} {with_interval(top)}."
        gap = f"{index.symbol} differs by {with_interval(self.lead)}"
        if self.lead.low > 0 or self.lead.high < 0:
            return f"From {basis}, “{best}” is better than “{others[0]}”: {gap}."
        return f"From {basis}, “{best}” and “{others[0]}” are too close to call: {gap}."

    def to_text(self, columns: int) -> str:
        """One block for each index, so that it fits a terminal however many there are."""
        width = max(map(len, self.estimates))
        blocks = [
            textwrap.fill(text, columns)
            for text in (*(f"Doubt: {each}" for each in self.doubts), self.verdict)
        ]
        for index in self.indices:
            rows = [
                f"  {name:{width}}  {with_interval(row[index.key])}" for name, row in self.estimates.items()
            ]
            blocks.append("\n".join([f"{index.title}, with its 95% interval", *rows]))
        notes = [
            textwrap.fill(note, columns, initial_indent="- ", subsequent_indent="  ") for note in self.notes
        ]
        return terminal_text("\n\n".join([*blocks, "\n".join(notes)]).rstrip()) + "\n"

    def to_csv(self) -> str:
        frame = _numbers(self.estimates).frame([index.key for index in self.indices], _PARTS)
        frame = frame[["candidate", "index", *_PARTS]]
        return frame.assign(candidate=frame["candidate"].map(spreadsheet_text)).to_csv(index=False)

    def to_json(self) -> str:
        """Null stands for a value that is undefined, and for an end that is unbounded."""
        lead = self.lead and {
            "index": self.indices[0].key,
            "candidates": list(self.estimates)[:2],
            **_plain(self.lead),
        }
        candidates = {
            name: {key: _plain(e) for key, e in row.items()} for name, row in self.estimates.items()
        }
        content = {"format_version": FORMAT_VERSION, "sample": self.noun + "s", "answers": self.answers}
        content |= {"candidates": candidates, "lead": lead, "verdict": self.verdict, "notes": self.notes}
        content |= {"doubts": self.doubts}
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _numbers(estimates: dict[str, dict[str, Estimate]]) -> Numbers:
    rows = ((name, key, each) for name, row in estimates.items() for key, each in row.items())
    known = (((name, key, part), getattr(each, part)) for name, key, each in rows for part in _PARTS)
    return Numbers({name: Place(method=name) for name in estimates}, known)


def with_interval(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "undefined"
    return f"{number(estimate.value)} ({number(estimate.low)} to {number(estimate.high)})"


def _plain(estimate: Estimate) -> dict[str, Any]:
    return {part: value if math.isfinite(value := getattr(estimate, part)) else None for part in _PARTS}
