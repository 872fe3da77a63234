"""What every view of a report or a study shows: the page, the HTML file, the notebook and the terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from cvicore.plots.panel import Panel
from cvicore.reports.record import Finding, Topic


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    best: bool = False


@dataclass(frozen=True)
class TextTable:
    """The first cell of a row names it."""

    caption: str
    headers: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Section:
    """Its charts, tables and notes are functions, so that only what a view shows is worked out."""

    title: str
    intro: str = ""
    findings: list[Finding] = field(default_factory=list)
    panels: Callable[[], list[Panel]] = list
    tables: Callable[[], list[TextTable]] = list
    notes: Callable[[], list[str]] = list
    panel_for: Callable[[str], Panel] | None = None
    """The chart for any index, where a page may let the visitor choose."""


class Worded(Protocol):
    @property
    def verdict(self) -> str: ...
    @property
    def recommended(self) -> str | None: ...
    @property
    def doubts(self) -> list[str]: ...
    @property
    def findings(self) -> list[Finding]: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def methods(self) -> str: ...


@dataclass(frozen=True)
class Document:
    title: str
    result: Worded
    opening: Callable[[], list[Panel]]
    """The chart beside the verdict."""
    brief: Section
    """What the short text shows in place of the sections."""
    sections: Sequence[Section]
    details: Callable[[], list[Section]] = list
    """Further sections, for the HTML file and the long text."""

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.result.findings if finding.warning]

    @property
    def reasons(self) -> list[Finding]:
        """What stands right under the verdict."""
        return [
            finding for finding in about(self.result, "verdict", "lead", "agreement") if not finding.warning
        ]


def about(result: Worded, *topics: Topic) -> list[Finding]:
    return [finding for finding in result.findings if finding.topic in topics]
