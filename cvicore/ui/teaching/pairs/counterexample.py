"""A counterexample that came with the link: what it shows, and a button for each of its arrangements."""

import streamlit as st

from cvicore.bias.all_partitions import MOST_OBJECTS
from cvicore.bias.arrangement import Arrangement
from cvicore.bias.properties import Counterexample, applies, counterexamples
from cvicore.indices import INDICES, Index
from cvicore.reports.property_words import LEANS, PROPERTIES, story
from cvicore.ui import url
from cvicore.ui.links import link
from cvicore.ui.text import paragraph


@st.cache_resource(show_spinner=False)
def _found(key: str, name: str) -> Counterexample | None:
    """Kept, since the page runs again after each move."""
    return counterexamples(INDICES[key], [name]).get(name)


def show_counterexample(index: Index, name: str, now: Arrangement) -> Arrangement | None:
    """Returns its first arrangement, if there is a counterexample."""
    if not (about := (PROPERTIES | LEANS).get(name)) or not applies(index, name):
        return None
    if not (case := _found(index.key, name)):
        paragraph(f"{about.title}: {index.title} has no such case of up to {MOST_OBJECTS} objects.", "info")
        return None
    paragraph(
        f"{about.title}{' fails' if name in PROPERTIES else ''} for {index.title}. {story(index, name, case)}",
        "info",
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, step in zip(about.steps, case, strict=True):
            st.button(
                label,
                type="primary" if step.arrangement == now else "secondary",
                on_click=st.query_params.update,
                args=(step.arrangement._asdict(),),
            )
        st.button("Close", type="tertiary", on_click=url.drop, args=("index", "property"))
        link(
            "indices",
            "Back to the table →",
            **st.session_state.get("property-filters", {"view": "properties"}),
        )
    return case[0].arrangement
