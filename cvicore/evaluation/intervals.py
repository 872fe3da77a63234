"""How far scores would move on another sample of as many objects from the same source."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from cvicore.errors import TooLargeError
from cvicore.evaluation.jackknife import effective_size, scores_without_one, standard_error
from cvicore.indices import Index
from cvicore.indices.scales import Scale, scale_on
from cvicore.labelings.cells import Cells
from cvicore.labelings.unassigned import Counted
from cvicore.labels import Array

TAIL = 0.025
"""On each side of a 95% interval."""
_COST_OF_A_MISTAKE = 4
"""Roughly the most that one misplaced object takes from a leading score, in units / N, on an even truth."""
_ROUNDING = 1e-12


def score_interval(counted: Counted, index: Index, value: float, tail: float = TAIL) -> tuple[float, float]:
    """A 95% interval, or NaN.

    For an index whose best value is its upper bound, it is Wilson's interval with the jackknife's variance.
    So it leans away from the ends of the index's range, and a perfect score on few objects still gets a width.
    """
    error = score_error(counted, index)
    if not math.isfinite(error):
        return math.nan, math.nan
    scale, squares = scale_on(counted.table, index), counted.cells.squares
    unit = scale.unit
    n = effective_size(counted.cells.counts[counted.kept], None if squares is None else squares[counted.kept])
    if (
        error < _ROUNDING * max(unit, abs(value))
        and value != index.best
        and counted.table
        and 1 < counted.table.cluster_count < counted.n
    ):
        # In an even table all objects weigh alike, yet another sample would differ.
        error = _COST_OF_A_MISTAKE * unit / n
    if squares is not None:  # The next heavy object may be heavier than any that was seen.
        error = math.hypot(error, unit / n)
    low, high = index.bounds
    slack = 5e-10 * unit
    if (
        not low - slack <= value <= high + slack
    ):  # The bounds of a user's index are only those that were seen.
        low, high = -math.inf, math.inf
    if index.best != high or not unit or (math.isinf(low) and value < scale.zero - unit / 2):
        half = margin(error, n, tail, unit=unit)
        return max(value - half, low), min(value + half, high)
    floor = min(_floor(index, scale), value)
    span = high - floor
    share = min((value - floor) / span, 1)
    spread = share * (1 - share)
    per_trial = (error / span) ** 2 / spread if spread > _ROUNDING else _COST_OF_A_MISTAKE * unit / n / span
    pull = float(stdtrit(max(n - 1, 1), 1 - tail)) ** 2 * per_trial
    centre, half = (share + pull / 2) / (1 + pull), math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    first, last = (floor + span * end for end in (centre - half, centre + half))
    return min(max(first, floor), value), max(min(last, high), value)


def interval_from_margin(counted: Counted, index: Index, value: float, half: float) -> tuple[float, float]:
    """So far to each side of the score, but within the index's range."""
    floor = _floor(index, scale_on(counted.table, index))
    return max(value - half, floor), min(value + half, index.bounds[1])


def _floor(index: Index, scale: Scale) -> float:
    """An index such as AMI has no lower bound, but is hardly ever a whole unit below its zero."""
    low, high = index.bounds
    return max(low, scale.zero - scale.unit) if index.best == high else low


def p_value_above_zero(counted: Counted, index: Index, value: float) -> float:
    error, n = score_error(counted, index), counted.n
    return float(stdtr(n - 1, -value / error)) if error > _ROUNDING else 1.0


def paired_error(joint: Cells, first: Sequence[Counted], second: Sequence[Counted], index: Index) -> float:
    """Of the first runs' mean score less the second's, when each object leaves all of them at once.

    `joint` counts the truth and all those runs together.
    """
    truth, *runs = joint.columns
    weights = [1 / len(first)] * len(first) + [-1 / len(second)] * len(second)
    difference = np.zeros(len(truth.codes))
    for counted, run, weight in zip((*first, *second), runs, weights, strict=True):
        with np.errstate(invalid="ignore"):  # Two infinite scores have no difference.
            difference += weight * _without_one(counted, index)[counted.cell_of(truth.codes, run)]
    return standard_error(difference, joint)


def margin(error: float, n: float, tail: float, freedom: float = math.inf, unit: float = 1) -> float:
    """One imagined disagreement more keeps a lead that rests on a handful of objects from looking certain."""
    return float(stdtrit(max(min(n - 1, freedom), 1), 1 - tail)) * math.hypot(
        error, _COST_OF_A_MISTAKE * unit / n
    )


def score_error(counted: Counted, index: Index) -> float:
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
