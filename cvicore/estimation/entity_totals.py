"""Sums over all records, from those of the resolved entities.

A record's entity has T records, its cluster has C, and B are in both. C is known for every record, so the
records are grouped by it, and each group's unresolved records are taken to fare as its resolved ones did.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cvicore.contingency import Number, PairCounts
from cvicore.estimation.pair_spaces import pair_count
from cvicore.indices import Index
from cvicore.indices.overlaps import Overlaps
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array

# A record's terms are 1, C − 1, B − 1, T − B, B/C and B/T. The first two are known, and scale the rest.
_SCALED_BY = [1, 0, 0, 0]
_TERMS = 6
_WEIGHTS_AT_ONCE = 1 << 22
# A group of large clusters has few entities, whose spread is understated. Without this, coverage fell to 92%.
_MARGIN = 1.25


def _terms(both: Array, cluster: Array, entity: Array) -> Array:
    return np.stack(
        np.broadcast_arrays(1.0, cluster - 1, both - 1, entity - both, both / cluster, both / entity), -1
    )


class Totals(NamedTuple):
    """Over all records, or a stack of guesses at that: the sums of B − 1, T − B, B/C and B/T on the last axis."""

    sums: Array
    candidate: Partition

    def score(self, index: Index) -> Number:
        n, joined = len(self.candidate), self.candidate.pairs
        right, missed, of_cluster, of_class = self.sums.T
        if index.consumes is Overlaps:
            return index.evaluate(Overlaps(of_cluster / n, of_class / n))
        apart = pair_count(n) - joined
        k11, k10 = np.minimum(right / 2, joined), np.minimum(missed / 2, apart)
        return index.evaluate(PairCounts(k11, k10, joined - k11, apart - k10))


@dataclass(frozen=True, eq=False)
class EntityTerms:
    """One candidate against the resolved records."""

    positions: Array
    entities: Partition
    candidate: Partition
    disputed: Array | None = None
    """For each record, whether a rival gives it another cluster."""

    @cached_property
    def terms(self) -> Array:
        """A row for each resolved record."""
        clusters, own = self.candidate.codes[self.positions], self.entities.codes
        cells, size = self.entities.meet(Partition.of(clusters)), self.candidate.sizes[clusters]
        return _terms(cells.sizes[cells.codes], size, self.entities.sizes[own])

    @property
    def with_duplicates(self) -> int:
        """How many entities have two records, or share a cluster."""
        return len(np.unique(self.entities.codes[self.terms[:, 1] + self.terms[:, 3] > 0]))

    def observed(self, weights: Array) -> Totals:
        """The ratio estimates, with pairs scaled to the candidate's own."""
        sums, joined = weights[self.entities.codes] @ self.terms, self.candidate.pairs
        per_record = len(self.candidate) / sums[0]
        per_pair = (2 * joined / sums[1] if sums[1] else np.nan) if joined else per_record
        return Totals(sums[2:] * [per_pair, per_pair, per_record, per_record], self.candidate)

    @cached_property
    def _grouping(self) -> tuple[Array, Array, Array]:
        """Each group's kind; the group of each resolved record; and each group's 1 and C − 1 over the rest."""
        of_cluster = 2 * np.ceil(np.log2(self.candidate.sizes) / 2).astype(int)
        kind = of_cluster[self.candidate.codes] + (0 if self.disputed is None else self.disputed)
        kinds = np.flatnonzero(np.bincount(kind))
        unresolved = np.ones(len(kind))
        unresolved[self.positions] = 0
        mates = (self.candidate.sizes - 1)[self.candidate.codes]
        rest = [np.bincount(kind, weights)[kinds] for weights in (unresolved, unresolved * mates)]
        return kinds, kinds.searchsorted(kind[self.positions]), np.transpose(rest)

    @cached_property
    def by_entity(self) -> sparse.csr_array:
        """A row for each entity, with its terms summed in each group."""
        (kinds, groups, _), own, terms = self._grouping, self.entities.codes, self.terms.copy()
        # A stray record's missed pairs are a trait of the large entity that it left, and not of singletons.
        size = terms[:, 1] + 1
        terms[:, 3] = size * (np.bincount(own, terms[:, 3]) / np.bincount(own, size))[own]
        places = own.repeat(_TERMS), (groups[:, None] * _TERMS + np.arange(_TERMS)).ravel()
        return sparse.csr_array((terms.ravel(), places), (len(self.entities.sizes), len(kinds) * _TERMS))

    def plausible(self, weighted: Array, chance: Callable[[Array], Array], rival: int) -> Totals:
        """From draws of the weighted sums of `by_entity`.

        Each group gets one more record, which is at random merged wrongly or not, and split off or not. As
        the extra answer does for pairs, it keeps doubt alive where no mistake, or no record, has been seen.
        """
        (kinds, _, rest), count = self._grouping, len(weighted)
        sums = np.tile(self.terms[:, 2:].sum(axis=0), (count, 1))
        # Half the draws add no mistake. With a coin for each group, nearly all would, and so be too low.
        hope = np.random.default_rng(0).choice([1, 0.3], count)
        for group in np.flatnonzero(rest[:, 0]):
            kind, known = kinds[group], rest[group]
            # Where two candidates agree, so must the luck of their draws.
            rng, size = np.random.default_rng([1, kind, rival * (kind % 2)]), 1 + known[1] / known[0]
            both = np.array([size, size, 1, 1])
            fates = _terms(both, size, both + size * np.array([0, 1, 0, 1]))
            merged, split = rng.random((2, count)) > hope
            stands_for = np.array([1, size])
            weight = (stands_for / chance(stands_for) - stands_for).max() * rng.standard_exponential(count)
            seen = (
                weighted[:, group * _TERMS : (group + 1) * _TERMS]
                + fates[2 * merged + split] * weight[:, None]
            )
            sums += known[_SCALED_BY] * seen[:, 2:] / np.maximum(seen[:, _SCALED_BY], np.finfo(float).tiny)
        return Totals(sums, self.candidate)


def plausible_totals(
    all_terms: Sequence[EntityTerms], chance: Callable[[Array], Array], count: int
) -> list[Totals]:
    """Draws for each candidate, in which an entity stands for the same random number of unresolved ones.

    For one that is in the sample with chance π, that number has Horvitz and Thompson's mean, and their
    variance times a margin.
    """
    rng, seen = np.random.default_rng(0), chance(all_terms[0].entities.sizes)
    rows = sparse.hstack([terms.by_entity for terms in all_terms], "csr")
    # Most entities are alike, and gamma weights add up, so each kind is drawn once.
    _, first, alike = np.unique(rows @ rng.random(rows.shape[1]), return_index=True, return_counts=True)
    rows, shapes, scales = rows[first], alike * (1 - seen[first]) / _MARGIN, _MARGIN / seen[first]
    step = max(_WEIGHTS_AT_ONCE // len(first), 1)
    batches = ((min(step, count - done), len(first)) for done in range(0, count, step))
    weighted = np.vstack([(rng.standard_gamma(shapes, batch) * scales) @ rows for batch in batches])
    parts = np.hsplit(weighted, np.cumsum([terms.by_entity.shape[1] for terms in all_terms])[:-1])
    return [
        terms.plausible(part, chance, k) for k, (terms, part) in enumerate(zip(all_terms, parts, strict=True))
    ]
