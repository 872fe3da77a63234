"""Why Rand flips: all pairs as a square, which the truth cuts one way and a random candidate the other."""

from cvicore.bias.status import IN_WORDS, Bias, status_from_excess
from cvicore.formatting import number, told_apart
from cvicore.plots.panel import BLUE, GREY, ORANGE, Panel, Trace, canvas, filled, label, line

# Room beside the square, for the names of its rows and columns.
_LEFT, _RIGHT, _BELOW, _ABOVE = -0.62, 1.36, -0.24, 1.13


def square_panel(q: float, clusters: int, height: int) -> Panel:
    """`q` is the share of pairs that truly belong together."""
    s, status = 1 / clusters, status_from_excess(q - 0.5)
    together, apart = q * s, (1 - q) * (1 - s)
    widths = told_apart(q, 1 - q)
    trade = {
        Bias.NCinc: f"blue is wider ({widths[1]} to {widths[0]}), so Rand gains",
        Bias.NCdec: f"orange is wider ({widths[0]} to {widths[1]}), so Rand loses",
        Bias.NCneu: "they are equally wide, so the trade is even",
    }[status]
    return Panel(
        "Why: all pairs of objects, as a square",
        f"A square of all pairs. With {clusters} clusters, {number(together)} of them are rightly joined and "
        f"{number(apart)} rightly parted. Rand {IN_WORDS[status]}.",
        [
            _corner(0, 1, 0, 1, GREY, 0.08),
            _corner(0, q, 0, s, ORANGE, 0.5),
            _corner(q, 1, s, 1, BLUE, 0.4),
            line([0.5, 0.5], [0.97, 1.03], GREY, width=2, hoverinfo="skip"),
            label(0.5, 1.08, "½"),
            label(0, s / 2, f"joined, 1/{clusters} ", "middle left"),
            label(0, (1 + s) / 2, "parted ", "middle left"),
            label(min(q / 2, 0.12), -0.06, "same class"),
            label(min(q / 2, 0.12), -0.16, f"q = {widths[0]}"),
            label(max((1 + q) / 2, 0.84), -0.06, "different classes"),
            label(max((1 + q) / 2, 0.84), -0.16, widths[1]),
            _area(together, (0, q), s / 2),
            _area(apart, (q, 1), (1 + s) / 2),
        ],
        canvas((_LEFT, _RIGHT), (_BELOW, _ABOVE)),
        None,
        f"Rand = {number(together)} rightly joined + {number(apart)} rightly parted = {number(together + apart)}. "
        f"More clusters trade orange for blue, and {trade}.",
        height,
    )


def _corner(left: float, right: float, bottom: float, top: float, colour: str, opacity: float) -> Trace:
    x, y = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    return filled(x, y, colour, opacity, 1.5)


def _area(share: float, across: tuple[float, float], y: float) -> Trace:
    """A corner's size, inside it where there is room and otherwise pointing at it."""
    left, right = across
    if right - left >= 0.195:
        return label((left + right) / 2, max(y, 0.04), number(share))
    return label(right, max(y, 0.04), f"← {number(share)}", "middle right")
