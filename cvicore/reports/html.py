"""The report as HTML. The templates escape every value."""

from functools import cache
from importlib.resources import files
from typing import Any

from cvicore.plots.panel import PANEL_SCRIPT, PANEL_STYLE
from cvicore.reports import sections
from cvicore.reports.record import Record

REPORT_STYLE = (files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")


@cache
def template(name: str) -> Any:
    """The module of parts.html has the macros `verdict`, `findings`, `table` and `notes`, for the Compare page."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # The other exports do without.

    return Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    ).get_template(name)


def standalone_page(report: Record) -> str:
    from plotly.offline import get_plotlyjs  # Only this export needs Plotly.

    laid_out = sections.sections(report)
    return _render(
        "page.html",
        report,
        sections=laid_out,
        panels=[[panel.as_json() for panel in section.panels()] for section in laid_out],
        plotly=get_plotlyjs(),
        script=PANEL_SCRIPT,
        style=PANEL_STYLE + REPORT_STYLE,
    )


def notebook_fragment(report: Record) -> str:
    """Words and tables, with no script, so that it shows in any notebook and keeps the file small."""
    body = _render("body.html", report, sections=sections.overview(report), panels=[])
    return f"<style>{REPORT_STYLE}</style>{body}"


def _render(name: str, report: Record, **context: Any) -> str:
    top = {"reasons": sections.reasons(report), "warnings": sections.warnings(report)}
    return template(name).render(report=report, **top, **context)
