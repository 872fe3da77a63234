"""ARI and the AMIs when chance is a random partition, and not a shuffle."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cvicore.arguments import Chance
from cvicore.contingency import Number, PairCounts, Table
from cvicore.errors import InputError
from cvicore.indices.base import Index, Summary
from cvicore.indices.entropies import Entropies

if TYPE_CHECKING:
    from cvicore.indices.ensembles import Ensemble


class PairsBesideChance(NamedTuple):
    pairs: PairCounts
    joined: Number
    """The share of pairs that a random candidate joins."""

    @property
    def identical(self) -> Any:
        return self.pairs.identical


@dataclass(frozen=True)
class Baseline:
    """What an adjusted index consumes: its usual summary, with the ensemble's means in it."""

    ensemble: "Ensemble"
    summary: Summary

    def of(self, table: Table) -> Any:
        return table.derived(self._measured)

    def _measured(self, table: Table) -> Any:
        n, clusters = table.n, table.cluster_count

        def expected() -> Number:
            return self.ensemble.information(n, clusters[..., None], table.class_sizes).sum(axis=-1)

        return self._beside(self.summary.of(table), n, table.class_count, clusters, expected)

    def without_one(self, table: Table, counts: Any) -> Any:
        """From the usual summary of each cell's table with one object less."""
        n, own = table.n - 1, table.class_sizes[table.rows]
        emptied = table.cluster_sizes[table.columns] == 1

        def expected() -> Number:
            sizes = np.minimum([table.class_sizes, table.class_sizes - 1], n).clip(min=0)
            options = table.cluster_count - np.arange(1 + emptied.any())
            whole, less = self.ensemble.information(n, options[:, None], sizes[:, None])
            return (whole.sum(axis=1, keepdims=True) - whole + less)[emptied.astype(int), table.rows]

        return self._beside(
            counts, n, table.class_count - (own == 1), table.cluster_count - emptied, expected
        )

    def _beside(
        self, counts: Any, n: int, classes: Number, clusters: Number, expected: Callable[[], Number]
    ) -> Any:
        if self.summary is PairCounts:
            return PairsBesideChance(counts, self.ensemble.joined(n, clusters))
        most = [self.ensemble.most_clusters(n, each) for each in (classes, clusters)]
        # Where the set holds singletons alone, rounding must not hide that the score is the mean.
        forced = (most[1] == n) & (self.ensemble.joined(n, clusters) == 0)
        mean = np.where(forced, counts.mutual, expected())
        # A partition's own entropy can lie below the mean MI. The most that the set allows cannot.
        return Entropies(np.log(most[0]), np.log(most[1]), counts.mutual, lambda: mean)


def adjusted_for(chance: Chance, index: Index) -> Index:
    """The index under this model of chance, with the truth fixed. Most indices are the same under all."""
    if chance == "shuffle" or not index.subtracts_chance:
        return index
    if index.needs_shuffle:
        raise InputError(
            f"{index.symbol} is adjusted against a shuffle, and cannot be against a random partition.",
            "Correct {chance}, or choose ARI or AMI.",
        )
    return _against_random_partitions(chance, index)


@lru_cache(maxsize=512)
def _against_random_partitions(chance: Chance, index: Index) -> Index:
    from cvicore.indices.ensembles import ENSEMBLES  # It loads scipy, which a shuffle does without.

    variant = replace(index, consumes=Baseline(ENSEMBLES[chance], index.consumes), bounds=(-math.inf, 1))
    if index.consumes is PairCounts:
        return replace(variant, formula=lambda both: index.formula(*both))
    return replace(variant, best=None)
