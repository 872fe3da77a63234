"""What happens to classes and clusters along one method's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cvicore.bias.status import spread
from cvicore.evaluation.mistakes import MERGED_ABOVE, SPLIT_BELOW
from cvicore.evaluation.ranking import ranked
from cvicore.evaluation.studies.settings import by_setting
from cvicore.labelings.cells import count_cells
from cvicore.labelings.runs import Runs
from cvicore.labels import NO_LABEL, Array, Labeling, only_used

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


def sweeps(runs: Runs, agreement: Mapping[str, float]) -> dict[str, Sweep]:
    """By method."""
    methods: dict[str, dict[str, list[str]]] = {}
    for (method, setting), names in by_setting(runs.places).items():
        methods.setdefault(method, {})[setting] = names
    return {
        method: Sweep(
            list(settings),
            {name: _class_map(runs, truth, list(settings.values())) for name, truth in runs.truths.items()},
            # The most typical run stands for a setting. The best one would be the luckiest.
            _tree(
                runs,
                {
                    setting: ranked({name: agreement[name] for name in own})[0]
                    for setting, own in settings.items()
                },
            ),
        )
        for method, settings in methods.items()
    }


def _class_map(runs: Runs, truth: Labeling, settings: Sequence[Sequence[str]]) -> ClassMap:
    kept = truth.codes != NO_LABEL
    sizes = np.bincount(truth.codes[kept])
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
    tallies = np.array(
        [
            sum(np.eye(len(FATES))[_fates(truth, runs.labeling(name), kept, sizes)[shown]] for name in names)
            / len(names)
            for names in settings
        ]
    )
    return ClassMap(
        [str(name) for name in truth.names[shown]],
        [[FATES[fate] for fate in row] for row in tallies.argmax(axis=2).T],
        tallies.max(axis=2).T.tolist(),
    )


def _fates(truth: Labeling, run: Labeling, kept: Array, sizes: Array) -> Array:
    """A position in FATES for each class, by the rules of a comparison's mistakes."""
    cells = count_cells([truth, run], None, kept)
    classes, clusters = (column.codes for column in cells.columns)
    shares, loose = cells.counts / sizes[classes], clusters == NO_LABEL
    main, swallowed = np.zeros(len(sizes)), (shares > MERGED_ABOVE) & ~loose
    np.maximum.at(main, classes, shares * ~loose)
    fates = 2 * (main < SPLIT_BELOW)
    fates[classes[swallowed & (np.bincount(clusters + 1, swallowed)[clusters + 1] > 1)]] += 1
    fates[classes[loose & (shares > MERGED_ABOVE)]] = FATES.index("unassigned")
    return fates


def _tree(runs: Runs, typical: Mapping[str, str]) -> list[Level]:
    labelings = {setting: only_used(runs.labeling(name)) for setting, name in typical.items()}
    settings = [setting for setting, each in labelings.items() if 0 < len(each.names) <= MOST_NODES]
    if len(settings) < 2:
        return []
    settings = [settings[at - 1] for at in spread(1, len(settings), MOST_LEVELS)]
    if len(labelings[settings[0]].names) > len(labelings[settings[-1]].names):
        settings.reverse()
    truth, levels = next(iter(runs.truths.values()), None), []
    for above, setting in zip([None, *settings], settings, strict=False):
        own = labelings[setting]
        parents, classes = (
            _sources(own, each) for each in (labelings.get(above) if above is not None else None, truth)
        )
        sizes = np.bincount(own.codes + 1, minlength=len(own.names) + 1)[1:].tolist()
        main = [
            str(truth.names[max(parts, key=lambda part: part[1])[0]]) if truth and parts else None
            for parts in classes
        ]
        levels.append(
            Level(setting, typical[setting], [*map(Node, map(str, own.names), sizes, main, parents)])
        )
    return levels


def _sources(own: Labeling, other: Labeling | None) -> list[list[tuple[int, int]]]:
    """For each cluster, the other labeling's codes among its objects, with their counts."""
    found: list[list[tuple[int, int]]] = [[] for _ in own.names]
    if other is not None:
        both, width = (own.codes != NO_LABEL) & (other.codes != NO_LABEL), len(other.names)
        cells, counts = np.unique(
            own.codes[both].astype(np.int64) * width + other.codes[both], return_counts=True
        )
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
            found[cell // width].append((cell % width, count))
    return found
