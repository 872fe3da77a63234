"""Reduced mutual information: how much shorter the truth's description gets, the table's own cost included.

Within each cluster the classes are coded as a Dirichlet-multinomial draw, with the concentration α that makes the
code shortest (Jerdee, Kirkley and Newman, 2024).
"""

import numpy as np

from cvicore.contingency import Number, Table
from cvicore.indices.base import ratio
from cvicore.indices.expected_information import distinct_sizes, sizes_in
from cvicore.labels import Array

# α runs from 1e-4 to 1e4, as in the authors' package. A length is smooth in log α, so it is worked out on a coarse
# grid, for many tables at once, and a polynomial through the nearest nodes finds the minimum between them.
_DECADES, _PER_DECADE, _REACH = 4, 4, 5
_LAST = _DECADES * _PER_DECADE
_ALPHAS = 10 ** (np.arange(-_LAST - _REACH, _LAST + _REACH + 1) / _PER_DECADE)
_NODES, _BETWEEN = np.arange(-_REACH, _REACH + 1), np.linspace(-1, 1, 256)
_INTERPOLATE = np.array(
    [
        np.prod([(_BETWEEN - other) / (node - other) for other in _NODES if other != node], axis=0)
        for node in _NODES
    ]
)


def reduced_mutual_information(t: Table) -> Number:
    """As a share of what the truth tells about itself, or 0 if that is nothing."""
    from scipy.special import gammaln

    by_class, by_cluster, by_cell = (distinct_sizes(*side) for side in t.derived(sizes_in))
    classes, cells = _log_rising(*by_class, _ALPHAS), _log_rising(*by_cell, _ALPHAS)
    alone, given_itself, given_clusters = np.zeros((3, *cells.shape))
    for r in set(t.class_count.flat):
        own, total = t.class_count == r, r * _ALPHAS
        alone[own] = gammaln(t.n + total) - gammaln(total)
        given_itself[own] = _log_rising(*by_class, total)[own]
        given_clusters[own] = _log_rising(*by_cluster, total)[own]
    unaided, perfect, aided = _least(
        np.stack([alone - classes, given_itself - classes, given_clusters - cells])
    )
    return np.where(unaided - perfect > 1e-6, ratio(unaided - aided, unaided - perfect), 0.0)


def _log_rising(distinct: Array, occurs: Array, starts: Array) -> Array:
    """Σ ln[s (s + 1) … (s + size − 1)] over each table's sizes, for each start s."""
    from scipy.special import gammaln

    return occurs @ (gammaln(distinct[:, None] + starts) - gammaln(starts))


def _least(lengths: Array) -> Array:
    """The minimum over α, from values at `_ALPHAS` on the last axis."""
    nearest = lengths[..., _REACH:-_REACH].argmin(axis=-1)[..., None]
    around = np.take_along_axis(lengths, nearest + _REACH + _NODES, axis=-1)
    centre = around[..., _REACH]
    # The polynomial on the way down to the last node, and on the way up to the next. α stays within its range.
    gains = (around - centre[..., None]).reshape(-1, len(_NODES)) @ _INTERPOLATE
    inside = np.concatenate([nearest > 0, nearest < 2 * _LAST], axis=-1)
    return centre + (gains.reshape(*inside.shape, -1).min(axis=-1) * inside).min(axis=-1, initial=0)
