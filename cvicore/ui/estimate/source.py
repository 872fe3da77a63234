"""Which data the page works on: a demo, or the visitor's data."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from cvicore.estimation.demo import listed_products, mistyped_fruit
from cvicore.estimation.items import Items
from cvicore.reading.applying.table_dataset import TableDataset
from cvicore.ui import url
from cvicore.ui.data.box import UPLOADED
from cvicore.ui.data.state import visitor_data
from cvicore.ui.progress import remembered


class Demo(NamedTuple):
    title: str
    rows: Callable[[], TableDataset]
    story: str


DEMOS = {
    "demo": Demo(
        "mistyped fruit", mistyped_fruit, "Three crude rules have grouped some mistyped fruit names."
    ),
    "duplicates": Demo(
        "duplicate listings",
        listed_products,
        "Three rules look for products that a made-up catalogue lists twice. Brand and model code make a product.",
    ),
}


def choose_source() -> str:
    """Without a choice in the URL, the visitor's last one. But files that are new to this page come first."""
    sources = {key: f"Demo: {demo.title}" for key, demo in DEMOS.items()} | {"own": "My own file"}
    visitor, default = visitor_data(), st.session_state.get("estimate-source", "demo")
    if visitor.versions or "changes" in (default, st.query_params.get("data")):
        sources["changes"] = "The two versions in Changes"
    has_own_files = visitor.latest is not None and visitor.latest.example is None
    if has_own_files and st.session_state.get("estimate-uploads") != visitor.uploads:
        st.session_state["estimate-uploads"], default = visitor.uploads, "own"
    if "example" in st.query_params or UPLOADED in st.query_params:
        default = "own"
    source = st.session_state["estimate-source"] = url.select("data", "Data", sources, default, width=230)
    if source != "demo":
        st.query_params["data"] = source
    if source != "own":
        url.drop(UPLOADED, "example")
    return source


def changed_items() -> Items | None:
    """The objects that both versions in Changes hold."""
    versions = visitor_data().versions
    return remembered("changed-items", versions, "", lambda _: Items(versions.shared)) if versions else None


def is_demo() -> bool:
    return st.session_state.get("estimate-source") in DEMOS


def demo_items(source: str) -> Items:
    """The same object from run to run, with all that it has worked out."""
    if f"estimate-items-{source}" not in st.session_state:
        st.session_state[f"estimate-items-{source}"] = Items(DEMOS[source].rows())
    return st.session_state[f"estimate-items-{source}"]
