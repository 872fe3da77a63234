"""What changed between two versions of a clustering. Only the objects that both hold are scored and matched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from cvicore.arguments import Policy, checked_policy
from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.evaluation.mistakes import UNASSIGNED, Events
from cvicore.indices import INDICES
from cvicore.indices.assignment import best_matching
from cvicore.labelings.counting import count_codes
from cvicore.labelings.unassigned import cluster_sizes, default_policy, plainest, settled
from cvicore.labels import NO_LABEL, Array, Labeling, as_text_column
from cvicore.reading.applying.versions import Versions

Event = Literal["merged", "split", "new", "gone", "kept"]
EVENTS: tuple[Event, ...] = ("merged", "split", "new", "gone", "kept")
STATUSES = ("stayed", "moved", "added", "removed")
SCORED = ("adjusted_rand", "normalized_mutual_info", "wallace_2", "wallace_1")
_MOST_DRAWN, _DRAWN_OF_AN_EVENT = 20, 6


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


class Flow(NamedTuple):
    old: str
    new: str
    objects: int
    event: Event | None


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

    def score(self, key: str) -> float:
        if key not in self.scores:
            raise InputError(
                f"This saved change holds no {INDICES[key].symbol}. Give the two versions again."
            )
        return self.scores[key]


class _Side:
    """One version. Its codes count the clusters, and then one more for all that is absent or in no cluster."""

    def __init__(self, versions: Versions, name: str, alone: bool) -> None:
        self.holds, self.labels = versions.holds(name), versions.with_noise(name)
        self.noise, self.assigned = versions.noise_in(name), versions.labeling(name)
        loose = np.flatnonzero(self.holds & (self.assigned.codes == NO_LABEL))
        self.count = len(self.assigned.names) + (len(loose) if alone else 0)
        self.codes = np.where(self.assigned.codes == NO_LABEL, self.count, self.assigned.codes).astype(
            np.intp
        )
        if alone:
            self.codes[loose] = len(self.assigned.names) + np.arange(len(loose))
        self.sizes = np.bincount(self.codes, minlength=self.count + 1)

    def named(self, codes: Array) -> list[str | None]:
        names = np.append(self.assigned.names, np.array([UNASSIGNED, None], object))
        return names[np.where(codes == NO_LABEL, NO_LABEL, np.minimum(codes, len(names) - 2))].tolist()


class CountedChanges(Changes):
    def __init__(self, versions: Versions, policy: Policy | None = None) -> None:
        self.versions, (old_name, new_name) = versions, versions.candidates
        labelings = [versions.with_noise(name) for name in versions.runs]
        policy = checked_policy(policy) or default_policy(map(cluster_sizes, labelings))
        self._old, self._new = old, new = [
            _Side(versions, name, policy == "singletons") for name in versions.runs
        ]
        self._shared = shared = np.flatnonzero(old.holds & new.holds)
        if len(shared) < 2:
            raise InputError("The two versions share fewer than two objects.", "Check {id}.")
        counted = count_codes(old.codes[shared], new.codes[shared]).sparse()
        self._table = table = replace(counted, shape=(old.count + 1, new.count + 1), thorough=True)
        in_clusters = (table.rows < old.count) & (table.columns < new.count)
        weights = table.counts * in_clusters
        # Objects that are removed or left unassigned are lost to their cluster alike.
        self._lost, self._gained = (
            old.sizes - table.by_class(np.add, weights),
            new.sizes - table.by_cluster(np.add, weights),
        )
        self._gone = np.flatnonzero((2 * self._lost > old.sizes)[:-1])
        self._fresh = np.flatnonzero((2 * self._gained > new.sizes)[:-1])
        self._eligible = in_clusters & (2 * self._lost <= old.sizes)[table.rows]
        self._events = events = Events(table, self._eligible)
        matched = best_matching(table, weights) if weights.any() else np.empty(0, np.intp)
        self._match_of = np.full(new.count + 1, NO_LABEL)
        self._match_of[new.count] = old.count
        self._match_of[table.columns[matched]] = table.rows[matched]
        stayed = int(table.counts[self._match_of[table.columns] == table.rows].sum())
        self._is_kept = table.by_class(np.add, weights * self._eligible) > 0
        self._is_kept[table.rows[events.merging]] = self._is_kept[events.split_costs > 0] = False
        tallies = Tallies(
            shared=len(shared),
            moved=len(shared) - stayed,
            added=int(new.holds.sum()) - len(shared),
            removed=int(old.holds.sum()) - len(shared),
            old_clusters=old.count,
            new_clusters=new.count,
            merged=int(events.merging.sum()),
            split=int(np.count_nonzero(events.split_costs)),
            new=len(self._fresh),
            gone=len(self._gone),
            kept=int(self._is_kept.sum()),
        )
        self._as_scored = [Labeling(labels.codes[shared], labels.names) for labels in labelings]
        self.unassigned = [int((side.holds & (side.assigned.codes == NO_LABEL)).sum()) for side in (old, new)]
        super().__init__((old_name, new_name), plainest(policy, self._as_scored), tallies)

    @cached_property
    def _scored_table(self) -> Table | None:
        if not any(self.unassigned):
            return self._table
        old, new = (settled(labels, self.policy) for labels in self._as_scored)
        kept = (old != NO_LABEL) & (new != NO_LABEL)
        return count_codes(old[kept], new[kept]) if kept.sum() > 1 else None

    def score(self, key: str) -> float:
        """With the old version in the place of the truth."""
        if key == "accuracy":
            return 1 - self.tallies.moved / self.tallies.shared
        return float(INDICES[key].evaluate(self._scored_table)) if self._scored_table else np.nan

    @cached_property
    def scores(self) -> dict[str, float]:
        return {key: self.score(key) for key in (*SCORED, "accuracy")}

    @cached_property
    def _ranked_links(self) -> pd.DataFrame:
        """In codes. An event's effect is the number of objects that it moves, adds or removes."""
        table, events = self._table, self._events
        rows, columns, counts = table.rows, table.columns, table.counts
        main_part = table.by_class(np.maximum, counts * self._eligible)
        kept = self._eligible & self._is_kept[rows] & (counts == main_part[rows])
        parts = [
            (self._gone, NO_LABEL, self._lost[self._gone], "gone", self._gone, self._lost[self._gone]),
            (NO_LABEL, self._fresh, self._gained[self._fresh], "new", self._fresh, self._gained[self._fresh]),
        ]
        for event, cells, owners, effects in (
            ("merged", events.merging, columns, events.merge_costs),
            ("split", events.splitting & ~events.merging, rows, events.split_costs),
            ("kept", kept, rows, table.class_sizes - main_part),
        ):
            parts.append(
                (rows[cells], columns[cells], counts[cells], event, owners[cells], effects[owners[cells]])
            )
        fields = ("old", "new", "objects", "event", "owner", "effect")
        links = pd.concat(
            pd.DataFrame(dict(zip(fields, part, strict=True)) | {"event": EVENTS.index(part[3])})
            for part in parts
        )
        is_kept = links["event"] == EVENTS.index("kept")
        links = links.iloc[
            np.lexsort((-links["objects"], links["owner"], links["event"], -links["effect"], is_kept))
        ]
        starts = (np.diff(links["owner"], prepend=-1) != 0) | (np.diff(links["event"], prepend=-1) != 0)
        return links.assign(rank=starts.cumsum())

    @cached_property
    def links(self) -> Links:
        links = {name: values.to_numpy() for name, values in self._ranked_links.items()}
        return Links(
            self._old.named(links["old"]),
            self._new.named(links["new"]),
            links["objects"].tolist(),
            np.array(EVENTS, object)[links["event"]].tolist(),
            links["rank"].tolist(),
        )

    @cached_property
    def flows(self) -> list[Flow]:
        links = self._ranked_links.groupby("rank").head(_DRAWN_OF_AN_EVENT)
        is_new = [(links[side] != NO_LABEL) & ~links[side].duplicated() for side in ("old", "new")]
        links = links[np.maximum(is_new[0].cumsum(), is_new[1].cumsum()) <= _MOST_DRAWN]
        ends = []
        for side, drawn, absent in (
            (self._old, links["old"], "(added)"),
            (self._new, links["new"], "(removed)"),
        ):
            drawn = drawn[drawn != NO_LABEL].unique()
            places = np.full(side.count + 1, len(drawn))
            places[drawn], places[-1] = np.arange(len(drawn)), len(drawn) + 1
            names = [*map(str, side.named(drawn)), "(other clusters)", UNASSIGNED, absent]
            ends.append((np.where(side.holds, places[side.codes], len(drawn) + 2), names, places))
        (old, old_names, old_places), (new, new_names, new_places) = ends
        grid = np.bincount(old * len(new_names) + new, minlength=len(old_names) * len(new_names))
        grid = grid.reshape(len(old_names), -1)
        grid[-3:, -3:] = 0  # What touches no drawn cluster would dwarf the changes.
        events: dict[tuple[int, int], Event] = {
            (
                len(old_names) - 1 if link.old == NO_LABEL else old_places[link.old],
                len(new_names) - 1 if link.new == NO_LABEL else new_places[link.new],
            ): EVENTS[link.event]
            for link in links.itertuples()
        }
        return [
            Flow(old_names[row], new_names[column], int(grid[row, column]), events.get((row, column)))
            for row, column in zip(*grid.nonzero(), strict=True)
        ]

    @cached_property
    def objects(self) -> pd.DataFrame:
        old, new = self._old, self._new
        status = np.select([~old.holds, ~new.holds], [2, 3], self._match_of[new.codes] != old.codes)
        stable = np.append(
            self._stable_ids(), new.labels.as_written(new.noise).names[len(new.assigned.names) :]
        )
        columns = {
            "old": old.labels.as_written(old.noise),
            "new": new.labels.as_written(new.noise),
            "stable": Labeling(new.labels.codes, stable),
            "status": Labeling(status, np.array(STATUSES, object)),
        }
        return pd.DataFrame(
            {name: as_text_column(labels) for name, labels in columns.items()}, self.versions.index
        )

    def _stable_ids(self) -> Array:
        """For each new cluster, its match's label, or else one that was never used."""
        used = self._old.assigned.names
        matches = self._match_of[: len(self._new.assigned.names)]
        is_matched = (matches != NO_LABEL) & (matches < len(used))
        stable = np.empty(len(matches), object)
        stable[is_matched] = used[matches[is_matched]]
        taken = {*used, *self.versions.retired, *filter(None, [self._old.noise, self._new.noise])}
        stable[~is_matched] = list(islice(_unused_labels(taken), int((~is_matched).sum())))
        return stable


def _unused_labels(taken: set[str]) -> Iterator[str]:
    """Numbers go on from the highest. Among other labels, new-1 and so on do."""
    stem = "" if all(re.fullmatch(r"-?\d{1,30}", label, re.ASCII) for label in taken) else "new-"
    numbers = (label.removeprefix(stem) for label in taken if label.startswith(stem))
    highest = max((int(number) for number in numbers if number.isdecimal() and len(number) <= 30), default=0)
    return (f"{stem}{number}" for number in count(highest + 1))
