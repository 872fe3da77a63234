"""What a visitor has loaded. It is kept in the session, so that it outlives the widgets and serves every page."""

import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import msgspec
import streamlit as st

from cvicore.errors import InputError
from cvicore.labelings.dataset import Dataset
from cvicore.reading.applying.versions import Versions
from cvicore.reading.formats.files import Upload
from cvicore.reading.layout import ColumnLayout, Layout, Version
from cvicore.reading.options import Purpose, ReadOptions
from cvicore.reading.proposing.proposal import Place
from cvicore.ui.data.loaded import (
    OTHER_VERSION,
    LoadedFiles,
    ParsedFiles,
    fitted,
    is_layout,
    is_saved_result,
    with_versions,
)

_MOST_REMEMBERED = 20


class VisitorData:
    """The latest files, beside the last ones that worked: a failure, a wrong file or an example loses nothing."""

    def __init__(self) -> None:
        self.latest: LoadedFiles | None = None
        """None until the visitor has chosen any. Each page then shows its own example."""
        self.worked: dict[Purpose, LoadedFiles] = {}
        """What last gave a result, under the purpose of its page."""
        self.own: LoadedFiles | None = None
        self.earlier: LoadedFiles | None = None
        """The visitor's files before those that are `own` now."""
        self.versions: Versions | None = None
        """What Changes last showed, for Estimate to judge."""
        self.linked_example: str | None = None
        self.uploads = secrets.randbits(48)
        self.is_correcting = False
        self._edits: dict[tuple[str, Purpose], dict[Place, ColumnLayout]] = {}
        self._confirmed: list[ReadOptions] = []
        self._failed: LoadedFiles | None = None

    def show(self, loaded: LoadedFiles) -> None:
        self.latest = loaded

    def dismiss_failure(self, shown: LoadedFiles) -> None:
        self.latest = shown
        self.is_correcting = False

    def edits(self, loaded: LoadedFiles, purpose: Purpose) -> dict[Place, ColumnLayout]:
        """The roles that the visitor has chosen on a page, and not yet confirmed."""
        return self._edits.setdefault((loaded.parsed.token, purpose), {})

    def confirm(self, loaded: LoadedFiles, layout: Layout) -> None:
        self.latest = loaded.confirmed(layout)
        self._edits.clear()
        self.is_correcting = False
        if loaded.example is None:
            self._confirmed = [self.latest.options, *self._confirmed[: _MOST_REMEMBERED - 1]]

    def undo_corrections(self, loaded: LoadedFiles) -> None:
        self._edits.clear()
        self._confirmed = [
            options
            for options in self._confirmed
            if not (options.layout and fitted(options.layout, loaded.parsed.tables))
        ]
        self.latest = loaded.uncorrected()

    def open(self, files: tuple[Upload, ...]) -> None:
        """A layout that comes alone is for the files on show."""
        self.uploads += 1
        self.is_correcting = False
        if self.latest and all(map(is_layout, files)):
            files = (*self.latest.files, *files)
        self.latest = _with_layout(files) or self._as_confirmed_before(LoadedFiles(files))

    def open_as(self, version: Version, files: tuple[Upload, ...]) -> None:
        """One file goes into this version's box, and the other box keeps its own. Any more are opened as they come."""
        data = [file for file in files if not is_layout(file)]
        if len(data) != 1 or is_saved_result(data[0]):
            self.open(files)
            return
        boxes = self.version_boxes()
        other = boxes.get(OTHER_VERSION[version])
        name = _unused_name(data[0].name, {other.name} if other else set())
        boxes[version] = Upload(name, data[0].data)
        placed = [replace(boxes[each], version=each) for each in ("old", "new") if each in boxes]
        self.open((*placed, *filter(is_layout, files)))

    def version_boxes(self) -> dict[Version, Upload]:
        """A file that cannot be read takes no box from the one before it."""
        if self.latest is None or self.latest.example:
            return {}
        boxes = self.latest.files_by_version()
        if not self.latest.parsed.error:
            return boxes
        readable = {
            version: file for version, file in boxes.items() if ParsedFiles((file,), ReadOptions()).tables
        }
        return (self.own.files_by_version() if self.own else {}) | readable

    def _as_confirmed_before(self, loaded: LoadedFiles) -> LoadedFiles:
        """Files with the same columns need not be confirmed again. Columns with no names show nothing."""
        tables = loaded.parsed.tables
        if tables and all(table.header for table in tables.values()):
            for options in self._confirmed:
                layout = _fitted_to_boxes(options.layout, loaded) if options.layout else None
                if layout:
                    about_columns = msgspec.structs.replace(layout, shared_objects=None)
                    return LoadedFiles(
                        loaded.files,
                        replace(options, layout=about_columns, accepted=frozenset()),
                        parsed=loaded.parsed,
                    )
        return loaded

    def add(self, loaded: LoadedFiles, files: tuple[Upload, ...]) -> None:
        """Beside those of the loaded files that can be read. Another file of the same name gets a number."""
        self.uploads += 1
        kept = list(loaded.files)
        if not loaded.parsed.tables:
            kept = [file for file in kept if ParsedFiles((file,), ReadOptions()).tables]
        for file in files:
            if file not in kept:
                kept.append(Upload(_unused_name(file.name, {other.name for other in kept}), file.data))
        self.keep(loaded, tuple(kept))

    def keep(self, loaded: LoadedFiles, files: tuple[Upload, ...]) -> None:
        # After a file that could not be read, the corrections are those of the last files that could.
        if not loaded.parsed.tables and self.own and set(files) & set(self.own.files):
            loaded = self.own
        self.latest = _with_layout(files) or loaded.with_files(files)
        for (token, purpose), edits in list(self._edits.items()):
            if token == loaded.parsed.token:
                self._edits[self.latest.parsed.token, purpose] = edits

    def on_show(self, loaded: LoadedFiles, purpose: Purpose) -> LoadedFiles | None:
        """These files, or none until their layout is confirmed. If they fail, the last that worked."""
        if purpose == "diff" and loaded.awaits_a_version:
            return None
        reading = loaded.reading(purpose)
        if reading.error:
            self.is_correcting |= loaded is not self._failed
            self._failed = loaded
            for earlier in (self.worked.get(purpose), self.own):
                if earlier and (earlier.parsed.saved or earlier.reading(purpose).datasets):
                    return earlier
            return None
        return None if reading.needed else loaded

    def has_worked(self, loaded: LoadedFiles, purpose: Purpose) -> None:
        """Only now do these files take the place of earlier ones."""
        self.worked = {purpose: loaded}
        if loaded.example is None:
            if self.own and self.own.files != loaded.files:
                self.earlier = self.own
            self.own = loaded


def _fitted_to_boxes(layout: Layout, loaded: LoadedFiles) -> Layout | None:
    """A box says which version its file is, whatever a file of that name was before."""
    boxes = {title: file.version for title, file in zip(loaded.parsed.titles, loaded.files, strict=True)}
    if list(boxes.values()) != ["old", "new"]:
        return fitted(layout, loaded.parsed.tables)
    alike = fitted(with_versions(layout, lambda *_: "old"), loaded.parsed.tables)
    return alike and with_versions(alike, lambda title, version: boxes[title] or version)


def _with_layout(files: tuple[Upload, ...]) -> LoadedFiles | None:
    """If a layout's file has come with the data. One that cannot be used fails as any other file does."""
    data = tuple(file for file in files if not is_layout(file))
    with suppress(InputError):
        for file in filter(is_layout, files) if data else ():
            return LoadedFiles(data, ReadOptions(layout=Layout.from_toml(file.data)))
    return None


def _unused_name(name: str, used: set[str]) -> str:
    path, copy = PurePath(name), 1
    while name in used:
        copy += 1
        name = f"{path.stem} ({copy}){path.suffix}"
    return name


def visitor_data() -> VisitorData:
    return st.session_state.setdefault("visitor-data", VisitorData())


def compared(*, own: bool = False) -> Dataset | None:
    """The data as Compare reads them, for the pages that borrow their truth. An example is not `own`."""
    visitor = visitor_data()
    for loaded in (visitor.latest, visitor.worked.get("compare")):
        if loaded and loaded.suits("compare") and (loaded.reading("compare").datasets or loaded.parsed.saved):
            return None if own and loaded.example else loaded.reading("compare").first
    return None
