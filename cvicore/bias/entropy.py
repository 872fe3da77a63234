"""Havrda–Charvát entropy, its distance VI_β, and the truths on which that distance flips."""

import math
from collections.abc import Callable
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import entr

from cvicore.bias.status import Bias, status_from_excess
from cvicore.bias.truths import NEUTRAL_WITHIN, checked_classes
from cvicore.errors import InputError
from cvicore.labelings.counting import count_labels
from cvicore.labels import Array


def havrda_charvat_entropy(proportions: Any, beta: float = 2) -> float:
    """The generalised entropy H_β = (1 − Σp^β) / (1 − 2^(1−β)) of a partition.

    Parameters
    ----------
    proportions : list of float
        The shares of the classes, summing to 1.
    beta : float
        Above 0. At 1 this is Shannon's entropy in bits. At 2 it is the quadratic entropy, and the
        Rand index favours more clusters exactly when that is above 1.

    Examples
    --------
    >>> import cvicore
    >>> round(cvicore.havrda_charvat_entropy([0.8, 0.05, 0.05, 0.05, 0.05]), 6)
    0.7
    >>> cvicore.havrda_charvat_entropy([0.25] * 4, beta=1)
    2.0
    """
    return float(entropy_of(checked_classes(proportions)[0], _checked_beta(beta)))


def vi_beta(truth: Any, candidate: Any, beta: float = 2) -> float:
    """The variation of information built on H_β: 2 H_β(U, V) − H_β(U) − H_β(V). Smaller is better.

    Parameters
    ----------
    truth, candidate : list, array, Series or categorical
        One label for each object, as for `score`.
    beta : float
        Above 0. At 1 this is the usual VI in bits, where `score` gives nats. At 2 it is
        2 (N − 1) / N × (1 − Rand index).

    Examples
    --------
    >>> import cvicore
    >>> round(cvicore.vi_beta(["a", "a", "b", "b"], [0, 0, 1, 2]), 6)
    0.25
    """
    beta, table = _checked_beta(beta), count_labels(truth, candidate)
    if table.identical:
        return 0.0
    joint, classes, clusters = (
        float(entropy_of(sizes / table.n, beta))
        for sizes in (table.counts, table.class_sizes, table.cluster_sizes)
    )
    return max(2 * joint - classes - clusters, 0.0)


def power_sum(shares: Array, beta: float) -> Any:
    """Σp^β over the last axis."""
    return (shares**beta).sum(axis=-1)


def vi_beta_status(shares: Array, beta: float) -> Bias:
    """For independent candidates VI_β = H_β(U) + (2Σp^β − 1) H_β(V), and H_β(V) grows with c."""
    return status_from_excess(power_sum(shares, beta) - 0.5)


def increasing_range(classes: Array, beta: float) -> tuple[Array, Array]:
    """For each r, the ends of the range of p1 in which VI_β favours more clusters. NaN if there is none."""

    def of_skewed(p1: Array) -> Array:
        return p1**beta + (classes - 1) * ((1 - p1) / (classes - 1)) ** beta

    balanced = 1 / classes
    exists = of_skewed(balanced) <= 0.5 + NEUTRAL_WITHIN
    low, high = (_last_below_half(of_skewed, balanced, np.full(len(classes), end)) for end in (0.0, 1.0))
    return np.where(exists, low, np.nan), np.where(exists, high, np.nan)


@lru_cache(maxsize=4096)
def flipping_shares(classes: int, beta: float) -> tuple[float, ...]:
    """The shares of the first class, in order, at which VI_β changes sides when the rest are even."""
    (low,), (high,) = increasing_range(np.array([classes]), beta)
    if vi_beta_status(np.full(classes, 1 / classes), beta) is not Bias.NCinc:
        return ()  # Σp^β is least for even classes, and at most touches one half.
    return tuple(float(share) for share in (low, high) if share > 1e-6)


def increasing_outline(beta: float, rest: float = 1, points_a_side: int = 24) -> Array:
    """Truths of three parts, in rows, around the region where VI_β favours more clusters, if any.

    The third part may hold many classes, whose shares of it have Σp^β = `rest`.
    """
    along, weights = np.linspace(0, 1, points_a_side + 1), np.array([1, 1, rest])
    side = np.stack([1 - along, along, 0 * along], axis=1)
    rim = np.concatenate([np.roll(side, turn, axis=1) for turn in range(3)])
    if beta <= 1:
        return rim[:0]
    # The truth with the least Σp^β, drawn a little inward so that the rays from it spread.
    lowest = (rest / weights) ** (1 / (beta - 1))
    lowest /= lowest.sum()
    inside = [
        each for each in (0.5 * lowest + 0.5 / 3, lowest) if each**beta @ weights < 0.5 - NEUTRAL_WITHIN
    ]
    if not inside:
        return rim[:0]
    return _last_below_half(
        lambda shares: (shares**beta @ weights)[:, None], np.tile(inside[0], (len(rim), 1)), rim
    )


def _last_below_half(total: Callable[[Array], Array], inside: Array, outside: Array) -> Array:
    """Bisect. Σp^β is convex for β > 1, so on the way out from balance it crosses one half at most once."""
    for _ in range(40):
        middle = (inside + outside) / 2
        below = total(middle) < 0.5
        inside, outside = np.where(below, middle, inside), np.where(below, outside, middle)
    return inside


def entropy_of(shares: Array, beta: float, copies: Any = 1) -> Any:
    """Over the last axis, where each share stands for `copies` classes. An empty class adds nothing."""
    if beta == 1:
        return (entr(shares) * copies).sum(axis=-1) / math.log(2)
    # expm1 keeps the digits that 1 − Σp^β would lose near β = 1.
    terms = shares * copies * np.expm1((beta - 1) * np.log(shares + (shares == 0)))
    return np.abs(terms.sum(axis=-1) / math.expm1((1 - beta) * math.log(2)))


def _checked_beta(beta: Any) -> float:
    if not isinstance(beta, Real) or not 0 < float(beta) < math.inf:
        raise InputError(f"beta must be a number above 0, not {beta!r}. Use 2 for the quadratic entropy.")
    return float(beta)
