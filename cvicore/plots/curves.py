"""An index against the number of clusters: theory as a line, simulation as dots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from cvicore.bias.simulation import SimulatedCurve
from cvicore.bias.status import Bias, curve_status, gains_and_noise, simulated_status, status_beyond
from cvicore.bias.theory import has_closed_form
from cvicore.formatting import number, told_apart
from cvicore.indices import Index
from cvicore.labels import Array
from cvicore.plots.panel import GREY, STATUS_COLOURS, Lean, Panel, Trace, axis, band, dots, label, line

CLUSTERS_TITLE = "Clusters in the candidate, c"
TOO_FEW_TRIALS = Lean("has too few trials to tell", "have too few trials to tell")

# A move of less than this share of the axis is no taller than the line is thick.
_SLIGHT = 0.01
_SMALL = 180


@lru_cache(maxsize=256)
def index_title(index: Index) -> str:
    return index.title if index.larger_is_better else f"{index.title}, smaller is better"


def padded(low: float, high: float) -> tuple[float, float]:
    margin = 0.05 * (high - low)
    return low - margin, high + margin


@lru_cache(maxsize=1024)
def clusters_axis(first: int, last: int) -> dict[str, Any]:
    """Whole-number ticks that Plotly need not measure, since their range follows a slider."""
    unmeasured = {"automargin": False, "tickangle": 0, "ticklabeloverflow": "allow"}
    return axis(CLUSTERS_TITLE, padded(first, last)) | unmeasured | ({"dtick": 1} if last - first < 5 else {})


def score_limits(index: Index, curve: Array) -> tuple[float, float]:
    """Limits that hold still while sliders move: the index's own range, where it has a useful one."""
    low, high = index.bounds
    if math.isfinite(high) and index.best is not None:
        return padded(max(low, -1 if low == -high else -0.25), high)
    # An unbounded curve gets a power of two above it, so its axis changes seldom.
    finite = [*filter(math.isfinite, curve.tolist())]
    reach = max(map(abs, finite), default=0)
    top = 2.0 ** math.ceil(math.log2(reach)) if reach else 1.0
    return padded(-top if low < 0 and min(finite, default=1) <= 0 else 0, top)


def true_r_mark(true_r: int, first: int, last: int, limits: tuple[float, float]) -> list[Trace]:
    """A dotted line at r. Where r is off the axis, its label points the way from the edge."""
    text = f"true r = {true_r:,}"
    text = f"← {text}" if true_r < first else f"{text} →" if true_r > last else text
    side = "middle left" if true_r > (first + last) / 2 else "middle right"
    return [
        line([true_r, true_r], limits, GREY, dash="dot", width=1.5, hoverinfo="skip", showlegend=False),
        label(min(max(true_r, first), last), limits[1] - 0.1 * (limits[1] - limits[0]), f" {text} ", side),
    ]


def curve_panel(
    index: Index,
    clusters: Array,
    curve: Array,
    status: Bias,
    *,
    true_r: int,
    limits: tuple[float, float],
    beneath: Sequence[Trace] = (),
    height: int = 260,
) -> Panel:
    """The curve in its status's colour, with the true number of classes marked and its drift as the caption."""
    first, last = int(clusters[0]), int(clusters[-1])
    name, dash = ("Theory", "solid") if has_closed_form(index) else ("Limit for large N", "dash")
    lean, slight = _lean(index, curve, status, limits)
    start, end = ends(curve, status)
    is_defined = bool(np.isfinite(curve).any())
    if not is_defined:
        lean = Lean("has no finite score", "have no finite score")
    return Panel(
        index_title(index),
        _alt(index, clusters, start, end, lean),
        [
            # A small chart has no room for the mark's label.
            *true_r_mark(true_r, first, last, limits)[: 1 if height < _SMALL else 2],
            *beneath,
            *(_magnified(clusters, curve, status, limits) if slight and has_closed_form(index) else ()),
            line(clusters, curve, STATUS_COLOURS[status], name, dash=dash),
        ],
        {"xaxis": clusters_axis(first, last), "yaxis": axis("Score", limits)},
        status if is_defined else None,
        f"{'Theory' if has_closed_form(index) else 'Large-N limit'}: {start} → {end}",
        height,
        lean,
    )


def theory_panel(
    index: Index,
    clusters: Array,
    curve: Array,
    true_r: int,
    n: int,
    *,
    pinned: Sequence[Trace] = (),
    height: int = 260,
) -> Panel:
    """A curve panel that finds its own status and limits."""
    limits = score_limits(
        index, np.concatenate([curve, *(trace["y"] for trace in pinned)]) if pinned else curve
    )
    status = curve_status(index, curve, n)
    return curve_panel(
        index, clusters, curve, status, true_r=true_r, limits=limits, beneath=pinned, height=height
    )


def simulated_layer(
    indices: Sequence[Index], panels: Sequence[Panel], simulated: dict[str, SimulatedCurve], size: float = 9
) -> list[Panel]:
    """Each panel with the simulation's traces in place of its own. With no closed form, that gives the verdict."""
    layer = []
    for index, panel in zip(indices, panels, strict=True):
        curve, panel = simulated.get(index.key), replace(panel, data=[])
        if curve and not has_closed_form(index):
            panel = _judged_by_simulation(index, panel, curve)
        traces = simulation_traces(curve, panel.status, size) if curve else []
        layer.append(replace(panel, data=[*panel.data, *traces]))
    return layer


def _judged_by_simulation(index: Index, panel: Panel, curve: SimulatedCurve) -> Panel:
    status, limits = simulated_status(index, curve), panel.layout["yaxis"]["range"]
    (lean, slight), (start, end) = _lean(index, curve.mean, status, limits), ends(curve.mean, status)
    # Finding no lean says nothing, unless one that the eye can see would have been found.
    blind = status is Bias.NCneu and gains_and_noise(index, curve)[1].max(initial=0) > _visible(limits)
    lean = TOO_FEW_TRIALS if blind else lean
    return replace(
        panel,
        alt=_alt(index, curve.clusters, start, end, lean),
        data=_magnified(curve.clusters, curve.mean, status, limits) if slight else [],
        status=None if blind else status,
        caption=f"Simulated: {start} → {end}",
        lean=lean,
    )


def simulation_traces(simulated: SimulatedCurve, status: Bias | None, size: float = 9) -> list[Trace]:
    """The mean of the trials as dots, and the middle 95% of them as a band."""
    colour = STATUS_COLOURS[status or Bias.NCneu]
    size = size if len(simulated.clusters) <= 30 else 5
    return [
        band(simulated.clusters, simulated.low, simulated.high, colour),
        dots(simulated.clusters, simulated.mean, colour, "Simulation", size=size),
    ]


def ends(curve: Array, status: Bias) -> tuple[str, str]:
    """The first and last score, which never look equal under a verdict that they are not."""
    start, end = float(curve[0]), float(curve[-1])
    return (number(start), number(end)) if status is Bias.NCneu else told_apart(start, end)


def _alt(index: Index, clusters: Array, start: str, end: str, lean: Lean) -> str:
    return f"{index.name} goes from {start} at {clusters[0]} clusters to {end} at {clusters[-1]}. It {lean.of_one}."


def _visible(limits: Sequence[float]) -> float:
    return _SLIGHT * (limits[1] - limits[0])


def _lean(index: Index, curve: Array, status: Bias, limits: Sequence[float]) -> tuple[Lean, bool]:
    """The status in words that fit what the eye can see of it, and whether that is nothing."""
    seen = status if status is Bias.NCneu else status_beyond(_visible(limits), index, curve)
    if seen is status:
        return Lean.of(status), False
    if seen is Bias.NCneu:
        return Lean.of(status, "slightly"), True
    return Lean.of(seen, "mostly") if status is Bias.mixed else Lean.of(status), False


def _magnified(clusters: Array, curve: Array, status: Bias, limits: Sequence[float]) -> list[Trace]:
    """The curve's shape, stretched by a round number and drawn beside it, so that the axis can hold still."""
    height, low = limits[1] - limits[0], np.nanmin(curve)
    most = 0.3 * height / (np.nanmax(curve) - low)
    if not 1 < most < math.inf:
        return []
    power = 10 ** math.floor(math.log10(most))
    times = power * max(each for each in (1, 2, 5) if each * power <= most)
    floor = low + height * (0.06 if low < limits[0] + 0.45 * height else -0.42)
    stretched, colour = floor + times * (curve - low), STATUS_COLOURS[status]
    text = f"magnified × {times:{',' if times < 10**6 else '.0e'}}"
    return [
        line(clusters, stretched, colour, "Magnified", dash="dot", width=2.5, hoverinfo="skip"),
        label(
            float(clusters[-1]),
            float(np.nanmax(stretched[-len(clusters) // 2 :])) + 0.02 * height,
            text,
            "top left",
        ),
    ]
