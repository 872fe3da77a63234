"""What a live chart shows, worked out for every place where a slider's thumb can rest."""

import base64
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import streamlit as st

from cvicore.bias.status import Bias
from cvicore.plots.panel import GREY, STATUS_COLOURS, Panel, plain
from cvicore.ui.url import Slider, Values

_ENCODER = msgspec.json.Encoder(enc_hook=lambda array: array.tolist())


@dataclass(frozen=True)
class Scene:
    """Everything that follows the sliders. All text is plain text."""

    panels: Sequence[Panel]
    sentence: str = ""
    status: Bias | None = None
    shares: Any = ()
    """The truth's class shares, drawn as a strip."""
    fixed: dict[str, str] = field(default_factory=dict)
    """Sliders that have no say at present, with the text to show in place of their value."""

    @property
    def parts(self) -> dict[str, Any]:
        return {
            "panels": [panel.parts for panel in self.panels],
            "sentence": self.sentence,
            "colour": STATUS_COLOURS[self.status] if self.status else GREY,
            "shares": self.shares,
            "fixed": self.fixed,
        }


SceneFunction = Callable[[Values], Scene]


def as_sent(parts: Any) -> msgspec.Raw:
    """JSON with rounded numbers, which a larger message takes in as it is."""
    return msgspec.Raw(msgspec.json.encode(parts, enc_hook=plain))


def control(
    slider: Slider,
    sliders: Sequence[Slider],
    scene: SceneFunction,
    values: Values,
    public: str | None,
    live: bool,
) -> dict[str, Any]:
    """A slider as the browser draws it, with its track of scenes if it is `live`."""
    places, others = slider.resting_places, values | {slider.key: None}
    if not live:
        track = ""
    elif public is None:
        track = track_of(slider, sliders, scene, others)
    else:
        track = _shared_track(f"{public} {others}", lambda: track_of(slider, sliders, scene, others))
    step = round(places[1] - places[0], 10)
    even = np.allclose(np.diff(places), step)
    return {
        "key": slider.key,
        "label": slider.label,
        "toggle": slider.toggle,
        "above": slider.above,
        "value": values[slider.key],
        "readout": slider.readout(values[slider.key]),
        "range": [places[0], places[-1], step] if even else [0, len(places) - 1, 1],
        "values": places,
        "readouts": [*map(slider.readout, places)],
        "track": track,
    }


@st.cache_resource(max_entries=400, show_spinner=False)
def _shared_track(public: str, _make: Callable[[], str]) -> str:
    return _make()


def track_of(
    slider: Slider, sliders: Sequence[Slider], scene: SceneFunction, others: Values, effort: int = 1
) -> str:
    """Deflated JSON in base 64. Scenes are so alike that this is a small part of their size.

    The `effort` is zlib's level, which is least while a visitor waits.
    """

    def scene_at(value: float) -> dict[str, Any] | None:
        values = others | {slider.key: value}
        ordered = all(values[each.key] > values[each.above] for each in sliders if each.above)
        return scene(values).parts if ordered else None

    text = _ENCODER.encode([*map(scene_at, slider.resting_places)])
    return base64.b64encode(zlib.compress(text, effort)).decode()
