"""What a visitor has loaded on a page. Kept in the session, so that it outlives the widgets."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from cvicore.doubts import Doubt
from cvicore.errors import InputError
from cvicore.reading.formats.files import Upload, read_table
from cvicore.reading.options import Choices
from cvicore.reading.parsed import Parsed, in_any_order
from cvicore.reading.rows import Rows
from cvicore.resources import EXAMPLES

OF_PARSING = {"header", "separator", "sheet"}


@dataclass(frozen=True, eq=False)
class Attempt:
    """Some files, the options for them, and how far reading got."""

    files: tuple[Upload, ...]
    example: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    choices: Choices = field(default_factory=Choices)
    parsed: Parsed | None = None
    rows: Rows | None = None
    error: str | None = None
    token: str = field(default_factory=secrets.token_hex)
    """In the keys of its controls, so that a browser's value for other data is never taken for a choice."""


class Loader:
    """The latest attempt, beside the last ones that worked: a failure, a wrong file or an example loses nothing."""

    def __init__(self, need_truth: bool) -> None:
        self.need_truth = need_truth
        self.latest = Attempt(())
        self.shown: Attempt | None = None
        self.own: Attempt | None = None
        self.earlier: Attempt | None = None
        """The visitor's data before those that are `own` now."""
        self.linked_example: str | None = None
        self.uploads = secrets.randbits(48)
        self.needed_mending = False

    def open(self, files: tuple[Upload, ...]) -> None:
        self.uploads += 1
        self.needed_mending = False
        self.attempt(Attempt(files))

    def add(self, files: tuple[Upload, ...]) -> None:
        """Beside those of the latest files that can be read. A file of the same name is replaced."""
        self.uploads += 1
        latest, added = self.latest, {file.name for file in files}
        kept = [
            file for file in latest.files if file.name not in added and (latest.parsed or self._parses(file))
        ]
        self._change_files((*kept, *files))

    def remove(self, file: Upload) -> None:
        self._change_files(tuple(each for each in self.latest.files if each is not file))

    def _parses(self, file: Upload) -> bool:
        with suppress(InputError):
            return bool(read_table(file, **self.latest.reading).columns)
        return False

    def _change_files(self, files: tuple[Upload, ...]) -> None:
        """The corrections stay with their columns, whatever those are called among the new files."""
        old = self.latest if self.latest.parsed or self.own is None else self.own
        same_data = {file.name for file in files} & {file.name for file in old.files}
        old = old if same_data else self.latest
        attempt = _read(
            Attempt(files, None, self.latest.reading, _without_roles(old.choices)), self.need_truth
        )
        if old.parsed and attempt.parsed and old.choices != attempt.choices:
            with suppress(InputError):
                attempt = replace(attempt, choices=_carried_over(old, attempt))
        self.attempt(attempt)

    def open_example(self, slug: str) -> None:
        self.show(_example(slug, self.need_truth))

    def read_as(self, **reading: Any) -> None:
        """Parse again. The columns may change, so their roles are guessed afresh."""
        latest = self.latest
        choices = _without_roles(latest.choices)
        self.attempt(Attempt(latest.files, latest.example, latest.reading | reading, choices))

    def choose(self, **changes: Any) -> None:
        """Change roles. A column that gets a new role gives up the one that it was given before."""
        choices = self.latest.choices
        taken = {*changes.get("candidates", ()), *(changes.get(role) for role in ("truth", "id", "count"))}
        freed: dict[str, Any] = {
            role: None for role in ("truth", "id", "count") if getattr(choices, role) in taken - {""}
        }
        if choices.candidates:
            freed["candidates"] = tuple(name for name in choices.candidates if name not in taken) or None
        # An example's parse is shared, and must not collect what each visitor's choices work out.
        parsed = None if self.latest.example else self.latest.parsed
        self.attempt(replace(self.latest, parsed=parsed, choices=replace(choices, **freed | changes)))

    def settle(self, doubt: Doubt, options: Mapping[str, Any]) -> None:
        """Take an answer. One that sets no option accepts what was assumed."""
        if options.keys() & OF_PARSING:
            self.read_as(**options)
        else:
            self.choose(**options or {"accepted": (*self.latest.choices.accepted, doubt.text)})

    def guess_again(self) -> None:
        latest = self.latest
        self.attempt(Attempt(latest.files, latest.example, parsed=None if latest.reading else latest.parsed))

    def attempt(self, attempt: Attempt) -> None:
        self.latest = _read(attempt, self.need_truth)
        if self.latest.error:
            self.needed_mending = True
        else:
            self.show(self.latest)

    def show(self, attempt: Attempt) -> None:
        self.latest = self.shown = attempt
        if attempt.example is None:
            if self.own and self.own.files != attempt.files:
                self.earlier = self.own
            self.own = attempt


def _read(attempt: Attempt, need_truth: bool) -> Attempt:
    parsed = attempt.parsed
    try:
        parsed = parsed or in_any_order([read_table(file, **attempt.reading) for file in attempt.files])
        return replace(
            attempt, parsed=parsed, rows=parsed.rows(attempt.choices, need_truth=need_truth), error=None
        )
    except InputError as error:
        return replace(attempt, parsed=parsed, rows=None, error=str(error))


def _without_roles(choices: Choices) -> Choices:
    return Choices(noise=choices.noise, missing=choices.missing, accepted=choices.accepted)


def _carried_over(old: Attempt, new: Attempt) -> Choices:
    assert old.parsed and new.parsed
    choices, files = old.choices, {table.name for table in old.parsed.tables}
    ids = {name for table in new.parsed.tables for name in table.columns}
    choices = replace(choices, id=choices.id if choices.id in ("", *ids) else None)
    origins = new.parsed.origins(replace(new.choices, id=choices.id))
    by_origin = {origin: name for name, origin in origins.items()}
    now = {
        name: by_origin[origin]
        for name, origin in old.parsed.origins(old.choices).items()
        if origin in by_origin
    }
    added = [
        name for name in (new.rows.candidates if new.rows else ()) if origins.get(name, ("",))[0] not in files
    ]
    return replace(
        choices,
        truth=now.get(choices.truth or ""),
        count=choices.count and now.get(choices.count),
        candidates=(
            choices.candidates and (*(now[name] for name in choices.candidates if name in now), *added)
        )
        or None,
        noise_for=tuple((now[name], label) for name, label in choices.noise_for if name in now),
    )


@st.cache_resource(show_spinner=False)
def _example(slug: str, need_truth: bool) -> Attempt:
    """Read and counted once for all visitors, since it is nobody's own data."""
    path = EXAMPLES[slug].path
    return _read(Attempt((Upload(path.name, path.read_bytes()),), slug), need_truth)
