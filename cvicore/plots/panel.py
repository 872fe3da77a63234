"""One chart with its title and text alternative, and the look that all charts share."""

import html
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from cvicore.bias.status import IN_WORDS, IN_WORDS_FOR_SEVERAL, Bias
from cvicore.formatting import cut, shortened

Trace = dict[str, Any]

# Safe for colour-blind readers, and at least 3:1 against both the light and the dark background.
BLUE, ORANGE, GREY, PURPLE, GREEN, RED = "#2f7fd1", "#d9640a", "#7d8590", "#b4569c", "#14946f", "#c9484f"
INK = "#1b2430"
_SERIES_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, "#a8860b", "#2a9bb5", RED, GREY)
_SERIES_SYMBOLS = (
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "cross",
    "triangle-down",
    "x",
    "pentagon",
    "hexagram",
)
STATUS_COLOURS = {Bias.NCinc: BLUE, Bias.NCdec: ORANGE, Bias.NCneu: GREY, Bias.mixed: PURPLE}
STATUS_ARROWS = {Bias.NCinc: "▲", Bias.NCdec: "▼", Bias.NCneu: "■", Bias.mixed: "◆"}

WHOLE_NAME = 120
"""In a saved figure, an axis takes its `wholetext` and a trace its `meta` in place of names that were cut."""
_ALREADY_PLAIN = frozenset({str, int, bool, type(None)})

_GRID = "rgba(125,133,144,0.2)"
LOOK: dict[str, Any] = {
    "axis": dict.fromkeys(("gridcolor", "linecolor", "zerolinecolor"), _GRID)
    | {"fixedrange": True, "automargin": True, "exponentformat": "power"},
    "layout": {
        "showlegend": False,
        "hoverlabel": {"bgcolor": INK, "font": {"color": "#fff"}, "namelength": -1},
    },
    # A saved figure is dark on white whatever the theme, and its legend clears the title.
    "saved": {
        "layout": {
            "width": 860,
            "paper_bgcolor": "#fff",
            "plot_bgcolor": "#fff",
            "font": {"family": "Helvetica, Arial, sans-serif", "size": 15, "color": INK},
            "legend": {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"},
        },
        "title": {"x": 0.015, "xanchor": "left", "y": 1, "yanchor": "top", "pad": {"t": 24}},
        "margin": {"l": 70, "r": 30, "b": 72},
        "panelWidth": 520,
        "titleLetters": 72,
        "letters": 112,
        "letterWidth": 8,
        "line": 22,
        "top": 52,
        "stretch": 1.35,
    },
}

PANEL_SCRIPT = f"const LOOK = {json.dumps(LOOK)};\n" + "".join(
    (files(__package__) / name).read_text("utf-8") for name in ("sketch_axes.js", "sketch.js", "panel.js")
)
PANEL_STYLE = (files(__package__) / "panel.css").read_text(encoding="utf-8")


class Lean(NamedTuple):
    """What an index does, as said of one index and of several."""

    of_one: str
    of_several: str

    @classmethod
    def of(cls, status: Bias, adverb: str = "") -> "Lean":
        return cls(*(f"{adverb} {words[status]}".lstrip() for words in (IN_WORDS, IN_WORDS_FOR_SEVERAL)))

    def said_of(self, count: int) -> str:
        return self.of_one if count == 1 else self.of_several


@dataclass(frozen=True)
class Panel:
    """The title, `alt` and caption are plain text. Users' text in `data` or `layout` needs `plot_text`."""

    title: str
    alt: str
    data: list[Trace]
    layout: dict[str, Any] = field(default_factory=dict)
    status: Bias | None = None
    caption: str = ""
    height: int = 260
    lean: Lean | None = None
    """What the index does, where that needs other words than its status has."""

    @property
    def does(self) -> Lean:
        return self.lean or (Lean.of(self.status) if self.status else Lean("", ""))

    @property
    def parts(self) -> dict[str, Any]:
        """What a browser draws, with arrays still in it."""
        return {**vars(self), "lean": self.does.of_one, "status": _badge(self.status, self.does.of_one)}

    def as_json(self) -> dict[str, Any]:
        return plain(self.parts)


def _badge(status: Bias | None, words: str) -> dict[str, str] | None:
    """A status in words, as a shape and as a colour, so that colour is never the only cue."""
    if status is None:
        return {"text": words.capitalize(), "arrow": "?", "colour": GREY} if words else None
    return {
        "text": f"{words.capitalize()} ({status})",
        "arrow": STATUS_ARROWS[status],
        "colour": STATUS_COLOURS[status],
    }


def plain(value: Any) -> Any:
    """The value with arrays as lists of six-digit numbers, and None for what JSON cannot hold."""
    if type(value) in _ALREADY_PLAIN:
        return value
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(each) for each in value]
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        finite = np.isfinite(value)
        smallest = np.abs(value[finite & (value != 0)]).min(initial=1)
        rounded = value.round(min(5 - math.floor(math.log10(smallest)), 100))
        return (rounded if finite.all() else np.where(finite, rounded, np.array(None))).tolist()
    if isinstance(value, float):
        # Plotly cannot draw an axis between values that differ only by rounding.
        return round(float(value), 12) if math.isfinite(value) else None
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def plot_text(text: str, longest: int = 40) -> str:
    """Users' text for a label or hover text, where Plotly would read HTML tags and %{…}."""
    return html.escape(cut(text, longest), quote=False).replace("%{", "&#37;{")


def distinct_texts(names: Sequence[str], longest: int) -> list[str]:
    """`plot_text` for names that stand side by side, and so must not be cut to the same text."""
    return [plot_text(text, len(text)) for text in shortened(names, longest)]


def series_look(position: int) -> tuple[str, str]:
    """A colour and a symbol for one of many methods or classes. The pair repeats only after 72."""
    return _SERIES_COLOURS[position % len(_SERIES_COLOURS)], _SERIES_SYMBOLS[position % len(_SERIES_SYMBOLS)]


def faint(colour: str, opacity: float = 0.18) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def axis(title: str = "", limits: Any = None, **more: Any) -> dict[str, Any]:
    """An axis. Give a live chart fixed limits: motion then means something, and redraws are quicker."""
    return {"title": {"text": title}, **({} if limits is None else {"range": list(limits)}), **more}


def canvas(across: tuple[float, float], up: tuple[float, float]) -> dict[str, Any]:
    """The layout of a drawing: no axes, and one scale both ways."""
    hidden = {"visible": False, "constrain": "domain"}
    return {
        "xaxis": axis("", across, **hidden),
        "yaxis": axis("", up, scaleanchor="x", **hidden),
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
    }


def line(
    x: Any, y: Any, colour: str, name: str = "", *, dash: str = "solid", width: float = 3, **more: Any
) -> Trace:
    """Theory is a line."""
    style = {"color": colour, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style, **more}


def dots(
    x: Any, y: Any, colour: str, name: str = "", *, size: float = 7, symbol: str = "circle", **more: Any
) -> Trace:
    """Simulation and data are dots."""
    style = {"color": colour, "size": size, "symbol": symbol}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": style, **more}


def filled(x: Any, y: Any, colour: str, opacity: float = 0.18, width: float = 0) -> Trace:
    """A closed shape."""
    look: Trace = {
        "fill": "toself",
        "fillcolor": faint(colour, opacity),
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return line(x, y, colour, width=width, **look)


def band(x: Any, low: Any, high: Any, colour: str) -> Trace:
    """The area between two curves."""
    level = np.zeros(len(x))
    return filled(np.concatenate([x, x[::-1]]), np.concatenate([level + low, (level + high)[::-1]]), colour)


def label(x: float, y: float, text: str, position: str = "middle center") -> Trace:
    """Words on the chart. A trace and not an annotation, so that it moves without a full redraw."""
    quiet = {"hoverinfo": "skip", "showlegend": False}
    return {
        "type": "scatter",
        "mode": "text",
        "x": [x],
        "y": [y],
        "text": [text],
        "textposition": position,
        **quiet,
    }
