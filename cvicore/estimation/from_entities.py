"""Estimates from a sample of entities, each resolved with all of its records."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from cvicore.contingency import PairCounts
from cvicore.errors import InputError
from cvicore.estimation.confidence import ONE_LOOK, Confidence
from cvicore.estimation.entity_totals import EntityTerms, Totals, plausible_totals
from cvicore.estimation.results import Estimate, Evidence, bounded, chained, difference, withheld_if_shaky
from cvicore.formatting import percent
from cvicore.indices import INDICES, ByIndex, Index
from cvicore.indices.overlaps import Overlaps
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message

WEIGHTS = ("size", "uniform")

_TOO_FEW_DUPLICATES = 5
_FEWEST_TO_TEST = 30
_FAMILIES = (
    (slice(0, 2), ("wallace_1", "wallace_2", "adjusted_rand", "rand")),
    (slice(2, 4), ("bcubed_precision", "bcubed_recall", "bcubed_f1")),
)
"""Which of the totals make which scores."""
_NO_DUPLICATES = Message(
    "no-duplicates",
    "Hardly any of the resolved entities has a duplicate or is given one, so there is no estimate of a score "
    "that rests on those. Resolve more entities.",
)


@dataclass(frozen=True, eq=False)
class ResolvedEntities(Evidence):
    """Some records among n, with their entities, of which no record is left out."""

    positions: Array
    entities: Partition
    n: int
    weights: Array
    """For each entity, what each of its records counts for in the estimate."""
    rate: float
    """The chance that a record, or with `by_size` off an entity, was drawn."""
    by_size: bool
    draws: int
    notes: tuple[Message, ...] = ()
    is_design_given: bool = True
    """Whether the user says how they were drawn, where a sheet knows."""

    noun, summaries = "entity", (PairCounts, Overlaps)
    leading = "ARI", "W2", "W1", "Dice", "B3P", "B3R", "B3F"

    @classmethod
    def of_truth(cls, codes: Array, weights: str, notes: tuple[Message, ...] = ()) -> "ResolvedEntities":
        """From every record's entity, or NO_LABEL. How often an entity was drawn is not known."""
        if weights not in WEIGHTS:
            raise InputError(f'The weights must be "size" or "uniform", not {weights!r}.')
        positions, n = np.flatnonzero(codes != NO_LABEL), len(codes)
        if not len(positions) or n < 2:
            raise InputError("Estimating takes two or more records, and an entity that is resolved.")
        entities = Partition.of(codes[positions])
        sizes = entities.sizes
        if weights == "uniform" or len(positions) == n:
            return cls(
                positions, entities, n, np.ones(len(sizes)), len(positions) / n, False, len(sizes), notes
            )
        # The rate at which these entities, each standing for those like it that were missed, make up n.
        rate = brentq(lambda f: (sizes / _chance(f, sizes)).sum() - n, 0.5 / n, 1 - 1e-16, xtol=1e-15)
        return cls(positions, entities, n, 1 / sizes, rate, True, len(sizes), notes)

    @classmethod
    def of_draws(cls, drawn: Array, codes: Array, notes: tuple[Message, ...] = ()) -> "ResolvedEntities":
        """From the distinct records that were drawn, and every record's entity or NO_LABEL."""
        positions, n = np.flatnonzero(codes != NO_LABEL), len(codes)
        entities = Partition.of(codes[positions])
        hits = np.bincount(entities.codes[positions.searchsorted(drawn)], minlength=len(entities.sizes))
        weights = np.ones(len(hits)) if len(positions) == n else hits / entities.sizes
        return cls(positions, entities, n, weights, len(drawn) / n, True, len(drawn), notes, False)

    @property
    def count(self) -> int:
        return self.draws

    @property
    def matches(self) -> Array:
        return chained(self.positions, self.entities.codes)

    def chance(self, sizes: Array) -> Array:
        """That an entity of each size is in the sample."""
        return _chance(self.rate, sizes) if self.by_size else np.full(len(sizes), self.rate)

    def doubts(self, candidates: Iterable[Partition]) -> list[Message]:
        """People readily leave out the records that have no duplicate. Candidates leave most of those alone."""
        records = self.weights * self.entities.sizes
        for candidate in candidates:
            alone = candidate.sizes[candidate.codes] == 1
            seen, share = self.weights * np.bincount(self.entities.codes, alone[self.positions]), alone.mean()
            gaps = share * records - seen
            if gaps.sum() > 5 * max(gaps @ gaps, share * (1 - share) * records @ records) ** 0.5 + 1e-9:
                text = (
                    f"The resolved entities do not look like a random draw: a candidate leaves {percent(share)} of all "
                    f"records alone, but only {percent(seen.sum() / records.sum())} of theirs. If records with no "
                    "duplicate were left blank, the estimates are too low. Give each a label of its own, or in a "
                    "sheet the answer none."
                )
                return [Message("not-a-random-draw", text)]
            if self._has_other_sizes(candidate):
                drawn, other = ("by size", "uniform") if self.by_size else ("all alike", "size")
                text = (
                    f"The entities are taken as drawn {drawn}, but then their records would lie in clusters of other "
                    f"sizes, and these estimates do not hold. If the weights are “{other}”, say so."
                )
                return [Message("other-weights", text)]
        return []

    def _has_other_sizes(self, candidate: Partition) -> bool:
        """Whether the sample misjudges the known size of a record's cluster, and the other way to draw would not."""
        logs, sizes = np.log(candidate.sizes[candidate.codes]), self.entities.sizes
        gaps = np.bincount(self.entities.codes, logs[self.positions] - logs.mean())

        def deviations(weights: Array) -> float:
            terms = weights * gaps
            return abs(terms.sum()) / max(len(terms) * terms.var(), 1e-12) ** 0.5

        if not self.is_design_given or len(sizes) < _FEWEST_TO_TEST or len(self.positions) == self.n:
            return False
        by_size, alike = (
            deviations(1 / self.chance(sizes) if self.by_size else 1 / sizes),
            deviations(np.ones(len(sizes))),
        )
        taken, other = (by_size, alike) if self.by_size else (alike, by_size)
        return taken > 3.5 and other < taken - 1

    def estimates(self, candidate: Partition, indices: list[Index]) -> dict[str, Estimate]:
        terms = EntityTerms(self.positions, self.entities, candidate)
        (draws,) = plausible_totals([terms], self.chance, ONE_LOOK.draws)
        observed = _plain_or_median(terms.observed(self.weights), draws)
        return self._estimates(terms, observed, draws, indices)

    def _estimates(
        self, terms: EntityTerms, observed: Totals, draws: Totals, indices: list[Index]
    ) -> dict[str, Estimate]:
        found = ByIndex()
        for index in indices:
            scores = draws.score(index)
            estimate = bounded(float(observed.score(index)), *ONE_LOOK.ends(scores), index, self.notes)
            if terms.with_duplicates < min(_TOO_FEW_DUPLICATES, len(self.weights) / 10):
                estimate = withheld_if_shaky(estimate, estimate.half_width, _NO_DUPLICATES)
            found[index.key] = estimate
        return found

    def differences(
        self, a: Partition, b: Partition, indices: list[Index], confidence: Confidence = ONE_LOOK
    ) -> dict[str, Estimate]:
        shared = a.meet(b)
        size = shared.sizes[shared.codes]
        disputed = (a.sizes[a.codes] != size) | (b.sizes[b.codes] != size)
        all_terms = [EntityTerms(self.positions, self.entities, each, disputed) for each in (a, b)]
        first, second = plausible_totals(all_terms, self.chance, confidence.draws)
        seen = [
            _plain_or_median(terms.observed(self.weights), draws)
            for terms, draws in zip(all_terms, (first, second), strict=True)
        ]
        of_a, of_b = (
            self._estimates(*each, indices) for each in zip(all_terms, seen, (first, second), strict=True)
        )
        differences = ByIndex()
        for index in indices:
            with np.errstate(invalid="ignore"):
                leads = first.score(index) - second.score(index)
                value = float(seen[0].score(index) - seen[1].score(index))
            if _is_far_off(value, leads):
                value = float(np.median(leads))
            ends = confidence.ends(leads)
            differences[index.key] = difference(of_a[index.key], of_b[index.key], value, ends, index)
        return differences


def _plain_or_median(observed: Totals, draws: Totals) -> Totals:
    """The plain ratios, or where the draws rule those out, their median.

    A ratio fails once entities are so large that they are in nearly every sample. Precision and recall are replaced
    together, so that every score that is made of them agrees with them.
    """
    sums = observed.sums.copy()
    for columns, keys in _FAMILIES:
        if any(_is_far_off(float(observed.score(INDICES[key])), draws.score(INDICES[key])) for key in keys):
            sums[columns] = np.median(draws.sums[:, columns], axis=0)
    return observed._replace(sums=sums)


def _is_far_off(value: float, draws: Array) -> bool:
    low, high = map(float, ONE_LOOK.ends(draws))
    return abs(value - (low + high) / 2) > high - low + 1e-9


def _chance(rate: float, sizes: Array) -> Array:
    with np.errstate(divide="ignore"):
        return -np.expm1(sizes * np.log1p(-rate))
