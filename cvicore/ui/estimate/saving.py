"""Sheets in and out of the page, and what the visitor should know about where their answers are."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import numpy as np
import streamlit as st

from cvicore.errors import InputError
from cvicore.estimation.items import Items
from cvicore.estimation.sheet_files import answer_text, read_sheet, write_sheet
from cvicore.estimation.sheet_layouts import layout_in
from cvicore.estimation.sheets import OtherDataError, Sheet
from cvicore.formatting import counted, listed, plural
from cvicore.reading.formats.files import Upload
from cvicore.reading.layout_needed import LayoutNeeded
from cvicore.ui.data.loaded import LoadedFiles
from cvicore.ui.estimate.answer_store import answer_store
from cvicore.ui.text import bullets, paragraph, worded

DATA_FIRST = (
    "Choose “My own file” under Data and upload the data there. Then give the sheet to “Upload a sheet”."
)


def download_sheet(items: Items, sheet: Sheet, shown: list[str]) -> None:
    st.download_button(
        "Download the sheet",
        lambda: write_sheet(sheet, items, shown),
        "answers.csv",
        "text/csv",
        help="All questions, with the answers so far: to keep, or for a colleague to fill in.",
        on_click="ignore",
    )


def upload_sheet(items_of: Callable[[Upload], Items], name: str = "") -> None:
    """An upload only ever adds answers. What came of it is left for `report_upload`."""
    uploads = st.session_state.get("sheet-uploads", 0)

    def take() -> None:
        file = st.session_state[f"sheet-{uploads}"]
        st.session_state["sheet-uploads"] = uploads + 1
        try:
            upload = Upload(file.name, file.getvalue())
            items = items_of(upload)
            sheet = read_sheet(upload, items)
            answer_store().add_upload(sheet, name or items.rows.name)
            outcome = f"Read {counted(sheet.given, 'answer')} from “{file.name}”.", "info"
        except InputError as error:
            where = f" {DATA_FIRST}" if isinstance(error, OtherDataError) else ""
            outcome = f"{worded(error)}{where} The answers here are unchanged.", "error"
        st.session_state["sheet-outcome"] = outcome

    with st.popover("Upload a sheet", key=f"sheet-box-{uploads}"):
        st.file_uploader(
            "An answer sheet, filled in whole or in part", key=f"sheet-{uploads}", on_change=take, width=380
        )


def items_as_drawn(loaded: LoadedFiles, sheet: Upload) -> Items:
    """A sheet says how its data were read, so nobody has to confirm that again."""
    try:
        return loaded.read_as_drawn(layout_in(sheet), partial(read_sheet, sheet))
    except LayoutNeeded:
        raise InputError(
            f"“{sheet.name}” does not show how to read these data. Confirm their roles first."
        ) from None


def recognise_data(loaded: LoadedFiles) -> None:
    """So do the samples that this browser has kept, as after a reload."""
    sheets = list(answer_store().sheets.values())

    def drawn_from(items: Items) -> Sheet:
        return next((sheet for sheet in reversed(sheets) if sheet.candidates_in(items)), sheets[-1])

    if sheets and loaded.reading("estimate").needed:
        with suppress(InputError):
            loaded.read_as_drawn(None, drawn_from)


def report_upload() -> None:
    outcome = st.session_state.pop("sheet-outcome", None)
    if outcome:
        paragraph(*outcome)


def report_other_tab(items: Items, sheet: Sheet | None) -> None:
    store = answer_store()
    for draw, number, lost in store.replaced:
        if sheet and draw == sheet.draw and number in sheet.answers:
            kept, earlier = (answer_text(text, draw.design, items) for text in (sheet.answers[number], lost))
            paragraph(
                f"Question {number} was answered in two tabs. The later “{kept}” replaces “{earlier}”.",
                "warning",
            )
    for position, deleted in enumerate(store.deleted_elsewhere):
        paragraph(
            f"The sample with {counted(deleted.given, 'answer')} was deleted in another tab.", "warning"
        )
        st.button("Bring it back", key=f"undelete-{position}", on_click=store.bring_back, args=(deleted,))


def offer_earlier_sample(items: Items, sheets: list[Sheet], current: Sheet) -> None:
    """A sample for a difference is drawn beside another, whose answers must not seem lost."""
    earlier = [sheet for sheet in sheets if sheet.given and not sheet.draw.design.disputed]
    if earlier and current.rivals_in(items):
        label = f"Back to your {counted(earlier[-1].given, 'earlier answer')}, which still give the scores"
        st.button(label, on_click=answer_store().resume, args=(earlier[-1].draw,))


def offer_contested(items: Items, sheet: Sheet) -> None:
    """List the answers in which an uploaded copy differs, to be taken or left."""
    store = answer_store()
    upload = store.contested.get(sheet.draw)
    if not (upload and (theirs := sheet.disagreements(upload))):
        store.contested.pop(sheet.draw, None)
        return
    differing = counted(len(theirs), "answer")
    with st.container(key="doubt-contested", gap="xsmall"):
        paragraph(f"“{upload.name}” differs in {differing}. For now, the earlier ones count.", "lead")
        with st.container(height=160 if len(theirs) > 5 else "content", border=False):
            bullets(_disagreement(items, sheet, number, answer) for number, answer in theirs.items())
        with st.container(horizontal=True, gap="xsmall"):
            st.button(
                f"Take the file's {differing}", type="primary", on_click=store.settle, args=(sheet.draw, True)
            )
            st.button("Keep the earlier ones", on_click=store.settle, args=(sheet.draw, False))


def _disagreement(items: Items, sheet: Sheet, number: int, other: str) -> str:
    design = sheet.draw.design
    about = listed(items.ids(np.array(sheet.questions[number][: len(design.sides)])))
    here, there = (answer_text(answer, design, items) for answer in (sheet.answers[number], other))
    return f"Question {number} ({about}): “{here}” here, “{there}” in the file"


def other_samples(sheets: list[Sheet], current: Sheet | None) -> None:
    """Move between this data's samples. Nothing is lost unless it is deleted here."""
    store = answer_store()
    with st.popover("Samples", key=f"samples-{current and current.draw.serial.hex()}"):
        for position, sheet in enumerate(sheets, 1):
            if sheet is not current:
                done = f"{sheet.given:,} of {counted(len(sheet.questions), sheet.noun)}"
                st.button(f"Resume sample {position}: {done}", on_click=store.resume, args=(sheet.draw,))
        if current:
            st.button("Plan another, and keep this one", on_click=setattr, args=(store, "planning", True))
            # The key clears the tick whenever the answers change, as when another tab's arrive.
            sure = not current.given or st.checkbox(
                f"I no longer need these {counted(current.given, 'answer')}",
                key=f"sure-{hash(frozenset(current.answers.items()))}",
            )
            st.button(
                "Delete this sample",
                key="delete-sample",
                disabled=not sure,
                on_click=store.delete,
                args=(current.draw,),
            )


def tell_where_answers_are() -> None:
    if answer_store().unsaved:
        paragraph(
            "This browser cannot store your answers, so a reload would lose them. Download the sheet.",
            "warning",
        )
    else:
        paragraph(
            f"Answers are kept in this browser only, under the address {urlsplit(st.context.url or '').netloc}. "
            "Under another address or port, or in another browser, they seem gone: go back to where you gave "
            "them. They are not in the link or on the server. Download the sheet for a lasting copy.",
            "quiet",
        )


def tell_of_other_data(here: list[Sheet]) -> None:
    """A reload keeps the answers but not an uploaded file, and the visitor may fear that both are gone."""
    elsewhere = [sheet for sheet in answer_store().sheets.values() if sheet.given and sheet not in here]
    if elsewhere:
        kept = listed(
            [
                f"{counted(each.given, 'answer')} for “{each.data_name}” ({plural(each.noun)})"
                for each in elsewhere
            ]
        )
        paragraph(f"This browser holds {kept}. Load that data again, with the same ids, to carry on.", "info")
