"""What to call each cluster, going by the classes in it."""

import numpy as np
import pandas as pd

from cvicore.evaluation.mistakes import MERGED_ABOVE, SPLIT_BELOW
from cvicore.labelings.cells import Cells
from cvicore.labels import NO_LABEL, Array

_NAMED_FROM = 1 - SPLIT_BELOW
_MOST_NAMED = 3


def cluster_names(cells: Cells) -> Array:
    """A different name for each cluster of these cells, whose unassigned objects have NO_LABEL."""
    truth, candidate = cells.columns
    class_sizes = np.bincount(truth.codes, cells.counts)
    order = np.lexsort((-cells.counts, candidate.codes))
    order = order[candidate.codes[order] != NO_LABEL]
    classes, clusters, counts = truth.codes[order], candidate.codes[order], cells.counts[order]
    starts = clusters.searchsorted(np.arange(len(candidate.names) + 1))
    shares = counts / np.bincount(clusters, counts)[clusters]
    is_named = (shares > _NAMED_FROM + 1e-12) | (counts > MERGED_ABOVE * class_sizes[classes])
    is_named[starts[:-1]] = True
    names = truth.names[classes[starts[:-1]]].astype(object)
    is_mixed = (np.bincount(clusters, is_named) > 1) | (shares[starts[:-1]] < SPLIT_BELOW)
    for cluster in np.flatnonzero(is_mixed).tolist():
        own = slice(starts[cluster], starts[cluster + 1])
        names[cluster] = _mixed(truth.names[classes[own][is_named[own]]].tolist())
    return made_distinct(names, candidate.names)


def made_distinct(names: Array, labels: Array) -> Array:
    repeated = pd.Index(names, object).duplicated(keep=False)
    while repeated.any():  # A class may itself be called as a cluster now is.
        names[repeated] += " (cluster " + labels[repeated] + ")"
        repeated = pd.Index(names, object).duplicated(keep=False)
    return names


def _mixed(classes: list[str]) -> str:
    if len(classes) == 1:
        classes = [*classes, "others"]
    if len(classes) > _MOST_NAMED + 1:
        classes = [*classes[:_MOST_NAMED], f"{len(classes) - _MOST_NAMED:,} more"]
    return f"mixed: {' + '.join(classes)}"
