"""The Study page's data: files or an example, how their names are taken apart, and a control for every guess."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cvicore.formatting import counted, listed
from cvicore.reading.formats.separators import SEPARATORS
from cvicore.reading.options import quoted
from cvicore.reading.studies.loading import Material
from cvicore.resources import STUDY_EXAMPLES
from cvicore.ui.study.state import Setup, StudyLoader, example
from cvicore.ui.text import literal, paragraph
from cvicore.ui.upload_parts import DROP_STYLE, ask, bind, drop_box, select_or_guess

_PREVIEWED = 500
_NONE = ""


def choose_study() -> StudyLoader:
    if "data-study" not in st.session_state:
        st.session_state["data-study"] = StudyLoader()
    loader: StudyLoader = st.session_state["data-study"]
    _follow_link(loader)
    setup = loader.setup
    st.html(DROP_STYLE)
    with st.container(gap="xsmall"):
        _sources(loader)
        left, right = st.columns([1, 2], vertical_alignment="bottom")
        left.text_input(
            "Pattern of the columns' names",
            placeholder="Such as {method}_k{setting}_s{run}",
            help="Write a name with {method}, {setting} and {run} in place of its parts. Any may be left out. "
            "With no pattern, each column is a method.",
            **bind(
                f"study-{setup.token}-pattern",
                setup.pattern or "",
                lambda text: loader.change(pattern=text.strip()),
            ),
        )
        with right:
            paragraph(_summary(setup), "quiet")
        with st.container(gap="xsmall"):
            if loader.link_was_empty:
                paragraph(
                    "A link holds no data. Upload your files here, or open them on Compare again.", "info"
                )
            if setup.error:
                paragraph(setup.error, "error")
        with st.expander("Check or correct what was read"):
            if setup.material:
                _names(setup.material)
            _controls(loader, setup)
            if setup.example is None:
                _own_files(loader, setup)
    return loader


def ask_doubts(loader: StudyLoader, material: Material) -> None:
    for text, (doubt, titles) in material.doubts.items():
        ask(f"study-{loader.setup.token}", text, doubt, partial(loader.settle, doubt, titles))


def _follow_link(loader: StudyLoader) -> None:
    """Open what the URL newly names, and keep it true to what is shown."""
    linked, pattern = st.query_params.get("example"), st.query_params.pop("pattern", None)
    wanted = st.query_params.pop("data", None) == "compare"
    compared = getattr(st.session_state.get("data-compare"), "shown", None)
    if wanted and compared:
        loader.take_over(compared, pattern)
    elif linked in STUDY_EXAMPLES and linked not in (loader.linked_example, loader.setup.example):
        loader.show(example(linked))
    if pattern is not None and not wanted:
        loader.change(pattern=pattern)
    if loader.setup.example in (None, next(iter(STUDY_EXAMPLES))):
        st.query_params.pop("example", None)
    else:
        st.query_params["example"] = str(loader.setup.example)
    loader.linked_example = st.query_params.get("example")
    loader.link_was_empty |= wanted and not compared


def _sources(loader: StudyLoader) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(width=330):
            drop_box(
                "study-files",
                "Upload your runs, in one file or several",
                loader.uploads,
                loader.open,
                "collapsed",
            )
        for slug, each in STUDY_EXAMPLES.items():
            st.button(f"Example: {each.title.lower()}", on_click=lambda slug=slug: loader.show(example(slug)))
        if earlier := loader.earlier:
            label = literal(f"Back to {quoted((file.name for file in earlier.files), 2)}")
            st.button(label, key="literal-study-earlier", on_click=loader.show, args=(earlier,))


def _summary(setup: Setup) -> str:
    files = f"Your data, {quoted((file.name for file in setup.files), 3)}."
    whose = f"Example data. {STUDY_EXAMPLES[setup.example].description}" if setup.example else files
    if setup.material is None:
        return whose
    first = setup.material.datasets[0]
    name, place = max(first.places.items(), key=lambda item: sum(map(bool, item[1])))
    parts = listed([f"{field} {value}" for field, value in place._asdict().items() if value])
    truth = f"The truth is {quoted(first.truths)}." if first.truths else "There is no truth."
    return f"{whose} “{name}” is read as {parts}. {truth}"


def _names(material: Material) -> None:
    places = {name: place for runs in material.datasets for name, place in runs.places.items()}
    rows = [(name, *place) for name, place in list(places.items())[:_PREVIEWED]]
    st.dataframe(
        pd.DataFrame(rows, columns=["Name", "Method", "Setting", "Run"]),
        hide_index=True,
        row_height=28,
        height=min(210, 40 + 28 * len(rows)),
    )
    some = f" The first {_PREVIEWED} are shown." * (len(places) > _PREVIEWED)
    paragraph(
        f"{counted(len(places), 'name')} in {quoted(runs.name for runs in material.datasets)}.{some}", "quiet"
    )


def _controls(loader: StudyLoader, setup: Setup) -> None:
    key, choices = f"study-{setup.token}", setup.choices
    runs = {name for each in setup.material.datasets for name in each.places} if setup.material else set()
    # Among hundreds of runs, the few other columns are the likely choices.
    columns = sorted(setup.columns, key=runs.__contains__)
    found = {tuple(each.truths) for each in setup.material.datasets} if setup.material else set()
    truths = next(iter(found)) if len(found) == 1 else (*filter(None, [choices.truth]), *setup.more_truths)

    def select(label: str, options: dict[Any, str], value: Any, change: Any, help: str | None = None) -> None:
        select_or_guess(f"{key}-{label}", label, options, value, change, help)

    def texts(label: str, value: str, change: Any, help: str) -> None:
        st.text_input(label, help=help, **bind(f"{key}-{label}", value, change))

    def read_as(name: str, value: Any) -> None:
        loader.change(reading={**setup.reading, name: value})

    named = {name: name for name in columns}
    with st.container(horizontal=True):
        st.multiselect(
            "Truth",
            list(dict.fromkeys([*truths, *columns])),
            placeholder="No truth" if found == {()} else "Automatic",
            help="One column, or several levels of annotation. The first decides.",
            **bind(
                f"{key}-truth",
                list(truths),
                lambda chosen: loader.choose(chosen[1:], truth=next(iter(chosen), None), no_truth=not chosen),
            ),
        )
        select(
            "By",
            {_NONE: "(do not split)"} | named,
            setup.by or _NONE,
            lambda name: loader.change(by=name or None),
            "A column, such as the sample or donor, that splits the rows into data sets.",
        )
        select("Id", {_NONE: "(no id)"} | named, choices.id, lambda name: loader.choose(id=name))
    with st.container(horizontal=True):
        texts(
            "Candidates",
            ", ".join(choices.candidates or ()),
            lambda text: loader.choose(candidates=_split(text) or None),
            "The columns to score, with commas between. * stands for any text. Empty for all that look like runs.",
        )
        texts(
            "Noise label",
            choices.noise or "",
            lambda text: loader.choose(noise=text.strip() or None),
            "The label with which a run leaves an object unassigned. Empty for none.",
        )
        texts(
            "Missing labels",
            ", ".join(choices.missing),
            lambda text: loader.choose(missing=_split(text)),
            "What stands for no label, beside an empty cell. Separate them with commas.",
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        select(
            "Header",
            {True: "First row", False: "None"},
            setup.reading.get("header"),
            partial(read_as, "header"),
        )
        separators = {character: name.title() for name, character in SEPARATORS.items()}
        select("Separator", separators, setup.reading.get("separator"), partial(read_as, "separator"))
        tables = (table for source in (setup.sources or {}).values() for table in source.parsed.tables)
        if sheets := {sheet: sheet for table in tables for sheet in table.sheets}:
            select("Sheet", sheets, setup.reading.get("sheet"), partial(read_as, "sheet"))
        st.button("Undo my corrections", on_click=loader.guess_again)


def _split(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _own_files(loader: StudyLoader, setup: Setup) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for position, file in enumerate(setup.files if setup.files[1:] else ()):
            others = tuple(each for each in setup.files if each is not file)
            label, key = (
                literal(f"Remove {quoted([file.name])}"),
                f"literal-study-remove-{setup.token}-{position}",
            )
            st.button(label, key=key, on_click=loader.keep, args=(others,))
    drop_box("study-more", "Add files to these", loader.uploads, loader.add, "visible")
