"""Where the Rand index flips, and how that threshold moves with the order of the entropy."""

from functools import partial

import streamlit as st

from cvicore.ui.chart import live_chart
from cvicore.ui.links import link
from cvicore.ui.shell import page
from cvicore.ui.teaching.threshold import BETA, HEADING, OTHER_ORDERS, scene
from cvicore.ui.teaching.truth_controls import P1, R, TruthControls

truth = TruthControls.from_url()


with page("threshold", *HEADING, truth.settings):
    truth.offer_way_back()
    live_chart("map", [P1, R, BETA], partial(scene, truth), narrowest=280, public=truth.public())
    link("explore", "Watch Rand on this truth in the explorer →")

    st.header(OTHER_ORDERS[0])
    st.markdown(OTHER_ORDERS[1])
    with st.expander("The formulas"):
        st.markdown("With class shares $p_i$, the Havrda–Charvát entropy of order β is")
        st.latex(r"H_\beta=\frac{1-\sum_i p_i^\beta}{1-2^{1-\beta}}")
        st.markdown(
            r"VI favours more clusters when $\sum_i p_i^\beta<\frac12$. For β = 2 that is $H_2>1$, and with "
            "one class of share $p_1$ and the rest even, the threshold is"
        )
        st.latex(r"p^*=\frac{2+\sqrt{2(r-1)(r-2)}}{2r}")
