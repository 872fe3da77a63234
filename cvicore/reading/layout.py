"""A layout says everything about how tables become labelings. It is also a stored format, in TOML."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from cvicore.arguments import BlankTruth
from cvicore.errors import InputError
from cvicore.labelings.dataset import RunName
from cvicore.reading.lookup import matching
from cvicore.writing import write_files

FORMAT_VERSION = 1
MISSING = ("NA", "NaN", "nan")

Role = Literal[
    "id",
    "truth",
    "candidate",
    "group",
    "dataset",
    "method",
    "setting",
    "seed",
    "count",
    "weight",
    "x",
    "y",
    "description",
    "unused",
]
Kind = Literal["labels", "sets", "pointers", "shares", "percents", "memberships", "pairs", "counts"]
Version = Literal["old", "new"]
RowMeaning = Literal["objects", "clusters", "named-clusters"]
Check = Literal["ids", "labels"]

LABELINGS: tuple[Role, ...] = ("truth", "candidate")
RUN_KEYS: tuple[Role, ...] = ("method", "setting", "seed")
"""A table that has any of these is long: it has a row for each object and run."""
BLOCK_KINDS: tuple[Kind, ...] = ("shares", "percents", "memberships", "pairs", "counts")
"""A labeling of these kinds takes several columns, which have the same `name`."""


class ColumnLayout(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    role: Role
    kind: Kind = "labels"
    name: str | None = None
    """By default a labeling is named after its column or, if it is alone in its file, after the file."""
    version: Version | None = None


class FileFormat(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a file becomes columns. None leaves it to the parser, or does not apply to this kind of file."""

    header: bool | None = None
    separator: str | None = None
    sheet: str | None = None
    rows: RowMeaning | None = None

    def overridden_by(self, other: "FileFormat") -> "FileFormat":
        given = {name: value for name, value in msgspec.structs.asdict(other).items() if value is not None}
        return msgspec.structs.replace(self, **given)


class TableLayout(msgspec.Struct, frozen=True):
    file: str
    columns: dict[str, ColumnLayout]
    """In a file that a person has edited, * in a key stands for any text."""
    format: FileFormat = FileFormat()

    def having(self, *roles: Role) -> list[str]:
        return having(self.columns, *roles)


def having(columns: Mapping[str, ColumnLayout], *roles: Role) -> list[str]:
    """The names of those with any of these roles."""
    return [name for name, column in columns.items() if column.role in roles]


class Layout(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How some tables are read: the role of every column, and what holds for all of them.

    A result's ``layout`` is the one that was used. Give it, or the file that `save` writes, as ``layout=`` to read
    other data in the same way.

    Examples
    --------
    >>> import cvicore
    >>> layout = cvicore.compare({"gold": list("aabb"), "mine": [0, 0, 1, 1]}).layout
    >>> layout.tables[0].columns["gold"].role
    'truth'
    >>> cvicore.Layout.from_toml(layout.to_toml()) == layout
    True
    """

    tables: tuple[TableLayout, ...] = ()
    join: bool = True
    """Whether the tables hold the same objects, or are a data set each. Those with no id are joined by row."""
    first_truth: str = ""
    """Of several, the one that the scores are against. By default it is the first in the tables."""
    shared_objects: bool | None = None
    """Whether data sets with equal truths hold the same objects. By default only their ids can show that."""
    noise: str = "-1"
    """Empty for none."""
    noise_for: dict[str, str] = {}
    missing: tuple[str, ...] = MISSING
    missing_for: dict[str, tuple[str, ...]] = {}
    blank_truth: BlankTruth | None = None
    overlapping: bool = False
    """Whether to score by the indices for overlaps even where no object is in several clusters."""
    only: tuple[str, ...] = ()
    """The runs of a long table that are scored, if not all are."""
    true_runs: tuple[str, ...] | None = None
    """The methods of a long table whose rows hold a truth. By default their names say so."""
    checked: tuple[Check, ...] = ()
    """What the user has looked at, so that unmatched ids or odd labels raise no doubt."""
    patterns: tuple[str, ...] = ()
    """For the names that `runs` does not list."""
    runs: dict[str, RunName] = {}
    """In a study, the method, setting and seed that each name stands for."""

    def noise_in(self, names: Sequence[str]) -> str:
        """Of a labeling that goes by any of these names."""
        for wanted, label in reversed(self.noise_for.items()):
            if matching(wanted, names):
                return label
        return self.noise

    def missing_in(self, names: Sequence[str]) -> tuple[str, ...]:
        for wanted, labels in reversed(self.missing_for.items()):
            if matching(wanted, names):
                return labels
        return self.missing

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a TOML file that a person can edit."""
        write_files({Path(path).expanduser(): self.to_toml().encode()})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        try:
            content = Path(path).expanduser().read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the layout “{path}”: {error.strerror}. Check the path.") from error
        return cls.from_toml(content, f"“{path}”")

    def to_toml(self) -> str:
        import tomlkit  # Only saving needs it.

        def on_one_line(fields: Mapping[str, Any]) -> Any:
            table = tomlkit.inline_table()
            table.update(fields)
            return table

        settings = msgspec.to_builtins(msgspec.structs.replace(self, tables=(), runs={}))
        document = {"layout_version": FORMAT_VERSION, **settings, "table": []}
        previous = None
        for table in self.tables:
            if previous and (previous.format, previous.columns) == (table.format, table.columns):
                document["table"][-1]["files"].append(table.file)
                continue
            columns = {}
            for name, column in table.columns.items():
                is_plain = column == ColumnLayout(column.role)
                columns[name] = column.role if is_plain else on_one_line(msgspec.to_builtins(column))
            document["table"].append(
                {"files": [table.file], **msgspec.to_builtins(table.format), "columns": columns}
            )
            previous = table
        if self.runs:
            document["runs"] = {name: on_one_line(_run_fields(place)) for name, place in self.runs.items()}
        return tomlkit.dumps(document)

    @classmethod
    def from_toml(cls, text: str | bytes, source: str = "This") -> Self:
        try:
            document = tomllib.loads(text if isinstance(text, str) else text.decode("utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(
                f"{source} cannot be read as a layout, which is TOML in UTF-8: {error}."
            ) from error
        version = document.pop("layout_version", None)
        if not isinstance(version, int):
            raise InputError(f"{source} is no layout: it lacks the line “layout_version = {FORMAT_VERSION}”.")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{source} is a layout of version {version}, from a newer cvicore. Upgrade cvicore."
            )
        entries = _converted(document.pop("table", []), list[dict[str, Any]], "the tables")
        if not entries:
            raise InputError(f"{source} is a layout with no [[table]]. Save it again.")
        places = _converted(document.pop("runs", {}), dict[str, Any], "the runs")
        return msgspec.structs.replace(
            _converted(document, cls, "the settings"),
            tables=tuple(table for entry in entries for table in _tables_of(entry)),
            runs={name: _run_of(name, fields) for name, fields in places.items()},
        )


class _StoredRun(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    method: str
    setting: str | int | float = ""
    seed: str | int = ""


def _run_fields(place: RunName) -> dict[str, str]:
    return msgspec.to_builtins(_StoredRun(*place))


def _run_of(name: str, fields: Any) -> RunName:
    stored = _converted(fields, _StoredRun, f"the run “{name}”")
    return RunName(stored.method, str(stored.setting), str(stored.seed))


def _tables_of(entry: dict[str, Any]) -> list[TableLayout]:
    """One entry serves all the files that are laid out alike."""
    files = _converted(entry.pop("files", []), list[str], "a table's files") or [""]
    columns = {}
    for name, column in _converted(entry.pop("columns", {}), dict[str, Any], "a table's columns").items():
        fields = {"role": column} if isinstance(column, str) else column
        columns[name] = _converted(fields, ColumnLayout, f"the column “{name}”")
    format = _converted(entry, FileFormat, "a table")
    return [TableLayout(file, columns, format) for file in files]


def _converted(value: Any, kind: Any, what: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"The layout has a mistake in {what}: {error}.") from error
