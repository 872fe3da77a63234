"""How far the mean of a setting's runs would move with other seeds."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cvicore.evaluation.ranking import Pick
from cvicore.evaluation.scores import Scores, mean, spread

_MOST_BORROWED_FREEDOM = 3


class Variance(NamedTuple):
    variance: float
    freedom: int
    """The degrees of freedom with which it is known."""


def variances_over_seeds(scores: Scores, picks: Mapping[str, Pick], key: str) -> dict[str, Variance]:
    """For the mean of each entrant's runs."""
    by_method: dict[str, dict[str, Variance]] = {}
    for name, pick in picks.items():
        method = pick.setting[0]
        by_method.setdefault(method, {})[name] = _between_runs(scores.of(pick.runs, key))
    of_means = {}
    for settings in by_method.values():
        repeated = {name: between for name, between in settings.items() if between.freedom}
        for name, own in settings.items():
            pooled = _pooled(own, [between for other, between in repeated.items() if other != name])
            runs = own.freedom + 1
            of_means[name] = Variance(pooled.variance / runs, max(pooled.freedom, 1))
    return of_means


def _between_runs(values: Sequence[float]) -> Variance:
    finite = [value for value in values if math.isfinite(value)]
    if len(finite) < 2:
        return Variance(0.0, 0)
    return Variance(spread(finite) ** 2, len(finite) - 1)


def _pooled(own: Variance, others: Sequence[Variance]) -> Variance:
    """Two or three runs can agree by luck, so the method's other settings count for a few runs more.

    They never lower the variance, since one setting may well be less steady than the rest.
    """
    borrowed = min(sum(other.freedom for other in others), _MOST_BORROWED_FREEDOM)
    if not borrowed:
        return own
    freedom = own.freedom + borrowed
    pooled = (own.freedom * own.variance + borrowed * mean(other.variance for other in others)) / freedom
    return Variance(max(own.variance, pooled), freedom)
