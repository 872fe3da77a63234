"""The shapes in which users hold a clustering, and those that only look like one."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.labels import COLLECTIONS, as_column, not_labels


@dataclass(frozen=True, eq=False)
class Given:
    """Labels that can be read by position and, if the shape names its objects, their ids."""

    labels: Any
    ids: pd.Index | None = None
    ordered: bool = True
    """Whether the user can tell which object is at each position."""


def as_given(labels: Any, role: str) -> Given:
    """From a sequence or Series of labels, `{object: label}`, or sets of objects. No list is read through."""
    if isinstance(labels, Mapping):
        labels = pd.Series(np.fromiter(labels.values(), object), _ids(labels), dtype=object)
        # With keys such as 2, 0, 1, position 0 could be the first key or the key 0.
        shuffled = set(labels.index) == set(range(len(labels))) and not counts_rows(labels.index)
        given = Given(labels.to_numpy(), labels.index, not shuffled)
    elif isinstance(labels, list | tuple):
        given = Given(labels)
    else:
        ids = labels.index if isinstance(labels, pd.Series) else None
        of_sets = isinstance(labels, Set) and all(isinstance(each, Set) for each in labels)
        given = Given(as_column(list(labels) if of_sets else labels, role), ids)
    last = next(reversed(given.labels), None)
    # Frozen sets can be labels too, and then they repeat.
    if isinstance(last, Set) and not _are_repeated_labels(given.labels):
        if given.ids is None and all(isinstance(each, Set) for each in given.labels):
            return _from_clusters(given.labels, role)
        raise not_labels(role)
    if isinstance(last, COLLECTIONS):
        raise not_labels(role)
    return given


def counts_rows(ids: pd.Index) -> bool:
    return ids.equals(pd.RangeIndex(len(ids)))


def _ids(objects: Any) -> pd.Index:
    return pd.Index(np.fromiter(objects, object), object, tupleize_cols=False)


def _are_repeated_labels(values: Any) -> bool:
    if not all(isinstance(each, frozenset) for each in values):
        return False
    distinct = set(values)
    return len(distinct) < len(values) and sum(map(len, distinct)) == len(frozenset().union(*distinct))


def _from_clusters(clusters: Any, role: str) -> Given:
    cluster_of: dict[Any, int] = {}
    for number, members in enumerate(clusters):
        for member in members:
            if cluster_of.setdefault(member, number) != number:
                raise InputError(
                    f"The {role} is a list of overlapping sets: {member!r} is in sets {cluster_of[member]} and "
                    f"{number}. These indices are for partitions. Keep each object in one set only."
                )
    # The order within a set changes from run to run, and a seeded result must not.
    numbered = cluster_of.keys() == set(range(len(cluster_of)))
    objects = range(len(cluster_of)) if numbered else sorted(cluster_of, key=repr)
    return Given(np.array([cluster_of[each] for each in objects], np.int64), _ids(objects), numbered)


def several(candidates: Any) -> dict[Any, Any]:
    """One labeling or many, each under its name or number."""
    if isinstance(candidates, np.ndarray) and candidates.ndim == 2:
        # There are more objects than candidates, whichever way the array lies.
        columns = candidates.T if len(candidates) > candidates.shape[1] else candidates
        return dict(enumerate(refuse_memberships(columns.T).T))
    if isinstance(candidates, pd.DataFrame):
        return dict(candidates.items())
    if isinstance(candidates, Mapping) and all(
        isinstance(v, Iterable) and not isinstance(v, str) for v in candidates.values()
    ):
        return dict(candidates)
    first: Any = candidates[0] if isinstance(candidates, list | tuple) and candidates else None
    # A tuple is a label, and a set is a cluster.
    if isinstance(first, list | range | Mapping) or (not isinstance(first, tuple) and np.ndim(first) > 0):
        return dict(enumerate(candidates))
    return {0: candidates}


def refuse_memberships(matrix: Any) -> Any:
    """A matrix with a row for each object, unless each row shares one object out among the columns."""
    shares = matrix.dtype.kind in "biuf" and matrix.shape[1] > 2 and (matrix[:1000] >= 0).all()
    if shares and np.allclose(matrix[:1000].sum(axis=1), 1):
        raise InputError(
            f"This {matrix.shape[0]:,} × {matrix.shape[1]:,} array is a membership matrix, with a column for each "
            "cluster. Give one label for each object, such as matrix.argmax(axis=1)."
        )
    return matrix
