"""Which column names the objects, and so joins the files."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from cvicore.formatting import quoted
from cvicore.reading import names
from cvicore.reading.applying.join_checks import only_count_rows
from cvicore.reading.layout import RUN_KEYS
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft, TableDraft
from cvicore.reading.proposing.long_tables import loose_id

_SAMPLED_IDS = 5_000


def conventional_ids(table: TableDraft) -> list[ColumnDraft]:
    """Those that a format marks, that are named so, or that come first and differ in every row. The best is first."""
    free = [column for column in table.free() if not (column.is_block or column.is_labeling or column.kind)]
    first = next((column for column in table.columns if not column.is_row_numbers), None)

    def is_id(column: ColumnDraft) -> bool:
        if column.mark:
            return column.mark == "id" and not column.is_row_numbers
        if len(table.columns) == 1 or not (column is first or names.ID.within(column.name)):
            return False
        profile = column.profile
        if profile.holds_lists or not profile.filled:
            return False
        if names.ID.are(column.name):
            return True
        if profile.is_fractional:
            return False
        # In a mapping, numbers are a labeling. In a table, so are those that are named like one.
        is_labeling = profile.numeric and (table.raw.listed or names.is_clustering(column.name))
        is_only_other = len(table.columns) == 2 and table.raw.listed
        return profile.is_unique and not (is_labeling or is_only_other or names.as_truth(column.name))

    def unlikeliness(column: ColumnDraft) -> tuple[bool, ...]:
        return not column.profile.is_unique, _could_count_rows(column), not names.ID.are(column.name)

    ids = list(filter(is_id, free))
    if all(column.mark for column in ids):
        return sorted(ids, key=lambda column: list(table.raw.defined).index(column.name))
    return sorted(ids, key=unlikeliness) if len(ids) > 1 else ids


def _could_count_rows(column: ColumnDraft) -> bool:
    """Such numbers match between any two files, whatever the order of the objects."""
    profile = column.profile
    return profile.whole and profile.low in (0, 1) and profile.high - profile.low < profile.distinct


def find_ids(source: SourceDraft) -> None:
    if source.options.id == "":
        for column in source.free():
            if names.ID.are(column.name) and not column.is_labeling:
                column.role = "unused"
        return
    tables = [table for table in source.tables if not _is_described(table)]
    possible = [conventional_ids(table) for table in tables]
    every = [*source.having("id"), *(column for own in possible for column in own)]
    for own in filter(None, possible):
        others = [column for column in every if column.table is not own[0].table]
        max(own, key=lambda column: _fit(column, others)).role = "id"


def _fit(column: ColumnDraft, others: Sequence[ColumnDraft]) -> tuple[bool, bool]:
    """Of a file's several ids, the one that is like those of the other files. A format's names come first."""
    alike = [other for other in others if other.profile.numeric == column.profile.numeric]
    has_namesake = any(other.name.casefold() == column.name.casefold() for other in alike)
    return bool(alike), has_namesake and not column.mark


def _is_described(table: TableDraft) -> bool:
    return bool(table.having("id")) or any(column.kind in ("pairs", "counts") for column in table.columns)


def settle_single_table(source: SourceDraft) -> None:
    """Its id changes no score, unless it repeats."""
    (table,) = source.tables
    if source.options.id == "":
        return
    ids = table.having("id")
    if not ids:
        _find_id_of_memberships(source, table)
        for column in table.free()[:1] if not table.having("id", "count", *RUN_KEYS) else ():
            if column.is_row_numbers and column.profile.is_unique:
                column.role = "id"
        return
    id = ids[0]
    if id.is_stated or id.profile.distinct == id.profile.filled or table.having("count", *RUN_KEYS):
        return
    if source.options.overlapping or source.purpose == "diff":
        return
    splits = table.having("dataset")
    if splits and table.rows_differ_in([id, *splits]):
        return
    id.role = "unused"
    text = (
        f"“{id.name}” is named like an id, but has only {id.profile.distinct:,} different values in "
        f"{id.profile.filled:,} rows. Each row may still be an object of its own."
    )
    remedy = "If an object is in several clusters, set {overlapping}."
    source.ask("repeated-ids", text, [id], about=None, options={"id": False}, remedy=remedy)


def _find_id_of_memberships(source: SourceDraft, table: TableDraft) -> None:
    id = loose_id(table) if source.options.overlapping and len(table.columns) > 2 else None
    if id:
        id.role = "id"
        source.ask("id", f"“{id.name}” may name the objects, with a row for each of their clusters.", [id])


def settle_join(source: SourceDraft) -> None:
    """Files join on their ids, or by row if none has any. Anything else is a question."""
    if source.options.id == "":
        return
    tables = [table for table in source.tables if not any(column.kind == "pairs" for column in table.columns)]
    ids = {table: table.having("id")[0] for table in tables if table.having("id")}
    if all((table in ids and ids[table].is_stated) or not table.free() for table in tables):
        return
    has_pairs = len(tables) < len(source.tables)
    matching = _matching_columns(tables, ids)
    if any(column is not ids.get(table) for table, column in matching.items()) and _changes_the_join(
        matching, ids
    ):
        for table, column in matching.items():
            if table in ids:
                ids[table].role = None
            column.role = "id"
        text = (
            f"The files may be joined on {source.quoted([*matching.values()])}, which hold the same values."
        )
        source.ask("join", text, [*matching.values()], remedy="If they match row by row, set {no_id}.")
        ids |= matching
    lacking = [table for table in tables if table not in ids]
    if not lacking:
        return
    numbers = {table: table.columns[0] for table in lacking if table.columns[0] in table.free()}
    numbers = {table: column for table, column in numbers.items() if column.is_row_numbers}
    if not ids and len(numbers) == len(tables):
        for column in numbers.values():
            column.role = "id"
    elif ids or has_pairs:
        _ask_about_lacking_ids(source, lacking, list(ids.values()))
    else:
        _ask_if_sorted(source, list(numbers.values()))


def _ask_about_lacking_ids(
    source: SourceDraft, lacking: Sequence[TableDraft], ids: Sequence[ColumnDraft]
) -> None:
    if not ids or any(id.is_stated for id in ids):
        return  # The user has said which files have ids.
    if any(len(table.raw) != len(ids[0].table.raw) for table in lacking) and not source.having(*RUN_KEYS):
        return  # They cannot match row by row, which joining will say.
    files = quoted(table.raw.name for table in lacking)
    text = f"{files} has no ids, so its rows may be in the same order as those of “{ids[0].table.raw.name}”."
    source.ask("join", text, ids, remedy="If not, give it an id column.")


def _ask_if_sorted(source: SourceDraft, numbers: Sequence[ColumnDraft]) -> None:
    shuffled = [column for column in numbers if not only_count_rows(column.values.ids())]
    if shuffled:
        text = (
            f"The files can only be joined row by row, but the row numbers of “{shuffled[0].table.raw.name}” show "
            "that it was sorted or cut."
        )
        source.ask(
            "join", text, shuffled, about=None, options={"id": False}, remedy="If the order differs, add ids."
        )


def _matching_columns(
    tables: Sequence[TableDraft], ids: dict[TableDraft, ColumnDraft]
) -> dict[TableDraft, ColumnDraft]:
    """A column of each file, such that they hold the same values. Empty if the ids will do, or nothing will."""
    are_alike = len({id.profile.numeric for id in ids.values()}) == 1
    if len(ids) == len(tables) and are_alike and not any(map(_could_count_rows, ids.values())):
        return {}
    possible = {table: _possible_ids(table, ids.get(table)) for table in tables}
    leader = next((table for table in tables if possible[table]), None)
    best: dict[TableDraft, ColumnDraft] = {}
    for anchor in possible[leader] if leader else ():
        found = {anchor.table: anchor}
        for table in tables:
            partners = [
                column for column in possible[table] if table is not leader and _match(anchor, column)
            ]
            if partners:
                found[table] = partners[0]
        if len(found) > max(len(best), 1):
            best = found
    return best


def _possible_ids(table: TableDraft, id: ColumnDraft | None) -> list[ColumnDraft]:
    """The likeliest first. Numbers that could count the rows come last."""
    if id and (id.is_stated or table.having(*RUN_KEYS)):
        return [id]
    columns = [id] if id else []
    for column in table.free() if len(table.columns) > 1 else ():
        if column.is_block or column.is_labeling or column.kind or names.is_named_as_labels(column.name):
            continue
        profile = column.profile
        is_unique = profile.is_unique and not (profile.is_fractional or profile.holds_lists)
        if is_unique or (id is None and column is loose_id(table)):
            columns.append(column)
    return sorted(columns, key=lambda column: (column.is_row_numbers, _could_count_rows(column)))


def _match(first: ColumnDraft, second: ColumnDraft) -> bool:
    """Whether most of the second's values are among the first's."""
    if first.is_row_numbers and second.is_row_numbers:
        return False
    known, ids = pa.array(first.values.ids()), second.values.ids()
    sample = pa.array(ids[:: 1 + len(ids) // _SAMPLED_IDS]).unique()
    return 2 * len(known.filter(pc.is_in(known, sample)).unique()) >= min(len(sample), len(known))


def _changes_the_join(matching: dict[TableDraft, ColumnDraft], ids: dict[TableDraft, ColumnDraft]) -> bool:
    """It does not if the files are matched row by row either way."""

    def are_in_step(columns: Sequence[ColumnDraft]) -> bool:
        return all(column.values.ids().equals(columns[0].values.ids()) for column in columns[1:])

    has_all_or_none = all(table in ids for table in matching) or not ids
    are_unique = all(column.profile.is_unique for column in matching.values())
    return not (
        has_all_or_none and are_unique and are_in_step([*ids.values()]) and are_in_step([*matching.values()])
    )
