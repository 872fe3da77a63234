"""What a visitor has loaded on the Study page. Kept in the session, so that it outlives the widgets."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from cvicore.doubts import Doubt
from cvicore.errors import InputError
from cvicore.reading.formats.files import Upload, read_table
from cvicore.reading.options import Choices
from cvicore.reading.parsed import in_any_order
from cvicore.reading.patterns import Pattern, suggest_pattern
from cvicore.reading.studies.loading import Material, load_study
from cvicore.reading.studies.request import Request
from cvicore.reading.studies.sources import ONLY_ONE, DataSource, sources
from cvicore.resources import STUDY_EXAMPLES
from cvicore.ui.upload_state import OF_PARSING, Attempt


@dataclass(frozen=True, eq=False)
class Setup:
    """Some files, the options for them, and how far reading got."""

    files: tuple[Upload, ...]
    example: str | None = None
    side_by_side: bool = False
    reading: Mapping[str, Any] = field(default_factory=dict)
    choices: Choices = field(default_factory=Choices)
    more_truths: tuple[str, ...] = ()
    pattern: str | None = None
    """None until one has been suggested or typed."""
    by: str | None = None
    settled: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    sources: Mapping[str, DataSource] | None = None
    material: Material | None = None
    error: str | None = None
    token: str = field(default_factory=secrets.token_hex)
    """In the keys of its controls, so that a browser's value for other data is never taken for a choice."""

    @property
    def columns(self) -> list[str]:
        tables = (table for source in (self.sources or {}).values() for table in source.parsed.tables)
        return list(dict.fromkeys(name for table in tables for name in table.columns))


class StudyLoader:
    def __init__(self) -> None:
        self.setup = example(next(iter(STUDY_EXAMPLES)))
        self.earlier: Setup | None = None
        """The visitor's last data that could be read, other than those on show."""
        self.linked_example: str | None = None
        self.link_was_empty = False
        self.uploads = secrets.randbits(48)

    def show(self, setup: Setup) -> None:
        if self.setup.example is None and self.setup.sources and setup.files != self.setup.files:
            self.earlier = self.setup
        elif self.earlier and self.earlier.files == setup.files:
            self.earlier = None
        self.setup, self.link_was_empty = setup, False

    def open(self, files: tuple[Upload, ...]) -> None:
        self.uploads += 1
        self.show(_read(Setup(files)))

    def take_over(self, attempt: Attempt, pattern: str | None) -> None:
        """What Compare shows, read as it is there."""
        self.show(_read(Setup(attempt.files, None, True, attempt.reading, attempt.choices, pattern=pattern)))

    def add(self, files: tuple[Upload, ...]) -> None:
        """A file of the same name is replaced, and the choices stay."""
        self.uploads += 1
        added = {file.name for file in files}
        self.keep((*(file for file in self.setup.files if file.name not in added), *files))

    def keep(self, files: tuple[Upload, ...]) -> None:
        self.show(
            _read(
                replace(self.setup, files=files, sources=None, side_by_side=False, token=secrets.token_hex())
            )
        )

    def change(self, **changes: Any) -> None:
        # An example's parse is shared, and must not collect what each visitor's choices work out.
        parse_again = "reading" in changes or self.setup.example
        self.show(_read(replace(self.setup, sources=None if parse_again else self.setup.sources, **changes)))

    def guess_again(self) -> None:
        setup = self.setup
        self.show(
            example(setup.example) if setup.example else _read(Setup(setup.files, None, setup.side_by_side))
        )

    def choose(self, more_truths: Sequence[str] | None = None, **changes: Any) -> None:
        """For all tables, in place of what was settled for single ones."""
        settled = {
            title: {name: value for name, value in own.items() if name not in changes}
            for title, own in self.setup.settled.items()
        }
        truths = self.setup.more_truths if more_truths is None else tuple(more_truths)
        self.change(choices=replace(self.setup.choices, **changes), settled=settled, more_truths=truths)

    def settle(self, doubt: Doubt, titles: Sequence[str], options: Mapping[str, Any]) -> None:
        """Take an answer for the tables that the doubt is about. One that sets no option accepts what was assumed."""
        setup = self.setup
        if options.keys() & OF_PARSING:
            self.change(reading={**setup.reading, **options})
        elif not options or len(titles) == len(setup.sources or ()):
            self.choose(**options or {"accepted": (*setup.choices.accepted, doubt.text)})
        else:
            own = {title: {**setup.settled.get(title, {}), **options} for title in titles}
            self.change(settled={**setup.settled, **own})


def _read(setup: Setup) -> Setup:
    setup = replace(setup, material=None, error=None)
    try:
        if setup.sources is None:
            found = (
                {
                    ONLY_ONE: DataSource(
                        in_any_order([read_table(file, **setup.reading) for file in setup.files])
                    )
                }
                if setup.side_by_side
                else sources(list(setup.files), **setup.reading)
            )
            setup = replace(setup, sources=found)
        if setup.pattern is None:
            setup = replace(setup, pattern=suggest_pattern(setup.columns))
        request = Request(
            setup.choices, setup.more_truths, Pattern(setup.pattern) if setup.pattern else None, setup.by
        )
        return replace(setup, material=load_study(setup.sources or {}, request, setup.settled))
    except InputError as error:
        return replace(setup, error=str(error))


@st.cache_resource(show_spinner=False)
def example(slug: str) -> Setup:
    """Read once for all visitors, since it is nobody's own data."""
    path = STUDY_EXAMPLES[slug].path
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return _read(Setup(tuple(Upload(file.name, file.read_bytes()) for file in files), slug))
