"""Which way each index leans on this truth, and how far over the candidates' numbers of clusters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cvicore.bias.random_covers import simulate_covers
from cvicore.bias.simulation import cells_drawn, simulate
from cvicore.bias.status import Bias, curve_status, simulated_status, spread
from cvicore.bias.theory import has_closed_form, theory_curves
from cvicore.indices import INDICES, Index
from cvicore.labelings.memberships import Sets
from cvicore.labels import Array

_TRIALS, _COVER_TRIALS = 40, 8
_OBJECTS_IN_A_CLUSTER = 2
_MOST_SIMULATED_CELLS = 2_000_000


@dataclass(frozen=True)
class Drift:
    """The score of a random, balanced candidate at the fewest and the most clusters."""

    clusters: tuple[int, int]
    scores: dict[str, tuple[float, float]]


class Leaning(NamedTuple):
    bias: dict[str, Bias | None]
    drift: Drift | None


def leaning(
    indices: Sequence[Index], class_sizes: Array, cluster_counts: Iterable[int], sets: Sets | None
) -> Leaning:
    """With no range among the candidates, the paper's range from 2 to 3r stands in.

    Where clusters overlap, `sets` has the classes of a sample of the objects.
    """
    sizes, n = np.sort(class_sizes), int(class_sizes.sum())
    counts = {count for count in cluster_counts if count >= 2}
    fewest, most = (
        (min(counts), max(counts)) if len(counts) > 1 else (2, min(max(3 * len(sizes), *counts, 3), n))
    )
    statuses: dict[str, Bias | None] = dict.fromkeys(index.key for index in indices)
    if most <= fewest:
        return Leaning(statuses, None)
    clusters, shares = spread(fewest, most, 8), sizes / n
    exact = [index for index in indices if has_closed_form(index) and sets is None]
    curves = dict(zip((index.key for index in exact), theory_curves(exact, shares, clusters, n), strict=True))
    statuses |= {key: curve_status(INDICES[key], curve, n) for key, curve in curves.items()}
    rest = [index for index in indices if index.key not in curves]
    simulated = {}
    if sets and sets.matrix.shape[0] >= _OBJECTS_IN_A_CLUSTER * most:
        simulated = simulate_covers(
            rest, sets, spread(fewest, most, 4), float(np.mean(sets.lengths > 1)), _COVER_TRIALS
        )
    elif rest and not sets and cells_drawn(len(sizes), clusters, _TRIALS) <= _MOST_SIMULATED_CELLS:
        simulated = simulate(rest, sizes, clusters, _TRIALS, rng=0)
    for key, curve in simulated.items():
        statuses[key], curves[key] = simulated_status(INDICES[key], curve), curve.mean
    ends = {key: (float(curve[0]), float(curve[-1])) for key, curve in curves.items()}
    finite = {key: pair for key, pair in ends.items() if np.isfinite(pair).all()}
    return Leaning(statuses, Drift((fewest, most), finite))
