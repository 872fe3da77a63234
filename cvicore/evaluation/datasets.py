"""All that is known of one data set. What a verdict does not need is worked out when it is first read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cvicore.arguments import Policy, Progress
from cvicore.bias.chance import ChanceModel
from cvicore.errors import InputError
from cvicore.evaluation.agreement import agreement_with_siblings
from cvicore.evaluation.calibration import Calibration, calibration
from cvicore.evaluation.groups import Grouped
from cvicore.evaluation.kinds import Kind, Truth
from cvicore.evaluation.leaning import Leaning
from cvicore.evaluation.mistakes import Mistakes
from cvicore.evaluation.ranking import Setting
from cvicore.evaluation.scores import CountedScores, Scores, mean
from cvicore.evaluation.sweeps import Sweep, sweeps
from cvicore.evaluation.truths import OtherTruth, TruthPair
from cvicore.indices import Index
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Dataset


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
        if run not in self.known_mistakes:
            raise InputError(f"The saved file has no mistakes of “{run}”. Give the labels again.")
        return self.known_mistakes[run]

    def has_mistakes_of(self, run: str) -> bool:
        return run in self.known_mistakes

    @property
    def has_sweeps(self) -> bool:
        return bool(self.sweeps)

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
        kind: Kind,
        policy: Policy | None,
        model: ChanceModel,
        indices: Mapping[str, Index],
        keys: Sequence[str],
        progress: Progress,
    ) -> None:
        self.source = source
        self.kind = kind
        self.model = model
        self._indices = indices
        self._classes = [source.cells(truth) for truth in source.truths]
        self.class_sizes = [classes.counts for classes in self._classes]
        self._leanings: dict[tuple[str, ...], Leaning] = {}

        cells = [_cells_of_runs(source, truth, progress) for truth in source.truths]
        if not cells:
            cells = [{run: source.cells(run) for run in source.runs}]
        policy = policy or kind.default_policy(
            self.class_sizes, [run for each in cells for run in each.values()]
        )
        counted = [{run: kind.counted(of_run, policy) for run, of_run in each.items()} for each in cells]
        self.counted_scores = []
        for truth, by_run in zip(source.truths, counted, strict=False):
            for run in by_run:
                by_run[run] = kind.with_shares(by_run[run], source, truth, run)
            scores = CountedScores(by_run, model, indices, keys)
            scores.has_intervals = not source.is_image
            self.counted_scores.append(scores)
        self.truth_pairs = [
            TruthPair(other, source.cells(source.truths[0], other), kind) for other in source.truths[1:]
        ]

        runs = {
            name: Run(*source.runs[name], run.clusters, run.unassigned, run.scored_clusters, run.in_several)
            for name, run in counted[0].items()
        }
        truths = [
            kind.truth(name, classes) for name, classes in zip(source.truths, self._classes, strict=True)
        ]
        n = source.accounts.read
        labelled = int(self.class_sizes[0].sum()) if truths else n
        super().__init__(n, labelled, policy, truths, runs, self.counted_scores)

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
                run: Grouped(self.source.cells(truth, run, str(groups)), self.policy, self.kind.counted)
                for run in self.runs
            }
            if next(iter(grouped.values())).count > 1:
                scores.grouped = grouped

    @cached_property
    def rivals(self) -> Scores:
        return CountedScores(self.kind.rivals(self._classes[0]), self.model, self._indices)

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
            self.source, self.settings.values(), self.policy, self.kind, self.model.name
        )

    @cached_property
    def sweeps(self) -> dict[str, Sweep]:
        if not self.has_sweeps:
            return {}
        counted = {
            truth.name: scores.counted for truth, scores in zip(self.truths, self.counted_scores, strict=True)
        }
        return sweeps(self.source, self.settings, counted, self.sibling_agreement)

    def leaning(self, keys: tuple[str, ...]) -> Leaning:
        if not self.truths:
            return Leaning({}, None)
        if keys not in self._leanings:
            scores = self.counted_scores[0]
            indices = [scores.index(key) for key in keys]
            self._leanings[keys] = self.kind.leaning(indices, self._classes[0], scores.counted.values())
        return self._leanings[keys]

    def mistakes(self, run: str) -> Mistakes | None:
        if run not in self.known_mistakes:
            self.known_mistakes[run] = self.kind.mistakes(self.counted_scores[0].counted[run])
        return self.known_mistakes[run]

    def has_mistakes_of(self, run: str) -> bool:
        return True

    @property
    def has_sweeps(self) -> bool:
        return self.kind.splits_and_merges


def _cells_of_runs(source: Dataset, truth: str, progress: Progress) -> dict[str, Cells]:
    cells = {}
    for run, of_run in zip(source.runs, source.cells_of_runs(truth), strict=True):
        cells[run] = of_run
        progress(len(cells) / len(source.runs))
    return cells
