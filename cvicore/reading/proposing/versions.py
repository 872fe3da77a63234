"""Which labelings are the old and the new version of a clustering."""

from collections import Counter

from cvicore.errors import InputError
from cvicore.reading import names
from cvicore.reading.layout import Version
from cvicore.reading.lookup import find
from cvicore.reading.proposing import looks
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft, TableDraft

_AGES: tuple[Version, Version] = ("old", "new")


def follow_named_versions(source: SourceDraft) -> None:
    """A file of stable ids has its own column, whatever the user's are called."""
    wanted = source.options.versions
    if len(wanted) > 2 or (len({*wanted}) == 1 and not source.is_joined):
        raise InputError("Name one column that both versions have, or one for each.", "Correct {column}.")
    for age, table, name in zip(_AGES, [*source.tables] * 2, wanted * 2, strict=False):
        by_name = {column.name: column for column in table.columns}
        if "stable ids" not in table.raw.defined.values():
            column = by_name[find(name, by_name, "column")]
            column.role, column.version, column.named_by = "candidate", age, "column"


def find_versions(source: SourceDraft) -> None:
    """One labeling in each file, the old one first."""
    if not source.is_joined:
        _find_both_versions(source, source.tables[0])
        return
    if "stable ids" in source.tables[0].raw.defined.values():  # It is always the old one.
        for column in source.tables[1].columns:
            column.version = column.version and "new"
    stated = {column.version for column in source.columns()}
    unstated = [table for table in source.tables if not any(column.version for column in table.columns)]
    ages = [age for age in _AGES if age not in stated]
    possible = {table: table.labelings() or _unlikely_labelings(table) for table in unstated}
    in_both = Counter(column.name for columns in possible.values() for column in columns)
    is_open = False
    for table, age in zip(unstated, ages, strict=False):
        columns = possible[table]
        if columns:
            # Of equally likely ones, the last is mostly what a program has added.
            choice = max(reversed(columns), key=lambda column: (*_likeness(column), in_both[column.name]))
            choice.version = age
            is_open |= len(columns) > 1 or bool(choice.objection)
    if is_open:
        every = [column for columns in possible.values() for column in columns]
        text = f"Each of {source.quoted(every)} could hold the clusters."
        source.ask("versions", text, every, about="versions", remedy="For others, set {column}.")


def _find_both_versions(source: SourceDraft, table: TableDraft) -> None:
    if any(column.version for column in table.columns):
        return
    columns = table.labelings()
    if len(columns) < 2:
        return
    likeliest = sorted(columns, key=_likeness, reverse=True)[:2]
    old, new = sorted(
        (column for column in columns if column in likeliest), key=lambda each: names.age_order(each.name)
    )
    old.version, new.version = "old", "new"
    are_named = names.age_order(old.name) < names.age_order(new.name)
    if len(columns) > 2 or not (
        are_named or names.without_numbers(old.name) == names.without_numbers(new.name)
    ):
        text = f"No name says which of {source.quoted(columns)} are the old and the new version."
        source.ask("versions", text, columns, about="versions", remedy="For others, set {column}.")


def _unlikely_labelings(table: TableDraft) -> list[ColumnDraft]:
    return [column for column in table.free() if column.objection in (looks.CONSTANT, looks.ALL_DIFFER)]


def _likeness(column: ColumnDraft) -> tuple[bool, ...]:
    name = column.name
    return (
        bool(names.age_order(name)),
        not (names.DESCRIPTION.within(name) or names.is_measured(name)),
        (names.ID.within(name) and not names.ID.are(name)) or names.is_clustering(name),
        names.ID.within(name),
        column.profile.numeric,
    )
