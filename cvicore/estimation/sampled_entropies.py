"""Entropies of all objects, as far as the table of a sample tells them."""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import entr

from cvicore.contingency import Number, Table
from cvicore.indices.entropies import Entropies
from cvicore.indices.expected_information import distinct_sizes, expected_mutual_information
from cvicore.labels import Array


def miller_madow(table: Table) -> Entropies:
    """Each entropy raised by (occupied cells - 1) / 2t."""
    plain = Entropies.of(table)
    truth, candidate, joint = (
        (count - 1) / (2 * table.n) for count in (table.class_count, table.cluster_count, table.cell_count)
    )
    return Entropies(
        plain.truth + truth,
        plain.candidate + candidate,
        plain.mutual + truth + candidate - joint,
        plain.expected_mutual,
        plain.identical,
    )


def extremes(table: Table, n: int) -> Entropies:
    """The eight corners of the ranges in which the three entropies of all n objects may lie."""
    scale = n / table.n
    class_room, cluster_room = (_room(sizes, scale) for sizes in (table.class_sizes, table.cluster_sizes))
    truth, candidate, joint = np.transpose(
        list(
            product(
                _entropy_range(table.class_sizes, scale, class_room),
                _entropy_range(table.cluster_sizes, scale, cluster_room),
                _entropy_range(table.counts, scale, class_room * cluster_room),
            )
        )
    )

    @cache
    def expected_mutual() -> Number:
        classes, clusters = np.floor(table.class_sizes * scale), np.floor(table.cluster_sizes * scale)
        of_seen = expected_mutual_information(
            n, distinct_sizes(classes, None), distinct_sizes(clusters, None)
        )
        # No shuffle can raise the joint entropy past log n, however many clusters went unseen.
        return np.maximum(of_seen, truth + candidate - np.log(n))

    mutual = np.clip(truth + candidate - joint, 0, np.minimum(truth, candidate))
    return Entropies(truth, candidate, mutual, expected_mutual)


def _room(sizes: Array, scale: float) -> float:
    """The most groups there can be: each seen once stands for `scale` objects that may all differ."""
    return (sizes > 1).sum() + (sizes == 1).sum() * scale


def _entropy_range(sizes: Array, scale: float, room: float) -> tuple[float, float]:
    """From Miller-Madow, which falls short in a sparse table, to the groups seen once spread most thinly."""
    t, once = sizes.sum(), (sizes == 1).sum()
    corrected = entr(sizes / t).sum() + (1 - 1 / scale) * ((sizes > 0).sum() - 1) / (2 * t)
    return corrected, corrected + once / t * np.log(min(scale, room / max(once, 1)))
