"""A user's function as the formula of an index. It takes one table at a time, may fail, and may be slow."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from cvicore.contingency import Number, PairCounts, Table
from cvicore.errors import InputError, TooLargeError
from cvicore.labels import Array

MOST_CELLS = 25_000_000
MOST_LABELS = 100_000_000


@dataclass(frozen=True)
class UserFunction:
    name: str
    function: Callable[..., Any]
    keywords: tuple[str, ...] = ()
    """The names under which it gets its arguments, if it has those. Otherwise they go by position."""

    def __call__(self, *arguments: Any) -> float:
        try:
            with np.errstate(all="ignore"):
                if self.keywords:
                    value = self.function(**dict(zip(self.keywords, arguments, strict=True)))
                else:
                    value = self.function(*arguments)
        except Exception as error:
            raise InputError(f"The index “{self.name}” raised {type(error).__name__}: {error}") from error
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if not isinstance(value, Real):
            raise InputError(f"The index “{self.name}” returned {type(value).__name__}, and no number.")
        try:
            return float(value)
        except OverflowError as error:
            raise InputError(f"The index “{self.name}” returned a number too large for a float.") from error

    def of_pairs(self, k: PairCounts) -> Number:
        """It gets numpy's floats, for which 0/0 is NaN and no error."""
        counts = np.broadcast_arrays(*(np.asarray(count, float) for count in k))
        rows = zip(*(count.ravel() for count in counts), strict=True)
        return np.reshape([self(*row) for row in rows], counts[0].shape)

    def of_pairs_in(self, table: Table) -> float:
        return float(self.of_pairs(table.pairs))

    def of_counts(self, table: Table) -> float:
        classes, clusters, counts = _written_out(table)
        shape = int(classes.max()) + 1, int(clusters.max()) + 1
        if shape[0] * shape[1] > MOST_CELLS:
            raise TooLargeError(f"a function of the table gets at most {MOST_CELLS:,} cells")
        grid = np.zeros(shape, np.int64)
        grid[classes, clusters] = counts
        return self(grid)

    def of_labels(self, table: Table) -> float:
        if table.n > MOST_LABELS:
            raise TooLargeError(f"a function of labels gets at most {MOST_LABELS:,} of them")
        classes, clusters, counts = _written_out(table)
        return self(classes.repeat(counts), clusters.repeat(counts))


def _written_out(table: Table) -> tuple[Array, Array, Array]:
    """Each occupied cell's class, cluster and count. They are numbered with no gaps, and no column has copies."""
    table = table.sparse()
    rows, columns, counts = table.rows, table.columns, table.counts
    if table.copies is not None:
        if table.cluster_count > MOST_LABELS:
            raise TooLargeError(f"a function gets at most {MOST_LABELS:,} clusters")
        times = table.copies[columns]
        is_copy = (times > 1).repeat(times)
        rows, columns, counts = rows.repeat(times), columns.repeat(times), counts.repeat(times)
        columns[is_copy] = table.shape[1] + np.arange(is_copy.sum())
    is_occupied = counts > 0
    classes = np.unique(rows[is_occupied], return_inverse=True)[1]
    clusters = np.unique(columns[is_occupied], return_inverse=True)[1]
    return classes, clusters, counts[is_occupied]


class OneAtATime:
    """A function of one table as a formula that takes stacks too. It measures what each call costs."""

    def __init__(self, function: Callable[[Table], float]) -> None:
        self._function = function
        self._seconds: dict[tuple[int, int], float] = {}

    def __call__(self, table: Table) -> Number:
        if table.counts.ndim == 1:
            return self._function(table)
        values = [self._function(each) for each in table.unstacked()]
        return np.reshape(values, table.counts.shape[:-1])

    def cost(self, table: Table) -> float:
        """In seconds. Tables of like size share one measurement, so that every step plans with the same."""
        first = next(table.unstacked())
        size = first.n.bit_length(), int(first.class_count * first.cluster_count).bit_length()
        if size not in self._seconds:
            started = time.perf_counter()
            self._function(first)
            self._seconds[size] = time.perf_counter() - started
        return self._seconds[size]
