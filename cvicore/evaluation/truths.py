"""How a further truth stands to the first: as another annotator, or as another level of one annotation."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from cvicore.evaluation.kinds import Kind
from cvicore.evaluation.usual_indices import ARI
from cvicore.indices import INDICES
from cvicore.labelings.cells import Cells, count_cells
from cvicore.labels import NO_LABEL, Array, Labeling

Relation = Literal["annotator", "finer", "coarser"]
_MOST_SLIPS, _LEAST_DIVIDED = 0.05, 0.02
_FEWEST_FOR_A_CEILING = 100
"""On fewer objects, two annotators' agreement is too unsure to say that a candidate has reached it."""


@dataclass(frozen=True)
class OtherTruth:
    name: str
    relation: Relation
    agreement: float | None
    """Its ARI with the first, or Omega. None if either has under two classes where both have labels."""
    ceiling: float | None
    """About the most that a perfect clustering could score in ARI, if annotators err independently."""


class TruthPair:
    """The first truth and another, counted together on the objects that have both."""

    def __init__(self, name: str, cells: Cells, kind: Kind) -> None:
        self.name, self._kind = name, kind
        has_both = cells.columns[1].codes != NO_LABEL
        self.cells = count_cells(cells.columns, cells.counts, has_both) if has_both.any() else None

    def summary(self, against_a_shuffle: bool) -> OtherTruth:
        table = self._kind.counted(self.cells, "cluster").table if self.cells else None
        if table is None or min(table.class_count, table.cluster_count) < 2:
            return OtherTruth(self.name, "annotator", None, None)
        key = self._kind.usual.adjusted
        agreement = float(INDICES[key].evaluate(table))
        is_plain_ari = against_a_shuffle and key == ARI
        has_ceiling = (
            self.relation == "annotator"
            and is_plain_ari
            and agreement > 0
            and table.n >= _FEWEST_FOR_A_CEILING
        )
        # Spearman's correction for attenuation: each annotator's own errors enter their agreement twice.
        return OtherTruth(self.name, self.relation, agreement, math.sqrt(agreement) if has_ceiling else None)

    @cached_property
    def relation(self) -> Relation:
        """A finer level divides the coarser's classes far more often than it cuts across them."""
        if self.cells is None or not self._kind.splits_and_merges:
            return "annotator"
        first, other = (len(column.names) for column in self.cells.columns)
        finer = int(other > first)
        shares = self.cells.counts / self.cells.counts.sum()
        slips, divided = shares @ ~self._is_largest(finer), shares @ ~self._is_largest(1 - finer)
        if first == other or slips > _MOST_SLIPS or divided < max(_LEAST_DIVIDED, 4 * slips):
            return "annotator"
        return "finer" if finer else "coarser"

    def _is_largest(self, side: int) -> Array:
        """Which cells are the first largest of their class in one of the truths."""
        assert self.cells
        codes = self.cells.columns[side].codes
        order = np.lexsort((-self.cells.counts, codes))
        is_largest = np.zeros(len(codes), bool)
        is_largest[order[np.unique(codes[order], return_index=True)[1]]] = True
        return is_largest

    @cached_property
    def disagreeing(self) -> Array:
        """The cells on which the truths disagree. Classes are matched by name, or else by their objects."""
        assert self.cells
        if self.relation != "annotator":
            return ~self._is_largest(int(self.relation == "finer"))
        first, other = (_names_of(column) for column in self.cells.columns)
        if 2 * (self.cells.counts @ (first == other)) > self.cells.counts.sum():
            return first != other
        return ~(self._is_largest(0) & self._is_largest(1))


def _names_of(labels: Labeling) -> Array:
    return labels.names[labels.codes]
