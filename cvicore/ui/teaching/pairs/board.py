"""The board on a page. Python scores every next move beforehand, so the browser shows one at once."""

import numpy as np
import streamlit as st

from cvicore.bias.arrangement import CLUSTER_NAMES, EVEN_CLASSES, SKEWED_CLASSES, Arrangement
from cvicore.errors import InputError
from cvicore.indices import Index, get_index
from cvicore.plots.panel import PANEL_SCRIPT, PANEL_STYLE
from cvicore.ui.chart import asset
from cvicore.ui.teaching.pairs.counterexample import show_counterexample
from cvicore.ui.teaching.pairs.lesson import CHALLENGES, FORMULAS, KINDS, lessons
from cvicore.ui.text import paragraph

START = Arrangement(EVEN_CLASSES, "00001111112222033332")

SCRIPT = PANEL_SCRIPT + asset(
    "teaching/pairs/drawing.js",
    "teaching/pairs/objects.js",
    "teaching/pairs/grid.js",
    "teaching/pairs/board.js",
)
STYLE = PANEL_STYLE + asset("teaching/pairs/board.css")
PARTS = {"names": CLUSTER_NAMES, "kinds": KINDS, "formulas": FORMULAS, "challenges": [*map(list, CHALLENGES)]}


def pairs_board() -> None:
    now, index = _from_url(), _linked_index()
    # Always one element, so that the board does not move and remount.
    with st.container(gap="xsmall"):
        example = show_counterexample(index, st.query_params.get("property", ""), now) if index else None
    actions = _actions(now, example or START, np.random.default_rng())
    scored = lessons([*{now, *now.one_move_away(), *actions.values()}], index)

    def store() -> None:
        classes, _, clusters = st.session_state["pairs"]["moved"]["to"].partition("-")
        st.query_params.update(classes=classes, clusters=clusters)

    data = {
        "now": "-".join(now),
        "answers": (st.session_state.get("pairs", {}).get("moved") or {}).get("number", 0),
        "lessons": scored,
        "actions": [(label, "-".join(each)) for label, each in actions.items()],
        **PARTS,
    }
    board = st.components.v2.component("cvicore_pairs", js=SCRIPT, css=STYLE, isolate_styles=False)
    board(key="pairs", data=data, on_moved_change=store)
    if index:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.button("Start the challenges", on_click=st.query_params.clear)
            paragraph(f"They are off while this link's arrangement and {index.symbol} are shown.", "quiet")


def _linked_index() -> Index | None:
    """One more index to follow the arrangement."""
    try:
        return get_index(st.query_params["index"]) if "index" in st.query_params else None
    except InputError:
        paragraph("The link names an index that does not exist.", "warning")
        return None


def _from_url() -> Arrangement:
    classes = st.query_params.get("classes", START.classes)
    try:
        clusters = st.query_params.get(
            "clusters", START.clusters if len(classes) == len(START.classes) else classes
        )
        return Arrangement.parse(classes, clusters)
    except InputError as error:
        paragraph(f"The link's arrangement cannot be shown. {error}", "error")
        return START


def _actions(now: Arrangement, start: Arrangement, rng: np.random.Generator) -> dict[str, Arrangement]:
    """What each button leads to."""
    n, skewed = len(now.classes), now.classes == SKEWED_CLASSES
    clusters = now.clusters if n == len(START.classes) else START.clusters
    return {
        "Shuffle": now.shuffled(rng),
        "Merge two": now.merged(),
        "Split one": now.split(rng),
        "All alone": now.with_clusters(range(n)),
        "All together": now.with_clusters("0" * n),
        "Match the truth": now.with_clusters(now.classes),
        "Even truth" if skewed else "Skewed truth": Arrangement(
            EVEN_CLASSES if skewed else SKEWED_CLASSES, clusters
        ),
        "Start again": start,
    }
