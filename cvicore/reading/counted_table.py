"""A table whose rows stay in an engine or on disk, and what has been asked of it so far."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Protocol

import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading.frames import from_arrow
from cvicore.reading.limits import check_width
from cvicore.reading.table import Column, Mark, Profile, RawTable, distinct_names

HEAD_ROWS = 200


class Piece(NamedTuple):
    """Some rows."""

    columns: Sequence[pa.Array | pa.ChunkedArray]
    frame_index: pd.Index | None = None


class RowCounter(Protocol):
    """Something that can count its own rows."""

    name: str
    columns: list[str]
    notes: tuple[Message, ...]

    @property
    def defined(self) -> Mapping[str, Mark]: ...

    def head(self, rows: int | None) -> pa.Table: ...

    def profile(self, column: str, missing: tuple[str, ...]) -> Profile: ...

    def group(self, columns: Sequence[str]) -> tuple[list[pa.ChunkedArray], Array]:
        """Each combination of these columns' raw values, nulls included, and its number of rows."""

    def pieces(self, columns: Sequence[str]) -> Iterator[Piece]:
        """These columns' raw values, some rows at a time."""


class CountedTable:
    """Each query is run once."""

    def __init__(self, counter: RowCounter) -> None:
        check_width(len(counter.columns), counter.name)
        titles, renamed = distinct_names(counter.columns)
        self.name, self.notes, self.columns = counter.name, (*counter.notes, *renamed), titles
        self._counter = counter
        self._raw = dict(zip(titles, counter.columns, strict=True))
        self._profiles: dict[tuple[str, tuple[str, ...]], Profile] = {}
        self._groups: dict[tuple[str, ...], tuple[RawTable, Array]] = {}

    def first_rows(self, count: int | None) -> RawTable:
        """All of them for None."""
        table = from_arrow(self._counter.head(count), self.name)
        return replace(table, notes=self.notes, defined=self._defined)

    @cached_property
    def _defined(self) -> Mapping[str, Mark]:
        return self._counter.defined

    def profile(self, name: str, missing: tuple[str, ...]) -> Profile:
        if (name, missing) not in self._profiles:
            self._profiles[name, missing] = self._counter.profile(self._raw[name], missing)
        return self._profiles[name, missing]

    def count_ids(self, name: str) -> tuple[int, int]:
        """How many cells are filled, and how many of those differ."""
        return self.profile(name, ())[:2]

    def grouped(self, names: Sequence[str]) -> tuple[RawTable, Array]:
        """A row for each combination of these columns, or of more, and how often each occurs."""
        for have, groups in self._groups.items():
            if set(names) <= set(have):
                return groups  # Finer groups add up to these, which saves a query.
        values, repeats = self._counter.group([self._raw[name] for name in names])
        if not len(repeats):
            raise InputError("The table has no rows. Give one row for each object.")
        table = RawTable(self.name, dict(zip(names, map(Column, values), strict=True)))
        self._groups[tuple(names)] = table, repeats
        return table, repeats

    def pieces(self, names: Sequence[str]) -> Iterator[Piece]:
        return self._counter.pieces([self._raw[name] for name in names])
