"""Scores of one candidate against one truth."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cvicore.arguments import Chance, checked_chance
from cvicore.contingency import Number
from cvicore.errors import InputError, TooLargeError
from cvicore.indices.baselines import adjusted_for
from cvicore.indices.registry import (
    INDICES,
    OF_OVERLAPS,
    OF_SHARES,
    ByIndex,
    check_for_overlaps,
    get_index,
    needs_sets,
    select_indices,
)
from cvicore.labelings.counting import count_labels
from cvicore.labelings.memberships import CoverTable, SoftTable


def score(
    truth: Any,
    candidate: Any,
    indices: str | Iterable[str] | None = None,
    *,
    chance: Chance = "shuffle",
    overlapping: bool = False,
) -> dict[str, float]:
    """Score a clustering against the truth.

    Parameters
    ----------
    truth, candidate : list, array, Series, dict or list of sets
        One label for each object, of any hashable type; or ``{object: label}``; or one set of objects for
        each cluster. Labels are taken as they are: -1 is a label like any other, and a missing one is
        refused. Series, dicts and sets are matched by their objects, and the rest by position. Sets may
        overlap, and a matrix with a row for each object holds its shares in the clusters.
    indices : str or list of str, optional
        Keys or symbols, in any letter case. By default every index that applies.
    chance : {"shuffle", "same_count", "any_partition"}
        What ARI and the AMIs subtract: the mean score of the candidate's shuffled labels, of any partition
        into as many clusters, or of any partition at all. The truth stays fixed.
    overlapping : bool
        Read a list of lists, or a matrix of 0 and 1, as clusters that may overlap. Without it they are refused,
        since they could as well be batches of labels or an image.

    Returns
    -------
    dict
        The score under each index's key. A formula that comes to 0/0 gives NaN. So does an index
        that would take too long, with a warning that says why.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.score(["a", "a", "b", "b"], [0, 0, 1, 2], ["ARI", "jaccard"])
    {'adjusted_rand': 0.5714285714285714, 'jaccard': 0.5}
    >>> round(cvicore.score(list("aaaaabbbbccc"), list("000011112233"), "ARI", chance="any_partition")["ARI"], 3)
    0.447
    """
    chance, scores = checked_chance(chance), ByIndex()
    keys = [index.key for index in select_indices(indices, any_kind=True)]
    table = count_labels(
        truth,
        candidate,
        memberships=True,
        as_sets=needs_sets(keys) and {*keys} <= {*OF_OVERLAPS},
        overlapping=overlapping,
    )
    if isinstance(table, CoverTable):
        keys = list(OF_OVERLAPS) if indices is None else keys
        check_for_overlaps(keys)
    elif isinstance(table, SoftTable) and indices is None:
        keys += OF_SHARES
    if chance != "shuffle" and (needs_sets(keys) or (indices is not None and {*keys} & {*OF_SHARES})):
        raise only_shuffled()
    table = replace(table, thorough=indices is not None)
    for index in (adjusted_for(chance, INDICES[key]) for key in keys):
        if isinstance(value := unless_too_slow(partial(index.evaluate, table)), Skipped):
            warnings.warn(f"{index.key} was not computed: {value.reason}.", stacklevel=2)
        scores[index.key] = float(value)
    return scores


def only_shuffled() -> InputError:
    return InputError(
        "Overlapping and soft indices are measured against a shuffle, and no random partition.",
        "Correct {chance}.",
    )


class Skipped(float):
    """NaN, for a number that would have taken too long."""

    reason: str

    def __new__(cls, reason: str) -> "Skipped":
        skipped = super().__new__(cls, math.nan)
        skipped.reason = reason
        return skipped


def unless_too_slow(compute: Callable[[], Number]) -> Number:
    try:
        return compute()
    except TooLargeError as error:
        return Skipped(str(error))


@dataclass(frozen=True)
class _Metric:
    """A class and not a closure, so that parallel searches can pickle it."""

    key: str

    @property
    def __name__(self) -> str:
        return self.key

    def __call__(self, truth: Any, candidate: Any) -> float:
        return score(truth, candidate, self.key)[self.key]


def metric(index: str) -> _Metric:
    """One index as a function of ``(truth, candidate)``, as scikit-learn's ``make_scorer`` takes it.

    Parameters
    ----------
    index : str
        A key or symbol. For an index where smaller is better, give ``make_scorer`` the argument
        ``greater_is_better=False``.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.metric("purity")(["a", "a", "b", "b"], [0, 0, 0, 1])
    0.75
    """
    return _Metric(get_index(index, any_kind=True).key)
