"""Judge clusterings that have no full truth, by answering a sample of questions."""

import math

import streamlit as st

from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.items import Items
from cvicore.indices import INDICES
from cvicore.ui import url
from cvicore.ui.estimate import saving, session
from cvicore.ui.estimate.notebook import notebook
from cvicore.ui.estimate.plan import plan_first_sample
from cvicore.ui.estimate.source import choose_source, items_of
from cvicore.ui.shell import page
from cvicore.ui.text import paragraph
from cvicore.ui.upload import ask_doubts, choose_data

# The chart and the margin of error need a fixed scale. The table below them has every index.
CHARTED = {
    index.key: index.title
    for index in AnsweredPairs.estimable(None)
    if index.best == 1 and math.isfinite(index.bounds[0])
}


def work_on(items: Items, name: str) -> None:
    sheets, sheet = book.drawn_from(items), book.current(items)
    with toolbar:
        if sheet:
            shown = session.choose_shown(items, sheet)
            saving.download_sheet(items, sheet, shown)
        saving.upload_sheet(items, name)
        if sheets:
            saving.other_samples(sheets, sheet)
    with st.container(gap="xsmall"):
        saving.report_upload()
        if not sheet:
            saving.tell_of_other_data(sheets)
    if sheet:
        session.answer_sheet(items, sheet, shown, index)
        saving.tell_where_answers_are()
        return
    if source == "demo":
        paragraph("Three crude rules have grouped some mistyped fruit names. Which rule is best?")
    if session.has_partial_truth(items):
        session.estimate_from_truth(items, index)
        st.subheader("Or draw a fresh sample", anchor=False)
    plan_first_sample(items, name, index)


with page("estimate", "A few hundred answers can stand in for a ground truth"):
    book = notebook()
    book.mirror()
    toolbar = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with toolbar:
        source = choose_source()
        index = INDICES[url.select("index", "Score", CHARTED, "adjusted_rand", width=250)]
    above, work, below = st.container(), st.container(gap="xsmall"), st.container()
    if source == "own":
        # While there are questions to answer, they come first.
        with below if book.current(items_of(source)) else above:
            choose_data("estimate", need_truth=False)
    if items := items_of(source):
        with work:
            if source != "demo":
                ask_doubts("compare" if source == "compare" else "estimate")
            work_on(items, "the demo" if source == "demo" else items.rows.name)
