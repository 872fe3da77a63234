"""With no truth: how much the candidates agree with each other."""

import math
from dataclasses import dataclass
from itertools import combinations

from cvicore.arguments import Policy, Progress
from cvicore.errors import TooLargeError
from cvicore.evaluation.contest import ARI
from cvicore.evaluation.ranking import best
from cvicore.indices import INDICES
from cvicore.labelings.cells import Dataset
from cvicore.labelings.unassigned import Counted, same_clustering

MOST_CANDIDATES = 200


@dataclass(frozen=True)
class Agreement:
    """ARI between every two candidates, in their order."""

    matrix: list[list[float | None]]
    mean: dict[str, float | None]
    central: str | None


def agreement(dataset: Dataset, policy: Policy, progress: Progress) -> tuple[Agreement, dict[str, str]]:
    """Also, for each candidate that repeats an earlier one, the name of the first."""
    names = dataset.candidates
    if len(names) > MOST_CANDIDATES:
        raise TooLargeError(
            f"With no truth, at most {MOST_CANDIDATES} candidates can be compared with each other, and there are "
            f"{len(names):,}. Choose fewer candidates."
        )
    ari: dict[tuple[str, str], float | None] = {(name, name): 1.0 for name in names}
    copies: dict[str, str] = {}
    for first, second in combinations(names, 2):
        both = Counted(dataset.cells(first, second), policy)
        ari[first, second] = ari[second, first] = INDICES[ARI].evaluate(both.pairs) if both.table else None
        if ari[first, second] == 1 and same_clustering(both.cells, policy):
            copies.setdefault(second, first)
        progress(len(ari) / len(names) ** 2)
    distinct, means = [name for name in names if name not in copies], {}
    for name in names:
        # If all are one clustering, it agrees with itself.
        rivals = [other for other in distinct if other != copies.get(name, name)] or [name]
        if values := [value for other in rivals if (value := ari[name, other]) is not None]:
            means[name] = math.fsum(values) / len(values)
    matrix = [[ari[first, second] for second in names] for first in names]
    return Agreement(matrix, {name: means.get(name) for name in names}, next(iter(best(means)), None)), copies
