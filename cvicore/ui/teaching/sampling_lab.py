"""The sampling paper's experiment, and the chart of its errors."""

import numpy as np
import pandas as pd

from cvicore.arguments import Progress
from cvicore.contingency import Table
from cvicore.estimation.dissection import cut_squares
from cvicore.estimation.experiment import run_experiment
from cvicore.formatting import listed, number
from cvicore.indices import Index
from cvicore.labels import Array
from cvicore.plots.estimation_lab import Experiment, error_limits, error_panel
from cvicore.resources import EXAMPLES
from cvicore.ui import url
from cvicore.ui.scenes import Scene

SIZE = url.Slider("log_t", "Answers in the sample, t", 1, 4, 2.5, 0.25, lambda power: f"{round(10**power):,}")
SIZES = np.array([round(10**power) for power in SIZE.resting_places])
TRIALS = 50
HEADING = (
    "Ten times the answers, a tenth of the squared error",
    "With no full truth, a score can be estimated from a sample. Ask whether random (**uniform**) pairs belong "
    "together, or favour pairs that the candidate joins (**stratified**), or label single **points**.",
)


def _digit_tables() -> dict[str, Array]:
    frame = pd.read_csv(EXAMPLES["digits"].path)
    runs = {"Ward": "ward_10", "k-means, k = 30": "kmeans_30", "k-means, k = 2": "kmeans_2"}
    return {name: pd.crosstab(frame["truth"], frame[column]).to_numpy() for name, column in runs.items()}


class Lab:
    def __init__(self, index: Index, data: str, seed: int) -> None:
        self.index, self._rng = index, np.random.default_rng(seed)
        self.squares = {} if data == "digits" else cut_squares(int(data), self._rng)
        self.grids = {name: pair.grid for name, pair in self.squares.items()} or _digit_tables()
        self._titles = {
            name: f"{name}: {index.symbol} = {number(index.evaluate(Table.from_grid(grid)))}"
            for name, grid in self.grids.items()
        }

    def run(self, trials: int, replace: bool, progress: Progress) -> dict[str, Experiment]:
        done: dict[str, Experiment] = {}
        for name, grid in self.grids.items():
            done[name] = run_experiment(grid, self.index, SIZES, trials, replace, self._rng)
            progress(len(done) / len(self.grids))
        return done

    def scene(self, found: dict[str, Experiment], values: url.Values) -> Scene:
        at, limits = SIZE.resting_places.index(values["log_t"]), error_limits(list(found.values()))
        panels = [
            error_panel(self._titles[name], each, "squared", limits, SIZES[at])
            for name, each in found.items()
        ]
        first = next(iter(found.values()))
        typical = [
            f"{number(errors.squared[0, at] ** 0.5)} from {method.lower()}"
            for method, errors in first.items()
            if at < len(errors.sizes)
        ]
        if not typical:
            return Scene(
                panels, f"With {SIZES[at]:,} answers you could check everything, and get the exact score."
            )
        return Scene(
            panels,
            f"For “{next(iter(found))}”, {SIZES[at]:,} answers typically miss "
            f"{self.index.symbol} by {listed(typical)}.",
        )
