"""The audit of a visitor's formula, or of any built-in index."""

from dataclasses import replace
from functools import partial

import streamlit as st

from cvicore.bias.simulation import TRIALS, N
from cvicore.indices import Index, get_index
from cvicore.indices.registry import as_text
from cvicore.reports.audit import Audit
from cvicore.ui import url
from cvicore.ui.chart import live_chart, overlay
from cvicore.ui.links import link
from cvicore.ui.progress import remembered, shared
from cvicore.ui.result.view import download_buttons, show_details, show_verdict
from cvicore.ui.shell import page
from cvicore.ui.teaching.exercises import exercise_buttons, mark_exercise
from cvicore.ui.teaching.explorer import SLIDERS, Explorer
from cvicore.ui.teaching.simulation_controls import Simulation
from cvicore.ui.teaching.truth_controls import TruthControls

EXAMPLE = "gps = sqrt(k11 / (k11 + k01) * (k00 / (k00 + k01)))"
LEAD = (
    "Edit the formula and press Enter. It counts pairs of objects: `k11` are together in both the truth and the "
    "candidate, `k10` in the truth only, `k01` in the candidate only, and `k00` in neither. `M` is their sum."
)
truth = replace(TruthControls.from_url(with_switch=True), typed=None)


def show_curve(index: Index, is_public: bool) -> None:
    explorer = Explorer([index], Simulation(N, TRIALS, seed=0), truth, {}, url.read_all(SLIDERS))
    public = truth.public(index.key) if is_public else None
    live_chart("curve", SLIDERS, explorer.scene, public=public, key_to_marks=explorer.key_to_marks)
    simulated = remembered("audit-curve", explorer.experiment, "Simulating…", explorer.simulate)
    overlay("curve", *explorer.layer(simulated))
    st.caption(explorer.key_to_marks)


with page("audit", "Is your own index biased?", LEAD):
    url.kept("index", EXAMPLE, "audited")
    left, right = st.columns([3, 2], vertical_alignment="center")
    with left:
        text = url.text_input(
            "index", "A formula in which larger is better, or the name of an index", EXAMPLE
        )
    typeset = right.container()
    exercise_buttons()
    mark = st.container()
    text = text.strip() or EXAMPLE
    index = get_index(text)
    typeset.latex(index.latex)
    is_public = not index.definition or index == get_index(EXAMPLE)

    verdict = st.container()
    show_curve(index, is_public)
    with verdict:
        if is_public:
            audit = shared(f"audit {index.key}", "Auditing…", partial(Audit.of, index))
        else:
            audit = remembered("audit", index, "Auditing…", partial(Audit.of, index))
        document = audit.document()
        show_verdict(document, audit.qualifiers)
        with st.container(horizontal=True, vertical_alignment="center"):
            download_buttons(audit)
            link("compare", "Use it in Compare →", index=text)
            link("explore", "See it beside RI and ARI →", indices=f"{as_text(index)},rand,adjusted_rand")
    with mark:
        mark_exercise(audit)
    show_details(audit, document)
