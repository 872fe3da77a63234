"""The frame of every page. Each page sets it up itself, because a deep link bypasses app.py."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import Any, NamedTuple

import streamlit as st

from cvicore.errors import InputError
from cvicore.ui import url
from cvicore.ui.chart import asset, load_plotly
from cvicore.ui.links import carry, link
from cvicore.ui.text import paragraph
from cvicore.ui.turns import in_turn, suit_many_visitors


class Page(NamedTuple):
    section: str
    title: str
    promise: str


PAGES = {
    "start": Page("", "Start", "see the Rand index flip"),
    "pairs": Page("Learn", "Objects and pairs", "see what a score counts"),
    "explore": Page("Learn", "Explore the bias", "watch any index on any truth"),
    "threshold": Page("Learn", "The threshold", "find exactly where Rand flips"),
    "forgives": Page("Learn", "What indices forgive", "choose one by the mistake you fear"),
    "compare": Page("Your data", "Compare", "learn which of your clusterings is best"),
    "study": Page("Your data", "Study", "compare seeds, sweeps and many data sets"),
    "estimate": Page("Your data", "Estimate", "judge a clustering with no full truth"),
    "changes": Page("Your data", "Changes", "see what changed between two versions"),
    "indices": Page("Go deeper", "Index atlas", "look up any index, its bias and its properties"),
    "audit": Page("Go deeper", "Audit an index", "test a formula of your own for bias"),
    "adjusted_rand": Page("Go deeper", "ARI's hidden bias", "see that the adjusted index is biased too"),
    "sampling": Page("Go deeper", "Sampling lab", "score a clustering from a small sample"),
    "paper_figures": Page("Go deeper", "Paper figures", "check the bias paper, claim by claim"),
}
_STYLE, _SCRIPT = asset("shell.css"), asset("shell.js")
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none" stroke-width="5">'
    '<path d="M2 16Q10 5 30 4" stroke="#2f7fd1"/><path d="M2 16Q10 27 30 28" stroke="#d9640a"/></svg>'
)


@contextmanager
def page(slug: str, claim: str, lead: str = "", truth: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Draw the menu, the heading and a link onward around a page, and show bad input as a message.

    A page that shapes a truth gives the settings that make the same `truth` on the others.
    """
    suit_many_visitors()
    with in_turn():
        _open(slug, claim, lead, truth)
        above = st.empty()
        try:
            yield
        except InputError as error:
            paragraph(error, "error")
        departures = url.departures()
        if departures:
            with above:
                paragraph(departures, "warning")
        order = list(PAGES)
        following = order[(order.index(slug) + 1) % len(order)]
        link(following, f"**Next: {PAGES[following].title}**, to {PAGES[following].promise} →")


def _open(slug: str, claim: str, lead: str, truth: Mapping[str, Any] | None) -> None:
    st.set_page_config(f"{PAGES[slug].title} · cvicore", _ICON, layout="wide", initial_sidebar_state=210)
    st.html(f"<style>{_STYLE}</style>")
    if truth is not None:
        carry(truth)
    _menu()
    st.title(claim, anchor=False)
    if lead:
        st.markdown(lead)
    with st.container(key="unseen-loader"):
        st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
        load_plotly()


def _menu() -> None:
    with st.sidebar:
        st.html('<p class="cvi-brand">cvicore</p>')
        for section, entries in groupby(PAGES.items(), lambda entry: entry[1].section):
            if section:
                st.html(f'<p class="cvi-section">{section}</p>')
            for slug, entry in entries:
                link(slug, entry.title)
