"""Overlapping and soft clusterings as one column each: from blocks of columns, lists in cells, or repeated ids."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings import memberships
from cvicore.labels import BETWEEN, NO_LABEL, Array, Labeling, not_labels
from cvicore.reading.applying.laid_out import LaidOut
from cvicore.reading.applying.titles import shared_prefix
from cvicore.reading.layout import LABELINGS, RUN_KEYS, Kind
from cvicore.reading.membership_columns import MembershipColumn
from cvicore.reading.row_groups import row_groups
from cvicore.reading.table import Column, RawTable
from cvicore.reading.values import as_labels, as_strings, as_text

_BRACKETS = "()[]{} '\","
_CONSTRUCTOR = r"^(frozen)?set\(|^c\(|^(integer|numeric|character)\(0"
"""As Python and R print a collection."""
_NUMPY_SCALAR = r"np\.\w+\(([^)]*)\)"


def from_block(
    table: RawTable, parts: Sequence[str], kind: Kind, missing: tuple[str, ...]
) -> MembershipColumn:
    """From a column for each cluster."""
    prefix = shared_prefix(parts)
    clusters = np.array([part[len(prefix) :] or part for part in parts], object)
    matrix = np.column_stack([_numbers(table, part, kind, missing) for part in parts])
    where = f"{quoted(parts, 3)} in “{table.name}”"
    if kind == "memberships":
        if not memberships.is_crisp(np.nan_to_num(matrix)):
            raise InputError(
                f"{where} hold more than 0 and 1, so they are no memberships.", "Correct {roles}."
            )
        rows, codes = np.nonzero(matrix == 1)
        labels = memberships.set_labels(rows, Labeling(codes, clusters), len(table))
        return MembershipColumn(as_strings(labels), parts=parts)
    if kind == "percents":
        matrix = matrix / 100
    shares = memberships.as_shares(matrix, where, memberships.rounding_tolerance(matrix), first_row=1)
    labels = np.append(clusters, np.array(None))[memberships.largest_shares(shares)]
    return MembershipColumn(as_strings(labels), shares, parts)


def _numbers(table: RawTable, name: str, kind: Kind, missing: tuple[str, ...]) -> Array:
    column = table.columns[name]
    numbers = column.numbers()
    blanks = np.flatnonzero(np.isnan(numbers))
    words = column.sample(blanks).labels(missing).names if len(blanks) else ()
    if len(words):
        raise InputError(f"“{name}” in “{table.name}” holds {quoted(words, 3)}, but {kind} are numbers.")
    return numbers


class Lists(NamedTuple):
    """Some texts, each taken apart at its semicolons, bars or commas."""

    members: Labeling
    owners: Array
    """For each member, the text that it is from."""
    lengths: Array
    are_numbers: bool
    are_bracketed: bool

    @classmethod
    def of(cls, texts: Array) -> "Lists":
        text = pc.replace_substring_regex(as_strings(texts), _NUMPY_SCALAR, r"\1")
        text = pc.replace_substring_regex(pc.replace_substring(text, BETWEEN, ";"), _CONSTRUCTOR, "[")
        # Spaces part numbers, but may be inside a word.
        are_numbers = not pc.match_substring_regex(text, r"[^-\d\s;|,()\[\]{}]|\d-").true_count
        lists = pc.split_pattern_regex(pc.utf8_trim(text, _BRACKETS), r"[;|,\s]+" if are_numbers else "[;|,]")
        return cls(
            as_labels(pc.utf8_trim(lists.flatten(), _BRACKETS), ()),
            pc.list_parent_indices(lists).to_numpy(),
            lists.value_lengths().to_numpy(),
            are_numbers,
            not pc.match_substring_regex(text, r"^[\[{]").false_count,
        )


def from_cells(name: str, column: Column, missing: tuple[str, ...]) -> Column:
    """From cells such as 0;1, or a typed column of lists."""
    if column.holds_lists:
        if not holds_lists_of_labels(column):
            raise not_labels(f"column “{name}”")
        lists = column.values.combine_chunks()
        members = as_labels(as_text(lists.flatten()), ())
        sets = memberships.set_labels(pc.list_parent_indices(lists).to_numpy(), members, len(lists))
        return MembershipColumn(as_strings(sets))
    if isinstance(column, MembershipColumn) or column.holds_integers:
        return column
    labels = column.labels(missing)
    split = Lists.of(labels.names)
    sets = memberships.set_labels(split.owners, split.members, len(labels.names))
    return MembershipColumn(as_strings(np.append(sets, np.array(None))[labels.codes]))


def holds_lists_of_labels(column: Column) -> bool:
    """Lists of floats are embeddings."""
    kind = getattr(column.values.type, "value_type", pa.null())
    return pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string())


def with_rows_gathered(table: LaidOut, missing: tuple[str, ...]) -> LaidOut:
    """Where an object has a row for each of its clusters: one row, with all of them."""
    id = table.first("id")
    sets = [name for name in table.having(*LABELINGS) if table.roles[name].kind == "sets"]
    if id is None or not sets:
        return table
    objects, first_rows = row_groups(table, [id, *table.having("dataset", *RUN_KEYS)])
    # Rows with no id are not one object.
    nameless = np.flatnonzero(table.columns[id].labels().codes == NO_LABEL)
    objects[nameless] = len(first_rows) + np.arange(len(nameless))
    _, first_rows, objects = np.unique(objects, return_index=True, return_inverse=True)
    if len(first_rows) == len(table):
        return table
    for name in table.having(*LABELINGS):
        if name not in sets:
            refuse_two_labels(table, id, name, first_rows[objects])
    columns = {name: column.take(first_rows) for name, column in table.columns.items()}
    for name in sets:
        labels = table.columns[name].labels(missing)
        lists = pc.split_pattern(as_strings(labels.names), BETWEEN).take(
            pa.array(labels.codes, mask=labels.codes < 0)
        )
        owners = objects[pc.list_parent_indices(lists).to_numpy()]
        gathered = memberships.set_labels(owners, as_labels(lists.flatten(), ()), len(first_rows))
        columns[name] = MembershipColumn(as_strings(gathered))
    return replace(table, columns=columns, index=None)


def refuse_two_labels(table: LaidOut, id: str, name: str, twins: Array) -> None:
    """`twins` has, for each row, one row of the same object."""
    codes = table.columns[name].labels().codes
    clashes = np.flatnonzero(codes != codes[twins])
    if len(clashes):
        rows = np.sort([clashes[0], twins[clashes[0]]])
        raise InputError(
            f"In “{table.name}”, the id “{table.columns[id].sample(rows).text()[0]}” has two labels in “{name}”: "
            f"{quoted(table.columns[name].text()[rows])}.",
            "Keep one row for each object, or correct {id}. If the files list the same objects in the same order, set "
            "{no_id}. If clusters overlap, set {overlapping}.",
        )
