"""What happens to classes and clusters along one method's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Literal

import numpy as np

from cvicore.bias.status import spread
from cvicore.evaluation.mistakes import MERGED_ABOVE, SPLIT_BELOW
from cvicore.evaluation.ranking import Setting, ranked
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.unassigned import Counted, noise_blanked
from cvicore.labels import NO_LABEL, Array

Fate = Literal["recovered", "merged", "split", "split and merged", "unassigned"]
FATES: tuple[Fate, ...] = ("recovered", "merged", "split", "split and merged", "unassigned")

MOST_CLASSES, MOST_LEVELS, MOST_NODES = 40, 12, 40


@dataclass(frozen=True)
class ClassMap:
    """For the largest classes and each setting, the fate in most runs and the share of the runs that have it."""

    classes: list[str]
    fates: list[list[Fate]]
    shares: list[list[float]]


@dataclass(frozen=True)
class Node:
    cluster: str
    size: int
    main_class: str | None
    parents: list[tuple[int, int]]
    """Positions in the level above, with the number of objects from each."""


@dataclass(frozen=True)
class Level:
    setting: str
    run: str
    nodes: list[Node]


@dataclass(frozen=True)
class Sweep:
    settings: list[str]
    classes: dict[str, ClassMap]
    """By truth."""
    tree: list[Level]


def sweeps(
    dataset: Dataset,
    settings: Mapping[Setting, list[str]],
    counted: Mapping[str, Mapping[str, Counted]],
    agreement: Mapping[str, float],
) -> dict[str, Sweep]:
    """By method. `counted` has each run against each truth."""
    methods: dict[str, dict[str, list[str]]] = {}
    for (method, setting), runs in settings.items():
        methods.setdefault(method, {})[setting] = runs
    by_method = {}
    for method, sweep in methods.items():
        maps = {truth: class_map(against, list(sweep.values())) for truth, against in counted.items()}
        # The most typical run stands for a setting. The best one would be the luckiest.
        typical = {
            setting: ranked({run: agreement[run] for run in runs})[0] for setting, runs in sweep.items()
        }
        by_method[method] = Sweep(list(sweep), maps, _tree(dataset, typical))
    return by_method


def class_map(counted: Mapping[str, Counted], settings: Sequence[Sequence[str]]) -> ClassMap:
    any_run = counted[settings[0][0]].cells
    truth = any_run.columns[0]
    sizes, shown = _largest_classes(any_run)
    one_hot = np.eye(len(FATES))
    shares = np.array(
        [
            sum(one_hot[_fates(counted[run].blanked, sizes)[shown]] for run in runs) / len(runs)
            for runs in settings
        ]
    )
    return ClassMap(
        [str(name) for name in truth.names[shown]],
        [[FATES[fate] for fate in row] for row in shares.argmax(axis=2).T.tolist()],
        shares.max(axis=2).T.tolist(),
    )


@dataclass(frozen=True)
class UsualMistakes:
    """What over half of some runs do to the largest classes."""

    merged: list[list[str]]
    """Classes that share a cluster."""
    split: list[str]
    unassigned: list[str]
    recovers_all: bool
    looked_at: int


def usual_mistakes(counted: Mapping[str, Counted], runs: Sequence[str]) -> UsualMistakes:
    sizes, shown = _largest_classes(counted[runs[0]].cells)
    names = counted[runs[0]].cells.columns[0].names[shown]
    fates = np.array(FATES)[[_fates(counted[run].blanked, sizes)[shown] for run in runs]]
    homes = np.array([_main_clusters(counted[run].blanked, sizes)[shown] for run in runs])

    def in_most_runs(holds: Array) -> Array:
        return 2 * holds.sum(axis=0) > len(runs)

    merged, is_placed = [], np.zeros(len(shown), bool)
    for first in range(len(shown)):
        together, members = homes[:, first] != NO_LABEL, [first]
        for other in range(first + 1, len(shown)) if not is_placed[first] else ():
            with_other = together & (homes[:, other] == homes[:, first])
            if not is_placed[other] and in_most_runs(with_other):
                together, is_placed[other] = with_other, True
                members.append(other)
        if len(members) > 1:
            merged.append(names[members].tolist())
    return UsualMistakes(
        merged,
        names[in_most_runs(np.isin(fates, ("split", "split and merged")))].tolist(),
        names[in_most_runs(fates == "unassigned")].tolist(),
        bool(in_most_runs((fates == "recovered").all(axis=1))),
        len(shown),
    )


def _largest_classes(cells: Cells) -> tuple[Array, Array]:
    """The sizes of all, and the codes of those to show."""
    sizes = np.bincount(cells.columns[0].codes, cells.counts)
    return sizes, np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])


def _main_clusters(cells: Cells, sizes: Array) -> Array:
    """For each class, the cluster that holds most of it, or NO_LABEL."""
    classes, clusters = (column.codes for column in cells.columns)
    main, holds_most = np.full(len(sizes), NO_LABEL), cells.counts / sizes[classes] > MERGED_ABOVE
    main[classes[holds_most]] = clusters[holds_most]
    return main


def _fates(cells: Cells, sizes: Array) -> Array:
    """A position in FATES for each class, by the rules of a comparison's mistakes."""
    classes, clusters = (column.codes for column in cells.columns)
    shares, loose = cells.counts / sizes[classes], clusters == NO_LABEL
    main, swallowed = np.zeros(len(sizes)), (shares > MERGED_ABOVE) & ~loose
    np.maximum.at(main, classes, shares * ~loose)
    fates = 2 * (main < SPLIT_BELOW * np.bincount(classes, shares * ~loose))
    fates[classes[swallowed & (np.bincount(clusters + 1, swallowed)[clusters + 1] > 1)]] += 1
    fates[classes[loose & (shares > MERGED_ABOVE)]] = FATES.index("unassigned")
    return fates


def _tree(dataset: Dataset, typical: Mapping[str, str]) -> list[Level]:
    if len(typical) < 2:
        return []
    by_class = {
        setting: noise_blanked(dataset.cells(run, *dataset.truths[:1])) for setting, run in typical.items()
    }
    clusters = {setting: cells.columns[0].names for setting, cells in by_class.items()}
    settings = [setting for setting, names in clusters.items() if 0 < len(names) <= MOST_NODES]
    if len(settings) < 2:
        return []
    settings = [settings[at - 1] for at in spread(1, len(settings), MOST_LEVELS)]
    if len(clusters[settings[0]]) > len(clusters[settings[-1]]):
        settings.reverse()
    levels: list[Level] = []
    for setting in settings:
        run, names, cells = typical[setting], clusters[setting].tolist(), by_class[setting]
        sizes = np.bincount(cells.columns[0].codes + 1, cells.counts)[1:].astype(int).tolist()
        parents = (
            _sources(noise_blanked(dataset.cells(run, levels[-1].run))) if levels else [[] for _ in names]
        )
        main = _main_classes(cells) if dataset.truths else [None] * len(names)
        levels.append(Level(setting, run, [*map(Node, names, sizes, main, parents)]))
    return levels


def _sources(cells: Cells) -> list[list[tuple[int, int]]]:
    """For each cluster of the first column, the second's codes among its objects, with their counts."""
    first, second = cells.columns
    sources: list[list[tuple[int, int]]] = [[] for _ in first.names]
    for cluster, source, count in zip(
        first.codes.tolist(), second.codes.tolist(), cells.counts.tolist(), strict=True
    ):
        if cluster != NO_LABEL and source != NO_LABEL:
            sources[cluster].append((source, count))
    return sources


def _main_classes(cells: Cells) -> list[str | None]:
    classes = cells.columns[1].names
    return [classes[max(parts, key=itemgetter(1))[0]] if parts else None for parts in _sources(cells)]
