"""Indices that use each object's shares in the clusters. Both are exact, and list no pairs."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cvicore.contingency import Number, PairCounts, Table
from cvicore.indices.base import Family, Index
from cvicore.indices.pair_counting import adjusted_rand
from cvicore.labelings.memberships import Soft, SoftTable
from cvicore.labels import Array


class Degrees(NamedTuple):
    """The pair counts when a pair is together to the degree Σ min(v, w) of its shares."""

    pairs: PairCounts

    @classmethod
    def of(cls, table: Table) -> "Degrees":
        return table.derived(_degrees) if isinstance(table, SoftTable) else cls(table.pairs)

    @property
    def identical(self) -> Any:
        return self.pairs.identical


def _degrees(table: SoftTable) -> Degrees:
    return degrees(table.soft)


def degrees(soft: Soft) -> Degrees:
    """In sorted order, a share is the smaller one in its pairs with all that follow."""
    n, sizes = len(soft.classes), np.bincount(soft.classes)
    later = np.arange(n - 1.0, -1, -1)
    later_in_class = later - (n - sizes.cumsum()).repeat(sizes)
    # Shares are at most 1, so adding twice the class sorts by class first.
    offsets, sorted_offsets = 2.0 * soft.classes, 2.0 * np.arange(len(sizes)).repeat(sizes)
    both = joined = 0.0
    for column in soft.shares.T:
        shares = np.array(column)
        both += (np.sort(shares + offsets) - sorted_offsets) @ later_in_class
        shares.sort()
        joined += shares @ later
    return Degrees(PairCounts.from_margins(both, _pairs(sizes), joined, n * (n - 1) / 2))


class Chances(NamedTuple):
    """Means over pairs, with p = Σ v w the chance that the shares give to a pair's being together."""

    squared: Number
    """Of p²."""
    right: Number
    """Of p where the pair is in one class, and else 0."""
    joined: Number
    """Of p."""
    same_class: Number
    identical: Any = False

    @classmethod
    def of(cls, table: Table) -> "Chances":
        if isinstance(table, SoftTable):
            return table.derived(_chances)
        k = table.pairs
        joined = (k.k11 + k.k01) / k.total
        return cls(joined, k.k11 / k.total, joined, (k.k11 + k.k10) / k.total, k.identical)


def _chances(table: SoftTable) -> Chances:
    return chances(table.soft)


def chances(soft: Soft) -> Chances:
    """Each sum is over all ordered pairs, less those of an object with itself."""
    shares, ordered = soft.shares, len(soft.classes) * (len(soft.classes) - 1)
    own, totals = np.einsum("ij,ij->i", shares, shares), class_totals(soft)
    return Chances(
        (np.square(shares.T @ shares).sum() - own @ own) / ordered,
        (np.square(totals).sum() - own.sum()) / ordered,
        (np.square(totals.sum(axis=0)).sum() - own.sum()) / ordered,
        2 * _pairs(np.bincount(soft.classes)) / ordered,
    )


def class_totals(soft: Soft) -> Array:
    """The sum of the shares, by class and cluster."""
    from scipy.sparse import csc_array

    n = len(soft.classes)
    return csc_array((np.ones(n), soft.classes, np.arange(n + 1))) @ soft.shares


def degrees_at_chance(table: Table) -> Degrees:
    k = Degrees.of(table).pairs
    truth, candidate = k.k11 + k.k10, k.k11 + k.k01
    return Degrees(PairCounts.from_margins(truth * (candidate / k.total), truth, candidate, k.total))


def chances_at_chance(table: Table) -> Chances:
    means = Chances.of(table)
    return means._replace(right=means.joined * means.same_class, identical=False)


def _pairs(sizes: Array) -> float:
    return float(sizes @ (sizes - 1.0)) / 2


_index = partial(Index, family=Family.SOFT, kinds=("shares",))

INDICES = (
    _index(
        "soft_adjusted_rand",
        "Soft ARI",
        "Soft ARI",
        formula=lambda together: adjusted_rand(together.pairs),
        consumes=Degrees,
        latex=r"\text{ARI, with a pair together to the degree }\textstyle\sum_k\min(v_{ik},v_{jk})",
        citation="D'Ambrosio et al. (2021)",
        advice="It uses all the probabilities, but rises when they are made surer than they should be.",
        bounds=(-1, 1),
    ),
    _index(
        "pair_brier",
        "Brier",
        "Pair Brier score",
        formula=lambda means: np.maximum(means.squared - 2 * means.right + means.same_class, 0),
        consumes=Chances,
        latex=r"\frac1M\sum_{i<j}\Big(\sum_k v_{ik}v_{jk}-[\text{same class}]\Big)^2",
        citation="Brier (1950)",
        advice="Use it to judge the probabilities themselves. Honest ones score best.",
        best=0,
        larger_is_better=False,
    ),
)
