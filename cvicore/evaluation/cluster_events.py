"""Which clusters go on from one version to the next, and what became of the others."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from cvicore.evaluation.mistakes import UNASSIGNED, Events
from cvicore.indices.assignment import best_matching
from cvicore.labelings.grids import count_codes
from cvicore.labels import NO_LABEL, Array
from cvicore.reading.applying.versions import Versions

Event = Literal["merged", "split", "new", "gone", "kept"]
EVENTS: tuple[Event, ...] = ("merged", "split", "new", "gone", "kept")
CONTINUES_FROM = 0.2
"""The share of its objects that a cluster must pass on to its match, to continue as that."""


class Side:
    """One version. Its codes count the clusters, and then one more for all that is absent or in no cluster."""

    def __init__(self, versions: Versions, name: str, unassigned_are_alone: bool) -> None:
        self.holds = versions.holds(name)
        self.labels = versions.with_noise(name)
        self.noise = versions.noise_in(name)
        assigned = versions.labeling(name)
        self.cluster_names = assigned.names
        unassigned = np.flatnonzero(self.holds & (assigned.codes == NO_LABEL))
        self.unassigned = len(unassigned)
        self.count = len(assigned.names) + (len(unassigned) if unassigned_are_alone else 0)
        self.codes = np.where(assigned.codes == NO_LABEL, self.count, assigned.codes).astype(np.intp)
        if unassigned_are_alone:
            self.codes[unassigned] = len(assigned.names) + np.arange(len(unassigned))
        self.sizes = np.bincount(self.codes, minlength=self.count + 1)

    def named(self, codes: Array) -> list[str | None]:
        """None for NO_LABEL."""
        names = np.append(self.cluster_names, np.array([UNASSIGNED, None], object))
        return names[np.minimum(codes, len(self.cluster_names))].tolist()


class ClusterEvents:
    """An old cluster continues, or else is split, merged or gone. So each id that ends or begins has an event.

    The masks have an entry for each code of their `Side`.
    """

    def __init__(self, old: Side, new: Side, shared: Array) -> None:
        self._old, self._new = old, new
        counted = count_codes(old.codes[shared], new.codes[shared]).sparse()
        table = replace(counted, shape=(old.count + 1, new.count + 1), thorough=True)
        self.table = table
        in_clusters = (table.rows < old.count) & (table.columns < new.count)
        overlaps = table.counts * in_clusters

        matched = best_matching(table, overlaps) if overlaps.any() else np.empty(0, np.intp)
        self.match_of = self._old_of_each_new(matched)
        self.match_of[new.count] = old.count  # An object that is unassigned in both has stayed.

        self._continuing = matched[self._continue(matched)]
        self.continuation_of = self._old_of_each_new(self._continuing)
        ends = ~_marked(table.rows[self._continuing], old)
        begins = ~_marked(table.columns[self._continuing], new)
        ends[old.count] = False
        begins[new.count] = False

        # The few objects that outlive a deleted cluster make no split and no merge, wherever they go.
        is_mostly_lost = 2 * table.by_class(np.add, overlaps) < old.sizes
        is_deleted = ends & is_mostly_lost
        self._events = Events(table, in_clusters & ~is_deleted[table.rows])
        self.is_merged = _marked(table.rows[self._events.merging], old)
        self.is_split = self._events.split_costs > 0
        self.is_gone = ends & ~self.is_merged & ~self.is_split
        self.is_kept = _marked(table.rows[self._continuing], old) & ~self.is_merged & ~self.is_split

        is_mostly_added = 2 * table.by_cluster(np.add, overlaps) < new.sizes
        is_explained = _marked(table.columns[self._events.merging | self._events.splitting], new)
        self.is_new = begins & (is_mostly_added | ~is_explained)

    def _continue(self, matched: Array) -> Array:
        """For each matched cell. The best matching also pairs off leftovers that have a few strays in common."""
        table = self.table
        rows, columns, common = table.rows[matched], table.columns[matched], table.counts[matched]
        before, after = self._old.sizes[rows], self._new.sizes[columns]
        # What is left of a cluster that went into another, or into noise, is not that cluster.
        holds_together = common / table.class_sizes[rows] > CONTINUES_FROM
        # Growing or shrinking changes no cluster's identity. Losing most members and gaining many others does.
        grew_or_shrank = 2 * common > np.minimum(before, after)
        are_alike = common / np.maximum(before, after) > CONTINUES_FROM
        return holds_together & (grew_or_shrank | are_alike)

    def _old_of_each_new(self, cells: Array) -> Array:
        old_codes = np.full(self._new.count + 1, NO_LABEL)
        old_codes[self.table.columns[cells]] = self.table.rows[cells]
        return old_codes

    @property
    def stayed(self) -> int:
        table = self.table
        return int(table.counts[self.match_of[table.columns] == table.rows].sum())

    def ranked_links(self) -> pd.DataFrame:
        """A row for each link, in codes. The links of one event share a rank, and kept clusters come last."""
        links = pd.concat(self._links_by_event())
        is_kept = links["event"] == EVENTS.index("kept")
        order = np.lexsort((-links["objects"], links["cluster"], links["event"], -links["effect"], is_kept))
        links = links.iloc[order]
        starts_event = links[["event", "cluster"]].diff().ne(0).any(axis=1)
        return links.assign(rank=starts_event.cumsum().to_numpy())

    def _links_by_event(self) -> list[pd.DataFrame]:
        """Each names the cluster that its event is about, and the effect: the objects moved, added or removed."""
        table, events = self.table, self._events
        old_sizes, new_sizes = self._old.sizes, self._new.sizes

        def of_cells(event: Event, cells: Array, clusters: Array, effects: Array) -> pd.DataFrame:
            return _links(
                event, table.rows[cells], table.columns[cells], table.counts[cells], clusters, effects
            )

        merging = np.flatnonzero(events.merging)
        merged_into = table.columns[merging]
        splitting = np.flatnonzero(events.splitting & ~events.merging)
        split = table.rows[splitting]
        kept = self._continuing[self.is_kept[table.rows[self._continuing]]]
        left_or_joined = old_sizes[table.rows[kept]] + new_sizes[table.columns[kept]] - 2 * table.counts[kept]
        gone = np.flatnonzero(self.is_gone)
        fresh = np.flatnonzero(self.is_new)
        return [
            of_cells("merged", merging, merged_into, events.merge_costs[merged_into]),
            of_cells("split", splitting, split, events.split_costs[split]),
            of_cells("kept", kept, table.rows[kept], left_or_joined),
            _links("gone", gone, NO_LABEL, old_sizes[gone], gone, old_sizes[gone]),
            _links("new", NO_LABEL, fresh, new_sizes[fresh], fresh, new_sizes[fresh]),
        ]


def _marked(codes: Array, side: Side) -> Array:
    mask = np.zeros(side.count + 1, bool)
    mask[codes] = True
    return mask


def _links(
    event: Event, old: Array | int, new: Array | int, objects: Array, clusters: Array, effects: Array
) -> pd.DataFrame:
    columns = {"old": old, "new": new, "objects": objects, "cluster": clusters, "effect": effects}
    return pd.DataFrame(columns | {"event": EVENTS.index(event)})
