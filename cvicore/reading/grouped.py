"""A dataset whose rows stay where they are. Only counts of labels come back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labelings.cells import Cells
from cvicore.labels import Array
from cvicore.reading.notes import repeated_id_notes
from cvicore.reading.options import Choices, check_width
from cvicore.reading.roles import assign_roles
from cvicore.reading.rows import Rows
from cvicore.reading.table import Column, Profile, RawTable, distinct_names


class Source(Protocol):
    """Something that can count its own rows."""

    name: str
    columns: list[str]
    notes: tuple[str, ...]

    def profile(self, column: str, missing: tuple[str, ...]) -> Profile: ...

    def group(self, columns: Sequence[str]) -> tuple[list[pa.ChunkedArray], Array]:
        """Each combination of these columns' raw values, nulls included, and its number of rows."""


class Grouped:
    """Groups are cleaned by the very code that cleans rows in memory, so both give the same cells."""

    def __init__(self, source: Source, choices: Choices) -> None:
        check_width(len(source.columns), source.name)
        names, self._renamed = distinct_names(source.columns)
        self._source, self._choices = source, choices
        self._raw = dict(zip(names, source.columns, strict=True))
        self._profiles: dict[str, Profile] = {}
        self._groups: dict[tuple[str, ...], Rows] = {}
        self._roles = assign_roles(names, self._profile, choices)
        self.truth, self.candidates = self._roles.truth, self._roles.candidates
        self._rows(self.candidates[: 1 if self.truth else 2]).check_enough()

    def cells(self, *names: str) -> Cells:
        return self._rows(names).cells(*names)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [*self._source.notes, *self._renamed, *self._roles.notes]
        if self._roles.id:
            notes += repeated_id_notes(self._roles.id, self._profile(self._roles.id))
        for name in dict.fromkeys(filter(None, [self.truth, *self.candidates])):
            notes += self._rows([name]).label_notes(name)
        return tuple(notes)

    def _profile(self, name: str) -> Profile:
        if name not in self._profiles:
            self._profiles[name] = self._source.profile(self._raw[name], self._choices.missing)
        return self._profiles[name]

    def _rows(self, names: Sequence[str]) -> Rows:
        # Counts are grouped on, not summed, so that each is checked as in a file and no sum overflows.
        key = tuple(dict.fromkeys(filter(None, [self.truth, *names, self._roles.count])))
        for have, rows in self._groups.items():
            if set(key) <= set(have):
                return rows  # Finer groups add up to these, which saves a query.
        values, repeats = self._source.group([self._raw[name] for name in key])
        if not len(repeats):
            raise InputError("The table has no rows. Give one row for each object.")
        table = RawTable(self._source.name, dict(zip(key, map(Column, values), strict=True)))
        self._groups[key] = Rows(table, replace(self._roles, id=None), self._choices, repeats)
        return self._groups[key]
