"""Candidates against one truth: which index decides, who wins, and whether the lead is real."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from cvicore.arguments import POLICIES, Policy, Progress
from cvicore.bias.truths import concentration, quadratic_entropy
from cvicore.evaluation.exact import Evaluation
from cvicore.evaluation.intervals import difference_interval, p_value_above_zero, score_interval
from cvicore.indices import INDICES
from cvicore.labelings.cells import Cells, Dataset
from cvicore.labelings.unassigned import Counted, same_clustering
from cvicore.labels import NO_LABEL, Array, Labeling

ARI, AMI = "adjusted_rand", "adjusted_mutual_info"
OTHER_INDEX = {ARI: AMI, AMI: ARI}

UNEVEN_BELOW = 2 / 3
"""A truth is uneven when its effective number of classes, 1/q, is below this share of the real one."""
SIGNIFICANCE = 0.05

_NAMED_DESPITE_DOUBT = 0.3
"""A score this high fails the test against chance only on a handful of objects. The verdict then says so."""


@dataclass(frozen=True)
class Truth:
    name: str
    clusters: int
    q: float
    h2: float
    smallest: int
    largest: int


@dataclass(frozen=True)
class Lead:
    """The winner's score minus the runner-up's, with its paired interval."""

    winner: str
    runner_up: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Contest:
    """It holds counts only, so what is worked out later needs neither the rows nor the user's engine."""

    truth: Truth
    class_sizes: Array
    numbers: Evaluation
    by_policy: Mapping[Policy, Evaluation]
    """The candidates that leave objects unassigned, under each policy."""
    decider: str
    first: str
    beats_chance: bool
    recommended: str | None
    copies: list[str]
    lead: Lead | None


def hold_contest(dataset: Dataset, truth_name: str, policy: Policy, progress: Progress) -> Contest:
    counted: dict[str, Counted] = {}
    for name in dataset.candidates:
        counted[name] = Counted(dataset.cells(truth_name, name), policy)
        progress(len(counted) / (len(dataset.candidates) + 1))
    numbers, sizes = Evaluation(counted, truth_name), dataset.cells(truth_name).counts
    shares = sizes / sizes.sum()
    extremes = int(sizes.min()), int(sizes.max())
    truth = Truth(truth_name, len(sizes), concentration(shares), quadratic_entropy(shares), *extremes)

    # ARI for even classes, and AMI for uneven ones with some small (Romano et al., 2016), unless it is too slow.
    uneven = 1 / truth.q < UNEVEN_BELOW * truth.clusters
    unscored = (each.table and math.isnan(numbers[name, AMI, "value"]) for name, each in counted.items())
    decider = AMI if uneven and not any(unscored) else ARI
    first, *others = numbers.ranked(decider, OTHER_INDEX[decider])
    top, sure = numbers[first, decider, "value"], _beats_chance(numbers, first, decider)
    recommended = first if sure or top >= _NAMED_DESPITE_DOUBT else None

    # Exports often hold one run twice. The lead that matters is over the next one that differs.
    tied = [name for name in numbers.winners(decider) if name != first]
    copies = [name for name in tied if same_clustering(dataset.cells(truth_name, first, name), policy)]
    second, lead = next((name for name in others if name not in copies), None), None
    if recommended and second:
        both, gap = dataset.cells(truth_name, first, second), top - numbers[second, decider, "value"]
        low, high = difference_interval(both, counted[first], counted[second], INDICES[decider], gap)
        lead = None if math.isnan(low) else Lead(first, second, gap, low, high)

    loose = {name: each for name, each in counted.items() if each.unassigned}
    by_policy = {
        other: Evaluation({name: replace(each, policy=other) for name, each in loose.items()})
        for other in POLICIES
    }
    return Contest(
        truth, sizes, numbers, by_policy | {policy: numbers}, decider, first, sure, recommended, copies, lead
    )


def _beats_chance(numbers: Evaluation, name: str, decider: str) -> bool:
    """Whether chance would rarely do as well, allowing for how many candidates were tried.

    Shared pairs are the sharper test, but they can miss small classes, so AMI gets a test of its own.
    """
    counted, value = numbers.counted[name], numbers[name, decider, "value"]
    if counted.table is None or not value > 0:
        return False
    if counted.cells.squares is not None:  # Shuffling units of weight would take them for objects.
        return score_interval(counted, INDICES[decider], value, SIGNIFICANCE / len(numbers.places))[0] > 0
    p_value = numbers.chance.p_value(counted.table)
    if decider == AMI:
        p_value = 2 * min(p_value, p_value_above_zero(counted, INDICES[AMI], value))
    return p_value * len(numbers.places) < SIGNIFICANCE


def trivial_rivals(class_sizes: Array) -> Evaluation:
    """One big cluster and all singletons: what two policies make of a candidate that assigns nothing."""
    classes = np.arange(len(class_sizes))
    nothing = Labeling(np.full(len(classes), NO_LABEL), classes[:0])
    cells = Cells((Labeling(classes, classes), nothing), class_sizes)
    return Evaluation({"one_cluster": Counted(cells, "cluster"), "singletons": Counted(cells, "singletons")})
