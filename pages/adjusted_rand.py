"""ARI's bias when candidates get one class right."""

import streamlit as st

from cvicore.bias.copied_class import (
    ARI,
    PAPER_CASES,
    copied_curve,
    copied_tables,
    copied_truth,
)
from cvicore.bias.simulation import simulate
from cvicore.bias.truths import whole_sizes
from cvicore.plots.curves import simulated_layer
from cvicore.ui.chart import live_chart, overlay
from cvicore.ui.progress import remembered
from cvicore.ui.shell import page
from cvicore.ui.teaching.copied_class import CLUSTERS, HEADING, REASON, SLIDERS, scene
from cvicore.ui.teaching.curve_data import curve_rows, download
from cvicore.ui.teaching.simulation_controls import simulation_settings

with page("adjusted_rand", *HEADING):
    main, buttons = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with buttons:
        n, trials, seed = settings = simulation_settings()
    with main:
        values = live_chart(
            "copied",
            SLIDERS,
            scene,
            columns=2,
            narrowest=300,
            public="copied",
            key_to_marks=settings.key_to_chart,
        )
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
        for name, case in PAPER_CASES.items():
            st.button(f"Show the paper's {name}", on_click=st.query_params.update, args=(case,))
    st.caption(settings.key_to_chart)

    st.header(REASON[0])
    st.markdown(REASON[1])
    with st.expander("The closed form"):
        st.markdown("With $x=1/(c-1)$, the shares of pairs joined by the candidate and by both sides are")
        st.latex(r"s=f^2+(1-f)^2x,\qquad k=f^2+(q-f^2)x")
        st.latex(r"\mathrm{ARI}=\frac{2(k-qs)}{q+s-2qs}")
        st.markdown("This is a ratio of two lines in $x$, so it never turns. It falls with $c$ exactly when")
        st.latex(r"(2-3f)q^2+2wq-w>0,\qquad w=f(1-2f+2f^2)")
