"""A layout while it is being worked out: what is settled about each column, and what has to be asked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from cvicore.formatting import quoted
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.counted_table import CountedTable
from cvicore.reading.layout import LABELINGS, ColumnLayout, Kind, Role, TableLayout, Version
from cvicore.reading.options import Purpose, ReadOptions
from cvicore.reading.row_groups import count_groups, row_groups
from cvicore.reading.table import Column, Mark, Profile, RawTable

_FIRST_ROWS = 100


class ColumnDraft:
    """A column, or a block of columns that make one labeling. None is what nobody has settled yet."""

    def __init__(self, table: "TableDraft", name: str, parts: Sequence[str] = ()) -> None:
        self.table, self.name, self.parts = table, name, tuple(parts) or (name,)
        self.values: Column = table.raw.columns[self.parts[0]]
        self.is_block = len(self.parts) > 1
        self.mark: Mark | None = table.raw.defined.get(name)
        self.role: Role | None = None
        self.kind: Kind | None = None
        self.version: Version | None = None
        self.title: str | None = None
        """The name that the user's layout gives it."""
        self.named_by = ""
        """The option that gave it its role."""
        self.is_in_layout = False
        self.is_labeling = self.mark in ("labeling", "truth", "stable ids") or name in table.raw.places
        """Whether its format or the user has said so."""
        self.objection = ""
        """Why it is not taken for a labeling."""
        self.suspicion = ""
        """Why it has to be asked about, though it may be one."""
        self.kind_question = ""
        """What has to be asked if it turns out to be scored."""
        self.kind_options: dict[str, Any] = {}
        """What else confirms that, beside its kind."""

    @property
    def profile(self) -> Profile:
        return self.table.profile(self.parts[0])

    @property
    def is_stated(self) -> bool:
        return self.is_in_layout or bool(self.named_by)

    @property
    def is_scored(self) -> bool:
        return self.role in LABELINGS or self.version is not None

    @property
    def is_row_numbers(self) -> bool:
        """Whole numbers with no name of their own, as pandas and R put before a table."""
        if not (self.table.raw.header and names.ROW_NAMES.are(self.name) and self.profile.whole):
            return False
        return self.has_many_values  # Stacked frames repeat their numbers, but far less than labels do.

    @property
    def has_many_values(self) -> bool:
        return self.profile.distinct**2 > self.profile.filled

    def first_texts(self) -> Array:
        texts = self.values.sample(np.arange(min(len(self.values), _FIRST_ROWS))).text()
        return texts[texts != ""]


class TableDraft:
    def __init__(
        self, title: str, raw: RawTable, missing: tuple[str, ...], counted: CountedTable | None = None
    ) -> None:
        """With `counted`, `raw` has only its first rows."""
        self.title, self.raw, self.missing, self.counted = title, raw, missing, counted
        self.columns = [ColumnDraft(self, name) for name in raw.columns]

    def profile(self, name: str) -> Profile:
        if self.counted:
            return self.counted.profile(name, self.missing)
        return self.raw.columns[name].profile(self.missing)

    def free(self) -> list[ColumnDraft]:
        return [column for column in self.columns if column.role is None]

    def having(self, *roles: Role) -> list[ColumnDraft]:
        return [column for column in self.columns if column.role in roles]

    def labelings(self) -> list[ColumnDraft]:
        """Those that are, and those that still may be."""
        return [
            column
            for column in self.columns
            if column.role in LABELINGS or (column.role is None and not column.objection)
        ]

    def count_groups(self, columns: Sequence[ColumnDraft]) -> int:
        """How many combinations of these columns' values occur."""
        titles = [column.name for column in columns]
        return count_groups(self.counted.grouped(titles)[0] if self.counted else self.raw, titles)

    def share_within(self, finer: ColumnDraft, coarser: ColumnDraft) -> float:
        """Of the rows, those that have the commonest value of one column for their value of another."""
        titles = [finer.name, coarser.name]
        table, repeats = self.counted.grouped(titles) if self.counted else (self.raw, None)
        pairs, first_rows = row_groups(table, titles)
        sizes = np.bincount(pairs, repeats)
        of_finer = table.columns[finer.name].labels().codes[first_rows]
        return float(pd.Series(sizes).groupby(of_finer).max().sum() / sizes.sum())

    def rows_differ_in(self, columns: Sequence[ColumnDraft]) -> bool:
        if self.counted:
            return bool(self.counted.grouped([column.name for column in columns])[1].max() == 1)
        return self.count_groups(columns) == len(self.raw)

    def merge(self, parts: Sequence[ColumnDraft], title: str, kind: Kind) -> ColumnDraft:
        """Put one block in the place of these columns."""
        block = ColumnDraft(self, title, [part.name for part in parts])
        first = parts[0]
        block.role, block.version, block.title = first.role, first.version, first.title
        block.kind, block.named_by, block.mark = kind, first.named_by, None
        merged = set(parts[1:])
        self.columns = [
            block if column is first else column for column in self.columns if column not in merged
        ]
        return block

    def finished(self) -> TableLayout:
        columns = {}
        for column in self.columns:
            kind = column.kind if column.kind and column.is_scored else "labels"
            described = ColumnLayout(column.role or "unused", kind, column.title, column.version)
            for part in column.parts:
                columns[part] = described
        return TableLayout(self.title, columns, self.raw.format)


@dataclass(frozen=True, eq=False)
class Question:
    """Something that the conventions leave open."""

    code: str
    text: str
    columns: Sequence[ColumnDraft] = ()
    about: Literal["truth", "candidates", "versions", "roles", "kinds"] | None = "roles"
    """Which of the proposal's statements the user has to repeat to confirm it."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Or else the options that do so."""
    remedy: str = ""


class SourceDraft:
    """The tables that hold the same objects."""

    def __init__(
        self, tables: Sequence[TableDraft], options: ReadOptions, purpose: Purpose, is_ordered: bool
    ) -> None:
        self.tables, self.options, self.purpose, self.is_ordered = tables, options, purpose, is_ordered
        self.is_joined = len(tables) > 1
        self.questions: list[Question] = []
        self.notes: list[Message] = []
        self.true_runs: list[str] = []
        """The methods of a long table whose rows hold a truth."""

    def columns(self) -> Iterator[ColumnDraft]:
        return (column for table in self.tables for column in table.columns)

    def having(self, *roles: Role) -> list[ColumnDraft]:
        return [column for table in self.tables for column in table.having(*roles)]

    def free(self) -> list[ColumnDraft]:
        return [column for table in self.tables for column in table.free()]

    def possible_labelings(self) -> list[ColumnDraft]:
        return [column for column in self.free() if not column.objection]

    def methods(self) -> list[str]:
        """Those that its long tables name."""
        return [name for column in self.having("method") for name in column.values.labels().names.tolist()]

    def is_alone(self, column: ColumnDraft) -> bool:
        """Whether it is the one labeling in one of several files."""
        return self.is_joined and column.table.labelings() == [column]

    def quoted(self, columns: Sequence[ColumnDraft]) -> str:
        """For a question. Among several files, each says which it is in."""
        if not self.is_joined:
            return quoted(column.name for column in columns)
        return quoted(
            column.table.title if self.is_alone(column) else f"{column.table.title}: {column.name}"
            for column in columns
        )

    def ask(self, code: str, text: str, columns: Sequence[ColumnDraft] = (), **answer: Any) -> None:
        self.questions.append(Question(code, text, columns, **answer))
