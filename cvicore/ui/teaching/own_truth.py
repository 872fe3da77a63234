"""The explorer's truth: set by sliders, typed, or taken from the file in Compare, and pinned to compare."""

from contextlib import suppress
from fractions import Fraction
from string import ascii_uppercase
from typing import Any, TypeGuard

import numpy as np
import streamlit as st

from cvicore.bias.size_lists import parse_sizes, sizes_text
from cvicore.errors import InputError
from cvicore.formatting import counted, percent
from cvicore.labelings.dataset import Dataset
from cvicore.labels import Array
from cvicore.ui import url
from cvicore.ui.data.state import compared
from cvicore.ui.teaching.truth_controls import P1, TruthControls
from cvicore.ui.text import paragraph

_MOST_PINS = 3
_DROPPED = url.Slider("pins_dropped", "", 0, 10**6, 0)


def has_class_sizes(dataset: Dataset | None) -> TypeGuard[Dataset]:
    """Where classes overlap, each combination of them would pass for a class."""
    return dataset is not None and dataset.truth is not None and not dataset.overlapping


def class_sizes(dataset: Dataset) -> Array:
    """Of the first truth, largest first."""
    return np.sort(dataset.cells(dataset.truths[0]).counts)[::-1]


def sizes_field(truth: TruthControls) -> None:
    url.text_input(
        "sizes",
        "Or type any class sizes",
        placeholder="For example 600, 300, 25x4",
        help="Sizes or shares, separated by commas. 25x4 is four classes of 25. Only their ratios count.",
    )
    if truth.problem:
        paragraph(truth.problem, "error")


def pinned_truths() -> dict[str, Array]:
    """By letter. A pin keeps its letter when an older one makes way."""
    pins = {}
    for number, text in [*enumerate(st.query_params.get_all("pin"), _DROPPED.read())][-_MOST_PINS:]:
        with suppress(InputError):
            pins[ascii_uppercase[number % 26]] = parse_sizes(text)
    return pins


def truth_buttons(truth: TruthControls) -> None:
    pins, typed = st.query_params.get_all("pin"), truth.typed is not None
    current = st.query_params["sizes"] if typed else _sizes_of_sliders(truth)
    dropped = _DROPPED.read() + max(len(pins) + 1 - _MOST_PINS, 0)
    st.button(
        "Pin these curves",
        help=f"Keep them in view while you change the truth. The last {_MOST_PINS} stay.",
        disabled=current in pins,
        on_click=_set_url,
        kwargs={"pin": [*pins, current][-_MOST_PINS:]} | ({_DROPPED.key: dropped} if dropped else {}),
    )
    if pins:
        st.button("Clear pins", on_click=url.drop, args=("pin", _DROPPED.key))
    if typed:
        st.button("Back to the sliders", on_click=url.drop, args=("sizes",))
    st.button(
        "Use my file's classes",
        help="Takes the class sizes of the truth uploaded in Compare, if its classes do not overlap. "
        "They will be part of this page's link.",
        disabled=not has_class_sizes(compared(own=True)),
        on_click=_take_loaded_sizes,
    )


def pins_key(pins: dict[str, Array]) -> str:
    """What the letters on the pinned curves stand for."""
    return " ".join(
        f"Pin {name}, dotted: {counted(len(shares), 'class')}, the largest holding {percent(shares.max())}."
        for name, shares in pins.items()
    )


def _sizes_of_sliders(truth: TruthControls) -> str:
    shares = truth.shares({})
    if shares[0] == shares[-1]:
        return sizes_text(np.ones(len(shares), int))
    whole = Fraction(shares[0]).limit_denominator(round(1 / P1.step)).denominator
    sizes = np.rint(shares * (len(shares) - 1) * whole).astype(int)
    return sizes_text(sizes // np.gcd.reduce(sizes))


def _take_loaded_sizes() -> None:
    dataset = compared(own=True)
    if has_class_sizes(dataset):
        sizes = class_sizes(dataset)
        _set_url(sizes=sizes_text(sizes), n=str(sizes.sum()))


def _set_url(**settings: Any) -> None:
    st.query_params.update(settings)
