"""What each index charges for known mistakes, and which one to let decide."""

import math

import streamlit as st

from cvicore.bias.damage import MISTAKES, Damage
from cvicore.formatting import counted, number
from cvicore.indices import PARTITION_INDICES, Index, select_indices
from cvicore.indices.registry import as_text
from cvicore.labels import Array
from cvicore.ui import url
from cvicore.ui.chart import live_chart
from cvicore.ui.data import state
from cvicore.ui.links import link
from cvicore.ui.progress import remembered
from cvicore.ui.shell import page
from cvicore.ui.teaching.forgiving import (
    CLAIM,
    KEY_TO_MARKS,
    LEAD,
    USUAL,
    USUAL_FEAR,
    WORDS,
    fitness,
    recommended,
    scene,
    sizes_of,
    typed_sizes,
)
from cvicore.ui.teaching.linked_table import linked_table
from cvicore.ui.teaching.own_truth import class_sizes, has_class_sizes
from cvicore.ui.teaching.truth_controls import FEW_STOPS, TruthControls
from cvicore.ui.text import literal, paragraph
from cvicore.ui.url import Values

CHOICES = {
    key: index.title
    for key, index in {**PARTITION_INDICES, **url.formulas("indices")}.items()
    if index.best is not None and math.isfinite(index.bounds[1])
}
FEARS = {name: f"I most fear {words.fear}" for name, words in WORDS.items()}
truth = TruthControls.from_url()
compared = state.compared()
wanted = st.query_params.get("truth")
# The visitor's own truth comes first. An example's is used only on request.
wants_compared = wanted == "compare" or (wanted != "sliders" and state.compared(own=True) is not None)
uses_compared = wants_compared and has_class_sizes(compared)
# Compare scores overlapping clusters by indices of their own, and would ignore one of these.
overlaps = compared is not None and compared.overlapping


def fixed_sizes() -> Array | None:
    """Of the truth in Compare, or of typed classes. None while the sliders shape the truth."""
    if has_class_sizes(compared):
        if uses_compared:
            sizes = class_sizes(compared)
            paragraph(
                f"The truth is “{compared.truth}” from Compare: {counted(len(sizes), 'class')}.", "quiet"
            )
            st.button("Use the sliders instead", on_click=use_sliders)
            return sizes
        st.button("Use the truth in Compare", on_click=st.query_params.update, kwargs={"truth": "compare"})
    elif overlaps:
        paragraph(
            "The clusters in Compare overlap, and these indices cannot score them. So the truth below is made up.",
            "info",
        )
        link("indices", "See the indices for overlapping clusters →", view="memberships")
    elif wanted == "compare":
        paragraph("Compare holds no truth in this tab, so the one below is used.", "info")
    if truth.typed is None:
        return None
    st.button("Back to the sliders", on_click=url.drop, args=("sizes",))
    return typed_sizes(st.query_params["sizes"])


def use_sliders() -> None:
    st.query_params["truth"] = "sliders"
    url.drop("sizes")


def show(indices: list[Index], fear: str, sizes: Array | None) -> Damage:
    def damaged(values: Values) -> Damage:
        return Damage.of(sizes_of(truth.shares(values)), indices)

    resting = damaged({}) if sizes is None else own_damage("forgives", sizes, indices)
    is_public = sizes is None and not any(index.definition for index in indices)
    live_chart(
        "charges",
        FEW_STOPS if sizes is None else [],
        lambda values: scene(resting if values.items() <= truth.resting.items() else damaged(values), fear),
        public=(fear, *(index.key for index in indices)) if is_public else None,
        key_to_marks=KEY_TO_MARKS,
    )
    return resting


def own_damage(key: str, sizes: Array, indices: list[Index]) -> Damage:
    return remembered(
        key,
        (sizes.tobytes(), indices),
        "Scoring the mistakes…",
        lambda _: Damage.of(sizes, indices).worked_out(),
    )


has_sliders = truth.typed is None and not uses_compared
hint = " Drag the first class to 80% to make the others rare." if has_sliders else ""

with page(
    "forgives",
    CLAIM,
    LEAD + hint,
    truth.settings | ({"truth": "compare"} if uses_compared else {}),
):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        fear = url.select(
            "fear",
            "The mistake that you fear most",
            FEARS,
            USUAL_FEAR,
            label_visibility="collapsed",
            width=400,
        )
        onward = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    source = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    main = st.container(gap="xsmall")
    left, right = st.columns([3, 2])
    with left:
        chosen = select_indices(
            url.multiselect("indices", "Indices", CHOICES, USUAL, max_selections=14, wrap=True)
        )
    with right:
        url.text_input(
            "sizes",
            "Or type any class sizes",
            placeholder="For example 600, 300, 25x4",
            disabled=uses_compared,
        )
        if truth.problem:
            paragraph(truth.problem, "error")
    with source:
        sizes = fixed_sizes()
    with main:
        if chosen:
            damage = show(chosen, fear, sizes)
        else:
            paragraph("There is no index to show. Choose one below.", "info")
    if chosen:
        index = recommended(damage, fear)
        if index and not overlaps:
            with onward:
                link("compare", f"**Decide by {literal(index.symbol)} in Compare →**", index=as_text(index))
                link("study", "or in a study →", index=as_text(index))
        st.caption(f"The truth has {damage.sizes.sum():,} objects. {KEY_TO_MARKS}")
        if url.checkbox("all", f"List all {len(PARTITION_INDICES)} indices"):
            every = own_damage("forgives-all", damage.sizes, list(PARTITION_INDICES.values()))
            rows = [
                [[index.title], *([number(charge)] for charge in charges), [fitness(objection)]]
                for index, charges, objection in zip(
                    every.indices, every.charges, every.objections, strict=True
                )
            ]
            headings = ["Index", *(WORDS[name].title for name in MISTAKES), "Fit to decide alone"]
            linked_table("charges-all", "Every index's penalties, in its own units", headings, rows)
