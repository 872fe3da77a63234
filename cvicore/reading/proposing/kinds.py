"""What a labeling's cells hold: one label, several, a share in one cluster, or another row's id."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cvicore.formatting import quoted
from cvicore.labelings import memberships
from cvicore.labels import NO_LABEL, Array, Labeling
from cvicore.reading import names
from cvicore.reading.applying.links import are_filtered_out
from cvicore.reading.applying.memberships import Lists, holds_lists_of_labels
from cvicore.reading.applying.titles import block_title, blocks_of, stem_of
from cvicore.reading.layout import BLOCK_KINDS, LABELINGS, RUN_KEYS, ColumnLayout, Kind
from cvicore.reading.membership_columns import MembershipColumn
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft, TableDraft
from cvicore.reading.proposing.run_names import ends_in_a_seed
from cvicore.reading.table import Column

_SAMPLED_ROWS, _MOST_SPELLINGS = 5_000, 2_000_000
_PLAINLY_SEVERAL, _FEWEST_LINKED = 3, 5
_SOME, _MOSTLY, _NEARLY_ALL = 0.1, 0.7, 0.85
_SURE_PERCENT = 30
"""Among shares in percent, some object has at least this much in one cluster."""


def merge_stated_blocks(table: TableDraft) -> None:
    in_blocks = {column.name: column for column in table.columns if column.kind in BLOCK_KINDS}
    described = {
        name: ColumnLayout(column.role or "candidate", column.kind or "labels", column.title, column.version)
        for name, column in in_blocks.items()
    }
    for parts in blocks_of(described):
        block = _merge(table, [in_blocks[name] for name in parts], described[parts[0]].kind)
        block.is_labeling = True


def _merge(table: TableDraft, parts: Sequence[ColumnDraft], kind: Kind) -> ColumnDraft:
    own = [part.name for part in parts]
    title = parts[0].title or block_title(own, table.raw.header)
    is_taken = title in table.raw.columns and title not in own
    return table.merge(parts, f"{title} {kind}" if is_taken else title, kind)


def find_blocks(source: SourceDraft, table: TableDraft) -> None:
    """Neighbouring columns that have one cluster each."""
    options = source.options
    if table.raw.listed:
        return
    spelled_out = {name.casefold() for name in (*options.truths, *(options.candidates or ()))}

    def may_be_part(column: ColumnDraft) -> bool:
        if column.kind or column.mark or column.is_labeling or column.name.casefold() in spelled_out:
            return False
        return column.role is None or column.named_by in ("truth", "candidates")

    def family(column: ColumnDraft) -> tuple[str, str | None] | None:
        stem = stem_of(column.name)
        if (
            stem == column.name
            or ends_in_a_seed(column.name)
            or not (may_be_part(column) and _is_numeric(column))
        ):
            return None
        return stem, column.role

    for key, alike in [(key, list(alike)) for key, alike in groupby(table.columns, family)]:
        if key and len(alike) > 1:
            _settle_numbered(source, table, alike)
    for is_share, neighbours in [
        (key, list(alike))
        for key, alike in groupby(table.columns, lambda each: may_be_part(each) and _is_share(each))
    ]:
        if is_share and len(neighbours) > 1:
            _settle_unnumbered(source, table, neighbours)


def _settle_numbered(source: SourceDraft, table: TableDraft, parts: list[ColumnDraft]) -> None:
    profiles = [part.values.profile(table.missing) for part in parts]
    highest = max(profile.high for profile in profiles)
    if _are_binary(parts):
        _settle_binary(source, table, parts)
    elif any(profile.is_fractional for profile in profiles) and _sum_to_one(_sampled(parts)):
        _merge(table, parts, "shares")
    elif _SURE_PERCENT <= highest <= 100 and _sum_to_one(_sampled(parts) / 100):
        _merge(table, parts, "percents")


def _settle_unnumbered(source: SourceDraft, table: TableDraft, parts: list[ColumnDraft]) -> None:
    """Such as p_cat and p_dog. They may as well describe the objects, so they are only ever proposed."""
    if _are_binary(parts):
        is_whole_table = len(parts) >= len(table.columns) - 1
        if is_whole_table and not any(names.is_named_as_labels(part.name) for part in parts):
            _settle_binary(source, table, parts)
        return
    fractions = [part for part in parts if not _are_binary([part])]
    for block in (parts, fractions):
        if len(block) > 1 and len({part.role for part in block}) == 1 and _sum_to_one(_sampled(block)):
            columns = quoted([part.name for part in block], 3)
            question = f"{columns} sum to 1, so they may be one clustering's probabilities."
            _merge(table, block, "shares").kind_question = question
            return


def _settle_binary(source: SourceDraft, table: TableDraft, parts: list[ColumnDraft]) -> None:
    """Columns of 0 and 1 may be the clusters of one clustering, or each a run with two clusters."""
    options = source.options
    if options.overlapping or _is_called_as_one(source, parts):
        _merge(table, parts, "memberships")
        return
    values = _sampled(parts)
    is_one_hot = bool((values.sum(axis=0) == 1).all())
    if not is_one_hot and (options.overlapping is False or options.patterns):
        return
    titles = quoted([part.name for part in parts], 3)
    question = f"{titles} hold 0 and 1. They may be the clusters of one clustering, or each a clustering."
    # Clusters mostly exclude each other, while a run with two clusters has about half of the objects in each.
    if is_one_hot or (len(parts) > 2 and values.mean() < 0.45):
        _merge(table, parts, "memberships").kind_question = question
    elif not parts[0].named_by:
        for part in parts:
            part.kind, part.kind_question = "labels", question


def _is_called_as_one(source: SourceDraft, parts: Sequence[ColumnDraft]) -> bool:
    table = parts[0].table
    title = block_title([part.name for part in parts], table.raw.header)
    return title not in table.raw.columns and title in (
        *source.options.truths,
        *(source.options.candidates or ()),
    )


def _is_numeric(column: ColumnDraft) -> bool:
    return column.values.profile(column.table.missing).numeric or column.values.is_boolean


def _is_share(column: ColumnDraft) -> bool:
    profile = column.values.profile(column.table.missing)
    if not profile.numeric:
        return column.values.is_boolean
    return profile.low >= 0 and profile.high <= 1


def _are_binary(parts: Sequence[ColumnDraft]) -> bool:
    return all(
        _is_share(part) and not part.values.profile(part.table.missing).is_fractional for part in parts
    )


def _sampled(parts: Sequence[ColumnDraft]) -> Array:
    """A row for each of the columns, without the objects that have no value in any."""
    length = len(parts[0].values)
    rows = np.linspace(0, length - 1, min(length, _SAMPLED_ROWS)).round().astype(np.intp)
    values = np.array([part.values.sample(rows).numbers() for part in parts])
    return np.nan_to_num(values[:, ~np.isnan(values).all(axis=0)], posinf=0, neginf=0)


def _sum_to_one(values: Array) -> bool:
    """In most rows. The others are then refused by their numbers."""
    if not values.size:
        return False
    errors = np.abs(values.sum(axis=0) - 1)
    return bool(np.mean(errors <= memberships.rounding_tolerance(values.T) + 1e-9) > _MOSTLY)


def find_lists(source: SourceDraft, column: ColumnDraft) -> None:
    """Cells such as 0;1."""
    values, overlapping = column.values, source.options.overlapping
    if column.kind or overlapping is False or column.mark in ("id", "other"):
        return
    if values.overlaps or (
        values.holds_lists and holds_lists_of_labels(values) and not _repeat_entries(values)
    ):
        column.kind = "sets"
        return
    found = (
        None if isinstance(values, MembershipColumn) else lists_in(column.name, values, column.table.missing)
    )
    if found:
        column.kind = "sets" if found.are_likely or overlapping else "labels"
        if not (found.are_plain or overlapping):
            column.kind_question = (
                f"In “{column.name}”, {quoted([found.example])} may be one label or several."
            )


class FoundLists(NamedTuple):
    example: str
    are_likely: bool
    are_plain: bool


def lists_in(name: str, values: Column, missing: tuple[str, ...]) -> FoundLists | None:
    """A cell may list clusters if its entries are numbers, or are labels of their own elsewhere."""
    if not _may_hold_lists(name, values, missing):
        return None
    texts = values.labels(missing).names
    lists = Lists.of(texts)
    several = np.flatnonzero(lists.lengths > 1)
    if not len(several):
        return None
    in_several = lists.lengths[lists.owners] > 1
    alone = lists.members.codes[~in_several]
    are_labels = bool(np.isin(lists.members.codes[in_several], alone).mean() > 0.5)
    if not (are_labels or lists.are_numbers):
        return None
    # A cluster that was split into 1,0 and 1,1 is no label of its own any more.
    may_be_parts = not np.isin(lists.members.codes[lists.owners.searchsorted(several)], alone).any()
    are_likely = lists.are_bracketed or not may_be_parts
    are_plain = lists.are_bracketed or (are_likely and len(several) >= _PLAINLY_SEVERAL)
    return FoundLists(texts[several[0]], are_likely, are_plain)


def _may_hold_lists(name: str, values: Column, missing: tuple[str, ...]) -> bool:
    """A quick test that most columns fail."""
    if values.holds_lists or not values.holds_text:
        return False
    profile = values.profile(missing)
    if profile.numeric and (profile.whole or not names.is_named_as_labels(name)):  # With a decimal comma.
        return False
    if (profile.is_unique and profile.filled > _SAMPLED_ROWS) or len(values.spellings) > _MOST_SPELLINGS:
        return False
    return bool(pc.match_substring_regex(values.spellings, r"[;|,]|\d \d").true_count)


def _repeat_entries(column: Column) -> bool:
    """As lists of tokens do, which are no sets."""
    lists = [entry for entry in column.values[:_SAMPLED_ROWS].to_pylist() if entry]
    entries = sum(map(len, lists))
    return 10 * (entries - sum(len(set(entry)) for entry in lists)) > entries


def find_pointers(source: SourceDraft, column: ColumnDraft, id: ColumnDraft) -> None:
    """As in duplicate_of. Where the rows that it points to all have their own id, it reads the same as labels."""
    if column.kind or column.table.counted or column.values.holds_lists or not _may_hold_ids(column, id):
        return
    options = source.options
    known = (*column.table.missing, options.noise_for.get(column.name, options.noise or "-1"))
    profile = column.values.profile(known)
    # Clusters that are counted off, or that are few, fit numbered records by chance.
    if not profile.filled or (profile.numeric and profile.high - profile.low < 1.2 * profile.distinct):
        return
    labels = column.values.labels(known)
    sizes = np.bincount(labels.codes[labels.codes != NO_LABEL])
    if profile.numeric and len(sizes) ** 2 < sizes.sum() - sizes.max():
        return
    targets = id.values.ids().get_indexer(labels.names)
    is_link = targets >= 0
    commonest = int(sizes.argmax())
    others = np.delete(is_link, commonest)
    if not (is_link.all() or (len(others) and others.mean() > _MOSTLY)):
        return
    if not labels.blanks and is_link.sum() < _FEWEST_LINKED:
        return
    means_no_link = not is_link[commonest] and not are_filtered_out(~is_link, sizes)
    if not means_no_link and not _point_on(labels, targets, sizes):
        return
    column.kind = "pointers"
    column.kind_question = f"“{column.name}” holds the ids of other rows, so it may point to duplicates."
    if means_no_link:
        no_link = labels.names[commonest]
        column.kind_options["noise"] = {column.name: no_link}
        column.kind_question += f" {quoted([no_link])} then means that there is none."
    if not (others if means_no_link else is_link).all():
        column.kind_options["id"] = id.name
        column.kind_question += (
            " It also has ids that no row has, which may be those of rows that were filtered out."
        )


def ask_about_other_pointers(column: ColumnDraft) -> None:
    """They may point by another column than the id, or by row. The rows that are pointed to are then blank."""
    table = column.table
    if column.kind or column.role != "candidate" or table.counted or column.values.holds_lists:
        return
    profile = column.profile
    has_blank_targets = len(table.raw) - profile.filled >= _MOSTLY * profile.distinct
    # Pointers spread over the whole table. The numbers of clusters stay low, even if some are skipped.
    stays_low = profile.numeric and profile.high - profile.low < len(table.raw) / 2
    if profile.distinct < _FEWEST_LINKED or not has_blank_targets or stays_low:
        return
    labels = column.values.labels(table.missing)
    # A clustering that leaves lone objects blank has no label that occurs only once.
    if np.mean(np.bincount(labels.codes[labels.codes != NO_LABEL]) == 1) < _SOME:
        return
    for key, ids in _names_of_rows(table).items():
        targets = ids.get_indexer(labels.names)
        if np.mean((targets >= 0) & (labels.codes[targets] == NO_LABEL)) > _NEARLY_ALL:
            column.kind = "labels"
            column.kind_question = (
                f"“{column.name}” may point to duplicates, by {key}. If so, that has to be the id, and the column's "
                "kind is pointers."
            )
            return


def _names_of_rows(table: TableDraft) -> dict[str, pd.Index]:
    """Each way to name a row, other than by its id."""
    ways = {
        f"row number from {first}": pd.Index(np.arange(first, first + len(table.raw)).astype(str))
        for first in (0, 1)
    }
    for column in table.having("unused", "description"):
        if column.profile.distinct == len(table.raw) and not column.profile.is_fractional:
            ways[f"“{column.name}”"] = column.values.ids()
    return {key: ids for key, ids in ways.items() if ids.is_unique}


def _point_on(labels: Labeling, targets: Array, sizes: Array) -> bool:
    """Whether the rows that others point to have another value than their own id, as no cluster's namesake has."""
    own = np.flatnonzero(targets >= 0)
    is_root = labels.codes[targets[own]] == own
    is_pointed_to = sizes[own] > is_root
    if is_root[is_pointed_to].all():
        return False
    # Every chain of pointers ends: in a row that points to itself or, where hardly any does, in a blank.
    return bool(is_root[is_pointed_to].mean() > _SOME or (labels.blanks and is_root.mean() < _SOME))


def _may_hold_ids(column: ColumnDraft, id: ColumnDraft) -> bool:
    """A quick test. In a long column, pointers have blanks or many values."""
    profile, rows = column.profile, len(column.table.raw)
    if not id.profile.is_unique or (profile.numeric and not id.profile.numeric) or profile.is_fractional:
        return False
    return rows <= _SAMPLED_ROWS or profile.filled < rows or column.has_many_values


def find_repeated_ids(source: SourceDraft, table: TableDraft) -> None:
    """In one of several files, an id with several labels may be in several clusters."""
    ids = table.having("id")
    if not (source.is_joined and ids) or ids[0].profile.is_unique or source.options.overlapping is False:
        return
    keys = [*ids, *table.having("dataset", *RUN_KEYS)]
    objects = table.count_groups(keys)
    texts = ids[0].values.ids()
    repeated = texts[texts.duplicated() & (texts != "")]
    for column in table.having(*LABELINGS):
        if column.kind is None and len(repeated) and table.count_groups([*keys, column]) > objects:
            column.kind = "sets"
            if not column.mark:  # Its format lists the members of each cluster.
                column.kind_question = (
                    f"In “{table.raw.name}”, the id {quoted(repeated[:1])} has several rows. That may be a slip, or it "
                    "may be in several clusters."
                )
