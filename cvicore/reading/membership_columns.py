"""An overlapping or soft clustering as one column."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from cvicore.labels import BETWEEN, Array
from cvicore.reading.table import Column, Profile, describe
from cvicore.reading.values import as_strings


class MembershipColumn(Column):
    """Its labels are sets of clusters, or the largest shares."""

    def __init__(
        self, values: pa.Array | pa.ChunkedArray, shares: Array | None = None, parts: Sequence[str] = ()
    ) -> None:
        super().__init__(values)
        self.shares, self.parts = shares, parts
        self.overlaps = bool(pc.match_substring(self.spellings, BETWEEN).true_count)

    def take(self, rows: Array) -> "MembershipColumn":
        values = self._dictionary.take(pa.array(rows, mask=rows < 0))
        shares = None if self.shares is None else self.shares[rows] * (rows >= 0)[:, None]
        return MembershipColumn(values, shares, self.parts)

    def tally(self, missing: tuple[str, ...], repeats: Array | None = None) -> Profile:
        """Of the clusters, so that the conventions take it as they would a partition."""
        clusters = pc.split_pattern(as_strings(self.labels(missing).names), BETWEEN).flatten().unique()
        return describe(clusters, super().tally(missing, repeats).filled, len(clusters))
