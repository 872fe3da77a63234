"""Estimates from the true labels of a random sample of objects."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cvicore.contingency import Number, PairCounts, Table
from cvicore.errors import InputError
from cvicore.estimation import sampled_entropies
from cvicore.estimation.confidence import ONE_LOOK, Confidence
from cvicore.estimation.pair_spaces import pair_count
from cvicore.estimation.results import (
    Estimate,
    Evidence,
    bounded,
    chained,
    difference,
    needing_entities,
    skip_notes,
    withheld_if_shaky,
)
from cvicore.estimation.tally import evaluate_sampled
from cvicore.evaluation.jackknife import pairs_without_one, scores_without_one
from cvicore.indices import ByIndex, Index
from cvicore.indices.entropies import Entropies
from cvicore.labelings.partitions import Partition, sampled
from cvicore.labels import NO_LABEL, Array, as_column, encode
from cvicore.messages import Message

# The rule of three: a kind of object that the sample lacks could still be 3 in every t.
_UNSEEN = 3
# Past this share of points alone in their cell, Miller-Madow no longer removes the bias.
_SPARSE_FROM = 0.05
_FEW_PAIRS = 30
_TOO_FEW_PAIRS = 10
_NEVER_MEET = needing_entities(
    "The clusters are so small that random points hardly ever share one, so there is no estimate of a score "
    "that rests on such pairs."
)


@dataclass(frozen=True, eq=False)
class LabelledPoints(Evidence):
    """Distinct row positions among n, with their true classes."""

    positions: Array
    truth: Partition
    n: int
    notes: tuple[Message, ...] = ()

    noun, summaries, leading = "point", (PairCounts, Entropies), ("ARI", "AMI")

    @classmethod
    def checked(
        cls, positions: Any, labels: Any, n: int, notes: tuple[Message, ...] = ()
    ) -> "LabelledPoints":
        """As users give them. A missing label is a skipped point."""
        rows = np.asarray(as_column(positions, "list of positions").tolist())
        codes = encode(labels, "list of labels").codes
        if len(rows) != len(codes):
            raise InputError(
                f"There are {len(codes):,} labels for {len(rows):,} positions. Give one for each."
            )
        if len(rows) and not (
            rows.ndim == 1 and rows.dtype.kind in "iu" and 0 <= rows.min() <= rows.max() < n
        ):
            raise InputError(
                f"Positions must be whole numbers from 0 to {n - 1:,}, the rows of the candidate. "
                "Give the candidate's label for every object, not only for those sampled."
            )
        notes += skip_notes(codes != NO_LABEL)
        rows, codes = rows[codes != NO_LABEL], codes[codes != NO_LABEL]
        distinct, first, which = np.unique(rows, return_index=True, return_inverse=True)
        clash = codes != codes[first][which]
        if clash.any():
            raise InputError(f"Position {rows[clash][0]} has two different labels. Keep one of them.")
        if len(distinct) < 2:
            raise InputError("Estimating takes at least two labelled points. Label more.")
        return cls(distinct, Partition.of(codes[first]), n, notes)

    @property
    def count(self) -> int:
        return len(self.positions)

    @property
    def matches(self) -> Array:
        return chained(self.positions, self.truth.codes)

    def _against(self, candidate: Any) -> "SampleTable":
        """Of the candidate's aligned labels for all n objects, only the sampled ones are read."""
        return SampleTable(self.truth, sampled(candidate, self.positions), self.n, self.notes)

    def estimates(self, candidate: Any, indices: list[Index]) -> dict[str, Estimate]:
        table = self._against(candidate)
        return ByIndex((index.key, table.estimate(index)) for index in indices)

    def differences(
        self, a: Any, b: Any, indices: list[Index], confidence: Confidence = ONE_LOOK
    ) -> dict[str, Estimate]:
        first, second, differences = self._against(a), self._against(b), ByIndex()
        for index in indices:
            errors = first.error(index), second.error(index)
            with np.errstate(invalid="ignore"):
                error = errors[0] - errors[1]
            ends = error.interval(first.unseen_share, confidence.z)
            own = first.estimate(index, errors[0]), second.estimate(index, errors[1])
            differences[index.key] = difference(*own, error.value, ends, index)
        return differences


@dataclass(frozen=True, eq=False)
class SampleTable:
    """Two labelings of t objects drawn from n."""

    truth: Partition
    candidate: Partition
    n: int
    notes: tuple[Message, ...] = ()

    @cached_property
    def _cells(self) -> tuple[Table, Array]:
        """The table, and the cell of each point."""
        return _count(self.truth.codes, self.candidate.codes)

    @property
    def table(self) -> Table:
        return self._cells[0]

    @property
    def unseen_share(self) -> float:
        return 1 - len(self.truth) / self.n

    def estimate(self, index: Index, error: "Error | None" = None) -> Estimate:
        error = error or self.error(index)
        found = bounded(error.value, *error.interval(self.unseen_share), index, self.advice(index))
        if not self._never_meet:
            return found
        if np.isnan(found.value):
            return replace(found, messages=(*found.messages, _NEVER_MEET))
        return withheld_if_shaky(found, error.unseen.max(), _NEVER_MEET)

    @property
    def _never_meet(self) -> bool:
        return max(self.truth.pairs, self.candidate.pairs) < min(_TOO_FEW_PAIRS, len(self.truth) / 10)

    def error(self, index: Index) -> "Error":
        value = float(sample_value(index, self.table, self.n))
        if not self.unseen_share or not np.isfinite(value) or self.table.n < 3:
            return Error(value, np.zeros(self.table.n), np.zeros(2), np.full(2, self.unseen_share and np.inf))
        with np.errstate(invalid="ignore"):
            left_out = self._without_one(index)[self._cells[1]]
            moves = [float(sample_value(index, table, self.n)) - value for table in self._with_one_more]
            pulls = left_out.mean() - left_out
        bias = np.zeros(2)
        if index.consumes is Entropies:
            bias = _reach(np.maximum(index.evaluate(self._extremes), min(value, 0)) - value)
        return Error(value, pulls, _UNSEEN * _reach(np.array(moves)), bias)

    def _without_one(self, index: Index) -> Array:
        if index.consumes is Entropies:
            return scores_without_one(self.table, index)
        return index.evaluate(_scaled(self.table.derived(pairs_without_one), self.table.n - 1, self.n))

    @cached_property
    def _extremes(self) -> Entropies:
        return sampled_entropies.extremes(self.table, self.n)

    @cached_property
    def _with_one_more(self) -> list[Table]:
        """The table after one more point, of each kind that would move a score the most."""
        table = self.table
        classes, clusters = (
            np.append(np.argsort(-sizes, kind="stable"), len(sizes))[:2]
            for sizes in (table.class_sizes, table.cluster_sizes)
        )
        return [
            _count(np.append(self.truth.codes, row), np.append(self.candidate.codes, column))[0]
            for row in classes
            for column in clusters
        ]

    def advice(self, index: Index) -> Iterable[Message]:
        yield from self.notes
        if not self.unseen_share or self._never_meet:
            return
        if index.consumes is Entropies:
            t, grid = self.table.n, self.table.class_count * self.table.cluster_count
            if grid > t or (self.table.counts == 1).sum() > _SPARSE_FROM * t:
                yield Message(
                    "sparse-table",
                    "The sample is too small for the table of classes and clusters. Information indices "
                    "are biased then, and their intervals are widened to allow for it: go by those, "
                    "prefer ARI, or label more points.",
                )
        elif max(self.truth.pairs, self.candidate.pairs) < _FEW_PAIRS:
            yield Message(
                "few-pairs",
                "Few of the labelled points share a class or a cluster, so the interval is wide. "
                "Twice the points give four times the pairs.",
            )


@dataclass(frozen=True, eq=False)
class Error:
    """An estimate, and three ways in which it may be off. The last two are (below, above)."""

    value: float
    pulls: Array
    """How far each point moves the estimate, by the jackknife."""
    unseen: Array
    """How far points of a kind that the sample lacks could move it."""
    bias: Array

    def __sub__(self, other: "Error") -> "Error":
        return Error(
            self.value - other.value,
            self.pulls - other.pulls,
            np.maximum(self.unseen, other.unseen[::-1]),
            self.bias + other.bias[::-1],
        )

    def interval(self, unseen_share: float, z: float = ONE_LOOK.z) -> tuple[float, float]:
        """Like Wilson's interval, it reaches further on the side to which the rare, strong pulls go."""
        side = np.array([-1, 1])
        with np.errstate(invalid="ignore"):
            variance = self.pulls @ self.pulls
            skew = np.maximum(side * (self.pulls**3).sum() / (variance or 1), 0) * z**2 / 2
            spread = skew + np.sqrt(skew**2 + z**2 * variance + self.unseen**2)
        below, above = (spread * np.sqrt(unseen_share) + self.bias).tolist()
        return self.value - below, self.value + above


def sample_value(index: Index, table: Table, n: int) -> Number:
    """The estimate for all n objects from the table of a sample, or from a stack of them."""
    if table.n == n:
        return index.evaluate(table)
    if index.consumes is PairCounts:
        return evaluate_sampled(index, _scaled(table.pairs, table.n, n))
    if index.subtracts_chance:
        # Subtracting the sample's own chance level removes more of the bias than Miller-Madow does.
        return index.evaluate(table)
    return index.evaluate(table.derived(sampled_entropies.miller_madow))


def _scaled(counts: PairCounts, t: int, n: int) -> PairCounts:
    """To the pairs of all objects, on whose number Mirkin, Fager-McGowan and Pearson depend."""
    return PairCounts(*(count * (pair_count(n) / pair_count(t)) for count in counts))


def _reach(moves: Array) -> Array:
    """How far the moves go below and above zero. An undefined one could go anywhere."""
    return np.maximum([-moves.min(), moves.max()], 0)


def _count(rows: Array, columns: Array) -> tuple[Table, Array]:
    width = columns.max() + 1
    cells, which, counts = np.unique(rows * width + columns, return_inverse=True, return_counts=True)
    return Table.from_cells(*np.divmod(cells, width), counts), which


def looks_like_entities(resolved: Array, candidate: Partition) -> bool:
    """Whether these records have far more of their cluster mates among them than random records would."""
    n, t, pairs = len(candidate), len(resolved), float(candidate.pairs)
    if not 4 <= t < n:
        return False
    clusters, sizes = candidate.codes[resolved], candidate.sizes.astype(float)
    met, mates = Partition.of(clusters).pairs, (sizes[clusters] - 1).sum()
    # The chances that one, two, three and four given records are all among t random ones.
    chances = np.cumprod((t - np.arange(4)) / (n - np.arange(4)))
    touching = (sizes * (sizes - 1) * (sizes - 2)).sum()
    expected = pairs * chances[1]
    variance = expected + touching * chances[2] + (pairs * (pairs - 1) - touching) * chances[3] - expected**2
    thrice_the_odds = 2 * met * (n - t) > 3 * t * (mates - 2 * met)
    return bool(thrice_the_odds and met - expected > 5 * max(variance, 0) ** 0.5 + 3)
