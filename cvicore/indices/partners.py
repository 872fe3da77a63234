"""In overlapping clusterings, how many others share so many classes and clusters with an object.

No pair of objects is listed. The objects that hold all of some classes and clusters are counted for each subset of a
cell's own, and inclusion and exclusion give the rest. A cell with many memberships is set against the cells it meets.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import comb

from cvicore.errors import TooLargeError
from cvicore.labelings.memberships import CoverTable
from cvicore.labels import Array

MOST_STEPS = 300_000_000
_MOST_LISTED = 12
_STEPS_OF_A_SUBSET = 4
_STEPS_AT_ONCE = 4_000_000

_Entries = tuple[Array, Array, Array, Array]


class Partners(NamedTuple):
    """An object of this `cell` shares `u` classes and `v` clusters with so many `objects`, itself among them."""

    cell: Array
    u: Array
    v: Array
    objects: Array

    def sums(self, per_entry: Array) -> Array:
        """For each cell, over all those objects."""
        return np.bincount(self.cell, self.objects * per_entry)


def partners(table: CoverTable) -> Partners:
    from scipy.sparse import hstack

    classes, clusters = table.members
    members, cells = hstack([classes, clusters], format="csr").sorted_indices(), np.arange(len(table.counts))
    lengths = np.diff(members.indptr)
    meetings = members @ np.bincount(members.indices, minlength=members.shape[1])
    subsets = _STEPS_OF_A_SUBSET * 2.0 ** np.minimum(lengths, 62)
    is_light = (lengths <= _MOST_LISTED) & (subsets < meetings)
    steps = np.where(is_light, subsets, meetings).sum()
    if steps > MOST_STEPS:
        raise TooLargeError(
            f"so many objects are in so many clusters that counting their pairs takes {steps:,.0f} steps, past the "
            f"limit of {MOST_STEPS:,}"
        )
    width, heavy = int(np.diff(clusters.indptr).max()) + 1, cells[~is_light]
    parts = [*_by_subsets(members[is_light], classes.shape[1], cells[is_light], table.counts[is_light])]
    # One product gives both numbers, as u × width + v.
    weighted = hstack([classes * width, clusters], format="csr").T.tocsr()
    for batch in np.split(heavy, np.flatnonzero(np.diff(meetings[heavy].cumsum() // _STEPS_AT_ONCE)) + 1):
        met = (members[batch] @ weighted).tocoo()
        back, own = is_light[met.col], batch[met.row]
        cell, other = np.append(own, met.col[back]), np.append(met.col, own[back])
        parts.append(_added_up(cell, np.append(met.data, met.data[back]), table.counts[other], width))
    cell, u, v, count = map(np.concatenate, zip(*parts, strict=True))
    strangers = table.n - np.bincount(cell, count, len(cells))
    return Partners(*map(np.append, (cell, u, v, count), (cells, 0 * cells, 0 * cells, strangers)))


def _added_up(cell: Array, shared: Array, count: Array, width: int) -> _Entries:
    size = int(shared.max(initial=0)) + 1
    places, keys = pd.factorize(cell.astype(np.int64) * size + shared)
    return keys // size, keys % size // width, keys % size % width, np.bincount(places, count)


def _by_subsets(members: Any, class_count: int, cells: Array, counts: Array) -> Iterator[_Entries]:
    """Among these cells alone. Subsets grow by one member at a time, and equal ones get one number."""
    from scipy.sparse import coo_array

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
        yield cells[exact.row], (exact.col + 1) // side, (exact.col + 1) % side, exact.data
