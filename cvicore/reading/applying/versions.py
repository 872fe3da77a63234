"""Two versions of a clustering as one data set, in which each may lack objects that the other has."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.indices.scoring import score
from cvicore.labelings.dataset import RunName
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading.applying.join_checks import only_count_rows
from cvicore.reading.applying.laid_out import LaidOut
from cvicore.reading.applying.table_dataset import TableDataset
from cvicore.reading.layout import Layout
from cvicore.reading.lookup import matching
from cvicore.reading.stable_id_files import NEXT_STABLE, History, StableIdColumn

_EXPECTED = ("unmatched-ids", "many-unmatched", "counted-rows")
_TAIL = 200
_FAR_BETTER = 0.3


class Versions(TableDataset):
    """Its two runs are the old version and the new."""

    def __init__(self, table: LaidOut, layout: Layout) -> None:
        by_version = {column.version: name for name, column in table.roles.items()}
        runs = {name: RunName(name) for name in (by_version["old"], by_version["new"])}
        if any(table.columns[name].overlaps for name in runs):
            raise InputError(
                "A change is between partitions, and these clusters overlap. Keep each object's main one.",
                "If each cell is one label, set {no_overlapping}.",
            )
        notes = tuple(note for note in table.notes if note.code not in _EXPECTED)
        doubts = tuple(doubt for doubt in table.doubts if doubt.code not in _EXPECTED)
        super().__init__(replace(table, notes=notes, doubts=doubts), layout, runs)

    @property
    def history(self) -> History | None:
        """If the old version is a file of stable ids."""
        return self._history_of(self.candidates[0])

    def _history_of(self, name: str) -> History | None:
        column = self.table.columns[name]
        return column.history if isinstance(column, StableIdColumn) else None

    def noise_in(self, name: str) -> str | None:
        history = self._history_of(name)
        if history and history.noise:
            return history.noise
        return super().noise_in(name)

    def names_of(self, name: str) -> list[str]:
        """Also "old" or "new", unless a file or a column has that name."""
        own_names, age = super().names_of, self.table.roles[name].version
        is_free = age and not any(matching(age, own_names(run)) for run in self.runs)
        return [*own_names(name), str(age)] if is_free else own_names(name)

    @cached_property
    def notes(self) -> tuple[Message, ...]:
        remedy = "To compare one, name it with {column}."
        return tuple(
            replace(note, remedy=remedy) if note.code == "set-aside" else note for note in super().notes
        )

    def holds(self, name: str) -> Array:
        return ~self.table.absent.get(name, np.zeros(len(self), bool))

    def id_doubts(self) -> list[Message]:
        return self._doubts_on_renumbering() + self._doubts_on_removed_objects()

    def _doubts_on_removed_objects(self) -> list[Message]:
        """With no status, a removed object looks like one with no label. It matters if the new version has it."""
        if self.history is None or self.history.left_out.empty or self.id is None:
            return []
        returned = int(self.table.columns[self.id].ids().isin(self.history.left_out).sum())
        if not returned:
            return []
        text = (
            f"The file of stable ids has no column “status”, so {counted(returned, 'object')} with no label may have "
            "been removed or only unassigned. They count as added. Keep that column."
        )
        return [Message("no-status", text)]

    def _doubts_on_renumbering(self) -> list[Message]:
        """If rows were dropped and the rest numbered afresh, the last ones agree better with each other."""
        if not self.table.absent or "ids" in self.layout.checked:
            return []
        if not all(map(self._only_counts_rows, self.runs)):
            return []
        old, new = (self.labeling(name).codes[self.holds(name)] for name in self.runs)
        end = min(len(old), len(new))
        tail = min(end, _TAIL)
        if tail < 2:
            return []
        from_the_end = score(old[-tail:], new[-tail:], "ARI")["ARI"]
        as_numbered = score(old[end - tail : end], new[end - tail : end], "ARI")["ARI"]
        if from_the_end <= as_numbered + _FAR_BETTER:
            return []
        text = "The index of each version only counts its rows, and they seem to have shifted. Index both by the ids."
        return [Message("renumbered", text)]

    def _only_counts_rows(self, name: str) -> bool:
        ids = self.index[self.holds(name)]
        return str(ids[0]) in ("0", "1") and only_count_rows(ids)

    def label_notes(self, name: str) -> list[Message]:
        notes = [note for note in super().label_notes(name) if note.code != "unassigned"]
        if self.history and not self.history.next_ids and name == self.candidates[0]:
            text = (
                f"The file of stable ids has no column “{NEXT_STABLE}”, so new ids go on from the highest in it. "
                "Keep that column from now on, and no deleted cluster's id can come back."
            )
            notes.append(Message("no-next-id", text))
        return notes

    @cached_property
    def shared(self) -> TableDataset:
        """The objects that both hold, on which one can be better than the other."""
        rows = np.flatnonzero(np.logical_and(*map(self.holds, self.runs)))
        columns = {name: column.take(rows) for name, column in self.table.columns.items()}
        table = LaidOut(self.name, columns, roles=self.table.roles, origins=self.table.origins)
        return TableDataset(table, self.layout, self.runs)


def refuse_repeated_ids(table: LaidOut) -> None:
    for id in table.having("id"):
        column = table.columns[id]
        if column.holds_distinct_integers:  # Far quicker than as text.
            continue
        ids = column.ids()
        repeated = ids[ids.duplicated() & (ids != "")]
        if len(repeated):
            raise repeated_id(f"“{table.name}”", str(repeated[0]))


def repeated_id(where: str, id: str) -> InputError:
    return InputError(
        f"In {where}, the id {quoted([id])} has more than one row. Keep one row for each object."
    )
