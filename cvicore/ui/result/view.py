"""A result on a page: the verdict first, and detail on demand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from cvicore.evaluation.evaluation import Evaluation
from cvicore.plots.panel import Panel
from cvicore.reading.stable_id_files import STATUSES
from cvicore.reports import outline
from cvicore.reports.change import Change
from cvicore.reports.document import Document, Section, TextTable
from cvicore.reports.focus import Focus, methods_in_order
from cvicore.reports.html import REPORT_STYLE, template
from cvicore.reports.result import Evaluated, Result
from cvicore.reports.shown_indices import in_usual_order, plotted
from cvicore.ui import url
from cvicore.ui.chart import chart
from cvicore.ui.data.widgets import kept_select
from cvicore.ui.result.objects import (
    MOST_LISTED,
    NO_OBJECTS,
    list_for_download,
    objects_csv,
    objects_download,
    show_map,
    show_mistakes,
)
from cvicore.ui.text import paragraph, worded

parts = template("parts.html").module


def show_verdict(document: Document, qualifiers: str, with_doubts: bool = False) -> None:
    """With its chart beside it, or below on a narrow screen."""
    st.html(f"<style>{REPORT_STYLE}</style>")
    panels = document.opening()
    words, *picture = st.columns(([2, 3] if document.has_wide_picture else [3, 2]) if panels else 1)
    words.html(parts.doubts(document.words.doubts if with_doubts else []) + parts.verdict(document))
    if panels:
        with picture[0]:
            chart("opening", panels, context=qualifiers)


def download_buttons(result: Result) -> None:
    stem = {"comparison": "report"}.get(result.kind, result.kind)
    # Each export is made only when its button is pressed. The mark before a CSV tells Excel that it is UTF-8.
    exports: list[tuple[str, Callable[[], str | bytes], str, str]] = [
        ("HTML report", result.to_html, ".html", "text/html"),
        ("CSV", lambda: "\ufeff" + result.to_csv(), ".csv", "text/csv"),
        ("Wide CSV", lambda: "\ufeff" + result.to_csv(wide=True), "-wide.csv", "text/csv"),
        ("LaTeX", result.to_latex, ".tex", "application/x-tex"),
        ("JSON", result.to_json, ".json", "application/json"),
    ]
    if result.has_objects:
        exports.insert(1, (*objects_download(result), "-objects.csv", "text/csv"))
    with st.popover("Download", type="primary"):
        for label, export, ending, mime in exports:
            st.download_button(
                label,
                export,
                f"cvicore-{stem}{ending}",
                mime,
                key=f"literal-export-{ending}",
                on_click="ignore",
                width="stretch",
            )


def show_details(result: Result, document: Document) -> None:
    """A tab for each section. Where the file has a few of many, the page lets the visitor choose."""
    titles, on_demand = [section.title for section in document.sections], _on_demand(result)
    if result.methods:  # A block of code makes the browser load a large script.
        on_demand["Methods"] = partial(_show_methods, result.methods)
    titles += on_demand
    tabs = dict(zip(titles, st.tabs(titles, key=f"tabs-{result.kind}", on_change="rerun"), strict=True))
    for position, section in enumerate(document.sections):
        with tabs[section.title]:
            _show_section(f"section-{position}", _with_chosen_indices(section, result), result.qualifiers)
    for title, show in on_demand.items():
        if tabs[title].open:
            with tabs[title]:
                show()
    if document.words.notes:
        st.subheader("Notes on the data", anchor=False)
        st.html(parts.notes([*map(worded, document.words.notes)]))


def _on_demand(result: Result) -> dict[str, Callable[[], None]]:
    """The tabs in which the visitor chooses what to see. Each is filled only while it is open."""
    if isinstance(result, Change):
        return {"Objects": partial(_show_changed_objects, result)}
    if not isinstance(result, Evaluated):
        return {}
    tabs: dict[str, Callable[[], None]] = {}
    if outline.has_sweep_sections(result.evaluation):
        tabs["Along the sweep"] = partial(_show_sweep, result)
    if "mistakes" in result.charts():
        tabs["Mistakes"] = partial(show_mistakes, result)
    return tabs | {"Map": partial(show_map, result)}


def _show_sweep(result: Evaluated) -> None:
    _show_section(
        "sweep", outline.sweep_section(_chosen_focus(result.evaluation)), result.qualifiers, columns=2
    )


def _show_methods(text: str) -> None:
    st.caption("A methods paragraph, to paste into a paper:")
    st.code(text, language=None, wrap_lines=True)


def show_table(table: TextTable) -> None:
    st.html(f"<style>{REPORT_STYLE}</style>{parts.table(table)}")


def _show_section(key: str, section: Section, qualifiers: str, columns: int = 3) -> None:
    if section.intro:
        st.write(section.intro)
    if section.findings:
        st.html(parts.findings(section.findings))
    panels = section.panels()
    if panels:
        chart(key, panels, columns=columns, narrowest=230 if columns > 2 else 400, context=qualifiers)
    html = "".join(map(parts.table, section.tables())) + str(parts.notes(section.notes()))
    if html:
        st.html(html)


def _with_chosen_indices(section: Section, result: Result) -> Section:
    panels_for = section.panels_for
    if panels_for is None or not isinstance(result, Evaluated):
        return section
    evaluation = result.evaluation

    def panels() -> list[Panel]:
        choices = {key: evaluation.indices[key].title for key in in_usual_order(evaluation)}
        chosen = url.multiselect("indices", "Indices to plot", choices, plotted(evaluation))
        return panels_for(chosen)

    return replace(section, panels=panels)


def _show_changed_objects(change: Change) -> None:
    if not change.has_objects:
        paragraph(NO_OBJECTS)
        return
    counts = change.objects["status"].value_counts()
    statuses = [status for status in (*STATUSES[1:], STATUSES[0]) if status in counts]
    options = {status: f"{status.title()} ({counts[status]:,})" for status in statuses}
    objects = change.objects[change.objects["status"] == kept_select("Objects that are", options, "change")]
    if len(objects) > MOST_LISTED:
        paragraph(f"The first {MOST_LISTED:,} of {len(objects):,}.", "quiet")
    list_for_download("change", objects[:MOST_LISTED], lambda: objects_csv(change, [objects]))


def _chosen_focus(evaluation: Evaluation) -> Focus:
    choose = partial(kept_select, place="sweep")
    with st.container(horizontal=True):
        dataset = choose("Data set", {title: title for title in evaluation.datasets})
        data = evaluation.datasets[dataset]
        method = choose("Method", {name: name for name in methods_in_order(evaluation, data)})
        level = choose("Against", {str(at): truth.name for at, truth in enumerate(data.truths)})
        key = choose("Index", {key: evaluation.indices[key].title for key in evaluation.keys})
    return Focus(evaluation, dataset, method, int(level or 0), key)
