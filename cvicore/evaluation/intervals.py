"""How far scores would move on another sample of as many objects from the same source."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from cvicore.errors import TooLargeError
from cvicore.evaluation.jackknife import effective_size, scores_without_one, standard_error
from cvicore.indices import Index
from cvicore.labelings.cells import Cells
from cvicore.labelings.unassigned import Counted
from cvicore.labels import Array

_COST_OF_A_MISTAKE = 4
"""Roughly the most that one misplaced object takes from a leading score, times N, on an even truth."""


def score_interval(counted: Counted, index: Index, value: float, tail: float = 0.025) -> tuple[float, float]:
    """A 95% interval for an index whose best value is 1, or NaN.

    It is Wilson's interval for a proportion with the jackknife's variance. So it leans away from the ends of
    the index's range, and a perfect score on few objects still gets a width.
    """
    if not math.isfinite(error := _error(counted, index)):
        return math.nan, math.nan
    squares = counted.cells.squares
    n = effective_size(counted.cells.counts[counted.kept], None if squares is None else squares[counted.kept])
    floor = min(max(index.bounds[0], -1), value)
    span = 1 - floor
    share = min((value - floor) / span, 1)
    spread = share * (1 - share)
    per_trial = (error / span) ** 2 / spread if spread > 1e-15 else _COST_OF_A_MISTAKE / n / span
    pull = float(stdtrit(max(n - 1, 1), 1 - tail)) ** 2 * per_trial
    centre, half = (share + pull / 2) / (1 + pull), math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    low, high = (floor + span * end for end in (centre - half, centre + half))
    return min(max(low, floor), value), max(min(high, 1), value)


def p_value_above_zero(counted: Counted, index: Index, value: float) -> float:
    error, n = _error(counted, index), counted.n
    return float(stdtr(n - 1, -value / error)) if error > 1e-12 else 1.0


def difference_interval(
    both: Cells, first: Counted, second: Counted, index: Index, difference: float
) -> tuple[float, float]:
    """A paired 95% interval: each object leaves both candidates at once. `both` counts truth, first, second."""
    truth, *candidates = (column.codes for column in both.columns)
    first_scores, second_scores = (
        _without_one(counted, index)[counted.cell_of(truth, codes)]
        for counted, codes in zip((first, second), candidates, strict=True)
    )
    n = effective_size(both.counts, both.squares)
    # One imagined disagreement more keeps a lead that rests on a handful of objects from looking certain.
    error = math.hypot(standard_error(first_scores - second_scores, both), _COST_OF_A_MISTAKE / n)
    half = float(stdtrit(max(n - 1, 1), 0.975)) * error
    return (max(difference - half, -2), min(difference + half, 2)) if math.isfinite(half) else (math.nan,) * 2


def _error(counted: Counted, index: Index) -> float:
    return standard_error(_without_one(counted, index), counted.cells)


def _without_one(counted: Counted, index: Index) -> Array:
    """For every cell, dropped ones too: leaving out an object that is not scored changes nothing."""
    table, scores = counted.table, np.full(len(counted.kept), np.nan)
    if table is None or table.n < 3:
        return scores
    try:
        scores[counted.kept] = scores_without_one(table, index)
        if not counted.kept.all():
            scores[~counted.kept] = index.evaluate(table)
    except TooLargeError:
        scores[:] = np.nan
    return scores
