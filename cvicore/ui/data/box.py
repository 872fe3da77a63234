"""Where a page gets its data: files, pasted text, a saved result or an example."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from cvicore.formatting import counted, quoted
from cvicore.messages import Message
from cvicore.reading.applying.versions import Versions
from cvicore.reading.formats.files import Upload
from cvicore.reading.options import Purpose
from cvicore.reading.reader import doubts_of
from cvicore.reports.change_sections import versions_line
from cvicore.reports.document import reading_line
from cvicore.resources import EXAMPLES
from cvicore.ui.data.corrections import correction_controls, pattern_control
from cvicore.ui.data.loaded import OTHER_VERSION, LoadedFiles, example
from cvicore.ui.data.role_table import role_table
from cvicore.ui.data.state import VisitorData, visitor_data
from cvicore.ui.data.widgets import DROP_STYLE, ask, drop_box
from cvicore.ui.links import link
from cvicore.ui.text import IN_THE_TABLE, PAGE_WORDS, bullets, literal, paragraph

UPLOADED = "uploaded"
"""In the URL while the visitor's own files are shown, so that a reload can tell that they are gone."""
_OFFERED: dict[Purpose, tuple[str, ...]] = {
    "compare": ("digits", "skewed", "map", "overlapping", "soft", "annotators"),
    "study": ("benchmark", "seeds"),
    "estimate": ("digits", "skewed"),
    "diff": ("versions",),
}


def choose_data(purpose: Purpose) -> LoadedFiles | None:
    """Draw the controls and return the files on show: the same object until something changes.

    A failed upload or choice shows its message, and the last files that worked on this page are still returned.
    While the layout has to be confirmed, none are.
    """
    visitor, latest, shown = visitor_data(), *current_data(purpose)
    st.html(DROP_STYLE)
    with st.container(gap="xsmall"):
        _sources(visitor, purpose, latest)
        with st.container(gap="xsmall"):
            if latest and purpose == "diff" and latest.awaits_a_version:
                _ask_for_other_version(latest)
            elif latest:
                _status(visitor, purpose, latest, shown)
            elif UPLOADED in st.query_params:
                paragraph(
                    "Your upload is gone. cvicore stores no files, so a reload, a new tab or a link starts without "
                    "them. Upload them again, or choose an example.",
                    "warning",
                )
        if latest and latest.reading(purpose).needed:
            _ask_for_layout(visitor, purpose, latest)
        elif latest and not latest.parsed.saved:
            _reading_and_corrections(visitor, purpose, latest)
    return shown


def _ask_for_layout(visitor: VisitorData, purpose: Purpose, latest: LoadedFiles) -> None:
    needed = latest.reading(purpose).needed
    assert needed
    with st.container(key="doubt-layout", gap="xsmall"):
        paragraph("Is this how to read it? Check the roles, then confirm.", "lead")
        # That the roles can be changed needs no saying, with their table right below.
        bullets(each.text if IN_THE_TABLE in each.worded(PAGE_WORDS) else each for each in needed.questions)
    with st.container(key="corrections", border=True):
        _controls(visitor, purpose, latest)


def _controls(visitor: VisitorData, purpose: Purpose, latest: LoadedFiles) -> None:
    role_table(latest, purpose)
    correction_controls(latest, purpose)
    if latest.example is None:
        _own_files(visitor, purpose, latest)


def _reading_and_corrections(visitor: VisitorData, purpose: Purpose, latest: LoadedFiles) -> None:
    """The line is a button, since an expander shuts whenever its label changes."""
    datasets, is_open = latest.reading(purpose).datasets, visitor.is_correcting
    line = ""
    if datasets:
        line = literal(
            versions_line(datasets[0]) if isinstance(datasets[0], Versions) else reading_line(datasets)
        )
    st.button(
        f"{line} **Check or correct what was read**",
        key="literal-reading",
        icon=":material/expand_less:" if is_open else ":material/edit:",
        width="stretch",
        on_click=setattr,
        args=(visitor, "is_correcting", not is_open),
    )
    with st.container(key="corrections" if is_open else "corrections-shut", border=True):
        if is_open:
            _controls(visitor, purpose, latest)


def current_data(purpose: Purpose) -> tuple[LoadedFiles | None, LoadedFiles | None]:
    """The latest files, and those on show. It opens an example that the URL newly names, and keeps the URL true."""
    visitor, linked = visitor_data(), st.query_params.get("example")
    showing = visitor.latest.example if visitor.latest else None
    if (
        linked in EXAMPLES
        and linked not in (visitor.linked_example, showing)
        and example(linked).suits(purpose)
    ):
        visitor.show(example(linked))
    latest, default = visitor.latest, None if purpose == "estimate" else _OFFERED[purpose][0]
    if latest is None and UPLOADED in st.query_params:
        return None, None
    if latest is None or not latest.suits(purpose):
        latest = example(default) if default else None
    shown = visitor.on_show(latest, purpose) if latest else None
    named = shown or latest
    slug = named.example if named and (linked or named.example != default) else None
    for key, value in (("example", slug), (UPLOADED, "1" if named and not named.example else None)):
        if value is None:
            st.query_params.pop(key, None)
        elif st.query_params.get(key) != value:
            st.query_params[key] = value
    visitor.linked_example = slug
    return latest, shown


def _sources(visitor: VisitorData, purpose: Purpose, latest: LoadedFiles | None) -> None:
    if purpose == "diff":
        _version_boxes(visitor, latest)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if purpose != "diff":
            with st.container(width=360):
                label = "Upload your labels, in one file or several, or a saved result"
                drop_box("files", label, visitor.uploads, visitor.open, "collapsed")
        with (
            st.popover("Paste", key="paste-box", on_change="rerun"),
            st.form("paste", border=False, width=420),
        ):
            st.text_area(
                "Paste a table, with one row for each object",
                key="pasted",
                height=180,
                placeholder="old,new\na,0\na,0\nb,1"
                if purpose == "diff"
                else "truth,kmeans\ncat,0\ncat,0\ndog,1",
            )
            st.form_submit_button("Read this text", on_click=_read_pasted, args=(visitor,))
        for position, slug in enumerate(_OFFERED[purpose]):
            label = f"{'' if position and len(_OFFERED[purpose]) > 2 else 'Example: '}{EXAMPLES[slug].title.lower()}"
            st.button(label, key=f"example-{slug}", on_click=lambda slug=slug: visitor.show(example(slug)))
        own, earlier = visitor.own, visitor.earlier
        if own and latest and latest.example is None and latest.files != own.files:
            own, earlier = None, own  # These are about to take its place.
        if own and (latest is None or latest.files != own.files):
            st.button("Back to your data", key="back-to-own", on_click=visitor.show, args=(own,))
        elif earlier:
            label = literal(f"Back to {quoted((file.name for file in earlier.files), 2)}")
            st.button(label, key="literal-earlier", on_click=visitor.show, args=(earlier,))


def _version_boxes(visitor: VisitorData, latest: LoadedFiles | None) -> None:
    files = visitor.version_boxes()
    with st.container(horizontal=True, gap="small"):
        for version in OTHER_VERSION:
            with st.container(width=360, gap="xxsmall"):
                label = f"{version.title()} version"
                paragraph(f"{label}: “{files[version].name}”" if version in files else label, "lead")
                drop_box(version, label, visitor.uploads, partial(visitor.open_as, version), "collapsed")
    versions = latest.reading("diff").first if latest else None
    if (
        isinstance(versions, Versions)
        and versions.history
        and "old" in files
        and files["old"].version == "new"
    ):
        paragraph(
            f"“{files['old'].name}” is a file of stable ids, which is always the old version. So the two files have "
            "changed places.",
            "warning",
        )


def _ask_for_other_version(latest: LoadedFiles) -> None:
    (filled,) = latest.files_by_version()
    text = f"Now add the {OTHER_VERSION[filled]} version."
    if latest.reading("diff").needed:
        text += " If this one file holds both, confirm its columns below instead."
    paragraph(text, "info")


def _read_pasted(visitor: VisitorData) -> None:
    visitor.open((Upload("pasted text", st.session_state["pasted"].encode()),))
    st.session_state["paste-box"] = False  # It would cover the verdict, or the reason why there is none.


def _status(visitor: VisitorData, purpose: Purpose, latest: LoadedFiles, shown: LoadedFiles | None) -> None:
    error = latest.reading(purpose).error
    if error:
        paragraph(error, "error")
    if purpose in ("compare", "estimate") and latest.example is None and _holds_data_sets(latest, purpose):
        link("study", "These look like several data sets: open them as a study →")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if purpose == "study" and latest.parsed.tables:
            pattern_control(latest)
        if latest.reading(purpose).needed:
            paragraph(f"Your data, {_file_names(latest)}.", "quiet")
        elif shown is None:
            paragraph(f"Your data, {_file_names(latest)}, cannot be read on this page.", "quiet")
        elif error:
            paragraph(f"The results have not changed. {_summary(shown, purpose)}", "quiet")
            st.button("Dismiss", key="dismiss", on_click=visitor.dismiss_failure, args=(shown,))
        else:
            paragraph(_summary(shown, purpose), "quiet")


def _holds_data_sets(loaded: LoadedFiles, purpose: Purpose) -> bool:
    """Reading it as a study takes time, which a single table that works here is spared."""
    if len(loaded.files) == 1 and loaded.reading(purpose).datasets:
        return False
    proposal = loaded.reading("study").proposal
    if proposal is None:
        return False
    return not proposal.layout.join or any(table.having("dataset") for table in proposal.layout.tables)


def _file_names(loaded: LoadedFiles) -> str:
    return quoted((file.name for file in loaded.files), 3)


def _summary(loaded: LoadedFiles, purpose: Purpose) -> str:
    reading = loaded.reading(purpose)
    if reading.first is None:
        said = loaded.parsed.saved.words.reading if loaded.parsed.saved else ""
        text = "a saved result. It holds no labels, so it cannot be judged anew."
        return f"Your data, {_file_names(loaded)}: {text} {said}"
    if loaded.example:
        return f"Example data. {EXAMPLES[loaded.example].description}"
    several = len(reading.datasets) > 1
    size = counted(len(reading.datasets), "data set") if several else counted(len(reading.first), "row")
    return f"Your data, {_file_names(loaded)}: {size}."


def _own_files(visitor: VisitorData, purpose: Purpose, loaded: LoadedFiles) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for position, file in enumerate(loaded.files if len(loaded.files) > 1 else ()):
            st.button(
                literal(f"Remove {quoted([file.name])}"),
                key=f"literal-remove-{loaded.parsed.token}-{position}",
                on_click=visitor.keep,
                args=(loaded, loaded.files[:position] + loaded.files[position + 1 :]),
            )
    if purpose != "diff":
        drop_box("more", "Add files to these", visitor.uploads, partial(visitor.add, loaded), "visible")


def ask_doubts(loaded: LoadedFiles, purpose: Purpose) -> None:
    """Each doubt about the data, as a question with its answers."""

    def settle(doubt: Message, answer: Mapping[str, Any]) -> None:
        visitor_data().show(loaded.answered(doubt, answer))

    for position, doubt in enumerate(doubts_of(loaded.reading(purpose).datasets)):
        ask(f"{loaded.parsed.token}-{position}", doubt, partial(settle, doubt))
