"""The figures and claims of the ground-truth-bias paper, recomputed."""

import streamlit as st

from cvicore.paper.figures import FIGURES
from cvicore.ui import url
from cvicore.ui.shell import page
from cvicore.ui.teaching.paper_view import HEADING, show_claims, show_figure
from cvicore.ui.teaching.simulation_controls import SEED

CHOICES = {str(number): f"Figure {number} · {figure.title}" for number, figure in FIGURES.items()}

with page("paper_figures", *HEADING):
    left, right = st.columns([4, 1])
    with left:
        number = int(url.select("figure", "Figure", CHOICES))
    with right:
        seed = url.number_input(SEED)
    with st.container():
        show_figure(number, seed)
    show_claims()
