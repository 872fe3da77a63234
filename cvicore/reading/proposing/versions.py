"""Which labelings are the old and the new version of a clustering."""

from collections import Counter
from collections.abc import Sequence

from cvicore.errors import InputError
from cvicore.reading import names
from cvicore.reading.layout import Layout, TableLayout, Version
from cvicore.reading.lookup import find
from cvicore.reading.options import ReadOptions
from cvicore.reading.proposing import looks
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft, TableDraft
from cvicore.reading.proposing.ids import conventional_ids
from cvicore.reading.proposing.stated import columns_called
from cvicore.reading.stable_id_files import OWN_COLUMNS, has_the_same_clusters, holds_stable_ids
from cvicore.reading.table import RawTable

_AGES: tuple[Version, Version] = ("old", "new")


def is_read_by_stable_ids(
    title: str,
    raw: RawTable,
    titles: Sequence[str],
    entry: TableLayout | None,
    options: ReadOptions,
    settings: Layout,
) -> bool:
    """For a table that holds some. They may be left over from before its user clustered it again.

    If not, it is read as any table is, and `find_versions` asks about what the user has left open.
    """
    table, is_first = TableDraft(title, raw, settings.missing), title == titles[0]
    if len(titles) == 1:  # Unless it holds both versions, the other is yet to come.
        return len(_stated_versions(table, options.versions, entry, options)) < 2

    def adds_nothing(name: str) -> bool:
        return is_first and has_the_same_clusters(raw, name, settings)

    named = options.versions[:1] if is_first else options.versions[-1:]
    stated = _stated_versions(table, named, entry, options)
    if stated:
        name = stated[0 if is_first else -1]
        return name == "stable" or adds_nothing(name)
    if is_first and len(options.versions) == 1:  # The clusters have one name, and this table lacks it.
        return True
    # Where the new version is expected, even a run that found one cluster must not go unseen.
    possible = ("",) if is_first else ("", looks.CONSTANT, looks.ALL_DIFFER)
    ids = (options.id and columns_called(options.id, [table])) or conventional_ids(table)[:1]
    theirs = [column for column in table.columns if column.name not in OWN_COLUMNS and column not in ids]
    rivals = [column.name for column in theirs if looks.why_no_labels(column) in possible]
    return all(map(adds_nothing, rivals)) and not _is_refilled(raw)


def _is_refilled(table: RawTable) -> bool:
    """Whether the user has put other clusters into our column “new”."""
    return "new" in table.columns and not has_the_same_clusters(table, "new", Layout())


def _stated_versions(
    table: TableDraft, named: Sequence[str], entry: TableLayout | None, options: ReadOptions
) -> list[str]:
    """Those of its columns that the user has given as a version, the old one first."""
    wanted = list(named)
    if not wanted:
        described = entry.columns.items() if entry else ()
        said = [(name, str(word)) for name, word in options.roles if word in _AGES]
        said = said or [(name, str(column.version)) for name, column in described]
        wanted = [name for age in _AGES for name, word in said if word == age]
    return [column.name for name in wanted for column in columns_called(name, [table])]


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
    for column in source.columns():
        if column.mark == "stable ids":  # They are labels, even if they look like measurements.
            column.objection = ""
    if "stable ids" in source.tables[0].raw.defined.values():  # It is always the old one.
        for column in source.tables[1].columns:
            column.version = column.version and "new"
    stated = {column.version for column in source.columns()}
    unstated = [table for table in source.tables if not any(column.version for column in table.columns)]
    ages = [age for age in _AGES if age not in stated]
    possible = {table: _possible_versions(table) for table in unstated}
    in_both = Counter(column.name for columns in possible.values() for column in columns)
    is_open = False
    for table, age in zip(unstated, ages, strict=False):
        columns = possible[table]
        if columns:
            # Of equally likely ones, the last is mostly what a program has added.
            ranked = sorted(columns, key=lambda column: (*_likeness(column), in_both[column.name]))
            has_stable_ids = holds_stable_ids(table.raw)
            if has_stable_ids:  # They suit the old version best, and the new one least.
                ranked.sort(key=lambda column: (column.name == "stable") == (age == "old"))
            choice = ranked[-1]
            choice.version = age
            is_open |= len(columns) > 1 or bool(choice.objection) or has_stable_ids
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


def _possible_versions(table: TableDraft) -> list[ColumnDraft]:
    unlikely = [column for column in table.free() if column.objection in (looks.CONSTANT, looks.ALL_DIFFER)]
    if not holds_stable_ids(table.raw):
        return table.labelings() or unlikely
    theirs = [column for column in table.labelings() if column.name not in OWN_COLUMNS]
    theirs = theirs or [column for column in unlikely if column.name not in OWN_COLUMNS]
    ours = ("stable", "new") if _is_refilled(table.raw) else ("stable",)
    return [column for column in table.free() if column.name in ours] + theirs


def _likeness(column: ColumnDraft) -> tuple[bool, ...]:
    name = column.name
    return (
        bool(names.age_order(name)),
        not (names.DESCRIPTION.within(name) or names.is_measured(name)),
        (names.ID.within(name) and not names.ID.are(name)) or names.is_clustering(name),
        names.ID.within(name),
        column.profile.numeric,
    )
