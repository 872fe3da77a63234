"""Tables that do not have one row for each object: counts, a matrix, or matching pairs."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.layout import RUN_KEYS
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft, TableDraft
from cvicore.reading.proposing.looks import FEW_LABELS, looks_like_amounts
from cvicore.reading.values import NUMBER, as_numbers, is_whole

_MOST_CLASSES = 10_000


def most_rows_of_a_matrix(columns: Sequence[str]) -> int:
    """Going by the names of its columns."""
    inner = [str(name) for name in columns[1:-1]]
    are_numbered = (
        inner and all(re.match(NUMBER, name) for name in inner) and is_whole(as_numbers(inner)).all()
    )
    return _MOST_CLASSES if are_numbered else len(columns)


def find_matrix(source: SourceDraft, table: TableDraft) -> None:
    """As pandas.crosstab saves it: classes down the side, and numbers or the same classes along the top."""
    corner, *clusters = table.columns
    options, raw = source.options, table.raw
    if source.is_joined or table.counted or raw.listed or not raw.header or source.purpose == "diff":
        return
    if (
        options.count == ""
        or options.no_truth
        or corner.role not in (None, "truth")
        or names.ID.within(corner.name)
    ):
        return
    if len(clusters) < 2 or len(raw) > most_rows_of_a_matrix(list(raw.columns)) or not _all_free(clusters):
        return
    classes = corner.values.text().tolist()
    sums = clusters[-1] if clusters[-1].name == "All" or names.TOTAL.are(clusters[-1].name) else None
    if sums:
        clusters = clusters[:-1]
        classes = [name for name in classes if name != sums.name]
    titles = [cluster.name for cluster in clusters]
    is_square = set(titles) == set(classes)
    if len(set(classes)) < len(classes) or not (is_square or is_whole(as_numbers(titles)).all()):
        return
    if not all(each.profile.whole and each.profile.low >= 0 for each in clusters if each.profile.filled):
        return
    is_plain = is_square or corner.role == "truth" or names.as_truth(corner.name) > names.TruthName.NO
    # Ids mostly hold digits, and the names of classes mostly do not.
    if not is_plain and 2 * sum(bool(re.search(r"\d", name)) for name in classes) >= len(classes):
        return
    corner.role = "truth"
    block = table.merge(clusters, "candidate", "counts")
    block.role = "candidate"
    if sums:
        sums.role = "unused"
    if not is_plain:
        text = "This may be a table of counts, with the classes down the side and the clusters along the top."
        source.ask(
            "matrix",
            text,
            [corner, block],
            about=None,
            options={"truth": corner.name},
            remedy="If each row is one object, set {no_count}.",
        )


def _all_free(columns: Sequence[ColumnDraft]) -> bool:
    return all(column.role is None and column.kind is None for column in columns)


def find_pairs(source: SourceDraft, table: TableDraft) -> None:
    """A file that starts with two columns of the other files' ids."""
    if not source.is_joined or table.raw.defined or source.options.id == "":
        return
    if any(column.kind == "pairs" for column in table.columns):
        _use_only_the_pairs(table)
        return
    ends = _leading_columns(table)
    if len(ends) < 2 or not _all_free(ends) or _has_clusterings(table):
        return
    if not (_are_sides(table, ends) or _are_ids_of_others(source, table, ends)):
        return
    titles = quoted(end.name for end in ends)
    block = table.merge(ends, f"{ends[0].name} and {ends[1].name}", "pairs")
    block.is_labeling = True
    block.kind_question = f"“{table.raw.name}” seems to list matching pairs, in {titles}."
    rest = [column.name for column in table.free() if column is not block and not column.is_row_numbers]
    if rest:
        block.kind_question += f" Every row then counts as a match, whatever {quoted(rest)} says."
    _use_only_the_pairs(table)


def _use_only_the_pairs(table: TableDraft) -> None:
    for column in table.free():
        if column.kind != "pairs":
            column.role = "unused"


def _leading_columns(table: TableDraft) -> list[ColumnDraft]:
    # pandas calls the two levels of an index of pairs level_0 and level_1.
    return [each for each in table.columns[:4] if each.name == "level_0" or not each.is_row_numbers][:2]


def _are_sides(table: TableDraft, ends: Sequence[ColumnDraft]) -> bool:
    return table.raw.header and len(ends) == 2 and names.are_sides(ends[0].name, ends[1].name)


def is_named_as_pairs(table: TableDraft) -> bool:
    return _are_sides(table, _leading_columns(table)) and not _has_clusterings(table)


def _has_clusterings(table: TableDraft) -> bool:
    return any(names.is_clustering(column.name) for column in table.columns)


def _are_ids_of_others(source: SourceDraft, table: TableDraft, ends: Sequence[ColumnDraft]) -> bool:
    """Numbers show nothing, since numbered clusters are among numbered ids too."""
    if any(end.profile.numeric or end.profile.holds_lists or not end.has_many_values for end in ends):
        return False
    first, second = (end.values.ids() for end in ends)
    if (first == second).any() or (first == "").any() or (second == "").any():
        return False  # Clusters that are named after a member, or a column of pointers.
    for other in source.tables:
        leading = _leading_columns(other)[: 2 if is_named_as_pairs(other) else 1]
        leading = [each for each in leading if not each.profile.holds_lists]
        if other is not table and leading:
            known: pd.Index = leading[0].values.ids().append([each.values.ids() for each in leading[1:]])
            if min(first.isin(known).mean(), second.isin(known).mean()) > 0.9:
                return True
    return False


def find_count(source: SourceDraft, table: TableDraft) -> None:
    """A table of counts has only labels beside its counts, and lists no combination of them twice."""
    if source.options.count is not None or source.is_joined or source.purpose == "diff":
        return
    if table.having("id", "count", "weight", *RUN_KEYS) or any(column.is_block for column in table.columns):
        return
    named = [column for column in table.free() if names.COUNT.are(column.name)]
    count = named[0] if named else table.columns[-1]
    if count.role or names.is_named_as_labels(count.name) or count.is_labeling:
        return
    labels = [column for column in table.columns if column is not count and not column.is_row_numbers]
    if len(labels) < 2 or not (count.profile.whole and count.profile.low >= 0):
        return
    has_gaps = count.profile.high > count.profile.distinct
    if not (named or has_gaps) or any(map(_tells_objects_apart, labels)):
        return
    is_possible = count.profile.filled <= _combinations(labels)
    is_plain = is_possible and table.rows_differ_in(labels)
    if not (named or is_plain):
        return
    count.role = "count" if is_possible else "unused"
    if named and is_plain:
        text = f"“{count.name}” is taken as each row's number of objects."
        source.notes.append(Message("count", text, "If that is wrong, set {count}."))
    else:
        text = f"“{count.name}” may say how many objects each row stands for."
        source.ask("count", text, [count])


def _tells_objects_apart(column: ColumnDraft) -> bool:
    if column.is_scored or names.is_named_as_labels(column.name):
        return False
    profile = column.profile
    is_id = profile.is_unique and profile.distinct > FEW_LABELS
    return is_id or profile.is_fractional or profile.holds_lists or looks_like_amounts(profile)


def _combinations(columns: Sequence[ColumnDraft]) -> int:
    return math.prod(column.profile.distinct + 1 for column in columns)


def tell_weight_from_count(table: TableDraft) -> None:
    """What `count` names is a weight, such as a length, if each row is one observed object."""
    for count in table.having("count"):
        if count.named_by != "count":
            continue
        has_ids = any(id.profile.is_unique and not id.is_row_numbers for id in table.having("id"))
        others = [column for column in table.columns if column.role not in ("count", "id")]
        if has_ids or (not names.COUNT.within(count.name) and count.profile.filled > _combinations(others)):
            count.role = "weight"
