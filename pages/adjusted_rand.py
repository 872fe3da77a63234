"""ARI's bias when candidates get one class right."""

import math

import numpy as np
import streamlit as st

from cvicore.bias.copied_class import (
    ARI,
    PAPER_CASES,
    copied_curve,
    copied_status,
    copied_tables,
    copied_truth,
    q_star,
)
from cvicore.bias.simulation import N, simulate
from cvicore.bias.truths import concentration, whole_sizes
from cvicore.formatting import percent, told_apart
from cvicore.plots.curves import curve_panel, padded, simulated_layer
from cvicore.plots.maps import copied_class_map
from cvicore.ui.chart import live_chart, overlay
from cvicore.ui.progress import remembered
from cvicore.ui.scenes import Scene
from cvicore.ui.shell import page
from cvicore.ui.teaching.curve_data import curve_rows, download
from cvicore.ui.teaching.saved_view import offer_html
from cvicore.ui.teaching.sentences import DOES, SIDE
from cvicore.ui.teaching.simulation_controls import simulation_settings
from cvicore.ui.url import Slider, Values

CLUSTERS = np.arange(2, 16)
SLIDERS = [
    Slider("second", "Second class's share of the rest", 0.01, 0.99, 0.2, 0.01, percent),
    Slider("f", "Copied class, f", 0.01, 0.9, 0.2, 0.01, percent),
    Slider("r", "True classes, r", 3, 50, 5),
]


def scene(values: Values) -> Scene:
    shares = copied_truth(**values)
    curve, status = copied_curve(shares, CLUSTERS, N), copied_status(shares)
    top = min(math.ceil(4.4 * curve.max()) / 4, 1.1)
    panel = curve_panel(ARI, CLUSTERS, curve, status, true_r=len(shares), limits=padded(0, top), height=300)
    q, threshold = told_apart(concentration(shares), q_star(values["f"]))
    sentence = (
        f"Two random objects share a class with chance q = {q}, {SIDE[status]} the "
        f"threshold q* = {threshold}, so ARI {DOES[status]}."
    )
    return Scene([panel, copied_class_map(shares)], sentence, status, shares)


with page(
    "adjusted_rand",
    "Get one class right, and even the adjusted index leans",
    "Every candidate here copies the first class and guesses the rest, so all know equally much. "
    "**Grow the second class** and ARI flips.",
):
    main, buttons = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with buttons:
        n, trials, seed = settings = simulation_settings()
    with main:
        values = live_chart("copied", SLIDERS, scene, columns=2, narrowest=300, public="copied")
        shares = copied_truth(**values)
        sizes = whole_sizes(shares, n)
        simulated = remembered(
            "copied",
            (values, settings),
            "Simulating…",
            lambda progress: simulate(
                [ARI], sizes, CLUSTERS, trials, seed, draw=copied_tables, progress=progress
            ),
        )[ARI.key]
        overlay("copied", simulated_layer([ARI], scene(values).panels[:1], {ARI.key: simulated}))
    with buttons:
        theory = copied_curve(shares, CLUSTERS, n)
        download(lambda: curve_rows(ARI, CLUSTERS, theory, simulated, shares, settings), "adjusted_rand_bias")
        offer_html("copied")
        for name, case in PAPER_CASES.items():
            st.button(f"Show the paper's {name}", on_click=st.query_params.update, args=(case,))
    st.caption(settings.key_to_chart)

    st.header("Why it happens")
    st.markdown(
        "ARI is flat only for candidates that know nothing. These earn a fixed credit for the copied class. "
        "More clusters then break up the guessed part, which undoes wrong merges but also parts true pairs. "
        "If the other classes are small there are few true pairs to lose, and splitting pays. "
        "If one is large, it does not."
    )
    with st.expander("The closed form"):
        st.markdown("With $x=1/(c-1)$, the shares of pairs joined by the candidate and by both sides are")
        st.latex(r"s=f^2+(1-f)^2x,\qquad k=f^2+(q-f^2)x")
        st.latex(r"\mathrm{ARI}=\frac{2(k-qs)}{q+s-2qs}")
        st.markdown("This is a ratio of two lines in $x$, so it never turns. It falls with $c$ exactly when")
        st.latex(r"(2-3f)q^2+2wq-w>0,\qquad w=f(1-2f+2f^2)")
