"""One figure of the paper with its download and links, and the table of its claims."""

import html
from collections import Counter
from typing import Any

import pandas as pd
import streamlit as st

from cvicore.bias.simulation import TRIALS, N
from cvicore.bias.truths import p_star
from cvicore.paper.claims import CLAIMS, Standing
from cvicore.paper.figures import FIGURES, THRESHOLD_CLASSES, THRESHOLD_FIGURE, simulated_thresholds
from cvicore.plots.paper import figure_panels, threshold_figure
from cvicore.ui.chart import PanelSet, asset, chart
from cvicore.ui.links import link
from cvicore.ui.progress import shared
from cvicore.ui.teaching.curve_data import curve_rows, download
from cvicore.ui.teaching.simulation_controls import Simulation
from cvicore.ui.text import paragraph

HEADING = (
    "The paper's figures can all be made again",
    "Lei, Bezdek, Romano, Vinh, Chan and Bailey, *Ground Truth Bias in External Cluster Validity Indices*, "
    "rerun at its own settings.",
)
_STYLE = f"<style>{asset('teaching/paper_view.css')}</style>"
_VERDICTS = {Standing.HOLDS: "✓ Holds", Standing.ROUGHLY: "≈ Holds roughly", Standing.WRONG: "✗ Wrong"}
_DIAGRAM_FIGURE = 3
_DIAGRAM = """
<div class="cvi-kinds" role="group" aria-label="The kinds of bias, each inside the wider one">
  <p><b>NC bias</b>: the number of clusters sways the score. It favours more (NCinc), fewer (NCdec) or
  neither (NCneu).</p>
  <div>
    <p><b>GT bias</b>: a different ground truth changes which of the three it is.</p>
    <div><p><b>GT1</b>: equal classes, but a different number of them. Compare the first two charts.</p></div>
    <div><p><b>GT2</b>: as many classes, but of different sizes. Compare the last two.</p></div>
  </div>
</div>
"""


def notes(number: int, seed: int) -> str:
    """How to read a figure, and where it departs from the paper's."""
    figure = FIGURES[number]
    if number == THRESHOLD_FIGURE:
        return f"The line is Theorem 4. {figure.note}"
    return f"{Simulation(figure.experiments[0].n, TRIALS, seed).key_to_chart} {figure.note}".strip()


def credit(number: int, seed: int) -> dict[str, Any]:
    """What a saved picture of a figure says about itself, and which panels can be saved together."""
    figure = FIGURES[number]
    title = f"Figure {number}: {figure.title}"
    source = f"Figure {number} of Lei et al. (2017), rerun by cvicore with seed {seed}."
    if figure.curves_are_ours:
        title = figure.title
        source = f"Drawn by cvicore with seed {seed}, to illustrate Figure {number} of Lei et al. (2017)."
    together = [PanelSet("Save the whole figure", title)]
    printed = len(figure.printed) * len(figure.indices)
    if 0 < len(figure.printed) < len(figure.experiments):
        together.append(PanelSet(f"Save the paper's {printed} panels", f"{title}, {printed} panels", printed))
    return {"together": together, "context": f"{figure.claim} {source} {notes(number, seed)}"}


def show_figure(number: int, seed: int) -> None:
    st.html(_STYLE)
    figure = FIGURES[number]
    paragraph(figure.claim, "info")
    if number == _DIAGRAM_FIGURE:
        st.html(_DIAGRAM)
    if number == THRESHOLD_FIGURE:
        _threshold(seed)
    else:
        _curves(number, seed)
    st.caption(notes(number, seed))


def _curves(number: int, seed: int) -> None:
    figure = FIGURES[number]
    dots = shared(f"figure {number} {seed}", "Simulating…", lambda progress: figure.simulate(seed, progress))
    panels = figure_panels(figure, dots)
    chart(f"figure-{number}", panels, columns=min(len(panels), 3), **credit(number, seed))
    settings = Simulation(figure.experiments[0].n, TRIALS, seed)

    def rows() -> pd.DataFrame:
        return pd.concat(
            curve_rows(index, each.clusters, each.theory(index), curves[index.key], each.shares, settings)
            for each, curves in zip(figure.experiments, dots, strict=True)
            for index in figure.indices
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        download(rows, f"figure_{number}")
        for each in (
            (figure.experiments[0], figure.experiments[-1]) if figure.one_panel else figure.experiments
        ):
            common = {"n": each.n, "seed": seed, **each.settings}
            if each.copies_first_class:
                link("adjusted_rand", f"Explore {each.name}", **common)
            else:
                keys = ",".join(index.key for index in figure.indices)
                link("explore", f"Explore {each.name}", indices=keys, c_max=each.clusters[-1], **common)


def _threshold(seed: int) -> None:
    found = shared(f"thresholds {seed}", "Simulating…", lambda progress: simulated_thresholds(seed, progress))
    chart("thresholds", [threshold_figure(found)], columns=1, **credit(THRESHOLD_FIGURE, seed))
    rows = pd.DataFrame({"r": THRESHOLD_CLASSES, "theory": p_star(THRESHOLD_CLASSES), "simulated": found})
    with st.container(horizontal=True, vertical_alignment="center"):
        download(lambda: rows.assign(n=N, trials=TRIALS, seed=seed), f"figure_{THRESHOLD_FIGURE}")
        link("threshold", "Explore the map")
        link("explore", "Explore a truth at the threshold", sizes="4, 1, 1", indices="rand", c_max=9)


def show_claims() -> None:
    findings = shared("claims", "Checking…", lambda _: [claim.check() for claim in CLAIMS])
    count = Counter(standing for standing, _ in findings)
    roughly = f", and {count[Standing.ROUGHLY]} roughly" if count[Standing.ROUGHLY] else ""
    st.header(
        f"{count[Standing.HOLDS]} of its {len(CLAIMS)} claims hold as printed{roughly}", anchor="claims"
    )
    st.markdown(
        "Every verdict below was computed by the same code that scores your files. A claim holds roughly if a "
        "detail is off and its point stands."
    )
    rows = "".join(
        f'<tr class="{standing.name.lower()}"><th scope="row">{claim.source}</th>'
        f"<td>{html.escape(claim.statement)}</td><td><b>{_VERDICTS[standing]}</b></td>"
        f"<td>{html.escape(evidence)}</td></tr>"
        for claim, (standing, evidence) in zip(CLAIMS, findings, strict=True)
    )
    head = "".join(f'<th scope="col">{name}</th>' for name in ("Where", "Claim", "Verdict", "Evidence"))
    st.html(f'<table class="cvi-claims"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>')
