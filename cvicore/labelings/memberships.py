"""Objects that are in several clusters, or partly in each.

A set of clusters is one label, which lists them. So overlapping clusterings are joined and counted as any others.
The registry of indices imports this file, so pandas, Arrow and scipy are imported only where they are used.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from cvicore.contingency import Table
from cvicore.errors import InputError, TooLargeError
from cvicore.labels import BETWEEN, NO_LABEL, Array, Labeling

IN_NONE = "(in none)"
MOST_MEETINGS = 50_000_000
"""Of a class with a cluster. Each takes about 40 bytes."""
_NEAR_ONE = 0.05


class Sets(NamedTuple):
    """A sparse 0/1 matrix with a row for each set and a column for each cluster, and the clusters' names."""

    matrix: Any
    clusters: Array

    @classmethod
    def of(cls, labels: Sequence[str] | Array) -> "Sets":
        import pandas as pd
        import pyarrow as pa
        import pyarrow.compute as pc
        from scipy.sparse import csr_array

        text = pa.array(labels, pa.string())
        lists = pc.split_pattern(pc.if_else(pc.equal(text, IN_NONE), None, text), BETWEEN)
        members, names = pd.factorize(lists.flatten().to_numpy(zero_copy_only=False))
        order = np.lexsort((names.astype(str), [*map(len, names)]))  # 2 before 10
        rows, columns = pc.list_parent_indices(lists).to_numpy(), np.argsort(order)[members]
        matrix = csr_array((np.ones(len(rows), np.int64), (rows, columns)), shape=(len(text), len(names)))
        return cls(matrix, names[order])

    @property
    def lengths(self) -> Array:
        return np.diff(self.matrix.indptr)


def set_labels(objects: Array, clusters: Labeling, count: int) -> Array:
    """From an entry for each membership, the label of each of so many objects, or None if it is in no cluster."""
    import pyarrow as pa
    import pyarrow.compute as pc

    width, is_member = max(len(clusters.names), 1), clusters.codes != NO_LABEL
    keys = np.sort(objects[is_member].astype(np.int64) * width + clusters.codes[is_member])
    objects, codes = np.divmod(keys[np.diff(keys, prepend=-1) > 0], width)
    starts = objects.searchsorted(np.arange(count + 1)).astype(np.int32)
    names = pa.array([str(name) for name in clusters.names], pa.string())
    labels = pc.binary_join(pa.ListArray.from_arrays(starts, names.take(codes)), BETWEEN)
    return pc.if_else(np.diff(starts) > 0, labels, None).to_numpy(zero_copy_only=False)


def labels_of_lists(lists: Iterable[Any]) -> Array:
    """Each entry is a collection of clusters, one cluster, or missing."""
    import pandas as pd

    lists = [entry if np.iterable(entry) and not isinstance(entry, str) else [entry] for entry in lists]
    members = np.fromiter((member for entry in lists for member in entry), object)
    text = np.where(pd.isna(members), np.array(None), np.array([*map(str, members)], object))
    objects = np.arange(len(lists)).repeat([*map(len, lists)])
    return set_labels(objects, Labeling(*pd.factorize(text, sort=True)), len(lists))


def overlaps(labels: Array) -> bool:
    return any(isinstance(label, str) and BETWEEN in label for label in labels)


def rounding_tolerance(matrix: Array) -> float:
    """How far a row's sum may be from 1, going by the decimals that the shares were given with."""
    sample = np.nan_to_num(matrix[:1000], posinf=0, neginf=0)
    for decimals in (1, 2):
        if np.allclose(sample, sample.round(decimals), rtol=0):
            return float(np.clip((matrix.shape[1] - 1) * 10.0**-decimals / 2, _NEAR_ONE, 0.3))
    return _NEAR_ONE


def as_shares(matrix: Array, role: str, tolerance: float, first_row: int = 0) -> Array:
    """With each row scaled to sum to 1. One that is all missing is all 0."""
    is_blank, shares = np.isnan(matrix).all(axis=1), np.nan_to_num(matrix, posinf=np.inf, neginf=-np.inf)
    lowest = shares.min(axis=1)
    sums = np.abs(shares).sum(axis=1)
    wrong = np.flatnonzero(~is_blank & ((lowest < 0) | (np.abs(sums - 1) > tolerance + 1e-9)))
    if len(wrong):
        row = wrong[0]
        fault = (
            f"has a negative probability, {lowest[row]:g}" if lowest[row] < 0 else f"sums to {sums[row]:g}"
        )
        raise InputError(
            f"Row {row + first_row:,} of {role} {fault}. An object's probabilities must be at least 0 and "
            f"sum to 1, and {len(wrong):,} of {len(matrix):,} rows fail that."
        )
    return shares / np.where(is_blank, 1, sums)[:, None]


def largest_shares(shares: Array) -> Array:
    return np.where(shares.any(axis=1), shares.argmax(axis=1), NO_LABEL)


def is_crisp(shares: Array) -> bool:
    return bool(((shares == 0) | (shares == 1)).all())


class Soft(NamedTuple):
    """For each object, its class and its shares in the clusters, which are all 0 if it is unassigned."""

    classes: Array
    shares: Array


@dataclass(eq=False)
class SoftTable(Table):
    """The table of the largest shares, with all of them beside it."""

    soft: Soft = field(kw_only=True)


@dataclass(eq=False)
class CoverTable(Table):
    """A sparse table whose rows are sets of classes, and whose columns are sets of clusters."""

    sets: tuple[Sets, Sets] = field(kw_only=True)

    @classmethod
    def of(cls, table: Table) -> "CoverTable":
        """A partition's table has a set of one for each row and column."""
        if isinstance(table, CoverTable):
            return table
        table = table.sparse()
        rows, columns = (Sets.of([*map(str, range(size))]) for size in table.shape)
        return cls(table.shape, table.counts, table.positions, sets=(rows, columns))

    def group_sizes(self, side: int) -> Array:
        """Of the classes, or of the clusters."""
        return (self.cluster_sizes if side else self.class_sizes) @ self.sets[side].matrix

    @property
    def members(self) -> tuple[Any, Any]:
        """For each cell, its classes and its clusters."""
        return self.sets[0].matrix[self.rows], self.sets[1].matrix[self.columns]

    def in_common(self) -> Table | None:
        """The objects in each class and cluster, of which many are counted more than once. None if there are none."""
        classes, clusters = self.members
        meetings = np.diff(classes.indptr).astype(float) @ np.diff(clusters.indptr)
        if min(meetings, classes.shape[1] * clusters.shape[1]) > MOST_MEETINGS:
            raise TooLargeError(
                f"{classes.shape[1]:,} classes and {clusters.shape[1]:,} clusters may overlap in more than "
                f"{MOST_MEETINGS:,} pairs"
            )
        both = (classes.multiply(self.counts[:, None]).T @ clusters).tocsr().sorted_indices().tocoo()
        positions = both.row.astype(np.intp), both.col.astype(np.intp)
        return Table(both.shape, both.data, positions) if both.nnz else None
