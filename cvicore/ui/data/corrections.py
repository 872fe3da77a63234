"""What was read, with a control for every guess."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings.dataset import Dataset
from cvicore.reading.formats.separators import SEPARATORS
from cvicore.reading.reader import Purpose, notes_of
from cvicore.reading.roles import Roles
from cvicore.reading.table import RawTable
from cvicore.reading.versions import Versions
from cvicore.ui.data.state import LoadedFiles, visitor_data
from cvicore.ui.data.widgets import bind, select_or_guess
from cvicore.ui.text import bullets, paragraph

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_NAMES = 5, 60, 500


def _change(loaded: LoadedFiles, **changes: Any) -> None:
    """Two controls can change in one go, so each builds on the other's change."""
    visitor = visitor_data()
    latest = visitor.latest
    visitor.show((latest if latest and latest.files == loaded.files else loaded).changed(**changes))


def pattern_control(loaded: LoadedFiles) -> None:
    st.text_input(
        "Pattern of the columns' names",
        placeholder="Automatic, or such as {method}_k{setting}_s{run}",
        help="Write a name with {method}, {setting} and {run} in place of its parts. Any may be left out. "
        "With no pattern, cvicore reads the names itself. {method} alone makes each column a method.",
        width=360,
        **bind(
            f"{loaded.parsed.token}-pattern",
            loaded.reading("study").options.pattern or "",
            lambda text: _change(loaded, pattern=text.strip()),
        ),
    )


def correction_controls(loaded: LoadedFiles, purpose: Purpose) -> None:
    reading, tables = loaded.reading(purpose), loaded.parsed.tables
    table = None if reading.first is None else reading.first.table
    if table is None and tables:
        with suppress(InputError):  # Files that cannot be joined are shown one by one.
            table = next(iter(loaded.parsed.sources(purpose).values())).shaped(loaded.options)[""]
    if tables:
        _role_controls(loaded, purpose, [] if table is None else list(table.columns))
    if purpose == "study" and reading.datasets:
        _run_names(reading.datasets)
    else:
        for shown in tables if table is None else [table]:
            _first_rows(shown)
    _parsing_controls(loaded)
    bullets(notes_of(reading.datasets))


def _first_rows(table: RawTable) -> None:
    columns = list(table.columns.items())[:_PREVIEW_COLUMNS]
    cells = pd.DataFrame(
        {name: column.sample(np.arange(min(len(column), _PREVIEW_ROWS))).text() for name, column in columns}
    )
    st.dataframe(cells, hide_index=True, row_height=28)
    if len(table.columns) > _PREVIEW_COLUMNS:
        st.caption(f"The first {_PREVIEW_COLUMNS} of {len(table.columns):,} columns.")


def _run_names(datasets: Sequence[Dataset]) -> None:
    runs = {name: place for dataset in datasets for name, place in dataset.runs.items()}
    rows = [(name, *place) for name, place in list(runs.items())[:_PREVIEW_NAMES]]
    frame = pd.DataFrame(rows, columns=["Name", "Method", "Setting", "Run"])
    st.dataframe(frame, hide_index=True, row_height=28, height=min(210, 40 + 28 * len(rows)))
    some = f" The first {_PREVIEW_NAMES} are shown." if len(runs) > _PREVIEW_NAMES else ""
    paragraph(
        f"{counted(len(runs), 'name')} in {quoted(dataset.name for dataset in datasets)}.{some}", "quiet"
    )


def _role_controls(loaded: LoadedFiles, purpose: Purpose, columns: list[str]) -> None:
    options, first, key = loaded.options, loaded.reading(purpose).first, f"{loaded.parsed.token}-{purpose}"
    given = Roles(
        options.truth, options.candidates or (), options.id, options.count, more_truths=options.more_truths
    )
    roles = given if first is None else first.roles
    in_files = [name for table in loaded.parsed.tables for name in table.columns]
    if purpose == "study":
        with suppress(InputError):
            # Among hundreds of runs, the few other columns are the likely choices.
            columns = sorted(loaded.columns(purpose), key=set(roles.candidates).__contains__)

    def column(
        role: str, among: list[str], value: str | None, help: str, change: Callable[[Any], None]
    ) -> None:
        choices = {"": f"(no {role})"} | {name: name for name in among}
        shown = value if first is None else value or ""
        select_or_guess(f"{key}-{role}", role.title(), choices, shown, change, help)

    with st.container(horizontal=True):
        if purpose == "study":
            _study_controls(loaded, roles, columns)
        elif purpose == "diff":
            _version_controls(loaded, first if isinstance(first, Versions) else None)
        else:
            column(
                "truth",
                columns,
                "" if options.no_truth else roles.truth,
                "The column with each object's true class.",
                lambda name: _change(loaded, truth=name or None, no_truth=name == ""),
            )
        column(
            "id",
            in_files,
            roles.id,
            "The column that identifies an object. Files are joined on it, or else by row.",
            lambda name: _change(loaded, id=name),
        )
        if purpose == "compare" or roles.count or (first is None and purpose != "diff"):
            column(
                "count",
                columns,
                roles.count,
                "For a table of counts: the column with each row's number of objects.",
                lambda name: _change(loaded, count=name),
            )
        if purpose in ("compare", "study") and len(loaded.reading(purpose).datasets) < 2:
            column(
                "groups",
                columns,
                roles.groups or options.groups,
                "A column of donors, samples or recordings. The verdict then says whether it holds for new ones.",
                lambda name: _change(loaded, groups=name),
            )
    if purpose != "diff":
        _candidate_control(loaded, purpose, roles, columns)
    with st.container(horizontal=True):
        _noise_controls(loaded, purpose)
        st.text_input(
            "Missing labels",
            help="What stands for no label, beside an empty cell. Separate them with commas.",
            **bind(
                f"{key}-missing",
                ", ".join(options.missing_labels),
                lambda text: _change(loaded, missing=_split(text)),
            ),
        )
        if options.overlapping is not None or first is None or first.overlapping:
            select_or_guess(
                f"{key}-overlapping",
                "Clusters overlap",
                {True: "Yes", False: "No"},
                options.overlapping,
                lambda answer: _change(loaded, overlapping=answer),
                "Whether repeated ids, cells such as 0;1 and columns of 0 and 1 put an object in several clusters.",
            )
        if options.blank_truth or (first and first.labelled_objects() < first.accounts.read):
            select_or_guess(
                f"{key}-blank-truth",
                "A blank truth means",
                {"unknown": "Not known: left out", "alone": "No duplicate: alone"},
                options.blank_truth,
                lambda meaning: _change(loaded, blank_truth=meaning),
            )


def _candidate_control(loaded: LoadedFiles, purpose: Purpose, roles: Roles, columns: list[str]) -> None:
    options, key = loaded.reading(purpose).options, f"{loaded.parsed.token}-{purpose}"
    if purpose == "study":
        st.text_input(
            "Candidates",
            help="The columns to score, with commas between. * stands for any text. Empty for all that look like runs.",
            **bind(
                f"{key}-candidates",
                ", ".join(options.candidates or ()),
                lambda text: _change(loaded, candidates=_split(text) or None),
            ),
        )
        return
    st.multiselect(
        "Candidates",
        [name for name in columns if name not in (roles.truth, roles.id, roles.count)],
        placeholder="Choose the clusterings to judge",
        **bind(
            f"{key}-candidates",
            [name for name in roles.candidates if name in columns],
            lambda chosen: _change(loaded, candidates=tuple(chosen)),
        ),
    )


def _study_controls(loaded: LoadedFiles, roles: Roles, columns: list[str]) -> None:
    key, guessed = loaded.parsed.token, {dataset.truths for dataset in loaded.reading("study").datasets}
    truths = roles.truths if len(guessed) == 1 else loaded.options.truths

    def change_truths(chosen: list[str]) -> None:
        _change(loaded, truth=next(iter(chosen), None), more_truths=tuple(chosen[1:]), no_truth=not chosen)

    st.multiselect(
        "Truth",
        list(dict.fromkeys([*truths, *columns])),
        placeholder="No truth" if guessed == {()} else "Automatic",
        help="One column, or several levels of annotation. The first decides.",
        select_all=False,
        **bind(f"{key}-truths", list(truths), change_truths),
    )
    select_or_guess(
        f"{key}-by",
        "By",
        {"": "(do not split)"} | {name: name for name in columns},
        roles.by or loaded.options.by or "",
        lambda name: _change(loaded, by=name),
        "A column, such as the sample or donor, that splits the rows into data sets.",
    )


def _version_controls(loaded: LoadedFiles, versions: Versions | None) -> None:
    """In the order of the files, whichever a visitor has made the old one."""
    (source,), swapped = loaded.parsed.sources("diff").values(), loaded.options.swapped
    tables, chosen = (source.tables * 2)[:2], list(loaded.options.versions * 2)[:2]
    if versions:
        chosen = [side[title] for side, title in zip(versions.sides, versions.runs, strict=True)]
        chosen = chosen[::-1] if swapped else chosen
    chosen = chosen or [list(table.columns)[-1] for table in tables]

    def change(position: int, name: str | None) -> None:
        _change(loaded, versions=(*chosen[:position], name, *chosen[position + 1 :]) if name else ())

    for position in (1, 0) if swapped else (0, 1):
        select_or_guess(
            f"{loaded.parsed.token}-version-{position}",
            "Old clusters" if position == swapped else "New clusters",
            {name: name for name in tables[position].columns},
            chosen[position] if versions or loaded.options.versions else None,
            partial(change, position),
        )


def _noise_controls(loaded: LoadedFiles, purpose: Purpose) -> None:
    options, key = loaded.options, f"{loaded.parsed.token}-{purpose}"
    in_effect = dict(loaded.reading(purpose).options.noise_for)
    methods = dict.fromkeys(
        run.method for dataset in loaded.reading(purpose).datasets for run in dataset.runs.values()
    )
    method = st.selectbox(
        "Noise label in",
        ["", *methods],
        format_func=lambda name: name or "Every candidate",
        key=f"{key}-noise-in",
    )

    def change(text: str) -> None:
        if method:
            _change(loaded, noise_for=tuple((dict(options.noise_for) | {method: text.strip()}).items()))
        else:
            _change(loaded, noise=text.strip() or None, noise_for=())

    st.text_input(
        "Noise label",
        help="The label with which a candidate leaves an object unassigned. Empty for none.",
        **bind(f"{key}-noise-{method}", in_effect.get(method, options.noise or ""), change),
    )


def _parsing_controls(loaded: LoadedFiles) -> None:
    key, files = loaded.parsed.token, [file.name for file in loaded.files]

    def control(name: str, choices: dict[Any, str]) -> None:
        values = {getattr(table, name) for table in tables}
        values = values or {loaded.parsed.parsing.get(file, {}).get(name) for file in files}
        select_or_guess(
            f"{key}-{name}",
            name.title(),
            choices,
            values.pop() if len(values) == 1 else None,
            lambda value: visitor_data().show(loaded.reparsed(files, {name: value})),
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(files) > 1:
            one = st.selectbox("In file", files, index=None, placeholder="Every file", key="parsing-file")
            files = [one] if one else files
        tables = [table for table in loaded.parsed.tables if table.name in files]
        control("header", {True: "First row", False: "None"})
        sheets = {sheet: sheet for table in tables for sheet in table.sheets}
        if sheets:
            control("sheet", sheets)
        if not tables or not all(table.sheets for table in tables):
            control("separator", {character: name.title() for name, character in SEPARATORS.items()})
        st.button(
            "Undo my corrections",
            key=f"{key}-guess",
            on_click=lambda: visitor_data().show(loaded.uncorrected()),
        )


def _split(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
