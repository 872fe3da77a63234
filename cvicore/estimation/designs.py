"""The ways to sample. A design draws a sheet's questions, reads its answers and foresees their worth."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from cvicore.estimation import planning
from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.pair_spaces import pair_count
from cvicore.estimation.results import Evidence
from cvicore.estimation.sampling import Design, PairSample, Sampler, draw_points
from cvicore.indices import Index
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array
from cvicore.reading.notes import look_alike_notes

SAME, DIFFERENT, SKIP = "yes", "no", "skip"


class Question(NamedTuple):
    """Two items and their stratum. A question about a point has the same item twice."""

    first: int
    second: int
    stratum: int = 0


class SheetDesign(Design, ABC):
    gives: ClassVar[type[Evidence]]
    sides: ClassVar[tuple[str, ...]]
    """What a sheet calls the items of one question."""
    question: ClassVar[str]
    hint: ClassVar[str]
    verdicts: ClassVar[tuple[str, ...]] = ()
    """The possible answers. With none, an answer is a label."""

    @property
    @abstractmethod
    def possible(self) -> int:
        """How many different questions there are."""

    @abstractmethod
    def draw(
        self, sampler: Callable[[], Sampler], total: int, rng: np.random.Generator
    ) -> list[Question]: ...

    @abstractmethod
    def evidence(self, asked: Array, answers: Sequence[str], notes: tuple[str, ...]) -> Evidence:
        """From the questions, as three rows, and their answers."""

    @abstractmethod
    def forecast(self, candidate: Partition, index: Index, guess: float, pilot: Any) -> planning.Forecast: ...


class PairDesign(SheetDesign):
    gives, sides, verdicts = AnsweredPairs, ("A", "B"), (SAME, DIFFERENT)
    question, hint = "Do these two belong together?", "same class? yes/no"

    @property
    def possible(self) -> int:
        return pair_count(self.n)

    def draw(self, sampler: Callable[[], Sampler], total: int, rng: np.random.Generator) -> list[Question]:
        sample = sampler().draw(total, rng)
        return list(map(Question, sample.first.tolist(), sample.second.tolist(), sample.strata.tolist()))

    def evidence(self, asked: Array, answers: Sequence[str], notes: tuple[str, ...]) -> Evidence:
        same = np.array([{SAME: 1, DIFFERENT: 0}.get(answer, np.nan) for answer in answers], float)
        return AnsweredPairs(PairSample(asked[0], asked[1], asked[2], self), same, notes)

    def forecast(self, candidate: Partition, index: Index, guess: float, pilot: Any) -> planning.Forecast:
        return planning.pair_forecast(self, candidate, index, guess, pilot)


class PointDesign(SheetDesign):
    gives, sides, question, hint = LabelledPoints, ("item",), "Which class is this?", "its class"

    @property
    def possible(self) -> int:
        return self.n

    def draw(self, sampler: Callable[[], Sampler], total: int, rng: np.random.Generator) -> list[Question]:
        return [Question(item, item) for item in draw_points(self.n, max(total, 2), rng).tolist()]

    def evidence(self, asked: Array, answers: Sequence[str], notes: tuple[str, ...]) -> Evidence:
        alike = look_alike_notes("answer", np.array(sorted(set(answers) - {SKIP}), object))
        labels = [None if answer == SKIP else answer for answer in answers]
        return LabelledPoints.checked(asked[0], labels, self.n, (*notes, *alike))

    def forecast(self, candidate: Partition, index: Index, guess: float, pilot: Any) -> planning.Forecast:
        return planning.point_forecast(candidate, index, guess, pilot)


DESIGNS: tuple[type[SheetDesign], ...] = PairDesign, PointDesign
"""A key stores the position here."""
