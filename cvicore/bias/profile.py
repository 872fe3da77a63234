"""Whether the truth changes an index's bias: the paper's two tests, run on any index."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cvicore.arguments import Progress, no_progress
from cvicore.bias.flips import Sides
from cvicore.bias.simulation import TRIALS, N, SimulatedCurve, simulate
from cvicore.bias.status import IN_WORDS, Bias, curve_status, simulated_status, usual_clusters
from cvicore.bias.theory import closed_form, has_closed_form
from cvicore.bias.truths import balanced_shares, skewed_shares, whole_sizes
from cvicore.indices import Index, select_indices
from cvicore.indices.registry import IndexName
from cvicore.labels import Array

GT1_CLASSES = (2, 3, 5, 10, 20)
GT2_CLASSES = 5
GT2_FIRST_SHARES = tuple(tenths / 10 for tenths in range(1, 10))
TRUTHS = (*map(balanced_shares, GT1_CLASSES), *(skewed_shares(p1, GT2_CLASSES) for p1 in GT2_FIRST_SHARES))
_BOTH_SIDES = frozenset({Bias.NCinc, Bias.NCdec})


@dataclass(frozen=True)
class Curve:
    """The scores of random candidates on one truth. None is no finite number."""

    classes: int
    first_share: float
    clusters: list[int]
    scores: list[float | None]
    status: Bias


@dataclass(frozen=True)
class Behaviour:
    """The statuses that an index takes on balanced truths of several r, and on one r with several p1."""

    balanced: frozenset[Bias]
    skewed: frozenset[Bias]
    sides: tuple[Sides, ...] = ()
    """An audit also maps more truths, each by the two ends of its curve."""

    @classmethod
    def of(cls, curves: Sequence[Curve], may_miss: bool = False, sides: Sequence[Sides] = ()) -> "Behaviour":
        """Few trials `may_miss` a preference, so finding none on some truths is then no sign of a change."""
        statuses = [curve.status for curve in curves]
        unsure = {Bias.NCneu} if may_miss and set(statuses) != {Bias.NCneu} else set()
        count = len(GT1_CLASSES)
        return cls(frozenset(statuses[:count]) - unsure, frozenset(statuses[count:]) - unsure, tuple(sides))

    @property
    def gt1(self) -> bool:
        on_equal_classes = {column.on_equal_classes for column in self.sides}
        return len(self.balanced) > 1 or on_equal_classes >= _BOTH_SIDES

    @property
    def gt2(self) -> bool:
        leans_only_if_unequal = self.balanced == {Bias.NCneu} and bool(self.leans)
        return len(self.skewed) > 1 or self.flips or leans_only_if_unequal

    @property
    def flips(self) -> bool:
        return any(column.flips for column in self.sides)

    @property
    def leans(self) -> set[Bias]:
        """Which of more clusters and fewer it favours on any truth, over any part of the range."""
        seen = (
            {side for column in self.sides for *_, side in column.stretches()} | self.balanced | self.skewed
        )
        return set(_BOTH_SIDES) if Bias.mixed in seen else seen - {Bias.NCneu}

    @property
    def kinds(self) -> str:
        return " and ".join(kind for kind, found in (("GT1", self.gt1), ("GT2", self.gt2)) if found)

    @property
    def always(self) -> Bias | None:
        """The status, if no truth changed it."""
        first, *others = self.balanced | self.skewed
        return None if others or self.gt1 or self.gt2 else first

    @property
    def summary(self) -> str:
        if self.always:
            return f"{IN_WORDS[self.always].capitalize()} on every truth tried ({self.always})"
        return f"Depends on the truth ({self.kinds} bias)"


def profiles(indices: Sequence[Index], progress: Progress = no_progress) -> dict[str, Behaviour]:
    return {key: Behaviour.of(own) for key, own in curves(indices, progress=progress).items()}


def curves(
    indices: Sequence[Index], n: int = N, trials: int = TRIALS, progress: Progress = no_progress
) -> dict[str, list[Curve]]:
    """For each index, one on each of the `TRUTHS`."""
    found: dict[str, list[Curve]] = {index.key: [] for index in indices}
    for done, shares in enumerate(TRUTHS, 1):
        clusters = usual_clusters(len(shares), n)
        simulated = usual_simulation(indices, shares, n=n, trials=trials)
        for index in indices:
            if index.key in simulated:
                scores = simulated[index.key].mean
                status = simulated_status(index, simulated[index.key])
            else:
                scores = closed_form(index, shares, clusters, n)
                status = curve_status(index, scores, n)
            finite = [score if math.isfinite(score) else None for score in scores.tolist()]
            found[index.key].append(Curve(len(shares), float(shares[0]), clusters.tolist(), finite, status))
        progress(done / len(TRUTHS))
    return found


def usual_simulation(
    names: Sequence[IndexName],
    shares: Array,
    progress: Progress | None = None,
    n: int = N,
    trials: int = TRIALS,
) -> dict[str, SimulatedCurve]:
    """For the indices with no closed form, the simulation that `predict_bias` runs with the seed 0."""
    wanted = [index for index in select_indices(names) if not has_closed_form(index)]
    if not wanted:
        return {}
    return simulate(
        wanted, whole_sizes(shares, n), usual_clusters(len(shares), n), trials, 0, progress=progress
    )
