"""Answers about pairs, counted, and the pair counts of all objects that they make plausible."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cvicore.contingency import Number, PairCounts
from cvicore.errors import InputError
from cvicore.estimation.confidence import ONE_LOOK, Confidence
from cvicore.estimation.pair_spaces import pair_count, verdict_sizes
from cvicore.estimation.results import (
    ONLY_THE_LEAD,
    TOO_SMALL,
    Estimate,
    bounded,
    needing_entities,
    withheld_if_shaky,
)
from cvicore.estimation.sampling import Design, PairSample
from cvicore.indices import ByIndex, Index
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array
from cvicore.messages import Message

# Advice is due when one answer about a separated pair outweighs this share of all joined pairs.
_HEAVY_ANSWER = 0.25
_ENOUGH_SEEN = 5
_NO_RECALL = needing_entities(
    "The clusters are small, so pairs that are wrongly separated are too rare for sampled pairs to count. "
    "There is no estimate of a score that rests on them, as recall and ARI do."
)
_FEW_MISSES = Message(
    "few-misses",
    "The clusters are small, so this sample has met few pairs that are wrongly separated. The score may be "
    "far too high: go by the interval.",
)
_FOR_OTHERS = Message(
    "drawn-for-others",
    "The pairs were drawn for other candidates, so few of this one's pairs may be among them. "
    "Draw a sample for all candidates at once.",
)


@dataclass(frozen=True, eq=False)
class Tally:
    """Answers counted by stratum, verdict and answer (different, same), on the last three axes.

    A verdict is what the candidates say of a pair: bit k is set where candidate k joins it. How many
    of all pairs have each verdict is known exactly.
    """

    counts: Array
    verdict_sizes: Array
    design: Design
    digests: tuple[bytes, ...] = ()
    """The candidates. With none, the strata were made for the one that is scored."""

    @classmethod
    def of(cls, sample: PairSample, same: Array, candidates: list[Partition]) -> "Tally":
        """For one candidate or two, from `AnsweredPairs`."""
        design = sample.design
        for candidate in candidates:
            if len(candidate) != design.n:
                raise InputError(
                    f"The sample was drawn from {design.n:,} objects and the candidate has "
                    f"{len(candidate):,} labels. Give the candidate's label for every object."
                )
        verdicts = sum(c.joins(sample.first, sample.second) << k for k, c in enumerate(candidates))
        counts = np.zeros((len(design.sizes), 2 ** len(candidates), 2))
        given = ~np.isnan(same)
        np.add.at(counts, (sample.strata[given], np.asarray(verdicts)[given], same[given].astype(int)), 1)
        return cls(counts, verdict_sizes(candidates), design, tuple(each.digest for each in candidates))

    @cached_property
    def answered(self) -> Array:
        return self.counts.sum(axis=(-2, -1), keepdims=True)

    @cached_property
    def _stratum_sizes(self) -> Array:
        return np.array(self.design.sizes, float).reshape(-1, 1, 1)

    @cached_property
    def _unseen_share(self) -> Array:
        """Of each stratum, the share that the answers leave open."""
        if self.design.replace:
            return np.ones_like(self._stratum_sizes)
        return np.clip(1 - self.answered / np.maximum(self._stratum_sizes, 1), 0, 1)

    @cached_property
    def complete(self) -> bool:
        return not self.design.replace and bool(
            (self.answered.sum(axis=-3) == pair_count(self.design.n)).all()
        )

    def pair_counts(self, shares: Array | None = None, candidate: int = 0) -> PairCounts:
        """The counts over all pairs, if each stratum is divided like `shares` or else like the answers."""
        shares = self.counts / np.maximum(self.answered, 1) if shares is None else shares
        pairs = np.einsum("...sva,s->...va", shares, self._stratum_sizes.ravel())
        if self.design.together:
            # A uniform sample keeps the paper's plain estimator, which is unbiased for proportions.
            known = self.verdict_sizes[:, None]
            with np.errstate(invalid="ignore"):
                pairs = np.where(known > 0, pairs / (pairs[..., :1] + pairs[..., 1:]) * known, 0)
        joins = (np.arange(len(self.verdict_sizes)) >> candidate & 1).astype(bool)
        joined, separated = (np.einsum("...va->...a", pairs[..., side, :]) for side in (joins, ~joins))
        return PairCounts(joined[..., 1], separated[..., 1], joined[..., 0], separated[..., 0])

    @cached_property
    def _foreseen(self) -> bool:
        return not self.design.together or set(self.digests) <= set(self.design.digests)

    @cached_property
    def _possible(self) -> Array:
        """Which verdicts each stratum can hold."""
        design, (strata, verdicts) = self.design, np.indices(self.counts.shape[:2])
        possible = (self.verdict_sizes > 0) & (self._stratum_sizes[..., 0] > 0)
        if design.disputed:
            for own, digest in enumerate(self.digests):
                if digest in design.digests:
                    possible &= strata >> design.digests.index(digest) & 1 == verdicts >> own & 1
        elif design.together and self._foreseen:
            possible[0, 1:] = False
            possible[1, 0] &= design.together > self.verdict_sizes[1:].sum()
        return possible

    def plausible_shares(self, count: int) -> Array:
        """Dirichlet draws, each with one more answer at random for every verdict that a stratum can hold.

        For one proportion this is the mid-p interval. Jeffreys' half answer on both sides is its mean,
        but covers only about 90% when a tenth of a rare pair is expected in the sample.
        """
        rng, possible = np.random.default_rng(0), self._possible
        extra = rng.integers(2, size=(count, *possible.shape)).reshape(count, -1, 1)
        # Most verdicts cannot occur in most strata, and are not drawn.
        live = np.flatnonzero(possible | self.counts.any(axis=-1))
        shapes = self.counts.reshape(-1, 2)[live] + (extra[:, live] == [0, 1]) * possible.reshape(-1, 1)[live]
        draws = np.zeros((count, *self.counts.shape))
        draws.reshape(count, -1, 2)[:, live] = rng.standard_gamma(shapes)
        reach = np.sqrt(self._unseen_share)
        draws *= reach / np.maximum(np.einsum("dsva->ds", draws), np.finfo(float).tiny)[..., None, None]
        return draws + self.counts / np.maximum(self.answered, 1) * (1 - reach)

    @property
    def unheard(self) -> Array:
        """Whether a stratum has no answer yet."""
        return ((self.answered == 0) & (self._stratum_sizes > 0)).any(axis=(-3, -2, -1))

    def values(self, index: Index) -> Number:
        """The estimate for a lone candidate; NaN where the answers cannot tell."""
        k = self.pair_counts()
        if self.complete:
            return index.evaluate(k)
        return np.where(self.unheard, np.nan, evaluate_sampled(index, k))

    def estimates(self, indices: list[Index], notes: Iterable[Message] = ()) -> dict[str, Estimate]:
        draws, notes, found = self.pair_counts(self.plausible_shares(ONE_LOOK.draws)), tuple(notes), ByIndex()
        for index in indices:
            value, ends = self.values(index), ONE_LOOK.ends(index.evaluate(draws))
            found[index.key] = self._with_advice(bounded(value, *ends, index, notes), index)
        return found

    def leads(self, indices: list[Index], confidence: Confidence) -> list[tuple[float, float]]:
        """For two candidates, the interval of the first one's score less the second's."""
        shares = self.plausible_shares(confidence.draws)
        first, second = self.pair_counts(shares, 0), self.pair_counts(shares, 1)
        with np.errstate(invalid="ignore"):
            return [confidence.ends(index.evaluate(first) - index.evaluate(second)) for index in indices]

    def _with_advice(self, estimate: Estimate, index: Index) -> Estimate:
        """For what the stratum of separated pairs may hide."""
        if not self._foreseen:
            estimate = replace(estimate, messages=(*estimate.messages, _FOR_OTHERS))
        answers, joined = self.answered[0].item(), self.verdict_sizes[1]
        weight = self.design.sizes[0] * self._unseen_share[0].item() / max(answers, 1)
        if not joined or self.counts[0, :, 1].sum() >= _ENOUGH_SEEN:
            return estimate
        if weight > joined:
            # Where more answers will soon mend it, there is no need to advise another design.
            hopeless = ONLY_THE_LEAD if self.design.disputed else _NO_RECALL
            why = hopeless if self.design.hides_misses(joined, answers) else TOO_SMALL
            moves = np.abs(self._with_one_more_apart.values(index) - estimate.value)
            return withheld_if_shaky(estimate, moves.max(initial=0), why)
        if answers >= 100 and weight > _HEAVY_ANSWER * joined:
            return replace(estimate, messages=(*estimate.messages, _FEW_MISSES))
        return estimate

    @cached_property
    def _with_one_more_apart(self) -> "Tally":
        """A stack of tallies, with each answer that stratum 0 could give next."""
        steps = np.eye(self.counts.size).reshape(-1, *self.counts.shape)[: self.counts[0].size]
        return replace(self, counts=self.counts + steps[self._possible[0].repeat(2)])


def evaluate_sampled(index: Index, k: PairCounts) -> Number:
    """An index on sampled counts. With no joined pair in sight, a convention for 0/0 is not an estimate."""
    value = index.formula(k)
    blank = k.k11 + k.k10 + k.k01 == 0
    if not np.any(blank):
        return value
    nearby = index.formula(k._replace(k11=k.k11 + 1e-12 * k.total))
    return np.where(blank & ~np.isclose(value, nearby), np.nan, value)
