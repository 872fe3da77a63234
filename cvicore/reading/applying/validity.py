"""Whether a layout's roles go together, and suit the work. That shows before any row is read."""

from collections.abc import Sequence

from msgspec.structs import replace

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.reading.applying.links import pair_ends
from cvicore.reading.applying.matrix import count_columns
from cvicore.reading.applying.titles import titled_columns
from cvicore.reading.layout import LABELINGS, RUN_KEYS, ColumnLayout, Layout, Role, TableLayout
from cvicore.reading.lookup import matching
from cvicore.reading.options import Purpose

_ONE_AT_MOST: dict[str, tuple[Role, ...]] = {
    "id": ("id",),
    "count": ("count", "weight"),
    "groups": ("group",),
    "x": ("x",),
    "y": ("y",),
}
_UNUSED = ColumnLayout("unused")


class VersionLacking(InputError):
    """A page waits for the other file instead of showing this."""


def for_purpose(entries: Sequence[TableLayout], layout: Layout, purpose: Purpose) -> list[TableLayout]:
    """One layout serves every kind of work, which leaves unused the roles that it has no place for."""
    truths = [
        parts
        for entry in entries
        for parts in titled_columns(entry.columns, True).values()
        if entry.columns[parts[0]].role == "truth"
    ]

    def used(name: str, column: ColumnLayout) -> ColumnLayout:
        if purpose == "diff":
            if column.version:
                return replace(column, role="candidate")
            return column if column.role in ("id", "description") else _UNUSED
        if column.role == "truth" and purpose == "estimate" and not matching(name, truths[0]):
            return _UNUSED
        if column.role == "group" and (purpose == "estimate" or not (truths or layout.true_runs)):
            return _UNUSED
        return column

    return [
        replace(entry, columns={name: used(name, column) for name, column in entry.columns.items()})
        for entry in entries
    ]


def check_roles(entries: Sequence[TableLayout], purpose: Purpose) -> None:
    """For the tables of one data set, as `for_purpose` gives them."""
    for entry in entries:
        _check_table(entry, is_alone=len(entries) == 1)
    if purpose == "diff":
        _check_versions(entries)
    else:
        _check_enough_labelings(entries, purpose)
    splits = [name for entry in entries for name in entry.having("dataset")]
    if splits and purpose != "study":
        raise InputError(
            f"The rows were clustered separately for each value of {quoted(splits)}, so one score over all of them "
            "would mean nothing.",
            "Make a study of them, with {study}.",
        )
    counts = [name for entry in entries for name in entry.having("count", "weight")]
    if purpose == "estimate" and (counts or any(map(count_columns, entries))):
        raise InputError(
            f"{quoted(counts) or 'The table'} holds counts, but estimates need one row for each object.",
            "Give those rows, or set {no_count}.",
        )


def _check_table(entry: TableLayout, is_alone: bool) -> None:
    for title, roles in _ONE_AT_MOST.items():
        if len(entry.having(*roles)) > 1:
            raise InputError(
                f"Only one of {quoted(entry.having(*roles))} can be the {title}.", "Correct {roles}."
            )
    if len(entry.having("x", "y")) == 1:
        raise InputError(
            f"A map needs a second coordinate beside {quoted(entry.having('x', 'y'))}.", "Correct {xy}."
        )
    labelings = entry.having(*LABELINGS)
    ends = pair_ends(entry)
    if ends and (len(ends) != 2 or ends != labelings or entry.columns[ends[0]] != entry.columns[ends[1]]):
        raise InputError(
            f"A list of pairs has two columns of ids with one role, and no other labeling, unlike {quoted(labelings)}.",
            "Correct {roles}.",
        )
    clusters = count_columns(entry)
    if clusters and not (
        is_alone and len(entry.having("truth")) == 1 and clusters == entry.having("candidate")
    ):
        raise InputError(
            "A matrix of counts is given alone, with one column of classes as the truth and no other candidate.",
            "Correct {roles}.",
        )
    pointers = [name for name in labelings if entry.columns[name].kind == "pointers"]
    if pointers and not entry.having("id"):
        raise InputError(
            f"{quoted(pointers)} points to other rows, so those need ids.", "Name them with {id}."
        )
    if entry.having(*RUN_KEYS) and entry.having("count", "weight") and not entry.having("id"):
        raise InputError("A long table of counts cannot be read, since its runs do not match row by row.")


def _check_versions(entries: Sequence[TableLayout]) -> None:
    versions = sorted(
        str(entry.columns[parts[0]].version)
        for entry in entries
        for parts in titled_columns(entry.columns, True).values()
        if entry.columns[parts[0]].version
    )
    if versions != ["new", "old"]:
        columns = dict.fromkeys(name for entry in entries for name in entry.columns)
        raise VersionLacking(
            f"One old and one new version of a clustering are needed, and the columns are {quoted(columns)}.",
            "Give a file for each, or name them with {column}.",
        )


def _check_enough_labelings(entries: Sequence[TableLayout], purpose: Purpose) -> None:
    truths = [name for entry in entries for name in entry.having("truth")]
    candidates = [
        title
        for entry in entries
        for title, parts in titled_columns(entry.columns, True).items()
        if entry.columns[parts[0]].role == "candidate"
    ]
    is_long = any(entry.having(*RUN_KEYS) for entry in entries)
    if len(candidates) >= (1 if truths or is_long or purpose == "estimate" else 2):
        return
    raise TooFewLabelings.of(entries, truths, candidates)


class TooFewLabelings(InputError):
    @classmethod
    def of(
        cls, entries: Sequence[TableLayout], truths: Sequence[str], candidates: Sequence[str]
    ) -> "TooFewLabelings":
        if candidates:
            problem = f"There is no truth, and no second candidate to compare {quoted(candidates)} with"
        else:
            problem = (
                f"There is no candidate beside the truth “{truths[0]}”" if truths else "There is no candidate"
            )
        columns = [name for entry in entries for name in entry.columns]
        if len(columns) == 1:
            return cls(f"{problem}: only one column was read.", "Add a file, or set {separator}.")
        return cls(
            f"{problem}. The columns are {quoted(columns)}.",
            "Add a file, or say which is which with {roles}.",
        )
