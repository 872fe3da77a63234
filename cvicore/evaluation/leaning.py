"""Which way each index leans on this truth, and how far over the candidates' numbers of clusters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cvicore.bias.random_covers import simulate_covers
from cvicore.bias.simulation import SimulatedCurve, affordable_trials, cells_drawn, simulate
from cvicore.bias.status import Bias, curve_status, simulated_status, spread
from cvicore.bias.theory import has_closed_form, on_random_candidates, theory_curves
from cvicore.indices import Index
from cvicore.labelings.cells import Cells
from cvicore.labelings.memberships import Sets
from cvicore.labels import Array

_TRIALS, _COVER_TRIALS = 40, 8
_FEWEST_TRIALS = 10
_OBJECTS_IN_A_CLUSTER = 2
_MOST_SIMULATED_CELLS = 2_000_000
_MOST_SIMULATED_OBJECTS = 2_000


@dataclass(frozen=True)
class Drift:
    """The score of a random, balanced candidate at the fewest and the most clusters."""

    clusters: tuple[int, int]
    scores: dict[str, tuple[float, float]]


class Leaning(NamedTuple):
    bias: dict[str, Bias | None]
    drift: Drift | None


def leaning_of_partitions(
    indices: Sequence[Index], class_sizes: Array, cluster_counts: Iterable[int]
) -> Leaning:
    """From the closed form where an index has one, and otherwise from a simulation that is quick enough."""
    sizes = np.sort(class_sizes)
    n = int(sizes.sum())
    fewest, most = _range_of(cluster_counts, sizes)
    if most <= fewest:
        return _leaning(indices, None, {}, {})
    clusters = spread(fewest, most, 8)
    indices = [on_random_candidates(index) for index in indices]
    exact = [index for index in indices if has_closed_form(index)]
    rest = [index for index in indices if not has_closed_form(index)]
    of_theory = {}
    for index, curve in zip(exact, theory_curves(exact, sizes / n, clusters, n), strict=True):
        of_theory[index.key] = curve_status(index, curve, n), curve
    simulated = {}
    if rest and cells_drawn(len(sizes), clusters, _TRIALS) <= _MOST_SIMULATED_CELLS:
        quick = [index for index in rest if index.cost is None]
        simulated = simulate(quick, sizes, clusters, _TRIALS, rng=0) if quick else {}
        for index in rest:
            trials = affordable_trials(index, sizes, clusters, _TRIALS, index.patience)
            # With few trials, noise would pass for no preference.
            if index.cost and trials >= _FEWEST_TRIALS:
                simulated |= simulate([index], sizes, clusters, trials, rng=0)
    return _leaning(indices, (fewest, most), of_theory, simulated)


def leaning_of_covers(indices: Sequence[Index], classes: Cells, cluster_counts: Iterable[int]) -> Leaning:
    """From a simulation on evenly spaced objects of the truth, in which as many objects are in several clusters."""
    sets = Sets.of(classes.columns[0].names)
    fewest, most = _range_of(cluster_counts, classes.counts @ sets.matrix)
    if most <= fewest:
        return _leaning(indices, None, {}, {})
    n = int(classes.counts.sum())
    size = min(n, _MOST_SIMULATED_OBJECTS)
    drawn = classes.counts.cumsum().searchsorted(np.arange(size) * (n / size), "right")
    sample = Sets(sets.matrix[drawn], sets.clusters)
    simulated = {}
    if size >= _OBJECTS_IN_A_CLUSTER * most:
        in_several = float(np.mean(sample.lengths > 1))
        simulated = simulate_covers(indices, sample, spread(fewest, most, 4), in_several, _COVER_TRIALS)
    return _leaning(indices, (fewest, most), {}, simulated)


def _range_of(cluster_counts: Iterable[int], class_sizes: Array) -> tuple[int, int]:
    """With no range among the candidates, the paper's range from 2 to three times the classes stands in."""
    counts = {count for count in cluster_counts if count >= 2}
    if len(counts) > 1:
        return min(counts), max(counts)
    return 2, min(max(3 * len(class_sizes), *counts, 3), int(class_sizes.sum()))


def _leaning(
    indices: Sequence[Index],
    clusters: tuple[int, int] | None,
    of_theory: Mapping[str, tuple[Bias, Array]],
    simulated: Mapping[str, SimulatedCurve],
) -> Leaning:
    statuses: dict[str, Bias | None] = {}
    ends = {}
    for index in indices:
        status, curve = of_theory.get(index.key, (None, np.array([np.nan])))
        if index.key in simulated:
            status = simulated_status(index, simulated[index.key])
            curve = simulated[index.key].mean
        statuses[index.key] = status
        if np.isfinite(curve[[0, -1]]).all():
            ends[index.key] = float(curve[0]), float(curve[-1])
    return Leaning(statuses, Drift(clusters, ends) if clusters else None)
