"""The exact mean of mutual information when one labeling is shuffled."""

import numpy as np

from cvicore.contingency import Number, Table
from cvicore.errors import TooLargeError
from cvicore.labels import BLOCK, Array

MAX_TERMS = 10**9

# From this mean count on, a cell's series in its moments is right to 1e-12 of MI and replaces the sum.
_SERIES_FROM = 5_000
_NEGLIGIBLE = 1e-17
_CHUNK, _AT_ONCE = 1 << 12, 1 << 14
_COUNTS = np.arange(2 * _SERIES_FROM)
_X_LOG_X = _COUNTS * np.log(_COUNTS.clip(1))


Sizes = tuple[Array, Array]
"""The distinct sizes, and how often each occurs in each table."""


def expected_mutual_information(n: int, classes: Sizes, clusters: Sizes) -> Number:
    """E[MI] in nats, for one table or a stack. Each distinct pair of sizes is summed once."""
    (a, a_occurs), (b, b_occurs) = classes, clusters
    return ((a_occurs @ cell_information(n, a, b)) * b_occurs).sum(axis=-1) / n


def expected_without_one(
    n: int, class_sizes: Array, cluster_sizes: Array, copies: Array | None, a: Array, b: Array
) -> Array:
    """E[MI] once an object has left a class of size `a` and a cluster of size `b`, for each such pair."""
    sides = []
    for sizes, repeats, own in ((class_sizes, None, a), (cluster_sizes, copies, b)):
        distinct, occurs = distinct_sizes(sizes, repeats)
        needed = np.union1d(distinct, np.maximum(distinct - 1, 0))
        weights = np.zeros(len(needed))
        weights[np.searchsorted(needed, distinct)] = occurs
        sides.append((np.minimum(needed, n - 1), weights, np.searchsorted(needed, own)))
    (rows, row_weights, i), (columns, column_weights, j) = sides
    cell = cell_information(n - 1, rows, columns)
    by_row, by_column = cell @ column_weights, row_weights @ cell
    # One row and one column step down a size. The last bracket mends the cell where they cross.
    change = (by_row[i - 1] - by_row[i]) + (by_column[j - 1] - by_column[j])
    change += cell[i - 1, j - 1] - cell[i - 1, j] - cell[i, j - 1] + cell[i, j]
    return (row_weights @ by_row + change) / (n - 1)


def distinct_sizes(sizes: Array, copies: Array | None) -> Sizes:
    if sizes.dtype.kind == "i" and sizes.max() < 8 * sizes.size:  # Many small sizes need no sorting.
        occurs = np.bincount(sizes.ravel(), copies)
        distinct = np.flatnonzero(occurs)
        if sizes.ndim == 1:
            return distinct, occurs[distinct]
        which = ((occurs > 0).cumsum() - 1)[sizes.ravel()]
    else:
        distinct, which = np.unique(sizes.ravel(), return_inverse=True)
    tables = sizes.size // sizes.shape[-1]
    slots = which + np.arange(tables).repeat(sizes.shape[-1]) * len(distinct)
    occurs = np.bincount(slots, copies, tables * len(distinct))
    return distinct, occurs.reshape(*sizes.shape[:-1], -1)


def sizes_in(table: Table) -> list[tuple[Array, Array | None]]:
    """Of the classes, the clusters and the cells, each with its copies. A long table's are given once each."""
    of_cells = None if table.copies is None else table.copies[table.columns]
    sizes = [(table.class_sizes, None), (table.cluster_sizes, table.copies), (table.counts, of_cells)]
    if table.counts.ndim == 1 and len(table.counts) > BLOCK and table.counts.dtype.kind == "i":
        return [distinct_sizes(*side) for side in sizes]
    return sizes


def cell_information(n: int, class_sizes: Array, cluster_sizes: Array) -> Array:
    """E[x log(x / E[x])] for the hypergeometric count x of each class size with each cluster size."""
    shape = len(class_sizes), len(cluster_sizes)
    _refuse_past_limit(40 * shape[0] * shape[1], shape)
    a = class_sizes.astype(float).repeat(shape[1])
    b = np.tile(cluster_sizes.astype(float), shape[0])
    mean = a * b / n
    information = np.zeros(len(mean))
    large = mean >= _SERIES_FROM
    information[large] = _by_series(n, a[large], b[large])
    summed = np.flatnonzero((mean > 0) & ~large)
    _refuse_past_limit(18 * np.sqrt(mean[summed]).sum(), shape)
    # The sums end in the order of their variances.
    summed = summed[np.argsort((mean * (n - a) * (n - b))[summed])]
    for start in range(0, len(summed), _CHUNK):
        chunk = summed[start : start + _CHUNK]
        information[chunk] = _by_summing(n, a[chunk], b[chunk])
    return information.reshape(shape)


def _refuse_past_limit(terms: float, shape: tuple[int, int]) -> None:
    if terms > MAX_TERMS:
        raise TooLargeError(
            f"the chance level of mutual information would take over {MAX_TERMS:,} terms for "
            f"{shape[0]:,} distinct class sizes and {shape[1]:,} distinct cluster sizes"
        )


def _by_series(n: int, a: Array, b: Array) -> Array:
    mean = a * b / n
    variance = mean * (n - a) / n * (n - b) / max(n - 1, 1)
    third_moment = variance * (n - 2 * a) / n * (n - 2 * b) / max(n - 2, 1)
    return variance / (2 * mean) - third_moment / (6 * mean**2) + variance**2 / (4 * mean**3)


def _by_summing(n: int, a: Array, b: Array) -> Array:
    """Walk outward from the mode by the ratio of terms. Dividing by their sum replaces all factorials."""
    mean, rest = a * b / n, n - a - b
    mode = np.clip(np.floor((a + 1) * (b + 1) / (n + 2)), np.maximum(-rest, 0), np.minimum(a, b))
    at = mode.astype(np.intp)
    weight, total = np.ones(len(a)), np.zeros(len(a))
    for step in (1, -1):
        # The next term is the last times (p − t)(q − t) / ((r + t)(s + t)), after t steps.
        up, down = (a - mode, b - mode), (mode, rest + mode)
        p, q, r, s = (*up, down[0] + 1, down[1] + 1) if step > 0 else (*down, up[0] + 1, up[1] + 1)
        last, done, taken = np.ones(len(a)), 0, 0
        while len(last):
            t = np.arange(taken, taken + min(max(_AT_ONCE // len(last), 1), 16), dtype=float)[:, None]
            terms, divisors = p[done:] - t, r[done:] + t
            terms *= q[done:] - t
            divisors *= s[done:] + t
            terms /= divisors
            for row in terms:  # Quicker than cumprod, which takes one cell at a time.
                last = np.multiply(row, last, out=row)
            gains = _X_LOG_X.take(at[done:] + step * (t.astype(np.intp) + 1), mode="clip")
            gains -= _X_LOG_X[at[done:]]
            weight[done:] += terms.sum(axis=0)
            total[done:] += np.einsum("ij,ij->j", terms, gains)
            goes_on = last > _NEGLIGIBLE
            ended = int(goes_on.argmax()) if goes_on.any() else len(last)
            last, done, taken = last[ended:], done + ended, taken + len(t)
    return total / weight + (_X_LOG_X[at] - mean * np.log(mean))
