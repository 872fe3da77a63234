"""Maps of truths, shaded by which way an index leans on them, with one truth as a point."""

import math
from functools import lru_cache

import numpy as np

from cvicore.bias.copied_class import PAPER_CASES, copied_status, copied_truth, possible_q, q_star
from cvicore.bias.entropy import entropy_of, increasing_range
from cvicore.bias.status import IN_WORDS, Bias
from cvicore.bias.truths import concentration, is_skewed_form
from cvicore.formatting import number, percent, told_apart
from cvicore.labels import Array
from cvicore.plots.panel import (
    BLUE,
    GREY,
    ORANGE,
    STATUS_COLOURS,
    Panel,
    Trace,
    axis,
    band,
    dots,
    label,
    line,
)

CLASSES = np.arange(2, 51)
HEIGHT = 310
MORE, FEWER = "▲ more clusters win", "▼ fewer clusters win"

P1_TITLE = "Share of the first class, p1"
_FIRST_SHARES = np.linspace(0, 1, 41)
_CASE_LABELS = (0.47, 0.13, "middle right"), (0.16, 0.34, "top center")
_CLASSES_AXIS = axis(
    "True classes, r", np.log10([1.6, 53]), type="log", tickvals=[2, 3, 4, 5, 7, 10, 20, 50], showgrid=False
)


def index_of_order(beta: float) -> str:
    return "the Rand index" if beta == 2 else f"VI of order {beta:g}"


def threshold_map(shares: Array, beta: float, status: Bias) -> Panel:
    """Truths with one class of share p1 and the rest even. At β = 2 this is the Rand index's map."""
    name, r, p1 = index_of_order(beta), len(shares), shares[0]
    on_it = is_skewed_form(shares) and r in CLASSES
    held = f"{r:,} classes and {percent(p1)} in the first"
    where = (
        "The large dot is your truth."
        if on_it
        else "Your truth is not on this map, where all classes but one are equal."
    )
    return Panel(
        f"Where {name} flips",
        f"A map of truths. With {held}, {name} {IN_WORDS[status]}.",
        [*_threshold_regions(beta), *[your_truth(r, p1, status, held)] * on_it],
        {"xaxis": _CLASSES_AXIS, "yaxis": axis(P1_TITLE, (0, 1), tickformat=".0%", showgrid=False)},
        status,
        f"{where} The small dots are the threshold p*." if _has_thresholds(beta) else where,
        HEIGHT,
    )


@lru_cache(maxsize=64)
def _has_thresholds(beta: float) -> bool:
    return bool(np.isfinite(increasing_range(CLASSES, beta)[1]).any())


@lru_cache(maxsize=64)
def _threshold_regions(beta: float) -> tuple[Trace, ...]:
    """One column for each r, since r = 2 is unlike its neighbour: no p1 there favours more clusters."""
    low, high = np.round(increasing_range(CLASSES, beta), 5)
    edges = np.concatenate([[1.5], np.repeat(CLASSES[:-1] + 0.5, 2), [54]])
    bottom, top = np.nan_to_num(low).repeat(2), np.nan_to_num(high).repeat(2)
    limit = 2 ** (-1 / beta) if beta > 1 else np.nan
    limit_text = "limit 1/√2 ≈ 70.7%" if beta == 2 else f"limit {limit:.1%}"
    roomy = np.interp(10, CLASSES, high) > 0.15
    return (
        band(edges, top, 1, ORANGE),
        band(edges, 0, bottom, ORANGE),
        band(edges, bottom, top, BLUE),
        line([1.5, 54], [limit, limit], GREY, dash="dash", width=1.5, hoverinfo="skip"),
        line(CLASSES, high, GREY, "Threshold p*", width=2) | {"mode": "lines+markers", "marker": {"size": 5}},
        label(50, limit + (0.045 if limit < 0.8 else -0.055), limit_text, "middle left"),
        label(50, 0.95, FEWER, "middle left"),
        label(50, 0.06, MORE if roomy else "", "middle left"),
    )


def entropy_panel(shares: Array, beta: float, status: Bias) -> Panel:
    """The truth's entropy against that of Σp^β = ½, which is the same test as p1 against p*."""
    (regions, level, top), entropy = _entropy_regions(len(shares), beta), entropy_of(shares, beta)
    side = {Bias.NCinc: "above", Bias.NCdec: "below", Bias.NCneu: "exactly"}[status]
    value, mark = told_apart(entropy, level) if status is not Bias.NCneu else (number(entropy),) * 2
    found = f"H{beta:g} = {value}"
    if beta > 1:
        found += f", {side} {mark.rstrip('0').rstrip('.')}"
    return Panel(
        "The same test, on diversity",
        f"The truth's entropy is {found}, so {index_of_order(beta)} {IN_WORDS[status]}.",
        [*regions, your_truth(shares[0], entropy, status, found)],
        {
            "xaxis": axis(P1_TITLE, (0, 1), tickformat=".0%", showgrid=False),
            "yaxis": axis("Entropy of order β", (0, top), showgrid=False),
        },
        status,
        f"Your truth has {found}.",
        HEIGHT,
    )


@lru_cache(maxsize=1024)
def _entropy_regions(r: int, beta: float) -> tuple[tuple[Trace, ...], float, float]:
    """Also the entropy at which VI flips, and the top of the axis."""
    first = _FIRST_SHARES
    curve = entropy_of(np.column_stack([first, (1 - first) / (r - 1)]), beta, copies=(1, r - 1))
    level = 0.5 / (1 - 2 ** (1 - beta)) if beta > 1 else math.inf
    top = next((each for each in (2.2, 5, 16) if each > curve.max()), 1.1 * curve.max())
    border = min(level, top)
    traces = (
        band([0, 1], border, top, BLUE),
        band([0, 1], 0, border, ORANGE),
        line([0, 1], [border, border], GREY, width=2, hoverinfo="skip"),
        line(first.round(3), curve.round(3), GREY, "With the other classes even"),
        label(0.98, 0.95 * top, MORE if level < 0.9 * top else "", "middle left"),
        label(0.5, 0.055 * top, FEWER),
    )
    return traces, level, top


def copied_class_map(shares: Array) -> Panel:
    """Where ARI flips when candidates copy the first class."""
    f, q, status = shares[0], concentration(shares), copied_status(shares)
    return Panel(
        "Where it flips",
        f"A map of truths. With {percent(f)} copied and q = {number(q)}, ARI {IN_WORDS[status]}.",
        [*_copied_class_regions(), your_truth(f, q, status, f"f = {percent(f)}, q = {number(q)}")],
        {
            "xaxis": axis("Share of the copied class, f", (0, 0.92), tickformat=".0%", showgrid=False),
            "yaxis": axis("Chance two objects share a class, q", (0, 1), showgrid=False),
        },
        status,
        "The large dot is your truth. No truth lies in the blank parts.",
        HEIGHT - 10,
    )


@lru_cache(maxsize=1)
def _copied_class_regions() -> tuple[Trace, ...]:
    f = np.linspace(0, 1, 61) ** 2
    lowest, highest = possible_q(f)
    marks = []
    for (name, case), (x, y, side) in zip(PAPER_CASES.items(), _CASE_LABELS, strict=True):
        q = concentration(copied_truth(**case))
        marks += [
            line([case["f"], x], [q, y], GREY, width=1, hoverinfo="skip"),
            dots([case["f"]], [q], GREY, name, size=8, symbol="diamond"),
            label(x, y, f" {name}", side),
        ]
    return (
        band(f, lowest, q_star(f), BLUE),
        band(f, q_star(f), highest, ORANGE),
        line(f, q_star(f), GREY, "Threshold q*", width=2),
        label(0.01, 0.48, FEWER, "middle right"),
        label(0.01, 0.035, MORE, "middle right"),
        *marks,
    )


def your_truth(x: float, y: float, status: Bias, hover: str) -> Trace:
    words: Trace = {"hovertext": hover, "hoverinfo": "text+name", "cliponaxis": False}
    point = dots([x], [y], STATUS_COLOURS[status], "Your truth", size=17, **words)
    point["marker"]["line"] = {"color": "#fff", "width": 2}
    return point
