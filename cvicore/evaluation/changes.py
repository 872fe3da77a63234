"""What changed between two versions of a clustering. Only the objects that both hold are scored and matched."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from cvicore.arguments import Policy, checked_policy
from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.evaluation.cluster_events import CONTINUES_FROM, EVENTS, ClusterEvents, Event, Side
from cvicore.evaluation.flows import Flow, largest_flows
from cvicore.evaluation.stable_ids import stable_ids
from cvicore.indices import INDICES, Index
from cvicore.labelings.grids import count_codes
from cvicore.labelings.unassigned import cluster_sizes, default_policy, plainest, settled
from cvicore.labels import NO_LABEL, Labeling, as_text_column
from cvicore.reading.applying.versions import Versions
from cvicore.reading.stable_id_files import NEXT_STABLE, STABLE_TEXT, STATUSES, as_lasting_text

SCORED = ("adjusted_rand", "normalized_mutual_info", "wallace_2", "wallace_1")


@dataclass(frozen=True)
class Tallies:
    """Of objects, and then of clusters. All but `new_clusters` and `new` count the old version's clusters."""

    shared: int
    moved: int
    added: int
    removed: int
    old_clusters: int
    new_clusters: int
    merged: int
    split: int
    new: int
    gone: int
    kept: int


@dataclass(frozen=True)
class Links:
    """Columns with a row for each link from an old cluster to a new one. The links of one event share a `rank`."""

    old: list[str | None]
    new: list[str | None]
    objects: list[int]
    event: list[Event]
    rank: list[int]
    old_size: list[int] = field(default_factory=list)
    """All the objects of the old cluster, or 0 if there is none. A change that 1.0.0 saved has no sizes."""
    new_size: list[int] = field(default_factory=list)


class Changes:
    """This class holds what a saved file had. `CountedChanges` works out what it is asked for."""

    def __init__(self, names: tuple[str, str], policy: Policy, tallies: Tallies) -> None:
        self.names, self.policy, self.tallies = names, policy, tallies

    @cached_property
    def scores(self) -> dict[str, float]:
        return {}

    @cached_property
    def links(self) -> Links:
        return Links([], [], [], [], [])

    @cached_property
    def flows(self) -> list[Flow]:
        """Those of the clusters in the largest events."""
        return []

    @cached_property
    def objects(self) -> pd.DataFrame:
        raise InputError("A saved change holds no objects. Give the two versions again.")

    def score(self, index: Index) -> float:
        if index.key not in self.scores:
            raise InputError(f"This saved change holds no {index.symbol}. Give the two versions again.")
        return self.scores[index.key]


class CountedChanges(Changes):
    def __init__(self, versions: Versions, policy: Policy | None = None) -> None:
        self.versions = versions
        old_name, new_name = versions.candidates
        labelings = [versions.with_noise(name) for name in versions.runs]
        policy = checked_policy(policy) or default_policy(map(cluster_sizes, labelings))
        old = Side(versions, old_name, policy == "singletons")
        new = Side(versions, new_name, policy == "singletons")
        shared = np.flatnonzero(old.holds & new.holds)
        if len(shared) < 2:
            raise InputError("The two versions share fewer than two objects.", "Check {id}.")
        events = ClusterEvents(old, new, shared)
        tallies = Tallies(
            shared=len(shared),
            moved=len(shared) - events.stayed,
            added=int(new.holds.sum()) - len(shared),
            removed=int(old.holds.sum()) - len(shared),
            old_clusters=old.count,
            new_clusters=new.count,
            merged=int(events.is_merged.sum()),
            split=int(events.is_split.sum()),
            new=int(events.is_new.sum()),
            gone=int(events.is_gone.sum()),
            kept=int(events.is_kept.sum()),
        )
        self._old, self._new, self._events = old, new, events
        self._as_scored = [Labeling(labels.codes[shared], labels.names) for labels in labelings]
        self.unassigned = old.unassigned, new.unassigned
        still_there = events.table.class_sizes[events.is_kept] / old.sizes[events.is_kept]
        self.remnants = int(np.count_nonzero(still_there <= CONTINUES_FROM))
        """The clusters that count as kept, though nearly all of their objects were removed."""
        super().__init__((old_name, new_name), plainest(policy, self._as_scored), tallies)

    @cached_property
    def _scored_table(self) -> Table | None:
        if not any(self.unassigned):
            return self._events.table
        old, new = (settled(labels, self.policy) for labels in self._as_scored)
        kept = (old != NO_LABEL) & (new != NO_LABEL)
        return count_codes(old[kept], new[kept]) if kept.sum() > 1 else None

    def score(self, index: Index) -> float:
        """With the old version in the place of the truth."""
        if index.key == "accuracy":
            return 1 - self.tallies.moved / self.tallies.shared
        return float(index.evaluate(self._scored_table)) if self._scored_table else np.nan

    @cached_property
    def scores(self) -> dict[str, float]:
        return {key: self.score(INDICES[key]) for key in (*SCORED, "accuracy")}

    @cached_property
    def _ranked_links(self) -> pd.DataFrame:
        return self._events.ranked_links()

    @cached_property
    def links(self) -> Links:
        links = self._ranked_links
        old, new = links["old"].to_numpy(), links["new"].to_numpy()
        return Links(
            old=self._old.named(old),
            new=self._new.named(new),
            objects=links["objects"].tolist(),
            event=np.array(EVENTS, object)[links["event"]].tolist(),
            rank=links["rank"].tolist(),
            old_size=np.where(old == NO_LABEL, 0, self._old.sizes[old]).tolist(),
            new_size=np.where(new == NO_LABEL, 0, self._new.sizes[new]).tolist(),
        )

    @cached_property
    def flows(self) -> list[Flow]:
        return largest_flows(self._old, self._new, self._ranked_links)

    @cached_property
    def objects(self) -> pd.DataFrame:
        old, new = self._old, self._new
        has_moved = self._events.match_of[new.codes] != old.codes
        status = np.select(
            [~old.holds, ~new.holds, has_moved],
            [STATUSES.index("added"), STATUSES.index("removed"), STATUSES.index("moved")],
            STATUSES.index("stayed"),
        )
        ids = stable_ids(old, new, self._events.continuation_of, self.versions.history)
        columns = {
            "old": old.labels.as_written(old.noise),
            "new": new.labels.as_written(new.noise),
            "stable": Labeling(self.versions.labeling(self.names[1]).codes, ids.of_clusters),
            "status": Labeling(status, np.array(STATUSES, object)),
            NEXT_STABLE: Labeling(np.zeros(len(status), np.int8), np.array([ids.next], object)),
        }
        lasting = as_lasting_text(ids.of_clusters)
        if lasting is not None:
            columns[STABLE_TEXT] = Labeling(columns["stable"].codes, lasting)
        return pd.DataFrame(
            {name: as_text_column(labels) for name, labels in columns.items()}, self.versions.index
        )
