"""Data sets that share objects, as subsamples of one table do. Their scores rise and fall together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from cvicore.contingency import Table
from cvicore.labelings.dataset import Dataset
from cvicore.labels import Array

_SAME_TRUTH = 0.95
_NOTABLE = 0.1
_SAMPLED, _PARTNERS = 300, 5


def overlaps(datasets: Sequence[Dataset]) -> Array:
    """For every two, the objects in both, as a share of the geometric mean of their sizes. 0 on the diagonal."""
    known = {at: objects for at, dataset in enumerate(datasets) if (objects := _telling(dataset)) is not None}
    shares = np.zeros((len(datasets), len(datasets)))
    if len(known) < 2:
        return shares
    from scipy.sparse import coo_array  # Slow to import, and needed only here.

    step = max(min(map(len, known.values())) // _SAMPLED, 1)
    samples = {
        at: truth[(truth.index.to_numpy() % step == 0) & ~truth.index.duplicated()]
        for at, truth in known.items()
    }
    owners = np.repeat(list(samples), [*map(len, samples.values())])
    codes, distinct = pd.factorize(np.concatenate([truth.index for truth in samples.values()]))
    holds = coo_array((np.ones(len(codes)), (owners, codes)), shape=(len(datasets), len(distinct))).tocsr()
    common = (holds @ holds.T).toarray()
    shares = common / np.sqrt(np.outer(common.diagonal(), common.diagonal())).clip(1)
    np.fill_diagonal(shares, 0)
    shares[shares < _NOTABLE] = 0
    # Other objects may have the same ids, but then hardly the same classes.
    is_real = np.zeros(len(datasets), bool)
    for at in np.flatnonzero(shares.any(axis=1)).tolist():
        nearest = np.argsort(-shares[at], kind="stable")[:_PARTNERS]
        is_real[at] = any(
            _same_classes(samples[at], samples[other]) for other in nearest if shares[at, other]
        )
    return shares * np.outer(is_real, is_real)


def _telling(dataset: Dataset) -> pd.Series | None:
    """Each object's class, by a hash of its id. Row numbers match any others, so then the whole truth must too."""
    objects = dataset.objects()
    if objects is None:
        return None
    ids, truth = objects
    ends = [str(id).lstrip("0") or "0" for id in (ids[0], ids[len(ids) // 2], ids[-1])]
    if not any(ends == [str(first + row) for row in (0, len(ids) // 2, len(ids) - 1)] for first in (0, 1)):
        return pd.Series(truth.codes, pd.util.hash_array(ids.astype(str).astype(object), categorize=False))
    # Made-up data sets have their classes in blocks or in turn, whatever their objects are.
    period, codes = len(truth.names), pd.factorize(truth.codes)[0]
    if np.count_nonzero(np.diff(codes)) < 2 * period or np.array_equal(codes[period:], codes[:-period]):
        return None
    positions = pd.util.hash_array(np.arange(len(ids)))
    return pd.Series(codes, positions + (positions * codes.astype(np.uint64)).sum())


def _same_classes(first: pd.Series, second: pd.Series) -> bool:
    """Among the objects in both, under whatever names."""
    _, rows, other_rows = np.intersect1d(first.index, second.index, return_indices=True)
    cells, counts = np.unique(
        [first.to_numpy()[rows], second.to_numpy()[other_rows]], axis=1, return_counts=True
    )
    table = Table.from_cells(cells[0], cells[1], counts)
    matched = min(
        table.by_class(np.maximum, table.counts).sum(), table.by_cluster(np.maximum, table.counts).sum()
    )
    return bool(matched >= _SAME_TRUTH * len(rows))


def p_values_with_overlap(merits: Array, errors: Array, shares: Array) -> Array:
    """For every two columns, a t-test of their mean gap over the rows, with Bonferroni's correction.

    The spread between data sets misses the luck that they share. That is their `errors` over objects, times
    the `shares` that they have in common.
    """
    count, columns = merits.shape
    errors = np.nan_to_num(errors, nan=1, posinf=1)
    shared = np.einsum("ia,ij,ja->a", errors, shares, errors, optimize=True) / max(count * (count - 1), 1)
    gaps = merits[:, :, None] - merits[:, None, :]
    variance = gaps.var(axis=0, ddof=1) / count + shared[:, None] + shared[None, :]
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * stdtr(count - 1, -np.abs(gaps.mean(axis=0)) / np.sqrt(variance))
    return np.nan_to_num(p_values * columns * (columns - 1) / 2, nan=1).clip(max=1)
