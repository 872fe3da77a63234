"""Which column of each file names the objects: the one that joins."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.reading import names
from cvicore.reading.probe import Probe
from cvicore.reading.table import RawTable
from cvicore.reading.values import plain_integers

_SAMPLED_IDS = 5_000


class _Fit(IntEnum):
    """What speaks for two columns being the same id, from the least to the most."""

    NOTHING, UNIQUE, JOINS_WITH_REPEATS, NAMED, JOINS = range(5)


@dataclass(frozen=True, eq=False)
class Key:
    """A column that may be a file's id."""

    table: RawTable
    name: str
    certain: bool
    unnamed_numbers: bool
    leads: bool = True
    """Whether it is the file's first column, after any row numbers."""

    @cached_property
    def ids(self) -> pd.Index:
        return self.table.columns[self.name].ids()

    @property
    def unique(self) -> bool:
        return self.table.columns[self.name].profile(()).one_per_row

    @property
    def is_text(self) -> bool:
        return not self.table.columns[self.name].profile(()).numeric

    @cached_property
    def counts_rows(self) -> bool:
        numbers = None if self.is_text else plain_integers(pa.array(self.ids))
        return numbers is not None and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def join_keys(tables: Sequence[RawTable], wanted: str | None) -> list[Key | None]:
    """For each file its id, or None if it has to be joined by row."""
    if wanted == "":
        return [None] * len(tables)
    if wanted:
        names.find(wanted, {name.casefold() for table in tables for name in table.columns}, "id")
    options = [possible_keys(table, wanted) for table in tables]
    for keys_of_file in options:
        # Where a format gives objects both a name and a number, the name is the id unless the number joins better.
        if keys_of_file[1:] and keys_of_file[0].certain:
            foreign = [key for keys in options if keys is not keys_of_file for key in keys]
            keys_of_file[:] = [
                max(keys_of_file, key=lambda own: max((_shared(key, own) for key in foreign), default=0))
            ]
    leading, *others = [*filter(None, options)] or [[]]
    fit = cache(_fit)

    def partner(key: Key, among: list[Key]) -> Key:
        return max(among, key=lambda other: fit(key, other)) if among[1:] else among[0]

    if not leading:
        return [None] * len(tables)
    base = leading[0]
    if leading[1:] and others:
        base = max(
            leading, key=lambda key: sorted((fit(key, partner(key, among)) for among in others), reverse=True)
        )
    keys = [base if among is leading else partner(base, among) if among else None for among in options]
    found = [key for key in keys if key]

    def serves(key: Key) -> bool:
        # Row numbers say nothing about ids in words, and a column with repeats is an id only if it joins.
        if (
            (key.unnamed_numbers or not key.table.header)
            and any(other.is_text for other in found)
            and key.counts_rows
        ):
            return False
        plain = (
            key.certain or names.ID.are(key.name) or (key.unique and (len(found) > 1 or key.ids.is_unique))
        )
        return plain or any(fit(key, other)[0] for other in found if other is not key)

    return [key if key and serves(key) else None for key in keys]


def possible_keys(table: RawTable, wanted: str | None = None) -> list[Key]:
    """The likeliest first."""
    probe = Probe.of(table, ())
    given = [name for name in table.columns if wanted and name.casefold() == wanted.casefold()]
    labels = [name for name in table.columns if not probe.is_row_numbers(name)]
    certain = given[:1] or [name for name, role in table.defined.items() if role == "id" and name in labels]
    if certain or len(table.columns) == 1:
        return [Key(table, name, True, False) for name in certain]
    return [
        Key(table, name, False, name not in labels, name in labels[:1])
        for name in probe.possible_ids(table.columns)
        if len(labels) > 1 or name not in labels or names.ID.are(name)
    ]


def _shared(first: Key, second: Key) -> float:
    """The share of the second's ids that the first has."""
    sample = pa.array(second.ids[:: 1 + len(second.ids) // _SAMPLED_IDS]).unique()
    known = pa.array(first.ids)
    return len(known.filter(pc.is_in(known, sample)).unique()) / len(sample)


def _fit(first: Key, second: Key) -> tuple[_Fit, bool, float, int]:
    """How well two columns join, with what breaks a tie."""
    shared = _shared(first, second)
    same_name = first.name.casefold() == second.name.casefold()
    named = names.ID.are(first.name) and names.ID.are(second.name)
    unique = first.unique and second.unique
    if first.unnamed_numbers or second.unnamed_numbers:
        return _Fit.NOTHING, False, shared, 0
    # Numbers that count the rows match between any two files, whatever the order of the objects.
    telling = (
        shared >= 0.5
        and (same_name or named or first.is_text)
        and not (first.counts_rows and second.counts_rows)
    )
    if telling and (unique or (first.leads and second.leads)):
        rank = _Fit.JOINS if unique else _Fit.JOINS_WITH_REPEATS
    else:
        rank = _Fit.NAMED if named else _Fit.UNIQUE if unique and (same_name or shared > 0) else _Fit.NOTHING
    return rank, named, shared, second.table.columns[second.name].profile(()).distinct
