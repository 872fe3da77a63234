"""Estimates from answers to "do these two belong together?"."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cvicore.contingency import Number, PairCounts
from cvicore.errors import InputError
from cvicore.estimation.pair_spaces import pair_count
from cvicore.estimation.results import Estimate, Evidence, bounded, bounded_difference, skip_notes
from cvicore.estimation.sampling import Design, PairSample
from cvicore.indices import ByIndex, Index
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array, as_column, encode

_DRAWS = 4_000
# Advice is due when one answer about a separated pair outweighs this share of all joined pairs.
# In a sample that has barely begun, the bar is ten times as high.
_HEAVY_ANSWER = 0.25


@dataclass(frozen=True, eq=False)
class Tally:
    """Answers counted by stratum, verdict and answer (different, same), on the last three axes.

    A verdict is what the candidates say of a pair: bit k is set where candidate k joins it. How many
    of all pairs have each verdict is known exactly.
    """

    counts: Array
    verdict_sizes: Array
    design: Design
    foreseen: bool = True
    """Whether the strata were made for these candidates, so that stratum 0 has none of their pairs."""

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
        counts = np.zeros((2, 2 ** len(candidates), 2))
        given = ~np.isnan(same)
        np.add.at(counts, (sample.strata[given], np.asarray(verdicts)[given], same[given].astype(int)), 1)
        total, joined = pair_count(design.n), [candidate.pairs for candidate in candidates]
        if len(candidates) == 1:
            sizes = [total - joined[0], joined[0]]
        else:
            both = candidates[0].meet(candidates[1]).pairs
            sizes = [total - sum(joined) + both, joined[0] - both, joined[1] - both, both]
        return cls(counts, np.array(sizes), design, all(c.digest in design.digests for c in candidates))

    @cached_property
    def answered(self) -> Array:
        return self.counts.sum(axis=(-2, -1), keepdims=True)

    @cached_property
    def _stratum_sizes(self) -> Array:
        return np.array(self.design.sizes, float).reshape(2, 1, 1)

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
        pairs = (shares * self._stratum_sizes).sum(axis=-3)
        if self.design.together:
            # A uniform sample keeps the paper's plain estimator, which is unbiased for proportions.
            known = self.verdict_sizes[:, None]
            with np.errstate(invalid="ignore"):
                pairs = np.where(known > 0, pairs / pairs.sum(axis=-1, keepdims=True) * known, 0)
        joins = (np.arange(len(self.verdict_sizes)) >> candidate & 1).astype(bool)
        joined, separated = pairs[..., joins, :].sum(axis=-2), pairs[..., ~joins, :].sum(axis=-2)
        return PairCounts(joined[..., 1], separated[..., 1], joined[..., 0], separated[..., 0])

    def plausible_shares(self) -> Array:
        """Dirichlet draws, each with one more answer at random for every verdict that a stratum can hold.

        For one proportion this is the mid-p interval. Jeffreys' half answer on both sides is its mean,
        but covers only about 90% when a tenth of a rare pair is expected in the sample.
        """
        possible = np.tile(self.verdict_sizes > 0, (2, 1)) & (self._stratum_sizes[..., 0] > 0)
        if self.design.together and self.foreseen:
            possible[0, 1:] = False
            possible[1, 0] &= self.design.together > self.verdict_sizes[1:].sum()
        rng = np.random.default_rng(0)
        extra = np.eye(2)[rng.integers(2, size=(_DRAWS, *possible.shape))] * possible[..., None]
        draws = rng.standard_gamma(self.counts + extra)
        draws /= np.maximum(draws.sum(axis=(-2, -1), keepdims=True), np.finfo(float).tiny)
        seen = self.counts / np.maximum(self.answered, 1)
        return seen + (draws - seen) * np.sqrt(self._unseen_share)

    def values(self, index: Index) -> Number:
        """The estimate for a lone candidate; NaN where the answers cannot tell."""
        k = self.pair_counts()
        if self.complete:
            return index.evaluate(k)
        unheard = ((self.answered == 0) & (self._stratum_sizes > 0)).any(axis=(-3, -2, -1))
        return np.where(unheard, np.nan, evaluate_sampled(index, k))

    def estimates(self, indices: list[Index], notes: Iterable[str] = ()) -> dict[str, Estimate]:
        draws, notes = self.pair_counts(self.plausible_shares()), (*notes, *self._advice())
        return ByIndex(
            (index.key, bounded(self.values(index), *_middle(index.evaluate(draws)), index, notes))
            for index in indices
        )

    def _advice(self) -> Iterable[str]:
        if self.design.together and not self.foreseen:
            yield (
                "The pairs were drawn for other candidates, so few of this one's pairs may be among them. "
                "Draw a sample for all candidates at once."
            )
        weight = self.design.sizes[0] * self._unseen_share[0].item() / max(self.answered[0].item(), 1)
        joined = self.verdict_sizes[1]
        heavy = weight > (_HEAVY_ANSWER if self.answered[0] >= 100 else 10 * _HEAVY_ANSWER) * joined > 0
        if heavy and self.answered[0] >= 20 and self.counts[0, :, 1].sum() < 5:
            yield (
                "The clusters are small, so wrongly separated pairs are too rare for this sample to count. "
                "The score may be far too high: go by the interval. Pair precision (W2) is still reliable "
                "in a stratified sample; for other indices, label points."
            )


def evaluate_sampled(index: Index, k: PairCounts) -> Number:
    """An index on sampled counts. With no joined pair in sight, a convention for 0/0 is not an estimate."""
    value = index.formula(k)
    blank = k.k11 + k.k10 + k.k01 == 0
    if not np.any(blank):
        return value
    nearby = index.formula(k._replace(k11=k.k11 + 1e-12 * k.total))
    return np.where(blank & ~np.isclose(value, nearby), np.nan, value)


def _middle(draws: Array) -> tuple[float, float]:
    """The central 95%. An undefined draw could lie at either end."""
    tail = len(draws) // 40
    return np.sort(np.where(np.isnan(draws), -np.inf, draws))[tail], np.sort(draws)[-1 - tail]


@dataclass(frozen=True, eq=False)
class AnsweredPairs(Evidence):
    sample: PairSample
    same: Array
    """1 for same, 0 for different and NaN for skipped."""
    notes: tuple[str, ...] = ()

    noun, summaries, leading = "pair", (PairCounts,), ("ARI", "W2", "W1")

    @classmethod
    def checked(cls, sample: PairSample, same: Any) -> "AnsweredPairs":
        """As users give them."""
        if not isinstance(sample, PairSample):
            raise InputError(
                f"The sample is of type {type(sample).__name__}. Give what sample_pairs returned."
            )
        answers = as_column(same, "list of answers")
        if len(answers) != len(sample):
            raise InputError(
                f"There are {len(answers):,} answers for {len(sample):,} pairs. "
                "Give one for each pair, with None for a pair that has no answer."
            )
        given = encode(answers, "list of answers")
        if wrong := [name for name in given.names.tolist() if name not in (0, 1)]:
            raise InputError(f"An answer must be True, False or None, not {wrong[0]!r}.")
        return cls(sample, np.append(given.names.astype(float), np.nan)[given.codes])

    @property
    def count(self) -> int:
        return int((~np.isnan(self.same)).sum())

    def estimates(self, candidate: Partition, indices: list[Index]) -> dict[str, Estimate]:
        notes = *self.notes, *skip_notes(~np.isnan(self.same))
        return Tally.of(self.sample, self.same, [candidate]).estimates(indices, notes)

    def differences(self, a: Partition, b: Partition, indices: list[Index]) -> dict[str, Estimate]:
        of_a, of_b = self.estimates(a, indices), self.estimates(b, indices)
        tally = Tally.of(self.sample, self.same, [a, b])
        shares = tally.plausible_shares()
        draws_a, draws_b = tally.pair_counts(shares, 0), tally.pair_counts(shares, 1)
        differences = ByIndex()
        for index in indices:
            first, second = of_a[index.key], of_b[index.key]
            with np.errstate(invalid="ignore"):
                ends = _middle(index.evaluate(draws_a) - index.evaluate(draws_b))
            differences[index.key] = bounded_difference(
                first.value - second.value, *ends, index, first.notes + second.notes
            )
        return differences
