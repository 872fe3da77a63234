"""The shapes in which users hold a clustering."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.labelings.memberships import (
    as_shares,
    is_crisp,
    labels_of_lists,
    largest_shares,
    overlaps,
    rounding_tolerance,
    set_labels,
)
from cvicore.labels import COLLECTIONS, Array, Labeling, as_column, not_labels

_LOOKED_AT = 20
_LONGEST_KEY = 7


@dataclass(frozen=True, eq=False)
class Given:
    """Labels that can be read by position and, if the shape names its objects, their ids."""

    labels: Any
    ids: pd.Index | None = None
    ordered: bool = True
    """Whether the user can tell which object is at each position."""
    shares: Array | None = None
    """If it is soft. Its labels are then the largest."""
    overlapping: bool = False
    omits_uncovered: bool = False
    """Whether its shape need not mention an object that is in no cluster."""


def as_given(labels: Any, role: str, overlapping: bool = False) -> Given:
    """From labels, sets of labels or shares, in a sequence, a Series or `{object: …}`; or from sets of objects.

    The type says which. Lists of lists, and 0 and 1 in a matrix, are read only if the user says `overlapping`.
    """
    if isinstance(labels, pd.DataFrame) and labels.shape[1] > 1:
        return replace(_from_matrix(labels, labels.columns, role, overlapping), ids=labels.index)
    if len(getattr(labels, "shape", ())) == 2 and labels.shape[1] > 1:
        return _from_matrix(labels, range(labels.shape[1]), role, overlapping)
    if is_mapping := isinstance(labels, Mapping):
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
    if given.ids is None and _are_long_tuples(given.labels):
        raise InputError(
            f"The {role} holds long tuples, which could be batches of labels or clusters. Join batches into one "
            "array, as with numpy.concatenate. For clusters, give sets. If each is one label, give them in a Series."
        )
    if not _holds_collections(given.labels):
        return given
    if _are_rows_of_a_matrix(given.labels):
        matrix = _from_matrix(np.array(list(given.labels)), range(len(given.labels[0])), role, overlapping)
        return replace(matrix, ids=given.ids, ordered=given.ordered)
    if any(isinstance(entry, dict) for entry in given.labels):
        raise not_labels(role)
    if not overlapping and _may_be_batches(given):
        raise InputError(
            f"The {role} is a collection of lists or arrays, which could be batches of labels, clusters, or each "
            "object's clusters. Join batches into one array, as with numpy.concatenate. For clusters, give sets, or "
            "say overlapping=True."
        )
    if given.ids is None and _are_clusters(given.labels):
        return _from_clusters(given.labels, np.arange(len(given.labels)))
    if is_mapping and _are_collections(given.labels) and len(set().union(*given.labels)) > len(labels):
        return _from_clusters(given.labels, labels.index.to_numpy())
    texts = labels_of_lists(given.labels)
    return replace(given, labels=texts, overlapping=overlaps(texts), omits_uncovered=is_mapping)


def _holds_collections(values: Any) -> bool:
    """Going by the last few, so that no list of labels is read through. Frozen sets can be labels too."""
    if getattr(values, "dtype", np.dtype(object)).kind != "O":
        return False
    last = islice(reversed(values), _LOOKED_AT)
    return any(isinstance(entry, (*COLLECTIONS, Set)) for entry in last) and not _are_repeated_labels(values)


def _are_long_tuples(values: Any) -> bool:
    """A tuple is a label, such as (donor, cell type). But those are short, or else they repeat."""
    last = islice(reversed(values), _LOOKED_AT) if isinstance(values, list | tuple) else ()
    if not any(isinstance(entry, tuple) and len(entry) > _LONGEST_KEY for entry in last):
        return False
    return len(set(map(repr, values))) > 0.9 * len(values)


def _may_be_batches(given: Given) -> bool:
    """Under an id or a cluster's name, a list stands for a set, as long as it repeats no entry."""
    lists = [entry for entry in given.labels if isinstance(entry, list | np.ndarray)]
    if given.ids is None:
        return bool(lists)
    return any(len(set(np.ravel(np.asarray(entry, object)))) < len(entry) for entry in lists)


def _are_rows_of_a_matrix(rows: Any) -> bool:
    """A list of clusters or of labels repeats no member, and holds no fractions."""
    if not all(isinstance(row, list | np.ndarray) and len(row) == len(rows[0]) > 1 for row in rows):
        return False
    first = np.array(list(rows[:1000]), object).ravel()
    if not all(isinstance(value, Real | np.bool_) for value in first):
        return False
    return {*first} <= {0, 1} or any(value % 1 for value in first)


def _are_collections(entries: Any) -> bool:
    return all(isinstance(entry, (*COLLECTIONS, Set)) for entry in entries)


def _are_clusters(lists: Any) -> bool:
    """Or else each is one object's labels. Those repeat, and are fewer than the objects."""
    if not _are_collections(lists):
        return False
    distinct = {*map(frozenset, lists)}
    return len(distinct) == len(lists) or len(frozenset().union(*distinct)) >= len(lists)


def _from_matrix(matrix: Any, names: Any, role: str, overlapping: bool) -> Given:
    """With a row for each object and a column for each cluster."""
    clusters = np.array([*map(str, names)], object)
    if hasattr(matrix, "tocoo") and np.isin(matrix.tocoo().data, (0, 1)).all():
        return _from_ones(matrix, clusters, role, overlapping)
    try:
        numbers = np.asarray(matrix.toarray() if hasattr(matrix, "tocoo") else matrix, float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The {role} has shape {matrix.shape}. Give one label for each object, or its shares in the clusters."
        ) from error
    if is_crisp(numbers):
        return _from_ones(numbers, clusters, role, overlapping)
    if len(numbers) < numbers.shape[1] and np.allclose(numbers.sum(axis=0), 1):
        raise InputError(f"The {role} has a column for each object. Transpose it, with .T.")
    shares = as_shares(numbers, f"the {role}", rounding_tolerance(numbers))
    return Given(pd.Categorical.from_codes(largest_shares(shares), clusters), shares=shares)


def _from_ones(matrix: Any, clusters: Array, role: str, overlapping: bool) -> Given:
    """One 1 in each row is a partition, as certain shares are."""
    rows, columns = matrix.nonzero()
    count = matrix.shape[0]
    if not overlapping and (np.bincount(rows, minlength=count) != 1).any():
        raise InputError(
            f"The {role} is a matrix of 0 and 1, which could be an image or a row of memberships for each object. "
            "For images, say overlapping=False, and for memberships overlapping=True."
        )
    return _from_memberships((rows, columns), clusters, count)


def _from_memberships(places: tuple[Array, ...], clusters: Array, count: int) -> Given:
    objects, codes = places
    texts = set_labels(objects, Labeling(codes, clusters), count)
    return Given(texts, overlapping=overlaps(texts))


def counts_rows(ids: pd.Index) -> bool:
    return ids.equals(pd.RangeIndex(len(ids)))


def _ids(objects: Any) -> pd.Index:
    return pd.Index(np.fromiter(objects, object), object, tupleize_cols=False)


def _are_repeated_labels(values: Any) -> bool:
    if not all(isinstance(each, frozenset) for each in values):
        return False
    distinct = set(values)
    return len(distinct) < len(values) and sum(map(len, distinct)) == len(frozenset().union(*distinct))


def _from_clusters(clusters: Any, names: Array) -> Given:
    members = [member for cluster in clusters for member in cluster]
    distinct = set(members)
    # The order within a set changes from run to run, and a seeded result must not.
    numbered = distinct.issuperset(range(len(distinct)))
    ids = _ids(range(len(distinct)) if numbered else sorted(distinct, key=repr))
    objects = np.fromiter(members, np.intp) if numbered else ids.get_indexer(_ids(members))
    codes = np.arange(len(clusters)).repeat([*map(len, clusters)])
    if len(members) == len(ids):
        return Given(names[codes[objects.argsort()]], ids, numbered, omits_uncovered=True)
    given = _from_memberships((objects, codes), names, len(ids))
    return replace(given, ids=ids, ordered=numbered, omits_uncovered=True)


def over_positions(given: Given, count: int) -> Given:
    """Clusters of the objects 0, 1, 2 and so on, with a place for those of so many that are in none."""
    if given.ids is None or len(given.ids) == count or not given.ids.isin(range(count)).all():
        return given
    labels = np.full(count, None)
    labels[given.ids.to_numpy(np.intp)] = given.labels
    return replace(given, labels=labels, ids=_ids(range(count)), ordered=True)


def several(candidates: Any) -> dict[Any, Any]:
    """One labeling or many, each under its name or number."""
    if isinstance(candidates, np.ndarray) and candidates.ndim == 2:
        # There are more objects than candidates, whichever way the array lies.
        columns = candidates.T if len(candidates) > candidates.shape[1] else candidates
        return dict(enumerate(_refuse_memberships(columns.T).T))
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


def _refuse_memberships(matrix: Any) -> Any:
    """A matrix with a row for each object, unless each row shares one object out among the columns."""
    shares = matrix.dtype.kind in "biuf" and matrix.shape[1] > 2 and (matrix[:1000] >= 0).all()
    if shares and np.allclose(matrix[:1000].sum(axis=1), 1):
        raise InputError(
            f"This {matrix.shape[0]:,} × {matrix.shape[1]:,} array is a membership matrix, with a column for each "
            "cluster. Give one label for each object, such as matrix.argmax(axis=1)."
        )
    return matrix
