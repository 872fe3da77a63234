"""Where an index changes sides, as the first of r classes grows and the others stay equal."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cvicore.bias.simulation import simulate
from cvicore.bias.status import Bias, curve_status, simulated_status
from cvicore.bias.theory import closed_form, has_closed_form
from cvicore.bias.truths import skewed_shares, whole_sizes
from cvicore.indices import Index

_EXACT_SHARES = np.array([1, 2, 5, *range(10, 1000, 10), 995, 998, 999]) / 1000
SIMULATED_SHARES = np.array([5, *range(10, 100, 10), 95]) / 100
_EXACT_PRECISION = 1e-11, 8
_SIMULATED_PRECISION = 0.004, 3
"""The width at which halving stops, and the decimals kept. They tell apart two flips on either side of one point."""


@dataclass(frozen=True)
class Sides:
    """Which of 2 and 3r clusters a random candidate does better with, along the share p1 of the first class."""

    classes: int
    first: Bias
    """Up to the first flip. Each flip then turns it round. NCneu if it has no preference anywhere."""
    flips: list[float]
    on_equal_classes: Bias = Bias.NCneu

    def stretches(self) -> list[tuple[float, float, Bias]]:
        other = Bias.NCdec if self.first is Bias.NCinc else Bias.NCinc
        ends = pairwise([0.0, *self.flips, 1.0])
        return [(low, high, other if at % 2 else self.first) for at, (low, high) in enumerate(ends)]


def sides(index: Index, r: int, n: int, trials: int) -> Sides:
    """A point with no preference, such as two equal classes for Rand, is a flip only if the sides around it differ."""
    is_exact = has_closed_form(index)
    ends = np.array([2, 3 * r])

    def side(p1: float) -> Bias:
        shares = skewed_shares(p1, r)
        if is_exact:
            return curve_status(index, closed_form(index, shares, ends, n), n)
        return simulated_status(
            index, simulate([index], whole_sizes(shares, n), ends, trials, rng=0)[index.key]
        )

    def flip_between(low: float, high: float) -> float:
        first = found[low]
        width, digits = _EXACT_PRECISION if is_exact else _SIMULATED_PRECISION
        while high - low > width:
            middle = (low + high) / 2
            there = side(middle)
            if there is Bias.NCneu:
                break
            low, high = (middle, high) if there is first else (low, middle)
        return round((low + high) / 2, digits)

    # Some indices lean the other way only where the classes are nearly equal.
    tried = np.union1d(_EXACT_SHARES if is_exact else SIMULATED_SHARES, [1 / r])
    found = {p1: side(p1) for p1 in tried.tolist()}
    leaning = [p1 for p1, there in found.items() if there is not Bias.NCneu]
    flips = [flip_between(low, high) for low, high in pairwise(leaning) if found[low] is not found[high]]
    return Sides(r, found[leaning[0]] if leaning else Bias.NCneu, flips, found[1 / r])
