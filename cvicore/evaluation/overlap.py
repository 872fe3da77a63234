"""Data sets that share objects, as subsamples of one table do. Their scores rise and fall together."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from cvicore.labelings.dataset import Dataset
from cvicore.labels import Array

_SAME_TRUTH = 0.95
_NOTABLE = 0.1
_SAMPLED = 300


def overlaps(datasets: Sequence[Dataset]) -> Array:
    """For every two, the objects in both, as a share of the geometric mean of their sizes. 0 on the diagonal."""
    known = {at: objects for at, dataset in enumerate(datasets) if (objects := _telling(dataset)) is not None}
    shares = np.zeros((len(datasets), len(datasets)))
    if len(known) < 2:
        return shares
    step = max(min(len(ids) for ids, _ in known.values()) // _SAMPLED, 1)
    rows = pd.concat(
        pd.DataFrame({"at": at, "id": ids, "truth": truth}) for at, (ids, truth) in known.items()
    )
    rows = rows[rows["id"] % step == 0].drop_duplicates(["at", "id"])
    by_id, by_both = (
        _in_common(rows["at"], keys, len(datasets)) for keys in (rows["id"], rows["id"] ^ rows["truth"])
    )
    shares = by_id / np.sqrt(np.outer(by_id.diagonal(), by_id.diagonal())).clip(1)
    np.fill_diagonal(shares, 0)
    # Other objects may have the same ids, but then hardly the same truth.
    return np.where((by_both >= _SAME_TRUTH * by_id) & (shares >= _NOTABLE), shares, 0)


def _telling(dataset: Dataset) -> tuple[Array, Array] | None:
    """Hashes of the ids and their classes. Ids that count the rows match any others, so the whole truth must too."""
    objects = dataset.objects()
    if objects is None:
        return None
    ids, truth = objects
    classes = pd.util.hash_array(truth.names, hash_key="the true classes")[truth.codes]
    numbers = [int(number) for id in ids[:50] for number in re.findall(r"\d{1,18}", id)[-1:]]
    last = re.findall(r"\d{1,18}", ids[-1])[-1:]
    if not (len(numbers) == len(ids[:50]) and numbers[0] <= 1 and last == [str(numbers[0] + len(ids) - 1)]):
        return pd.util.hash_array(ids, categorize=False), classes
    # Made-up data sets have their classes in blocks or in turn, whatever their objects are.
    period, codes = len(truth.names), truth.codes
    if np.count_nonzero(np.diff(codes)) < 2 * period or np.array_equal(codes[period:], codes[:-period]):
        return None
    positions = pd.util.hash_array(np.arange(len(ids)))
    return positions + (positions * classes).sum(), classes


def _in_common(datasets: pd.Series, keys: pd.Series, count: int) -> Array:
    from scipy.sparse import coo_array  # Slow to import, and needed only here.

    codes, distinct = pd.factorize(keys)
    holds = coo_array((np.ones(len(codes)), (datasets, codes)), shape=(count, len(distinct))).tocsr()
    return (holds @ holds.T).toarray()


def p_values_with_overlap(merits: Array, errors: Array, shares: Array) -> Array:
    """For every two columns, a t-test of their mean gap over the rows, with Bonferroni's correction.

    The spread between data sets misses the luck that they share. That is their `errors` over objects, times
    the `shares` that they have in common.
    """
    count, columns = merits.shape
    shared = np.einsum("ia,ij,ja->a", errors, shares, errors, optimize=True) / max(count * (count - 1), 1)
    gaps = merits[:, :, None] - merits[:, None, :]
    variance = gaps.var(axis=0, ddof=1) / count + shared[:, None] + shared[None, :]
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * stdtr(count - 1, -np.abs(gaps.mean(axis=0)) / np.sqrt(variance))
    return np.nan_to_num(p_values * columns * (columns - 1) / 2, nan=1).clip(max=1)
