"""Tests over data sets, as Demšar (2006) and Benavoli, Corani and Mangili (2016) advise. A row is a data set."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, ndtr

from cvicore.labels import Array

_EXACT_UP_TO = 100
_DECIMALS = 12


def ranks(values: Array) -> Array:
    """From 1 for the smallest. Ties share their mean rank, and rounding breaks none."""
    _, which, counts = np.unique(np.round(values, _DECIMALS), return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[which]


def friedman(ranked: Array) -> float:
    """The p-value for all columns being alike, corrected for ties."""
    centred = ranked - (ranked.shape[1] + 1) / 2
    if not (total := (centred**2).sum()):
        return 1.0
    freedom = ranked.shape[1] - 1
    return float(chdtrc(freedom, freedom * (centred.sum(axis=0) ** 2).sum() / total))


def wilcoxon(differences: Array) -> float:
    """The two-sided signed-rank test, without the zeros. It stays exact with ties, where scipy's is slow or is not."""
    differences = differences[np.abs(differences) > 10.0**-_DECIMALS]
    doubled = (2 * ranks(np.abs(differences))).astype(int)
    smaller = int(min(doubled[differences > 0].sum(), doubled[differences < 0].sum()))
    if len(doubled) > _EXACT_UP_TO:
        return float(2 * ndtr((2 * smaller - doubled.sum()) / math.sqrt((doubled.astype(float) ** 2).sum())))
    return min(2 * float(_cumulative(tuple(np.sort(doubled).tolist()))[smaller]), 1.0)


@lru_cache(maxsize=256)
def _cumulative(doubled_ranks: tuple[int, ...]) -> Array:
    """The chance that the ranks with a plus sign add up to at most each total."""
    chances = np.zeros(sum(doubled_ranks) + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return chances.cumsum()


def holm(p_values: Array) -> Array:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def pairwise(values: Array) -> Array:
    """Holm's p-value for every two columns."""
    columns = values.shape[1]
    raw = [
        wilcoxon(values[:, first] - values[:, second]) for first, second in combinations(range(columns), 2)
    ]
    matrix = np.ones((columns, columns))
    matrix[np.triu_indices(columns, 1)] = holm(np.array(raw))
    return np.minimum(matrix, matrix.T)


def data_sets_needed(columns: int, level: float) -> int:
    """With fewer, not even a win on every one passes Holm's correction."""
    return math.floor(math.log2(2 * math.comb(columns, 2) / level)) + 1
