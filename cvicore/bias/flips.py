"""Where an index changes sides, as the first of r classes grows and the others stay equal."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cvicore.bias.simulation import simulate
from cvicore.bias.status import Bias, gains_and_noise
from cvicore.bias.theory import closed_form, has_closed_form, rounding_error
from cvicore.bias.truths import skewed_shares, whole_sizes
from cvicore.indices import Index
from cvicore.labels import Array

_EXACT_SHARES = np.arange(1, 100) / 100
SIMULATED_SHARES = np.arange(1, 20, 2) / 20
_HALVINGS = 40


@dataclass(frozen=True)
class Sides:
    """Which of 2 and 3r clusters a random candidate does better with, along the share p1 of the first class."""

    classes: int
    first: Bias
    """Up to the first flip. Each flip then turns it round. NCneu if it has no preference anywhere."""
    flips: list[float]

    def stretches(self) -> list[tuple[float, float, Bias]]:
        other = Bias.NCdec if self.first is Bias.NCinc else Bias.NCinc
        ends = pairwise([0.0, *self.flips, 1.0])
        return [(low, high, other if at % 2 else self.first) for at, (low, high) in enumerate(ends)]


def sides(index: Index, r: int, n: int, trials: int) -> Sides:
    ends = np.array([2, 3 * r])
    if has_closed_form(index):
        return _exact_sides(index, r, ends, n)
    gains = []
    for p1 in SIMULATED_SHARES:
        curve = simulate([index], whole_sizes(skewed_shares(p1, r), n), ends, trials, rng=0)[index.key]
        gain, noise = gains_and_noise(index, curve)
        gains.append(float(gain[0]) if len(gain) and abs(gain[0]) > noise[0] else 0.0)

    def on_the_line(low: int, high: int) -> float:
        share = gains[low] / (gains[low] - gains[high])
        return round(
            float(SIMULATED_SHARES[low] + share * (SIMULATED_SHARES[high] - SIMULATED_SHARES[low])), 2
        )

    return _from_gains(r, np.array(gains), on_the_line)


def _exact_sides(index: Index, r: int, ends: Array, n: int) -> Sides:
    def gain(p1: float) -> float:
        fewest, most = closed_form(index, skewed_shares(p1, r), ends, n).tolist()
        difference = index.sign * (most - fewest)
        return difference if abs(difference) > rounding_error(index, n) else 0.0

    gains = np.array([gain(p1) for p1 in _EXACT_SHARES])

    def by_halving(first: int, second: int) -> float:
        low, high = _EXACT_SHARES[first], _EXACT_SHARES[second]
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if gain(middle) * np.sign(gains[first]) > 0:
                low = middle
            else:
                high = middle
        return round(float(low), 8)

    return _from_gains(r, gains, by_halving)


def _from_gains(r: int, gains: Array, flip_between: Callable[[int, int], float]) -> Sides:
    """A point with no preference, such as two equal classes for Rand, is a flip only if the sides around it differ."""
    leaning = np.flatnonzero(gains).tolist()
    if not leaning:
        return Sides(r, Bias.NCneu, [])
    flips = [
        flip_between(low, high) for low, high in pairwise(leaning) if (gains[low] > 0) != (gains[high] > 0)
    ]
    return Sides(r, Bias.NCinc if gains[leaning[0]] > 0 else Bias.NCdec, flips)
