"""The objects that go from each old cluster to each new one, for the clusters in the largest events."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cvicore.evaluation.cluster_events import EVENTS, Event, Side
from cvicore.evaluation.mistakes import UNASSIGNED
from cvicore.labels import NO_LABEL, Array

_MOST_CLUSTERS = 20
_MOST_LINKS_OF_AN_EVENT = 6


class Flow(NamedTuple):
    old: str
    new: str
    objects: int
    event: Event | None


class _Nodes:
    """One side of the diagram: the drawn clusters, and then three nodes for all other objects."""

    def __init__(self, side: Side, linked: pd.Series, absent: str) -> None:
        drawn = linked[linked != NO_LABEL].unique()
        self.drawn = len(drawn)
        self.names = [*map(str, side.named(drawn)), "(other clusters)", UNASSIGNED, absent]
        self.of_cluster = np.full(side.count + 1, self.drawn)
        self.of_cluster[drawn] = np.arange(self.drawn)
        self.of_cluster[side.count] = self.drawn + 1
        self.of_object: Array = np.where(side.holds, self.of_cluster[side.codes], self.drawn + 2)


def largest_flows(old: Side, new: Side, ranked_links: pd.DataFrame) -> list[Flow]:
    links = _links_that_fit(ranked_links)
    left = _Nodes(old, links["old"], "(added)")
    right = _Nodes(new, links["new"], "(removed)")
    shape = len(left.names), len(right.names)
    grid = np.bincount(left.of_object * shape[1] + right.of_object, minlength=shape[0] * shape[1])
    grid = grid.reshape(shape)
    grid[left.drawn :, right.drawn :] = 0  # What touches no drawn cluster would dwarf the changes.

    events: dict[tuple[int, int], Event] = {}
    for link in links.itertuples():
        row, column = left.of_cluster[link.old], right.of_cluster[link.new]
        # A cluster that is new or gone has no partner, so its largest flow shows the event.
        if link.old == NO_LABEL:
            row = grid[:, column].argmax()
        if link.new == NO_LABEL:
            column = grid[row].argmax()
        events[row, column] = EVENTS[link.event]
    return [
        Flow(left.names[row], right.names[column], int(grid[row, column]), events.get((row, column)))
        for row, column in zip(*grid.nonzero(), strict=True)
    ]


def _links_that_fit(ranked_links: pd.DataFrame) -> pd.DataFrame:
    links = ranked_links.groupby("rank").head(_MOST_LINKS_OF_AN_EVENT)

    def clusters_so_far(side: str) -> pd.Series:
        return ((links[side] != NO_LABEL) & ~links[side].duplicated()).cumsum()

    return links[np.maximum(clusters_so_far("old"), clusters_so_far("new")).to_numpy() <= _MOST_CLUSTERS]
