"""The shape of a ground truth, and the threshold past which it flips the Rand index."""

import math
from typing import Any

import numpy as np

from cvicore.arguments import as_list, whole_number, whole_numbers
from cvicore.errors import InputError
from cvicore.labels import Array

P_STAR_LIMIT = 1 / math.sqrt(2)
NEUTRAL_WITHIN = 1e-9
DEFAULT_OBJECTS = 100_000


def p_star(r: Any) -> Any:
    """The share of the first class at which the Rand index stops favouring more clusters.

    The other ``r - 1`` classes share the rest evenly. Above p* the index favours fewer clusters.
    With two classes it does so on both sides of p* = 1/2.

    Parameters
    ----------
    r : int or array of int
        The number of true classes, two or more.

    Examples
    --------
    >>> import cvicore
    >>> round(cvicore.p_star(5), 6)
    0.689898
    """
    classes = whole_numbers(r, "The number of classes r", at_least=2).astype(float)
    threshold = (2 + np.sqrt(2 * (classes - 1) * (classes - 2))) / (2 * classes)
    return threshold if np.ndim(r) else float(threshold[0])


def balanced_shares(r: int) -> Array:
    return np.full(r, 1 / r)


def skewed_shares(p1: float, r: int) -> Array:
    """One class of share p1, and the rest shared evenly."""
    return np.array([p1, *[(1 - p1) / (r - 1)] * (r - 1)])


def is_skewed_form(shares: Array) -> bool:
    """Whether all classes but the first are equal."""
    return bool((shares[1:] == shares[-1]).all())


def concentration(shares: Array) -> float:
    """q, the chance that two random objects share a class. Within 1e-9 of one half it is one half."""
    q = float(shares @ shares)
    return 0.5 if abs(q - 0.5) <= NEUTRAL_WITHIN else q


def quadratic_entropy(shares: Array) -> float:
    """H2, which is above 1 exactly when q is below one half."""
    return 2 * (1 - concentration(shares))


def whole_sizes(shares: Array, n: int) -> Array:
    """Class sizes that sum to n, rounded by largest remainder."""
    exact = shares * n
    sizes = np.floor(exact).astype(np.int64)
    sizes[np.argsort(sizes - exact, kind="stable")[: n - sizes.sum()]] += 1
    return sizes


def checked_classes(proportions: Any) -> tuple[Array, int | None]:
    """The shares of the classes and, if they were given by their sizes, the number of objects."""
    listed = proportions if hasattr(proportions, "__array__") else as_list(proportions, "The list of shares")
    try:
        amounts = np.asarray(listed, dtype=float)
    except (TypeError, ValueError):
        amounts = np.empty(0)
    if amounts.ndim != 1 or not amounts.size or not np.isfinite(amounts).all() or amounts.min() < 0:
        raise InputError(
            "Give the truth as a list of numbers: class sizes, such as [160, 40], or shares from 0 to 1."
        )
    total = amounts.sum()
    are_sizes = total > 1 and not (amounts % 1).any()
    if not are_sizes and abs(total - 1) > 1e-6:
        raise InputError(f"The class shares sum to {total:.7g}, not 1. Divide each by their sum.")
    return amounts[amounts > 0] / total, int(total) if are_sizes else None


def checked_truth(proportions: Any, n: int | None) -> tuple[Array, int]:
    """The shares of the classes, and the number of objects."""
    shares, total = checked_classes(proportions)
    if n is None:
        return shares, total or DEFAULT_OBJECTS
    n = whole_number(n, "The number of objects n", at_least=2)
    if total not in (None, n):
        raise InputError(f"The class sizes sum to {total:,}, but n is {n:,}. Leave out n, or give shares.")
    return shares, n


def checked_setting(proportions: Any, clusters: Any, n: int | None) -> tuple[Array, Array, int]:
    """The shares, the numbers of clusters and the number of objects that every curve takes."""
    shares, n = checked_truth(proportions, n)
    counts = whole_numbers(clusters, "Numbers of clusters", at_least=1)
    if counts.max() > n:
        raise InputError(
            f"{n:,} objects cannot fill {counts.max():,} clusters. Raise n, or ask for fewer clusters."
        )
    return shares, counts, n
