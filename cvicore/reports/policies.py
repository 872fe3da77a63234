"""A candidate's cells as a contingency table, under each way to treat its unassigned objects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvicore.contingency import Table
from cvicore.labels import NO_LABEL, Array
from cvicore.reading.dataset import Cells
from cvicore.reports.model import Policy


@dataclass(frozen=True, eq=False)
class Counted:
    """The truth and one candidate, counted together."""

    cells: Cells
    policy: Policy

    @cached_property
    def is_unassigned(self) -> Array:
        return self.cells.columns[1].codes == NO_LABEL

    @property
    def unassigned(self) -> int:
        return int(self.cells.counts[self.is_unassigned].sum())

    @cached_property
    def kept(self) -> Array:
        """Which of the cells are the table's, in order."""
        return ~self.is_unassigned | (self.policy != "drop")

    @cached_property
    def table(self) -> Table | None:
        """None when fewer than two objects are left."""
        truth, candidate = self.cells.columns
        counts, loose, named = self.cells.counts, self.is_unassigned, len(candidate.names)
        if counts[self.kept].sum() < 2:
            return None
        rows, columns = truth.codes.astype(np.intp), candidate.codes.astype(np.intp)
        if self.policy == "singletons" and loose.any():
            columns[loose] = named + np.arange(loose.sum())
            copies = np.concatenate([np.ones(named, np.int64), counts[loose]])
            return Table.from_cells(rows, columns, np.where(loose, 1, counts), copies)
        columns[loose] = named
        return Table.from_cells(rows[self.kept], columns[self.kept], counts[self.kept])

    def cell_of(self, classes: Array, clusters: Array) -> Array:
        """The position among these cells of each pair of codes."""
        truth, candidate = self.cells.columns
        width = np.int64(len(candidate.names) + 1)
        return np.searchsorted(truth.codes * width + candidate.codes, classes * width + clusters)
