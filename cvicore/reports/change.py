"""A change between two versions as users hold it."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Self

import pandas as pd

from cvicore.errors import InputError
from cvicore.evaluation.changes import Changes
from cvicore.evaluation.cluster_events import EVENTS
from cvicore.evaluation.scores import Quantity
from cvicore.indices import Index
from cvicore.indices.registry import ByIndex
from cvicore.reports import change_sections, stored
from cvicore.reports.document import Document, TextTable, Words
from cvicore.reports.result import Charts, Measured, Result


class Change(Result):
    """What `diff` found.

    Attributes
    ----------
    verdict : str
        The change in one sentence.
    objects : DataFrame
        A row for each object, under its id: its old and new cluster, the new one's stable id, and its status, which
        is stayed, moved, added or removed. `next_stable` is the id that the next run's first new cluster gets.
    clusters : DataFrame
        A row for each link from an old cluster to a new one, with its objects, its event, which is kept, split,
        merged, new or gone, and the sizes of both clusters. The largest effect comes first.
    counts : dict
        The objects that are shared, moved, added and removed, and the clusters in each kind of event.
    scores : dict
        Some indices on the shared objects, with the old version in the place of the truth.
    doubts : list of str
        Where the input could be read otherwise. With any, the verdict is provisional.

    Examples
    --------
    >>> import cvicore
    >>> change = cvicore.diff(list("aaabbb"), list("xxxyyx"))
    >>> cvicore.Change.from_json(change.to_json()).counts["moved"]
    1
    """

    kind = "change"

    def __init__(self, changes: Changes, words: Words, saved: stored.Saved | None = None) -> None:
        super().__init__(words, saved)
        self.changes = changes

    @classmethod
    def _of_saved(cls, saved: stored.Saved) -> Self:
        assert isinstance(saved.numbers, Changes)
        return cls(saved.numbers, saved.words, saved)

    @cached_property
    def objects(self) -> pd.DataFrame:
        # They are the next run's old version, which has to know that they rest on a guess.
        return self.changes.objects.assign(qualifiers="provisional") if self.doubts else self.changes.objects

    def iter_objects(self) -> Iterator[pd.DataFrame]:
        return iter([self.objects])

    @cached_property
    def clusters(self) -> pd.DataFrame:
        links = self.changes.links
        columns = {"old": links.old, "new": links.new, "objects": links.objects, "event": links.event}
        if links.old_size:
            columns |= {"old_size": links.old_size, "new_size": links.new_size}
        return pd.DataFrame(columns)

    @property
    def counts(self) -> dict[str, int]:
        return asdict(self.changes.tallies)

    @property
    def scores(self) -> dict[str, float]:
        return ByIndex(self.changes.scores)

    def measured(self, index: Index, quantity: Quantity) -> Measured:
        if quantity != "value":
            raise InputError(
                f"A change is counted, not estimated, so it has no interval. Require {index.symbol} itself."
            )
        return Measured("the shared objects", self.changes.score(index))

    def tallied(self, what: str) -> tuple[int, int, str]:
        counts = self.counts
        if what in EVENTS:
            version = "new" if what == "new" else "old"
            return counts[what], counts[f"{version}_clusters"], f"clusters of the {version} version"
        if what == "moved":
            return counts[what], counts["shared"], "shared objects"
        return counts[what], counts["shared"] + counts["removed"], "objects of the old version"

    def to_csv(self, *, wide: bool = False) -> str:
        """`clusters` or, if `wide`, one row with `counts` and `scores`."""
        if wide:
            return self._csv(zip(*(self.counts | self.scores).items(), strict=True))
        return self._csv([self.clusters.columns, *self.clusters.itertuples(index=False)])

    def _for_a_paper(self) -> TextTable:
        return change_sections.event_table(self.changes)

    def _stored(self) -> bytes:
        return stored.change_json(self.changes, self.words)

    def document(self) -> Document:
        return change_sections.change_document(self.changes, self.words)

    def charts(self) -> Charts:
        return {"flow": lambda *_: change_sections.flow_panel(self.changes)} if self.changes.flows else {}
