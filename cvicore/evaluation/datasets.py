"""All that is known of one data set. What a verdict does not need is worked out when it is first read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from cvicore.arguments import Policy, Progress
from cvicore.bias.chance import ChanceModel
from cvicore.bias.truths import concentration, quadratic_entropy
from cvicore.evaluation.agreement import agreement_with_siblings
from cvicore.evaluation.calibration import Calibration, calibration
from cvicore.evaluation.groups import Grouped
from cvicore.evaluation.leaning import Leaning, leaning
from cvicore.evaluation.matches import BestMatches
from cvicore.evaluation.mistakes import Mistakes, find_mistakes
from cvicore.evaluation.ranking import Setting, beats
from cvicore.evaluation.scores import CountedScores, Scores, mean
from cvicore.evaluation.sweeps import Sweep, sweeps
from cvicore.evaluation.truths import OtherTruth, TruthPair
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.memberships import CoverTable, Sets, Soft
from cvicore.labelings.unassigned import Counted, cluster_sizes, default_policy, plainest
from cvicore.labels import NO_LABEL, Array, Labeling

_MOST_SINGLETONS, _MOST_SIMULATED = 200_000, 2_000
UNEVEN_BELOW = 2 / 3
"""A truth is uneven when its effective number of classes, 1/q, is below this share of the real one."""


@dataclass(frozen=True)
class Truth:
    name: str
    clusters: int
    q: float
    h2: float
    smallest: int
    largest: int
    in_several: int = 0
    """Objects in more than one class."""
    in_none: int = 0

    @classmethod
    def of_sets(cls, name: str, cells: Cells) -> "Truth":
        sets = Sets.of(cells.columns[0].names)
        several, none = (int(cells.counts @ objects) for objects in (sets.lengths > 1, sets.lengths == 0))
        return replace(cls.of(name, cells.counts @ sets.matrix), in_several=several, in_none=none)

    @classmethod
    def of(cls, name: str, sizes: Array) -> "Truth":
        if not len(sizes):  # A further truth may label none of this data set.
            return cls(name, 0, 1, 0, 0, 0)
        shares = sizes / sizes.sum()
        q, h2 = concentration(shares), quadratic_entropy(shares)
        return cls(name, len(sizes), q, h2, int(sizes.min()), int(sizes.max()))

    @property
    def is_uneven(self) -> bool:
        """ARI suits even classes, and AMI uneven ones with some small (Romano et al., 2016)."""
        return 1 / self.q < UNEVEN_BELOW * self.clusters


@dataclass(frozen=True)
class Run:
    """Its counts are among the objects that have the first truth."""

    method: str
    setting: str
    run: str
    clusters: int
    unassigned: int
    scored_clusters: int = 0
    """With those that the policy makes of unassigned objects. A file of version 1.0 has only those, as `clusters`."""
    in_several: int = 0
    """Objects in more than one cluster."""

    @property
    def as_scored(self) -> int:
        return self.scored_clusters or self.clusters


class ScoredDataset:
    """This class holds what a saved file had. `CountedDataset` works out what it is asked for."""

    def __init__(
        self,
        n: int,
        labelled: int,
        policy: Policy,
        truths: list[Truth],
        runs: dict[str, Run],
        scores: Sequence[Scores],
    ) -> None:
        self.n, self.policy, self.truths, self.runs = n, policy, truths, runs
        self.labelled = labelled
        """How many objects have the first truth. With no truth, all."""
        self.scores = scores
        """Against each truth."""
        self.saved_leaning = Leaning({}, None)
        self.known_mistakes: dict[str, Mistakes | None] = {}

    @cached_property
    def rivals(self) -> Scores:
        """Of one big cluster and of all singletons."""
        return Scores([])

    @cached_property
    def by_policy(self) -> dict[Policy, Scores]:
        """Of the runs that leave objects unassigned."""
        return {}

    @cached_property
    def sibling_agreement(self) -> dict[str, float]:
        """Each run's mean ARI with the other runs of its setting."""
        return {}

    @cached_property
    def sweeps(self) -> dict[str, Sweep]:
        return {}

    @cached_property
    def calibrations(self) -> dict[str, Calibration]:
        """Of the soft runs, against the first truth."""
        return {}

    @cached_property
    def other_truths(self) -> list[OtherTruth]:
        """How each further truth stands to the first."""
        return []

    def leaning(self, keys: tuple[str, ...]) -> Leaning:
        return self.saved_leaning

    def mistakes(self, run: str) -> Mistakes | None:
        return self.known_mistakes[run]

    @cached_property
    def settings(self) -> dict[Setting, list[str]]:
        """The runs of each."""
        settings: dict[Setting, list[str]] = {}
        for name, run in self.runs.items():
            settings.setdefault((run.method, run.setting), []).append(name)
        return settings

    @property
    def policies(self) -> list[Policy]:
        """Those that are set side by side."""
        plain: list[Policy] = ["cluster", "singletons", "drop"]
        return list(dict.fromkeys([*plain, self.policy]))

    def scored_objects(self, run: str) -> int:
        return self.labelled - self.runs[run].unassigned if self.policy == "drop" else self.labelled

    def is_trivial(self, run: str) -> bool:
        return self.runs[run].as_scored in (1, self.scored_objects(run))

    def beaten_by(self, rival: float, key: str) -> tuple[int, int]:
        """How many of the runs that are not trivial themselves a rival's score beats, and how many there are."""
        real = [score for run, score in self.scores[0].column(key).items() if not self.is_trivial(run)]
        return sum(beats(rival, score, key) for score in real), len(real)

    def clusters(self, setting: Setting) -> float:
        return mean(self.runs[run].clusters for run in self.settings[setting])

    def nearest_true_count(self, level: int) -> dict[Setting, list[str]]:
        """Each method's one setting whose number of clusters is nearest the truth's."""
        nearest: dict[str, Setting] = {}
        for setting in sorted(
            self.settings, key=lambda setting: abs(self.clusters(setting) - self.truths[level].clusters)
        ):
            nearest.setdefault(setting[0], setting)
        return {setting: runs for setting, runs in self.settings.items() if nearest[setting[0]] == setting}

    def stability(self, setting: Setting) -> float:
        """The mean ARI between its runs."""
        return mean(self.sibling_agreement[run] for run in self.settings[setting])


class CountedDataset(ScoredDataset):
    """Every run is counted at once, so that a comparison outlives the user's frame or connection."""

    def __init__(
        self,
        source: Dataset,
        policy: Policy | None,
        model: ChanceModel,
        keys: Sequence[str],
        as_sets: bool,
        progress: Progress,
    ) -> None:
        self.source, self.model, self.as_sets = source, model, as_sets
        cells: list[dict[str, Cells]] = [{} for _ in source.truths]
        for truth, against_truth in zip(source.truths, cells, strict=True):
            for name, of_run in zip(source.runs, source.cells_of_runs(truth), strict=True):
                against_truth[name] = of_run
                progress(len(against_truth) / len(source.runs))
        cells = cells or [{name: source.cells(name) for name in source.runs}]
        self._classes = [source.cells(truth) for truth in source.truths]
        self.class_sizes = [classes.counts for classes in self._classes]
        if policy is None and as_sets:
            policy = "singletons"
        elif policy is None:
            own_sizes = (cluster_sizes(run.columns[0], run.counts) for run in cells[0].values())
            labelings = [run.columns[-1] for against_truth in cells for run in against_truth.values()]
            policy = plainest(default_policy(self.class_sizes[:1] or own_sizes), labelings)
        counted = [
            {name: Counted(run, policy, as_sets, self._soft(truth, name)) for name, run in by_name.items()}
            for truth, by_name in zip_longest(source.truths, cells)
        ]
        runs = {
            name: Run(*source.runs[name], run.clusters, run.unassigned, run.scored_clusters, run.in_several)
            for name, run in counted[0].items()
        }
        self.counted_scores = [CountedScores(by_name, model, keys) for by_name in counted if source.truths]
        n, truths = source.accounts.read, [*map(Truth.of, source.truths, self.class_sizes)]
        if as_sets:
            truths = [*map(Truth.of_sets, source.truths, self._classes)]
        super().__init__(
            n, int(self.class_sizes[0].sum()) if truths else n, policy, truths, runs, self.counted_scores
        )
        self.truth_pairs = [
            TruthPair(other, source.cells(source.truths[0], other), as_sets) for other in source.truths[1:]
        ]
        self._leanings: dict[tuple[str, ...], Leaning] = {}

    def _soft(self, truth: str | None, run: str) -> Soft | None:
        return (
            self.source.soft(truth, run) if truth and not self.as_sets and self.source.is_soft(run) else None
        )

    @cached_property
    def calibrations(self) -> dict[str, Calibration]:
        counted = self.counted_scores[0].counted if self.truths else {}
        found = {name: calibration(run.soft) for name, run in counted.items() if run.soft}
        return {name: of_run for name, of_run in found.items() if of_run}

    @cached_property
    def other_truths(self) -> list[OtherTruth]:
        return [pair.summary(self.model.name == "shuffle") for pair in self.truth_pairs]

    def count_by_groups(self) -> None:
        """Then intervals and leads allow for them."""
        groups = self.source.groups
        for truth, scores in zip(self.source.truths, self.counted_scores, strict=True) if groups else ():
            if scores.grouped:
                continue
            grouped = {
                run: Grouped(self.source.cells(truth, run, str(groups)), self.policy, self.as_sets)
                for run in self.runs
            }
            if next(iter(grouped.values())).count > 1:
                scores.grouped = grouped

    @cached_property
    def rivals(self) -> Scores:
        """They are what two policies make of a candidate that assigns nothing."""
        classes = np.arange(len(self.class_sizes[0]))
        nothing = Labeling(np.full(len(classes), NO_LABEL), classes[:0])
        cells = Cells((self._classes[0].columns[0], nothing), self.class_sizes[0])
        rivals = {"one_cluster": Counted(cells, "cluster", self.as_sets)}
        if not self.as_sets:
            rivals["singletons"] = Counted(cells, "singletons")
        elif self.labelled <= _MOST_SINGLETONS:  # Among sets, each needs a label.
            truth = Labeling(classes.repeat(cells.counts), cells.columns[0].names)
            alone = Labeling(np.arange(self.labelled), np.arange(self.labelled).astype(str).astype(object))
            rivals["singletons"] = Counted(
                Cells((truth, alone), np.ones(self.labelled, np.int64)), "singletons", True
            )
        return CountedScores(rivals, self.model)

    @cached_property
    def by_policy(self) -> dict[Policy, Scores]:
        scores = self.counted_scores[0]
        return {
            policy: scores if policy == self.policy else scores.with_policy(policy)
            for policy in self.policies
        }

    @cached_property
    def sibling_agreement(self) -> dict[str, float]:
        return agreement_with_siblings(
            self.source, self.settings.values(), self.policy, self.as_sets, self.model.name
        )

    @cached_property
    def sweeps(self) -> dict[str, Sweep]:
        if self.as_sets:
            return {}
        counted = {
            truth.name: scores.counted for truth, scores in zip(self.truths, self.counted_scores, strict=True)
        }
        return sweeps(self.source, self.settings, counted, self.sibling_agreement)

    def leaning(self, keys: tuple[str, ...]) -> Leaning:
        if not self.truths:
            return Leaning({}, None)
        if keys not in self._leanings:
            clusters = [run.clusters if self.as_sets else run.as_scored for run in self.runs.values()]
            sizes, sample = self.class_sizes[0], None
            if self.as_sets:
                sets, places = (
                    Sets.of(self._classes[0].columns[0].names),
                    np.arange(min(self.labelled, _MOST_SIMULATED)),
                )
                drawn = sizes.cumsum().searchsorted(places * (self.labelled / len(places)), "right")
                sizes, sample = sizes @ sets.matrix, Sets(sets.matrix[drawn], sets.clusters)
            self._leanings[keys] = leaning([*map(self.model.index, keys)], sizes, clusters, sample)
        return self._leanings[keys]

    def best_matches(self, run: str) -> BestMatches | None:
        table = replace(self.counted_scores[0].counted[run], policy="singletons").table
        return BestMatches(table) if isinstance(table, CoverTable) else None

    def mistakes(self, run: str) -> Mistakes | None:
        if run not in self.known_mistakes and self.as_sets:
            matches = self.best_matches(run)
            self.known_mistakes[run] = matches.mistakes() if matches else None
        elif run not in self.known_mistakes:
            self.known_mistakes[run] = find_mistakes(self.counted_scores[0].counted[run].blanked)
        return self.known_mistakes[run]
