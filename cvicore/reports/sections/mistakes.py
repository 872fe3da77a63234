"""Where one run goes wrong: a heat map of classes against clusters, and the splits and merges."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.mistakes import MERGED_ABOVE, SPLIT_BELOW, UNASSIGNED, Mistakes, Overlap
from cvicore.formatting import counted, number, percent, quoted
from cvicore.labels import Array
from cvicore.plots.panel import INK, Panel, plot_text
from cvicore.reports.document import Cell, Section, TextTable, sentences
from cvicore.reports.objects import leading_runs
from cvicore.reports.sections.parts import heat_map, named_axis


def mistakes_of_the_best(evaluation: Evaluation) -> list[Section]:
    """On one data set. A page lets the visitor choose instead."""
    sections = []
    for run in leading_runs(evaluation):
        mistakes = evaluation.first.mistakes(run) if evaluation.first.has_mistakes_of(run) else None
        if mistakes:
            sections.append(
                Section(
                    f"Mistakes of {run}",
                    panels=partial(_panels, run, mistakes),
                    tables=partial(mistake_tables, mistakes, {}),
                )
            )
    return sections


def _panels(run: str, mistakes: Mistakes) -> list[Panel]:
    return [mistakes_panel(run, mistakes)]


def _side_by_side(mistakes: Mistakes) -> Mistakes:
    """Classes that share their main cluster become neighbours, and so do the clusters that divide a class."""
    counts = np.array(mistakes.counts)
    # What was gathered into a last row or column stays last.
    height, width = len(mistakes.classes), len(mistakes.clusters)
    rows = [*np.argsort(counts[:height].argmax(axis=1), kind="stable"), *range(height, len(counts))]
    main_rows = counts[rows].argmax(axis=0)[:width]
    columns = [*np.lexsort((-counts.max(axis=0)[:width], main_rows)), *range(width, counts.shape[1])]
    return replace(
        mistakes,
        classes=[mistakes.classes[row] for row in rows[:height]],
        clusters=[mistakes.clusters[column] for column in columns[:width]],
        counts=counts[np.ix_(rows, columns)].tolist(),
    )


def axis_labels(mistakes: Mistakes) -> tuple[list[str], list[str]]:
    """For the rows and columns of its counts."""
    classes, clusters = list(mistakes.classes), list(mistakes.clusters)
    if mistakes.other_classes:
        classes.append(f"({counted(mistakes.other_classes, 'other class')})")
    if mistakes.other_clusters:
        clusters.append(f"({counted(mistakes.other_clusters, 'other cluster')})")
    return classes, clusters


def objects_in_cell(mistakes: Mistakes, objects: pd.DataFrame, row: int, column: int) -> tuple[str, Array]:
    """For a place in the heat map: the cell in words, and which objects are in it."""
    mistakes = _side_by_side(mistakes)
    (classes, clusters), is_inside = axis_labels(mistakes), objects["truth"].notna().to_numpy()
    for labels, shown, place in (
        (objects["truth"], mistakes.classes, row),
        (objects["cluster"].where(objects["name"] != UNASSIGNED, UNASSIGNED), mistakes.clusters, column),
    ):
        wanted, (codes, texts) = {*shown[place : place + 1]}, labels.factorize()
        members = [{*text.split(";")} if mistakes.matches else {text} for text in texts]
        fits = [bool(own & wanted if wanted else own - {*shown}) for own in members]
        is_inside = is_inside & np.append(fits, False)[codes]
    return f"of the class {quoted([classes[row]])} in the cluster {quoted([clusters[column]])}", is_inside


def mistakes_panel(name: str, mistakes: Mistakes) -> Panel:
    mistakes = _side_by_side(mistakes)
    counts, (classes, clusters) = np.array(mistakes.counts), axis_labels(mistakes)
    gathered = "The classes with the most strays are shown, and the rest are gathered."
    sizes = [
        mistakes.class_sizes.get(label, total)
        for label, total in zip(classes, counts.sum(axis=1), strict=True)
    ]
    shares = counts / np.maximum(sizes, 1)[:, None]
    hover = [
        [
            f"Class {plot_text(row)} in cluster {plot_text(column)}: {counts[i, j]:,} ({percent(shares[i, j])})"
            for j, column in enumerate(clusters)
        ]
        for i, row in enumerate(classes)
    ]
    written = {
        "text": [[f"{count:,}" if count else "" for count in row] for row in mistakes.counts],
        "texttemplate": "%{text}",
        "textfont": {"color": INK},
    }
    roomy = len(clusters) * len(f"{counts.max():,}") <= 70
    return Panel(
        f"Where each class went in {name}",
        f"Heat map of true classes against the clusters of {name}. The tables below have the details.",
        [heat_map(shares, hover, "Share of the class") | (written if roomy else {})],
        {
            "xaxis": named_axis(clusters, "Cluster"),
            "yaxis": named_axis(classes, "True class", autorange="reversed"),
        },
        caption=sentences(
            "An object counts in each of its classes and clusters."
            if mistakes.matches
            else "A perfect candidate is one diagonal. Merged classes and the parts of a split one are neighbours.",
            gathered if mistakes.other_classes or mistakes.other_clusters else "",
        ),
        height=170 + 20 * len(classes),
    )


def _parts(overlap: Overlap) -> str:
    parts = ", ".join(f"{name} ({percent(share)})" for name, share in overlap.parts)
    return f"{parts} and {overlap.more:,} more" if overlap.more else parts


def mistake_tables(mistakes: Mistakes, names: Mapping[str, str]) -> list[TextTable]:
    """`names` are the clusters', if they are known."""
    mapping = _overlap_table(
        f"{counted(mistakes.mapping_total, 'cluster')}, each with the class that fits it best.",
        ["Cluster", "Objects", "Main class (share of the cluster)"],
        mistakes.mapping,
        mistakes.mapping_total,
    )
    if names:
        rows = [[*row, Cell(names.get(row[0].text, ""))] for row in mapping.rows]
        mapping = TextTable(mapping.caption, [*mapping.headers, "Name"], rows)
    if mistakes.matches:
        return [_match_table(mistakes.matches), mapping]
    splits = _overlap_table(
        f"Split classes: {mistakes.split_total:,}. A class is split when no cluster holds "
        f"{percent(SPLIT_BELOW)} of it.",
        ["Class", "Objects", "Main clusters (share of the class)"],
        mistakes.split,
        mistakes.split_total,
    )
    merges = _overlap_table(
        f"Merges: {mistakes.merged_total:,}. A cluster merges classes when it holds over "
        f"{percent(MERGED_ABOVE)} of each.",
        ["Cluster", "Objects", "Classes (share of the class)"],
        mistakes.merged,
        mistakes.merged_total,
    )
    return [splits, merges, mapping]


def _overlap_table(caption: str, headers: list[str], overlaps: list[Overlap], total: int) -> TextTable:
    rows = [[Cell(overlap.label), Cell(f"{overlap.size:,}"), Cell(_parts(overlap))] for overlap in overlaps]
    some = f"Shown: the top {len(rows):,}." if total > len(rows) else ""
    return TextTable(sentences(caption, some), headers, rows)


def _match_table(matches: list[Overlap]) -> TextTable:
    rows = []
    for match in matches:
        cluster, f1 = match.parts[0] if match.parts else ("none", 0.0)
        rows.append([Cell(match.label), Cell(f"{match.size:,}"), Cell(cluster), Cell(number(f1))])
    return TextTable("Each class's best match, the worst first.", ["Class", "Objects", "Cluster", "F1"], rows)
