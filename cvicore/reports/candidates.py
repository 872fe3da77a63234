"""One candidate's numbers, by index. Each group is worked out when it is first read."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cvicore.arguments import Policy
from cvicore.evaluation.calibration import Calibration
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.mistakes import Mistakes
from cvicore.evaluation.scores import Gap, Quantity, Scores
from cvicore.indices.registry import ByIndex
from cvicore.reports.shown_indices import in_usual_order, with_intervals


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


class Scored:
    def __init__(self, table: Scores, name: str, keys: Sequence[str]) -> None:
        self._table, self._name, self._keys = table, name, keys

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scored) and (self._name, self.scores) == (other._name, other.scores)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._name}>"

    def score(self, key: str) -> float:
        return self._table[self._name, key, "value"]

    @cached_property
    def scores(self) -> ByIndex:
        return _finite(self._table, self._name, self._keys, "value")

    @cached_property
    def score_gaps(self) -> dict[str, Gap]:
        return self._gaps("value")

    def _gaps(self, quantity: Quantity) -> dict[str, Gap]:
        gaps = {key: self._table.gap(self._name, key, quantity) for key in self._keys}
        return {key: gap for key, gap in gaps.items() if gap}


class Candidate(Scored):
    def __init__(self, evaluation: Evaluation, name: str, keys: Sequence[str]) -> None:
        data = evaluation.first
        super().__init__(data.scores[0] if data.scores else Scores([]), name, keys)
        self._evaluation = evaluation
        self.n = data.scored_objects(name)
        self.clusters = data.runs[name].clusters
        self.scored_clusters = data.runs[name].as_scored
        self.unassigned = data.runs[name].unassigned
        self.in_several = data.runs[name].in_several

    def chance_level(self, key: str) -> float:
        return self._table[self._name, key, "chance"]

    @cached_property
    def chance(self) -> ByIndex:
        return _finite(self._table, self._name, self._keys, "chance")

    @cached_property
    def chance_gaps(self) -> dict[str, Gap]:
        return self._gaps("chance")

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        intervals = {key: self._table.interval(self._name, key) for key in with_intervals(self._evaluation)}
        return ByIndex({key: Interval(*ends) for key, ends in intervals.items() if ends})

    @cached_property
    def by_policy(self) -> dict[Policy, ByIndex]:
        if not (self.unassigned and self._keys):
            return {}
        keys, by_policy = with_intervals(self._evaluation), self._evaluation.first.by_policy
        return {policy: _finite(scores, self._name, keys, "value") for policy, scores in by_policy.items()}

    @property
    def calibration(self) -> Calibration | None:
        return self._evaluation.first.calibrations.get(self._name)

    @property
    def mistakes(self) -> Mistakes | None:
        return self._evaluation.first.mistakes(self._name) if self._keys else None


def _finite(table: Scores, name: str, keys: Iterable[str], quantity: Quantity) -> ByIndex:
    """None stands for what is no finite number."""
    values = {key: table[name, key, quantity] for key in keys}
    return ByIndex({key: value if math.isfinite(value) else None for key, value in values.items()})


def candidates_of(evaluation: Evaluation) -> dict[str, Candidate]:
    keys = in_usual_order(evaluation)
    return {name: Candidate(evaluation, name, keys) for name in evaluation.first.runs}


def rivals_of(evaluation: Evaluation) -> dict[str, Scored]:
    if evaluation.decider is None:
        return {}
    rivals = evaluation.first.rivals
    return {name: Scored(rivals, name, in_usual_order(evaluation)) for name in rivals.runs}
