"""Shannon entropies of a table, in nats: what the information indices are functions of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from cvicore.contingency import Number, Table
from cvicore.indices.expected_information import distinct_sizes, expected_mutual_information, sizes_in
from cvicore.labels import Array


@dataclass(frozen=True, eq=False)
class Entropies:
    truth: Number
    candidate: Number
    mutual: Number
    expected_mutual: Callable[[], Number]
    """E[MI] under shuffling. A function, because only some indices need it and it costs the most."""
    identical: Any = False

    @classmethod
    def of(cls, table: Table) -> "Entropies":
        return Table.of(table).derived(cls._measured)

    @classmethod
    def _measured(cls, table: Table) -> "Entropies":
        n = table.n
        # The closure holds the sizes alone: holding the table that caches it would make a cycle.
        sizes = table.derived(sizes_in)
        return cls.from_parts(
            n,
            [_entropy(n, *side) for side in sizes],
            (table.class_count, table.cluster_count, table.cell_count),
            lambda: expected_mutual_information(n, distinct_sizes(*sizes[0]), distinct_sizes(*sizes[1])),
        )

    @classmethod
    def from_parts(
        cls, n: int, entropies: Sequence[Number], occupied: Sequence[Number], expected: Callable[[], Number]
    ) -> "Entropies":
        """From the entropy and the number of the classes, of the clusters and of the occupied cells.

        Where the answer is known it is set exactly, so that a true 0/0 never becomes rounding noise.
        """
        classes, clusters, cells = occupied
        truth, candidate = (
            np.where(classes == 1, 0.0, entropies[0]),
            np.where(clusters == 1, 0.0, entropies[1]),
        )
        smaller = np.minimum(truth, candidate)
        nested = (cells == classes) | (cells == clusters)
        mutual = np.where(nested, smaller, np.clip(truth + candidate - entropies[2], 0, smaller))
        shuffle_proof = (smaller == 0) | (classes == n) | (clusters == n)

        @cache
        def expected_mutual() -> Number:
            return mutual if np.all(shuffle_proof) else np.where(shuffle_proof, mutual, expected())

        return cls(truth, candidate, mutual, expected_mutual, (cells == classes) & (cells == clusters))

    def at_chance(self) -> "Entropies":
        """The same two entropies, sharing only the information that a shuffle would."""
        expected = self.expected_mutual()
        return replace(self, mutual=expected, identical=self.identical & (expected == self.mutual))


def _entropy(n: int, sizes: Array, copies: Array | None) -> Number:
    terms = entropy_terms(sizes / n)
    return (terms if copies is None else terms * copies).sum(axis=-1)


def entropy_terms(shares: Number) -> Number:
    """−p ln p, which is 0 at 0. Importing scipy for its own would take longer than most scripts run."""
    return -shares * np.log(np.where(shares > 0, shares, 1.0))
