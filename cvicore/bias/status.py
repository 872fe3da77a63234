"""Which way an index leans: towards more clusters, fewer, or neither."""

import math
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import numpy as np
from scipy.special import stdtrit

from cvicore.arguments import Seed, whole_number
from cvicore.bias.simulation import TRIALS, SimulatedCurve, simulate_one
from cvicore.bias.theory import closed_form, has_closed_form, on_random_candidates, rounding_error
from cvicore.bias.truths import NEUTRAL_WITHIN, checked_setting, checked_truth, concentration, whole_sizes
from cvicore.errors import InputError
from cvicore.indices import Index, get_index
from cvicore.indices.registry import IndexName
from cvicore.labels import Array

FALSE_ALARM_RATE = 1e-4
"""The most that noise alone may make a flat, simulated curve look biased."""


class Bias(StrEnum):
    """How the score of a random candidate moves as its number of clusters (NC) grows.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.Bias.NCinc == "NCinc"
    True
    """

    NCinc = "NCinc"
    """More clusters score better."""
    NCdec = "NCdec"
    """Fewer clusters score better."""
    NCneu = "NCneu"
    """The number of clusters makes no difference."""
    mixed = "mixed"
    """More clusters score better over part of the range, and worse over another."""


IN_WORDS = {
    Bias.NCinc: "favours more clusters",
    Bias.NCdec: "favours fewer clusters",
    Bias.NCneu: "has no preference",
    Bias.mixed: "goes both ways",
}
IN_WORDS_FOR_SEVERAL = {
    Bias.NCinc: "favour more clusters",
    Bias.NCdec: "favour fewer clusters",
    Bias.NCneu: "have no preference",
    Bias.mixed: "go both ways",
}


def predict_bias(
    index: IndexName,
    proportions: Any,
    *,
    n: int | None = None,
    clusters: Iterable[int] | None = None,
    rng: Seed = None,
) -> Bias:
    """Whether an index favours more or fewer clusters among random candidates, for a given truth.

    Pair-counting and information indices are judged on their closed form. The other families are
    simulated, and a move counts only if it stands clear of the noise.

    Parameters
    ----------
    index : str
        A key or symbol.
    proportions : list of numbers
        The sizes of the truth's classes, or their shares, which sum to 1.
    n : int, optional
        The number of objects, which matters to indices such as NMI. Sizes give it. With shares the default is 100,000.
    clusters : list of int, optional
        The numbers of clusters to consider. By default from 2 to three times the number of classes.
    rng : int or numpy.random.Generator, optional
        The seed, for the simulated families.

    Examples
    --------
    >>> import cvicore
    >>> print(cvicore.predict_bias("RI", [0.2] * 5), cvicore.predict_bias("RI", [0.8] + [0.05] * 4))
    NCinc NCdec
    """
    chosen = on_random_candidates(get_index(index))
    shares, n = checked_truth(proportions, n)
    if clusters is None:
        n = whole_number(n, "The number of objects n", at_least=3)
        clusters = usual_clusters(len(shares), n)
    _, counts, n = checked_setting(shares, clusters, n)
    counts = np.unique(counts)
    if len(counts) < 2:
        raise InputError("A bias is a trend. Give at least two different numbers of clusters.")
    if has_closed_form(chosen):
        return curve_status(chosen, closed_form(chosen, shares, counts, n), n)
    return simulated_status(chosen, simulate_one(chosen, whole_sizes(shares, n), counts, TRIALS, rng))


def rand_status(shares: Array) -> Bias:
    """Corollary 1 of Lei et al.: the Rand index's status from q alone."""
    return status_from_excess(concentration(shares) - 0.5)


def status_from_excess(excess: float) -> Bias:
    """Every threshold here works alike: fewer clusters win above it, and more clusters below."""
    return _status(excess < -NEUTRAL_WITHIN, excess > NEUTRAL_WITHIN)


def theorem_2_case(shares: Array) -> tuple[str, Bias]:
    """The case of Theorem 2 that a truth of two or more classes is in, and the status that it gives Rand."""
    ordered = np.sort(shares)
    largest, others = ordered[-1], ordered[:-1]
    pull, push = largest * (largest - 0.5), others @ (0.5 - others)
    status = status_from_excess(pull - push)
    if len(shares) == 2:
        case = "case 2: equal classes" if status is Bias.NCneu else "case 1: one class holds over half"
        return f"r = 2, {case}", status
    if largest < 0.5 - NEUTRAL_WITHIN:
        return "r > 2, case 3: no class holds half", Bias.NCinc
    if largest <= 0.5 + NEUTRAL_WITHIN:
        return "r > 2, case 2: the largest class holds exactly half", Bias.NCinc
    enough = {Bias.NCdec: "enough", Bias.NCneu: "just enough to be neutral", Bias.NCinc: "too little"}[status]
    tail = "" if status is Bias.NCneu else " to flip Rand"
    return f"r > 2, case 1: one class holds over half, by {enough}{tail}", status


def usual_clusters(classes: int, n: int) -> Array:
    """The paper's range, from 2 to three times the number of classes, in at most 16 steps."""
    return spread(2, min(3 * classes, n), 16)


def spread(lowest: int, highest: int, most: int) -> Array:
    """Whole numbers from lowest to highest: all of them, or at most `most`, closer at the low end."""
    if highest - lowest < most:
        return np.arange(lowest, highest + 1)
    return np.unique(np.geomspace(lowest, highest, most).round().astype(np.int64))


def curve_status(index: Index, curve: Array, n: int) -> Bias:
    """The status of an exact curve over rising numbers of clusters."""
    return status_beyond(rounding_error(index, n), index, curve)


def status_beyond(tolerance: float, index: Index, curve: Array) -> Bias:
    """The status of a curve, going only by the moves that are larger than `tolerance`."""
    # A page asks this of thousands of short curves, for which numpy is slower than a loop.
    sign, worst, best, rises, falls = index.sign, math.inf, -math.inf, False, False
    for value in filter(math.isfinite, curve.tolist()):
        merit = sign * value
        worst, best = (merit if merit < worst else worst), (merit if merit > best else best)
        rises, falls = rises or merit - worst > tolerance, falls or best - merit > tolerance
    return _status(rises, falls)


def simulated_status(index: Index, curve: SimulatedCurve) -> Bias:
    """The status of a simulated curve: every two points are compared, with Bonferroni's correction."""
    gain, noise = gains_and_noise(index, curve)
    return _status((gain > noise).any(), (gain < -noise).any())


def gains_and_noise(index: Index, curve: SimulatedCurve) -> tuple[Array, Array]:
    """For every two points, how much better the later one scores, and how much of that chance could make."""
    scores = index.sign * curve.scores[np.isfinite(curve.scores).all(axis=1)]
    points, trials = scores.shape
    if points < 2 or trials < 2:
        return np.zeros(0), np.zeros(0)
    mean, variance = scores.mean(axis=1), scores.var(axis=1, ddof=1) / trials
    earlier, later = np.triu_indices(points, 1)
    standard_errors = -stdtrit(trials - 1, FALSE_ALARM_RATE / (2 * len(earlier)))
    noise = standard_errors * np.sqrt(variance[earlier] + variance[later]) + 1e-12 * np.abs(mean).max()
    return mean[later] - mean[earlier], noise


def _status(rises: Any, falls: Any) -> Bias:
    if rises and falls:
        return Bias.mixed
    return Bias.NCinc if rises else Bias.NCdec if falls else Bias.NCneu
