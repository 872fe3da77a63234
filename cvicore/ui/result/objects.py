"""From a result to its objects: the heat map of mistakes and the map, each listing what is chosen on it."""

import io
import secrets
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import pandas as pd
import streamlit as st

from cvicore.errors import InputError
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.objects import ObjectTable
from cvicore.formatting import counted
from cvicore.plots.panel import Panel
from cvicore.reading.applying.table_dataset import whole_table
from cvicore.reports import map_figure
from cvicore.reports.change import Change
from cvicore.reports.html import template
from cvicore.reports.objects import (
    batches,
    object_tables,
    runs_by_name,
    whole,
    write_objects,
)
from cvicore.reports.result import Evaluated, Result
from cvicore.reports.sections.mistakes import mistake_tables, mistakes_panel, objects_in_cell
from cvicore.ui.chart import chart
from cvicore.ui.data.state import visitor_data
from cvicore.ui.data.widgets import kept_choice, kept_select
from cvicore.ui.progress import remembered
from cvicore.ui.text import literal, paragraph

MOST_LISTED = 1_000
NO_OBJECTS = "A saved result holds no objects. Give the labels again."


class ShownObjects:
    """One run's objects, kept from one run of the page to the next."""

    def __init__(self, table: ObjectTable) -> None:
        self.table = table
        self.token = secrets.token_hex(8)
        """In the key of its heat map, so that a chosen cell is forgotten with the run."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        return whole({"": self.table})


class Region:
    """What was chosen on a map. It lasts while the objects and their places do, whichever run is shown."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.ranges: dict[str, Any] | None = None
        self.token = secrets.token_hex(8)  # In the chart's key, so that the browser forgets it too.


def _run_key() -> str:
    """A choice of run holds in every tab, and only for these files."""
    loaded = next(iter(visitor_data().worked.values()))
    return f"run-{loaded.parsed.token}"


def objects_download(result: Result) -> tuple[str, Callable[[], bytes]]:
    """A label and the file, for the run that the visitor has chosen under Map or Mistakes, or else for the best."""
    if isinstance(result, Evaluated):
        evaluation, run = result.evaluation, kept_choice(_run_key())
        if run and any(run in data.runs for data in evaluation.datasets.values()):
            return (
                f"Objects, by {literal(run)}",
                lambda: objects_csv(result, batches(object_tables(evaluation, None, run))),
            )
    label = "Objects with stable ids" if isinstance(result, Change) else "Objects"
    return label, lambda: objects_csv(result, result.iter_objects())


def objects_csv(result: Result, frames: Iterable[pd.DataFrame]) -> bytes:
    file = io.BytesIO()
    file.write("\ufeff".encode())  # It tells Excel that the file is UTF-8.
    write_objects(frames, file, "csv", bool(result.doubts))
    return file.getvalue()


def _chosen_run(evaluation: Evaluation, tab: str, label: str, controls: Any) -> ShownObjects:
    with controls:
        title = kept_select("Data set", {title: title for title in evaluation.datasets}, tab)
        runs = runs_by_name(evaluation, title).values()
        run = kept_select(label, {run: run for run in runs}, tab, kept_as=_run_key())
    data = evaluation.datasets[title]
    return remembered(
        "objects", (data, run), "", lambda _: ShownObjects(object_tables(evaluation, title, run)[title])
    )


def show_mistakes(result: Evaluated) -> None:
    evaluation, label, shown = result.evaluation, "Where does this candidate go wrong?", None
    if result.has_objects:
        shown = _chosen_run(evaluation, "mistakes", label, st.container(horizontal=True))
        data, run = shown.table.data, shown.table.run
        mistakes = data.mistakes(run)
    else:
        runs = runs_by_name(evaluation, next(iter(evaluation.datasets))).values()
        known = {run: run for run in runs if evaluation.first.has_mistakes_of(run)}
        run = kept_select(label, known, "mistakes", kept_as=_run_key())
        mistakes = evaluation.first.mistakes(run)
    if mistakes is None:
        paragraph("There are too few objects to show.")
        return
    key, panel = f"mistakes-{shown.token if shown else ''}", mistakes_panel(run, mistakes)
    cell = chart(key, [panel], context=result.qualifiers, choosable=shown is not None)
    with st.container():
        if shown and cell:
            where, is_inside = objects_in_cell(mistakes, shown.frame, *cell["cell"])
            _list_objects(result, "cell", shown.frame[is_inside], where)
        else:
            paragraph("Click a cell to list its objects." if shown else NO_OBJECTS, "quiet")
    named = mistake_tables(mistakes, shown.table.names if shown else {})
    st.html("".join(map(template("parts.html").module.table, named)))


def show_map(result: Evaluated) -> None:
    if not result.has_objects:
        paragraph(NO_OBJECTS)
        return
    controls = st.container(horizontal=True)
    shown = _chosen_run(result.evaluation, "map", "Clustering", controls)
    with controls:
        axes = _chosen_axes(shown.table)
    objects, where = shown.frame, "in all"

    def draw(_: object) -> tuple[pd.DataFrame, list[Panel]]:
        (rows,) = shown.table.data.source.rows([], axes)
        on_map = shown.frame.assign(x=rows.numbers[0], y=rows.numbers[1])
        return on_map, map_figure.map_panels(shown.table, [on_map], axes)

    with st.container():
        try:
            if not axes:
                raise InputError(
                    "For a map, add two columns of coordinates to your file, such as umap_1 and umap_2, or upload an "
                    ".h5ad file."
                )
            on_map, panels = remembered("map", (shown, axes), "", draw)
        except InputError as error:
            paragraph(error.text, "info")
        else:
            region = remembered("region", (shown.table.data.source, axes), "", lambda _: Region())
            key = f"map-{region.token}"
            drawn = chart(
                key, panels, narrowest=260, context=result.qualifiers, choosable=True, region=region.ranges
            )
            region.ranges = drawn or region.ranges
            where = "in all. Drag across a map to choose a region"
            if region.ranges:
                across, up = (on_map[axis].between(*sorted(region.ranges[axis])).to_numpy() for axis in "xy")
                objects, where = objects[across & up], "in the region"
                st.button("Clear the region", on_click=region.clear)
    _list_objects(result, "map", objects, where)


def _chosen_axes(table: ObjectTable) -> tuple[str, ...]:
    rows, guess = whole_table(table.data.source), map_figure.coordinate_names(table)
    numeric = [name for name in rows.others if rows.table.columns[name].profile(rows.layout.missing).numeric]
    if len(numeric) < 2 or (guess and len(numeric) == 2):
        return guess
    axes = [
        kept_select(label, {name: name or "(choose a column)" for name in (first, *numeric)}, "map")
        for label, first in zip(("Across", "Up"), guess or ("", ""), strict=True)
    ]
    return tuple(axes) if all(axes) else ()


def _list_objects(result: Result, key: str, objects: pd.DataFrame, where: str) -> None:
    """Those that the candidates agree with least come first."""
    by = "mean_agreement" if "mean_agreement" in objects else "agreement"
    listed = objects.sort_values(by, kind="stable")[:MOST_LISTED].dropna(axis=1, how="all")
    some = f"The {MOST_LISTED:,} with the least" if len(objects) > MOST_LISTED else "The least"
    order = f"{some} {by.replace('_', ' ')} come{'' if len(objects) > MOST_LISTED else 's'} first."
    paragraph(f"{counted(len(objects), 'object')} {where}. {order if len(objects) > 1 else ''}")
    if len(objects):
        list_for_download(key, listed, lambda: objects_csv(result, [objects]))


def list_for_download(key: str, listed: pd.DataFrame, export: Callable[[], bytes]) -> None:
    label, name = "Download these objects", "cvicore-objects.csv"
    st.download_button(label, export, name, "text/csv", key=f"objects-{key}", on_click="ignore")
    plain = listed.round(3).set_axis(listed.index.astype(str))
    st.dataframe(plain, row_height=28, height=min(320, 40 + 28 * len(listed)))
