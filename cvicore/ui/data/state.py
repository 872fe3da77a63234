"""What a visitor has loaded. It is kept in the session, so that it outlives the widgets and serves every page."""

import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

import streamlit as st

from cvicore.errors import InputError
from cvicore.estimation.items import Items
from cvicore.estimation.sheet_files import holds_questions
from cvicore.labelings.dataset import Dataset
from cvicore.messages import Message
from cvicore.reading.formats.files import Upload, read_table
from cvicore.reading.options import PARSING_OPTIONS, ReadOptions
from cvicore.reading.reader import Purpose, datasets_of
from cvicore.reading.sources import ONLY_ONE, Source, grouped
from cvicore.reading.table import RawTable
from cvicore.reading.table_dataset import TableDataset, whole_table
from cvicore.reading.versions import Versions, VersionSource, age_order
from cvicore.reports.entry import open_saved
from cvicore.reports.result import Result
from cvicore.resources import EXAMPLES

_ROLES = ("truth", "id", "count", "by", "groups")
Parsing = Mapping[str, Mapping[str, Any]]
"""By a file's name, the header, separator or sheet that the visitor chose for it."""


class Reading(NamedTuple):
    """How far reading got, for one purpose."""

    datasets: list[Dataset]
    options: ReadOptions
    """The visitor's, as they apply to this purpose."""
    error: InputError | None = None

    @property
    def first(self) -> TableDataset | None:
        """The first table, with its roles."""
        return whole_table(self.datasets[0]) if self.datasets else None


class ParsedFiles:
    """Tables of labels, or one saved result. Other roles for the columns reuse this."""

    def __init__(self, files: tuple[Upload, ...], parsing: Parsing) -> None:
        self.parsing = parsing
        self.tables: list[RawTable] = []
        self.saved: Result | None = None
        self.error: InputError | None = None
        self.token = secrets.token_hex()
        """In the keys of its controls, so that a browser's value for other data is never taken for a choice."""
        self._sources: dict[Purpose, dict[str, Source]] = {}
        try:
            if any(map(holds_questions, files)):
                raise InputError(
                    "That is an answer sheet. Upload its data here first. Then give the sheet to “Upload a sheet” on "
                    "the Estimate page."
                )
            if len(files) == 1 and files[0].name.lower().endswith(".json"):
                self.saved = open_saved(files[0].data)
            else:
                self.tables = [read_table(file, **parsing.get(file.name, {})) for file in files]
        except InputError as error:
            self.error = error

    def sources(self, purpose: Purpose) -> dict[str, Source]:
        purpose = "compare" if purpose == "estimate" else purpose
        if self.tables and purpose not in self._sources:
            if purpose == "diff":
                in_order = sorted(self.tables, key=lambda table: age_order(table.name))
                self._sources[purpose] = {ONLY_ONE: VersionSource(in_order)}
            else:
                self._sources[purpose] = grouped(self.tables, purpose == "study", ordered=False)
        return self._sources.get(purpose, {})


class LoadedFiles:
    """Some files and the options for them. A change makes a new one, so that the old one can stay on show."""

    def __init__(
        self,
        files: tuple[Upload, ...],
        options: ReadOptions | None = None,
        example: str | None = None,
        parsed: ParsedFiles | None = None,
    ) -> None:
        self.files, self.options, self.example = files, options or ReadOptions(), example
        self.parsed = parsed or ParsedFiles(files, {})
        self._readings: dict[Purpose, Reading] = {}

    @property
    def is_public(self) -> bool:
        """Whether it is an example as it comes, whose results can serve every visitor."""
        return self.example is not None and self.options == ReadOptions() and not self.parsed.parsing

    def suits(self, purpose: Purpose) -> bool:
        return self.example is None or purpose in EXAMPLES[self.example].purposes

    def reading(self, purpose: Purpose) -> Reading:
        if purpose not in self._readings:
            self._readings[purpose] = self._read(purpose)
        return self._readings[purpose]

    def _read(self, purpose: Purpose) -> Reading:
        # A chosen candidate is one again once it has no other role.
        sources, chosen = self.parsed.sources(purpose), self.options.candidates
        if chosen:
            chosen = tuple(name for name in chosen if name not in self._with_a_role) or None
        options = replace(self.options, candidates=chosen, keeps_asking=True)
        if not sources:
            return Reading([], options, self.parsed.error)
        try:
            if purpose != "study" and options.noise_for:
                options = replace(options, noise_for=self._noise_by_run())
            return Reading(datasets_of(sources, options, purpose), options)
        except InputError as error:
            return Reading([], options, error)

    @property
    def _with_a_role(self) -> set[str | None]:
        return {*self.options.more_truths, *(getattr(self.options, role) for role in _ROLES)}

    def _noise_by_run(self) -> tuple[tuple[str, str], ...]:
        """Only a study knows which runs belong to a method."""
        methods = {
            name: run.method for data in self.reading("study").datasets for name, run in data.runs.items()
        }
        return tuple(
            (name, label)
            for wanted, label in self.options.noise_for
            for name in [run for run, method in methods.items() if method == wanted] or [wanted]
        )

    def columns(self, purpose: Purpose) -> list[str]:
        """Of every table, once files are joined."""
        tables = (
            source.joined(self.options).table if len(source.tables) > 1 else source.folded(self.options)[0]
            for source in self.parsed.sources(purpose).values()
        )
        return list(dict.fromkeys(name for table in tables for name in table.columns))

    @cached_property
    def items(self) -> Items | None:
        rows = self.reading("estimate").first
        return None if rows is None else Items(rows)

    def reparsed(self, names: Iterable[str], changes: Mapping[str, Any]) -> "LoadedFiles":
        """With another header, separator or sheet for some of the files."""
        parsing = self.parsed.parsing
        parsing = {**parsing, **{name: {**parsing.get(name, {}), **changes} for name in names}}
        parsed = ParsedFiles(self.files, parsing)
        before, after = ([list(table.columns) for table in files.tables] for files in (self.parsed, parsed))
        return LoadedFiles(
            self.files,
            self.options if before == after else _without_roles(self.options),
            self.example,
            parsed,
        )

    def changed(self, **changes: Any) -> "LoadedFiles":
        """For all tables. A column that gets a new role gives up the one that it had."""
        options = self.options
        taken = {*(changes.get("candidates") or ()), *changes.get("more_truths", ())}
        taken |= {changes[role] for role in _ROLES if changes.get(role)}
        freed: dict[str, Any] = {role: None for role in _ROLES if getattr(options, role) in taken}
        freed["more_truths"] = tuple(name for name in options.more_truths if name not in taken)
        if changes.get("candidates"):
            resting = (name for name in options.candidates or () if name in self._with_a_role - taken)
            changes["candidates"] = (*changes["candidates"], *resting)
        if "overlapping" in changes:  # It changes which columns there are.
            freed["candidates"] = None
        if "truth" in changes:
            freed["blank_truth"] = None
        if "seeds" in changes:
            changes["seeds"] = {**options.seeds, **changes["seeds"]}
        freed["for_source"] = {
            title: {name: value for name, value in settled.items() if name not in changes}
            for title, settled in options.for_source.items()
        }
        # An example's parse is shared, and must not collect what each visitor's choices work out.
        parsed = None if self.is_public else self.parsed
        return LoadedFiles(self.files, replace(options, **freed | changes), self.example, parsed)

    def answered(self, doubt: Message, answer: Mapping[str, Any]) -> "LoadedFiles":
        """An answer that sets no option accepts what was assumed."""
        if not answer:
            return self.changed(accepted=self.options.accepted | {doubt.key})
        if answer.keys() & set(PARSING_OPTIONS):
            return self.reparsed(doubt.about, answer)
        if "seeds" in answer or len(doubt.sources) in (0, len(self.parsed.sources("study"))):
            return self.changed(**answer)
        settled = self.options.for_source
        return self.changed(
            for_source={**settled, **{title: {**settled.get(title, {}), **answer} for title in doubt.sources}}
        )

    def uncorrected(self) -> "LoadedFiles":
        if self.example:
            return example(self.example)
        return LoadedFiles(self.files, parsed=None if self.parsed.parsing else self.parsed)

    def with_files(self, files: tuple[Upload, ...], purpose: Purpose) -> "LoadedFiles":
        """The corrections stay with their columns, whatever those are called among the new files."""
        parsing = {file.name: self.parsed.parsing.get(file.name, {}) for file in files if file in self.files}
        parsed = ParsedFiles(files, {name: chosen for name, chosen in parsing.items() if chosen})
        fresh = LoadedFiles(files, _without_roles(self.options), parsed=parsed)
        sources = self.parsed.sources(purpose), fresh.parsed.sources(purpose)
        options = self.options
        if all(len(of_files) == 1 for of_files in sources) and self.options != fresh.options:
            (old,), (new,) = (of_files.values() for of_files in sources)
            guessed = fresh.reading(purpose).first
            options = fresh.options
            with suppress(InputError):
                options = _carried_over(self.options, old, new, guessed.candidates if guessed else ())
        return LoadedFiles(files, options, parsed=fresh.parsed)


def _without_roles(options: ReadOptions) -> ReadOptions:
    kept = {
        name: getattr(options, name)
        for name in ("noise", "missing", "pattern", "accepted", "seeds", "overlapping")
    }
    return ReadOptions(**kept)


def _carried_over(options: ReadOptions, old: Source, new: Source, guessed: tuple[str, ...]) -> ReadOptions:
    """`guessed` are the candidates among the new files, of which those from added files join the chosen ones."""
    old_files = {table.name for table in old.tables}
    # What was said about the id was not said about a file that has been added since.
    holds = all(table.name in old_files or options.id in table.columns for table in new.tables)
    id = (
        options.id
        if holds and options.id in ("", *(name for table in new.tables for name in table.columns))
        else None
    )
    origins = new.origins(ReadOptions(id=id, overlapping=options.overlapping))
    by_origin = {origin: name for name, origin in origins.items()}
    now = {name: by_origin[origin] for name, origin in old.origins(options).items() if origin in by_origin}
    candidates = [now[name] for name in options.candidates or () if name in now]
    added = [name for name in guessed if origins.get(name, ("",))[0] not in old_files]
    return replace(
        options,
        id=id,
        truth=now.get(options.truth or ""),
        more_truths=tuple(now[name] for name in options.more_truths if name in now),
        count=options.count and now.get(options.count),
        by=options.by and now.get(options.by),
        groups=options.groups and now.get(options.groups),
        candidates=(*candidates, *added) if candidates else None,
        noise_for=tuple((now[name], label) for name, label in options.noise_for if name in now),
        for_source={},
        versions=(),
        swapped=False,
    )


def _unused_name(name: str, used: set[str]) -> str:
    path, copy = PurePath(name), 1
    while name in used:
        copy += 1
        name = f"{path.stem} ({copy}){path.suffix}"
    return name


@st.cache_resource(show_spinner=False)
def example(slug: str) -> LoadedFiles:
    """Read once for all visitors, since it is nobody's own data."""
    path = EXAMPLES[slug].path
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return LoadedFiles(tuple(Upload(file.name, file.read_bytes()) for file in files), example=slug)


class VisitorData:
    """The latest files, beside the last ones that worked: a failure, a wrong file or an example loses nothing."""

    def __init__(self) -> None:
        self.latest: LoadedFiles | None = None
        """None until the visitor has chosen any. Each page then shows its own example."""
        self.worked: dict[Purpose, LoadedFiles] = {}
        """What was last on show, under the purpose of its page."""
        self.own: LoadedFiles | None = None
        self.earlier: LoadedFiles | None = None
        """The visitor's files before those that are `own` now."""
        self.versions: Versions | None = None
        """What Changes last showed, for Estimate to judge."""
        self.linked_example: str | None = None
        self.uploads = secrets.randbits(48)
        self.is_correcting = False
        self._failed: LoadedFiles | None = None

    def show(self, loaded: LoadedFiles) -> None:
        self.latest = loaded

    def open(self, files: tuple[Upload, ...]) -> None:
        self.uploads += 1
        self.latest, self.is_correcting = LoadedFiles(files), False

    def add(self, loaded: LoadedFiles, purpose: Purpose, files: tuple[Upload, ...]) -> None:
        """Beside those of the loaded files that can be read. Another file of the same name gets a number."""
        self.uploads += 1
        kept = list(loaded.files)
        if not loaded.parsed.tables:
            kept = [file for file in kept if ParsedFiles((file,), loaded.parsed.parsing).tables]
        for file in files:
            if file not in kept:
                kept.append(Upload(_unused_name(file.name, {other.name for other in kept}), file.data))
        self.keep(loaded, purpose, tuple(kept))

    def keep(self, loaded: LoadedFiles, purpose: Purpose, files: tuple[Upload, ...]) -> None:
        # After a file that could not be read, the corrections are those of the last files that could.
        if not loaded.parsed.tables and self.own and set(files) & set(self.own.files):
            loaded = self.own
        self.latest = loaded.with_files(files, purpose)

    def on_show(self, loaded: LoadedFiles, purpose: Purpose) -> LoadedFiles | None:
        """These files if they can be read, and else whatever this page has just shown."""
        if loaded.reading(purpose).error:
            self.is_correcting |= loaded is not self._failed
            self._failed = loaded
            return self.worked.get(purpose)
        self.worked = {purpose: loaded}
        if loaded.example is None:
            if self.own and self.own.files != loaded.files:
                self.earlier = self.own
            self.own = loaded
        return loaded


def visitor_data() -> VisitorData:
    return st.session_state.setdefault("visitor-data", VisitorData())


def compared(*, own: bool = False) -> Dataset | None:
    """The data as Compare reads them, for the pages that borrow their truth. An example is not `own`."""
    visitor = visitor_data()
    for loaded in (visitor.latest, visitor.worked.get("compare")):
        if loaded and loaded.suits("compare") and not loaded.reading("compare").error:
            return None if own and loaded.example else loaded.reading("compare").first
    return None
