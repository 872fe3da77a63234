"""Indices for clusterings in which an object may be in several clusters, or in none."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cvicore.contingency import Number, Table
from cvicore.indices.base import Family, Index, ratio
from cvicore.indices.entropies import entropy_terms
from cvicore.indices.partners import partners
from cvicore.labelings.memberships import CoverTable
from cvicore.labels import Array


class SharedCounts(NamedTuple):
    """The pairs that share another number of clusters than of classes, and how many a shuffle would give."""

    differing: Number
    expected: Number

    @classmethod
    def of(cls, table: Table) -> "SharedCounts":
        return table.derived(CoverTable.of).derived(_shared_counts)[0]

    @property
    def identical(self) -> Any:
        return self.differing == 0


def shared_counts_without_one(table: Table) -> SharedCounts:
    """For each cell, with one of its objects left out."""
    return table.derived(CoverTable.of).derived(_shared_counts)[1]


def shared_counts_at_chance(table: Table) -> SharedCounts:
    return SharedCounts(*[SharedCounts.of(table).expected] * 2)


def _shared_counts(table: CoverTable) -> tuple[SharedCounts, SharedCounts]:
    from scipy.sparse import coo_array

    met = table.derived(partners)
    cells = np.arange(len(table.counts))
    n = float(table.n)

    def itself(shared: Array) -> Any:
        return coo_array((np.ones(len(cells)), (cells, shared)), shape=met.by_classes.shape)

    # An object is no partner of its own.
    u = table.sets[0].lengths[table.rows]
    v = table.sets[1].lengths[table.columns]
    by_classes = met.by_classes - itself(u)
    by_clusters = met.by_clusters - itself(v)
    lost = met.differing - (u != v)
    differing, truth, candidate = (table.counts @ each / 2 for each in (lost, by_classes, by_clusters))
    pairs, fewer = n * (n - 1) / 2, max((n - 1) * (n - 2) / 2, 1)
    mixed = truth @ (pairs - candidate)
    alike_lost = by_classes @ candidate + by_clusters @ truth - by_classes.multiply(by_clusters).sum(axis=1)
    without = (mixed - (pairs - fewer) * (pairs + fewer) + alike_lost) / fewer
    return SharedCounts(differing, mixed / pairs), SharedCounts(differing - lost, without)


class Matches(NamedTuple):
    """For the classes and for the clusters: each one's best F1, its entropy, and what its best match leaves of it."""

    f1: tuple[Array, ...]
    entropy: tuple[Array, ...]
    left: tuple[Array, ...]

    @classmethod
    def of(cls, table: Table) -> "Matches":
        return table.derived(CoverTable.of).derived(_matches)

    @property
    def identical(self) -> bool:
        return len(self.f1[0]) == len(self.f1[1]) and all((f1 == 1).all() for f1 in self.f1)


def _matches(table: CoverTable) -> Matches:
    sizes, n = [table.group_sizes(side) for side in (0, 1)], table.n
    places, common = _informative_pairs(table, sizes)
    a, b = sizes[0][places[0]], sizes[1][places[1]]
    agreeing = entropy_terms(common / n) + entropy_terms((n - a - b + common) / n)
    differing = entropy_terms((a - common) / n) + entropy_terms((b - common) / n)
    entropies = [entropy_terms(size / n) + entropy_terms((n - size) / n) for size in sizes]
    f1, left = [np.zeros(len(size)) for size in sizes], [entropy.copy() for entropy in entropies]
    for side in (0, 1):
        np.maximum.at(f1[side], places[side], 2 * common / np.maximum(a + b, 1))
        # A cluster tells as much about its complement, which is no match.
        unexplained = agreeing + differing - entropies[1 - side][places[1 - side]]
        np.minimum.at(left[side], places[side], np.where(agreeing > differing, unexplained, np.inf))
    return Matches(
        *(
            tuple(side[size > 0] for side, size in zip(each, sizes, strict=True))
            for each in (f1, entropies, left)
        )
    )


def _informative_pairs(table: CoverTable, sizes: list[Array]) -> tuple[Array, Array]:
    """A class and a cluster that share nothing can match only if together they hold over half of the objects."""
    both, width = table.derived(CoverTable.in_common), max(len(sizes[1]), 1)
    keys, common = (both.rows * width + both.columns, both.counts) if both else (np.empty(0, np.intp),) * 2
    large = [np.flatnonzero(4 * size > table.n) for size in sizes]
    everyone = [np.arange(len(size)) for size in sizes]
    apart = np.append(
        np.add.outer(large[0] * width, everyone[1]), np.add.outer(everyone[0] * width, large[1])
    )
    apart = apart[~np.isin(apart, keys)]
    return np.array(np.divmod(np.append(keys, apart), width)), np.append(common, 0 * apart)


def _mean(values: Array, otherwise: float) -> float:
    return float(values.mean()) if len(values) else otherwise


def _mcdaid(matches: Matches) -> Number:
    entropies, left = ([side.sum() for side in each] for each in (matches.entropy, matches.left))
    return ratio((sum(entropies) - sum(left)) / 2, max(entropies), 0)


def _lfk(matches: Matches) -> float:
    sides = zip(matches.left, matches.entropy, strict=True)
    return 1 - sum(_mean(ratio(left * (entropy > 0), entropy, 1), 1) for left, entropy in sides) / 2


_index = partial(Index, family=Family.OVERLAPPING, consumes=Matches, kinds=("covers",))

INDICES = (
    _index(
        "omega",
        "Omega",
        "Omega index",
        formula=lambda counts: 1 - ratio(counts.differing, counts.expected),
        consumes=SharedCounts,
        latex=r"1-\frac{\#\{u\ne v\}}{E[\#\{u\ne v\}]}",
        citation="Collins and Dent (1988)",
        advice="The first choice when clusters overlap. On partitions it equals ARI.",
        bounds=(-1, 1),
        subtracts_chance=True,
    ),
    _index(
        "overlapping_nmi",
        "ONMI",
        "Overlapping NMI",
        formula=_mcdaid,
        latex=r"\frac{H_U-H_{U|V}+H_V-H_{V|U}}{2\max(H_U,H_V)}",
        citation="McDaid, Greene and Hurley (2011)",
        advice="Use it to judge cluster by cluster, with the large ones weighing more.",
    ),
    _index(
        "overlapping_nmi_lfk",
        "ONMI-LFK",
        "Overlapping NMI, with all clusters alike",
        formula=_lfk,
        latex=r"1-\frac12\left(\overline{H_{U_i|V}/H_{U_i}}+\overline{H_{V_j|U}/H_{V_j}}\right)",
        citation="Lancichinetti, Fortunato and Kertész (2009)",
        advice="Use it to match papers that do. It is generous to a candidate that finds only a few classes.",
    ),
    _index(
        "best_match_f1",
        "Best-match F1",
        "Best-match F1",
        formula=lambda matches: sum(_mean(f1, 0) for f1 in matches.f1) / 2,
        latex=r"\frac12\left(\overline{\max_j F_{ij}}+\overline{\max_i F_{ij}}\right)",
        citation="Yang and Leskovec (2013)",
        advice="Easy to read, but a few large clusters score well by chance.",
    ),
)
