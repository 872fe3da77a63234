"""A JSON report or study opened on its page. It stands in for the data's result until the data change."""

from typing import Any

import streamlit as st

from cvicore.errors import InputError
from cvicore.ui.text import paragraph


def open_report_button(kind: Any, data: object) -> None:
    """`kind` is the class that opens the file."""
    noun = kind.__name__.lower()
    # A new key for each attempt empties the uploader and closes the popover.
    attempts = st.session_state.get(f"saved-{noun}-attempts", 0)
    key = f"saved-{noun}-file-{attempts}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state[f"saved-{noun}-attempts"] = attempts + 1
            try:
                st.session_state[f"saved-{noun}"] = kind.from_json(file.getvalue()), file.name, data
            except InputError as error:
                st.session_state[f"saved-{noun}-error"] = f"{file.name}: {error}"

    with st.popover(f"Open a saved {noun}", key=f"{key}-popover"):
        st.file_uploader(f"A {noun} that cvicore saved as JSON", type="json", key=key, on_change=take)


def opened_report(kind: Any, data: object) -> Any:
    """The one that is open, under a line that says so."""
    noun = kind.__name__.lower()
    if error := st.session_state.pop(f"saved-{noun}-error", None):
        paragraph(error, "error")
    report, name, data_then = st.session_state.get(key := f"saved-{noun}", (None, "", None))
    if report is None or data_then is not data:
        st.session_state.pop(key, None)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        paragraph(f"Showing the saved {noun} {name}, not the data above.", "info")
        st.button("Close it", on_click=lambda: st.session_state.pop(key))
    return report
