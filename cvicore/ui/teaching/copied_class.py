"""What the page on ARI's bias shows."""

import math

import numpy as np

from cvicore.bias.copied_class import (
    ARI,
    copied_curve,
    copied_status,
    copied_truth,
    q_star,
)
from cvicore.bias.simulation import N
from cvicore.bias.truths import concentration
from cvicore.formatting import percent, told_apart
from cvicore.plots.curves import curve_panel, padded
from cvicore.plots.maps import copied_class_map
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.sentences import DOES, SIDE
from cvicore.ui.url import Slider, Values

CLUSTERS = np.arange(2, 16)
SLIDERS = [
    Slider("second", "Second class's share of the rest", 0.01, 0.99, 0.2, 0.01, percent),
    Slider("f", "Copied class, f", 0.01, 0.9, 0.2, 0.01, percent),
    Slider("r", "True classes, r", 3, 50, 5),
]
HEADING = (
    "Get one class right, and even the adjusted index is biased",
    "Every candidate here copies the first class and guesses the rest, so all know equally much. "
    "**Grow the second class** and ARI flips.",
)
REASON = (
    "Why it happens",
    "ARI is flat only for candidates that know nothing. These earn a fixed credit for the copied class. "
    "More clusters then break up the guessed part, which undoes wrong merges but also parts true pairs. "
    "If the other classes are small there are few true pairs to lose, and splitting pays. "
    "If one is large, it does not.",
)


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
