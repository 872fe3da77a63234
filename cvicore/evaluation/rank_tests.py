"""Tests over data sets, as Demšar (2006) and Benavoli, Corani and Mangili (2016) advise. A row is a data set."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from cvicore.labels import Array

SIGNIFICANCE = 0.05
_EXACT_UP_TO = 100
_DECIMALS = 12


def ranks(values: Array) -> Array:
    """Within each row, from 1 for the smallest. Ties share their mean rank, rounding breaks none, and NaN gets none."""
    scale = np.abs(values).max(axis=1, keepdims=True, where=np.isfinite(values), initial=np.finfo(float).tiny)
    # scipy's rankdata does the same, but scipy.stats takes half a second to load.
    return pd.DataFrame(np.round(values / scale, _DECIMALS)).rank(axis=1).to_numpy()


def friedman(ranked: Array) -> float:
    """The p-value for all columns being alike, corrected for ties."""
    centred = ranked - (ranked.shape[1] + 1) / 2
    total = (centred**2).sum()
    if not total:
        return 1.0
    freedom = ranked.shape[1] - 1
    return float(chdtrc(freedom, freedom * (centred.sum(axis=0) ** 2).sum() / total))


def _signed_ranks(differences: Array) -> Array:
    """Within each row. A tie favours neither side, so it is left out, and gets 0."""
    sizes = np.where(np.abs(differences) > 10.0**-_DECIMALS, np.abs(differences), np.nan)
    return np.nan_to_num(np.sign(differences) * ranks(sizes))


def wilcoxon(differences: Array) -> tuple[Array, Array]:
    """The two-sided signed-rank test of each row: its p-value, and the sign of the side that it favours."""
    doubled = (2 * _signed_ranks(differences)).astype(int)
    p_values = [_signed_rank_test(np.sign(row[row != 0]), np.abs(row[row != 0])) for row in doubled]
    return np.array(p_values), np.sign(doubled.sum(axis=1))


def _signed_rank_test(signs: Array, doubled: Array) -> float:
    smaller = int(doubled.sum() - abs(doubled @ signs)) // 2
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


def corrected(raw: Array) -> Array:
    """Holm's p-value for every two columns, from a symmetric matrix of single tests."""
    above = np.triu_indices(len(raw), 1)
    matrix = np.ones(raw.shape)
    matrix[above] = holm(raw[above])
    return np.minimum(matrix, matrix.T)


def differ(friedman: float | None, p_value: float) -> bool:
    return p_value < SIGNIFICANCE and (friedman is None or friedman < SIGNIFICANCE)


def cliques(friedman: float | None, p_values: Sequence[Sequence[float]]) -> list[list[int]]:
    """Sets of columns in which no two can be told apart, so that any two that cannot are in some set."""
    sets: list[list[int]] = []
    columns = range(len(p_values))
    for pair in combinations(columns, 2):
        if differ(friedman, p_values[pair[0]][pair[1]]) or any({*pair} <= {*members} for members in sets):
            continue
        members = list(pair)
        for column in columns:
            if column not in members and not any(
                differ(friedman, p_values[column][other]) for other in members
            ):
                members.append(column)
        sets.append(sorted(members))
    return sets


def data_sets_needed(columns: int, level: float) -> int:
    """With fewer, not even a win on every one passes Holm's correction."""
    return math.floor(math.log2(2 * math.comb(columns, 2) / level)) + 1
