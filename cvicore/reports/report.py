"""The report as users hold it: its fields, and the ways to look at them and save them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cvicore.evaluation.numbers import Quantity
from cvicore.reports import html, storage
from cvicore.reports.record import Record, numbers_of
from cvicore.reports.terminal import terminal_report


@dataclass(frozen=True, repr=False)
class Report(Record):
    """What `compare` found. Its attributes have the names and contents of the JSON fields.

    What the verdict does not need is worked out when it is first read.

    Attributes
    ----------
    verdict : str
        The recommendation in one sentence.
    recommended : str or None
        The best candidate. None with no truth, or when no candidate is better than chance.
    doubts : list of str
        Where the input could be read otherwise. With any, the verdict is provisional.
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

    @property
    def scores(self) -> pd.DataFrame:
        return self._wide("value")

    @property
    def chance(self) -> pd.DataFrame:
        return self._wide("chance")

    def _wide(self, quantity: Quantity) -> pd.DataFrame:
        columns = {key: list(numbers_of(self).column(key, quantity).values()) for key in self.winners}
        return pd.DataFrame(columns, pd.Index(list(self.candidates), name="candidate"), dtype=float)

    def to_json(self) -> str:
        """The whole report as versioned JSON, which `from_json` and the Compare page open again."""
        return storage.write_json(self)

    @classmethod
    def from_json(cls, source: str | bytes | Path) -> "Report":
        """Open a report from JSON text, or from a `pathlib.Path` to it."""
        return storage.read_json(source, Report)

    def to_csv(self) -> str:
        """One row for each candidate and index. With no truth, the agreement matrix."""
        return storage.write_csv(self)

    def to_html(self) -> str:
        """One page with its charts, which opens offline."""
        return html.standalone_page(self)

    def _repr_html_(self) -> str:
        return html.notebook_fragment(self)

    def __str__(self) -> str:
        return terminal_report(self, width=100)

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"
