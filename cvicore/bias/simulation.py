"""The paper's experiment: score many random candidates at each number of clusters."""

import os
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cvicore.arguments import Progress, Seed, generator, whole_number
from cvicore.bias.random_tables import random_tables
from cvicore.bias.truths import checked_setting, whole_sizes
from cvicore.contingency import Table
from cvicore.errors import TooLargeError
from cvicore.indices import Index, get_index
from cvicore.indices.registry import IndexName
from cvicore.labels import Array
from cvicore.progress import progress_bar

MAX_TABLE_CELLS = 20_000_000
MAX_CELLS_DRAWN = 5_000_000_000
N, TRIALS = 100_000, 100
"""The paper's number of objects, and of candidates at each number of clusters."""

Draw = Callable[[Array, int, int, np.random.Generator], Array]
"""From class sizes and numbers of clusters and trials to tables of shape (trials, classes, clusters)."""

FEWEST_TRIALS = 3
_SECONDS_FOR_A_CURVE = 30
_CELLS_AT_ONCE = 1 << 20
_THREADS_FROM_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class SimulatedCurve:
    """Scores of random candidates: one row of `scores` for each number of `clusters`, one column a trial.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.simulate_curve("ARI", [0.5, 0.5], [2, 3], trials=10, rng=0).scores.shape
    (2, 10)
    """

    clusters: Array
    scores: Array

    @cached_property
    def mean(self) -> Array:
        with np.errstate(invalid="ignore"):
            return self.scores.mean(axis=1)

    @cached_property
    def low(self) -> Array:
        """The 2.5% quantile of the trials."""
        return self._middle[0]

    @cached_property
    def high(self) -> Array:
        """The 97.5% quantile of the trials."""
        return self._middle[1]

    @cached_property
    def _middle(self) -> Array:
        with np.errstate(invalid="ignore"):
            return np.quantile(self.scores, [0.025, 0.975], axis=1)


def simulate_curve(
    index: IndexName,
    proportions: Any,
    clusters: Iterable[int],
    *,
    n: int | None = None,
    trials: int = 100,
    rng: Seed = None,
) -> SimulatedCurve:
    """Score candidates that put each object in a random cluster.

    Parameters
    ----------
    index : str
        A key or symbol.
    proportions : list of numbers
        The sizes of the truth's classes, or their shares, which sum to 1.
    clusters : list of int
        The numbers of clusters to try.
    n : int, optional
        The number of objects, which matters to indices such as NMI. Sizes give it. With shares the default is 100,000.
    trials : int
        How many candidates to draw at each number of clusters.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    SimulatedCurve
        ``mean``, and the 2.5% and 97.5% quantiles ``low`` and ``high``, for each number of clusters.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.simulate_curve("RI", [0.2] * 5, [2, 5, 15], rng=0).mean.round(2)
    array([0.5 , 0.68, 0.76])
    """
    chosen = get_index(index)
    shares, counts, n = checked_setting(proportions, clusters, n)
    trials = whole_number(trials, "The number of trials", at_least=1)
    return simulate_one(chosen, whole_sizes(shares, n), counts, trials, rng)


def simulate_one(index: Index, sizes: Array, clusters: Array, trials: int, rng: Seed) -> SimulatedCurve:
    """For a caller who waits. A slow function gets fewer trials, and a warning says so."""
    afforded = affordable_trials(index, sizes, clusters, trials, _SECONDS_FOR_A_CURVE)
    if afforded < min(trials, FEWEST_TRIALS):
        raise TooLargeError(
            f"The index “{index.key}” is too slow for a curve on {sizes.sum():,} objects. Give a smaller n, or "
            "fewer numbers of clusters."
        )
    if afforded < trials:
        warnings.warn(
            f"{index.key} is slow, so its curve has {afforded} trials and not {trials}.", stacklevel=3
        )
    with progress_bar("Simulating", is_wanted=index.cost is not None) as progress:
        return simulate([index], sizes, clusters, afforded, rng, progress=progress)[index.key]


def affordable_trials(index: Index, sizes: Array, clusters: Array, trials: int, seconds: float) -> int:
    if index.cost is None:
        return trials
    typical = Table.from_grid(random_tables(sizes, int(np.median(clusters)), 1, np.random.default_rng(0)))
    return index.affordable(trials * len(clusters), typical, seconds) // len(clusters)


def cells_drawn(classes: int, clusters: Array, trials: int) -> int:
    """The work in a simulation."""
    return trials * classes * int(clusters.sum())


def simulate(
    indices: list[Index],
    sizes: Array,
    clusters: Array,
    trials: int,
    rng: Seed,
    *,
    draw: Draw = random_tables,
    progress: Progress | None = None,
) -> dict[str, SimulatedCurve]:
    """Curves of several indices on the same tables. Each c has its own stream, so threads change nothing."""
    if len(sizes) * int(clusters.max()) > MAX_TABLE_CELLS:
        raise TooLargeError(
            f"A table of {len(sizes):,} classes and {clusters.max():,} clusters is too large to simulate. "
            f"Keep their product under {MAX_TABLE_CELLS:,}."
        )
    cells = cells_drawn(len(sizes), clusters, trials)
    if cells > MAX_CELLS_DRAWN:
        raise TooLargeError(
            f"This simulation would draw {cells:,} table cells, and the limit is {MAX_CELLS_DRAWN:,}. "
            "Ask for fewer trials, or fewer numbers of clusters."
        )

    def run(c: int, stream: np.random.Generator) -> Array:
        at_once = max(1, _CELLS_AT_ONCE // (len(sizes) * c))
        batches = [min(at_once, trials - start) for start in range(0, trials, at_once)]
        tables = (Table.from_grid(draw(sizes, c, batch, stream)) for batch in batches)
        return np.hstack([[index.evaluate(table) for index in indices] for table in tables])

    # A user's function may not be safe to call from several threads.
    threaded = cells >= _THREADS_FROM_CELLS and not any(index.definition for index in indices)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    results = []
    try:
        streams = generator(rng).spawn(len(clusters))
        for done, scores in zip(
            clusters.cumsum(), (pool.map if threaded else map)(run, clusters.tolist(), streams), strict=True
        ):
            results.append(scores)
            if progress:
                progress(done / clusters.sum())
    finally:
        # A page that is left midway raises inside `progress`, and the rest must not run on.
        pool.shutdown(wait=False, cancel_futures=True)
    by_index = np.stack(results, axis=1)
    return {
        index.key: SimulatedCurve(clusters, scores) for index, scores in zip(indices, by_index, strict=True)
    }
