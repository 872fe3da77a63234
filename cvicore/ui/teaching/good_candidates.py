"""The explorer's second chart: which number of clusters each index picks among good candidates."""

from collections import defaultdict

import streamlit as st

from cvicore.bias.good_candidates import GoodCandidates
from cvicore.formatting import listed, percent
from cvicore.indices import PARTITION_INDICES, Index
from cvicore.labels import Array
from cvicore.plots.picks import pick_panel, pick_text
from cvicore.ui import url
from cvicore.ui.chart import live_chart
from cvicore.ui.links import link
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.truth_controls import R
from cvicore.ui.text import bullets, paragraph

KEPT = url.Slider("kept", "Labels kept from the truth", 0, 1, 0.5, 0.02, percent)
TITLE = "Good candidates are misjudged too"
LEAD = (
    "Real algorithms do better than chance. These candidates merge or split the true classes to reach "
    "c clusters, keep some of those labels, and draw the rest at random."
)


def good_candidates_section(indices: list[Index], shares: Array, n: int, shareable: bool) -> None:
    st.header(TITLE, anchor="good-candidates")
    st.markdown(LEAD)
    if len(shares) > R.highest:
        paragraph(f"This chart takes truths of up to {R.highest} classes.", "info")
    else:
        candidates = GoodCandidates(shares)
        public = (*(index.key for index in indices), n, *shares.tolist()) if shareable else None
        values = live_chart(
            "good",
            [KEPT],
            lambda at: scene(candidates, indices, at["kept"], n),
            public=public,
            key_to_marks=LEAD,
        )
        if url.checkbox("all_picks", f"Show what all {len(PARTITION_INDICES)} indices pick"):
            every = list(PARTITION_INDICES.values())
            curves = candidates.curves(every, values["kept"], n)
            best = [candidates.picks(*each, n) for each in zip(every, curves, strict=True)]
            groups = _by_pick(candidates, every, best)
            bullets(f"{', '.join(symbols)}: {pick}" for (_, pick), symbols in groups.items())
    link("compare", "See it happen to real k-means runs on handwritten digits →", example="digits")


def scene(candidates: GoodCandidates, indices: list[Index], kept: float, n: int) -> Scene:
    curves, r = candidates.curves(indices, kept, n), len(candidates.shares)
    best = [candidates.picks(*each, n) for each in zip(indices, curves, strict=True)]
    panels = [
        pick_panel(index, candidates.clusters, curve, own, r)
        for index, curve, own in zip(indices, curves, best, strict=True)
    ]
    groups = _by_pick(candidates, indices, best)
    picks = []
    for (is_tie, pick), symbols in groups.items():
        of_one, of_several = ("finds", "find") if is_tie else ("picks", "pick")
        picks.append(f"{listed(symbols, 6)} {of_one if len(symbols) == 1 else of_several} {pick}")
    sentence = f"With {percent(kept)} of labels kept and {r} true classes, {'; '.join(picks)}."
    return Scene(panels, sentence, shares=candidates.shares)


def _by_pick(
    candidates: GoodCandidates, indices: list[Index], best: list[Array]
) -> dict[tuple[bool, str], list[str]]:
    """The symbols by whether they tie and what they pick: single picks first, from the fewest clusters up."""
    picks = [candidates.clusters[each] for each in best]
    groups = defaultdict(list)
    for picked, index in sorted(zip(picks, indices, strict=True), key=lambda p: (len(p[0]) > 1, p[0][0])):
        groups[len(picked) > 1, pick_text(picked)].append(index.symbol)
    return groups
