"""Partitions, shares and covers. A kind answers for itself, so that no other code asks which one it has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cvicore.arguments import Chance, Policy
from cvicore.bias.truths import concentration, quadratic_entropy
from cvicore.evaluation.cluster_names import cluster_names
from cvicore.evaluation.leaning import Leaning, leaning_of_covers, leaning_of_partitions
from cvicore.evaluation.matches import BestMatches, agreements
from cvicore.evaluation.mistakes import Mistakes, find_mistakes
from cvicore.evaluation.usual_indices import AMI, BRIER, FOR_OVERLAPS, FOR_PARTITIONS
from cvicore.indices import Index
from cvicore.indices.registry import COVER_INDICES, PARTITION_INDICES, SHARE_INDICES, check_for_covers
from cvicore.indices.scoring import only_shuffled
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.memberships import CoverTable, Sets
from cvicore.labelings.unassigned import Counted, CountedCover, cluster_sizes, default_policy, plainest
from cvicore.labels import NO_LABEL, Array, Labeling

UNEVEN_BELOW = 2 / 3
"""A truth is uneven when its effective number of classes, 1/q, is below this share of the real one."""
TRIVIAL = ("one_cluster", "singletons")
"""The clusterings that take no skill."""
_MOST_SINGLETONS = 200_000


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


class Kind:
    """Partitions, in which each object has one label. The other kinds override what differs."""

    usual = FOR_PARTITIONS
    indices: Sequence[str] = tuple(PARTITION_INDICES)
    """All that apply, in the order in which they are shown."""
    always_shown: Sequence[str] = ()
    for_uneven_classes = AMI
    """What decides in place of the usual index."""
    splits_and_merges = True
    """Whether it makes sense to say that a class is split or merged, and so to follow clusters along a sweep."""

    def check(self, indices: Iterable[Index], chance: Chance) -> None:
        """Refuse what does not apply."""

    def tie_break(self, decider: str) -> str:
        return self.usual.second_opinion(decider)

    def default_policy(self, class_sizes: Sequence[Array], runs: Sequence[Cells]) -> Policy:
        """With no truth, the runs' own clusters show whether the classes are tiny."""
        sizes = class_sizes[:1] or (cluster_sizes(run.columns[0], run.counts) for run in runs)
        return plainest(default_policy(sizes), [run.columns[-1] for run in runs])

    def counted(self, cells: Cells, policy: Policy) -> Counted:
        return Counted(cells, policy)

    def with_shares(self, counted: Counted, source: Dataset, truth: str, run: str) -> Counted:
        return counted

    def truth(self, name: str, classes: Cells) -> Truth:
        return Truth.of(name, classes.counts)

    def rivals(self, classes: Cells) -> dict[str, Counted]:
        """The two clusterings that take no skill are what two policies make of one that assigns nothing."""
        cells = _against_nothing(classes)
        return {
            "one_cluster": self.counted(cells, "cluster"),
            "singletons": self.counted(cells, "singletons"),
        }

    def leaning(self, indices: Sequence[Index], classes: Cells, runs: Iterable[Counted]) -> Leaning:
        return leaning_of_partitions(indices, classes.counts, [run.scored_clusters for run in runs])

    def mistakes(self, counted: Counted) -> Mistakes | None:
        return find_mistakes(counted.blanked)

    def cluster_names(self, counted: Counted) -> dict[str, str]:
        """By the label of each cluster that has an object with a truth."""
        return dict(zip(counted.blanked.columns[1].names, cluster_names(counted.blanked), strict=True))

    def misplaced(self, counted: Counted) -> Array:
        """For each cell, 1 or 0. NaN if it is left out."""
        return counted.misplaced

    def agreements(self, counted: Counted) -> Array:
        """For each cell, how well its objects' class and cluster agree. NaN if it is left out."""
        return counted.agreements


class _Shares(Kind):
    """Some runs give each object a share in every cluster. They are scored by the largest, and by all of them."""

    indices = (*PARTITION_INDICES, *SHARE_INDICES)
    always_shown = tuple(SHARE_INDICES)

    def tie_break(self, decider: str) -> str:
        """Runs with the same largest shares differ only in the rest."""
        return super().tie_break(decider) if decider == BRIER else BRIER

    def with_shares(self, counted: Counted, source: Dataset, truth: str, run: str) -> Counted:
        return replace(counted, soft=source.soft(truth, run)) if source.is_soft(run) else counted


class _Covers(Kind):
    """An object may be in several clusters, or in none."""

    usual = FOR_OVERLAPS
    indices = tuple(COVER_INDICES)
    for_uneven_classes = FOR_OVERLAPS.adjusted
    splits_and_merges = False

    def check(self, indices: Iterable[Index], chance: Chance) -> None:
        check_for_covers(indices)
        if chance != "shuffle":
            raise only_shuffled()

    def default_policy(self, class_sizes: Sequence[Array], runs: Sequence[Cells]) -> Policy:
        """Against a partition, noise counts as usual. Or else an overlapping run would change the others' scores."""
        if class_sizes and any(run.columns[-1].has_noise for run in runs):
            classes = Sets.of(runs[0].columns[0].names)
            if (classes.lengths == 1).all():
                return super().default_policy(class_sizes, runs)
        return "singletons"

    def counted(self, cells: Cells, policy: Policy) -> Counted:
        return CountedCover(cells, policy)

    def truth(self, name: str, classes: Cells) -> Truth:
        sets = Sets.of(classes.columns[0].names)
        return replace(
            Truth.of(name, classes.counts @ sets.matrix),
            in_several=int(classes.counts @ (sets.lengths > 1)),
            in_none=int(classes.counts @ (sets.lengths == 0)),
        )

    def rivals(self, classes: Cells) -> dict[str, Counted]:
        """An unassigned object is in no cluster here, so each singleton needs a label and a cell of its own."""
        rivals = {"one_cluster": self.counted(_against_nothing(classes), "cluster")}
        n = int(classes.counts.sum())
        if n <= _MOST_SINGLETONS:
            truth = Labeling(classes.columns[0].codes.repeat(classes.counts), classes.columns[0].names)
            alone = Labeling(np.arange(n), np.arange(n).astype(str).astype(object))
            rivals["singletons"] = self.counted(Cells((truth, alone), np.ones(n, np.int64)), "singletons")
        return rivals

    def leaning(self, indices: Sequence[Index], classes: Cells, runs: Iterable[Counted]) -> Leaning:
        return leaning_of_covers(indices, classes, [run.clusters for run in runs])

    def mistakes(self, counted: Counted) -> Mistakes | None:
        matches = _best_matches(counted)
        return matches.mistakes() if matches else None

    def cluster_names(self, counted: Counted) -> dict[str, str]:
        matches = _best_matches(counted)
        return matches.cluster_names() if matches else {}

    def misplaced(self, counted: Counted) -> Array:
        per_cell = np.full(len(counted.kept), np.nan)
        if counted.table:
            per_cell[counted.kept] = BestMatches(CoverTable.of(counted.table)).misplaced()
        return per_cell

    def agreements(self, counted: Counted) -> Array:
        per_cell = np.full(len(counted.kept), np.nan)
        if counted.table:
            per_cell[counted.kept] = agreements(CoverTable.of(counted.table))
        return per_cell


PARTITIONS, SHARES, COVERS = Kind(), _Shares(), _Covers()


def kind_of(sources: Sequence[Dataset], decider: Index | None = None) -> Kind:
    """Partitions are scored as covers if an index that is made for those decides."""
    if any(source.overlapping for source in sources) or (decider and decider.kinds == ("covers",)):
        return COVERS
    if any(source.is_soft(run) for source in sources for run in source.runs):
        return SHARES
    return PARTITIONS


def _against_nothing(classes: Cells) -> Cells:
    nothing = Labeling(np.full(len(classes.counts), NO_LABEL), np.arange(0))
    return Cells((classes.columns[0], nothing), classes.counts)


def _best_matches(counted: Counted) -> BestMatches | None:
    table = replace(counted, policy="singletons").table
    return BestMatches(CoverTable.of(table)) if table else None
