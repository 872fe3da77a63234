"""The truth, a clustering and each object's agreement, side by side on the user's own coordinates."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.evaluation.mistakes import UNASSIGNED
from cvicore.evaluation.objects import ObjectTable
from cvicore.formatting import counted, quoted
from cvicore.labelings.dataset import Dataset
from cvicore.labels import Array
from cvicore.plots.panel import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    Panel,
    Trace,
    canvas,
    distinct_texts,
    dots,
    plot_text,
)
from cvicore.reading.proposing.coordinates import counts_downwards, named_coordinates
from cvicore.reports.document import sentences

MOST_POINTS = 30_000
_WITHOUT_WEBGL = 3_000
_COLOURS = (
    *(BLUE, ORANGE, GREEN, PURPLE, "#d4b106", "#2ab7d1", RED, "#8a5a3c", "#6f4fd1", "#7cb82f"),
    *(
        "#f08fc0",
        "#1f4f8f",
        "#f2a65a",
        "#0b5d4a",
        "#7a2a5e",
        "#8fb8ff",
        "#6b7a12",
        "#ff3d7f",
        "#63d9a8",
        "#c9a383",
    ),
)
_SHADES = (0, 0.45, -0.4, 0.7, -0.2, 0.22)
"""For the clusters of one class: towards white, or if negative towards black."""
_NO_LABEL = "#b4b9c0"
_AGREEMENT_SCALE = [[0, "#b3123a"], [0.35, "#f28e2b"], [0.7, "#c4c8ce"], [1, "#a9c8ec"]]
_MAP_HEIGHT, _KEY_LINE, _KEY_WIDTH = 300, 21, 300


def coordinate_names(table: ObjectTable, xy: Any = None) -> tuple[str, ...]:
    """Empty if there are none. An array has no names of its own."""
    source = table.data.source
    xy = source.xy if xy is None else xy
    return _columns(source, xy) or (() if xy is None else ("the given x", "y"))


def _columns(source: Dataset, xy: Any) -> tuple[str, ...]:
    return source.coordinates if xy is None else named_coordinates(xy, source.columns)


def placed(table: ObjectTable, xy: Any = None) -> Iterator[pd.DataFrame]:
    """The objects, with two more columns, x and y."""
    source = table.data.source
    xy = source.xy if xy is None else xy
    columns = _columns(source, xy)
    if not columns and xy is None:
        raise InputError(
            "A map needs coordinates, and no two columns are named like them, as umap_1 and umap_2 or x and y are.",
            "Name them with {xy}.",
        )
    given = None if columns else _as_coordinates(xy, source.row_count)
    for rows, frame in table.batches(columns):
        x, y = rows.numbers if given is None else _of_rows(xy, given, frame.index, rows.positions).T
        yield frame.assign(x=x, y=y)


def _as_coordinates(xy: Any, rows: int) -> Array:
    try:
        numbers = np.asarray(xy, float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (rows, 2):
        raise InputError(f"Coordinates are two columns' names, or numbers in {rows:,} rows and 2 columns.")
    return numbers


def _of_rows(xy: Any, numbers: Array, ids: pd.Index, positions: Array) -> Array:
    """A frame goes by its index, if that holds the ids."""
    if isinstance(xy, pd.DataFrame) and xy.index.is_unique and not isinstance(xy.index, pd.RangeIndex):
        rows = xy.index.get_indexer(ids)
        return numbers[rows if rows.min() >= 0 else positions]
    return numbers[positions]


def map_panels(table: ObjectTable, frames: Iterable[pd.DataFrame], axes: tuple[str, ...]) -> list[Panel]:
    objects, caption = _sampled(frames, axes)
    hover = _hover_texts(objects)
    classes = dict(zip(objects["truth"].value_counts().index, cycle(_COLOURS), strict=False))
    clusters = _cluster_colours(objects, classes)
    height = _MAP_HEIGHT + _KEY_LINE * max(_key_lines(classes), _key_lines(clusters), 3)
    under_map = {"orientation": "h", "y": 1 - _MAP_HEIGHT / height, "yanchor": "top"}
    bottom, top = _limits(objects["y"])
    layout = canvas(_limits(objects["x"]), (top, bottom) if counts_downwards(axes[1]) else (bottom, top))
    layout["yaxis"]["domain"] = [under_map["y"], 1]
    still = {"itemclick": False, "itemdoubleclick": False}
    layout |= {"showlegend": True, "legend": under_map | still | {"x": 0, "font": {"size": 12}}}
    # A drawn box costs nothing, while Plotly's own selection goes through every point at each move.
    layout |= {"dragmode": "drawrect", "newshape": {"line": {"color": GREY, "width": 2}}}

    maps = [(table.run, _by_label(objects, hover, objects["cluster"], clusters), caption)]
    meaning = f"its clusters in {table.title} and in the other runs have"
    if table.truth:
        meaning = f"its class and its cluster in {table.title} have"
        maps = [
            ("True classes", _by_label(objects, hover, objects["truth"], classes), caption),
            (*maps[0][:2], "A cluster has the colour of its largest class, and further ones a shade of it."),
        ]
    known = objects["agreement"].notna().to_numpy()
    if known.any():
        bar = under_map | {"thickness": 10, "len": 0.8, "outlinewidth": 0, "tickvals": [0, 0.5, 1]}
        look = {"colorscale": _AGREEMENT_SCALE, "colorbar": bar, "cmin": 0, "cmax": 1}
        trace = _points(
            objects[known], hover[known], look | {"color": objects["agreement"].to_numpy()[known]}
        )
        maps.append(("Agreement", [trace], f"An object's agreement is the share that {meaning} in common."))
    return [
        Panel(title, f"A map of the objects: {title}. {text}", traces, layout, caption=text, height=height)
        for title, traces, text in maps
    ]


def side_by_side(table: ObjectTable, panels: list[Panel]) -> Panel:
    """As one figure, whose maps zoom together. The first one's key serves all."""
    layout, traces, titles = {"showlegend": True}, [], []
    for position, panel in enumerate(panels):
        number, left, width = (
            str(position + 1 if position else ""),
            position / len(panels),
            0.92 / len(panels),
        )
        linked = {"matches": "x"} if position else {}
        across = panel.layout["xaxis"] | {"domain": [left, left + width], "anchor": f"y{number}"} | linked
        up = panel.layout["yaxis"] | {
            "domain": [0.14, 0.94],
            "anchor": f"x{number}",
            "scaleanchor": f"x{number}",
        }
        layout |= {f"xaxis{number}": across, f"yaxis{number}": up | ({"matches": "y"} if position else {})}
        for trace in panel.data[:1] if position else panel.data:
            marker = dict(trace["marker"])
            if "colorbar" in marker:
                marker["colorbar"] = marker["colorbar"] | {
                    "x": left + width / 2,
                    "y": 0.12,
                    "len": 0.8 * width,
                }
            traces.append(trace | {"xaxis": f"x{number}", "yaxis": f"y{number}", "marker": marker})
        place = {"x": left + width / 2, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "center"}
        titles.append({"text": plot_text(panel.title, 28), "showarrow": False, **place})
    caption = sentences(*dict.fromkeys(panel.caption for panel in panels))
    return Panel(
        f"A map of {table.title}",
        panels[0].alt,
        traces,
        layout | {"annotations": titles},
        caption=caption,
        height=_MAP_HEIGHT,
    )


def _sampled(frames: Iterable[pd.DataFrame], axes: tuple[str, ...]) -> tuple[pd.DataFrame, str]:
    """In random order, so that no class is drawn over the others."""
    rng, kept, read, shown = np.random.default_rng(0), list[pd.DataFrame](), 0, 0
    for frame in frames:
        on_map = frame[np.isfinite(frame[["x", "y"]].to_numpy()).all(axis=1)]
        read, shown = read + len(frame), shown + len(on_map)
        together = pd.concat([*kept, on_map.assign(draw=rng.random(len(on_map)))])
        kept = [together.iloc[together["draw"].to_numpy().argsort()[:MOST_POINTS]]]
    if not shown:
        raise InputError(f"No object has a number in both {quoted(axes)}.", "Correct {xy}.")
    sample = f"Shown: a random {MOST_POINTS:,} of {shown:,} objects." if shown > MOST_POINTS else ""
    absent = f"Not shown: {counted(read - shown, 'object')} with no coordinates." if read > shown else ""
    return kept[0], sentences(f"Placed by {quoted(axes)}.", sample, absent)


def _limits(values: pd.Series) -> tuple[float, float]:
    margin = 0.03 * (values.max() - values.min()) or 1
    return float(values.min() - margin), float(values.max() + margin)


def _cluster_colours(objects: pd.DataFrame, classes: dict[str, str]) -> dict[str, str]:
    """The largest clusters come first."""
    assigned = objects[objects["name"] != UNASSIGNED]
    clusters = assigned["cluster"].value_counts().index
    if not classes:
        return dict(zip(clusters, cycle(_COLOURS), strict=False))
    cells = assigned[["cluster", "truth"]].value_counts().reset_index().drop_duplicates("cluster")
    ranks = cells.groupby("truth").cumcount()
    colours = {
        cluster: _shaded(classes[label], _SHADES[rank % len(_SHADES)])
        for cluster, label, rank in zip(cells["cluster"], cells["truth"], ranks, strict=True)
    }
    return {cluster: colours.get(cluster, GREY) for cluster in clusters}


def _shaded(colour: str, shade: float) -> str:
    towards = 255 if shade > 0 else 0
    return (
        "#" + bytes(round(part + abs(shade) * (towards - part)) for part in bytes.fromhex(colour[1:])).hex()
    )


def _key(colours: dict[str, str]) -> list[str]:
    return list(colours)[: len(_COLOURS)]


def _key_lines(colours: dict[str, str]) -> int:
    widest = 42 + 6 * max((min(len(label), 24) for label in _key(colours)), default=0)
    return math.ceil((len(_key(colours)) + 1) / max(_KEY_WIDTH // widest, 1))


def _by_label(objects: pd.DataFrame, hover: Array, labels: pd.Series, colours: dict[str, str]) -> list[Trace]:
    """One trace holds all the points. The others only make the key."""
    palette = pd.Index([_NO_LABEL, GREY, *colours.values()]).unique()
    scale = [[position / (len(palette) - 1), colour] for position, colour in enumerate(palette)]
    codes = palette.get_indexer(labels.map(colours).fillna(_NO_LABEL))
    look = {"color": codes, "colorscale": scale, "cmin": 0, "cmax": len(palette) - 1}
    entries = sorted(
        _key(colours), key=lambda label: re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.lower())
    )
    texts = zip(entries, distinct_texts(entries, 24), strict=True)
    key = [dots([None], [None], colours[label], text, size=10) for label, text in texts]
    if len(colours) > len(entries):
        key.append(dots([None], [None], "rgba(0,0,0,0)", f"and {len(colours) - len(entries):,} more"))
    elif not codes.all():
        key.append(dots([None], [None], _NO_LABEL, "none", size=10))
    return [_points(objects, hover, look), *key]


def _points(objects: pd.DataFrame, hover: Array, marker: Trace) -> Trace:
    size = float(np.clip(190 / len(objects) ** 0.5, 2, 8))
    return {
        "type": "scattergl" if len(objects) > _WITHOUT_WEBGL else "scatter",
        "mode": "markers",
        "x": objects["x"].to_numpy(),
        "y": objects["y"].to_numpy(),
        "marker": {"size": size, **marker},
        "hovertext": hover,
        "hoverinfo": "text",
        "showlegend": False,
    }


def _hover_texts(objects: pd.DataFrame) -> Array:
    """Objects of one cell share all but their id."""
    described = objects[["truth", "cluster", "name"]].astype(object).fillna("")
    codes, cells = pd.MultiIndex.from_frame(described).factorize()
    has_truth = objects["truth"].notna().any()
    texts = [
        f"<br>Class: {label}<br>Cluster: {cluster}<br>Name: {name}"
        if has_truth
        else f"<br>Cluster: {cluster}"
        for label, cluster, name in ([plot_text(text, 32) or "none" for text in cell] for cell in cells)
    ]
    lead = "Row " if objects.index.name == "row" else ""
    ids = np.array([lead + plot_text(str(id)) for id in objects.index], object)
    return ids + np.array(texts, object)[codes]
