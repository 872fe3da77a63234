"""In overlapping clusterings, how many others share so many classes and clusters with an object.

Each cell of the table is counted in the cheapest of three ways:

- With few memberships, from the objects that hold each subset of them, by inclusion and exclusion.
- With many, in small clusters, against the cells that it meets.
- With many, where it meets a good part of all cells anyway, against every cell.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from cvicore.errors import TooLargeError
from cvicore.labelings.memberships import CoverTable
from cvicore.labels import Array

MOST_STEPS = 300_000_000
"""A step is the time that it takes to meet one cell through one class or cluster."""
_STEPS_OF_A_SUBSET = 4
_STEPS_OF_A_DENSE_ENTRY = 0.08
_MEMBERSHIPS_IN_A_DENSE_ENTRY = 32
"""So many are multiplied in the time that one entry of the product is counted."""
_MOST_LISTED = 12
_ENTRIES_AT_ONCE = 3_000_000
_ENTRIES_IN_CACHE = 40_000


class Partners(NamedTuple):
    """For an object of each cell, sums over the objects that share u classes and v clusters with it, itself too."""

    by_classes: Any
    """How many have each u, as a sparse matrix with a row for each cell."""
    by_clusters: Any
    """How many have each v."""
    differing: Array
    """How many have a u other than their v."""
    right_of_classes: Array
    """The sum of min(u, v) / u."""
    right_of_clusters: Array
    """The sum of min(u, v) / v."""


class _Entries(NamedTuple):
    """An object of this `cell` shares `u` classes and `v` clusters, not both 0, with so many `objects`."""

    cell: Array
    u: Array
    v: Array
    objects: Array


def partners(table: CoverTable) -> Partners:
    from scipy.sparse import hstack

    classes, clusters = table.members
    members = hstack([classes, clusters], format="csr").sorted_indices()
    class_count = classes.shape[1]
    lengths = np.diff(members.indptr)
    meetings = members @ np.bincount(members.indices, minlength=members.shape[1])
    subsets = np.where(
        lengths <= _MOST_LISTED, _STEPS_OF_A_SUBSET * 2.0 ** lengths.clip(0, _MOST_LISTED), np.inf
    )
    outcomes = (np.diff(classes.indptr) + 1.0) * (np.diff(clusters.indptr) + 1.0)
    dense_entries = len(lengths) + members.nnz / _MEMBERSHIPS_IN_A_DENSE_ENTRY + outcomes
    costs = np.array([meetings, subsets, _STEPS_OF_A_DENSE_ENTRY * dense_entries])
    steps = costs.min(axis=0).sum()
    if steps > MOST_STEPS:
        raise TooLargeError(
            f"so many objects are in so many clusters that counting their pairs takes {steps:,.0f} steps, past the "
            f"limit of {MOST_STEPS:,}"
        )
    cheapest = costs.argmin(axis=0)
    sparse, light, dense = (np.flatnonzero(cheapest == way) for way in range(len(costs)))
    # Subsets count the light cells among themselves, so the other two ways tell them of the rest.
    parts = chain(
        _by_subsets(members[light], class_count, light, table.counts[light]),
        _by_meeting(members, class_count, _batches(sparse, meetings[sparse]), light, table.counts),
        _against_each(members, class_count, dense, np.arange(len(lengths)), table.counts),
        _against_each(members, class_count, light, dense, table.counts),
    )
    return _summed(parts, table, int(lengths.max()) + 1)


def _summed(parts: Iterable[_Entries], table: CoverTable, width: int) -> Partners:
    """Part by part, since a cell may have an entry for every combination of u and v."""
    from scipy.sparse import coo_array

    cells = np.arange(len(table.counts))
    differing, right_of_classes, right_of_clusters = np.zeros((3, len(cells)))
    by_classes = []
    by_clusters = []
    for cell, u, v, objects in parts:
        right = objects * np.minimum(u, v)
        np.add.at(differing, cell, objects * (u != v))
        np.add.at(right_of_classes, cell, right / np.maximum(u, 1))
        np.add.at(right_of_clusters, cell, right / np.maximum(v, 1))
        by_classes.append(_added_up(cell, u, objects))
        by_clusters.append(_added_up(cell, v, objects))

    def with_strangers(tallies: list[tuple[Array, Array, Array]]) -> Any:
        """Whoever is in no entry shares nothing."""
        everyone = cells, np.zeros_like(cells), np.full(len(cells), float(table.n))
        met = [(cell, np.zeros_like(cell), -objects) for cell, _, objects in tallies]
        cell, shared, objects = map(np.concatenate, zip(everyone, *met, *tallies, strict=True))
        return coo_array((objects, (cell, shared)), shape=(len(cells), width)).tocsr()

    return Partners(
        with_strangers(by_classes),
        with_strangers(by_clusters),
        differing,
        right_of_classes,
        right_of_clusters,
    )


def _added_up(cell: Array, shared: Array, objects: Array) -> tuple[Array, Array, Array]:
    """With one entry for each cell and value of `shared`."""
    import pandas as pd

    size = int(shared.max(initial=0)) + 1
    places, keys = pd.factorize(cell.astype(np.int64) * size + shared)
    return keys // size, keys % size, np.bincount(places, objects)


def _batches(cells: Array, entries: Array) -> list[Array]:
    if not len(cells):
        return []
    return np.split(cells, np.flatnonzero(np.diff(entries.cumsum() // _ENTRIES_AT_ONCE)) + 1)


def _by_meeting(
    members: Any, class_count: int, batches: list[Array], light: Array, counts: Array
) -> Iterator[_Entries]:
    """These cells against all that they meet, and the light ones among those against them."""
    is_light = np.zeros(len(counts), bool)
    is_light[light] = True
    width = int(np.diff(members.indptr).max()) + 1
    # One product gives both numbers, as u × width + v.
    weighted = members.T.tocsr()
    weighted.data[: weighted.indptr[class_count]] = width
    for batch in batches:
        met = (members[batch] @ weighted).tocoo()
        own = batch[met.row]
        back = is_light[met.col]
        cell, shared, objects = _added_up(
            np.append(own, met.col[back]),
            np.append(met.data, met.data[back]),
            counts[np.append(met.col, own[back])],
        )
        yield _Entries(cell, shared // width, shared % width, objects)


def _against_each(
    members: Any, class_count: int, cells: Array, others: Array, counts: Array
) -> Iterator[_Entries]:
    """The sparse matrix of the others times a few dense columns, in small integers that are added many at a time."""
    if not len(cells) or not len(others):
        return
    theirs = members[others]
    held = np.flatnonzero(np.bincount(theirs.indices))
    own = members[cells][:, held]
    is_class = held < class_count
    # One product gives both numbers, as u × width + v. Each cell has its own width, so one large cell costs no other.
    widths = own @ ~is_class + 1
    outcomes = (own @ is_class + 1) * widths
    own.data = np.where(is_class[own.indices], widths.repeat(np.diff(own.indptr)), 1)
    small = np.min_scalar_type(outcomes.max())
    own = own.astype(small)
    theirs = theirs[:, held].astype(small)
    weights = counts[others].astype(float)
    for batch in _batches(np.arange(len(cells)), len(others) + len(held) + outcomes):
        starts = outcomes[batch].cumsum() - outcomes[batch]
        shared = theirs @ own[batch].T.toarray(order="C")
        objects = np.zeros(outcomes[batch].sum())
        step = _ENTRIES_IN_CACHE // len(batch) + 1
        for first in range(0, len(others), step):
            rows = slice(first, first + step)
            np.add.at(objects, (shared[rows] + starts).ravel(), weights[rows].repeat(len(batch)))
        objects[starts] = 0  # These share nothing.
        found = np.flatnonzero(objects)
        owner = starts.searchsorted(found, side="right") - 1
        u, v = np.divmod(found - starts[owner], widths[batch[owner]])
        yield _Entries(cells[batch[owner]], u, v, objects[found])


def _by_subsets(members: Any, class_count: int, cells: Array, counts: Array) -> Iterator[_Entries]:
    """Among these cells alone. Subsets grow by one member at a time, and equal ones get one number."""
    import pandas as pd
    from scipy.sparse import coo_array
    from scipy.special import comb

    side = int(np.diff(members.indptr).max(initial=0)) + 1
    # A partner that shares u and v is in C(u, a) × C(v, b) of the subsets with a classes and b clusters.
    sizes = np.arange(side)
    inverse = np.rint(comb(sizes[:, None], sizes)) * (-1.0) ** (sizes[:, None] - sizes)
    inverse = coo_array(np.kron(inverse, inverse)[:, 1:]).tocsr()
    owner, following = np.arange(len(cells)), members.indptr[:-1].astype(np.intp)
    subset = kind = np.zeros(len(cells), np.int64)
    while True:
        left = members.indptr[owner + 1] - following
        if not left.any():
            return
        place = (following - left.cumsum() + left).repeat(left) + np.arange(left.sum())
        member, owner, following = members.indices[place], owner.repeat(left), place + 1
        subset = pd.factorize(subset.repeat(left) * members.shape[1] + member)[0]
        kind = kind.repeat(left) + np.where(member < class_count, side, 1)
        holders = np.bincount(subset, counts[owner])[subset]
        exact = (coo_array((holders, (owner, kind)), shape=(len(cells), side**2)).tocsr() @ inverse).tocoo()
        yield _Entries(cells[exact.row], (exact.col + 1) // side, (exact.col + 1) % side, exact.data)
