"""Where clusters overlap, nothing is split or merged. Each class has a best match instead, and so has each cluster."""

import numpy as np

from cvicore.contingency import Table
from cvicore.evaluation.cluster_names import made_distinct
from cvicore.evaluation.mistakes import (
    LISTED_CLUSTERS,
    SPLIT_BELOW,
    Mistakes,
    Overlap,
    grid_of,
    matched_order,
)
from cvicore.indices.overlaps import overlaps_in_cells
from cvicore.labelings.memberships import CoverTable
from cvicore.labels import NO_LABEL, Array


class BestMatches:
    def __init__(self, table: CoverTable) -> None:
        self._table, nothing = table, np.empty(0, np.intp)
        self._sizes = table.group_sizes(0), table.group_sizes(1)
        self._names = table.sets[0].clusters, table.sets[1].clusters
        self._both = both = table.derived(CoverTable.in_common) or Table((0, 0), nothing, (nothing, nothing))
        self._f1 = 2 * both.counts / (self._sizes[0][both.rows] + self._sizes[1][both.columns])
        order = np.argsort(-self._f1, kind="stable")
        self._best = [np.full(len(sizes), NO_LABEL) for sizes in self._sizes]
        """For each class, and for each cluster, its cell with the highest F1."""
        for best, places in zip(self._best, (both.rows, both.columns), strict=True):
            matched, firsts = np.unique(places[order], return_index=True)
            best[matched] = order[firsts]

    def mistakes(self) -> Mistakes | None:
        both, (classes, clusters) = self._both, self._names
        if not len(both.counts):
            return None
        f1, found = np.append(self._f1, 0)[self._best[0]], np.append(both.counts, 0)[self._best[0]]
        rows, columns = matched_order(both, np.where(found > 0, self._sizes[0] - found, -1))
        shares = both.counts / self._sizes[1][both.columns]
        largest = np.sort(np.argsort(-self._sizes[1], kind="stable")[:LISTED_CLUSTERS])
        return Mistakes(
            classes=classes[rows].tolist(),
            clusters=clusters[columns].tolist(),
            counts=grid_of(both, rows, columns).tolist(),
            mapping=[self._overlap(1, cluster, shares) for cluster in largest],
            mapping_total=len(clusters),
            split=[],
            split_total=0,
            merged=[],
            merged_total=0,
            other_classes=len(classes) - len(rows),
            other_clusters=len(clusters) - len(columns),
            matches=[
                self._overlap(0, row, self._f1) for row in np.argsort(f1, kind="stable")[:LISTED_CLUSTERS]
            ],
            class_sizes=dict(zip(classes[rows].tolist(), self._sizes[0][rows].tolist(), strict=True)),
        )

    def _overlap(self, side: int, place: int, values: Array) -> Overlap:
        cell, others = self._best[side][place], self._both.rows if side else self._both.columns
        parts = [] if cell == NO_LABEL else [(str(self._names[1 - side][others[cell]]), float(values[cell]))]
        return Overlap(str(self._names[side][place]), int(self._sizes[side][place]), parts)

    def cluster_names(self) -> dict[str, str]:
        both, best = self._both, self._best[1]
        names = np.append(self._names[0][both.rows], "(no class)")[best]
        is_mixed = (best != NO_LABEL) & (np.append(both.counts, 0)[best] < SPLIT_BELOW * self._sizes[1])
        names[is_mixed] = "mixed: " + names[is_mixed] + " + others"
        return dict(zip(self._names[1], made_distinct(names, self._names[1]), strict=True))

    def misplaced(self) -> Array:
        """For each cell, whether it is in a cluster whose best match is none of its classes."""
        classes, clusters = self._table.members
        cell, cluster = clusters.nonzero()
        width, own = np.int64(classes.shape[1] + 1), classes.nonzero()
        match = np.append(self._both.rows, classes.shape[1])[self._best[1][cluster]]
        is_wrong = ~np.isin(cell * width + match, own[0] * width + own[1])
        return np.bincount(cell, is_wrong, len(self._table.counts)) > 0


def agreements(table: CoverTable) -> Array:
    """For each cell, the smaller of its BCubed precision and recall. In no class and no cluster, it agrees fully."""
    precision, recall = overlaps_in_cells(table)
    return np.nan_to_num(np.fmin(precision, recall), nan=1)
