"""A triangle of truths through the visitor's own: its first two classes and the rest, in any shares."""

from functools import lru_cache

import numpy as np

from cvicore.bias.entropy import increasing_outline, power_sum
from cvicore.bias.status import IN_WORDS, Bias
from cvicore.formatting import listed, percent
from cvicore.labels import Array
from cvicore.plots.maps import HEIGHT, index_of_order, your_truth
from cvicore.plots.panel import BLUE, GREY, ORANGE, Panel, Trace, canvas, filled, label, line

_CORNERS = np.array([[0.5, 0.75**0.5], [0, 0], [1, 0]])


def triangle_panel(shares: Array, beta: float, status: Bias) -> Panel:
    """The nearer to a corner, the more that part holds. The rest keep their proportions among themselves."""
    r, rest = len(shares), shares[2:]
    parts = np.array([*shares[:2], rest.sum()])
    within = power_sum(rest / rest.sum(), beta) if r > 3 else 1
    regions, bounded = _regions(beta, float(f"{within:.12g}"))
    third = "class 3" if r <= 3 else f"the other {r - 2:,}"
    held = f"Class 1, class 2 and {third} hold {listed([*map(percent, parts)])}"
    x, y = parts @ _CORNERS
    return Panel(
        "All truths of three classes" if r <= 3 else "Two classes and the rest",
        f"A triangle of truths. {held}, and {index_of_order(beta)} {IN_WORDS[status]}.",
        [*regions, label(1, -0.06, f"all in {third}", "middle left"), your_truth(x, y, status, held)],
        canvas((-0.02, 1.02), (-0.12, 0.98)),
        status,
        f"{held}. By {index_of_order(beta)}, "
        + ("more clusters win inside the thick line." if bounded else "more clusters win nowhere."),
        HEIGHT,
    )


@lru_cache(maxsize=512)
def _regions(beta: float, rest: float) -> tuple[tuple[Trace, ...], bool]:
    """Also whether more clusters win anywhere. `rest` is Σp^β within the third part."""
    truths, rim = increasing_outline(beta, rest), _CORNERS[[0, 1, 2, 0]]
    inner = (truths @ _CORNERS).round(3)
    # Where the region reaches the rim, its edge is no threshold.
    neutral = np.where(np.isclose(truths**beta @ [1, 1, rest], 0.5)[:, None], inner, np.nan)
    # The outline runs against the rim, which cuts it out of the fill.
    outer = np.concatenate([rim, inner[::-1], rim[:1]])
    return (
        filled(outer[:, 0], outer[:, 1], ORANGE),
        filled(inner[:, 0], inner[:, 1], BLUE),
        line(rim[:, 0], rim[:, 1], GREY, width=1, hoverinfo="skip"),
        line(neutral[:, 0], neutral[:, 1], GREY, "No preference (NCneu)", width=2.5, hoverinfo="name"),
        label(0.5, 0.92, "all in class 1"),
        label(0, -0.06, "all in class 2", "middle right"),
    ), bool(len(inner))
