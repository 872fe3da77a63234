"""Links between pages. The truth that a visitor has shaped travels with them."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

import streamlit as st

_TRUTH_KEYS = ("p1", "r", "balanced", "sizes")
TAKE_A_TRUTH = ("start", "explore", "threshold", "forgives", "indices")


class Link(NamedTuple):
    slug: str
    label: str
    settings: Mapping[str, Any]

    @property
    def script(self) -> str:
        return "app.py" if self.slug == "start" else f"pages/{self.slug}.py"

    @property
    def query(self) -> dict[str, str]:
        """With the visitor's last truth, unless the link has one of its own."""
        carries = self.slug in TAKE_A_TRUTH and not any(key in self.settings for key in _TRUTH_KEYS)
        carried = st.session_state.get("carried", {}) if carries else {}
        # Only one page can use the truth that Compare holds.
        carried = {key: value for key, value in carried.items() if key != "truth" or self.slug == "forgives"}
        return {key: str(value) for key, value in {**carried, **self.settings}.items()}

    @property
    def address(self) -> str:
        return f"./{self.slug.removeprefix('start')}?{urlencode(self.query)}"

    def follow(self) -> None:
        st.switch_page(self.script, query_params=self.query)


def link(slug: str, label: str, **settings: Any) -> None:
    """A link to a page, opened with these URL settings. It keeps the visitor's loaded data."""
    target = Link(slug, label, settings)
    st.page_link(target.script, label=label.replace(" →", "\u00a0→"), query_params=target.query)


def carry(settings: Mapping[str, Any]) -> None:
    """Give these to the next page that takes a truth."""
    st.session_state["carried"] = settings
