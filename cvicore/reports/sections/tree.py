"""How clusters divide along a sweep, after Zappia and Oshlack's clustree."""

from collections.abc import Sequence

import numpy as np

from cvicore.evaluation.sweeps import MOST_NODES, Level
from cvicore.plots.panel import (
    GREY,
    WHOLE_NAME,
    Panel,
    axis,
    distinct_texts,
    dots,
    faint,
    line,
    plot_text,
    series_look,
)
from cvicore.reports.focus import Focus
from cvicore.reports.sections.parts import named_axis

_MOST_NAMED_CLASSES = 12
_FAINTEST_BRANCH = 0.05


def _tree_positions(levels: Sequence[Level]) -> list[list[float]]:
    """Each cluster stands under its main parent, which keeps branches from crossing."""
    positions: list[list[float]] = []
    for level in levels:
        above = positions[-1] if positions else []
        anchors = [
            (
                above[max(node.parents, key=lambda parent: parent[1])[0]],
                np.average(
                    [above[at] for at, _ in node.parents], weights=[count for _, count in node.parents]
                ),
            )
            if node.parents
            else (2.0, 2.0)
            for node in level.nodes
        ]
        order = sorted(range(len(anchors)), key=anchors.__getitem__)
        positions.append([(order.index(at) + 0.5) / len(order) for at in range(len(order))])
    return positions


def tree_panel(focus: Focus) -> Panel:
    sweep = focus.data.sweeps[focus.method]
    levels, across = sweep.tree, _tree_positions(sweep.tree)
    branches: dict[int, tuple[list[float | None], list[float | None]]] = {
        width: ([], []) for width in (1, 2, 4)
    }
    nodes: dict[str, list[tuple[float, int, float, str]]] = {}
    for depth, level in enumerate(levels):
        for node, x in zip(level.nodes, across[depth], strict=True):
            for parent, count in node.parents:
                share = count / node.size
                if share >= _FAINTEST_BRANCH:
                    xs, ys = branches[4 if share >= 0.8 else 2 if share >= 0.3 else 1]
                    xs += [across[depth - 1][parent], x, None]
                    ys += [depth - 1, depth, None]
            mostly = f", mostly {plot_text(node.main_class)}" if node.main_class is not None else ""
            hover = f"Cluster {plot_text(node.cluster)} of {plot_text(level.run, 200)}: {node.size:,} objects{mostly}"
            nodes.setdefault(node.main_class or "", []).append(
                (x, depth, 7 + 26 * (node.size / focus.data.n) ** 0.5, hover)
            )
    traces = [
        line(*ends, faint(GREY, 0.2 + width / 10), width=width, hoverinfo="skip", showlegend=False)
        for width, ends in branches.items()
    ]
    classes = sorted(nodes)
    for at, (name, text) in enumerate(zip(classes, distinct_texts(classes, 20), strict=True)):
        (colour, symbol), (xs, ys, sizes, hovers) = series_look(at), map(list, zip(*nodes[name], strict=True))
        traces.append(dots(xs, ys, colour, text, hovertext=hovers, hoverinfo="text", showlegend=bool(name)))
        traces[-1]["meta"] = plot_text(name, WHOLE_NAME)
        traces[-1]["marker"] |= {"size": sizes, "symbol": symbol, "opacity": 1, "line": {"width": 0}}
    coloured = (
        f" Colour and shape: its main class in {focus.data.truths[0].name}." if focus.data.truths else ""
    )
    some = (
        f" Shown: {len(levels)} of {len(sweep.settings):,} settings."
        if len(levels) < len(sweep.settings)
        else ""
    )
    return Panel(
        f"How the clusters of {focus.method} divide{focus.on_dataset}",
        "Tree with a row for each setting, a mark for each cluster, and branches where objects move.",
        traces,
        {
            "xaxis": axis("", (0, 1), visible=False),
            "yaxis": named_axis(
                [level.setting for level in levels], "Setting", limits=(len(levels) - 0.5, -0.6)
            ),
            "showlegend": len(classes) <= _MOST_NAMED_CLASSES,
        },
        caption=f"A mark is a cluster of the setting's most typical run.{coloured} "
        f"Thick branches bring most of its objects.{some}"
        if levels
        else f"A tree takes two settings with at most {MOST_NODES} clusters each.",
        height=max(110 + 40 * len(levels), 240),
    )
