"""A row for each object. All that is said of an object follows from its cell."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cvicore.evaluation.cluster_names import cluster_names
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.matches import BestMatches, agreements
from cvicore.evaluation.mistakes import UNASSIGNED
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Rows
from cvicore.labelings.memberships import CoverTable
from cvicore.labelings.unassigned import Counted
from cvicore.labels import BETWEEN, NO_LABEL, Array, Labeling, as_text_column


class ObjectTable:
    """One run's objects, a batch of rows at a time."""

    def __init__(self, data: CountedDataset, run: str) -> None:
        self.data, self.run, self._source = data, run, data.source
        self.truth = data.source.truth
        siblings = data.settings[data.runs[run].method, data.runs[run].setting]
        self.among = siblings if siblings[1:] and not self.truth else list(data.runs)
        """The runs behind the mean agreement. With no truth, seeds are compared only with each other."""

    def batches(self, numbers: Sequence[str] = ()) -> Iterator[tuple[Rows, pd.DataFrame]]:
        """Each with the rows that it is about, which also hold the columns of `numbers`."""
        for rows in self._source.rows([*self._source.truths, *self.among], numbers):
            yield rows, self._frame(rows)

    @cached_property
    def names(self) -> dict[str, str]:
        """By the label of each cluster that has an object with a truth."""
        matches = self.data.best_matches(self.run) if self.data.as_sets else None
        if matches:
            return matches.cluster_names()
        cells = self.data.counted_scores[0].counted[self.run].blanked
        return dict(zip(cells.columns[1].names, cluster_names(cells), strict=True))

    def _frame(self, rows: Rows) -> pd.DataFrame:
        clusters, nothing = rows.labelings[self.run], Labeling(np.full(len(rows.ids), NO_LABEL), np.empty(0))
        classes, names, misplaced = nothing, nothing, np.full(len(rows.ids), np.nan)
        if self.truth:
            counted = self.data.counted_scores[0].counted[self.run]
            classes, names = rows.labelings[self.truth], self._named(clusters)
            misplaced = _per_object(counted.cells, _misplaced(counted), classes, clusters)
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
        return pd.DataFrame(columns | self._other_truths(rows), rows.ids)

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

    def _agreements(self, rows: Rows) -> Array:
        """Each object's mean over the comparisons that this run is in, and over all."""
        sums, counts = np.zeros((2, 2, len(rows.ids)))
        for first, second in self._comparisons():
            if self.truth:
                counted = self.data.counted_scores[0].counted[second]
            else:
                counted = Counted(self._source.cells(first, second), self.data.policy, self.data.as_sets)
            values = _per_object(
                counted.cells, _agreements(counted), rows.labelings[first], rows.labelings[second]
            )
            is_known, start = ~np.isnan(values), 0 if self.run in (first, second) else 1
            sums[start:] += np.where(is_known, values, 0)
            counts[start:] += is_known
        return sums / np.where(counts, counts, np.nan)

    def _comparisons(self) -> Iterable[tuple[str, str]]:
        return [(self.truth, run) for run in self.among] if self.truth else combinations(self.among, 2)


def _misplaced(counted: Counted) -> Array:
    table = counted.table if counted.as_sets else None
    return (
        _of_kept(counted, BestMatches(table).misplaced())
        if isinstance(table, CoverTable)
        else counted.misplaced
    )


def _agreements(counted: Counted) -> Array:
    table = counted.table if counted.as_sets else None
    return _of_kept(counted, agreements(table)) if isinstance(table, CoverTable) else counted.agreements


def _of_kept(counted: Counted, values: Array) -> Array:
    per_cell = np.full(len(counted.kept), np.nan)
    per_cell[counted.kept] = values
    return per_cell


def _per_object(joint: Cells, per_cell: Array, first: Labeling, second: Labeling) -> Array:
    """NaN for an object that is in no cell, as when it has no truth."""
    rows, columns = joint.columns
    width = np.int64(len(columns.names) + 1)
    cells = pd.Index(rows.codes * width + columns.codes)
    return np.append(per_cell, np.nan)[
        cells.get_indexer(first.codes_in(rows) * width + second.codes_in(columns))
    ]
