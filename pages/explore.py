"""Bias curves of any index on any truth."""

import streamlit as st

from cvicore.bias.theory import has_closed_form
from cvicore.indices import PARTITION_INDICES, Index, select_indices
from cvicore.ui import url
from cvicore.ui.chart import live_chart, overlay
from cvicore.ui.progress import remembered
from cvicore.ui.shell import page
from cvicore.ui.teaching.curve_data import download
from cvicore.ui.teaching.explorer import HEADING, SLIDERS, USUAL, Explorer
from cvicore.ui.teaching.good_candidates import good_candidates_section
from cvicore.ui.teaching.own_truth import pinned_truths, pins_key, sizes_field, truth_buttons
from cvicore.ui.teaching.simulation_controls import simulation_settings
from cvicore.ui.teaching.truth_controls import MOST_CLASSES_IN_FULL, TruthControls
from cvicore.ui.text import paragraph

CHOICES = {
    key: index.title if has_closed_form(index) else f"{index.title} · simulated"
    for key, index in {**PARTITION_INDICES, **url.formulas("indices")}.items()
}
truth = TruthControls.from_url(with_switch=True)


def explore(indices: list[Index]) -> None:
    has_formula = any(index.definition for index in indices)
    with buttons:
        settings = simulation_settings()
        explorer = Explorer(indices, settings, truth, pins, url.read_all(SLIDERS))
        truth_buttons(truth)
    with main:
        # A formula is the visitor's own, and pinned sizes may come from their file.
        public = None if pins or has_formula else truth.public(*(index.key for index in indices), settings.n)
        live_chart(
            "curves",
            SLIDERS,
            explorer.scene,
            public=public,
            key_to_marks=f"{explorer.key_to_marks} {pins_key(pins)}",
        )
    good_candidates_section(
        indices, explorer.shares, settings.n, shareable=truth.typed is None and not has_formula
    )

    with main:
        simulated = remembered("explore", explorer.experiment, "Simulating…", explorer.simulate)
        overlay("curves", *explorer.layer(simulated))
        if pins:
            paragraph(pins_key(pins), "quiet")
        if not simulated:
            paragraph("Theory only: this is too large to simulate with so many classes and trials.", "info")
    with buttons:
        download(lambda: explorer.rows(simulated), "bias_curves")
    notes.caption(explorer.notes)


with page(
    "explore",
    *HEADING,
    truth.settings,
):
    main = st.container(gap="xsmall")
    left, right = st.columns([3, 2])
    with left:
        chosen = select_indices(
            url.multiselect("indices", "Indices", CHOICES, USUAL, max_selections=6, wrap=True)
        )
    with right:
        sizes_field(truth)
    buttons, notes, pins = st.container(horizontal=True, gap="xsmall"), st.container(), pinned_truths()

    classes = max(map(len, [truth.shares({}), *pins.values()]))
    if classes > MOST_CLASSES_IN_FULL and not all(map(has_closed_form, chosen)):
        chosen = list(filter(has_closed_form, chosen))
        with left:
            paragraph(f"Simulated indices are left out past {MOST_CLASSES_IN_FULL} classes.", "info")
    if chosen:
        explore(chosen)
    else:
        with main:
            paragraph("There is no index to show. Choose one below.", "info")
