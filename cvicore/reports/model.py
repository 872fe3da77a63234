"""The report and its parts. Their fields are the stored JSON format: add to them, and never rename one."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from cvicore.bias.status import Bias

FORMAT_VERSION = 1

Policy = Literal["cluster", "singletons", "drop"]
Topic = Literal["verdict", "lead", "intervals", "bias", "rivals", "unassigned", "agreement"]
Scores = dict[str, float | None]

HEADLINE = ("adjusted_rand", "adjusted_mutual_info", "normalized_mutual_info", "rand", "jaccard")
POLICIES: dict[Policy, str] = {"cluster": "as one cluster", "singletons": "as singletons", "drop": "left out"}
TREATED = {policy: words if policy == "drop" else f"scored {words}" for policy, words in POLICIES.items()}
RIVALS = {"one_cluster": "One big cluster", "singletons": "All singletons"}


@dataclass(frozen=True)
class Gap:
    """Why a value is null."""

    kind: Literal["undefined", "infinite", "negative infinite", "not computed"]
    reason: str


def _value(values: Scores, gaps: dict[str, Gap], key: str) -> float:
    value = values[key]
    if value is not None:
        return value
    return {"infinite": math.inf, "negative infinite": -math.inf}.get(gaps[key].kind, math.nan)


@dataclass(frozen=True)
class Scored:
    scores: Scores
    score_gaps: dict[str, Gap]

    def score(self, key: str) -> float:
        return _value(self.scores, self.score_gaps, key)


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


@dataclass(frozen=True)
class Overlap:
    """A class or cluster, and the share that it has in common with each of its main counterparts."""

    label: str
    size: int
    parts: list[tuple[str, float]]


@dataclass(frozen=True)
class Mistakes:
    """Where one candidate departs from the truth. Long lists are cut, and their full length is kept."""

    classes: list[str]
    clusters: list[str]
    counts: list[list[int]]
    mapping: list[Overlap]
    mapping_total: int
    split: list[Overlap]
    split_total: int
    merged: list[Overlap]
    merged_total: int


@dataclass(frozen=True)
class Candidate(Scored):
    n: int
    clusters: int
    unassigned: int
    chance: Scores
    chance_gaps: dict[str, Gap]
    intervals: dict[str, Interval]
    by_policy: dict[Policy, Scores]
    mistakes: Mistakes | None

    def chance_level(self, key: str) -> float:
        return _value(self.chance, self.chance_gaps, key)


@dataclass(frozen=True)
class Truth:
    name: str
    clusters: int
    q: float
    h2: float
    smallest: int
    largest: int


@dataclass(frozen=True)
class Drift:
    """The score of a random, balanced candidate at the fewest and the most clusters."""

    clusters: tuple[int, int]
    scores: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Lead:
    """The winner's score minus the runner-up's, with its paired interval."""

    winner: str
    runner_up: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Agreement:
    """ARI between every two candidates, in their order."""

    matrix: list[list[float | None]]
    mean: Scores
    central: str | None


@dataclass(frozen=True)
class Finding:
    topic: Topic
    text: str
    warning: bool = False


@dataclass(frozen=True, repr=False)
class Report:
    """What `compare` found. Its attributes have the names and contents of the JSON fields.

    Attributes
    ----------
    verdict : str
        The recommendation in one sentence.
    recommended : str or None
        The best candidate. None with no truth, or when no candidate is better than chance.
    scores, chance : DataFrame
        One row for each candidate and one column for each index.
    winners, bias : dict
        For each index, the candidates that score best and the way it leans on this truth.
    notes : list of str
        Whatever was guessed, dropped or set aside.
    methods : str
        A paragraph for a paper.

    Examples
    --------
    >>> import cvicore
    >>> report = cvicore.compare({"truth": list("aaabbb"), "mine": list("xxxyyz")})
    >>> cvicore.Report.from_json(report.to_json()) == report
    True
    """

    format_version: int
    cvicore_version: str
    verdict: str
    recommended: str | None
    decided_by: str | None
    findings: list[Finding]
    notes: list[str]
    methods: str
    n: int
    truth: Truth | None
    unassigned: Policy
    lead: Lead | None
    winners: dict[str, list[str]]
    winners_after_chance: dict[str, list[str]]
    bias: dict[str, Bias | None]
    drift: Drift | None
    rivals: dict[str, Scored]
    agreement: Agreement | None
    candidates: dict[str, Candidate]

    @property
    def scores(self) -> pd.DataFrame:
        return self._frame([[each.score(key) for key in self.winners] for each in self.candidates.values()])

    @property
    def chance(self) -> pd.DataFrame:
        return self._frame(
            [[each.chance_level(key) for key in self.winners] for each in self.candidates.values()]
        )

    def _frame(self, rows: list[list[float]]) -> pd.DataFrame:
        return pd.DataFrame(
            rows, pd.Index(list(self.candidates), name="candidate"), list(self.winners), float
        )

    # The writers import this module, so each is imported when it is called.

    def to_json(self) -> str:
        """The whole report as versioned JSON, which `from_json` and the Compare page open again."""
        from cvicore.reports.storage import write_json

        return write_json(self)

    @classmethod
    def from_json(cls, source: str | bytes | Path) -> "Report":
        """Open a report from JSON text, or from a `pathlib.Path` to it."""
        from cvicore.reports.storage import read_json

        return read_json(source)

    def to_csv(self) -> str:
        """One row for each candidate and index. With no truth, the agreement matrix."""
        from cvicore.reports.storage import write_csv

        return write_csv(self)

    def to_html(self) -> str:
        """One page with its charts, which opens offline."""
        from cvicore.reports.html import standalone_page

        return standalone_page(self)

    def _repr_html_(self) -> str:
        from cvicore.reports.html import notebook_fragment

        return notebook_fragment(self)

    def __str__(self) -> str:
        from cvicore.reports.terminal import terminal_report

        return terminal_report(self, width=100)

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"
