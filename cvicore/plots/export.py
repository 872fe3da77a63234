"""A panel as a figure that stands alone, with its title, and as an image file. panel.js saves the same."""

import html
import textwrap
from typing import TYPE_CHECKING

from cvicore.errors import InputError
from cvicore.plots.panel import LOOK, Panel

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def as_figure(panel: Panel) -> "Figure":
    from plotly.graph_objects import Figure  # The rest of the library does without Plotly.

    own, saved = panel.as_json(), LOOK["saved"]
    words = " ".join(filter(None, [own["status"] and own["status"]["text"] + ".", panel.caption]))
    title = textwrap.wrap(panel.title, saved["titleLetters"])
    subtitle = textwrap.wrap(words, saved["letters"])
    top = saved["top"] + saved["line"] * (len(title) + len(subtitle))
    layout = LOOK["layout"] | own["layout"] | saved["layout"]
    layout |= {
        name: LOOK["axis"] | own["layout"].get(name, {}) | {"fixedrange": False}
        for name in ("xaxis", "yaxis")
    }
    layout |= {
        "title": saved["title"] | {"text": _lines(title), "subtitle": {"text": _lines(subtitle)}},
        "margin": saved["margin"] | {"t": top},
        "height": top + round(saved["stretch"] * panel.height),
        "template": "none",
    }
    data = [trace | {"name": trace["meta"]} if "meta" in trace else trace for trace in own["data"]]
    names = [trace.get("meta", "") for trace in data]
    for name in ("xaxis", "yaxis"):
        layout[name]["title"] = {"standoff": 10} | layout[name].get("title", {})
        if "wholetext" in layout[name]:
            layout[name]["ticktext"] = layout[name].pop("wholetext")
            names += layout[name]["ticktext"]
    layout["width"] += saved["letterWidth"] * max(max(map(len, names), default=0) - 24, 0)
    return Figure(data, layout)


def _lines(lines: list[str]) -> str:
    return "<br>".join(html.escape(line, quote=False) for line in lines)


def image(figure: "Figure", form: str) -> bytes:
    """SVG, PDF or PNG, drawn by the Chrome or Chromium on this computer."""
    try:
        import kaleido
        from kaleido.errors import ChromeNotFoundError
    except ImportError as error:
        raise InputError(
            "Writing a figure needs Kaleido: run `pip install kaleido`, or install cvicore's extra “kaleido”."
        ) from error
    size = {"width": figure.layout.width, "height": figure.layout.height, "scale": 2 if form == "png" else 1}
    try:
        # `opts` is named, since its position differs between versions of Kaleido.
        # By default Kaleido would fetch MathJax from the web, which would also read $…$ in users' names.
        return kaleido.calc_fig_sync(figure, opts={"format": form, **size}, kopts={"mathjax": False})
    except ChromeNotFoundError as error:
        raise InputError(
            "Writing a figure needs Chrome or Chromium. Install one, or set BROWSER_PATH."
        ) from error
