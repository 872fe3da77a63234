"""The ways to sample. A design draws a sheet's questions, reads its answers and foresees their worth."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cvicore.estimation import planning
from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.pair_spaces import pair_count
from cvicore.estimation.results import Evidence, skip_notes
from cvicore.estimation.sampling import Design, PairSample, Sampler, draw_points
from cvicore.indices import Index
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message
from cvicore.reading.applying.label_checks import look_alike_notes

SAME, DIFFERENT, SKIP, ALONE = "yes", "no", "skip", "none"


_IF_SKIPPED = "If those were the hard ones, or the ones with no duplicate, the estimates are off."


class Question(NamedTuple):
    """Two items and their stratum. A question about a point or an entity has the same item twice."""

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
    """The possible answers. With none, an answer is free text."""

    @property
    @abstractmethod
    def possible(self) -> int:
        """How many different questions there are."""

    @abstractmethod
    def draw(
        self, sampler: Callable[[], Sampler], total: int, rng: np.random.Generator
    ) -> list[Question]: ...

    @abstractmethod
    def evidence(self, asked: Array, answers: Sequence[str], notes: tuple[Message, ...]) -> Evidence:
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
        # Fewer pairs than strata would be drawn without strata.
        sample = sampler().draw(max(total, int(np.count_nonzero(self.sizes))), rng)
        return list(map(Question, sample.first.tolist(), sample.second.tolist(), sample.strata.tolist()))

    def evidence(self, asked: Array, answers: Sequence[str], notes: tuple[Message, ...]) -> Evidence:
        same = np.array([{SAME: 1, DIFFERENT: 0}.get(answer, np.nan) for answer in answers], float)
        return AnsweredPairs(PairSample(asked[0], asked[1], asked[2], self), same, notes)

    def forecast(self, candidate: Partition, index: Index, guess: float, pilot: Any) -> planning.Forecast:
        return planning.pair_forecast(self, candidate, index, guess, pilot)


class _OneAtATime(SheetDesign):
    @property
    def possible(self) -> int:
        return self.n

    def draw(self, sampler: Callable[[], Sampler], total: int, rng: np.random.Generator) -> list[Question]:
        return [Question(item, item) for item in draw_points(self.n, max(total, 2), rng).tolist()]


class PointDesign(_OneAtATime):
    gives, sides, question, hint = LabelledPoints, ("item",), "Which class is this?", "its class"

    def evidence(self, asked: Array, answers: Sequence[str], notes: tuple[Message, ...]) -> Evidence:
        alike = look_alike_notes("answer", np.array(sorted(set(answers) - {SKIP}), object))
        labels = [None if answer == SKIP else answer for answer in answers]
        return LabelledPoints.checked(asked[0], labels, self.n, (*notes, *alike))

    def forecast(self, candidate: Partition, index: Index, guess: float, pilot: Any) -> planning.Forecast:
        return planning.point_forecast(candidate, index, guess, pilot)


class EntityDesign(_OneAtATime):
    """An answer holds the numbers of the item's fellow records, as `entity_answer` writes them."""

    gives, sides = ResolvedEntities, ("record",)
    question, hint = "Which records are the same as this one?", "ids of its duplicates, split by ; or none"

    def evidence(self, asked: Array, answers: Sequence[str], notes: tuple[Message, ...]) -> Evidence:
        given = np.array(answers) != SKIP
        found = resolved_records(zip(asked[0].tolist(), answers, strict=True))
        codes = joined_entities(found, self.n)
        sizes = np.bincount(codes[codes != NO_LABEL])
        partly = sum(len(records) < sizes[codes[records[0]]] for records in found)
        if partly:
            text = (
                f"Answers that share a record were joined into one entity, though {partly:,} of them left out "
                "some of its records."
            )
            notes += (Message("joined-answers", text),)
        return ResolvedEntities.of_draws(asked[0][given], codes, (*notes, *skip_notes(given, _IF_SKIPPED)))

    def forecast(self, candidate: Partition, index: Index, guess: float, pilot: Any) -> planning.Forecast:
        return planning.entity_forecast(candidate, index, guess, pilot)


def entity_answer(records: Iterable[int]) -> str:
    return ";".join(map(str, sorted(set(records)))) or ALONE


def fellows(answer: str) -> list[int]:
    return [] if answer in (ALONE, SKIP) else [*map(int, answer.split(";"))]


def resolved_records(answers: Iterable[tuple[int, str]]) -> list[list[int]]:
    """For each record that was asked about and not skipped, itself and its fellows."""
    return [[record, *fellows(answer)] for record, answer in answers if answer != SKIP]


def joined_entities(found: Sequence[Sequence[int]], n: int) -> Array:
    """Each record's entity, or NO_LABEL. Lists that share a record are one entity."""
    firsts = np.repeat([records[0] for records in found], [*map(len, found)])
    named, links = np.unique([firsts, np.concatenate(found)], return_inverse=True)
    graph = sparse.coo_array((np.ones(len(firsts)), tuple(links.reshape(2, -1))), (len(named),) * 2)
    codes = np.full(n, NO_LABEL)
    codes[named] = connected_components(graph, directed=False)[1]
    return codes


DESIGNS: dict[str, type[SheetDesign]] = {"pairs": PairDesign, "points": PointDesign, "entities": EntityDesign}
"""A key stores the position here."""
