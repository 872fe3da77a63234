"""Judge clusterings that have no full truth, by answering a sample of questions."""

import math
from functools import partial

import streamlit as st

from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.items import Items
from cvicore.formatting import counted
from cvicore.indices import get_index
from cvicore.ui import url
from cvicore.ui.data.box import ask_doubts, choose_data, current_data
from cvicore.ui.data.state import visitor_data
from cvicore.ui.estimate import saving, session
from cvicore.ui.estimate.answer_store import answer_store
from cvicore.ui.estimate.plan import plan_first_sample
from cvicore.ui.estimate.source import DEMOS, changed_items, choose_source, demo_items
from cvicore.ui.links import link
from cvicore.ui.result.page import show_result
from cvicore.ui.shell import page
from cvicore.ui.text import paragraph

ESTIMABLE = {
    index.key: index for index in (*ResolvedEntities.estimable(None), *LabelledPoints.estimable(None))
}
# The chart and the margin of error need a fixed scale. The table below them has every index.
CHARTED = {
    name: index.title
    for name, index in (ESTIMABLE | url.formulas("index")).items()
    if index.best == 1 and (math.isfinite(index.bounds[0]) or index.symbol == "AMI")
}


def work_on(items: Items, name: str) -> None:
    sheets, sheet = store.drawn_from(items), store.current(items)
    with toolbar:
        if sheet:
            shown = session.choose_shown(items, sheet)
            saving.download_sheet(items, sheet, shown)
        saving.upload_sheet(lambda _: items, name)
        if sheets:
            saving.other_samples(sheets, sheet)
    with st.container(gap="xsmall"):
        saving.report_upload()
        saving.report_other_tab(items, sheet)
        if not sheet:
            saving.tell_of_other_data(sheets)
        else:
            saving.offer_contested(items, sheet)
            saving.offer_earlier_sample(items, sheets, sheet)
        if sheet and session.has_partial_truth(items):
            session.offer_truth_instead(items)
    if sheet:
        session.answer_sheet(items, sheet, shown, index)
        return
    if source in DEMOS:
        paragraph(f"{DEMOS[source].story} Which rule is best?")
    if session.has_partial_truth(items):
        if sheets:
            st.button(
                f"Back to your {counted(sheets[-1].given, 'answer')}",
                on_click=store.resume,
                args=(sheets[-1].draw,),
            )
        session.estimate_from_truth(items, index)
        st.subheader("Or draw a fresh sample", anchor=False)
    plan_first_sample(items, name, index, as_rivals=source == "changes")


with page("estimate", "A few hundred answers can stand in for a ground truth"):
    store = answer_store()
    store.mirror()
    toolbar = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with toolbar:
        source = choose_source()
        index = get_index(url.select("index", "Score", CHARTED, "adjusted_rand", width=250))
    above, work, below = st.container(), st.container(gap="xsmall"), st.container()
    if source == "own" and (uploaded := visitor_data().latest):
        saving.recognise_data(uploaded)
    latest, loaded = current_data("estimate") if source == "own" else (None, None)
    if source == "own":
        # While there are questions to answer, they come first.
        with below if loaded and store.current(loaded.items) else above:
            choose_data("estimate")
    saving.tell_where_answers_are()
    with work:
        if source in DEMOS:
            work_on(demo_items(source), f"the {DEMOS[source].title} demo")
        elif source == "changes":
            shared = changed_items()
            if shared:
                work_on(shared, shared.rows.name)
            else:
                link("changes", "This tab holds no versions. Open them in Changes →")
        elif loaded and loaded.parsed.saved:
            show_result(loaded, "estimate")
        elif loaded and loaded.items:
            visitor_data().has_worked(loaded, "estimate")
            ask_doubts(loaded, "estimate")
            work_on(loaded.items, loaded.items.rows.name)
        elif latest and latest.reading("estimate").needed:
            with toolbar:
                saving.upload_sheet(partial(saving.items_as_drawn, latest))
            saving.report_upload()
        else:
            paragraph(
                "Upload a table with a row for each item, a column for each candidate, and any that describe it."
            )
            saving.tell_of_other_data([])
