"""A result as HTML. The templates escape every value."""

from functools import cache
from importlib.resources import files
from typing import Any

from cvicore.plots.panel import PANEL_SCRIPT, PANEL_STYLE
from cvicore.reports.document import Document

REPORT_STYLE = (files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")


@cache
def template(name: str) -> Any:
    """The module of parts.html has the macros `verdict`, `findings`, `table` and `notes`, for the pages."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # The other exports do without.

    return Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    ).get_template(name)


def standalone_page(document: Document, **in_a_site: Any) -> str:
    from plotly.offline import get_plotlyjs  # Only this export needs Plotly.

    sections = [*document.sections, *document.details()]
    charts = [document.opening, *(section.panels for section in sections)]
    return template("page.html").render(
        title=document.title,
        document=document,
        sections=sections,
        panels=[[panel.as_json() for panel in panels()] for panels in charts],
        script=PANEL_SCRIPT,
        style=PANEL_STYLE + REPORT_STYLE,
        **(in_a_site or {"plotly": get_plotlyjs(), "menu": ()}),
    )


def notebook_fragment(document: Document) -> str:
    """Words and tables, with no script, so that it shows in any notebook and keeps the file small."""
    body = template("body.html").render(document=document, sections=document.sections, panels=[])
    return f"<style>{REPORT_STYLE}</style>{body}"
