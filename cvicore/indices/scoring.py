"""Scores of one candidate against one truth."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from cvicore.arguments import Chance, checked_chance
from cvicore.contingency import Number, PairCounts, Table
from cvicore.errors import InputError, TooLargeError
from cvicore.formatting import quoted
from cvicore.indices.base import Index
from cvicore.indices.baselines import adjusted_for
from cvicore.indices.registry import (
    COVER_INDICES,
    PARTITION_INDICES,
    SHARE_INDICES,
    ByIndex,
    IndexName,
    check_for_covers,
    get_index,
    select_indices,
)
from cvicore.labelings.arrays import paired_by_position
from cvicore.labelings.counting import count_labels
from cvicore.labelings.grids import count_columns
from cvicore.labelings.memberships import CoverTable, SoftTable
from cvicore.labels import Array

if TYPE_CHECKING:
    import pandas as pd

_MOST_CELLS_IN_A_STACK = 256


def score(
    truth: Any,
    candidate: Any,
    indices: IndexName | Iterable[IndexName] | None = None,
    *,
    chance: Chance = "shuffle",
    overlapping: bool | None = None,
    ignore: Any = None,
) -> dict[str, float]:
    """Score a clustering against the truth.

    Parameters
    ----------
    truth, candidate : list, array, Series, dict or list of sets
        One label for each object, of any hashable type; or ``{object: label}``; or one set of objects for
        each cluster. Labels are taken as they are: -1 is a label like any other, and a missing one is
        refused. Series, dicts and sets are matched by their objects, and the rest by position. Sets may
        overlap, and a matrix of fractions holds each object's shares in the clusters. Arrays of whole numbers
        that have one shape are label images.
    indices : str or list of str, optional
        Keys or symbols, in any letter case, or what `define_index` gave. By default every index that applies.
    chance : {"shuffle", "same_count", "any_partition"}
        What ARI and the AMIs subtract: the mean score of the candidate's shuffled labels, of any partition
        into as many clusters, or of any partition at all. The truth stays fixed.
    overlapping : bool, optional
        True reads a list of lists, or a matrix of 0 and 1, as clusters that may overlap. False reads such a
        matrix as an image. If you say neither, they are refused.
    ignore : label, optional
        A label of the truth, such as an image's background. Its objects are left out.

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
    chosen = None if indices is None else select_indices(indices, any_kind=True)
    # With indices for covers alone, a missing label means that the object is in no cluster.
    are_for_covers = all("covers" in index.kinds for index in chosen or ())
    needs_covers = are_for_covers and any("partitions" not in index.kinds for index in chosen or ())
    table = count_labels(truth, candidate, True, needs_covers, overlapping, ignore)
    return score_table(table, chosen, chance)


def score_each(
    truths: Any,
    candidates: Any,
    indices: IndexName | Iterable[IndexName] | None = None,
    *,
    ignore: Any = None,
) -> "pd.DataFrame":
    """Score each of many label images, or other labelings, against its own truth.

    Parameters
    ----------
    truths, candidates : list, array or dict
        The images in one order, or under the same names. In an array, the first axis counts the images.
    indices, ignore
        As for `score`.

    Returns
    -------
    DataFrame
        A row for each image, and a column under each index's key, so ARI's is ``"adjusted_rand"``. An image with
        fewer than two pixels to score gets NaN, with a warning.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.score_each([[1, 1, 2, 2], [1, 1, 1, 2]], [[5, 5, 6, 6], [5, 5, 6, 6]], "RI")["rand"].tolist()
    [1.0, 0.5]
    """
    import pandas as pd

    chosen = select_indices(indices)
    take_stacks = all(index.consumes is PairCounts and not index.definition for index in chosen)
    scores, empty = {}, []
    alike: dict[tuple[tuple[int, int], int], dict[Any, Array]] = {}
    for name, (truth, candidate) in _named_pairs(truths, candidates):
        try:
            columns = paired_by_position(truth, candidate)
            table = count_columns(*columns).without_class(ignore).table if len(columns[0]) else None
        except InputError as error:
            raise InputError(f"Image {name!r}: {error}") from error
        n = 0 if table is None else int(table.counts.sum())
        scores[name] = [math.nan] * len(chosen)
        if table is None or n < 2:
            empty.append(name)
        elif take_stacks and table.positions is None and table.counts.size <= _MOST_CELLS_IN_A_STACK:
            alike.setdefault((table.shape, n), {})[name] = table.counts
        else:
            scores[name] = list(score_table(table, None if indices is None else chosen).values())
    # Small tables of one shape and total are scored together, which saves a quarter of the time.
    for (shape, _), counts in alike.items():
        stack = Table(shape, np.stack(list(counts.values())))
        scores.update(
            zip(counts, np.transpose([index.evaluate(stack) for index in chosen]).tolist(), strict=True)
        )
    if empty:
        warnings.warn(
            f"With fewer than two pixels to score, these get NaN: {quoted(map(str, empty))}.",
            stacklevel=2,
        )
    return pd.DataFrame(list(scores.values()), list(scores), [index.key for index in chosen], float)


def _named_pairs(truths: Any, candidates: Any) -> Iterator[tuple[Any, tuple[Any, Any]]]:
    if isinstance(truths, Mapping) != isinstance(candidates, Mapping):
        raise InputError("Give both the truths and the candidates as dicts, or neither.")
    if isinstance(truths, Mapping):
        if truths.keys() != candidates.keys():
            raise InputError(
                f"Only one of the two dicts has {quoted(sorted(map(str, truths.keys() ^ candidates.keys())))}."
            )
        yield from ((name, (truth, candidates[name])) for name, truth in truths.items())
        return
    for position, pair in enumerate(zip_longest(truths, candidates)):
        if pair[0] is None or pair[1] is None:
            fewer = "truths" if pair[0] is None else "candidates"
            raise InputError(f"Give as many truths as candidates. There are only {position:,} {fewer}.")
        yield position, pair


def score_table(table: Table, named: Sequence[Index] | None, chance: Chance = "shuffle") -> dict[str, float]:
    """With no `named` indices, under all that apply."""
    chance, scores = checked_chance(chance), ByIndex()
    if named is not None:
        chosen, table.thorough = named, True
    elif isinstance(table, CoverTable):
        chosen = list(COVER_INDICES.values())
    else:
        chosen = list(PARTITION_INDICES.values())
    if isinstance(table, CoverTable):
        check_for_covers(chosen)
    if chance != "shuffle" and any("partitions" not in index.kinds for index in chosen):
        raise only_shuffled()
    if isinstance(table, SoftTable) and named is None:
        chosen = [*chosen, *SHARE_INDICES.values()]
    for index in chosen:
        value = unless_too_slow(partial(adjusted_for(chance, index).evaluate, table))
        if isinstance(value, Skipped):
            warnings.warn(f"{index.key} was not computed: {value.reason}.", stacklevel=3)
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
    index: IndexName

    @property
    def __name__(self) -> str:
        return self.key

    def __call__(self, truth: Any, candidate: Any) -> float:
        return score(truth, candidate, self.index)[self.key]


def metric(index: IndexName) -> _Metric:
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
    return _Metric(get_index(index, any_kind=True).key, index)
