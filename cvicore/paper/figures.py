"""The experiments behind the figures of Lei et al., at the paper's own settings."""

from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

import numpy as np

from cvicore.arguments import Progress, Seed
from cvicore.bias.copied_class import PAPER_CASES, copied_curve, copied_tables, copied_truth
from cvicore.bias.random_tables import random_tables
from cvicore.bias.simulation import TRIALS, N, SimulatedCurve, cells_drawn, simulate
from cvicore.bias.theory import closed_form
from cvicore.bias.truths import balanced_shares, quadratic_entropy, skewed_shares, whole_sizes
from cvicore.formatting import percent
from cvicore.indices import INDICES, Index
from cvicore.labels import Array

RI, JI, ARI = INDICES["rand"], INDICES["jaccard"], INDICES["adjusted_rand"]
THRESHOLD_FIGURE, THRESHOLD_CLASSES = 8, np.arange(2, 51)

Dots = list[dict[str, SimulatedCurve]]
"""For each experiment of a figure, the curve of each index."""


@dataclass(frozen=True, eq=False)
class Experiment:
    """One truth, and candidates with 2 to 3r clusters, as everywhere in the paper."""

    name: str
    shares: Array
    settings: dict[str, Any]
    """What makes this truth on the page that explores it."""
    n: int = N
    copies_first_class: bool = False

    @property
    def clusters(self) -> Array:
        return np.arange(2, 3 * len(self.shares) + 1)

    def theory(self, index: Index) -> Array:
        if self.copies_first_class:
            return copied_curve(self.shares, self.clusters, self.n)
        return closed_form(index, self.shares, self.clusters, self.n)


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    claim: str
    indices: list[Index] = field(default_factory=list)
    experiments: list[Experiment] = field(default_factory=list)
    one_panel: bool = False
    note: str = ""
    printed: tuple[int, ...] = ()
    """The experiments that the paper shows as lettered panels, one index after another."""
    curves_are_ours: bool = False
    """Whether the paper's figure has no curves, so that these only illustrate it."""

    def letter(self, index: Index, experiment: int) -> str:
        if experiment not in self.printed:
            return ""
        return ascii_lowercase[self.indices.index(index) * len(self.printed) + self.printed.index(experiment)]

    def simulate(self, rng: Seed, progress: Progress = lambda done: None) -> Dots:
        generator = np.random.default_rng(rng)
        work = np.array([cells_drawn(len(each.shares), each.clusters, TRIALS) for each in self.experiments])
        weights, dots = work / work.sum(), []
        for each, weight, before in zip(self.experiments, weights, weights.cumsum() - weights, strict=True):

            def report(done: float, before: float = before, weight: float = weight) -> None:
                progress(before + weight * done)

            sizes = whole_sizes(each.shares, each.n)
            draw = copied_tables if each.copies_first_class else random_tables
            dots.append(
                simulate(self.indices, sizes, each.clusters, TRIALS, generator, draw=draw, progress=report)
            )
        return dots


def simulated_thresholds(rng: Seed, progress: Progress = lambda done: None) -> Array:
    """p* for each r without its formula: bisect on whether 3 random clusters outscore 2."""
    generator, found = np.random.default_rng(rng), []
    for r in THRESHOLD_CLASSES.tolist():
        low, high = 1 / r, 1.0
        for _ in range(10):
            p1 = (low + high) / 2
            sizes = whole_sizes(skewed_shares(p1, r), N)
            fewer, more = simulate([RI], sizes, np.array([2, 3]), TRIALS, generator)[RI.key].mean
            low, high = (p1, high) if more > fewer else (low, p1)
        found.append((low + high) / 2)
        progress(len(found) / len(THRESHOLD_CLASSES))
    return np.array(found)


def _balanced(r: int) -> Experiment:
    return Experiment(f"{r} equal classes", balanced_shares(r), {"r": r, "balanced": 1})


def _skewed(p1: float, r: int = 5, n: int = N) -> Experiment:
    return Experiment(f"p1 = {percent(p1)}", skewed_shares(p1, r), {"p1": p1, "r": r}, n)


def _in_ratio(first: int) -> Experiment:
    shares = np.array([first, 1, 1]) / (first + 2)
    return Experiment(
        f"{first}:1:1, H2 = {quadratic_entropy(shares):.2f}", shares, {"sizes": f"{first}, 1, 1"}, 1000
    )


def _copied(case: dict[str, Any]) -> Experiment:
    shares = copied_truth(**case)
    return Experiment(
        f"a second class with {percent(case['second'])} of the rest", shares, case, copies_first_class=True
    )


FIGURES = {
    1: Figure(
        "Two indices, two biases",
        "On five equal classes, Rand rewards random candidates for more clusters, and Jaccard for fewer.",
        [RI, JI],
        [_balanced(5)],
        printed=(0,),
    ),
    2: Figure(
        "A skewed truth flips Rand",
        "When one of five classes holds 80%, Rand turns round and rewards fewer clusters, like Jaccard.",
        [RI, JI],
        [_skewed(0.8)],
        printed=(0,),
    ),
    3: Figure(
        "The kinds of bias",
        "An index has ground-truth bias if its preference changes with the number of classes or their sizes.",
        [RI],
        [_balanced(2), _balanced(5), _skewed(0.8)],
        note="The paper's figure is a diagram only. The curves are the examples of its Definitions 3 and 4.",
        curves_are_ours=True,
    ),
    4: Figure(
        "The number of classes matters (GT1)",
        "Rand is flat on two equal classes and rises on more. Jaccard always falls, and ARI stays flat.",
        [RI, JI, ARI],
        [_balanced(r) for r in (2, 50, 10, 20, 30)],
        note="The paper prints the six lettered panels. It ran nine more, but had no room for them.",
        printed=(0, 1),
    ),
    5: Figure(
        "The sizes of classes matter (GT2)",
        "Rand rises when the first of five classes holds 10%, and falls at 90%. The others do not turn.",
        [RI, JI, ARI],
        [_skewed(0.1), _skewed(0.9)],
        printed=(0, 1),
    ),
    6: Figure(
        "Entropy predicts the bias",
        "Rand rises when the truth's quadratic entropy H2 is above 1, is flat at 1, and falls below it.",
        [RI],
        [_in_ratio(first) for first in (1, 4, 8)],
        note="The class sizes are our choice, because the paper's text does not give them.",
    ),
    7: Figure(
        "The flip, step by step",
        "With four classes, Rand rises while the first holds under p* = 68.3%, and falls past that.",
        [RI],
        [_skewed(tenths / 10, r=4, n=1000) for tenths in range(1, 10)],
        one_panel=True,
    ),
    THRESHOLD_FIGURE: Figure(
        "The threshold p* against r",
        "The threshold starts at 50% for two classes and climbs towards 1/√2, about 70.7%.",
        note="Each dot is found without the formula, by searching for the p1 at which simulated scores turn.",
    ),
    9: Figure(
        "ARI is biased too",
        "When candidates copy one class and guess the rest, ARI rises on one truth and falls on another.",
        [ARI],
        [_copied(case) for case in PAPER_CASES.values()],
        printed=(0, 1),
    ),
}
