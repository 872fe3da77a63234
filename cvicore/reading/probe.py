"""The evidence on a column's role, gathered once and only if asked for, wherever the rows are kept."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Literal

import numpy as np

from cvicore.contingency import PairCounts
from cvicore.labelings.cells import Cells, count_cells
from cvicore.labelings.memberships import overlaps
from cvicore.labelings.unassigned import Counted, cluster_sizes, has_no_singles
from cvicore.labels import NO_LABEL, Array, Labeling, without
from cvicore.reading import names
from cvicore.reading.table import Profile, RawTable
from cvicore.reading.values import is_noise

Make = Literal["numbers", "classes", "amounts", "codes", "words"]
"""Clusters counted off from 0 or 1; the truth's own labels; other numbers; c12 or B; anything else."""

FEW_LABELS = 30
UNRELATED_BELOW = 0.05
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}")
_CHEAP_TO_COUNT = 200_000


class Probe:
    def __init__(
        self,
        columns: Sequence[str],
        profile: Callable[[str], Profile],
        together: Callable[..., Cells],
        defined: Mapping[str, str],
        noise: str | None = None,
        table: RawTable | None = None,
    ) -> None:
        """`together` counts the rows by some columns, with missing labels as NO_LABEL."""
        self.columns, self.profile, self.together = columns, profile, together
        self.defined, self.noise = defined, noise
        self.header, self.listed = (table.header, table.listed) if table else (True, False)
        self.is_small = table is not None and len(table) <= _CHEAP_TO_COUNT
        self.pairs, self.make = cache(self._pairs), cache(self._make)

    @classmethod
    def of(cls, table: RawTable, missing: tuple[str, ...], noise: str | None = None) -> "Probe":
        def together(*columns: str) -> Cells:
            return count_cells([table.columns[name].labels(missing) for name in columns], None, None)

        def profile(name: str) -> Profile:
            return table.columns[name].profile(missing)

        return cls(list(table.columns), profile, together, table.defined, noise, table)

    def is_clustering(self, name: str) -> bool:
        """Whether its name or its file says so."""
        return self.defined.get(name) == "labeling" or names.is_clustering(name)

    def truth_rank(self, name: str) -> int:
        return 5 if self.defined.get(name) == "truth" else names.truth_rank(name)

    @cached_property
    def namesakes(self) -> dict[str, list[str]]:
        """For each column, those that have its name but for the numbers in it."""
        stems = {name: names.without_numbers(name) if self.header else name for name in self.columns}
        families = defaultdict(list)
        for name, stem in stems.items():
            families[stem].append(name)
        return {name: families[stem] for name, stem in stems.items()}

    def is_in_sweep(self, name: str) -> bool:
        return len(self.namesakes[name]) > 2

    def is_row_numbers(self, name: str) -> bool:
        """Whole numbers with no name of their own, as pandas and R put before a table."""
        if not (self.header and names.ROW_NAMES.are(name) and (column := self.profile(name)).whole):
            return False
        # Stacked frames repeat their numbers, but far less than labels do.
        return column.distinct**2 > column.filled

    def possible_ids(self, among: Iterable[str], least_distinct: float = 0.5) -> list[str]:
        """The columns that may name the objects, the likeliest first. A share of their values must be distinct."""

        def may_be_id(name: str) -> bool:
            role, column = self.defined.get(name), self.profile(name)
            if role or column.holds_lists:
                return role == "id"
            if names.ID.are(name) or self.is_row_numbers(name):
                return True
            if names.is_named_as_labels(name) or column.distinct <= least_distinct * column.filled:
                return False
            return (
                column.whole
                if column.numeric
                else column.distinct == column.filled or not self.is_free_text(name)
            )

        def unlikeliness(name: str) -> tuple[bool, ...]:
            column, is_named = self.profile(name), name in self.defined or names.ID.are(name)
            signs = column.one_per_row, is_named, is_named or names.ID.within(name), not column.numeric
            return self.is_row_numbers(name), *(not sign for sign in signs)

        return sorted(filter(may_be_id, among), key=unlikeliness)

    def is_free_text(self, name: str) -> bool:
        labels = self.together(name).columns[0].names[:100]
        return 2 * sum(label.count(" ") > 1 for label in labels) > len(labels)

    def is_named_after_members(self, name: str, id: str) -> bool:
        """Whether each cluster has the id of one of its own objects, as matchers label them."""
        column, ids = self.profile(name), self.profile(id)
        if not 1 < column.distinct < column.filled or column.numeric != ids.numeric or column.high > ids.high:
            return False
        if not (self.is_small and ids.filled):
            return False
        members, clusters = self.together(id, name).columns
        own = (members.names[members.codes] == clusters.names[clusters.codes]) & (clusters.codes != NO_LABEL)
        return bool(own.sum() >= np.count_nonzero(~is_noise(clusters.names, self.noise)))

    def labels_only_duplicates(self, name: str) -> bool:
        column = self.profile(name)
        if not (column.whole and column.filled >= 2 * column.distinct > 2 * FEW_LABELS):
            return False
        cells = self.together(name)
        return bool(cells.columns[0].blanks) and has_no_singles(cluster_sizes(cells.columns[0], cells.counts))

    def has_few_labels(self, name: str) -> bool:
        """Whether its labels repeat as classes do, unlike names or addresses."""
        column = self.profile(name)
        return column.distinct <= max(column.filled / 10, column.filled**0.5)

    def is_like_names(self, name: str) -> bool:
        return not self.has_few_labels(name) and self.make(name) == "words"

    def _make(self, name: str, truth: str | None = None) -> Make:
        column = self.profile(name)
        if column.numeric:
            is_spread = column.has_wide_gaps or (not column.starts_low and column.high > 12)
            return "amounts" if is_spread and not self.labels_only_duplicates(name) else "numbers"
        if column.one_per_row or column.holds_lists:
            return "words"
        *others, own = (labels.names[:1000] for labels in self.together(*filter(None, [truth, name])).columns)
        if others and 2 * len({*own} & {*others[0]}) >= len(own):
            return "classes"
        stems = {re.sub(r"\d+", "", label) for label in own if re.search(r"\d", label)}
        bare = [label for label in own if len(label) > 2 and not re.search(r"\d", label)]
        if len(stems) == 1 and not bare and names.NUMBERED_CLUSTER.are(*stems):
            return "numbers"
        are_hashes = all(re.fullmatch(r"[-\da-f]{8,}", label) for label in own)
        are_worded = len(stems) > 1 or len(bare) > 1 or (bool(bare) and not stems)
        return "words" if any(map(_DATE.match, own[:10])) or (are_worded and not are_hashes) else "codes"

    def _pairs(self, first: str, second: str) -> PairCounts:
        """Among the rows that have the first label. Those that the second leaves unassigned are alone."""
        cells = self.together(first, second)
        classes, clusters = cells.columns
        clusters = without(clusters, is_noise(clusters.names, self.noise))
        return pairs_of(classes, clusters, cells.counts)

    def agreement(self, first: str, second: str) -> float:
        return adjusted_rand(self.pairs(first, second))

    def are_related(self, first: str, second: str) -> bool:
        """Whether one tells of the other, however fine or coarse it is: by Wallace's adjusted indices."""
        k = self.pairs(first, second)
        either = min((k.k11 + k.k10) * (k.k00 + k.k10), (k.k11 + k.k01) * (k.k00 + k.k01))
        return bool(k.k11 * k.k00 - k.k10 * k.k01 > UNRELATED_BELOW * either)

    def are_twins(self, first: str, second: str) -> bool:
        """Whether they are the same clustering of nearly the same rows."""
        a, b = self.profile(first), self.profile(second)
        alike = a.distinct == b.distinct and abs(a.filled - b.filled) <= a.filled / 10
        return alike and self.are_nested(first, second)

    def are_nested(self, first: str, second: str) -> bool:
        """Whether one merges or divides the other. Where clusters overlap, only a relabelling counts."""
        cells = self.together(first, second)
        table = Counted(cells, "drop").table
        if table and any(overlaps(labels.names) for labels in cells.columns):
            return bool(table.cell_count == table.class_count == table.cluster_count)
        return bool(table and table.cell_count in (table.class_count, table.cluster_count))

    def agree_only_within(self, parts: str, truth: str, run: str) -> bool:
        """Whether all parts use the same labels, but a cluster stands for another class in each."""
        cells = self.together(parts, truth, run)

        def joined(*sides: int) -> float:
            sizes = count_cells([cells.columns[side] for side in sides], cells.counts, None).counts.astype(
                float
            )
            return float(sizes @ (sizes - 1)) / 2

        n = float(cells.counts.sum())
        within = np.array([joined(0, 1, 2), joined(0, 1), joined(0, 2), joined(0)])
        across = np.array([joined(1, 2), joined(1), joined(2), n * (n - 1) / 2]) - within
        are_reused = (2 * across[1:3] * within[3] > within[1:3] * across[3]).all()
        inside, between = (adjusted_rand(PairCounts.from_margins(*pairs)) for pairs in (within, across))
        return bool(are_reused and inside > max(2 * between, between + 0.25))

    def is_grid_position(self, name: str) -> bool:
        """Whether it and a neighbour place the objects, so that their pairs repeat far less than by chance."""

        def may_be(other: str) -> bool:
            is_named = self.is_clustering(other) or self.truth_rank(other) > 1 or self.is_in_sweep(other)
            return (
                not (is_named or names.ID.are(other))
                and self.profile(other).whole
                and 3 < self.profile(other).distinct < 2_000
            )

        if not may_be(name):
            return False
        at = self.columns.index(name)
        beside = [other for other in self.columns[max(at - 2, 0) : at + 3] if other != name]
        for other in filter(may_be, beside):
            k = self.pairs(*sorted([name, other]))
            # If no pair repeats at all, less evidence will do, unless one of the two may be the truth.
            is_plain = not (k.k11 or self.truth_rank(name) or self.truth_rank(other))
            if deviations(k) < (-1.5 if is_plain else -3):
                return True
        return False


def pairs_of(classes: Labeling, clusters: Labeling, counts: Array) -> PairCounts:
    table = Counted(count_cells([classes, clusters], counts, classes.codes != NO_LABEL), "singletons").table
    return table.pairs if table else PairCounts(0, 0, 0, 0)


def deviations(k: PairCounts) -> float:
    """Roughly by how many standard deviations two labelings share more pairs than chance would have it."""
    a, b, c, d = map(float, k)
    return (a * d - b * c) * ((a + b + c + d) / max((a + b) * (a + c) * (d + b) * (d + c), 1)) ** 0.5


def adjusted_rand(k: PairCounts) -> float:
    """0 where no pair is joined, or none is parted, since that shows nothing."""
    a, b, c, d = map(float, k)
    return 2 * (a * d - b * c) / max((a + b) * (b + d) + (a + c) * (c + d), 1)
