"""The ways to look at a result that a report and a study share."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from cvicore.errors import InputError
from cvicore.plots.export import as_figure
from cvicore.plots.panel import Panel
from cvicore.reports import html
from cvicore.reports.document import Document
from cvicore.reports.terminal import terminal_text_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Charts = Mapping[str, Callable[..., Panel]]
"""By name. Each takes any names that say what it is about."""


class Views:
    def _document(self) -> Document:
        raise NotImplementedError

    def _charts(self) -> Charts:
        raise NotImplementedError

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes, the main one first."""
        return list(self._charts())

    def figure(self, name: str | None = None, *about: Any) -> "Figure":
        """A chart as a Plotly figure. `about` may name an index, a candidate, a method, a data set or a truth."""
        if not (charts := self._charts()):
            raise InputError("There is nothing to draw.")
        if name is not None and name not in list(charts):
            raise InputError(f"There is no figure {name!r} here. Choose from: {', '.join(charts)}.")
        return as_figure(charts[name or next(iter(charts))](*map(str, about)))

    def to_html(self) -> str:
        """One page with its charts, which opens offline."""
        return html.standalone_page(self._document())

    def _repr_html_(self) -> str:
        return html.notebook_fragment(self._document())

    def __str__(self) -> str:
        return terminal_text_of(self._document(), width=100)
