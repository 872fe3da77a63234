"""Two versions of a clustering as one data set, in which each may lack objects that the other has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.shapes import as_given, counts_rows
from cvicore.labels import Array, encode
from cvicore.messages import Message
from cvicore.reading import frames, names
from cvicore.reading.column_rules import FREE_TEXT, Judge
from cvicore.reading.formats.files import is_file, read_table
from cvicore.reading.joining import differing_rows
from cvicore.reading.options import ReadOptions
from cvicore.reading.own_files import from_spreadsheet_column
from cvicore.reading.probe import Probe, adjusted_rand, pairs_of
from cvicore.reading.roles import Roles
from cvicore.reading.sources import Source, in_memory, is_table
from cvicore.reading.table import Column, RawTable
from cvicore.reading.table_dataset import TableDataset

_OF_A_CHANGE = {"old", "new", "stable", "status"}
_EXPECTED = ("unmatched-ids", "many-unmatched", "counted-rows")
_TAIL = 200
_OVERLAP = "A change is between partitions, and these clusters overlap. Keep each object's main one."


class Versions(TableDataset):
    """Its two runs are the old version and the new."""

    retired: Sequence[str] = ()
    """Labels that an earlier version used."""
    sides: Sequence[Mapping[str, str]] = ()
    """Each version's columns, by their names here, with the names in their own files."""
    files: Sequence[str] = ()
    """Each version's, if they are two."""

    def holds(self, name: str) -> Array:
        return ~self.table.absent.get(name, np.zeros(len(self), bool))

    def _id_doubts(self) -> list[Message]:
        return []  # Repeats were refused.

    def label_notes(self, name: str) -> list[Message]:
        return [note for note in super().label_notes(name) if note.code != "unassigned"]

    @cached_property
    def shared(self) -> TableDataset:
        """The objects that both hold, on which one can be better than the other."""
        rows = np.flatnonzero(np.logical_and(*map(self.holds, self.runs)))
        columns = {name: column.take(rows) for name, column in self.table.columns.items()}
        return TableDataset(RawTable(self.name, columns), replace(self.roles, doubts=()), self.options)


class VersionSource(Source):
    """The old version's table and the new one's, or one table with both."""

    keeps_alike = True

    def __init__(self, tables: Sequence[RawTable]) -> None:
        super().__init__([*map(_as_a_version, tables)])
        earlier = [table.columns["old"] for table in tables[:1] if _is_a_change(table)]
        self.retired = [label for column in earlier for label in column.labels().names]


def version_source(old: Any, new: Any, options: ReadOptions) -> VersionSource:
    given = {"old": old, "new": new}
    if not any(map(_is_table, given.values())):
        return VersionSource([_of_labelings(given)])
    return VersionSource([_as_table(name, version, options) for name, version in given.items()])


def _is_table(version: Any) -> bool:
    """A mapping is {cluster: its objects}, unless a key is named as a column would be."""
    if isinstance(version, Mapping) and not any(
        names.ID.are(str(key)) or (names.is_clustering(str(key)) and not str(key)[-1].isdigit())
        for key in islice(version, 100)
    ):
        return False
    return is_table(version)


def _is_named(name: str) -> bool:
    return bool(names.is_clustering(name) or names.NUMBERED_CLUSTER.within(name))


def _of_labelings(given: dict[str, Any]) -> RawTable:
    """Rows that are numbered from 0 are ids here, since one version may well have more."""
    old, new = versions = [as_given(labels, f"{name} version") for name, labels in given.items()]
    for name, version in zip(given, versions, strict=True):
        if version.ids is not None and not version.ids.is_unique:
            raise _repeated(f"the {name} version", f"“{version.ids[version.ids.duplicated()][0]}”")
        if isinstance(version.ids, pd.RangeIndex) and not version.ids.equals(
            old.ids if version is new else new.ids
        ):
            given = {**given, name: pd.Series(version.labels, pd.Index(version.ids.to_numpy()))}
    table = frames.from_mapping(given)
    if all(version.ids is not None and counts_rows(version.ids) for version in versions):
        return replace(table, doubts=(*table.doubts, *_renumbered(old.labels, new.labels)))
    return table


def _counts_rows(table: RawTable, id: str, version: str) -> bool:
    """From 0 or from 1."""
    if version not in table.absent or not table.columns[id].profile(()).whole:
        return False
    ids = table.columns[id].numbers()[~table.absent[version]]
    return bool(ids[0] in (0, 1) and (np.diff(ids) == 1).all())


def _renumbered(old: Any, new: Any) -> list[Message]:
    """If rows were dropped and the rest numbered afresh, the last ones agree better with each other."""
    end = min(len(old), len(new))
    tail = min(end, _TAIL)

    def agreement(first: Any, second: Any) -> float:
        return adjusted_rand(pairs_of(encode(first), encode(second), np.ones(tail, np.int64)))

    if agreement(old[-tail:], new[-tail:]) <= agreement(old[:end][-tail:], new[:end][-tail:]) + 0.3:
        return []
    text = "The index of each version only counts its rows, and they seem to have shifted. Index both by the ids."
    return [Message("renumbered", text)]


def _as_table(name: str, version: Any, options: ReadOptions) -> RawTable:
    if is_file(version):
        return read_table(version, **options.parsing)
    if not _is_table(version):
        given = as_given(version, f"{name} version")
        version = pd.DataFrame({"cluster": pd.Series(given.labels, given.ids)})
    return replace(in_memory(version, options), name=name)


def _with_row_numbers(table: RawTable) -> RawTable:
    """A frame's unnamed index comes first, as in a CSV, and serves if there is no other id."""
    if (
        table.listed
        or table.index is None
        or table.index.name is not None
        or table.index.dtype.kind not in "iu"
    ):
        return table
    return replace(table, columns={"column 1": Column(pa.array(table.index.to_numpy()))} | table.columns)


def _is_a_change(table: RawTable) -> bool:
    return table.columns.keys() > _OF_A_CHANGE


def _as_a_version(table: RawTable) -> RawTable:
    """The objects of an earlier change stand for its new version, under the stable ids."""
    if not _is_a_change(table):
        return _with_row_numbers(table)
    id, rows = next(iter(table.columns)), np.flatnonzero(table.columns["status"].text() != "removed")
    values = {name: table.columns[name].raw().take(rows) for name in (id, "stable")}
    columns = {
        name: Column(from_spreadsheet_column(cells) if table.separator else cells)
        for name, cells in values.items()
    }
    return replace(table, columns=columns, defined={id: "id", "stable": "labeling"}, index=None)


def _repeated(where: str, id: str) -> InputError:
    return InputError(f"In {where}, the id {id} has more than one row. Keep one row for each object.")


def versions_of(source: VersionSource, options: ReadOptions) -> Versions:
    if len(source.tables) > 2:
        raise InputError(
            f"A change is between two versions, and there are {len(source.tables)} files. Give two."
        )
    if any(
        column.overlaps
        for each in source.folded(options)
        for name, column in each.columns.items()
        if _is_named(name)
    ):
        remedy = "" if options.overlapping else "If each cell is one label, say so with {overlapping}."
        raise InputError(_OVERLAP, remedy)
    options = replace(options, overlapping=False)
    table, id = source.folded(options)[0], None
    if source.tables[1:]:
        joined = source.joined(options)
        table, id = joined.table, joined.id
        sides = [
            {title: origin.name for title, origin in joined.origins.items() if origin.file == file}
            for file in (0, 1)
        ]
    elif table.listed:
        sides = [{name: name} for name in list(table.columns)[-2:]]
        id = next(iter(list(table.columns)[:-2]), None)
    else:
        probe = Probe.of(table, options.missing_labels)
        possible = probe.possible_ids(list(table.columns)[: -2 if options.id is None else 0], 0.99)
        id = names.find(options.id, table.columns, "id") if options.id else next(iter(possible), None)
        sides = [{name: name for name in sorted(table.columns, key=age_order) if name != id}] * 2
        profile = table.columns[id].profile(()) if id else None
        if profile and profile.distinct < profile.filled:
            ids = table.columns[str(id)].ids()
            raise _repeated(f"“{table.name}”", quoted(ids[ids.duplicated()][:1]))
    for note in table.notes:
        if note.code == "repeated-rows":
            raise _repeated(f"“{note.about[0]}”", f"“{note.about[1]}”")
    chosen, doubts = _labelings(table, id, sides, options)
    table = replace(
        table,
        notes=tuple(note for note in table.notes if note.code not in _EXPECTED),
        doubts=tuple(doubt for doubt in table.doubts if doubt.code not in _EXPECTED),
    )
    if any(table.columns[name].overlaps for name in chosen):
        raise InputError(_OVERLAP)
    if id and table.absent and all(_counts_rows(table, id, name) for name in chosen):
        doubts += (*_renumbered(*(table.columns[name].text()[~table.absent[name]] for name in chosen)),)
    if options.swapped:
        chosen, sides = chosen[::-1], sides[::-1]
    roles = Roles(None, chosen, id, doubts=doubts, needs_truth=False)
    versions = Versions(table, roles, options)
    versions.set_aside, versions.retired = versions.others, source.retired
    versions.sides = sides
    versions.files = [source.origins(options)[title][0] for title in chosen if source.tables[1:]]
    return versions


def age_order(name: str) -> int:
    """A key for sorting files or columns, which leaves them as they come unless a name says which is the old one."""
    return names.NEWER.within(name) - names.OLDER.within(name)


def _labelings(
    table: RawTable, id: str | None, sides: list[dict[str, str]], options: ReadOptions
) -> tuple[tuple[str, ...], tuple[Message, ...]]:
    wanted, is_one_table = options.versions, sides[0] is sides[1]
    if wanted:
        if len(wanted) > 2 or (is_one_table and len({*wanted}) < 2):
            raise InputError("Name one column that both versions have, or one for each.", "Correct {column}.")
        own = [{name: title for title, name in side.items()} for side in sides]
        return tuple(
            side[names.find(name, side, "column")] for side, name in zip(own, wanted * 2, strict=False)
        ), ()
    probe = Probe.of(table, options.missing_labels, options.noise)
    possible = [_possible(probe, id, side, other, table) for side, other in (sides, sides[::-1])]
    if is_one_table:
        possible = [possible[0][:1] + possible[0][2:], possible[0][1:]]
    if not all(possible):
        raise InputError(
            f"Two versions of a clustering are needed, and the columns are {quoted(table.columns)}.",
            "Give a file for each, or name them with {column}.",
        )
    old, new = possible[0][0], possible[1][0]
    namesakes = [title for title in possible[1] if sides[1][title] == sides[0][old]]
    new = next(iter(namesakes), new)
    rivals = [
        *dict.fromkeys(side[title] for side, titles in zip(sides, possible, strict=True) for title in titles)
    ]
    rivals = [name for name in rivals if name not in (sides[0][old], sides[1][new])]
    if not rivals:
        return (old, new), ()
    both = [name for name in rivals if not is_one_table and all(name in side.values() for side in sides)]
    assumed = sides[0][old], sides[1][new]
    answers = {
        quoted(dict.fromkeys(pair)): {"versions": pair} for pair in (assumed, *((name,) for name in both))
    }
    text = f"{quoted([old, new])} are taken as the two versions, but {quoted(rivals)} could hold the clusters too."
    return (old, new), (
        Message("which-column", text, "Set {column}.", (), "Which column holds the clusters?", answers),
    )


def _possible(
    probe: Probe, id: str | None, side: dict[str, str], other: dict[str, str], table: RawTable
) -> list[str]:
    """The columns that may hold one version's clusters, each test being applied only if some pass it."""

    def describes(title: str) -> bool:
        return names.is_description(side[title]) or judge.rule_for(title) is FREE_TEXT

    def has_changed(title: str) -> bool:
        twin = next((twin for twin, name in other.items() if name == side[title]), title)
        return twin == title or bool(differing_rows(table.columns[title], table.columns[twin]))

    def is_named(title: str) -> bool:
        return _is_named(side[title])

    def narrowed(titles: list[str], test: Callable[[str], bool]) -> list[str]:
        passing = [*filter(test, titles)] if len(titles) > fewest else titles
        return passing if len(passing) >= fewest else titles

    fewest, judge = 2 if side is other else 1, Judge(probe, id)
    titles = [title for title in side if not (judge.is_no_labeling(title) or judge.is_fractional(title))]
    titles = narrowed(titles, lambda title: judge.rule_for(title).role != "never")
    titles = narrowed(narrowed(titles, is_named), lambda title: not describes(title))
    titles = narrowed(titles, lambda title: is_named(title) or has_changed(title))
    if side is other:
        return titles
    return [
        title
        for at, title in enumerate(titles)
        if not any(probe.are_twins(title, first) for first in titles[:at])
    ]
