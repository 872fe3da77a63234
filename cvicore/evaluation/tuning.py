"""What two methods would score if they had been tuned equally.

The best of a sweep is flattered by luck in two ways: the more settings there are, and the fewer seeds each one has.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cvicore.evaluation.ranking import Pick, mean_best
from cvicore.evaluation.scores import mean
from cvicore.labels import Array

_Sweep = list[list[float]]
"""The merits of the runs of each setting."""


class Tuning:
    """With a row for each data set, and a column for each entrant."""

    def __init__(self, picks: Sequence[Sequence[Pick]], sign: int) -> None:
        self._sweeps = [[_merits(pick, sign) for pick in row] for row in picks]
        self._settings = np.array([[len(sweep) for sweep in row] for row in self._sweeps])
        self._seeds = np.array([[min(map(len, sweep)) for sweep in row] for row in self._sweeps])

    @property
    def is_unequal(self) -> bool:
        # With one setting each nothing is picked, so the seeds flatter nobody.
        by_seeds = (np.ptp(self._seeds, axis=1) > 0) & (self._settings.min(axis=1) > 1)
        return bool(np.ptp(self._settings, axis=1).any() or by_seeds.any())

    def gaps_when_equal(self, first: int) -> Array:
        """One entrant's lead over each later one, with both held to the fewer settings and the fewer seeds."""
        rows = np.arange(len(self._sweeps))[:, None]
        others = np.arange(first + 1, self._settings.shape[1])
        settings = np.minimum(self._settings[:, [first]], self._settings[:, others])
        seeds = np.minimum(self._seeds[:, [first]], self._seeds[:, others])
        size = (
            np.searchsorted(np.unique(self._settings), settings),
            np.searchsorted(np.unique(self._seeds), seeds),
        )
        return self._held[*size, rows, first] - self._held[*size, rows, others]

    @cached_property
    def _held(self) -> Array:
        """Every entrant's merit under each number of settings, and each number of seeds, that occurs."""
        all_settings, all_seeds = np.unique(self._settings).tolist(), np.unique(self._seeds).tolist()
        held = np.empty((len(all_settings), len(all_seeds), *self._settings.shape))
        for level, seeds in enumerate(all_seeds):
            for row, column in np.ndindex(self._settings.shape):
                draws = with_fewer_seeds(self._sweeps[row][column], seeds)
                held[:, level, row, column] = [
                    mean(mean_best(merits, settings) for merits in draws) for settings in all_settings
                ]
        return held


def _merits(pick: Pick, sign: int) -> _Sweep:
    return [[sign * score for score in of_runs if not math.isnan(score)] for of_runs in pick.by_run]


def with_fewer_seeds(sweep: _Sweep, seeds: int) -> list[list[float]]:
    """Several draws of each setting's mean over so many seeds. Each draw starts one seed later, and goes round."""
    most = max(map(len, sweep))
    starts = np.arange(most if most > seeds else 1)[:, None]
    means = [
        np.take(merits, starts + np.arange(min(seeds, len(merits))), mode="wrap").mean(axis=1)
        for merits in sweep
    ]
    return np.transpose(means).tolist()
