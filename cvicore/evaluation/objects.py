"""A row for each object. All that is said of an object follows from its cell."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.mistakes import UNASSIGNED
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Rows
from cvicore.labels import BETWEEN, NO_LABEL, Array, Labeling, as_text_column

_ALL_PAIRS_UP_TO = 12


class ObjectTable:
    """One run's objects, a batch of rows at a time."""

    def __init__(self, data: CountedDataset, run: str, dataset: str = "") -> None:
        """`dataset` is the name of its data set, where there are several."""
        self.data, self.run, self.dataset = data, run, dataset
        self._source = data.source
        self.truth = data.source.truth
        siblings = data.settings[data.runs[run].method, data.runs[run].setting]
        self.among = siblings if len(siblings) > 1 and not self.truth else list(data.runs)
        """The runs behind the mean agreement. With no truth, seeds are compared only with each other."""

    def batches(self, numbers: Sequence[str] = ()) -> Iterator[tuple[Rows, pd.DataFrame]]:
        """Each with the rows that it is about, which also hold the columns of `numbers`."""
        for rows in self._source.rows([*self._source.truths, *self.among], numbers):
            yield rows, self._frame(rows)

    @property
    def title(self) -> str:
        return f"“{self.run}” on “{self.dataset}”" if self.dataset else f"“{self.run}”"

    @cached_property
    def names(self) -> dict[str, str]:
        """By the label of each cluster that has an object with a truth."""
        return self.data.kind.cluster_names(self.data.counted_scores[0].counted[self.run])

    def _frame(self, rows: Rows) -> pd.DataFrame:
        clusters, nothing = rows.labelings[self.run], Labeling(np.full(len(rows.ids), NO_LABEL), np.empty(0))
        classes, names, misplaced = nothing, nothing, np.full(len(rows.ids), np.nan)
        if self.truth:
            counted = self.data.counted_scores[0].counted[self.run]
            classes, names = rows.labelings[self.truth], self._named(clusters)
            misplaced = _per_object(counted.cells, self.data.kind.misplaced(counted), classes, clusters)
        own, overall = self._agreements(rows)
        columns = {
            "truth": as_text_column(classes),
            "cluster": as_text_column(clusters.as_written(self._source.noise_in(self.run))),
            "name": as_text_column(names),
            "misplaced": pd.arrays.BooleanArray(misplaced == 1, np.isnan(misplaced)),
            "agreement": own,
        }
        if len(self.among) > (1 if self.truth else 2):
            columns["mean_agreement"] = overall
        frame = pd.DataFrame(columns | self._other_truths(rows), rows.ids)
        if rows.frame_index is None or rows.ids.dtype.kind not in "iuf" or rows.ids.equals(rows.frame_index):
            return frame
        # Under ids that are numbers, `frame.join` would give each row another object's values.
        return frame.assign(object_id=rows.ids).set_axis(rows.frame_index.set_names(None))

    def _other_truths(self, rows: Rows) -> dict[str, Any]:
        """Their labels, and whether any disagrees with the first. That is not known where one of two is blank."""
        columns: dict[str, Any] = {}
        disagree = np.full(len(rows.ids), np.nan)
        for number, pair in enumerate(self.data.truth_pairs, 2):
            first, other = rows.labelings[str(self.truth)], rows.labelings[pair.name]
            columns[f"truth_{number}"] = as_text_column(other)
            if pair.cells:
                disagree = np.fmax(disagree, _per_object(pair.cells, pair.disagreeing, first, other))
        if columns:
            columns["truths_disagree"] = pd.arrays.BooleanArray(disagree == 1, np.isnan(disagree))
        return columns

    def _named(self, clusters: Labeling) -> Labeling:
        names = [
            BETWEEN.join(
                self.names.get(part) or f"(no truth in cluster {part})" for part in label.split(BETWEEN)
            )
            for label in clusters.names
        ]
        names[len(names) - clusters.has_noise :] = [UNASSIGNED]
        return Labeling(
            np.where(clusters.codes == NO_LABEL, len(names) - 1, clusters.codes), np.array(names, object)
        )

    def _agreements(self, rows: Rows) -> tuple[Array, Array]:
        """Each object's mean over the comparisons that this run is in, and over those that stand for all runs."""
        if self.truth:
            of_all = [(self.truth, run) for run in self.among]
            of_this_run = [(self.truth, self.run)]
        else:
            of_all = _pairs_of(self.among)
            of_this_run = [_pair(self.run, other) for other in self.among if other != self.run]
        own, overall = _Mean(len(rows.ids)), _Mean(len(rows.ids))
        stand_for_all = set(of_all)
        for pair in dict.fromkeys([*of_all, *of_this_run]):
            values = self._agreement_between(*pair, rows)
            if self.run in pair:
                own.add(values)
            if pair in stand_for_all:
                overall.add(values)
        return own.value, overall.value

    def _agreement_between(self, first: str, second: str, rows: Rows) -> Array:
        if self.truth:
            counted = self.data.counted_scores[0].counted[second]
        else:
            counted = self.data.kind.counted(self._source.cells(first, second), self.data.policy)
        return _per_object(
            counted.cells, self.data.kind.agreements(counted), rows.labelings[first], rows.labelings[second]
        )


class _Mean:
    """For each object, over the values that are known."""

    def __init__(self, objects: int) -> None:
        self._sums, self._counts = np.zeros(objects), np.zeros(objects)

    def add(self, values: Array) -> None:
        is_known = ~np.isnan(values)
        self._sums += np.where(is_known, values, 0)
        self._counts += is_known

    @property
    def value(self) -> Array:
        return self._sums / np.where(self._counts, self._counts, np.nan)


def _pair(run: str, other: str) -> tuple[str, str]:
    return min(run, other), max(run, other)


def _pairs_of(runs: Sequence[str]) -> list[tuple[str, str]]:
    """All pairs of a few runs. Of many, a sample that has each equally often, so that the work stays linear."""
    if len(runs) <= _ALL_PAIRS_UP_TO:
        return [_pair(*pair) for pair in combinations(runs, 2)]
    # Neighbours in a sweep are alike, so the runs are shuffled. Each is then paired with the next few.
    shuffled = np.random.default_rng(0).permutation(sorted(runs)).tolist()
    partners = math.ceil(math.comb(_ALL_PAIRS_UP_TO, 2) / len(runs))
    return [
        _pair(run, shuffled[(place + step) % len(runs)])
        for place, run in enumerate(shuffled)
        for step in range(1, partners + 1)
    ]


def _per_object(joint: Cells, per_cell: Array, first: Labeling, second: Labeling) -> Array:
    """NaN for an object that is in no cell, as when it has no truth."""
    rows, columns = joint.columns
    width = np.int64(len(columns.names) + 1)
    cells = pd.Index(rows.codes * width + columns.codes)
    return np.append(per_cell, np.nan)[
        cells.get_indexer(first.codes_in(rows) * width + second.codes_in(columns))
    ]
