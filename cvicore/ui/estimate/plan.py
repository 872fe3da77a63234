"""Before the first question: how many answers a wanted precision takes, and drawing them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import streamlit as st

from cvicore.arguments import DEFAULT_GUESS, POLICIES, Policy, Progress
from cvicore.estimation.items import Items
from cvicore.estimation.paired import MOST_ANSWERS
from cvicore.estimation.planning import have_small_clusters, needs_entities, widest
from cvicore.estimation.sheets import Sheet
from cvicore.formatting import counted, plural
from cvicore.indices import Index
from cvicore.indices.entropies import Entropies
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array
from cvicore.plots.estimation import plan_panel
from cvicore.ui import url
from cvicore.ui.chart import live_chart
from cvicore.ui.estimate.answer_store import answer_store
from cvicore.ui.estimate.rivals import choose_rivals, offer_sample
from cvicore.ui.estimate.source import is_demo
from cvicore.ui.progress import remembered, shared
from cvicore.ui.scenes import Scene
from cvicore.ui.text import paragraph

_MARGIN = url.Slider("margin", "Wanted margin of error", 0.01, 0.3, 0.1, 0.01, "±{:.2f}".format)
_GUESS = url.Slider("guess", "The ARI that you expect", 0.0, 1.0, DEFAULT_GUESS, 0.05)
_SAMPLING = {"stratified": "Stratified: more joined pairs", "uniform": "Uniform: all pairs alike"}
_UNASSIGNED = {
    "auto": "What suits the clusters",
    "cluster": "One more cluster",
    "singletons": "A cluster each",
    "mixed": "Blanks alone, noise as one cluster",
}
_VERBS = {"pairs": "Judge", "points": "Label", "entities": "Resolve"}
_ASKS = {
    "pairs": "For a pair, you say whether the two belong together.",
    "points": "For a point, you type its class.",
    "entities": "For an entity, you see one random record and tick all its duplicates. "
    "With small clusters, only that shows what a candidate has missed.",
}
_SIZES = np.geomspace(10, MOST_ANSWERS, 19).round().astype(int)


def chosen_policy() -> Policy | None:
    """The choice for unassigned items, for what is drawn above its control."""
    wanted = st.query_params.get("unassigned")
    return wanted if wanted in POLICIES and wanted in _UNASSIGNED else None


def plan_first_sample(items: Items, name: str, index: Index, as_rivals: bool) -> None:
    every = items.rows.candidates
    if as_rivals:
        paragraph(
            f"Is “{every[1]}” better than “{every[0]}”, on the {counted(len(items), 'object')} that both hold?",
            "lead",
        )
        offer_sample(items, every[::-1], chosen_policy(), name)
        st.subheader("Or estimate the score of each", anchor=False)
    main = st.container()
    if every[1:] and not as_rivals:
        with st.expander("Only which of two is better? That takes fewer answers"):
            rivals = choose_rivals(every, "rivals-to-plan", optional=False)
            if rivals:
                offer_sample(items, rivals, chosen_policy(), name)
    with st.expander("Candidates and sampling"):
        names = st.multiselect(
            "Candidates to judge, all with the same answers", every, every, select_all=False
        ) or list(every)
        with st.container(horizontal=True):
            stratify = url.select("sampling", "How pairs are drawn", _SAMPLING) == "stratified"
            url.select("unassigned", "Unassigned items count as", _UNASSIGNED)
            guess = url.number_input(_GUESS)

    policy = chosen_policy()

    def blank_sheets(_: Progress) -> dict[str, Sheet]:
        return {
            kind: replace(Sheet.blank(items, names, kind, stratify=stratify, policy=policy), data_name=name)
            for kind in _worth_offering(
                [items.partition(each, policy or items.default_policy) for each in names], index
            )
        }

    with main:
        blanks = remembered("blank-sheets", (items, names, stratify, policy, index), "", blank_sheets)
        needed = _plan_chart(items, blanks, index, guess)
        with st.container(horizontal=True, vertical_alignment="center"):
            for kind, sheet in blanks.items():
                total = needed[kind] or min(sheet.most, MOST_ANSWERS)
                st.button(
                    f"{_VERBS[kind]} {counted(total, sheet.noun)}",
                    key=f"draw-{kind}",
                    type="primary",
                    on_click=lambda sheet=sheet, total=total: answer_store().open(
                        sheet.reseeded().extended(items, total)
                    ),
                )
            paragraph(" ".join([*(_ASKS[kind] for kind in blanks), "Stop when you like."]), "quiet")


def _worth_offering(candidates: list[Partition], index: Index) -> list[str]:
    if index.consumes is Entropies:
        return ["points"]
    if needs_entities(candidates, index):
        return ["entities"]
    return ["pairs", "entities" if have_small_clusters(candidates) else "points"]


def plan_more(items: Items, sheet: Sheet, index: Index) -> None:
    """The same chart with the answers so far as a pilot, and a button that lengthens the sheet."""
    kind = plural(sheet.noun)
    total = _plan_chart(items, {kind: sheet}, index, DEFAULT_GUESS)[kind] or min(sheet.most, MOST_ANSWERS)
    more = total - len(sheet.questions)
    if more <= 0:
        paragraph(f"This sample already has {counted(len(sheet.questions), sheet.noun)}.", "quiet")
    elif st.button(f"Add {counted(more, sheet.noun)}", key="extend", type="primary"):
        answer_store().extend(sheet.draw, items, total)
        st.rerun()


def _plan_chart(
    items: Items, sheets: Mapping[str, Sheet], index: Index, guess: float
) -> dict[str, int | None]:
    def half_widths(progress: Progress) -> dict[str, tuple[Array, Array]]:
        curves: dict[str, tuple[Array, Array]] = {}
        for kind, sheet in sheets.items():
            expected = sheet.forecasts(items, index, guess)
            sizes, widths = np.unique(_SIZES.clip(max=sheet.most)), []
            for t in sizes.tolist():
                widths.append(widest(expected, t))
                progress((len(curves) + len(widths) / len(sizes)) / len(sheets))
            curves[kind] = sizes, np.array(widths)
        return curves

    draws = [(sheet.draw.policy, sheet.draw.design) for sheet in sheets.values()]
    if is_demo() and not index.definition and not any(sheet.answers for sheet in sheets.values()):
        widths = shared(f"plan {draws} {index.key} {guess}", "Planning…", half_widths)
    else:
        widths = remembered("plan", (items, sheets, index, guess), "Planning…", half_widths)

    def needed(margin: float) -> dict[str, int | None]:
        return {kind: _reaching(sizes, curve, margin) for kind, (sizes, curve) in widths.items()}

    def scene(values: url.Values) -> Scene:
        margin, counts = values["margin"], needed(values["margin"])
        costs = " or ".join(
            f"{f'about {t:,}' if t else f'over {MOST_ANSWERS:,}'} {kind}" for kind, t in counts.items()
        )
        sentence = f"To know {index.symbol} to within ±{margin:.2f}, with 95% confidence, takes {costs}."
        if not all(counts.values()):
            sentence += " Accept a wider margin" + (", or take the other." if any(counts.values()) else ".")
        return Scene([plan_panel(index, _SIZES, widths, margin, counts)], sentence)

    return needed(live_chart("plan", [_MARGIN], scene)["margin"])


def _reaching(sizes: Array, widths: Array, margin: float) -> int | None:
    """Where the curve comes down to the margin for good, rounded up to ten."""
    falling = np.maximum.accumulate(widths[::-1])
    if falling[0] > margin:
        return None
    t = np.exp(np.interp(margin, falling.clip(max=1), np.log(sizes[::-1])))
    return min(10 * int(np.ceil(round(t) / 10)), int(sizes[-1]))
