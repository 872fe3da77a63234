"""The atlas's view of the indices for overlapping and soft clusterings."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import streamlit as st
from scipy.special import expit

from cvicore.bias.random_covers import random_sets, simulate_covers
from cvicore.formatting import number
from cvicore.indices import INDICES
from cvicore.indices.registry import SHARE_INDICES
from cvicore.indices.soft import chances, degrees
from cvicore.labelings.memberships import Soft
from cvicore.labels import Array
from cvicore.plots.panel import GREY, Panel, Trace, axis, dots, line, series_look
from cvicore.ui.chart import live_chart
from cvicore.ui.links import link
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.index_text import FURTHER_NOTATION, index_entry
from cvicore.ui.url import Slider, Values

OBJECTS, CLASSES, IN_TWO, TRIALS = 200, 5, 0.2, 12
CLUSTERS = Slider("c", "Clusters in the random guess", 2, 30, 2)
SHARPNESS = Slider(
    "sharpness", "Sharpness of the probabilities", -2, 3, 0, 0.25, lambda power: f"{power:+.2f}"
)
_POWERS = np.array(SHARPNESS.resting_places)


@cache
def random_cover_curves() -> dict[str, Array]:
    truth = random_sets(OBJECTS, CLASSES, IN_TWO, np.random.default_rng(1))
    indices = [INDICES[key] for key in ("best_match_f1", "bcubed_f1", "omega")]
    curves = simulate_covers(indices, truth, np.array(CLUSTERS.resting_places), IN_TWO, TRIALS)
    return {key: curve.mean for key, curve in curves.items()}


@cache
def sharpened_curves() -> dict[str, Array]:
    """Two Gaussians two standard deviations apart, whose true log-odds are multiplied by 2 to each power."""
    classes = np.arange(4000) % 2
    log_odds = 2 * np.random.default_rng(0).normal(2 * classes - 1)
    softs = [Soft(classes, expit(np.outer(log_odds * 2**power, [-1, 1]))) for power in _POWERS]
    summaries = zip(SHARE_INDICES, (degrees, chances), strict=True)
    return {
        key: np.array([INDICES[key].evaluate(summary(soft)) for soft in softs]) for key, summary in summaries
    }


def _traces(x: Array, curves: Mapping[str, Array], at: int) -> list[Trace]:
    traces = []
    for position, (key, curve) in enumerate(curves.items()):
        colour, symbol = series_look(position)
        traces.append(line(x, curve, colour, INDICES[key].name, dash=("solid", "dash", "dot")[position]))
        traces.append(dots([x[at]], [curve[at]], colour, size=13, symbol=symbol, showlegend=False))
    return traces


def overlap_scene(values: Values) -> Scene:
    curves, at = random_cover_curves(), CLUSTERS.resting_places.index(values["c"])
    f1, bcubed, omega = (f"{abs(curve[at]):.2f}" for curve in curves.values())
    panel = Panel(
        "Overlapping: F1 and BCubed reward fewer clusters",
        "Best-match F1 and BCubed F1 of random guesses fall with the number of clusters, while Omega stays at 0.",
        _traces(np.array(CLUSTERS.resting_places), curves, at),
        {"xaxis": axis("Clusters", (1, 31)), "yaxis": axis("Score", (-0.04, 0.5)), "showlegend": True},
        caption=f"Means of {TRIALS} guesses at {OBJECTS} objects in {CLASSES} classes. A fifth of them are in two.",
        height=300,
    )
    text = f"Pure guessing with {values['c']} clusters gets best-match F1 {f1} and BCubed {bcubed}, but Omega {omega}."
    return Scene([panel], text)


def soft_scene(values: Values) -> Scene:
    curves, power = sharpened_curves(), values["sharpness"]
    at = SHARPNESS.resting_places.index(power)
    honest = line([0, 0], [0, 0.55], GREY, "Honest", width=1.5, hoverinfo="skip")
    panel = Panel(
        "Soft: ARI rewards being too sure, and Brier does not",
        "Soft ARI keeps rising as probabilities are sharpened. The Brier score is smallest at the true probabilities.",
        [*_traces(_POWERS, curves, at), honest],
        {
            "xaxis": axis("← timid · too sure →", (-2.2, 3.2)),
            "yaxis": axis("Score", (0, 0.55)),
            "showlegend": True,
        },
        caption="Two groups that overlap. The likeliest clusters never change. A smaller Brier score is better.",
        height=300,
    )
    soft_ari, brier = (number(curve[at]) for curve in curves.values())
    kind = (
        "the true probabilities"
        if power == 0
        else "probabilities that are too sure"
        if power > 0
        else "timid probabilities"
    )
    return Scene([panel], f"With {kind}, soft ARI is {soft_ari} and the Brier score {brier}.")


def show_membership_bias() -> None:
    sides = (
        ("overlapping", CLUSTERS, overlap_scene, "Compare overlapping clusterings →"),
        ("soft", SHARPNESS, soft_scene, "Compare soft clusterings →"),
    )
    for column, (name, slider, scene, invitation) in zip(st.columns(2), sides, strict=True):
        with column:
            live_chart(name, [slider], scene, columns=1, public=name)
            link("compare", invitation, example=name)
    for key in (key for key, index in INDICES.items() if "partitions" not in index.kinds):
        st.expander(INDICES[key].title).markdown(index_entry(INDICES[key]))
    st.caption(FURTHER_NOTATION)
