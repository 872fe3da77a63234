"""Charts on a page, still or following sliders while the thumb is down."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st
from plotly.offline import get_plotlyjs

from cvicore.plots.panel import PANEL_SCRIPT, PANEL_STYLE, Panel
from cvicore.ui.links import Link
from cvicore.ui.scenes import Scene, SceneFunction, as_sent, control
from cvicore.ui.url import Slider, Values, read_all


@cache
def asset(*names: str) -> str:
    return "".join((files(__package__) / name).read_text(encoding="utf-8") for name in names)


CHART_SCRIPT = PANEL_SCRIPT + asset("common.js", "sliders.js", "chart.js")
CHART_STYLE = PANEL_STYLE + asset("chart.css")


@dataclass(frozen=True)
class PanelSet:
    """Panels that can be saved as one picture: the first `count` of a chart's, or all."""

    label: str
    title: str
    count: int | None = None


def chart(
    key: str,
    panels: Sequence[Panel],
    *,
    columns: int = 3,
    narrowest: int = 230,
    context: str = "",
    choosable: bool = False,
    region: dict[str, Any] | None = None,
    together: Sequence[PanelSet] = (),
) -> dict[str, Any] | None:
    """Panels in a grid of at most `columns`, each at least `narrowest` pixels wide.

    The `context` is what the page says elsewhere and a saved picture needs. If it is `choosable`, returns the
    row and column of the `cell` that was clicked in a heat map, or the ranges `x` and `y` of a region.
    An earlier `region` is marked when the chart first appears.
    Each set of panels in `together` gets buttons that save it as one picture.
    """
    shown = {"key": key, "columns": columns, "narrowest": narrowest, "context": context, "sliders": []}
    shown |= {"scene": Scene(panels).parts, "choosable": choosable, "region": region, "together": together}
    return _mount(key, shown, on_chosen_change=lambda: None).chosen


def live_chart(
    key: str,
    sliders: Sequence[Slider],
    scene: SceneFunction,
    *,
    columns: int = 3,
    narrowest: int = 230,
    public: object = None,
    links: Sequence[Sequence[Link]] = (),
    key_to_marks: str = "",
) -> Values:
    """Sliders and the scene that follows them. Returns the values, which the URL holds.

    `scene` is called for every position of every slider, so it must be quick. Give `public` to let all
    visitors share the result: it must name everything else that `scene` depends on, and never a user's data.
    `links` has a row for each panel. Saved pictures get the `key_to_marks`.
    """
    values, name = read_all(sliders), None if public is None else f"{key} {public!r}"
    resting = scene(values)
    shown = as_sent(resting.parts)

    def store() -> None:
        moved = st.session_state[key]["moved"]["values"]
        st.query_params.update(
            {each.key: each.nearest(moved[each.key]) for each in sliders if each.key in moved}
        )

    data = {
        "key": key,
        "columns": columns,
        "narrowest": narrowest,
        "scene": shown,
        "keyToMarks": key_to_marks,
        "stamp": zlib.crc32(shown),
        "sliders": [
            control(each, sliders, scene, values, name, live=each.key not in resting.fixed)
            for each in sliders
        ],
    }
    st.session_state[f"{key}-stamp"] = data["stamp"]
    visit = {
        "answers": (st.session_state.get(key, {}).get("moved") or {}).get("number", 0),
        "links": [[(each.label, each.address) for each in row] for row in links],
    }
    result = _mount(key, data | visit, on_moved_change=store, on_followed_change=lambda: None)
    if result.followed:
        links[result.followed[0]][result.followed[1]].follow()
    return values


def overlay(key: str, layer: Sequence[Panel], sentence: str = "") -> None:
    """Add slow work to a chart already shown. It hides while a slider is off its value.

    Each panel of the `layer` adds its traces to the chart's, and lends it its words.
    """
    every = (panel.parts for panel in layer)
    parts = as_sent([{name: each[name] for name in ("data", "status", "caption", "alt")} for each in every])
    data = {"key": key, "stamp": st.session_state[f"{key}-stamp"], "layer": parts, "sentence": sentence}
    _mount(f"unseen-{key}", data)


def load_plotly() -> None:
    """Send Plotly to this browser tab, once, from the installed package."""

    def remember() -> None:
        st.session_state["plotly-loaded"] = True

    if not st.session_state.get("plotly-loaded"):
        loader = st.components.v2.component("cvicore_plotly", js=asset("common.js", "plotly_loader.js"))
        loader(key="unseen-plotly", data=_deflated_plotly(), on_loaded_change=remember)


@cache
def _deflated_plotly() -> bytes:
    return zlib.compress(get_plotlyjs().encode())


def _mount(key: str, data: dict[str, Any], **callbacks: Any) -> Any:
    """As bytes, since Streamlit would write a mapping as JSON twice, and slowly."""
    component = st.components.v2.component(
        "cvicore_chart", js=CHART_SCRIPT, css=CHART_STYLE, isolate_styles=False
    )
    return component(key=key, data=bytes(as_sent(data)), **callbacks)
