"""The table of scores. Verdicts, tables, charts and files are views of it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from cvicore.arguments import Policy
from cvicore.bias.chance import SHUFFLE, ChanceModel
from cvicore.contingency import Number, PairCounts, Table
from cvicore.errors import InputError
from cvicore.evaluation.groups import Grouped, margin_over_groups
from cvicore.evaluation.intervals import TAIL, interval_from_margin, score_interval
from cvicore.indices import INDICES, Index
from cvicore.indices.registry import check_for_covers
from cvicore.indices.scoring import Skipped, unless_too_slow
from cvicore.indices.soft import Degrees
from cvicore.labelings.unassigned import Counted, CountedCover
from cvicore.labels import Array

Quantity = Literal["value", "chance", "low", "high"]
Entry = tuple[str, str, Quantity]

_SMALL_TABLE = 1 << 13
_CELLS_IN_STACK = 1 << 19
_EXACT_PAIRS_PAST = 1 << 20
"""A stack holds floats. With more objects than this, pair indices are worked out in integers."""
_IN_WORDS = {"value": "scores", "chance": "chance levels", "low": "intervals", "high": "intervals"}


@dataclass(frozen=True)
class Gap:
    """Why a score or a chance level is no finite number."""

    kind: Literal["undefined", "infinite", "negative infinite", "not computed"]
    reason: str


class Scores(dict[Entry, float]):
    """One data set against one truth. `scores[run, index key, quantity]` is a score, its chance level, or an end of
    its 95% interval. NaN is undefined, or `Skipped` if it would have taken too long.

    This class holds what a saved file had. `CountedScores` works out what it is asked for.
    """

    def __init__(self, runs: Iterable[str], indices: Mapping[str, Index] = INDICES) -> None:
        super().__init__()
        self.runs = list(runs)
        self.indices = indices
        self.gaps: dict[Entry, Gap] = {}

    def __missing__(self, entry: Entry) -> float:
        _, key, quantity = entry
        held = dict.fromkeys(self.indices[each].symbol for _, each, of_each in self if of_each == quantity)
        others = f", only for {', '.join(held)}" if 0 < len(held) < 10 else ""
        symbol = self.indices[key].symbol
        raise InputError(
            f"The saved file has no {_IN_WORDS[quantity]} for {symbol}{others}. Give the labels again."
        )

    def column(self, key: str, quantity: Quantity = "value") -> dict[str, float]:
        return {run: self[run, key, quantity] for run in self.runs}

    def of(self, runs: Iterable[str], key: str, quantity: Quantity = "value") -> list[float]:
        return [self[run, key, quantity] for run in runs]

    def interval(self, run: str, key: str) -> tuple[float, float] | None:
        low, high = self[run, key, "low"], self[run, key, "high"]
        return None if math.isnan(low) else (low, high)

    def gap(self, run: str, key: str, quantity: Quantity = "value") -> Gap | None:
        return self.gaps.get((run, key, quantity))


class CountedScores(Scores):
    """Each entry is worked out when it is first read, for a whole stack of runs at once."""

    def __init__(
        self,
        counted: Mapping[str, Counted],
        model: ChanceModel,
        indices: Mapping[str, Index],
        keys: Sequence[str] = (),
    ) -> None:
        """`keys` are the indices that will be read, which can then share each simulation."""
        super().__init__(counted, indices)
        self.counted, self.model, self._keys = counted, model, keys
        self.grouped: Mapping[str, Grouped] = {}
        """Empty unless the objects come in groups."""
        self.has_intervals = True
        self._are_covers = any(each.kind == "covers" for each in counted.values())
        self._named: set[str] = set()
        self._influences: dict[tuple[str, str], Array] = {}

    def index(self, key: str) -> Index:
        """Under this model of chance."""
        return self.model.adjusted(self.indices[key])

    def insist_on(self, key: str) -> None:
        """An index that the user has named is worked out however long it takes."""
        self._named.add(key)
        for run in self.runs:
            if isinstance(self.get((run, key, "value")), Skipped):
                del self[run, key, "value"]

    def group_influences(self, run: str, key: str) -> Array:
        if (run, key) not in self._influences:
            self._influences[run, key] = self.grouped[run].influences(self.index(key))
        return self._influences[run, key]

    def _interval(self, run: str, key: str) -> tuple[float, float]:
        """The wider of those over objects and over groups."""
        if not self.has_intervals:
            return math.nan, math.nan
        index, value = self.index(key), self[run, key, "value"]
        low, high = map(float, score_interval(self.counted[run], index, value))
        if not self.grouped or math.isnan(low):
            return low, high
        half = margin_over_groups(self.group_influences(run, key), self.grouped[run].freedom, TAIL)
        over_groups = interval_from_margin(self.counted[run], index, value, half)
        low, high = min(low, over_groups[0]), max(high, over_groups[1])
        return (low, high) if math.isfinite(high - low) else (math.nan, math.nan)

    def under(self, model: ChanceModel) -> "CountedScores":
        if model.name == self.model.name:
            return self
        other = CountedScores(self.counted, model, self.indices)
        other._stacks = self._stacks
        return other

    def with_policy(self, policy: Policy) -> "CountedScores":
        """Only the runs that it changes."""
        loose = {
            run: replace(counted, policy=policy)
            for run, counted in self.counted.items()
            if counted.unassigned
        }
        return CountedScores(loose, self.model, self.indices)

    def __missing__(self, entry: Entry) -> float:
        run, key, quantity = entry
        index = self.indices[key]
        if self._are_covers:
            check_for_covers([index])
        if index.kinds == ("covers",) and not self._are_covers:
            self[entry] = self._as_covers[entry]
        elif quantity == "chance" and "partitions" not in index.kinds and self.model is not SHUFFLE:
            self[entry] = Skipped("this index is measured only against a shuffle")
        elif quantity in ("low", "high"):
            self[run, key, "low"], self[run, key, "high"] = self._interval(run, key)
        elif quantity == "chance" and self.model.simulates(index):
            self._simulate(run, index)
        else:
            self._compute(run, key, quantity)
        return self[entry]

    @cached_property
    def _as_covers(self) -> "CountedScores":
        """Partitions are covers too, if an index for those is asked for."""
        covers = {run: CountedCover(counted.given, counted.policy) for run, counted in self.counted.items()}
        return CountedScores(covers, SHUFFLE, self.indices)

    def _simulate(self, run: str, index: Index) -> None:
        """Together with all other indices that will be read from the same tables."""
        key = index.key
        others = [self.indices[other] for other in self._keys if other != key]
        # A slow function gets fewer shuffles, and so goes alone.
        others = [other for other in others if not (index.cost or other.cost)]
        if not self._are_covers:
            others = [other for other in others if "partitions" in other.kinds]
        indices = [index, *filter(self.model.simulates, others)]
        runs, stack = self._stacks.get(run, ([run], None))
        of_stack = self.model.levels_of_stack(stack, indices) if stack else None
        if of_stack:
            for simulated, levels in of_stack.items():
                self._store(runs, simulated, "chance", _without_noise(levels))
            return
        table = self.counted[run].table
        for simulated, level in (
            self.model.simulated_levels(table, indices) if table else {key: math.nan}
        ).items():
            self[run, simulated, "chance"] = level

    def _compute(self, run: str, key: str, quantity: Quantity) -> None:
        runs, stack = self._stacks.get(run, ([run], None))
        index = self.indices[key]
        needs_integers = stack and index.consumes is PairCounts and stack.n > _EXACT_PAIRS_PAST
        if needs_integers or "partitions" not in index.kinds:
            runs, stack = [run], None
        table = stack or self.counted[run].table

        def compute() -> Number:
            if table is None:
                return math.nan
            if quantity == "value":
                is_slow = key in self._named and index.consumes is Table
                return self.index(key).evaluate(replace(table, thorough=True) if is_slow else table)
            level = self.model.level(index, table)
            # One table's pair counts are exact, whereas those of stacks and shares are floats.
            return _without_noise(level) if stack or index.consumes is Degrees else level

        self._store(runs, key, quantity, unless_too_slow(compute))

    def _store(self, runs: list[str], key: str, quantity: Quantity, result: Number) -> None:
        values = [result] * len(runs) if isinstance(result, Skipped) else np.ravel(result).tolist()
        self.update({(name, key, quantity): value for name, value in zip(runs, values, strict=True)})

    @cached_property
    def _stacks(self) -> dict[str, tuple[list[str], Table]]:
        """For each run with a small table, the runs of like shape that share a stack with it."""
        by_shape = defaultdict(list)
        for run, counted in self.counted.items():
            classes, clusters = (len(column.names) for column in counted.cells.columns)
            if counted.is_plain_grid and classes and classes * clusters <= _SMALL_TABLE:
                by_shape[classes, max(1 << clusters.bit_length(), 32)].append(run)
        stacks: dict[str, tuple[list[str], Table]] = {}
        for (classes, widest), alike in by_shape.items():
            most = max(_CELLS_IN_STACK // (classes * widest), 1)
            for start in range(0, len(alike), most):
                runs = alike[start : start + most]
                stacks.update(dict.fromkeys(runs, (runs, self._stacked(runs, classes))))
        return stacks

    def _stacked(self, runs: list[str], classes: int) -> Table:
        """NO_LABEL is −1, so the unassigned objects fall into a last column."""
        cells = [self.counted[run].cells for run in runs]
        grids = np.zeros(
            (len(runs), classes, 1 + max(len(each.columns[1].names) for each in cells)), np.int64
        )
        for grid, each in zip(grids, cells, strict=True):
            grid[each.columns[0].codes, each.columns[1].codes] = each.counts
        return Table.from_grid(grids)

    def gap(self, run: str, key: str, quantity: Quantity = "value") -> Gap | None:
        value = self[run, key, quantity]
        if math.isfinite(value):
            return None
        if isinstance(value, Skipped):
            return Gap("not computed", value.reason)
        table = self.counted[run].table
        if table is None:
            return Gap("undefined", "fewer than two objects are assigned")
        if math.isnan(value):
            return Gap("undefined", f"the formula comes to 0/0, because {_what_is_special(table)}")
        kind: Literal["infinite", "negative infinite"] = "infinite" if value > 0 else "negative infinite"
        return Gap(kind, f"the formula divides by zero, because {_what_is_special(table)}")


def _without_noise(levels: Number) -> Number:
    """In floats, a level such as ARI's is not quite 0."""
    return np.where(np.abs(levels) < 1e-14, 0.0, levels)


def _what_is_special(table: Table) -> str:
    trivial = [
        f"the {side} is {'one big cluster' if count == 1 else 'all singletons'}"
        for side, count in (("truth", table.class_count), ("candidate", table.cluster_count))
        if count in (1, table.n)
    ]
    if trivial:
        return " and ".join(trivial)
    return "the candidate equals the truth" if table.identical else "some kinds of pair never occur"


def mean(values: Iterable[float]) -> float:
    """Of those that are defined."""
    defined = [value for value in values if not math.isnan(value)]
    return sum(defined) / len(defined) if defined else math.nan


def spread(values: Iterable[float]) -> float:
    """The standard deviation, or NaN with fewer than two."""
    finite = [value for value in values if math.isfinite(value)]
    return float(np.std(finite, ddof=1)) if len(finite) > 1 else math.nan
