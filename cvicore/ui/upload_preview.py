"""What was read, with a control for every guess."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from cvicore.errors import InputError
from cvicore.reading.formats.separators import SEPARATORS
from cvicore.reading.roles import Roles
from cvicore.reading.table import RawTable
from cvicore.ui.text import bullets
from cvicore.ui.upload_parts import bind, select_or_guess
from cvicore.ui.upload_state import Loader

PREVIEW_ROWS = 5
PREVIEW_COLUMNS = 60


def preview(key: str, loader: Loader) -> None:
    latest, table, key = loader.latest, None, f"{key}-{loader.latest.token}"
    tables = latest.parsed.tables if latest.parsed else ()
    with suppress(InputError):  # Files that cannot be joined are shown one by one.
        table = latest.parsed.table(latest.choices) if latest.parsed else None
    for shown in [table] if table is not None else tables:
        _first_rows(shown)
    if tables:
        _role_controls(key, loader, table, tables)
    _reading_controls(key, loader, tables)
    if latest.rows is not None:
        bullets(latest.rows.notes)


def _first_rows(table: RawTable) -> None:
    columns = list(table.columns.items())[:PREVIEW_COLUMNS]
    cells = pd.DataFrame({name: column.head(PREVIEW_ROWS).text() for name, column in columns})
    st.dataframe(cells, hide_index=True, row_height=28)
    if len(table.columns) > PREVIEW_COLUMNS:
        st.caption(f"The first {PREVIEW_COLUMNS} of {len(table.columns):,} columns.")


def _role_controls(key: str, loader: Loader, table: RawTable | None, tables: tuple[RawTable, ...]) -> None:
    choices, rows = loader.latest.choices, loader.latest.rows
    given = Roles(choices.truth, choices.candidates or (), choices.id, choices.count)
    roles = given if rows is None else rows.roles
    columns = [] if table is None else list(table.columns)

    def column(
        role: str, among: list[str], value: str | None, help: str, change: Callable[[Any], None]
    ) -> None:
        options = {"": f"(no {role})"} | {name: name for name in among}
        select_or_guess(
            f"{key}-{role}", role.title(), options, value or ("" if rows is not None else value), change, help
        )

    with st.container(horizontal=True):
        column(
            "truth",
            columns,
            "" if choices.no_truth else roles.truth,
            "The column with each object's true class.",
            lambda name: loader.choose(truth=name or None, no_truth=name == ""),
        )
        column(
            "id",
            [name for each in tables for name in each.columns],
            roles.id,
            "The column that identifies an object. Files are joined on it, or else by row.",
            lambda name: loader.choose(id=name),
        )
        if loader.need_truth or rows is None:
            column(
                "count",
                columns,
                roles.count,
                "For a table of counts: the column with each row's number of objects.",
                lambda name: loader.choose(count=name),
            )
        _noise_controls(key, loader, roles.candidates)
        st.text_input(
            "Missing labels",
            help="What stands for no label, beside an empty cell. Separate them with commas.",
            **bind(
                f"{key}-missing",
                ", ".join(choices.missing),
                lambda text: loader.choose(missing=tuple(filter(None, map(str.strip, text.split(","))))),
            ),
        )
    st.multiselect(
        "Candidates",
        [name for name in columns if name not in (roles.truth, roles.id, roles.count)],
        placeholder="Choose the clusterings to judge",
        **bind(
            f"{key}-candidates",
            [name for name in roles.candidates if name in columns],
            lambda chosen: loader.choose(candidates=tuple(chosen)),
        ),
    )


def _noise_controls(key: str, loader: Loader, candidates: tuple[str, ...]) -> None:
    choices, every = loader.latest.choices, "Every candidate"
    name = st.selectbox(
        "Noise label in", ["", *candidates], format_func=lambda name: name or every, key=f"{key}-noise-in"
    )

    def change(text: str) -> None:
        if name:
            loader.choose(noise_for=tuple((dict(choices.noise_for) | {name: text.strip()}).items()))
        else:
            loader.choose(noise=text.strip() or None, noise_for=())

    st.text_input(
        "Noise label",
        help="The label with which a candidate leaves an object unassigned. Empty for none.",
        **bind(f"{key}-noise-{name}", choices.noise_in(name) or "", change),
    )


def _reading_controls(key: str, loader: Loader, tables: tuple[RawTable, ...]) -> None:
    def control(name: str, options: dict[Any, str]) -> None:
        found = {getattr(table, name) for table in tables}
        value = found.pop() if len(found) == 1 else loader.latest.reading.get(name)
        select_or_guess(
            f"{key}-{name}", name.title(), options, value, lambda value: loader.read_as(**{name: value})
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        control("header", {True: "First row", False: "None"})
        if sheets := {sheet: sheet for table in tables for sheet in table.sheets}:
            control("sheet", sheets)
        if not tables or not all(table.sheets for table in tables):
            control("separator", {character: name.title() for name, character in SEPARATORS.items()})
        st.button("Undo my corrections", key=f"{key}-guess", on_click=loader.guess_again)
