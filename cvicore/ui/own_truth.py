"""The explorer's truth: set by sliders, typed, or taken from the file in Compare, and pinned to compare."""

from contextlib import suppress
from typing import Any

import numpy as np
import streamlit as st

from cvicore.bias.size_lists import parse_sizes, sizes_text
from cvicore.errors import InputError
from cvicore.formatting import counted, percent
from cvicore.labels import Array
from cvicore.ui import url
from cvicore.ui.text import paragraph
from cvicore.ui.upload import loaded

PIN_NAMES = "ABC"


def typed_truth() -> Array | None:
    """The field for class sizes, and the shares that it holds. With None the sliders set the truth."""
    text = url.text_input(
        "sizes",
        "Or type any class sizes",
        placeholder="For example 600, 300, 25x4",
        help="Sizes or shares, separated by commas. 25x4 is four classes of 25. Only their ratios count.",
    )
    try:
        return parse_sizes(text) if text.strip() else None
    except InputError as error:
        paragraph(f"{error} The sliders set the truth meanwhile.", "error")
        return None


def pinned_truths() -> list[Array]:
    pins = []
    for text in st.query_params.get_all("pin"):
        with suppress(InputError):
            pins.append(parse_sizes(text))
    return pins[-len(PIN_NAMES) :]


def truth_buttons(values: url.Values, typed: bool) -> None:
    pins = st.query_params.get_all("pin")
    current = st.query_params["sizes"] if typed else _sizes_of_sliders(values)
    st.button(
        "Pin these curves",
        help=f"Keep them in view while you change the truth. The last {len(PIN_NAMES)} stay.",
        disabled=current in pins,
        on_click=_set_url,
        kwargs={"pin": [*pins, current][-len(PIN_NAMES) :]},
    )
    if pins:
        st.button("Clear pins", on_click=_drop_from_url, args=("pin",))
    if typed:
        st.button("Back to the sliders", on_click=_drop_from_url, args=("sizes",))
    dataset = loaded("compare", own=True)
    st.button(
        "Use my file's classes",
        help="Takes the class sizes of the truth uploaded in Compare. They will be part of this page's link.",
        disabled=dataset is None or dataset.truth is None,
        on_click=_take_loaded_sizes,
    )


def pins_key(pins: list[Array]) -> str:
    """What the letters on the pinned curves stand for."""
    return " ".join(
        f"Pin {name}: {counted(len(shares), 'class')}, the largest holding {percent(shares.max())}."
        for name, shares in zip(PIN_NAMES, pins, strict=False)
    )


def _sizes_of_sliders(values: url.Values) -> str:
    others = values["r"] - 1
    if values["balanced"]:
        return sizes_text(np.ones(others + 1, int))
    first = round(100 * values["p1"])
    sizes = np.array([first * others, *[100 - first] * others])
    return sizes_text(sizes // np.gcd.reduce(sizes))


def _take_loaded_sizes() -> None:
    dataset = loaded("compare", own=True)
    if dataset and dataset.truth is not None:
        sizes = np.sort(dataset.cells(dataset.truth).counts)[::-1]
        _set_url(sizes=sizes_text(sizes), n=str(sizes.sum()))


def _drop_from_url(key: str) -> None:
    st.query_params.pop(key, None)


def _set_url(**settings: Any) -> None:
    st.query_params.update(settings)
