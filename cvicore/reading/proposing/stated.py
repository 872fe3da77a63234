"""What the user has said, in a layout or by options. It is final, so it is written into the draft first."""

from collections.abc import Sequence
from typing import Any, get_args

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.reading import names
from cvicore.reading.layout import LABELINGS, RUN_KEYS, Kind, Role, TableLayout, Version
from cvicore.reading.lookup import matching, not_found
from cvicore.reading.proposing.coordinates import named_coordinates
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft, TableDraft

_OF_ONE_COLUMN: tuple[Role, ...] = ("truth", "group", "count", "weight", "x", "y")


def follow_layout(table: TableDraft, entry: TableLayout, must_fit: bool) -> None:
    """A name that is spelled out comes before one with *."""
    by_name = {column.name: column for column in table.columns}
    described: dict[str, str] = {}
    for key in sorted(entry.columns, key=lambda key: key not in by_name):
        found = matching(key, by_name)
        if not found and must_fit and entry.columns[key].role not in ("unused", "description"):
            raise InputError(
                f"The layout does not fit “{table.raw.name}”, which has no column “{key}”. Its columns are "
                f"{quoted(by_name, 30)}.",
                "Correct the layout, or leave out {layout}.",
            )
        for name in found:
            described.setdefault(name, key)
    new = [name for name in by_name if name not in described]
    if new and must_fit:
        raise InputError(
            f"The layout does not fit “{table.raw.name}”: it says nothing of the column {quoted(new)}.",
            "Add a line for each to the layout, or leave out {layout}.",
        )
    for name, key in described.items():
        column, stated = by_name[name], entry.columns[key]
        column.role, column.title, column.version = stated.role, stated.name, stated.version
        column.is_in_layout = True
        if column.is_scored:
            column.kind = stated.kind
    place = {key: position for position, key in enumerate(entry.columns)}
    table.columns.sort(key=lambda column: place.get(described.get(column.name, ""), len(place)))


def columns_called(wanted: str, tables: Sequence[TableDraft]) -> list[ColumnDraft]:
    """By their own name in any of the tables, or after their file's title and a colon."""
    found = []
    for table in tables:
        name = wanted
        if wanted.casefold().startswith(f"{table.title}: ".casefold()) and wanted not in table.raw.columns:
            name = wanted[len(table.title) + 2 :]
        by_name = {column.name: column for column in table.columns}
        matches = matching(name, by_name)
        if len(matches) > 1 and "*" not in name:
            raise not_found(wanted, matches, by_name, "roles")
        found += [by_name[match] for match in matches]
    return found


def files_called(wanted: str, source: SourceDraft) -> list[TableDraft]:
    if not source.is_joined:
        return []
    return [
        table
        for table in source.tables
        if matching(wanted, [table.title, table.title.rpartition("/")[2], table.raw.name])
    ]


class Statements:
    """The options, for one source. Some names are a block's, a file's or a run's, and those are known only later."""

    def __init__(self, source: SourceDraft) -> None:
        self.source, self.options = source, source.options
        self.found: set[tuple[str, str]] = set()
        """Each option with a name that has met a column."""

    def follow_on_columns(self) -> None:
        options = self.options
        self._free_what_is_overridden()
        for wanted, word in options.roles:
            for column in self._called("roles", wanted):
                self._give_word(column, word)
        if options.id:
            self._give("id", options.id, "id")
        if options.count:
            self._give("count", options.count, "count")
        if options.by:
            self._give("by", options.by, "dataset")
        if options.groups:
            self._give("groups", options.groups, "group")
        self._give_coordinates()
        self._give_labelings()

    def follow_on_labelings(self) -> None:
        """Once the blocks are known, and which columns hold no labels."""
        options = self.options
        self._give_labelings()
        for wanted in options.truths:
            self._give_to_files("truth", wanted, "truth")
            self._give_truth_to_runs(wanted)
        if options.groups:
            self._give_to_files("groups", options.groups, "group")
        for wanted in options.candidates or ():
            self._give_to_files("candidates", wanted, "candidate")
        required = {"truth": options.truths, "id": [options.id], "count": [options.count]}
        required |= {"by": [options.by], "groups": [options.groups]}
        for option, wanted_names in required.items():
            for wanted in filter(None, wanted_names):
                if (option, wanted) not in self.found:
                    raise self.not_found(option, wanted)
        self._put_in_order("truth", options.truths)
        self._put_in_order("candidate", options.candidates or ())

    def follow_descriptions(self) -> None:
        """These take no column from another role."""
        for wanted in self.options.descriptions:
            for column in columns_called(wanted, self.source.tables):
                if column.role in (None, "unused") or (column.role == "candidate" and not column.named_by):
                    column.role, column.named_by = "description", "show"

    def not_found(self, option: str, wanted: str) -> InputError:
        columns = dict.fromkeys(name for table in self.source.tables for name in table.raw.columns)
        return not_found(wanted, [], columns, option)

    def _free_what_is_overridden(self) -> None:
        """Where an option speaks of a role, the layout's columns no longer have it."""
        options = self.options
        spoken_of: dict[Role, bool] = {
            "truth": bool(options.truths or options.no_truth),
            "candidate": options.candidates is not None,
            "id": options.id is not None,
            "count": options.count is not None,
            "weight": options.count is not None,
            "dataset": options.by is not None,
            "group": options.groups is not None,
            **dict.fromkeys(RUN_KEYS, options.id == ""),
        }
        for _, word in options.roles:
            if word in _OF_ONE_COLUMN:
                spoken_of[word] = True
        for column in self.source.columns() if options.layout else ():
            if column.role and spoken_of.get(column.role):
                column.is_labeling |= column.role in LABELINGS
                # Another truth does not make the old one a candidate.
                is_free = column.role == "candidate" or (column.role == "truth" and options.no_truth)
                column.role = None if is_free else "unused"
            if options.versions:
                column.version = None
            if options.overlapping is not None and column.kind in ("labels", "sets", "memberships"):
                column.kind = None

    def _called(self, option: str, wanted: str) -> list[ColumnDraft]:
        columns = columns_called(wanted, self.source.tables)
        if columns:
            self.found.add((option, wanted))
        return columns

    def _give(self, option: str, wanted: str, role: Role) -> None:
        for column in self._called(option, wanted):
            _set_role(column, role, option)

    def _give_word(self, column: ColumnDraft, word: Any) -> None:
        if word == "id":
            for other in column.table.having("id"):
                if not other.named_by:
                    other.role = "unused"
        if word in get_args(Kind):
            column.kind = word
            column.is_labeling |= word != "labels"
            if word != "labels" and column.role in ("unused", "description") and not column.named_by:
                column.role = None
        elif word in get_args(Version):
            column.version = word
        else:
            _set_role(column, word, "roles")

    def _give_coordinates(self) -> None:
        by_name = {column.name: column for column in reversed([*self.source.columns()])}
        axes = named_coordinates(self.options.xy, list(by_name)[::-1])
        if not axes:
            return
        for column in self.source.having("x", "y"):
            column.role = "unused"
        _set_role(by_name[axes[0]], "x", "xy")
        _set_role(by_name[axes[1]], "y", "xy")

    def _give_labelings(self) -> None:
        for wanted in self.options.truths:
            if ("truth", wanted) not in self.found:
                self._give_truth(wanted)
        for wanted in self.options.candidates or ():
            self._give_candidates(wanted)

    def _give_truth(self, wanted: str) -> None:
        """Where several files have the column, the first has the truth, and the others may have their clusters."""
        columns = self._called("truth", wanted)
        if not columns:
            return
        first = next((column for column in columns if names.as_truth(column.table.title)), columns[0])
        for column in columns:
            if column.table is first.table:
                _set_role(column, "truth", "truth")

    def _give_truth_to_runs(self, wanted: str) -> None:
        if ("truth", wanted) not in self.found:
            for name in matching(wanted, self.source.methods()):
                self.found.add(("truth", wanted))
                self.source.true_runs.append(name)

    def _give_candidates(self, wanted: str) -> None:
        columns = columns_called(wanted, self.source.tables)
        others = [column for column in columns if not column.named_by or column.role == "candidate"]
        if columns and not others and "*" not in wanted:
            if all(column.role == "truth" for column in columns):
                raise InputError(
                    f"“{wanted}” cannot be both the truth and a candidate.", "Correct {candidates}."
                )
            others = columns  # Which is refused as two roles.
        for column in others:
            self.found.add(("candidates", wanted))
            _set_role(column, "candidate", "candidates")

    def _give_to_files(self, option: str, wanted: str, role: Role) -> None:
        """A file's name stands for its one labeling."""
        if (option, wanted) in self.found and "*" not in wanted:
            return
        for table in files_called(wanted, self.source):
            columns = [column for column in table.labelings() if not column.named_by]
            if len(columns) > 1:
                columns = _likeliest(columns, role)
            if len(columns) > 1 and "*" not in wanted:
                raise not_found(wanted, [column.name for column in columns], table.raw.columns, option)
            if len(columns) == 1:
                self.found.add((option, wanted))
                _set_role(columns[0], role, option)

    def _put_in_order(self, role: Role, wanted: Sequence[str]) -> None:
        """As they were named, since the first truth decides and the first candidate wins a tie."""
        for table in self.source.tables if len(wanted) > 1 else ():
            named = dict.fromkeys(
                column for name in wanted for column in columns_called(name, [table]) if column.role == role
            )
            in_order = iter(named)
            table.columns = [next(in_order) if column in named else column for column in table.columns]


def _likeliest(columns: list[ColumnDraft], role: Role) -> list[ColumnDraft]:
    """Of a file such as y_true, y_pred, its name stands for the one that suits the role."""
    is_truth = role == "truth"
    suited = [
        column for column in columns if (names.as_truth(column.name) == names.TruthName.PLAIN) == is_truth
    ]
    return suited or columns


def _set_role(column: ColumnDraft, role: Role, option: str) -> None:
    if column.named_by and column.role != role:
        raise InputError(
            f"“{column.name}” has two roles, {column.role} and {role}. Give it one.", f"Correct {{{option}}}."
        )
    column.role, column.named_by = role, option
