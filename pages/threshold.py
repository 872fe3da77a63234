"""Where the Rand index flips, and how that threshold moves with the order of the entropy."""

import numpy as np
import streamlit as st

from cvicore.bias.entropy import vi_beta_status
from cvicore.plots.maps import entropy_panel, threshold_map
from cvicore.plots.triangle import triangle_panel
from cvicore.ui.chart import live_chart
from cvicore.ui.links import link
from cvicore.ui.scenes import Scene
from cvicore.ui.shell import page
from cvicore.ui.teaching.saved_view import offer_html
from cvicore.ui.teaching.sentences import beta_sentence
from cvicore.ui.teaching.truth_controls import P1, R, TruthControls
from cvicore.ui.url import Slider, Values

BETA = Slider(
    "beta",
    "Order of the entropy, β",
    0.5,
    5,
    2,
    0.1,
    "{:.1f}".format,
    stops=(*np.arange(5, 31) / 10, 3.5, 4, 4.5, 5),
)
truth = TruthControls.from_url()


def scene(values: Values) -> Scene:
    shares, beta = truth.shares(values), values["beta"]
    status = vi_beta_status(shares, beta)
    panels = [draw(shares, beta, status) for draw in (threshold_map, entropy_panel, triangle_panel)]
    return Scene(panels, beta_sentence(shares, beta), status, **truth.shown(values))


with page(
    "threshold",
    "Rand flips when one class holds about 70% of the data",
    "That is where two random objects become more likely to share a class than not. With only two classes, "
    "any imbalance does it.",
    truth.settings,
):
    truth.offer_way_back()
    live_chart("map", [P1, R, BETA], scene, narrowest=280, public=truth.public())
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_html("map")
        link("explore", "Watch Rand on this truth in the explorer →")

    st.header("Another entropy moves the threshold")
    st.markdown(
        "Rand is a distance in disguise: the variation of information, VI, built on an entropy of order "
        "β = 2. A higher order listens more to the largest class. **Drag β** above, and all three charts show VI "
        "of that order."
    )
    with st.expander("The formulas"):
        st.markdown("With class shares $p_i$, the Havrda–Charvát entropy of order β is")
        st.latex(r"H_\beta=\frac{1-\sum_i p_i^\beta}{1-2^{1-\beta}}")
        st.markdown(
            r"VI favours more clusters when $\sum_i p_i^\beta<\frac12$. For β = 2 that is $H_2>1$, and with "
            "one class of share $p_1$ and the rest even, the threshold is"
        )
        st.latex(r"p^*=\frac{2+\sqrt{2(r-1)(r-2)}}{2r}")
