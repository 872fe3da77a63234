"""The start page: the Rand index flips, and why."""

from functools import partial

import streamlit as st

from cvicore.indices import PARTITION_INDICES
from cvicore.ui.chart import live_chart
from cvicore.ui.links import link
from cvicore.ui.shell import page
from cvicore.ui.teaching import flip
from cvicore.ui.teaching.truth_controls import P1, TruthControls

truth = TruthControls.from_url()


with page("start", flip.CLAIM, flip.lead(truth), truth.settings):
    truth.offer_way_back(has_r_slider=False)
    live_chart(
        "flip",
        [P1, flip.C],
        partial(flip.scene, truth),
        columns=2,
        narrowest=300,
        public=truth.public(truth.resting["r"]),
    )
    learn, own_data, no_truth = st.columns(3)
    with learn:
        link("pairs", "**Learn what a score counts →**")
        st.caption(f"Move a few objects by hand, then try all {len(PARTITION_INDICES)} indices on any truth.")
    with own_data:
        link("compare", "**Compare your clusterings →**")
        st.caption("This bias can pick your winner. Upload labels to see which is really best.")
    with no_truth:
        link("estimate", "**No true labels? →**")
        st.caption("Answer a few hundred questions and get estimated scores with honest intervals.")
