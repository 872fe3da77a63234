"""A live chart as one HTML file, whose sliders work with no server."""

import json

import streamlit as st
from plotly.offline import get_plotlyjs

from cvicore.reports.html import template
from cvicore.ui.chart import CHART_SCRIPT, CHART_STYLE, shown_in
from cvicore.ui.scenes import as_sent


def offer_html(key: str, title: str = "", lead: str = "") -> None:
    """For the chart with this key, under the page's own heading unless given another."""
    shown, heading = shown_in(key), (title, lead) if title else st.session_state["heading"]

    def page() -> str:
        return template("view.html").render(
            title=heading[0],
            lead=heading[1].replace("*", ""),
            shown=json.loads(bytes(as_sent(shown))),
            plotly=get_plotlyjs(),
            script=CHART_SCRIPT,
            style=CHART_STYLE,
        )

    st.download_button(
        "Save view as HTML",
        page,
        f"cvicore-{key}.html",
        "text/html",
        key=f"html-{key}",
        help="One file for a course's web site. Its sliders work with no server.",
        on_click="ignore",
    )
