"""What every view of a result shows: the page, the HTML file, the notebook and the terminal."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, get_args

from cvicore.formatting import listed, quoted
from cvicore.labelings.dataset import Dataset
from cvicore.messages import Message
from cvicore.plots.panel import Panel

Topic = Literal[
    "accounts",
    "verdict",
    "lead",
    "intervals",
    "bias",
    "rivals",
    "unassigned",
    "agreement",
    "study",
    "ranks",
    "runs",
    "truths",
    "indices",
    "shares",
]


@dataclass(frozen=True)
class Finding:
    topic: Topic
    text: str
    warning: bool = False
    code: str = ""
    """What it says, for a program. One that version 1.0.0 saved has none."""

    def __post_init__(self) -> None:
        # With any other topic it would be saved, but the file could not be opened.
        if self.topic not in get_args(Topic):
            raise ValueError(f"There is no topic {self.topic!r}. Choose from: {', '.join(get_args(Topic))}.")


class Words(Protocol):
    """What is said about a result: worded when it is first read, or taken from a saved file."""

    @property
    def reading(self) -> str: ...
    @property
    def verdict(self) -> str: ...
    @property
    def doubts(self) -> list[Message]: ...
    @property
    def findings(self) -> list[Finding]: ...
    @property
    def notes(self) -> list[Message]: ...
    @property
    def methods(self) -> str: ...


@dataclass(frozen=True)
class FixedWords:
    verdict: str
    doubts: list[Message]
    notes: list[Message]
    findings: list[Finding] = field(default_factory=list)
    methods: str = ""
    reading: str = ""


def reading_line(datasets: Sequence[Dataset], candidates: Sequence[str] = ()) -> str:
    """The role of each column, with which every view opens. `candidates` are those scored, if not all are."""

    def role(title: str, columns: Iterable[str | None], most: int = 4) -> str:
        named = [*filter(None, dict.fromkeys(columns))]
        return f"{title} {quoted(named, most)}" if named else ""

    runs = {name: place for dataset in datasets for name, place in dataset.runs.items()}
    scored = candidates or list(runs)
    name, place = max(runs.items(), key=lambda item: sum(map(bool, item[1])))
    judged = role("candidate" if len(scored) == 1 else f"{len(scored):,} candidates,", scored, 3)
    if place.setting or place.run:
        fields = [f"{field} {value}" for field, value in place._asdict().items() if value]
        judged = f"runs such as “{name}”, which is {listed(fields)}"
    parts = [
        role("truth", (truth for dataset in datasets for truth in dataset.truths)) or "no truth",
        role("id", (dataset.id for dataset in datasets)),
        judged,
        role("groups", (dataset.groups for dataset in datasets)),
        role("map", (axis for dataset in datasets for axis in dataset.coordinates)),
        role(
            "descriptions",
            (name for dataset in datasets for name in dataset.descriptions if name not in scored),
        ),
        role("not used:", (name for dataset in datasets for name in dataset.set_aside if name not in scored)),
    ]
    return f"Read as: {'; '.join(filter(None, parts))}."


def provisional(verdict: str, doubts: Sequence[Message]) -> str:
    return f"Provisional: {verdict}" if doubts else verdict


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    best: bool = False
    detail_name: str = ""
    """What the detail is, for a view that has room to say so."""


@dataclass(frozen=True)
class TextTable:
    """The first cell of a row names it."""

    caption: str
    headers: list[str]
    rows: list[list[Cell]]

    def top(self, most: int) -> "TextTable":
        if len(self.rows) <= most:
            return self
        return replace(
            self, caption=f"The first {most:,} of {len(self.rows):,}. {self.caption}", rows=self.rows[:most]
        )


def column_blocks(widths: Sequence[float], room: float) -> list[list[int]]:
    """A table's columns in blocks that fit the room. Each starts with the first, which names the rows."""
    return [[0, *(at + 1 for at in block)] for block in even_blocks(widths[1:], room - widths[0])]


def even_blocks(sizes: Sequence[float], room: float) -> list[range]:
    """The positions, in as few blocks as fit the room, and those as even as can be. What is too large stands alone."""
    count = len(sizes)
    # For the sizes from each position on: the fewest blocks, their least sum of squares, and where the first ends.
    best = {count: (0, 0.0, count)}
    for start in reversed(range(count)):
        choices: list[tuple[int, float, int]] = []
        filled = 0.0
        for end in range(start + 1, count + 1):
            filled += sizes[end - 1]
            if choices and filled > room:
                break
            blocks, squares, _ = best[end]
            choices.append((blocks + 1, round(squares + filled**2, 6), end))
        best[start] = min(
            reversed(choices), key=lambda choice: choice[:2]
        )  # In a tie, the larger goes first.
    found = [range(best[0][2])]
    while found[-1].stop < count:
        found.append(range(found[-1].stop, best[found[-1].stop][2]))
    return found


@dataclass(frozen=True)
class Section:
    """Its charts, tables and notes are functions, so that only what a view shows is worked out."""

    title: str
    intro: str = ""
    findings: list[Finding] = field(default_factory=list)
    panels: Callable[[], list[Panel]] = list
    tables: Callable[[], list[TextTable]] = list
    notes: Callable[[], list[str]] = list
    panels_for: Callable[[Sequence[str]], list[Panel]] | None = None
    """The charts for any indices, where a page may let the visitor choose."""


@dataclass(frozen=True)
class Document:
    title: str
    words: Words
    is_clear: bool
    """Whether it names a winner, and rules out every other."""
    opening: Callable[[], list[Panel]]
    """The chart beside the verdict."""
    brief: Section
    """What the short text shows in place of the sections."""
    sections: Sequence[Section]
    details: Callable[[], list[Section]] = list
    """Further sections, for the HTML file and the long text."""
    notes_in_brief: int | None = 6
    has_wide_picture: bool = False
    most_reasons: int | None = None

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.words.findings if finding.warning]

    @property
    def accounts(self) -> str:
        return sentences(*(finding.text for finding in about(self.words, "accounts")))

    @property
    def reasons(self) -> list[Finding]:
        """What stands right under the verdict."""
        return reasons(self.words)[: self.most_reasons]


def reasons(words: Words) -> list[Finding]:
    return [finding for finding in about(words, "verdict", "lead", "agreement") if not finding.warning]


def about(words: Words, *topics: Topic) -> list[Finding]:
    return [finding for finding in words.findings if finding.topic in topics]


def remarks(words: Words, *topics: Topic) -> list[Finding]:
    """Without the warnings, which stand under the verdict."""
    return [finding for finding in about(words, *topics) if not finding.warning]


def sentences(*parts: str) -> str:
    """The parts that are not empty, as one paragraph."""
    return " ".join(part for part in parts if part)
