"""What each index charges for one mistake, as bars."""

from collections.abc import Sequence

import numpy as np

from cvicore.formatting import listed, number
from cvicore.indices import Index
from cvicore.labels import Array
from cvicore.plots.panel import GREEN, GREY, Panel, Trace, axis, label, line

_ROOM = 1.6  # A full bar leaves room for its number.


def charges_panel(
    title: str,
    what: str,
    indices: Sequence[Index],
    charges: Array,
    remarks: Sequence[str],
    fit: Array,
    chosen: Index | None,
) -> Panel:
    """Bars are thick lines, which a drag can redraw quickly. Those of indices that are not `fit` are thin."""
    rows, ends = -np.arange(len(indices)), np.nan_to_num(charges).clip(0, 1)
    marked = np.array([index is chosen for index in indices])
    texts = [
        f" {number(charge)}{remark}{' ★' if star else ''}"
        for charge, remark, star in zip(charges, remarks, marked, strict=True)
    ]
    symbols = [index.symbol for index in indices]
    return Panel(
        title,
        f"{title}. Penalties: {listed([symbol + text for symbol, text in zip(symbols, texts, strict=True)], 20)}.",
        [
            *(
                _bars(rows[coloured & wide], ends[coloured & wide], colour, width)
                for coloured, colour in ((~marked, GREY), (marked, GREEN))
                for wide, width in ((fit, 12), (~fit, 3))
            ),
            label(0, 0, "", "middle right") | {"x": ends, "y": rows, "text": texts},
        ],
        {
            "xaxis": axis("Points lost, of 1", (0, _ROOM), tickvals=[0, 0.5, 1]),
            "yaxis": axis(
                "", (0.4 - len(rows), 0.6), tickvals=rows, ticktext=symbols, showgrid=False, zeroline=False
            ),
        },
        caption=what,
        height=56 + 19 * len(rows),
    )


def _bars(rows: Array, ends: Array, colour: str, width: int) -> Trace:
    x = np.column_stack([ends * 0, ends, ends * np.nan]).ravel()
    return line(x, rows.repeat(3), colour, width=width, hoverinfo="skip", showlegend=False)
