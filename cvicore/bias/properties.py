"""Properties that an index should have, and the search for the smallest case in which it lacks one.

The first four follow Gösgens, Tikhonov and Prokhorenkova (2021). The leans are those of Lei et al. (2017).
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from cvicore.bias.all_partitions import MOST_OBJECTS, AllPartitions, all_partitions
from cvicore.bias.arrangement import Arrangement
from cvicore.indices import Index
from cvicore.labels import Array

_ROUNDING = 1e-7


class Step(NamedTuple):
    arrangement: Arrangement
    value: float
    """Its score, the mean score of its shuffles or its distance, as the property has it."""


Counterexample = tuple[Step, ...]
_Found = list[tuple[int, int, float]]
"""A truth, a candidate and a value for each step. Empty if the property holds."""


def _worst(faults: Array, above: float) -> tuple[int, ...]:
    """The place of the plainest fault, if there is one."""
    faults = np.nan_to_num(faults, nan=-np.inf)
    if not faults.max(initial=-np.inf) > above:
        return ()
    # The first of those that tie but for rounding, so that every machine shows the same.
    return tuple(np.argwhere(faults >= faults.max() - abs(above) / 10)[0])


def _noise(scores: Array, world: AllPartitions) -> float:
    return _ROUNDING * np.nan_to_num(np.abs(scores[world.shapes])).max()


def _asymmetry(index: Index, scores: Array, world: AllPartitions) -> _Found:
    if not (at := _worst(np.abs(scores[world.shapes] - scores.T[world.shapes]), _noise(scores, world))):
        return []
    truth, candidate = world.shapes[at[0]], at[1]
    return [(a, b, scores[a, b]) for a, b in ((truth, candidate), (candidate, truth))]


def _shuffled_means(scores: Array, world: AllPartitions) -> Array:
    """For each shape of truth and of candidate."""
    own = scores[world.shapes]
    return np.stack(
        [own[:, world.shape_of == shape].mean(axis=1) for shape in range(len(world.shapes))], axis=1
    )


def _typical(scores: Array, world: AllPartitions, truth_shape: int, shape: int) -> tuple[int, int, float]:
    """The shuffle whose score is nearest to the mean stands for all."""
    truth, shuffles = world.shapes[truth_shape], np.flatnonzero(world.shape_of == shape)
    own = scores[truth, shuffles]
    return truth, shuffles[np.abs(own - own.mean()).round(9).argmin()], own.mean()


def _moving_baseline(index: Index, scores: Array, world: AllPartitions) -> _Found:
    """On one truth if there is such a case, since that is what misranks candidates."""
    means, noise = _shuffled_means(scores, world), _noise(scores, world)
    if at := _worst(means[:, None, :] - means[:, :, None], noise):
        return [_typical(scores, world, at[0], each) for each in at[1:]]
    at = _worst(means[None, None] - means[..., None, None], noise)
    return [_typical(scores, world, i, j) for i, j in zip(at[::2], at[1::2], strict=True)]


def _lean(more: bool, index: Index, scores: Array, world: AllPartitions) -> _Found:
    """Among candidates whose clusters are as even as they can be."""
    sizes, counts = world.sizes[world.shapes], world.counts[world.shapes]
    even, means = sizes[:, 0] - sizes[np.arange(len(sizes)), counts - 1] <= 1, _shuffled_means(scores, world)
    gains = index.sign * (means[:, None, :] - means[:, :, None]) * (1 if more else -1)
    rising = even[:, None] & even & (counts[:, None] < counts)
    at = _worst(np.where(rising, gains, np.nan), _noise(scores, world))
    return [_typical(scores, world, at[0], each) for each in at[1:]]


def _unrewarded_repair(index: Index, scores: Array, world: AllPartitions) -> _Found:
    truth, before, after = world.repairs
    at = _worst(index.sign * (scores[truth, before] - scores[truth, after]), -_noise(scores, world))
    return [(truth[at], each[at], scores[truth[at], each[at]]) for each in (before, after) if at]


def _shortcut(index: Index, scores: Array, world: AllPartitions) -> _Found:
    far, noise = index.sign * (index.best - scores), _noise(scores, world)
    shortest = np.array([np.fmin.reduce(far[a, :, None] + far, axis=0) for a in world.shapes])
    if not (at := _worst(far[world.shapes] - shortest, noise)):
        return []
    a, c = world.shapes[at[0]], at[1]
    (b,) = _worst(far[a, c] - far[a] - far[:, c], noise)
    return [(i, j, far[i, j]) for i, j in ((a, b), (b, c), (a, c))]


SEARCHES: dict[str, Callable[[Index, Array, AllPartitions], _Found]] = {
    "symmetry": _asymmetry,
    "baseline": _moving_baseline,
    "monotonicity": _unrewarded_repair,
    "triangle": _shortcut,
    "more": partial(_lean, True),
    "fewer": partial(_lean, False),
}


def applies(index: Index, name: str) -> bool:
    """A distance is the gap to a best score, which some indices lack."""
    return name != "triangle" or index.best is not None


def counterexamples(
    index: Index, names: Iterable[str] = SEARCHES, most_objects: int = MOST_OBJECTS
) -> dict[str, Counterexample]:
    """For each property that fails on so few objects, the plainest case among those with the fewest."""
    found: dict[str, Counterexample] = {}
    for n in range(3, most_objects + 1):
        if not (names := [name for name in names if name not in found and applies(index, name)]):
            break
        world = all_partitions(n)
        scores = world.scores(index)
        for name in names:
            if steps := SEARCHES[name](index, scores, world):
                found[name] = tuple(Step(world.arrangement(a, b), _clean(value)) for a, b, value in steps)
    return found


def _clean(value: float) -> float:
    return round(float(value), 12) + 0.0
