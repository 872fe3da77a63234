"""The start page: the Rand index flips, and why."""

from dataclasses import replace

import numpy as np
import streamlit as st

from cvicore.bias.simulation import N
from cvicore.bias.status import rand_status
from cvicore.bias.theory import closed_form
from cvicore.bias.truths import concentration, p_star
from cvicore.formatting import percent
from cvicore.indices import INDICES
from cvicore.plots.curves import curve_panel, ends, padded
from cvicore.plots.panel import STATUS_COLOURS, dots
from cvicore.plots.square import square_panel
from cvicore.ui.chart import live_chart
from cvicore.ui.links import link
from cvicore.ui.scenes import Scene
from cvicore.ui.shell import page
from cvicore.ui.teaching.saved_view import offer_html
from cvicore.ui.teaching.sentences import rand_sentence
from cvicore.ui.teaching.truth_controls import P1, TruthControls
from cvicore.ui.url import Slider, Values

RAND, CLUSTERS, HEIGHT = INDICES["rand"], np.arange(2, 16), 250
C = Slider("c", "Clusters, c", 2, 15, 4)
truth = TruthControls.from_url()


def scene(values: Values) -> Scene:
    shares, c = truth.shares(values), values["c"]
    curve, status = closed_form(RAND, shares, CLUSTERS, N), rand_status(shares)
    here = dots([c], [curve[c - CLUSTERS[0]]], STATUS_COLOURS[status], "In the square", size=14)
    panel = curve_panel(
        RAND, CLUSTERS, curve, status, true_r=len(shares), limits=padded(0, 1), beneath=[here], height=HEIGHT
    )
    start, end = ends(curve, status)
    guessing = f"Pure guessing scores {start} with {CLUSTERS[0]} clusters and {end} with {CLUSTERS[-1]}."
    panels = [replace(panel, caption=guessing), square_panel(concentration(shares), c, HEIGHT + 22)]
    return Scene(panels, rand_sentence(shares), status, **truth.shown(values))


with page(
    "start",
    "A clustering score can pick the winner before it sees the data",
    "The Rand index is the share of pairs of objects that a clustering rightly joins or parts. Every clustering "
    "below is a random guess, so a fair score would be a flat line. "
    + f"**Drag the slider past {percent(p_star(truth.resting['r']))}** and watch its preference flip."
    * (truth.typed is None),
    truth.settings,
):
    truth.offer_way_back(has_r_slider=False)
    live_chart("flip", [P1, C], scene, columns=2, narrowest=300, public=truth.public(truth.resting["r"]))
    learn, own_data, no_truth = st.columns(3)
    with learn:
        link("pairs", "**Learn what a score counts →**")
        st.caption(f"Move a few objects by hand, then try all {len(INDICES)} indices on any truth.")
    with own_data:
        link("compare", "**Compare your clusterings →**")
        st.caption("This lean can pick your winner. Upload labels to see which is really best.")
    with no_truth:
        link("estimate", "No true labels? →")
        st.caption("Answer a few hundred questions and get estimated scores with honest intervals.")
    offer_html("flip")
