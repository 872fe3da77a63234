"""A dataset whose rows stay where they are. Only counts of labels come back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import pyarrow as pa

from cvicore.doubts import Doubt
from cvicore.errors import InputError
from cvicore.labelings.cells import Accounts, Cells, count_cells
from cvicore.labels import Array
from cvicore.reading.label_doubts import repeated_ids
from cvicore.reading.options import Choices, check_width
from cvicore.reading.probe import Probe
from cvicore.reading.roles import assign_roles
from cvicore.reading.rows import Rows
from cvicore.reading.table import Column, Profile, RawTable, Role, distinct_names


class Source(Protocol):
    """Something that can count its own rows."""

    name: str
    columns: list[str]
    notes: tuple[str, ...]

    @property
    def defined(self) -> Mapping[str, Role]: ...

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
        self._groups: dict[tuple[str, ...], tuple[RawTable, Array]] = {}
        self._roles = assign_roles(Probe(names, self._profile, self._together, source.defined), choices)
        self.truth, self.candidates = self._roles.truth, self._roles.candidates
        self._rows(self.candidates[: 1 if self.truth else 2]).check_enough()

    def cells(self, *names: str) -> Cells:
        return self._rows(names).cells(*names)

    @property
    def notes(self) -> tuple[str, ...]:
        own = (note for name in self._roles.labelings for note in self._rows([name]).label_notes(name))
        return *self._source.notes, *self._renamed, *self._roles.notes, *own

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        id = self._roles.id
        own = (doubt for name in self._roles.labelings for doubt in self._rows([name]).label_doubts(name))
        return *self._roles.doubts, *(repeated_ids(id, self._profile(id), self._choices) if id else ()), *own

    @property
    def accounts(self) -> Accounts:
        return self._rows(self.candidates[:1]).accounts

    def _profile(self, name: str) -> Profile:
        if name not in self._profiles:
            self._profiles[name] = self._source.profile(self._raw[name], self._choices.missing)
        return self._profiles[name]

    def _together(self, *names: str) -> Cells:
        table, repeats = self._grouped(names)
        return count_cells(
            [table.columns[name].labels(self._choices.missing) for name in names], repeats, None
        )

    def _rows(self, names: Sequence[str]) -> Rows:
        # Counts are grouped on, not summed, so that each is checked as in a file and no sum overflows.
        table, repeats = self._grouped(
            tuple(dict.fromkeys(filter(None, [self.truth, *names, self._roles.count])))
        )
        return Rows(table, replace(self._roles, id=None), self._choices, repeats)

    def _grouped(self, key: tuple[str, ...]) -> tuple[RawTable, Array]:
        for have, groups in self._groups.items():
            if set(key) <= set(have):
                return groups  # Finer groups add up to these, which saves a query.
        values, repeats = self._source.group([self._raw[name] for name in key])
        if not len(repeats):
            raise InputError("The table has no rows. Give one row for each object.")
        self._groups[key] = (
            RawTable(self._source.name, dict(zip(key, map(Column, values), strict=True))),
            repeats,
        )
        return self._groups[key]
