"""An estimate with its interval, and what every estimator does to hand one over."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from cvicore.errors import InputError
from cvicore.estimation.confidence import ONE_LOOK, Confidence
from cvicore.formatting import number
from cvicore.indices import Index, select_indices
from cvicore.indices.base import Summary
from cvicore.indices.entropies import Entropies
from cvicore.indices.overlaps import Overlaps
from cvicore.indices.registry import IndexName
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array
from cvicore.messages import Message, texts

TOO_SMALL = Message(
    "too-small",
    "An estimate is undefined: the sample is too small, or the index has no value for the candidate.",
)
ONLY_THE_LEAD = Message(
    "only-the-lead",
    "These pairs can tell which of the two is better, but not their scores or the size of the lead. Those rest on "
    "the duplicates that both miss, which only a sample of entities finds.",
)
_BETTER_SAMPLE: dict[Summary, str] = {Entropies: "Label points instead", Overlaps: "Sample entities instead"}
# What a sample has all but missed may move a score by this share of it, and no more.
_SHAKY = 0.1


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. `notes` says in words why either should be read with care.

    The value is NaN where the sample cannot give one. The interval holds all the same.
    """

    value: float
    low: float
    high: float
    messages: tuple[Message, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(texts(self.messages))

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


def needing_entities(cause: str) -> Message:
    remedy = "Sample entities instead: a random record, with all the records that belong with it."
    return Message("needs-entities", cause, remedy)


def bounded(value: float, low: float, high: float, index: Index, notes: Iterable[Message] = ()) -> Estimate:
    """The estimate of a score: within the index's range, with an interval that holds the value."""
    return _within(value, low, high, index.bounds, tuple(notes))


def difference(
    first: Estimate, second: Estimate, value: float, ends: tuple[float, float], index: Index
) -> Estimate:
    """The same for the first score less the second. It has a value only if both have."""
    span = index.bounds[1] - index.bounds[0]
    found = _within(value, *ends, (-span, span), messages_of([first, second]))
    return replace(found, value=math.nan) if math.isnan(first.value + second.value) else found


def withheld_if_shaky(estimate: Estimate, move: float, why: Message) -> Estimate:
    """Without its value, if something that the sample has all but missed could `move` that far."""
    if math.isnan(estimate.value) or move <= _SHAKY * abs(estimate.value):
        return estimate
    return replace(estimate, value=math.nan, messages=(why, *estimate.messages))


def _within(
    value: float, low: float, high: float, bounds: tuple[float, float], notes: tuple[Message, ...]
) -> Estimate:
    floor, ceiling = map(float, bounds)
    if not math.isfinite(value):
        return Estimate(math.nan, floor, ceiling, tuple(dict.fromkeys((TOO_SMALL, *notes))))
    value = min(max(float(value), floor), ceiling)
    low = floor if math.isnan(low) else min(max(float(low), floor), value)
    high = ceiling if math.isnan(high) else max(min(float(high), ceiling), value)
    return Estimate(value, low, high, notes)


Outlook = Callable[[int], tuple[float, float]]
"""The interval of a lead after t answers in all, if they go on as they have."""


class Evidence(ABC):
    """The answers from one sample. Each way to sample has its own kind."""

    notes: tuple[Message, ...]
    noun: ClassVar[str]
    summaries: ClassVar[tuple[Summary, ...]]
    """It can estimate the indices that consume these."""
    leading: ClassVar[tuple[str, ...]]
    """The indices to show when there is room for only a few."""

    @property
    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def estimates(self, candidate: Partition, indices: list[Index]) -> dict[str, Estimate]: ...

    @abstractmethod
    def differences(
        self, a: Partition, b: Partition, indices: list[Index], confidence: Confidence = ONE_LOOK
    ) -> dict[str, Estimate]:
        """A's scores less B's, paired so that the luck they share cancels."""

    @property
    @abstractmethod
    def matches(self) -> Array:
        """Pairs of objects that were found to belong together, of shape (2, k). None follows from the rest."""

    @property
    def judged_pairs(self) -> Array | None:
        """Those among which the `matches` were found, unless that is all pairs alike."""
        return None

    def doubts(self, candidates: Iterable[Partition]) -> list[Message]:
        """Signs, from what is known of all objects, that the sample was not drawn as its kind must be."""
        return []

    def outlook(
        self, a: Partition, b: Partition, index: Index, lead: Estimate, anytime: bool
    ) -> Outlook | None:
        """For the `lead` of A over B, if one looks again and so at any time. None if it is too early."""

        def ends(t: int) -> tuple[float, float]:
            now = Confidence.of(self.count, anytime).z / math.sqrt(self.count)
            then = Confidence.of(t, anytime=True).z / math.sqrt(t)
            low, high = (lead.value + (end - lead.value) * then / now for end in (lead.low, lead.high))
            return low, high

        return None if math.isnan(lead.value) else ends

    @classmethod
    def estimable(cls, names: IndexName | Iterable[IndexName] | None) -> list[Index]:
        """The named indices, or with None all that this kind of sample can estimate."""
        chosen = select_indices(names)
        for index in chosen if names is not None else ():
            if index.consumes not in cls.summaries:
                advice = _BETTER_SAMPLE.get(index.consumes, "It needs the whole truth")
                raise InputError(
                    f"{index.name} cannot be estimated from this sample. {advice}; or choose another index, "
                    f"such as {' or '.join(cls.leading[:3])}."
                )
        return [index for index in chosen if index.consumes in cls.summaries]


def with_interval(estimate: Estimate, unknown: str = "not known") -> str:
    value = unknown if math.isnan(estimate.value) else number(estimate.value)
    return f"{value} ({number(estimate.low)} to {number(estimate.high)})"


def skip_notes(
    given: Array, risk: str = "If those were the hard ones, the scores are probably too good."
) -> tuple[Message, ...]:
    """Stopping early leaves a random sample. Passing over questions may not."""
    text = f"Skipped and left out: {(~given).sum():,} of {len(given):,} questions. {risk}"
    return () if given.all() else (Message("skipped", text),)


def chained(positions: Array, classes: Array) -> Array:
    """Each object paired with the one before it in its class."""
    order = classes.argsort(kind="stable")
    later = (classes[order[1:]] == classes[order[:-1]]).nonzero()[0] + 1
    return positions[order[np.stack([later - 1, later])]]


def messages_of(estimates: Iterable[Estimate]) -> tuple[Message, ...]:
    return tuple(dict.fromkeys(message for estimate in estimates for message in estimate.messages))


def warn_of_notes(estimates: dict[Any, Estimate]) -> dict[Any, Estimate]:
    """Warn the caller of a public function of each distinct note, and pass the estimates on."""
    for note in texts(messages_of(estimates.values())):
        warnings.warn(note, stacklevel=3)
    return estimates
