"""A comparison report on a page: the verdict first, and detail on demand."""

from collections.abc import Sequence
from contextlib import nullcontext

import streamlit as st

from cvicore.arguments import POLICIES, Policy, Progress
from cvicore.indices import INDICES
from cvicore.reading.rows import Rows
from cvicore.reports import sections
from cvicore.reports.build import build_report
from cvicore.reports.html import REPORT_STYLE, template
from cvicore.reports.record import in_rank_order, worked_out
from cvicore.reports.report import Report
from cvicore.ui import url
from cvicore.ui.chart import chart
from cvicore.ui.progress import remembered
from cvicore.ui.shared_work import in_turn, shared
from cvicore.ui.text import naming_controls

_QUICK_LABELS = 200_000
parts = template("parts.html").module


def chosen_policy() -> Policy:
    """The URL's, or else the visitor's last: a link from another page carries no settings."""
    wanted = st.query_params.get("unassigned", st.session_state.get("compare-policy"))
    policy = st.session_state["compare-policy"] = (
        next((each for each in POLICIES if each == wanted), None) or "cluster"
    )
    if policy != "cluster":
        st.query_params["unassigned"] = policy
    return policy


def report_of(data: Rows, example: str | None) -> Report:
    """Under the URL's policy. An example's report serves every visitor, and a visitor's own is theirs alone."""
    policy = chosen_policy()

    def build(progress: Progress) -> Report:
        with in_turn() if len(data) * len(data.candidates) <= _QUICK_LABELS else nullcontext():
            report = build_report(data, policy, lambda done: progress(done / 4))
            worked_out(report, lambda done: progress((1 + 3 * done) / 4))  # The tabs show all of it.
            return report

    if example:
        return shared(f"report {example} {policy}", "Comparing…", build)
    return remembered("report", (data, policy), "Comparing…", build)


def show_verdict(report: Report, doubts: Sequence[str] = ()) -> None:
    st.html(f"<style>{REPORT_STYLE}</style>")
    st.html(
        parts.doubts(map(naming_controls, doubts))
        + parts.verdict(report, sections.reasons(report), sections.warnings(report))
    )


def download_buttons(report: Report) -> None:
    # Each export is made only when its button is pressed.
    for label, export, ending, mime in (
        ("Download HTML report", report.to_html, "html", "text/html"),
        ("CSV", lambda: "\ufeff" + report.to_csv(), "csv", "text/csv"),  # The mark tells Excel it is UTF-8.
        ("JSON", report.to_json, "json", "application/json"),
    ):
        st.download_button(
            label,
            export,
            f"cvicore-report.{ending}",
            mime,
            on_click="ignore",
            type="primary" if ending == "html" else "secondary",
        )


def show_details(report: Report) -> None:
    overview = sections.overview(report)
    extra = ["Mistakes"] if report.truth else []
    *tabs, last = st.tabs([*(section.title for section in overview), *extra, "Methods"])
    for position, section in enumerate(overview):
        with tabs[position]:
            _show_section(f"report-{position}", section, report)
    if report.truth:
        with tabs[-1]:
            name = st.selectbox("Where does this candidate go wrong?", in_rank_order(report))
            if mistakes := report.candidates[name].mistakes:
                _show_section("report-mistakes", sections.mistakes_section(name, mistakes), report)
            else:
                st.write("There are too few objects to show.")
    with last:
        st.caption("A methods paragraph, to paste into a paper:")
        st.code(report.methods, language=None, wrap_lines=True)
    if report.notes:
        st.subheader("What was guessed or set aside", anchor=False)
        st.html(parts.notes([*map(naming_controls, report.notes)]))
        st.caption("To change any of this, open **Check or correct what was read** at the top of the page.")


def _show_section(key: str, section: sections.Section, report: Report) -> None:
    if section.intro:
        st.write(section.intro)
    if section.findings:
        st.html(parts.findings(section.findings))
    if section.panel_for:
        choices = {key: INDICES[key].title for key in report.winners}
        panels = [
            *map(section.panel_for, url.multiselect("indices", "Indices to plot", choices, sections.PLOTTED))
        ]
    else:
        panels = section.panels()
    if panels:
        chart(key, panels)
    st.html("".join(map(parts.table, section.tables())) + str(parts.notes(section.notes())))
