"""How far a 95% interval reaches: for one look at the answers, or for a look after every one."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from cvicore.labels import Array

# The mixture's boundary is tightest near eight times this many answers, and nearly as tight far around.
_TUNED = 30


class Confidence(NamedTuple):
    z: float
    """The reach in standard errors."""
    draws: int

    @classmethod
    def of(cls, answers: int, anytime: bool) -> "Confidence":
        """With `anytime`, Robbins' normal mixture: 95% for all numbers of answers at once."""
        if not anytime:
            return ONE_LOOK
        t = max(answers, 1)
        return cls(math.sqrt((1 + _TUNED / t) * (math.log1p(t / _TUNED) + 2 * math.log(20))), 20_000)

    def among(self, rivals: int) -> "Confidence":
        """For a bound that must hold for whichever of so many looks best, by Bonferroni's rule."""
        return self if rivals < 2 else Confidence(-float(ndtri(ndtr(-self.z) / rivals)), 20_000)

    def ends(self, draws: Array) -> tuple[float, float]:
        """The interval from draws of a score. An undefined draw could lie at either end."""
        tail = round(len(draws) * math.erfc(self.z / math.sqrt(2)) / 2)
        return np.sort(np.where(np.isnan(draws), -np.inf, draws))[tail], np.sort(draws)[-1 - tail]


ONE_LOOK = Confidence(1.96, 4_000)
