"""How far an object's cluster and its class overlap, on average over the objects."""

from typing import Any, NamedTuple

import numpy as np

from cvicore.contingency import Number, Table
from cvicore.indices.base import ratio
from cvicore.indices.partners import partners
from cvicore.labelings.memberships import CoverTable
from cvicore.labels import Array


class Overlaps(NamedTuple):
    of_cluster: Number
    """The share of an object's cluster that is of its class."""
    of_class: Number
    """The share of an object's class that is in its cluster."""
    identical: Any = False

    @classmethod
    def of(cls, table: Table) -> "Overlaps":
        return Table.of(table).derived(_overlaps)


def mean_overlap(t: Table, out_of: Array) -> Number:
    """`out_of` has a size for each cell. Only an empty cell can have 0."""
    shares = ratio(t.counts, out_of, undefined=0)
    shares *= t.counts
    return t.sum_cells(shares) / t.n


def overlaps_in_cells(table: CoverTable) -> list[Array]:
    """Amigó et al.'s extension, in which a pair counts by the share of its common clusters that are right.

    NaN for a cell that is in no cluster, or in no class.
    """
    met = table.derived(partners)
    sides = (met.right_of_clusters, met.by_clusters), (met.right_of_classes, met.by_classes)
    return [ratio(right, by_shared[:, 1:].sum(axis=1)) for right, by_shared in sides]


def _overlaps(t: Table) -> Overlaps:
    if isinstance(t, CoverTable):
        means = (
            np.nansum(t.counts * each) / max(t.counts @ ~np.isnan(each), 1) for each in overlaps_in_cells(t)
        )
        return Overlaps(next(means), next(means))
    classes, clusters = t.margins
    return Overlaps(mean_overlap(t, clusters), mean_overlap(t, classes), t.identical)
