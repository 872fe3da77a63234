"""What a report, a study and a set of estimates share: their words, and the ways to look at them and save them."""

import csv
import io
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pandas as pd

from cvicore._version import __version__
from cvicore.arguments import Chance, Policy, Progress
from cvicore.errors import InputError
from cvicore.evaluation.evaluation import Evaluation, Outcome
from cvicore.evaluation.groups import GroupLeads
from cvicore.evaluation.objects import ObjectTable
from cvicore.evaluation.ranking import pick_settings
from cvicore.evaluation.scores import Quantity, mean
from cvicore.evaluation.truths import OtherTruth
from cvicore.formatting import quoted, spreadsheet_text
from cvicore.indices import Index
from cvicore.messages import LIBRARY_WORDS, texts
from cvicore.plots.export import as_figure
from cvicore.plots.panel import Panel
from cvicore.reading.layout import Layout
from cvicore.reports import html, map_figure, objects, outline, stored
from cvicore.reports.chance_words import chance_words, naming_model
from cvicore.reports.charts import Chart, charts
from cvicore.reports.document import Document, Finding, TextTable, Words, sentences
from cvicore.reports.focus import Focus
from cvicore.reports.latex import latex_table
from cvicore.reports.qualifiers import if_provisional, qualifiers
from cvicore.reports.terminal import terminal_text_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Charts = Mapping[str, Callable[..., Panel]]
"""By name. Each takes any names that say what it is about."""


class Measured(NamedTuple):
    """What a requirement tests."""

    name: str | None
    value: float
    is_mean: bool = False


class Result(ABC):
    kind: stored.Kind
    layout: Layout | None = None
    """How the input was read. A result that was opened from JSON has none."""

    def __init__(self, words: Words, saved: stored.Saved | None = None) -> None:
        self.words, self._saved = words, saved

    @property
    def verdict(self) -> str:
        return self.words.verdict

    @property
    def doubts(self) -> list[str]:
        return texts(self.words.doubts)

    @property
    def findings(self) -> list[Finding]:
        return self.words.findings

    @property
    def notes(self) -> list[str]:
        return texts(self.words.notes)

    @property
    def methods(self) -> str:
        return self.words.methods

    @property
    def format_version(self) -> int:
        return self._saved.format_version if self._saved else stored.FORMAT_VERSION

    @property
    def cvicore_version(self) -> str:
        return self._saved.cvicore_version if self._saved else __version__

    @abstractmethod
    def document(self) -> Document: ...

    @abstractmethod
    def charts(self) -> Charts: ...

    @abstractmethod
    def measured(self, index: Index, quantity: Quantity) -> Measured: ...

    @property
    def own_indices(self) -> list[Index]:
        """Those that the user has defined."""
        return []

    def tallied(self, what: str) -> tuple[int, int, str]:
        """For a requirement on a change: how many there are, among how many, and of what."""
        raise InputError(
            f"Only a change between two versions has “{what}” to test. Require an index, as in ARI>=0.8."
        )

    @property
    def qualifiers(self) -> str:
        """What a table or a picture must say to be read on its own."""
        return if_provisional(self.words)

    def work_out(self, progress: Progress) -> None:  # noqa: B027
        """Do now, under a bar, the slow work that a whole export needs."""

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes, the main one first."""
        return list(self.charts())

    def figure(self, name: str | None = None, *about: Any) -> "Figure":
        """A chart as a Plotly figure. `about` may name an index, a candidate, a method, a data set or a truth."""
        charts = self.charts()
        if not charts:
            raise InputError("There is nothing to draw.")
        if name is not None and name not in list(charts):
            raise InputError(f"There is no figure {name!r} here. Choose from: {', '.join(self.figures)}.")
        return self._standing_alone(charts[name or next(iter(charts))](*map(str, about)))

    def _standing_alone(self, panel: Panel) -> "Figure":
        return as_figure(replace(panel, caption=sentences(panel.caption, self.qualifiers)))

    @property
    def has_objects(self) -> bool:
        return self._saved is None

    def iter_objects(self) -> Iterator[pd.DataFrame]:
        """A row for each object, in batches."""
        raise InputError(f"An {self.kind} has no table of objects.")

    @abstractmethod
    def to_csv(self, *, wide: bool = False) -> str: ...

    def to_latex(self) -> str:
        """The leading scores as a table for the booktabs package."""
        table = self._for_a_paper()
        return latex_table(replace(table, caption=sentences(table.caption, self.qualifiers)))

    @abstractmethod
    def _for_a_paper(self) -> TextTable: ...

    def _csv(self, rows: Iterable[Iterable[Any]]) -> str:
        """Qualifiers get a last column, so that they stay with any row."""
        text = self.qualifiers
        return csv_text(
            ([*row, text if at else "qualifiers"] for at, row in enumerate(rows)) if text else rows
        )

    def to_html(self) -> str:
        """One page with its charts, which opens offline."""
        return html.standalone_page(self.document())

    def to_json(self) -> str:
        """All of it as versioned JSON, which `from_json`, the commands and the pages open again."""
        return stored.formatted(self._saved.json if self._saved else self._stored())

    @abstractmethod
    def _stored(self) -> bytes: ...

    @classmethod
    def from_json(cls, source: stored.JsonSource) -> Self:
        """Open it from JSON text, or from a `pathlib.Path` to that."""
        saved = stored.read(source)
        if saved.kind != cls.kind:
            raise InputError(f"This is a saved {saved.kind}, and no {cls.kind}.")
        return cls.opened(saved)

    @classmethod
    def opened(cls, saved: stored.Saved) -> Self:
        with stored.refusing_damage():
            result = cls._of_saved(saved)
            document = result.document()
            # Writing the tables follows every name, so a damaged file fails here.
            for section in [document.brief, *document.sections, *document.details()]:
                section.tables()
        return result

    @classmethod
    @abstractmethod
    def _of_saved(cls, saved: stored.Saved) -> Self: ...

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_json() == other.to_json()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def _repr_html_(self) -> str:
        return html.notebook_fragment(self.document())

    def __str__(self) -> str:
        return terminal_text_of(self.document(), 100, LIBRARY_WORDS)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict}>"


class Evaluated(Result):
    """A report or a study. Both are views of an `Evaluation`."""

    def __init__(self, evaluation: Evaluation, words: Words, saved: stored.Saved | None = None) -> None:
        super().__init__(words, saved)
        self.evaluation = evaluation

    @classmethod
    def _of_saved(cls, saved: stored.Saved) -> Self:
        assert isinstance(saved.numbers, Evaluation)
        return cls(saved.numbers, saved.words, saved)

    @property
    def recommended(self) -> str | None:
        return self.evaluation.recommended

    @property
    def own_indices(self) -> list[Index]:
        return self.evaluation.own_indices

    @property
    def outcome(self) -> Outcome:
        return self.evaluation.outcome

    @property
    def contenders(self) -> list[str]:
        return self.evaluation.contenders

    @property
    def decided_by(self) -> str | None:
        return self.evaluation.decider

    @property
    def unassigned(self) -> Policy:
        return self.evaluation.first.policy

    @property
    def qualifiers(self) -> str:
        return sentences(super().qualifiers, *qualifiers(self.evaluation))

    @property
    def groups(self) -> GroupLeads | None:
        return self.evaluation.rankings[0].groups if self.evaluation.rankings else None

    @property
    def other_truths(self) -> list[OtherTruth]:
        """How each further truth stands to the first, on the first data set."""
        return self.evaluation.first.other_truths

    @property
    def chance_model(self) -> Chance:
        return self.evaluation.model.name

    @property
    def figures(self) -> list[str]:
        has_map = self.has_objects and map_figure.coordinate_names(self._mapped(()))
        return [*self.charts(), "map"] if has_map else list(self.charts())

    def figure(self, name: str | None = None, *about: Any, xy: Any = None) -> "Figure":
        """A chart as a Plotly figure. `about` may name an index, a candidate, a method, a data set or a truth.

        For the map, `xy` may name two columns or a key of AnnData's obsm, or be an array with two columns.
        """
        if name != "map":
            return super().figure(name, *about)
        table = self._mapped([*map(str, about)])
        panels = map_figure.map_panels(
            table, map_figure.placed(table, xy), map_figure.coordinate_names(table, xy)
        )
        return self._standing_alone(map_figure.side_by_side(table, panels))

    def _mapped(self, about: Sequence[str]) -> ObjectTable:
        datasets = self.evaluation.datasets
        title = next((name for name in about if name in datasets), next(iter(datasets)))
        runs = [name for name in about if name != title]
        if runs[1:]:
            raise InputError(f"A map is about one clustering, not {quoted(runs)}.")
        return objects.object_tables(self.evaluation, title, next(iter(runs), None))[title]

    def work_out(self, progress: Progress) -> None:
        self.evaluation.work_out(progress)

    def document(self) -> Document:
        return outline.document(self.evaluation, self.words)

    def charts(self) -> Charts:
        def draw(chart: Chart, *about: str) -> Panel:
            return chart(Focus.on(self.evaluation, about))

        return {name: partial(draw, chart) for name, chart in charts(self.evaluation).items()}

    def _for_a_paper(self) -> TextTable:
        return naming_model(self.evaluation, outline.table_for_a_paper(self.evaluation))

    def measured(self, index: Index, quantity: Quantity) -> Measured:
        """The recommended entrant's mean over runs and ranked data sets, at the settings that stand for it."""
        if self.decided_by is None:
            raise InputError(f"There is no truth, so there is no {index.symbol} to test.")
        evaluation, name = self.evaluation, self.recommended
        if index.key not in evaluation.indices:
            raise InputError(f"This result has no index “{index.key}”.", "Define it with {index}.")
        evaluation.insist_on(index.key)
        if name is None:
            return Measured(None, math.nan)
        value = evaluation.scores[name, index.key, quantity]
        if quantity != "value" and math.isnan(value):
            raise InputError(f"There is no interval for {index.symbol} here. Require its value.")
        if evaluation.picking == "fewest" and evaluation.has_ranks:  # No one setting stands for it.
            picks = pick_settings(evaluation.field(), index, evaluation.competing, "fewest")
            value = mean(
                picks[title][name].score for title in evaluation.rankings[0].datasets if name in picks[title]
            )
        return Measured(name, value, quantity == "value" and len(evaluation.runs_of(name)) > 1)

    def _csv(self, rows: Iterable[Iterable[Any]]) -> str:
        """A model of chance that needs naming gets a column."""
        if chance_words(self.evaluation).label:
            rows = ([*row, self.chance_model if at else "chance_model"] for at, row in enumerate(rows))
        return super()._csv(rows)


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    """With users' text made safe for a spreadsheet, and an empty cell for what is no finite number."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return spreadsheet_text(value)
        return None if isinstance(value, float) and not math.isfinite(value) else value

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return out.getvalue()
