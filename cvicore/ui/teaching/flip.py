"""What the start page shows: the Rand index flips, and why."""

from dataclasses import replace

import numpy as np

from cvicore.bias.entropy import flipping_shares
from cvicore.bias.simulation import N
from cvicore.bias.status import rand_status
from cvicore.bias.theory import closed_form
from cvicore.bias.truths import concentration
from cvicore.formatting import percent
from cvicore.indices import INDICES
from cvicore.plots.curves import curve_panel, ends, padded
from cvicore.plots.panel import STATUS_COLOURS, dots
from cvicore.plots.square import square_panel
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.sentences import rand_sentence
from cvicore.ui.teaching.truth_controls import TruthControls
from cvicore.ui.url import Slider, Values

RAND, CLUSTERS, HEIGHT = INDICES["rand"], np.arange(2, 16), 250
C = Slider("c", "Clusters, c", 2, 15, 4)
CLAIM = "A clustering score can pick the winner before it sees the data"


def lead(truth: TruthControls) -> str:
    text = (
        "The Rand index is the share of pairs that a clustering rightly joins or parts. Here all are "
        "guesses, so a fair score would be flat."
    )
    if truth.typed is not None:
        return text
    flips = flipping_shares(truth.resting["r"], 2)
    if not flips:
        return f"{text} With two classes, **any imbalance** makes it favour fewer clusters."
    return f"{text} **Drag the slider past {percent(flips[-1])}** and watch its preference flip."


def scene(truth: TruthControls, values: Values) -> Scene:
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
