"""Which data sets hold the same objects, as subsamples of one table do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvicore.labelings.dataset import Dataset
from cvicore.labelings.grids import count_codes
from cvicore.labels import NO_LABEL, Array, Labeling

_BEYOND_CHANCE, _MANY = 0.3, 0.1
_FIRST_ROWS = 20
_SAMPLED_IN_ALL, _LEAST_SAMPLED = 200_000, 300
_PARTNERS = 5


@dataclass(frozen=True, eq=False)
class Objects:
    """Those of one data set, with their first truth. If the ids are numbers, they are in order."""

    ids: Array | None
    truth: Labeling

    @classmethod
    def of(cls, dataset: Dataset) -> "Objects | None":
        found = dataset.objects()
        if found is None:
            return None
        ids, truth = found
        if ids is not None and ids.dtype.kind == "O" and ids[0].isdecimal():
            numbers = pd.to_numeric(ids, errors="coerce")
            ids = numbers if numbers.dtype.kind in "iu" else ids
        if ids is None or ids.dtype.kind == "O":
            return cls(ids, truth)
        order = np.argsort(ids, kind="stable")
        return cls(ids[order], Labeling(truth.codes[order], truth.names))

    @cached_property
    def may_be_row_numbers(self) -> bool:
        """No ids, or whole numbers with no gap."""
        return self.ids is None or (self.ids.dtype.kind != "O" and bool((np.diff(self.ids) == 1).all()))

    @property
    def are_row_numbers(self) -> bool:
        """Such ids are in every data set, whatever its objects are."""
        return self.ids is None or (self.may_be_row_numbers and self.ids[0] in (0, 1))


def with_equal_truths(datasets: Sequence[Objects | None]) -> list[list[int]]:
    """Sets of data sets that have the same classes row by row, and no ids that could tell whether they differ."""
    truths = {
        position: pd.factorize(objects.truth.codes)[0]
        for position, objects in enumerate(datasets)
        if objects and objects.may_be_row_numbers and len(objects.truth.names) > 1
    }
    by_start: dict[bytes, list[list[int]]] = {}
    for position in sorted(truths, key=lambda position: -len(truths[position])):
        truth = truths[position]
        sets = by_start.setdefault(truth[:_FIRST_ROWS].tobytes(), [])
        own = next((members for members in sets if _starts(truths[members[0]], truth)), None)
        if own is None:
            sets.append([position])
        else:
            own.append(position)
    return [sorted(members) for sets in by_start.values() for members in sets if len(members) > 1]


def _starts(longer: Array, truth: Array) -> bool:
    """Made-up truths have their classes in blocks or in turn, so one that only starts another shows nothing."""
    if not np.array_equal(longer[: len(truth)], truth):
        return False
    classes = int(truth.max()) + 1
    is_made_up = np.count_nonzero(np.diff(truth)) < 2 * classes or np.array_equal(
        truth[classes:], truth[:-classes]
    )
    return len(longer) == len(truth) or not is_made_up


class Shares(NamedTuple):
    """For every two data sets, the objects in both, as a share of the geometric mean of their sizes."""

    by_id: Array
    """0 on the diagonal, and wherever the classes show that the same ids stand for other objects."""
    are_ids_reused: bool = False


def shares_by_id(datasets: Sequence[Objects | None]) -> Shares:
    shares = np.zeros((len(datasets), len(datasets)))
    named = {at: objects for at, objects in enumerate(datasets) if objects and objects.ids is not None}
    counters = [at for at, objects in named.items() if objects.are_row_numbers]
    if len(named) < 2 or len(counters) == len(named):
        return Shares(shares)
    from scipy.sparse import coo_array  # Slow to import, and needed only here.

    wanted = max(_SAMPLED_IN_ALL // len(named), _LEAST_SAMPLED)
    step = max(min(len(objects.truth.codes) for objects in named.values()) // wanted, 1)
    samples = {at: _sample(objects, step) for at, objects in named.items()}
    owners = np.repeat(list(samples), [len(sample) for sample in samples.values()])
    codes, distinct = pd.factorize(np.concatenate([sample.index for sample in samples.values()]))
    holds = coo_array((np.ones(len(codes)), (owners, codes)), shape=(len(datasets), len(distinct))).tocsr()
    common = (holds @ holds.T).toarray()
    shares = common / np.sqrt(np.outer(common.diagonal(), common.diagonal())).clip(1)
    np.fill_diagonal(shares, 0)
    shares[np.ix_(counters, counters)] = 0
    # Other objects may have the same ids, as barcodes do, but then hardly the same classes.
    is_real = np.zeros(len(datasets), bool)
    for at in np.flatnonzero(shares.any(axis=1)).tolist():
        nearest = [other for other in np.argsort(-shares[at], kind="stable")[:_PARTNERS] if shares[at, other]]
        is_real[at] = _have_the_same_classes(samples[at], [samples[other] for other in nearest])
    return Shares(shares * np.outer(is_real, is_real), bool((shares[~is_real] > _MANY).any()))


def _sample(objects: Objects, step: int) -> pd.Series:
    """Classes by a hash of the id, so that every data set keeps the same objects."""
    assert objects.ids is not None
    is_labelled = objects.truth.codes != NO_LABEL
    hashes = pd.util.hash_array(objects.ids[is_labelled].astype(str).astype(object), categorize=False)
    classes = pd.Series(objects.truth.names[objects.truth.codes[is_labelled]], hashes, dtype=object)
    return classes[(hashes % step == 0) & ~classes.index.duplicated()]


def _have_the_same_classes(own: pd.Series, others: Sequence[pd.Series]) -> bool:
    """Far more often than by chance: under any names in one of the others, or by name over all of them."""
    firsts, seconds = [], []
    for other in others:
        _, rows, other_rows = np.intersect1d(own.index, other.index, return_indices=True)
        firsts.append(own.to_numpy()[rows])
        seconds.append(other.to_numpy()[other_rows])
        if _group_alike(firsts[-1], seconds[-1]):
            return True
    agreeing = np.concatenate(firsts) == np.concatenate(seconds)
    chance = float((own.value_counts(normalize=True) ** 2).sum())
    # With a handful of objects in common, only a full match is more than luck.
    margin = max(_BEYOND_CHANCE * (1 - chance), 3 * math.sqrt(chance * (1 - chance) / len(agreeing)))
    return bool(agreeing.mean() >= min(chance + margin, 1))


def _group_alike(first: Array, second: Array) -> bool:
    """By the share of pairs that both put together, as in ARI."""
    table = count_codes(pd.factorize(first)[0], pd.factorize(second)[0])
    if len(first) < 10 * max(*table.shape, 2):  # With a few objects in each class, any two labelings may fit.
        return False
    pairs = table.pairs
    in_first, in_second = pairs.k11 + pairs.k10, pairs.k11 + pairs.k01
    chance = in_first * in_second / pairs.total
    return bool(pairs.k11 - chance > _BEYOND_CHANCE * ((in_first + in_second) / 2 - chance))
