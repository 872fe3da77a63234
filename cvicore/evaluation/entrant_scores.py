"""The scores of whatever competes: a candidate's own, or the mean of the runs that stand for a setting or a method."""

import math
from collections.abc import Mapping

from scipy.special import stdtrit

from cvicore.evaluation.intervals import TAIL
from cvicore.evaluation.scores import Entry, Gap, Quantity, Scores, mean, spread

Runs = Mapping[str, list[str]]
"""By data set."""


class EntrantScores(Scores):
    """It is read as the scores of single runs are, so that one table or chart serves every shape of data."""

    def __init__(self, of_datasets: Mapping[str, Scores], runs_of: Mapping[str, Runs]) -> None:
        super().__init__(runs_of, next(iter(of_datasets.values())).indices)
        self._of_datasets = of_datasets
        self.runs_of = runs_of

    def of_runs(self, name: str, key: str, quantity: Quantity = "value") -> list[float]:
        """On all the data sets."""
        return [
            value
            for title, runs in self.runs_of[name].items()
            for value in self._of_datasets[title].of(runs, key, quantity)
        ]

    def __missing__(self, entry: Entry) -> float:
        name, key, quantity = entry
        if quantity in ("low", "high") and len(self._of_datasets) > 1:
            return math.nan  # Across data sets, the tests of ranks take the place of intervals.
        values = self.of_runs(name, key, quantity)
        if len(values) == 1:
            return values[0]  # As it is, which may say why it is no number.
        if quantity in ("low", "high"):
            return self._end_of_interval(name, key, quantity)
        by_dataset = self.runs_of[name].items()
        self[entry] = mean(
            mean(self._of_datasets[title].of(runs, key, quantity)) for title, runs in by_dataset
        )
        return self[entry]

    def _end_of_interval(self, name: str, key: str, end: Quantity) -> float:
        """A mean over seeds is unsure in two independent ways, so their margins add as the sides of a right angle do.

        The runs have the same objects, so averaging them does nothing to narrow the margin over objects.
        """
        values = [value for value in self.of_runs(name, key) if not math.isnan(value)]
        centre = mean(values)
        over_objects = mean(self.of_runs(name, key, end)) - centre
        over_seeds = 0.0
        if len(values) > 1:
            over_seeds = float(stdtrit(len(values) - 1, 1 - TAIL)) * spread(values) / math.sqrt(len(values))
        margin = math.hypot(over_objects, over_seeds)
        if not math.isfinite(margin):
            return math.nan
        lowest, highest = self.indices[key].bounds
        if end == "low":
            return max(centre - margin, min(lowest, *values))
        return min(centre + margin, max(highest, *values))

    def gap(self, run: str, key: str, quantity: Quantity = "value") -> Gap | None:
        """That of its first run, if it has no finite number."""
        if math.isfinite(self[run, key, quantity]):
            return None
        gaps = (
            self._of_datasets[title].gap(each, key, quantity)
            for title, runs in self.runs_of[run].items()
            for each in runs
        )
        return next(filter(None, gaps), None)
