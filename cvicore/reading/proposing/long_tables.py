"""Tables that stack several data sets or several runs."""

from collections.abc import Sequence

import numpy as np

from cvicore.reading import names
from cvicore.reading.layout import RUN_KEYS, Role
from cvicore.reading.names import TruthName
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft, TableDraft
from cvicore.reading.row_groups import numbered, places_within, row_groups

_MOST_KEYS_TRIED = 12
_FULL_ENOUGH = 0.6
"""In a long table, the runs have at least this share of the objects."""


def find_data_sets(source: SourceDraft, table: TableDraft) -> None:
    options = source.options
    for column in table.free():
        if not names.DATA_SET.are(column.name) or column.is_labeling:
            continue
        column.role = "unused"
        if column.profile.distinct < 2 or options.by == "":
            continue
        has_runs = bool(_named_keys(table) or table.having(*RUN_KEYS))
        if source.purpose == "study":
            if has_runs or not table.having("dataset"):
                column.role = "dataset"
        elif options.candidates is None or has_runs:
            text = f"“{column.name}” suggests several data sets, which would be scored as one."
            remedy = "If each was clustered separately, make a study of them, with {study}."
            source.ask("pooled", text, [column], remedy=remedy)


def _named_keys(table: TableDraft) -> dict[ColumnDraft, Role]:
    keys: dict[ColumnDraft, Role] = {}
    for column in table.free() if table.raw.header else ():
        if column.is_labeling or column.values.holds_lists:
            continue
        if names.METHOD.are(column.name):
            keys[column] = "method"
        elif names.SETTING.are(column.name):
            keys[column] = "setting"
        elif names.SEED.are(column.name):
            keys[column] = "seed"
    return keys


def find_runs(source: SourceDraft, table: TableDraft) -> None:
    """A long table has each object once in each run."""
    if source.options.id == "" or table.counted or table.having("count", "weight"):
        return
    id = next(iter(table.having("id")), None)
    stated, splits = table.having(*RUN_KEYS), table.having("dataset")
    if not stated and id and (id.profile.is_unique or (splits and table.rows_differ_in([id, *splits]))):
        return
    keys = _named_keys(table)
    guessed = _stacking_parameter(table) if id is None and not (stated or keys) else {}
    keys |= guessed
    varying = [key for key in keys if key.profile.distinct > 1 or 0 < key.profile.filled < len(table.raw)]
    known = [*splits, *stated, *varying]
    if id is None and (stated or varying):
        id = _id_within_runs(table, known, keys)
    if id is None and (stated or varying):
        _settle_runs_in_order(source, table, keys, varying)
        return
    id = id or loose_id(table)
    if id is None:
        return
    is_whole = table.rows_differ_in([id, *known]) or bool(source.options.overlapping)
    unnamed = guessed if is_whole else _unnamed_keys(table, id, known)
    names_methods = bool(stated) or any(keys[key] == "method" and not key.profile.numeric for key in varying)
    if not (names_methods or unnamed or (varying and is_whole and _has_full_runs(table, id, known))):
        return
    id.role = "id"
    _take_keys(source, table, keys | unnamed)
    _ask_about_parameters(source, table)
    if unnamed:
        text = f"Each “{id.name}” comes once for each {source.quoted([*unnamed])}, as the objects of several runs do."
        source.ask(
            "long-table",
            text,
            [id, *table.having(*RUN_KEYS)],
            remedy="If each row is an object, set {no_id}.",
        )


def _possible_parameters(table: TableDraft) -> list[ColumnDraft]:
    """Fractions are no labels. With only a few values they are no measurements either, but such as a learning rate."""
    return [
        column
        for column in table.free()
        if not (column.is_block or column.is_labeling or names.is_named_as_labels(column.name))
        and not names.is_measured(column.name)
        and column.profile.is_fractional
        and column.profile.distinct > 1
        and not column.has_many_values
    ]


def _stacking_parameter(table: TableDraft) -> dict[ColumnDraft, Role]:
    """One for each of whose values the truth comes again, row by row."""
    truths = _plain_truths(table) or [column for column in table.free() if names.as_truth(column.name)][:1]
    for column in _possible_parameters(table) if truths else ():
        if _repeat_in_each_run(table, truths, [column]):
            return {column: "setting"}
    return {}


def _plain_truths(table: TableDraft) -> list[ColumnDraft]:
    """A column that is merely called label may hold each run's clusters."""
    named = [column for column in table.free() if names.as_truth(column.name) == TruthName.PLAIN]
    return table.having("truth") or named


def _repeat_in_each_run(
    table: TableDraft, columns: Sequence[ColumnDraft], keys: Sequence[ColumnDraft]
) -> bool:
    """Whether they have the same values in the same order in all the runs of a data set."""
    splits = table.having("dataset")
    runs = row_groups(table.raw, [key.name for key in (*splits, *keys)])[0]
    objects = [places_within(runs), *(each.values.labels().codes for each in splits)]
    values = [each.values.labels().codes for each in columns if not each.values.holds_lists]
    count = len(numbered(objects, len(runs))[1])
    return count < len(runs) and len(numbered([*objects, *values], len(runs))[1]) == count


def _ask_about_parameters(source: SourceDraft, table: TableDraft) -> None:
    """Runs are averaged if only their seeds differ. A column that differs between them too may be their setting."""
    if not table.having("seed"):
        return
    runs, settings = table.having("dataset", *RUN_KEYS), table.having("dataset", "method", "setting")
    unsure = [
        column
        for column in _possible_parameters(table)
        if table.count_groups([*runs, column]) == table.count_groups(runs)
        and table.count_groups([*settings, column]) > table.count_groups(settings)
    ]
    for column in unsure:
        # What a run has measured, such as its time, differs in every run.
        column.role = "setting" if column.profile.distinct < table.count_groups(runs) else "unused"
    if unsure:
        text = (
            f"{source.quoted(unsure)} differs between runs that would be averaged, and may be their setting."
        )
        source.ask("run-columns", text, unsure)


def loose_id(table: TableDraft) -> ColumnDraft | None:
    """A first column that could name the objects, though some of its values repeat."""
    for column in table.columns:
        if column.is_row_numbers:
            continue
        is_possible = column.role is None and not column.is_labeling and not column.is_block
        if is_possible and len(table.columns) > 1 and not names.is_named_as_labels(column.name):
            profile = column.profile
            return (
                column
                if column.has_many_values and not (profile.is_fractional or profile.holds_lists)
                else None
            )
        return None
    return None


def _id_within_runs(
    table: TableDraft, known: Sequence[ColumnDraft], keys: dict[ColumnDraft, Role]
) -> ColumnDraft | None:
    free = [column for column in table.free() if column not in keys and not column.is_block]
    for column in sorted(free[:_MOST_KEYS_TRIED], key=lambda column: column.is_row_numbers):
        profile = column.profile
        if (
            names.is_named_as_labels(column.name)
            or profile.is_fractional
            or profile.is_unique
            or len(free) < 2
        ):
            continue
        if table.rows_differ_in([column, *known]) and _has_full_runs(table, column, known):
            return column
    return None


def _has_full_runs(table: TableDraft, id: ColumnDraft, keys: Sequence[ColumnDraft]) -> bool:
    splits = table.having("dataset")
    data_sets = table.count_groups(splits)
    objects, runs = table.count_groups([id, *splits]), table.count_groups(keys)
    return table.count_groups([id, *keys]) > _FULL_ENOUGH * objects * runs / data_sets


def _settle_runs_in_order(
    source: SourceDraft, table: TableDraft, keys: dict[ColumnDraft, Role], varying: list[ColumnDraft]
) -> None:
    """With no id, the runs must list the same objects in the same order, and so be equally long."""
    stated, splits = table.having(*RUN_KEYS), table.having("dataset")
    if stated:
        _take_keys(source, table, keys)
        return
    others = [column for column in table.having("candidate") + table.free() if column not in keys]
    if all(column.role is None and names.as_truth(column.name) == TruthName.PLAIN for column in others):
        return  # Then they are the clusterings.
    lengths = np.bincount(row_groups(table.raw, [key.name for key in (*splits, *varying)])[0])
    are_equal = len(set(lengths)) <= table.count_groups(splits) and lengths.min() > 1
    names_methods = any(keys[key] == "method" and not key.profile.numeric for key in varying)
    remedy = "If each row is an object, set {no_id}."
    if are_equal and _repeat_in_each_run(table, _plain_truths(table), varying):
        _take_keys(source, table, keys)
        _ask_about_parameters(source, table)
        if not names_methods:
            text = (
                f"{source.quoted(varying)} may tell runs apart, each with the same objects in the same order."
            )
            source.ask("long-table", text, table.having(*RUN_KEYS), remedy=remedy)
    elif names_methods:
        for key in varying:
            key.role = "unused"
        text = (
            f"{source.quoted(varying)} is named like a run. But the runs would have no ids, and would differ in their "
            "length or their truth."
        )
        source.ask("stacked-runs", text, varying, remedy="If they are runs, add an id column.")


def _unnamed_keys(
    table: TableDraft, id: ColumnDraft, known: Sequence[ColumnDraft]
) -> dict[ColumnDraft, Role]:
    """The first columns that, with those `known`, tell the rows of one object apart. Empty if none do."""
    free = [
        column for column in table.free() if column is not id and column not in known and not column.is_block
    ]
    if not table.having("candidate") and not any(names.is_clustering(column.name) for column in free):
        free = free[:-1]  # Some column must hold the labels.
    keys: dict[ColumnDraft, Role] = {}
    combinations = table.count_groups([id, *known])
    for column in free[:_MOST_KEYS_TRIED]:
        if (
            names.is_named_as_labels(column.name)
            or names.names_groups(column.name)
            or column.profile.is_unique
        ):
            continue
        with_it = table.count_groups([id, *known, *keys, column])
        if with_it > combinations and _has_full_runs(table, id, [*known, *keys, column]):
            combinations = with_it
            keys[column] = _likely_key_role(column)
    return keys if combinations == len(table.raw) else {}


def _likely_key_role(column: ColumnDraft) -> Role:
    profile = column.profile
    if not profile.numeric:
        return "method"
    return "seed" if profile.whole and profile.low == 0 else "setting"


def _take_keys(source: SourceDraft, table: TableDraft, keys: dict[ColumnDraft, Role]) -> None:
    for column, role in keys.items():
        column.role = role
    worded = [column for column in keys if column.role == "seed" and _is_worded(column)]
    for column in worded:
        column.role = "setting" if table.having("method") else "method"
    settings = table.having("setting")
    unsure = [column for column in settings if column in keys and (column in worded or len(settings) > 1)]
    if unsure:
        # Beside another setting, a number of clusters is mostly what came out.
        for column in unsure:
            if names.CLUSTERS.within(column.name):
                column.role = "unused"
        text = f"{source.quoted(unsure)} may be a setting, which competes, a seed, which is averaged, or neither."
        source.ask("run-columns", text, unsure)


def _is_worded(column: ColumnDraft) -> bool:
    """Unlike 3, seed3, B or repB."""
    stems = {*map(names.without_numbers, column.values.labels().names)}
    return not all(len(stem) < 2 or names.SEED.are(stem) or names.SEED.are(stem[:-1]) for stem in stems)
