"""The truth that a visitor shapes, with sliders or typed sizes, and what each page needs to show it."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from cvicore.bias.size_lists import parse_sizes
from cvicore.bias.truths import balanced_shares, skewed_shares
from cvicore.errors import InputError
from cvicore.formatting import counted, percent
from cvicore.labels import Array
from cvicore.ui import url
from cvicore.ui.text import paragraph

P1 = url.Slider(
    "p1",
    "Share of the first class, p1",
    0.01,
    0.99,
    0.2,
    0.001,
    percent,
    stops=tuple(each / 100 for each in range(1, 100)),
)
R = url.Slider("r", "True classes, r", 2, 50, 5, stops=(*range(2, 13), 15, 20, 25, 30, 40, 50))
BALANCED = url.toggle("balanced", "Balanced truth")
FEW_STOPS = [
    replace(P1, stops=tuple(each / 20 for each in range(1, 20))),
    replace(R, stops=(2, 3, 5, 10, 20)),
]
"""For a chart in which each position takes many indices."""

MOST_CLASSES_IN_FULL = 200
"""Past this, a truth gets no strip and no curves that need its whole table."""


@dataclass(frozen=True, eq=False)
class TruthControls:
    """From the sliders' values to class shares. Where a page lacks a slider, the URL gives its value."""

    typed: Array | None
    problem: str
    """Why typed sizes could not be read."""
    resting: url.Values

    @classmethod
    def from_url(cls, with_switch: bool = False) -> "TruthControls":
        text = st.query_params.get("sizes", "")
        resting = url.read_all([P1, R]) | {"balanced": with_switch and BALANCED.read()}
        try:
            return cls(parse_sizes(text) if text.strip() else None, "", resting)
        except InputError as error:
            return cls(None, f"{error} The sliders set the truth meanwhile.", resting)

    def shares(self, values: url.Values) -> Array:
        if self.typed is not None:
            return self.typed
        values = self.resting | values
        even = values["balanced"] or values["p1"] == 1 / values["r"]
        return balanced_shares(values["r"]) if even else skewed_shares(values["p1"], values["r"])

    def shown(self, values: url.Values) -> dict[str, Any]:
        """A scene's strip, and its sliders that have no say."""
        shares = self.shares(values)
        if self.typed is None:
            return {"shares": shares, "fixed": {"p1": percent(shares[0])} if values.get("balanced") else {}}
        strip = shares if len(shares) <= MOST_CLASSES_IN_FULL else ()
        return {"shares": strip, "fixed": {"p1": "typed", "r": f"{len(shares):,}", "balanced": ""}}

    def public(self, *more: object) -> object:
        """Typed sizes may come from a visitor's file, so their charts are never shared."""
        return ("sliders", *more) if self.typed is None else None

    @property
    def settings(self) -> dict[str, Any]:
        """What makes the same truth on any page that takes one."""
        if self.typed is not None:
            return {"sizes": st.query_params["sizes"]}
        values = self.resting | ({"p1": 1 / self.resting["r"]} if self.resting["balanced"] else {})
        return {each.key: values[each.key] for each in (P1, R) if values[each.key] != each.default}

    def offer_way_back(self, has_r_slider: bool = True) -> None:
        """On a page whose own controls could not undo the truth that came with the visitor."""
        if self.problem:
            paragraph(self.problem, "error")
        if self.typed is None and (has_r_slider or self.resting["r"] == R.default):
            return
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            label = f"Back to {R.default} classes" if self.typed is None else "Back to the sliders"
            st.button(label, on_click=url.drop, args=("r" if self.typed is None else "sizes",))
            paragraph(f"This truth of {counted(len(self.shares({})), 'class')} came with your link.", "quiet")
