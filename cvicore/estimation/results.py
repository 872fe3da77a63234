"""An estimate with its interval, and what every estimator does to hand one over."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.indices import Index, select_indices
from cvicore.indices.base import Summary
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array

TOO_SMALL = "An estimate is undefined: the sample is too small, or the index has no value for the candidate."


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. `notes` says in words why either should be read with care.

    The value is NaN where the sample is too small to give one.
    """

    value: float
    low: float
    high: float
    notes: tuple[str, ...] = ()

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


def bounded(value: float, low: float, high: float, index: Index, notes: Iterable[str] = ()) -> Estimate:
    """The estimate of a score: within the index's range, with an interval that holds the value."""
    return _within(value, low, high, index.bounds, tuple(notes))


def bounded_difference(
    value: float, low: float, high: float, index: Index, notes: Iterable[str] = ()
) -> Estimate:
    """The same for the difference of two scores."""
    span = index.bounds[1] - index.bounds[0]
    return _within(value, low, high, (-span, span), tuple(dict.fromkeys(notes)))


def _within(
    value: float, low: float, high: float, bounds: tuple[float, float], notes: tuple[str, ...]
) -> Estimate:
    floor, ceiling = map(float, bounds)
    if not math.isfinite(value):
        return Estimate(math.nan, floor, ceiling, tuple(dict.fromkeys((TOO_SMALL, *notes))))
    value = min(max(float(value), floor), ceiling)
    low = floor if math.isnan(low) else min(max(float(low), floor), value)
    high = ceiling if math.isnan(high) else max(min(float(high), ceiling), value)
    return Estimate(value, low, high, notes)


class Evidence(ABC):
    """The answers from one sample. Each way to sample has its own kind."""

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
    def differences(self, a: Partition, b: Partition, indices: list[Index]) -> dict[str, Estimate]:
        """A's scores less B's, paired so that the luck they share cancels."""

    @classmethod
    def estimable(cls, names: str | Iterable[str] | None) -> list[Index]:
        """The named indices, or with None all that this kind of sample can estimate."""
        chosen = select_indices(names)
        for index in chosen if names is not None else ():
            if index.consumes not in cls.summaries:
                advice = "It needs the whole truth" if index.consumes is Table else "Label points instead"
                raise InputError(
                    f"{index.name} cannot be estimated from this sample. {advice}; or choose another index, "
                    f"such as {' or '.join(cls.leading)}."
                )
        return [index for index in chosen if index.consumes in cls.summaries]


def skip_notes(given: Array) -> tuple[str, ...]:
    """Stopping early leaves a random sample. Passing over questions may not."""
    if given.all():
        return ()
    return (
        f"Skipped and left out: {(~given).sum():,} of {len(given):,} questions. If those were the hard "
        "ones, the scores are probably too good.",
    )


def notes_of(estimates: Iterable[Estimate]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(note for estimate in estimates for note in estimate.notes))


def warn_of_notes(estimates: dict[Any, Estimate]) -> dict[Any, Estimate]:
    """Warn the caller of a public function of each distinct note, and pass the estimates on."""
    for note in notes_of(estimates.values()):
        warnings.warn(note, stacklevel=3)
    return estimates
