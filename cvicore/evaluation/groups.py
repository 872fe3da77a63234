"""Objects that come in groups, such as cells from donors. A new sample would bring new groups."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from cvicore.arguments import Policy
from cvicore.errors import TooLargeError
from cvicore.evaluation.jackknife import effective_size
from cvicore.indices import Index
from cvicore.indices.scales import scale_on
from cvicore.labelings.cells import Cells
from cvicore.labelings.unassigned import Counted
from cvicore.labels import Array, Labeling

MOST_LEFT_OUT = 25
"""With more groups, they are dealt into this many sets, and a set at a time is left out."""
MOST_SHOWN = 30
_ENOUGH_GROUPS = 6
"""The fewest that can pass a sign test."""
_MOST_CLASSES = 100
"""Among more, no one class moves a score by much."""


@dataclass(frozen=True)
class GroupLeads:
    """How the first entrant's lead fares among the groups of one column."""

    column: str
    count: int
    only_here: list[str]
    """The rivals that are ruled out in these groups, but not for new ones."""
    runner_up: str | None
    leads: dict[str, float | None]
    """Over the runner-up, within each of the largest groups."""


@dataclass(frozen=True, eq=False)
class Grouped:
    """A truth, a run and the groups, counted together. Objects with no group are one more."""

    cells: Cells
    policy: Policy
    counted: Callable[[Cells, Policy], Counted]

    @property
    def count(self) -> int:
        groups = self.cells.columns[2]
        return len(groups.names) + bool(groups.blanks)

    @cached_property
    def _sets(self) -> Array:
        groups = self.cells.columns[2]
        return ((groups.codes + bool(groups.blanks)) % MOST_LEFT_OUT).astype(np.int8)

    @cached_property
    def freedom(self) -> float:
        """One less than Kish's number of groups, which is small where a few hold most of the objects."""
        sizes = np.bincount(self._sets, self.cells.counts)
        return max(effective_size(sizes, sizes**2) - 1, 1)

    def influences(self, index: Index) -> Array:
        """Terms whose squares add up to the score's variance over new groups.

        The terms of two runs can be subtracted, which gives those of their difference.
        """
        whole = self.counted(self._ungrouped, self.policy).table if index.cost else None
        if whole and index.affordable(self._sets.max() + 1, whole) <= self._sets.max():
            return np.array([math.nan])
        in_sets = (np.flatnonzero(self._sets == each) for each in range(self._sets.max() + 1))
        without_each = np.array([self._score_without(index, cells) for cells in in_sets])
        with np.errstate(invalid="ignore"):  # Infinite scores have no deviations.
            of_groups = (without_each - without_each.mean()) * math.sqrt(1 - 1 / len(without_each))
        return np.append(of_groups, self._influences_of_rare_classes(index))

    def _influences_of_rare_classes(self, index: Index) -> list[float]:
        """Leaving out one of the two donors that hold a class shows little, since they may agree by luck.

        So what such a class adds to the score counts as k votes do in a sign test, where k is its number of groups.
        """
        classes, influences = self.cells.columns[0].codes, []
        whole = self._score_without(index, np.arange(0)) if self._rare_classes else math.nan
        for code, groups in self._rare_classes.items():
            without = self._score_without(index, np.flatnonzero(classes == code))
            if math.isnan(without):
                without = scale_on(self.counted(self._ungrouped, self.policy).table, index).zero
            influences.append((whole - without) / math.sqrt(groups))
        return influences

    @cached_property
    def _rare_classes(self) -> dict[int, float]:
        """The small classes that rest on a few of the groups, each with Kish's number of those."""
        truth = self.cells.columns[0]
        if len(truth.names) > _MOST_CLASSES:
            return {}
        sizes = np.zeros((len(truth.names), MOST_LEFT_OUT))
        np.add.at(sizes, (truth.codes, self._sets), self.cells.counts)
        totals = sizes.sum(axis=1)
        groups = totals**2 / (sizes**2).sum(axis=1)
        is_small = totals < totals.mean() / 2
        # A class in one group goes when that is left out, so it is counted already.
        is_in_few = (groups > 1) & (groups < min(_ENOUGH_GROUPS, (self.freedom + 1) / 2))
        return {code: groups[code] for code in np.flatnonzero(is_small & is_in_few).tolist()}

    def within_largest(self, index: Index) -> dict[str, float]:
        groups = self.cells.columns[2]
        sizes = np.bincount(groups.codes + 1, self.cells.counts)
        largest = [
            code - 1 for code in np.sort(np.argsort(-sizes, kind="stable")[:MOST_SHOWN]) if sizes[code]
        ]
        names = [*groups.names, "(none)"]
        scores = {}
        for code in largest:
            cells = np.flatnonzero(groups.codes == code)
            scores[names[code] or "(noise)"] = self._score(
                index, self._pairs[cells], self.cells.counts[cells]
            )
        return scores

    @cached_property
    def _pairs(self) -> Array:
        """For each cell, the number of its class and cluster together. The cells are sorted by those."""
        classes, clusters = (column.codes for column in self.cells.columns[:2])
        is_new = (np.diff(classes, prepend=-2) != 0) | (np.diff(clusters, prepend=-2) != 0)
        return is_new.cumsum() - 1

    @cached_property
    def _ungrouped(self) -> Cells:
        firsts = np.flatnonzero(np.diff(self._pairs, prepend=-1))
        columns = tuple(Labeling(each.codes[firsts], each.names) for each in self.cells.columns[:2])
        return Cells(columns, np.add.reduceat(self.cells.counts, firsts))

    def _score_without(self, index: Index, cells: Array) -> float:
        """The whole table less these cells, which is far quicker than counting the rest."""
        counts = self._ungrouped.counts.copy()
        np.subtract.at(counts, self._pairs[cells], self.cells.counts[cells])
        pairs = np.flatnonzero(counts > 0)
        return self._score(index, pairs, counts[pairs])

    def _score(self, index: Index, pairs: Array, counts: Array) -> float:
        """NaN if there is one class, since that says nothing about a clustering."""
        truth, run = (Labeling(each.codes[pairs], each.names) for each in self._ungrouped.columns)
        if truth.codes[0] == truth.codes[-1] or "shares" in index.kinds:
            return math.nan
        table = self.counted(Cells((truth, run), counts), self.policy).table
        try:
            return float(index.evaluate(table)) if table else math.nan
        except TooLargeError:
            return math.nan


def margin_over_groups(influences: Array, freedom: float, tail: float, more_variance: float = 0) -> float:
    """With Student's quantile for so few groups. Infinite if some influence is not a number."""
    if not np.isfinite(influences).all():
        return math.inf
    return float(stdtrit(freedom, 1 - tail)) * math.sqrt(influences @ influences + more_variance)
