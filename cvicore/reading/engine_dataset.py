"""A data set whose rows stay where they are. Counts of labels come back, and rows only in pieces."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.labelings.cells import Cells, count_cells
from cvicore.labelings.dataset import Accounts, Dataset, Rows, RunName
from cvicore.labels import Array, Labeling
from cvicore.messages import Message
from cvicore.reading.coordinates import guess_coordinates, named_coordinates
from cvicore.reading.label_checks import blank_truth, repeated_ids
from cvicore.reading.membership_columns import with_memberships
from cvicore.reading.options import ReadOptions, check_width
from cvicore.reading.probe import Probe
from cvicore.reading.roles import assign_roles
from cvicore.reading.table import Column, Profile, RawTable, Role, distinct_names
from cvicore.reading.table_dataset import TableDataset, abridged


class RowCounter(Protocol):
    """Something that can count its own rows."""

    name: str
    columns: list[str]
    notes: tuple[Message, ...]

    @property
    def defined(self) -> Mapping[str, Role]: ...

    def head(self, rows: int | None) -> pa.Table: ...

    def profile(self, column: str, missing: tuple[str, ...]) -> Profile: ...

    def group(self, columns: Sequence[str]) -> tuple[list[pa.ChunkedArray], Array]:
        """Each combination of these columns' raw values, nulls included, and its number of rows."""

    def pieces(self, columns: Sequence[str]) -> Iterator[Sequence[pa.Array | pa.ChunkedArray]]:
        """These columns' raw values, some rows at a time."""


class EngineDataset(Dataset):
    """Groups are cleaned by the very code that cleans rows in memory, so both give the same cells."""

    is_streamed = True

    def __init__(self, counter: RowCounter, options: ReadOptions) -> None:
        check_width(len(counter.columns), counter.name)
        self.columns, self._renamed = distinct_names(counter.columns)
        self._counter, self._options = counter, options
        self._raw = dict(zip(self.columns, counter.columns, strict=True))
        self._profiles: dict[str, Profile] = {}
        self._groups: dict[tuple[str, ...], tuple[RawTable, Array]] = {}
        self._roles = assign_roles(
            Probe(self.columns, self._profile, self._together, counter.defined, options.noise), options
        )
        if options.blank_truth == "alone":
            raise InputError(
                "Rows that stay in an engine cannot get classes of their own. Fill the blanks with the ids."
            )
        self.name = self.source = counter.name
        self.truths, self.id, self.set_aside = self._roles.truths[:1], self._roles.id, self._roles.set_aside
        self.groups, self.xy = self._roles.groups, options.xy
        self.runs = {name: RunName(name) for name in self._roles.candidates}
        self._rows(self.candidates[: 1 if self.truth else 2]).check_enough()

    def cells(self, *names: str) -> Cells:
        return self._rows(names).cells(*names)

    @property
    def has_memberships(self) -> bool:
        """Whether cells further down than the first rows list several labels."""
        tables = (self._rows([name]).table for name in (*self.runs, *self.truths))
        return any(
            with_memberships(replace(table, listed=True), self._options).columns != table.columns
            for table in tables
        )

    @property
    def row_count(self) -> int:
        return int(self._grouped(self.candidates[:1])[1].sum())

    def rows(self, labelings: Sequence[str], numbers: Sequence[str] = ()) -> Iterator[Rows]:
        wanted, done = list(dict.fromkeys(filter(None, [*labelings, *numbers, self.id]))), 0
        for values in self._counter.pieces([self._raw[name] for name in wanted]):
            piece, positions = dict(zip(wanted, values, strict=True)), done + np.arange(len(values[0]))
            ids = (
                Column(piece[self.id]).as_index().rename("id") if self.id else pd.Index(positions, name="row")
            )
            labels = {name: self._cleaned(name, piece[name]) for name in labelings}
            yield Rows(ids, positions, labels, [Column(piece[name]).numbers() for name in numbers])
            done += len(positions)

    def _cleaned(self, name: str, values: pa.Array | pa.ChunkedArray) -> Labeling:
        """Each value gets the label that it had among the groups, since cleaning looks at the whole column."""
        groups = self._rows([name])
        known, labels = groups.table.columns[name].raw(), groups.with_noise(name)
        places = pc.index_in(Column(values).raw().cast(known.type), known.combine_chunks())
        if places.null_count:
            raise InputError(
                f"“{name}” has changed since it was scored. Persist the table, and compare again."
            )
        return Labeling(labels.codes[places.to_numpy()], labels.names)

    def coordinates(self, xy: Any) -> tuple[str, ...]:
        if xy is None:
            used = {*self.truths, *self.runs}
            return guess_coordinates([name for name in self.columns if name not in used], self._profile)
        return named_coordinates(xy, self.columns)

    def noise_in(self, name: str) -> str | None:
        return self._rows([name]).noise_in(name)

    @cached_property
    def notes(self) -> tuple[Message, ...]:
        on_labels = abridged(
            {name: self._rows([name]).label_notes(name) for name in (*self.truths, *self.runs)}
        )
        return *self._counter.notes, *self._renamed, *self._roles.notes, *on_labels

    @cached_property
    def doubts(self) -> tuple[Message, ...]:
        doubts = list(self._roles.doubts)
        if self._roles.id and not self._options.count:
            doubts += repeated_ids(self._roles.id, self._profile(self._roles.id))
        for name in dict.fromkeys([*self.truths, *self.runs]):
            doubts += self._rows([name]).label_doubts(name)
        doubts += blank_truth(self, self._options)
        return tuple(doubts)

    @cached_property
    def accounts(self) -> Accounts:
        return self._rows(self.candidates[:1]).accounts

    def _profile(self, name: str) -> Profile:
        if name not in self._profiles:
            self._profiles[name] = self._counter.profile(self._raw[name], self._options.missing_labels)
        return self._profiles[name]

    def _together(self, *names: str) -> Cells:
        table, repeats = self._grouped(names)
        return count_cells(
            [table.columns[name].labels(self._options.missing_labels) for name in names], repeats, None
        )

    def _rows(self, names: Sequence[str]) -> TableDataset:
        # Counts are grouped on, not summed, so that each is checked as in a file and no sum overflows.
        table, repeats = self._grouped(
            tuple(dict.fromkeys(filter(None, [self.truth, *names, self._roles.count])))
        )
        return TableDataset(
            table, replace(self._roles, id=None, more_truths=()), self._options, self.runs, repeats
        )

    def _grouped(self, key: tuple[str, ...]) -> tuple[RawTable, Array]:
        for have, groups in self._groups.items():
            if set(key) <= set(have):
                return groups  # Finer groups add up to these, which saves a query.
        values, repeats = self._counter.group([self._raw[name] for name in key])
        if not len(repeats):
            raise InputError("The table has no rows. Give one row for each object.")
        self._groups[key] = (
            RawTable(self._counter.name, dict(zip(key, map(Column, values), strict=True))),
            repeats,
        )
        return self._groups[key]
