"""Some files with the visitor's choices for them, and how far each page has got in reading them."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import streamlit as st

from cvicore.errors import InputError
from cvicore.estimation.items import Items
from cvicore.estimation.sheet_files import holds_questions
from cvicore.estimation.sheet_layouts import options_as_drawn
from cvicore.estimation.sheets import Sheet
from cvicore.labelings.dataset import Dataset
from cvicore.messages import Message
from cvicore.reading.applying.table_dataset import TableDataset, whole_table
from cvicore.reading.applying.validity import VersionLacking
from cvicore.reading.file_names import file_titles
from cvicore.reading.formats.files import Upload
from cvicore.reading.layout import FileFormat, Layout, TableLayout, Version
from cvicore.reading.layout_needed import LayoutNeeded
from cvicore.reading.options import Purpose, ReadOptions
from cvicore.reading.proposing.proposal import Proposal, propose
from cvicore.reading.reader import follow, read_parsed
from cvicore.reading.sources import Parsed, read_tables
from cvicore.reading.table import RawTable
from cvicore.reading.version_sources import as_versions
from cvicore.reports.entry import open_saved
from cvicore.reports.result import Result
from cvicore.resources import EXAMPLES

OTHER_VERSION: dict[Version, Version] = {"old": "new", "new": "old"}


class Reading(NamedTuple):
    """How far reading got, for one purpose."""

    datasets: list[Dataset]
    tables: Mapping[str, RawTable]
    """Those that the proposal speaks of."""
    proposal: Proposal | None = None
    error: InputError | None = None
    needed: LayoutNeeded | None = None
    """What the visitor has to confirm."""

    @property
    def first(self) -> TableDataset | None:
        """The first table, with its roles."""
        return whole_table(self.datasets[0]) if self.datasets else None


class ParsedFiles:
    """Tables of labels, or one saved result. Other roles for the columns reuse this."""

    def __init__(self, files: tuple[Upload, ...], options: ReadOptions) -> None:
        self.titles = file_titles([file.name for file in files])
        self.tables: dict[str, RawTable] = {}
        self.saved: Result | None = None
        self.error: InputError | None = None
        self.token = secrets.token_hex()
        """In the keys of its controls, so that a browser's value for other data is never taken for a choice."""
        try:
            if any(map(holds_questions, files)):
                raise InputError(
                    "That is an answer sheet. Upload its data here first. Then give the sheet to “Upload a sheet” on "
                    "the Estimate page."
                )
            if any(map(is_layout, files)):
                Layout.from_toml(next(filter(is_layout, files)).data, "That")
                raise InputError("That is a layout. Upload it together with the data that it describes.")
            if len(files) == 1 and is_saved_result(files[0]):
                self.saved = open_saved(files[0].data)
            else:
                self.tables = read_tables(dict(zip(self.titles, files, strict=True)), options, "compare")
        except InputError as error:
            self.error = error


def is_layout(file: Upload) -> bool:
    return file.name.lower().endswith(".toml")


def is_saved_result(file: Upload) -> bool:
    return file.name.lower().endswith(".json")


class LoadedFiles:
    """A change makes a new one, so that the old one can stay on show."""

    def __init__(
        self,
        files: tuple[Upload, ...],
        options: ReadOptions | None = None,
        example: str | None = None,
        parsed: ParsedFiles | None = None,
    ) -> None:
        self.files, self.options, self.example = files, options or ReadOptions(), example
        self.parsed = parsed or ParsedFiles(files, self.options)
        self._readings: dict[Purpose, Reading] = {}
        self._items: Items | None = None

    @property
    def is_public(self) -> bool:
        """Whether it is an example as it comes, whose results can serve every visitor."""
        return self.example is not None and self.options == _options_of(self.example)

    def suits(self, purpose: Purpose) -> bool:
        return self.example is None or purpose in EXAMPLES[self.example].purposes

    def reading(self, purpose: Purpose) -> Reading:
        if purpose not in self._readings:
            self._readings[purpose] = self._read(purpose, self._options_for(purpose))
        return self._readings[purpose]

    def refuse(self, purpose: Purpose, error: InputError) -> None:
        """For data that could be read, and then failed to be scored."""
        self._readings[purpose] = self.reading(purpose)._replace(datasets=[], error=error)

    def _read(self, purpose: Purpose, options: ReadOptions) -> Reading:
        parsed, proposal = self._as_parsed(purpose), None
        if not parsed.tables:
            return Reading([], {}, error=self.parsed.error)
        try:
            if purpose == "diff":
                parsed = as_versions(parsed, options)
            proposal = propose(parsed, options, purpose)
            return Reading(follow(parsed, proposal, options, purpose), parsed.tables, proposal)
        except LayoutNeeded as needed:
            assert proposal
            return Reading([], parsed.tables, replace(proposal, layout=needed.proposal), needed=needed)
        except InputError as error:
            return Reading([], parsed.tables, proposal, error)

    def _as_parsed(self, purpose: Purpose) -> Parsed:
        """Only the boxes for the two versions give the visitor a say in the order."""
        is_ordered = purpose == "diff" and [file.version for file in self.files] == ["old", "new"]
        return Parsed(self.parsed.tables, is_ordered)

    def _options_for(self, purpose: Purpose) -> ReadOptions:
        """A noise label may have been given for a method, and only a study knows which runs are that method's."""
        options = self.options
        if purpose == "study" or not options.noise_for:
            return options
        proposal = self.reading("study").proposal
        places = proposal.layout.runs if proposal else {}
        noise_for: dict[str, str] = {}
        for wanted, label in options.noise_for.items():
            runs = [name for name, place in places.items() if place.method == wanted]
            noise_for |= dict.fromkeys(runs or [wanted], label)
        return replace(options, noise_for=noise_for)

    @property
    def items(self) -> Items | None:
        rows = self.reading("estimate").first
        if rows is not None and (self._items is None or self._items.rows is not rows):
            self._items = Items(rows, self.options.describe_the_data)
        return None if rows is None else self._items

    def read_as_drawn(self, layout: Layout | None, open_sheet: Callable[[Items], Sheet]) -> Items:
        """Let an answer sheet settle the layout. It does so for estimates alone, since it knows nothing of a truth."""

        def read_items(options: ReadOptions) -> Items:
            parsed = self._as_parsed("estimate")
            return Items(whole_table(read_parsed(parsed, options, "estimate")[0]), is_described=True)

        options, items = options_as_drawn(self.options, layout, read_items, open_sheet)
        self._readings["estimate"] = self._read("estimate", options)._replace(datasets=[items.rows])
        self._items = items
        return items

    def changed(self, **changes: Any) -> "LoadedFiles":
        # An example's parse is shared, and must not collect what each visitor's choices work out.
        parsed = None if self.is_public else self.parsed
        return LoadedFiles(self.files, replace(self.options, **changes), self.example, parsed)

    def with_settings(self, **settings: Any) -> "LoadedFiles":
        """For options that a layout has too, so that None takes back what was confirmed."""
        layout = self.options.layout and msgspec.structs.replace(self.options.layout, **settings)
        return self.changed(layout=layout, **settings)

    def confirmed(self, layout: Layout) -> "LoadedFiles":
        """The layout takes the place of all other choices, since it was made from them."""
        options = ReadOptions(
            layout=msgspec.structs.replace(layout, noise_for={}),
            layout_must_fit=False,
            accepted=self.options.accepted,
            # What is said of methods stays an option, so that each page can spell it in its own names.
            noise_for={**layout.noise_for, **self.options.noise_for},
            patterns=self.options.patterns,
        )
        needs_parsing = self.is_public or any(table.questions for table in self.parsed.tables.values())
        return LoadedFiles(self.files, options, self.example, None if needs_parsing else self.parsed)

    def files_by_version(self) -> dict[Version, Upload]:
        """As they were read, or else as they were put into the boxes. Empty if one file has both versions."""
        proposal = self.reading("diff").proposal
        if proposal and len(self.files) == 2:
            files = dict(zip(self.parsed.titles, self.files, strict=True))
            as_read = {
                column.version: files[table.file]
                for table in proposal.layout.tables
                for column in table.columns.values()
                if column.version
            }
            if len(set(as_read.values())) == 2:
                return as_read
        return {file.version: file for file in self.files if file.version}

    @property
    def awaits_a_version(self) -> bool:
        """Whether one box is filled, with a file that gives no change by itself."""
        if len(self.files) > 1 or self.files[0].version is None:
            return False
        reading = self.reading("diff")
        return isinstance(reading.error, VersionLacking) or reading.needed is not None

    def swapped(self) -> "LoadedFiles":
        proposal = self.reading("diff").proposal
        assert proposal
        layout = with_versions(proposal.layout, lambda _, version: OTHER_VERSION[version])
        return self.confirmed(msgspec.structs.replace(layout, tables=layout.tables[::-1]))

    def with_pattern(self, pattern: str) -> "LoadedFiles":
        """The names are read anew, whatever was confirmed about them."""
        layout = self.options.layout and msgspec.structs.replace(self.options.layout, runs={}, patterns=())
        return self.changed(patterns=(pattern,) if pattern else (), layout=layout)

    def with_missing(self, labels: tuple[str, ...]) -> "LoadedFiles":
        """For every column, whatever was answered about single ones."""
        layout = self.options.layout and msgspec.structs.replace(self.options.layout, missing_for={})
        return self.changed(missing=labels, missing_for={}, layout=layout)

    def reparsed(self, titles: Iterable[str], change: Mapping[str, Any]) -> "LoadedFiles":
        """With another header, separator, sheet or kind of line for some files. The roles stay if the columns do."""
        formats = self.stated_formats()
        for title in titles:
            formats[title] = msgspec.structs.replace(formats.get(title, FileFormat()), **change)
        options = replace(self.options, layout=None, file_formats=tuple(formats.items()))
        parsed = ParsedFiles(self.files, options)
        if _columns(parsed.tables) == _columns(self.parsed.tables) and self.options.layout:
            options = replace(
                options, layout=fitted(self.options.layout, parsed.tables), layout_must_fit=False
            )
        return LoadedFiles(self.files, options, self.example, parsed)

    def stated_formats(self) -> dict[str, FileFormat]:
        in_layout = (
            {table.file: table.format for table in self.options.layout.tables} if self.options.layout else {}
        )
        formats = in_layout | dict(self.options.file_formats)
        return {title: format for title, format in formats.items() if title in self.parsed.titles}

    def answered(self, doubt: Message, answer: Mapping[str, Any]) -> "LoadedFiles":
        """An answer that sets no option accepts what was assumed."""
        if not answer:
            return self.changed(accepted=self.options.accepted | {doubt.key})
        merged = {
            name: {**getattr(self.options, name), **value} if isinstance(value, Mapping) else value
            for name, value in answer.items()
        }
        return self.changed(**merged)

    def uncorrected(self) -> "LoadedFiles":
        if self.example:
            return example(self.example)
        return LoadedFiles(self.files, parsed=None if self.stated_formats() else self.parsed)

    def with_files(self, files: tuple[Upload, ...]) -> "LoadedFiles":
        """What was confirmed holds for the files that stay, and the conventions serve for new ones."""
        titles = file_titles([file.name for file in files])
        formats = tuple((title, format) for title, format in self.stated_formats().items() if title in titles)
        options = replace(self.options, file_formats=formats, layout_must_fit=False)
        if options.layout:
            kept = tuple(table for table in options.layout.tables if table.file in titles)
            options = replace(options, layout=msgspec.structs.replace(options.layout, tables=kept))
        return LoadedFiles(files, options)


def _columns(tables: Mapping[str, RawTable]) -> list[list[str]]:
    return [list(table.columns) for table in tables.values()]


def with_versions(layout: Layout, version_for: Callable[[str, Version], Version]) -> Layout:
    """`version_for` gets the title of a file, and the version that a column of it is now."""
    tables = []
    for table in layout.tables:
        columns = dict(table.columns)
        for name, column in table.columns.items():
            if column.version:
                columns[name] = msgspec.structs.replace(
                    column, version=version_for(table.file, column.version)
                )
        tables.append(msgspec.structs.replace(table, columns=columns))
    return msgspec.structs.replace(layout, tables=tuple(tables))


def fitted(layout: Layout, tables: Mapping[str, RawTable]) -> Layout | None:
    """The layout under the titles of these tables, if they have its columns and those show which is which."""
    entries = []
    for title, table in tables.items():
        alike = [entry for entry in layout.tables if entry.columns.keys() == table.columns.keys()]
        same = [entry for entry in alike if entry.file == title] or alike
        if not same or any(entry.columns != same[0].columns for entry in same):
            return None
        entries.append(TableLayout(title, same[0].columns, table.format))
    if layout.join and len(entries) != len(layout.tables):
        return None
    return msgspec.structs.replace(layout, tables=tuple(entries))


def _options_of(slug: str) -> ReadOptions:
    return ReadOptions(truths=EXAMPLES[slug].truths)


@st.cache_resource(show_spinner=False)
def example(slug: str) -> LoadedFiles:
    """Read once for all visitors, since it is nobody's own data."""
    path = EXAMPLES[slug].path
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return LoadedFiles(tuple(Upload(file.name, file.read_bytes()) for file in files), _options_of(slug), slug)
