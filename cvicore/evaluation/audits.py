"""What the bias paper did for Rand, done for any index. It runs the same code as the atlas."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from cvicore.arguments import Progress, no_progress, part_of
from cvicore.bias.adjusting import SimulatedAdjustment, adjusted_in_closed_form
from cvicore.bias.all_partitions import MOST_OBJECTS, all_partitions
from cvicore.bias.chance import SHUFFLE
from cvicore.bias.damage import MISTAKES, Damage
from cvicore.bias.flips import SIMULATED_SHARES, Sides, sides
from cvicore.bias.likeness import Trials, all_trials, are_equal, rank_alike, small_partitions
from cvicore.bias.profile import TRUTHS, Behaviour, Curve, curves
from cvicore.bias.properties import Counterexample, counterexamples
from cvicore.bias.random_tables import random_tables
from cvicore.bias.simulation import FEWEST_TRIALS, TRIALS, N
from cvicore.bias.status import Bias, usual_clusters
from cvicore.bias.theory import has_closed_form, on_random_candidates
from cvicore.bias.truths import whole_sizes
from cvicore.contingency import Table
from cvicore.errors import TooLargeError
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.kinds import PARTITIONS
from cvicore.evaluation.rank_tests import ranks
from cvicore.evaluation.ranking import pick_settings, ranked
from cvicore.evaluation.scores import mean
from cvicore.evaluation.usual_indices import AMI, ARI
from cvicore.indices import INDICES, PARTITION_INDICES, Index
from cvicore.labelings.dataset import Dataset
from cvicore.labels import Array
from cvicore.reading.options import ReadOptions
from cvicore.reading.reader import read
from cvicore.resources import EXAMPLES

MAPPED_CLASSES = (2, 3, 4, 5, 7, 10, 20, 50)
DAMAGED_SIZES = (500, 300, 150, 30, 20)

_MAPPED_IF_SLOW = (2, 5, 20)
_SECONDS = 30
"""For a user's function. The experiments get half, and the other parts share the rest."""
_SIZES = (N, 10_000, 2_000)
_ENOUGH_TRIALS = 30


@dataclass(frozen=True)
class RealRuns:
    """On the example benchmark."""

    datasets: int
    runs: int
    correlations: dict[str, float | None]
    """Spearman's with ARI and AMI, over the runs of each data set and then averaged."""
    picks: dict[str, tuple[int, int, int]]
    """For this index, ARI and AMI: on how many data sets its best setting has fewer, as many and more clusters."""


@dataclass(frozen=True)
class AuditNumbers:
    n: int
    trials: int
    """0 if the curves are exact."""
    curves: list[Curve]
    """One for each of the profile's `TRUTHS`."""
    sides: list[Sides]
    adjusted_is_neutral: bool | None
    """None if it was not tried."""
    most_objects: int
    counterexamples: dict[str, Counterexample]
    charges: dict[str, float | None]
    forgives: list[str]
    equals: list[str]
    ranks_like: list[str]
    real_runs: RealRuns | None
    cuts: list[str] = field(default_factory=list)
    """The parts that a slow function made smaller or left out."""

    @property
    def behaviour(self) -> Behaviour:
        return Behaviour.of(self.curves, may_miss="experiments" in self.cuts, sides=self.sides)


def audit_numbers(index: Index, progress: Progress = no_progress) -> AuditNumbers:
    if isinstance(index, SimulatedAdjustment) and index.simulated.base.cost is None:
        index = replace(
            index, cost=None
        )  # Nothing of a user's is slow in it, so nothing need hang on the clock.
    at_random = on_random_candidates(index)
    n, trials = _affordable_experiments(at_random)
    most_objects = _affordable_objects(index)
    mapped = _MAPPED_IF_SLOW if at_random.cost else MAPPED_CLASSES
    own_curves = curves([at_random], n, trials, part_of(progress, 0, 2))[index.key]
    found_sides = []
    for r in mapped:
        found_sides.append(sides(at_random, r, n, trials))
        progress(0.5 + 0.2 * len(found_sides) / len(mapped))
    cases = counterexamples(index, most_objects=most_objects)
    progress(0.85)
    damage = Damage.of(np.array(DAMAGED_SIZES), [index])
    # A simulated chance level is exact only on small partitions. On others its noise would hide every likeness.
    tried = small_partitions() if isinstance(index, SimulatedAdjustment) else all_trials()
    can_compare = _affords(index, tried, _SECONDS / 10)
    equals, ranks_like = _known_like(index, tried) if can_compare else ([], [])
    real_runs = _on_real_runs(index)
    is_cut = {
        "experiments": (n, trials) != (N, TRIALS),
        "properties": most_objects < MOST_OBJECTS,
        "likeness": not can_compare,
        "real runs": real_runs is None or real_runs.datasets < len(_benchmark()),
    }
    return AuditNumbers(
        n=n,
        trials=0 if has_closed_form(at_random) else trials,
        curves=own_curves,
        sides=found_sides,
        adjusted_is_neutral=_adjusted_is_neutral(index),
        most_objects=most_objects,
        counterexamples=cases,
        charges={name: _finite(charge) for name, charge in zip(MISTAKES, damage.charges[0], strict=True)},
        forgives=damage.forgiven(index),
        equals=equals,
        ranks_like=ranks_like,
        real_runs=real_runs,
        cuts=[part for part, was_cut in is_cut.items() if was_cut],
    )


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _affords(index: Index, stacks: Sequence[Table], seconds: float) -> bool:
    return index.cost is None or sum(len(stack.counts) * index.cost(stack) for stack in stacks) <= seconds


def _affordable_experiments(index: Index) -> tuple[int, int]:
    """The most objects on which there is time for enough trials, or else the fewest with what trials fit."""
    points = sum(len(usual_clusters(len(shares), N)) for shares in TRUTHS)
    points += 2 * (len(SIMULATED_SHARES) + 1) * len(_MAPPED_IF_SLOW)
    best = 0, 0
    # The smallest first, so that a function is never tried on more than it can bear.
    for n in reversed(_SIZES):
        typical = Table.from_grid(random_tables(whole_sizes(TRUTHS[2], n), 8, 1, np.random.default_rng(0)))
        trials = index.affordable(TRIALS * points, typical, _SECONDS / 2) // points
        if best[0] and trials < _ENOUGH_TRIALS:
            break
        best = n, trials
        if trials < _ENOUGH_TRIALS:
            break
    if best[1] < FEWEST_TRIALS:
        allowed = 1000 * _SECONDS / 2 / points / FEWEST_TRIALS
        raise TooLargeError(
            f"The index “{index.key}” is too slow to audit. That takes a call on {best[0]:,} objects in under "
            f"{allowed:.0f} ms."
        )
    return best


def _affordable_objects(index: Index) -> int:
    if index.cost is None:
        return MOST_OBJECTS
    stacks = []
    for n in range(3, MOST_OBJECTS + 1):
        stacks.append(all_partitions(n).tables)
        if not _affords(index, stacks, _SECONDS / 4):
            return max(n - 1, 4)
    return MOST_OBJECTS


def _adjusted_is_neutral(index: Index) -> bool | None:
    if not has_closed_form(index):
        return None
    form = adjusted_in_closed_form(index)
    own = curves([form])[form.key]
    return (
        all(score is not None for curve in own for score in curve.scores)
        and Behaviour.of(own).always is Bias.NCneu
    )


def _known_like(index: Index, tried: Trials) -> tuple[list[str], list[str]]:
    """The keys of those that it equals, and of the others that it ranks exactly like."""
    others = [other for other in PARTITION_INDICES.values() if other is not index]
    equal = [other.key for other in others if are_equal(index, other, tried)]
    return equal, [
        other.key for other in others if other.key not in equal and rank_alike(index, other, tried)
    ]


@cache
def _benchmark() -> list[Dataset]:
    return read(EXAMPLES["benchmark"].path, ReadOptions(), "study")


def _on_real_runs(index: Index) -> RealRuns | None:
    indices = {**INDICES, index.key: index}
    keys = list(dict.fromkeys([index.key, ARI, AMI]))
    correlations: dict[str, list[float]] = {ARI: [], AMI: []}
    signs: dict[str, list[int]] = {key: [] for key in keys}
    runs = 0
    for source in _benchmark():
        data = CountedDataset(source, PARTITIONS, None, SHUFFLE, indices, keys, no_progress)
        scores = data.counted_scores[0]
        typical = next(iter(scores.counted.values())).table
        if typical and index.affordable(runs + len(data.runs), typical, _SECONDS / 6) < runs + len(data.runs):
            break
        runs += len(data.runs)
        merits = index.sign * np.array(scores.of(data.runs, index.key))
        for key, found in correlations.items():
            found.append(_rank_correlation(merits, np.array(scores.of(data.runs, key))))
        for key in keys:
            picks = pick_settings({"": (scores, data.settings)}, indices[key], "setting")[""]
            for name in ranked({name: indices[key].sign * pick.score for name, pick in picks.items()})[:1]:
                signs[key].append(
                    int(np.sign(round(data.clusters(picks[name].setting)) - data.truths[0].clusters))
                )
    if not runs:
        return None
    return RealRuns(
        datasets=len(correlations[ARI]),
        runs=runs,
        correlations={key: _finite(mean(found)) for key, found in correlations.items()},
        picks={key: (found.count(-1), found.count(0), found.count(1)) for key, found in signs.items()},
    )


def _rank_correlation(first: Array, second: Array) -> float:
    """Among the runs for which both are defined. NaN if either scores them all alike."""
    both = np.array([first, second])[:, ~np.isnan(first) & ~np.isnan(second)]
    if both.shape[1] < 2:
        return np.nan
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(np.corrcoef(ranks(both))[0, 1])
