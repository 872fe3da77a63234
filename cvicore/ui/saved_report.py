"""A JSON report opened on the Compare page. It stands in for the data's report until the data change."""

import streamlit as st

from cvicore.errors import InputError
from cvicore.reading.rows import Rows
from cvicore.reports.report import Report
from cvicore.ui.text import paragraph

_OPENED, _ERROR, _ATTEMPTS = "saved-report", "saved-report-error", "saved-report-attempts"


def open_report_button(data: Rows | None) -> None:
    # A new key for each attempt empties the uploader and closes the popover.
    attempts = st.session_state.get(_ATTEMPTS, 0)
    key = f"saved-report-file-{attempts}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state[_ATTEMPTS] = attempts + 1
            try:
                st.session_state[_OPENED] = Report.from_json(file.getvalue()), file.name, data
            except InputError as error:
                st.session_state[_ERROR] = f"{file.name}: {error}"

    with st.popover("Open a saved report", key=f"{key}-popover"):
        st.file_uploader("A report that cvicore saved as JSON", type="json", key=key, on_change=take)


def opened_report(data: Rows | None) -> Report | None:
    """The report that is open, under a line that says so."""
    if error := st.session_state.pop(_ERROR, None):
        paragraph(error, "error")
    report, name, data_then = st.session_state.get(_OPENED, (None, "", None))
    if report is None or data_then is not data:
        st.session_state.pop(_OPENED, None)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        paragraph(f"Showing the saved report {name}, not the data above.", "info")
        st.button("Close it", on_click=lambda: st.session_state.pop(_OPENED))
    return report
