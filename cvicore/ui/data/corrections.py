"""The parts of a layout other than the columns' roles: names of runs, special labels, and how a file is parsed."""

from typing import Any

import pandas as pd
import streamlit as st

from cvicore.formatting import counted
from cvicore.reading.formats.separators import SEPARATORS
from cvicore.reading.layout import FileFormat, Layout
from cvicore.reading.options import Purpose
from cvicore.reading.reader import notes_of
from cvicore.ui.data.loaded import LoadedFiles
from cvicore.ui.data.state import visitor_data
from cvicore.ui.data.widgets import bind, select_or_default
from cvicore.ui.text import bullets, paragraph

_PREVIEW_NAMES = 500
_LINES = {
    "objects": "One object",
    "clusters": "A cluster's members",
    "named-clusters": "A cluster's name and members",
}


def _latest(loaded: LoadedFiles) -> LoadedFiles:
    """Two controls can change in one go, so each builds on the other's change."""
    latest = visitor_data().latest
    return latest if latest and latest.files == loaded.files else loaded


def _change(loaded: LoadedFiles, **changes: Any) -> None:
    visitor_data().show(_latest(loaded).changed(**changes))


def pattern_control(loaded: LoadedFiles) -> None:
    st.text_input(
        "Pattern of the columns' names",
        placeholder="Automatic, or such as {method}_k{setting}_s{run}",
        help="Write a name with {method}, {setting} and {run} in place of its parts. Any may be left out. "
        "With no pattern, a number after seed, s, rep or run is the seed, and one other number is the setting. "
        "{method} alone makes each column a method.",
        width=360,
        **bind(
            f"{loaded.parsed.token}-pattern",
            next(iter(loaded.options.patterns), ""),
            lambda text: visitor_data().show(_latest(loaded).with_pattern(text.strip())),
        ),
    )


def correction_controls(loaded: LoadedFiles, purpose: Purpose) -> None:
    reading = loaded.reading(purpose)
    if reading.proposal:
        if purpose == "study":
            _run_names(reading.proposal.layout)
        with st.container(horizontal=True):
            _label_controls(loaded, purpose, reading.proposal.layout)
    _parsing_controls(loaded, purpose)
    bullets(notes_of(reading.datasets))


def _run_names(layout: Layout) -> None:
    if not any(place.setting or place.run for place in layout.runs.values()):
        return
    rows = [(name, *place) for name, place in list(layout.runs.items())[:_PREVIEW_NAMES]]
    frame = pd.DataFrame(rows, columns=["Name", "Method", "Setting", "Seed"])
    st.dataframe(frame, hide_index=True, row_height=28, height=min(210, 40 + 28 * len(rows)))
    if len(layout.runs) > _PREVIEW_NAMES:
        paragraph(f"The first {_PREVIEW_NAMES} of {counted(len(layout.runs), 'name')}.", "quiet")


def _label_controls(loaded: LoadedFiles, purpose: Purpose, layout: Layout) -> None:
    key, first = f"{loaded.parsed.token}-{purpose}", loaded.reading(purpose).first
    _true_runs_control(loaded, purpose)
    _noise_controls(loaded, purpose, layout)
    st.text_input(
        "Missing labels",
        help="What stands for no label, beside an empty cell. Separate them with commas.",
        **bind(
            f"{key}-missing",
            ", ".join(
                dict.fromkeys(
                    [*layout.missing, *(label for own in layout.missing_for.values() for label in own)]
                )
            ),
            lambda text: visitor_data().show(_latest(loaded).with_missing(_split(text))),
        ),
    )
    may_overlap = any(
        column.role == "truth" and column.kind in ("sets", "memberships")
        for table in layout.tables
        for column in table.columns.values()
    )
    if layout.blank_truth or may_overlap or (first and first.labelled_objects() < first.accounts.read):
        select_or_default(
            f"{key}-blank-truth",
            "A blank truth means",
            {
                "unknown": "Not known: left out",
                "alone": "In no class" if may_overlap else "No duplicate: alone",
            },
            layout.blank_truth,
            lambda meaning: visitor_data().show(_latest(loaded).with_settings(blank_truth=meaning)),
        )
    if purpose == "study" and (
        layout.shared_objects is not None or len(loaded.reading(purpose).datasets) > 1
    ):
        select_or_default(
            f"{key}-shared-objects",
            "The data sets hold",
            {True: "The same objects", False: "Different objects"},
            layout.shared_objects,
            lambda are_shared: visitor_data().show(_latest(loaded).with_settings(shared_objects=are_shared)),
        )


def _true_runs_control(loaded: LoadedFiles, purpose: Purpose) -> None:
    """In a long table, the truth may be one of the runs."""
    proposal = loaded.reading(purpose).proposal
    assert proposal
    chosen = list(proposal.layout.true_runs or ())
    methods = [name for source in proposal.sources for name in source.methods()]
    if not methods:
        return

    def change(names: list[str]) -> None:
        visitor_data().show(_latest(loaded).with_settings(true_runs=tuple(names)))

    st.multiselect(
        "Runs that hold a truth",
        dict.fromkeys([*methods, *chosen]),
        placeholder="None",
        select_all=False,
        **bind(f"{loaded.parsed.token}-{purpose}-true-runs", chosen, change),
    )


def _noise_controls(loaded: LoadedFiles, purpose: Purpose, layout: Layout) -> None:
    key = f"{loaded.parsed.token}-{purpose}"
    datasets = loaded.reading(purpose).datasets
    methods = dict.fromkeys(run.method for dataset in datasets for run in dataset.runs.values())
    method = st.selectbox(
        "Noise label in",
        ["", *methods],
        format_func=lambda name: name or "Every candidate",
        key=f"{key}-noise-in",
    )

    def change(text: str) -> None:
        if method:
            _change(loaded, noise_for={**loaded.options.noise_for, method: text.strip()})
        else:
            _change(loaded, noise=text.strip(), noise_for={})

    st.text_input(
        "Noise label",
        help="The label with which a candidate leaves an object unassigned. Empty for none.",
        **bind(f"{key}-noise-{method}", layout.noise_for.get(method, layout.noise), change),
    )


def _parsing_controls(loaded: LoadedFiles, purpose: Purpose) -> None:
    key, titles, tables = loaded.parsed.token, loaded.parsed.titles, loaded.parsed.tables

    def control(name: str, label: str, choices: dict[Any, str]) -> None:
        formats = [
            tables[title].format if tables else loaded.stated_formats().get(title, FileFormat())
            for title in titles
        ]
        values = {getattr(format, name) for format in formats}
        select_or_default(
            f"{key}-{name}",
            label,
            choices,
            values.pop() if len(values) == 1 else None,
            lambda value: visitor_data().show(loaded.reparsed(titles, {name: value})),
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(titles) > 1:
            _files_control(loaded, purpose)
            names = {title: file.name for title, file in zip(titles, loaded.files, strict=True)}
            one = st.selectbox(
                "In file", names, None, names.__getitem__, placeholder="Every file", key=f"{key}-file"
            )
            titles = [one] if one else titles
        control("header", "Header", {True: "First row", False: "None"})
        sheets = [tables[title].sheets for title in titles if tables]
        if any(sheets):
            control("sheet", "Sheet", {sheet: sheet for own in sheets for sheet in own})
        if not sheets or not all(sheets):
            control(
                "separator", "Separator", {character: name.title() for name, character in SEPARATORS.items()}
            )
            control("rows", "Each line is", _LINES)
        st.button(
            "Undo my corrections", key=f"{key}-undo", on_click=visitor_data().undo_corrections, args=(loaded,)
        )


def _files_control(loaded: LoadedFiles, purpose: Purpose) -> None:
    proposal = loaded.reading(purpose).proposal
    if purpose == "study":
        select_or_default(
            f"{loaded.parsed.token}-join",
            "The files are",
            {True: "One data set", False: "Several"},
            proposal.layout.join if proposal else loaded.options.join,
            lambda join: _change(loaded, join=join, layout=None),
        )


def _split(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
