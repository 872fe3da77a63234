"""Every index in the registry: its curve, its bias, its formula and its properties."""

import streamlit as st

from cvicore.bias.profile import profiles
from cvicore.indices import PARTITION_INDICES
from cvicore.ui import url
from cvicore.ui.links import link
from cvicore.ui.progress import shared
from cvicore.ui.shell import page
from cvicore.ui.teaching.atlas import BEHAVIOURS, LEANS, Atlas, found_by
from cvicore.ui.teaching.index_text import HOW_JUDGED, NOTATION, index_entry
from cvicore.ui.teaching.membership_bias import show_membership_bias
from cvicore.ui.teaching.property_table import property_table
from cvicore.ui.teaching.truth_controls import TruthControls
from cvicore.ui.text import paragraph

VIEWS = {
    "curves": "Curves and verdicts",
    "formulas": "Formulas and when to use them",
    "properties": "Table of properties",
    "memberships": "Overlapping and soft",
}
FAMILIES = {"all": "All families"} | {
    index.family.name.lower(): index.family.value for index in PARTITION_INDICES.values()
}
CURVES_HEADING = (
    "Most indices are biased one way, and some change sides",
    "Scores of random candidates, with the true number of classes dotted. A preference that the truth can change "
    "is ground-truth bias: GT1 if the number of classes does it, GT2 if their sizes do.",
)
PROPERTIES_HEADING = (
    "Most indices lack a property that one would want",
    "Four properties, each tried on all small partitions but one big cluster and all singletons. "
    "**Click a failure** to handle its smallest "
    "counterexample, of n objects. “None found” means that the search met no failure.",
)
MEMBERSHIPS_HEADING = (
    "Indices for overlapping and soft clusterings are biased too",
    "Drag each slider. In the first chart all clusterings are guesses. In the second the clusters never change.",
)
HEADINGS = {"properties": PROPERTIES_HEADING, "memberships": MEMBERSHIPS_HEADING}
EVERY = list(PARTITION_INDICES.values())
truth = TruthControls.from_url()
atlas = Atlas(truth)


def show_for_partitions() -> None:
    with st.container(horizontal=True, gap="xsmall", key="filters"):
        search = url.text_input("search", "Search", placeholder="A name, symbol or word")
        lean = url.select("lean", "Preference on this truth", LEANS)
        family = url.select("family", "Family", FAMILIES)
        behaviour = url.select("behaviour", "Behaviour", {key: each[0] for key, each in BEHAVIOURS.items()})
        view = url.select("view", "Show", VIEWS)
    truth.offer_way_back()
    found = shared("profiles", "Testing every index for bias…", lambda progress: profiles(EVERY, progress))
    indices = [
        index
        for index in found_by(search)
        if family in ("all", index.family.name.lower())
        and BEHAVIOURS[behaviour][1](found[index.key])
        and (lean == "any" or atlas.leans.get(index.key) == lean)
    ]
    if not indices:
        paragraph("No index passes all of these filters.", "info")
    if len(indices) < len(EVERY):
        label = f"Showing {len(indices)} of {len(EVERY)}. Show all"
        st.button(label, on_click=url.drop, args=("search", "lean", "family", "behaviour"), type="tertiary")
    if lean != "any" and not (indices and view == "curves"):
        paragraph(atlas.about_truth, "quiet")
    if indices and view == "curves":
        atlas.show(indices, found)
        link("indices", "Which of them are symmetric, monotone or a true distance? →", view="properties")
    elif indices and view == "properties":
        property_table(indices, found)
    elif indices:
        for index in indices:
            with st.expander(index.title, expanded=index is indices[0]):
                st.markdown(index_entry(index, found[index.key]))
                to_explorer = atlas.explorer_link(index)
                link(to_explorer.slug, "Explore it on this truth →", **to_explorer.settings)
                link("audit", "Audit it →", index=index.key)
        st.expander("Notation").markdown(NOTATION)
    link("indices", "What about overlapping and soft clusterings? →", view="memberships")
    st.caption(HOW_JUDGED)


with page("indices", *HEADINGS.get(st.query_params.get("view", ""), CURVES_HEADING), atlas.settings):
    if st.query_params.get("view") == "memberships":
        url.select("view", "Show", VIEWS, width=300)
        show_membership_bias()
    else:
        show_for_partitions()
