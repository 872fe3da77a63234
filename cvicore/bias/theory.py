"""The score to expect from a balanced candidate that knows nothing about the truth."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import entr

from cvicore.bias.simulation import TRIALS, simulate_one
from cvicore.bias.truths import checked_setting, concentration, whole_sizes
from cvicore.contingency import Number, PairCounts, Table
from cvicore.indices import Index, get_index
from cvicore.indices.base import Summary
from cvicore.indices.entropies import Entropies
from cvicore.indices.registry import IndexName
from cvicore.labels import Array

_ENDLESS = 2.0**50
# From this mean count in a cell on, three terms of a series are right to a part in a million.
_SERIES_FROM = 100
_TYPICAL = np.array([[9, 7, 5], [4, 6, 8]])


def expected_curve(
    index: IndexName, proportions: Any, clusters: Iterable[int], *, n: int | None = None
) -> Array:
    """The score of a random, balanced candidate, for each number of clusters.

    Pair-counting and information indices have a closed form. For the other families this is the mean
    of 100 simulated candidates, always with the same seed.

    Parameters
    ----------
    index : str
        A key or symbol.
    proportions : list of numbers
        The sizes of the truth's classes, or their shares, which sum to 1.
    clusters : list of int
        The numbers of clusters.
    n : int, optional
        The number of objects, which matters to indices such as NMI. Sizes give it. With shares the default is 100,000.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.expected_curve("RI", [0.8, 0.05, 0.05, 0.05, 0.05], [2, 5, 15]).round(2)
    array([0.5 , 0.41, 0.37])
    """
    chosen = on_random_candidates(get_index(index))
    shares, counts, n = checked_setting(proportions, clusters, n)
    if has_closed_form(chosen):
        return closed_form(chosen, shares, counts, n)
    return simulate_one(chosen, whole_sizes(shares, n), counts, TRIALS, rng=0).mean


def has_closed_form(index: Index) -> bool:
    return index.consumes in (PairCounts, Entropies)


def on_random_candidates(index: Index) -> Index:
    """An index with the same mean on random candidates. It differs only for one that subtracts a simulated level.

    A random candidate is as likely as any of its shuffles, so that mean is exactly 0 if it is defined. To simulate
    it would measure the error of the level, which all trials share, and so would pass for a bias.
    """
    if not index.needs_shuffle or has_closed_form(index):
        return index
    level = 0.0 if np.isfinite(index.evaluate(Table.from_grid(_TYPICAL))) else np.nan
    return replace(index, formula=lambda k: level + 0 * k.total, consumes=PairCounts, cost=None)


def closed_form(index: Index, shares: Array, clusters: Array, n: int) -> Array:
    """The theory curve of a pair-counting or information index, from arguments already checked."""
    return theory_curves([index], shares, clusters, n)[0]


def theory_curves(indices: Sequence[Index], shares: Array, clusters: Array, n: int) -> Array:
    """One row for each index: its closed form, or for the other families its limit as n grows."""
    return scores_from(
        indices,
        n,
        lambda: independent_pairs(concentration(shares), 1 / clusters, n),
        lambda: independent_entropies(shares, clusters, n),
        lambda: limit_table(shares[:, None] * even_spread(clusters)),
    )


def scores_from(
    indices: Sequence[Index],
    n: int,
    pairs: Callable[[], PairCounts],
    entropies: Callable[[], Entropies],
    table: Callable[[], Table],
) -> Array:
    """Each index on the counts that it consumes, each made once. Rounding noise becomes zero."""
    makers: dict[Summary, Callable[[], Any]] = {PairCounts: pairs, Entropies: entropies}
    needed = [makers.get(index.consumes, table) for index in indices]
    made = {make: make() for make in set(needed)}
    scores = np.array([index.evaluate(made[make]) for index, make in zip(indices, needed, strict=True)])
    noise = np.array([[rounding_error(index, n)] for index in indices])
    return np.where(np.abs(scores) <= noise, 0.0, scores)


def even_spread(clusters: Array) -> Array:
    """Cluster shares of 1/c, padded with empty clusters to the shape (len(clusters), 1, most clusters)."""
    counts = clusters[:, None, None]
    return (np.arange(clusters.max()) < counts) / counts


def limit_table(cell_shares: Array) -> Table:
    """Tables with these shares of so many objects that chance plays no part."""
    return Table.from_grid(cell_shares * _ENDLESS)


def expected_pairs(both: Number, q: Number, s: Number, n: int) -> PairCounts:
    """Pair counts from the shares of pairs together in both, in the truth (q) and in the candidate (s)."""
    shares = PairCounts.from_margins(both, q, s, 1)
    return PairCounts(*(n * (n - 1) / 2 * np.where(share < 1e-15, 0, share) for share in shares))


def independent_pairs(q: Number, s: Number, n: int) -> PairCounts:
    """Expected pair counts when the two sides are independent. As products, which lose no digits."""
    total = n * (n - 1) / 2
    return PairCounts(total * q * s, total * q * (1 - s), total * (1 - q) * s, total * (1 - q) * (1 - s))


def independent_entropies(shares: Array, clusters: Array, n: int) -> Entropies:
    """The mean entropies and mean MI when each object goes to a random cluster."""
    sizes, occurs = np.unique(whole_sizes(shares, n), return_counts=True)
    overall = _unevenness(n, clusters)
    within = sum(times * _unevenness(size, clusters) for size, times in zip(sizes, occurs, strict=True))
    truth, candidate = np.full(len(clusters), occurs @ entr(sizes / n)), np.log(clusters) - overall / n
    mutual = np.clip((within - overall) / n, 0, np.minimum(truth, candidate))
    return Entropies(truth, candidate, mutual, lambda: mutual, (truth == 0) & (candidate == 0))


def _unevenness(size: int, clusters: Array) -> Array:
    """The mean of Σ x ln(x / E[x]) over the counts x of `size` objects thrown into c clusters."""
    if not size:
        return np.zeros(len(clusters))
    s, mean = 1 / clusters, size / clusters
    per_cluster = (1 - s) * (1 / 2 + (1 + s) / (12 * mean) + 1 / (12 * mean**2))
    few = (mean < _SERIES_FROM) & (clusters > 1)
    if few.any():
        s, mean = s[few, None], mean[few, None]
        x = np.arange(1, min(size, int(mean.max() + 9 * mean.max() ** 0.5) + 15) + 1)
        binomial = np.exp(size * np.log1p(-s)) * np.cumprod((size - x + 1) / x * s / (1 - s), axis=1)
        per_cluster[few] = (binomial * x * np.log(x / mean)).sum(axis=1)
    return clusters * per_cluster


@lru_cache(maxsize=1024)
def rounding_error(index: Index, n: int) -> float:
    """Differences in a theory curve below this are rounding. Pair indices range in size from N^-4 to N^2."""
    if index.consumes is PairCounts:
        # A user's formula may subtract large terms, or happen to be 0 at one point.
        sizes = np.abs(index.evaluate(expected_pairs(np.array([0.4, 0.1]), 0.5, 0.5, n)))
        if index.definition:
            return 1e-12 * float(sizes.max(initial=0, where=np.isfinite(sizes)))
        return 1e-14 * float(sizes[0])
    return 1e-14 if index.consumes is Entropies else 1e-10
