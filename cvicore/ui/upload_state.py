"""What a visitor has loaded on a page. Kept in the session, so that it outlives the widgets."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from cvicore.errors import InputError
from cvicore.reading import names
from cvicore.reading.formats.files import Upload
from cvicore.reading.options import Choices
from cvicore.reading.parsed import Parsed, parse
from cvicore.reading.rows import Rows
from cvicore.reading.table import RawTable
from cvicore.resources import EXAMPLES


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


class Loader:
    """The latest attempt, beside the last ones that worked: a failure or an example loses nothing."""

    def __init__(self, need_truth: bool) -> None:
        self.need_truth = need_truth
        self.latest = Attempt(())
        self.shown: Attempt | None = None
        self.own: Attempt | None = None
        self.linked_example: str | None = None
        self.uploads = 0

    def open(self, files: tuple[Upload, ...]) -> None:
        self.uploads += 1
        self.attempt(Attempt(files))

    def open_example(self, slug: str) -> None:
        self.show(_example(slug, self.need_truth))

    def read_as(self, **reading: Any) -> None:
        """Parse again. The columns may change, so their roles are guessed afresh."""
        latest = self.latest
        choices = Choices(noise=latest.choices.noise, missing=latest.choices.missing)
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

    def guess_again(self) -> None:
        latest = self.latest
        self.attempt(Attempt(latest.files, latest.example, parsed=None if latest.reading else latest.parsed))

    def attempt(self, attempt: Attempt) -> None:
        parsed = attempt.parsed
        try:
            if parsed is None:
                tables = parse(attempt.files, **attempt.reading).tables
                # A browser gives no control over the order of files, and the truth has to be first.
                parsed = Parsed(sorted(tables, key=_truth_rank, reverse=True))
            rows = parsed.rows(attempt.choices, need_truth=self.need_truth)
        except InputError as error:
            self.latest = replace(attempt, parsed=parsed, rows=None, error=str(error))
        else:
            self.show(replace(attempt, parsed=parsed, rows=rows, error=None))

    def show(self, attempt: Attempt) -> None:
        self.latest = self.shown = attempt
        if attempt.example is None:
            self.own = attempt


@st.cache_resource(show_spinner=False)
def _example(slug: str, need_truth: bool) -> Attempt:
    """Read and counted once for all visitors, since it is nobody's own data."""
    path, loader = EXAMPLES[slug].path, Loader(need_truth)
    loader.attempt(Attempt((Upload(path.name, path.read_bytes()),), slug))
    return loader.latest


def _truth_rank(table: RawTable) -> int:
    # A clustering's own file often calls its column "label", which must not move it to the front.
    return max(rank if rank > 1 else 0 for rank in map(names.truth_rank, [table.name, *table.columns]))
