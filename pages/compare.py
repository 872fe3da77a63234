"""Which of the user's clusterings is best, and whether to trust that."""

import streamlit as st

from cvicore.reading.notes import MANY_UNLABELLED
from cvicore.reports.record import TREATED
from cvicore.ui import url
from cvicore.ui.report_view import download_buttons, report_of, show_details, show_verdict
from cvicore.ui.saved_report import open_report_button, opened_report
from cvicore.ui.shell import link, page
from cvicore.ui.text import paragraph
from cvicore.ui.upload import ask_doubts, choose_data, untouched_example

with page("compare", "Which clustering is best, and can you trust that?"):
    data = choose_data("compare", need_truth=True)
    verdict = st.container(gap="xsmall")
    actions = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with verdict:
        report = saved = opened_report(data)
        if report is None and data is not None:
            ask_doubts("compare")
            report = report_of(data, untouched_example("compare"))
            if not data.doubts and data.weights is None and report.n <= (1 - MANY_UNLABELLED) * len(data):
                paragraph(
                    f"Only {report.n:,} of {len(data):,} rows have a truth, and these scores cover only them. If they "
                    "are a random sample of the rows, the Estimate page can estimate the scores of the whole.",
                    "info",
                )
                link("estimate", "Estimate the scores of all rows →")
        if report:
            show_verdict(report, report.doubts if saved else ())
    with actions:
        if report:
            download_buttons(report)
        open_report_button(data)
        if report and not saved and any(each.unassigned for each in report.candidates.values()):
            choices = {str(key): f"Unassigned objects: {words}" for key, words in TREATED.items()}
            url.select("unassigned", "Unassigned objects", choices, label_visibility="collapsed", width=360)
    if report:
        show_details(report)
