"""The range of an index's scores. Intervals are worked out on it, so that rescaling an index changes no verdict."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from cvicore.contingency import PairCounts, Table
from cvicore.errors import InputError
from cvicore.indices.base import Index
from cvicore.indices.built_in import INDICES
from cvicore.labels import Array

_PERFECT = ([[6, 0], [0, 6]], [[9, 0, 0], [0, 4, 0], [0, 0, 2]], [[40, 0], [0, 3]])
_IMPERFECT = (
    [[2, 2], [2, 2]],
    [[30, 30], [30, 30]],
    [[1, 1, 1], [1, 1, 1], [1, 1, 1]],
    [[50, 1], [0, 50]],
    [[8, 8, 0], [0, 0, 8]],
    [[8, 0], [8, 0], [0, 8]],
    [[40, 3], [3, 0]],
    [[3, 3, 3, 3, 3, 3], [2, 0, 0, 0, 0, 0]],
    [[3, 2], [3, 0], [3, 0], [3, 0], [3, 0], [3, 0]],
    [[1, 1], [1, 1]],
)
_EXTREME_SIZES = (5, 20)
_MOST_GROWTH = 1.25
"""A range that widens by more from the smaller extreme tables to the larger has no end."""
_ROUNDING = 1e-9


class Scale(NamedTuple):
    """What 0 and 1 are to an index from 0 to 1: its scores run from about `zero` to `zero + unit`."""

    zero: float
    unit: float


def scale_on(table: Table | None, index: Index) -> Scale:
    """Where the range depends on the data, it spans a perfect candidate, one with no skill, and this one."""
    if index.unit is not None:
        return Scale(index.bounds[1] - index.unit, index.unit)
    if table is None:
        return Scale(math.nan, math.nan)
    tables = table, *table.derived(_perfect_and_skilless)
    scores = [score for each in tables if math.isfinite(score := _score_or_nan(index, each))]
    return Scale(min(scores), max(scores) - min(scores)) if scores else Scale(math.nan, math.nan)


def _perfect_and_skilless(table: Table) -> tuple[Table, Table]:
    """For the same truth. The second deals the objects into two clusters in turn."""
    sizes = np.sort(table.class_sizes[table.class_sizes > 0]).astype(np.int64)
    own, in_first = np.arange(len(sizes)), np.diff(sizes.cumsum() // 2, prepend=0)
    return Table.from_cells(own, own, sizes), Table.from_grid(np.column_stack([in_first, sizes - in_first]))


def _score_or_nan(index: Index, table: Table) -> float:
    """A user's function need not work on tables that the user never gave it."""
    try:
        return float(index.evaluate(table))
    except InputError:
        return math.nan


def _extremes(size: int) -> Iterator[Table]:
    """Of size² objects: one class against singletons, the reverse, and two partitions that share no pair."""
    for shape in ((1, size**2), (size**2, 1), (size, size)):
        yield Table.from_grid(np.ones(shape, np.int64))


class _Probes(NamedTuple):
    perfect: Array
    imperfect: Array
    small_extremes: Array
    large_extremes: Array

    @classmethod
    def of(cls, index: Index) -> "_Probes":
        usual = ([Table.from_grid(np.array(grid)) for grid in grids] for grids in (_PERFECT, _IMPERFECT))
        groups = *usual, *map(_extremes, _EXTREME_SIZES)
        return cls(*(np.array([_score_or_nan(index, table) for table in group]) for group in groups))


_known_probes = cache(_Probes.of)


def gives_a_match_its_worst_score(index: Index) -> bool:
    if index.best is None:
        return False
    scores = np.array([_score_or_nan(index, Table.from_grid(np.array(grid))) for grid in _IMPERFECT])
    gains = index.sign * (scores[~np.isnan(scores)] - index.best)
    return bool((gains >= 0).all() and (gains > 0).any())


def with_range(index: Index) -> Index:
    """A user's index with its perfect score, its bounds and its unit, as far as some small tables show them."""
    probes = _Probes.of(index)
    index = replace(index, best=_best(probes))
    return _with_known_range(index, np.concatenate(probes)) or _with_seen_range(index, probes)


def _best(probes: _Probes) -> float | None:
    scores = np.concatenate([probes.perfect, probes.imperfect])
    if not np.isfinite(probes.perfect).all():
        return None
    best, span = float(probes.perfect[0]), float(np.ptp(scores[np.isfinite(scores)]))
    is_fixed = np.allclose(probes.perfect, best, rtol=1e-13, atol=_ROUNDING * min(span, 1))
    return _tidied(best, span) if is_fixed else None


def _tidied(score: float, span: float) -> float:
    """A whole number, if only rounding keeps it from being one."""
    whole = float(np.round(score)) + 0.0
    return whole if abs(score - whole) <= _ROUNDING * min(span, 1) else score


def _with_known_range(index: Index, scores: Array) -> Index | None:
    """That of a built-in index, if this one is the same but for a shift and a stretch, as 100 × ARI is."""
    for known in INDICES.values():
        is_of_its_kind = known.consumes is PairCounts or index.consumes is not PairCounts
        if "partitions" not in known.kinds or not is_of_its_kind or known.sign != index.sign:
            continue
        both = np.array([scores, np.concatenate(_known_probes(known))])
        ours, theirs = both[:, np.isfinite(both).all(axis=0)]
        if len(ours) < len(_IMPERFECT) or not (span := float(np.ptp(ours))):
            continue
        stretch = _tidied(span / float(np.ptp(theirs)), span)
        if not np.allclose(ours - ours[0], stretch * (theirs - theirs[0]), rtol=1e-7, atol=1e-7 * span):
            continue
        here, there = ours[0], theirs[0]
        if index.best is not None and known.best is not None:  # So that it stays exactly at its bound.
            here, there = index.best, known.best
        low, high = (_tidied(float(here + stretch * (bound - there)), span) for bound in known.bounds)
        return replace(index, bounds=(low, high), unit=known.unit and stretch * known.unit)
    return None


def _with_seen_range(index: Index, probes: _Probes) -> Index:
    if index.best is None:
        return index
    scores = np.concatenate(probes)
    losses = index.sign * (index.best - scores)
    worst, unit = float(scores[np.nanargmax(losses)]), float(np.nanmax(losses))
    if not unit > 0 or np.nanmin(losses) < -_ROUNDING * unit:  # A perfect match can be beaten.
        return index
    on_small_tables = np.nanmax(losses[: -len(probes.large_extremes)])
    has_an_end = math.isfinite(unit) and unit <= _MOST_GROWTH * on_small_tables
    low, high = sorted([index.best, _tidied(worst, unit) if has_an_end else -index.sign * math.inf])
    return replace(index, bounds=(low, high), unit=high - low if has_an_end else None)
