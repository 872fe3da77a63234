"""A data set whose rows stay where they are. Counts of labels come back, and rows only in pieces."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Accounts, Rows, RunName
from cvicore.labels import Array, Labeling
from cvicore.messages import Message
from cvicore.reading.applying.label_checks import blank_truth, repeated_ids
from cvicore.reading.applying.laid_out import LaidOut, Origin
from cvicore.reading.applying.table_dataset import LaidOutDataset, TableDataset, abridged, role_notes
from cvicore.reading.counted_table import CountedTable
from cvicore.reading.layout import Layout, TableLayout, having
from cvicore.reading.table import Column


class EngineDataset(LaidOutDataset):
    """Groups are cleaned by the very code that cleans rows in memory, so both give the same cells."""

    is_streamed = True

    def __init__(
        self,
        table: CountedTable,
        entry: TableLayout,
        layout: Layout,
        notes: Sequence[Message],
        doubts: Sequence[Message],
    ) -> None:
        if layout.blank_truth == "alone":
            raise InputError(
                "Rows that stay in an engine cannot get classes of their own. Fill the blanks with the ids."
            )
        self._table, self.layout = table, layout
        self._notes, self._doubts = notes, doubts
        self._stored_as = {column.name or name: name for name, column in entry.columns.items()}
        self._roles = {title: entry.columns[name] for title, name in self._stored_as.items()}
        self._counted_together: set[frozenset[str]] = set()
        self._labels: dict[str, tuple[pa.Array, Labeling]] = {}
        self._counts = having(self._roles, "count", "weight")
        self.name = self.source = table.name
        self.take_roles(self._roles)
        self.runs = {name: RunName(name) for name in having(self._roles, "candidate")}
        self.grouped(self.candidates[: 1 if self.truth else 2]).check_enough()

    def cells(self, *names: str) -> Cells:
        return self.grouped(names).cells(*names)

    @property
    def row_count(self) -> int:
        return int(self._table.grouped([self._stored_as[self.candidates[0]]])[1].sum())

    def rows(self, labelings: Sequence[str], numbers: Sequence[str] = ()) -> Iterator[Rows]:
        wanted = list(dict.fromkeys(filter(None, [*labelings, *numbers, self.id])))
        for name in labelings:
            self.grouped([name])  # Now, since a query in the middle of a stream may end it.
        expected, done, balance = self.row_count, 0, self._as_counted(labelings)
        for piece in self._table.pieces([self._stored_as[name] for name in wanted]):
            values = dict(zip(wanted, piece.columns, strict=True))
            positions = done + np.arange(len(piece.columns[0]))
            cleaned = {name: self._cleaned(name, values[name]) for name in labelings}
            done += len(positions)
            marks = {name: _marks(name, labels) for name, labels in cleaned.items()}
            for names in balance:
                balance[names] -= _checksum([marks[name] for name in names])
            if done > expected or (done == expected and any(rest % 2**64 for rest in balance.values())):
                raise InputError("The table has changed since it was scored. Persist it, and compare again.")
            yield Rows(
                self._ids(values, positions, piece.frame_index),
                positions,
                cleaned,
                [Column(values[name]).numbers() for name in numbers],
                piece.frame_index,
            )
        if done < expected:
            raise InputError(
                f"The table gave {done:,} rows, and had {expected:,} when it was scored. Either it has changed, or "
                "another query on its connection has ended the stream. Give such queries a connection of their "
                "own, as DuckDB's cursor() does."
            )

    def _as_counted(self, labelings: Sequence[str]) -> dict[frozenset[str], int]:
        """A checksum for each set of these columns that was counted. The rows must come to the same."""
        checksums = {}
        for together in list(self._counted_together):
            names = together & set(labelings)
            if names and names not in checksums:
                groups, repeats = self._table.grouped([self._stored_as[name] for name in together])
                values = {name: groups.columns[self._stored_as[name]].raw() for name in names}
                marks = [_marks(name, self._cleaned(name, values[name])) for name in names]
                checksums[names] = _checksum([*marks, repeats.astype(np.uint64)])
        return checksums

    def _ids(self, values: Mapping[str, Any], positions: Array, frame_index: pd.Index | None) -> pd.Index:
        if self.id:
            return Column(values[self.id]).as_index().rename("id")
        return pd.Index(positions, name="row") if frame_index is None else frame_index

    def _cleaned(self, name: str, values: pa.Array | pa.ChunkedArray) -> Labeling:
        """Each value gets the label that it had among the groups, since cleaning looks at the whole column."""
        if name not in self._labels:
            groups = self.grouped([name])
            self._labels[name] = groups.table.columns[name].raw().combine_chunks(), groups.with_noise(name)
        known, labels = self._labels[name]
        places = pc.index_in(Column(values).raw().cast(known.type), known)
        if places.null_count:
            raise InputError(
                f"“{name}” has changed since it was scored. Persist the table, and compare again."
            )
        return Labeling(labels.codes[places.to_numpy()], labels.names)

    def noise_in(self, name: str) -> str | None:
        return self.grouped([name]).noise_in(name)

    @cached_property
    def notes(self) -> tuple[Message, ...]:
        on_labels = abridged(
            {name: self.grouped([name]).label_notes(name) for name in (*self.truths, *self.runs)}
        )
        return *self._table.notes, *self._notes, *role_notes(self._roles, self.set_aside), *on_labels

    @cached_property
    def doubts(self) -> tuple[Message, ...]:
        doubts = list(self._doubts)
        if self.id and not self._counts:
            doubts += repeated_ids(self.id, *self._table.count_ids(self._stored_as[self.id]))
        for name in dict.fromkeys([*self.truths, *self.runs]):
            doubts += self.grouped([name]).label_doubts(name)
        return *doubts, *blank_truth(self, self.layout)

    @cached_property
    def accounts(self) -> Accounts:
        return self.grouped(self.candidates[:1]).accounts

    def grouped(self, names: Sequence[str]) -> TableDataset:
        """With a row for each combination of these columns and the truth."""
        # Counts are grouped on, not summed, so that each is checked as in a file and no sum overflows.
        titles = list(dict.fromkeys([*self.truths, *names, *self._counts]))
        groups, repeats = self._table.grouped([self._stored_as[title] for title in titles])
        self._counted_together.add(frozenset(titles))
        table = LaidOut(
            self.name,
            {title: groups.columns[self._stored_as[title]] for title in titles},
            roles={title: self._roles[title] for title in titles},
            origins={title: Origin(self.name, self._stored_as[title]) for title in titles},
        )
        return TableDataset(table, self.layout, self.runs, repeats)


def _marks(name: str, labels: Labeling) -> Array:
    """For each row, a random odd number that stands for its label in this column."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    return (random.integers(2**64, size=len(labels.names) + 1, dtype=np.uint64) | np.uint64(1))[labels.codes]


def _checksum(factors: Sequence[Array]) -> int:
    """Modulo 2**64, it depends only on how many rows have each combination of labels."""
    return int(reduce(np.multiply, factors).sum())
