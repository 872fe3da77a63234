"""What the page on the threshold shows."""

import numpy as np

from cvicore.bias.entropy import vi_beta_status
from cvicore.plots.maps import entropy_panel, threshold_map
from cvicore.plots.triangle import triangle_panel
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.sentences import beta_sentence
from cvicore.ui.teaching.truth_controls import TruthControls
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
HEADING = (
    "Rand flips when one class holds about 70% of the data",
    "That is where two random objects become more likely to share a class than not. With only two classes, "
    "it never favours more clusters.",
)
OTHER_ORDERS = (
    "Another entropy moves the threshold",
    "Rand is a distance in disguise: the variation of information, VI, built on an entropy of order "
    "β = 2. A higher order listens more to the largest class. **Drag β** above, and all three charts show VI "
    "of that order.",
)


def scene(truth: TruthControls, values: Values) -> Scene:
    shares, beta = truth.shares(values), values["beta"]
    status = vi_beta_status(shares, beta)
    panels = [draw(shares, beta, status) for draw in (threshold_map, entropy_panel, triangle_panel)]
    return Scene(panels, beta_sentence(shares, beta), status, **truth.shown(values))
