"""What each index charges for known mistakes, and which one to let decide."""

import math

import streamlit as st

from cvicore.bias.damage import MISTAKES, MOST_FOR_A_RIVAL, Damage
from cvicore.formatting import counted, number
from cvicore.indices import INDICES, Index, select_indices
from cvicore.labels import Array
from cvicore.ui import url
from cvicore.ui.chart import live_chart
from cvicore.ui.data import state
from cvicore.ui.links import link
from cvicore.ui.progress import remembered
from cvicore.ui.shell import page
from cvicore.ui.teaching.forgiving import CLAIM, LEAD, USUAL, WORDS, fitness, scene, sizes_of, typed_sizes
from cvicore.ui.teaching.linked_table import linked_table
from cvicore.ui.teaching.truth_controls import FEW_STOPS, TruthControls
from cvicore.ui.text import paragraph
from cvicore.ui.url import Values

CHOICES = {
    key: index.title
    for key, index in INDICES.items()
    if index.best is not None and math.isfinite(index.bounds[1])
}
FEARS = {name: f"I most fear {words.fear}" for name, words in WORDS.items()}
truth = TruthControls.from_url()
compared = state.compared() if st.query_params.get("truth") == "compare" else None


def fixed_sizes() -> Array | None:
    """Of the truth in Compare, or of typed classes. None while the sliders shape the truth."""
    if st.query_params.get("truth") == "compare":
        if compared and compared.truth:
            sizes = compared.cells(compared.truth).counts
            paragraph(
                f"The truth is “{compared.truth}” from Compare: {counted(len(sizes), 'class')}.", "quiet"
            )
            return sizes
        paragraph("Compare holds no truth in this tab, so the one below is used.", "info")
    return None if truth.typed is None else typed_sizes(st.query_params["sizes"])


def show(indices: list[Index], fear: str, sizes: Array | None) -> Damage:
    def damaged(values: Values) -> Damage:
        return Damage.of(sizes_of(truth.shares(values)), indices)

    resting = damaged({}) if sizes is None else own_damage("forgives", sizes, indices)
    live_chart(
        "charges",
        FEW_STOPS if sizes is None else [],
        lambda values: scene(resting if values.items() <= truth.resting.items() else damaged(values), fear),
        public=(fear, *(index.key for index in indices)) if sizes is None else None,
    )
    return resting


def own_damage(key: str, sizes: Array, indices: list[Index]) -> Damage:
    return remembered(
        key,
        (sizes.tobytes(), indices),
        "Scoring the mistakes…",
        lambda _: Damage.of(sizes, indices).worked_out(),
    )


has_sliders = truth.typed is None and "truth" not in st.query_params
hint = " Drag the first class to 80% to make the others rare." if has_sliders else ""

with page(
    "forgives",
    CLAIM,
    LEAD + hint,
    truth.settings | ({"truth": "compare"} if compared else {}),
):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        fear = url.select(
            "fear", "The mistake that you fear most", FEARS, "lose", label_visibility="collapsed", width=400
        )
        onward = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    source, main = st.container(gap="xsmall"), st.container(gap="xsmall")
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
            disabled="truth" in st.query_params,
        )
        if truth.problem:
            paragraph(truth.problem, "error")
    buttons = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with buttons:
        if "truth" in st.query_params or truth.typed is not None:
            st.button("Back to the sliders", on_click=url.drop, args=("truth", "sizes"))
        if "truth" not in st.query_params:
            data = state.compared()
            st.button(
                "Use the truth in Compare",
                help="Upload your labels there first.",
                disabled=not (data and data.truth),
                on_click=st.query_params.update,
                kwargs={"truth": "compare"},
            )
    with source:
        sizes = fixed_sizes()
    with main:
        if chosen:
            damage = show(chosen, fear, sizes)
        else:
            paragraph("There is no index to show. Choose one below.", "info")
    if chosen:
        if index := damage.strictest(fear):
            with onward:
                link("compare", f"**Decide by {index.symbol} in Compare →**", index=index.key)
                link("study", "or in a study →", index=index.key)
        with buttons:
            everything = url.checkbox("all", f"List all {len(INDICES)} indices")
        st.caption(
            f"The truth has {damage.sizes.sum():,} objects. The star goes to the index that gives your fear the "
            "largest share of its five charges, among those fit to decide. Such an index notices every mistake, and "
            f"scores both one big cluster and all singletons under {MOST_FOR_A_RIVAL}."
        )
        if everything:
            every = own_damage("forgives-all", damage.sizes, list(INDICES.values()))
            rows = [
                [[index.title], *([number(charge)] for charge in charges), [fitness(objection)]]
                for index, charges, objection in zip(
                    every.indices, every.charges, every.objections, strict=True
                )
            ]
            headings = ["Index", *(WORDS[name].title for name in MISTAKES), "Fit to decide"]
            linked_table("charges-all", "What every index charges, in its own units", headings, rows)
