"""Objects that come in groups, such as cells from donors. A new sample would bring new groups."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from cvicore.arguments import Policy
from cvicore.errors import TooLargeError
from cvicore.evaluation.jackknife import effective_size
from cvicore.indices import Index
from cvicore.indices.registry import OF_SHARES
from cvicore.labelings.cells import Cells, count_cells
from cvicore.labelings.unassigned import Counted
from cvicore.labels import NO_LABEL, Array

MOST_LEFT_OUT = 25
"""With more groups, they are dealt into this many sets, and a set at a time is left out."""
MOST_SHOWN = 30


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
    as_sets: bool = False

    @property
    def count(self) -> int:
        groups = self.cells.columns[2]
        return len(groups.names) + bool((groups.codes == NO_LABEL).any())

    @property
    def _sets(self) -> Array:
        return np.unique(self.cells.columns[2].codes, return_inverse=True)[1] % MOST_LEFT_OUT

    @property
    def freedom(self) -> int:
        """One less than the number of groups, which counts for less where a few hold most of the objects."""
        sizes = np.bincount(self._sets, self.cells.counts)
        return max(round(math.sqrt(len(sizes) * effective_size(sizes, sizes**2))) - 1, 1)

    def without_each(self, index: Index) -> Array:
        """NaN where one class is left, since every candidate then scores alike."""
        sets, classes = self._sets, self.cells.columns[0].codes
        kept = (sets != left_out for left_out in range(sets.max() + 1))
        return np.array([self._score(index, rest) if np.ptp(classes[rest]) else math.nan for rest in kept])

    def within_largest(self, index: Index) -> dict[str, float]:
        groups = self.cells.columns[2]
        sizes = np.bincount(groups.codes + 1, self.cells.counts)
        largest = [
            code - 1 for code in np.sort(np.argsort(-sizes, kind="stable")[:MOST_SHOWN]) if sizes[code]
        ]
        names = [*groups.names, "(none)"]
        return {names[code] or "(noise)": self._score(index, groups.codes == code) for code in largest}

    def _score(self, index: Index, kept: Array) -> float:
        table = Counted(
            count_cells(self.cells.columns[:2], self.cells.counts, kept), self.policy, self.as_sets
        ).table
        try:
            return float(index.evaluate(table)) if table and index.key not in OF_SHARES else math.nan
        except TooLargeError:
            return math.nan


def margin_over_groups(without_each: Array, freedom: int, tail: float, more_variance: float = 0) -> float:
    """The jackknife's, with Student's quantile for so few values. Infinite if some value is not a number."""
    if not np.isfinite(without_each).all():
        return math.inf
    return float(stdtrit(freedom, 1 - tail)) * math.sqrt(
        (len(without_each) - 1) * without_each.var() + more_variance
    )
