"""Indices that score each object by how well its cluster overlaps its class, and take the mean."""

from functools import partial

import numpy as np

from cvicore.indices.base import Family, Index, ratio
from cvicore.indices.overlaps import Overlaps, mean_overlap

_index = partial(Index, family=Family.PER_OBJECT, citation="Bagga and Baldwin (1998)")

INDICES = (
    _index(
        "bcubed_precision",
        "B3P",
        "BCubed precision",
        formula=lambda o: o.of_cluster,
        consumes=Overlaps,
        kinds=("partitions", "covers"),
        latex=r"P=\frac1N\sum_{ij}\frac{n_{ij}^2}{b_j}",
        advice="Use it to ask how much of a typical object's cluster belongs with it.",
    ),
    _index(
        "bcubed_recall",
        "B3R",
        "BCubed recall",
        formula=lambda o: o.of_class,
        consumes=Overlaps,
        kinds=("partitions", "covers"),
        latex=r"R=\frac1N\sum_{ij}\frac{n_{ij}^2}{a_i}",
        advice="Use it to ask how much of a typical object's class is in its cluster.",
    ),
    _index(
        "bcubed_f1",
        "B3F",
        "BCubed F1",
        formula=lambda o: ratio(2 * o.of_cluster * o.of_class, o.of_cluster + o.of_class, 0),
        consumes=Overlaps,
        kinds=("partitions", "covers"),
        latex=r"\frac{2PR}{P+R}",
        advice="Use it with many small classes, where pair counts would be ruled by the few large ones.",
    ),
    _index(
        "element_centric",
        "ECS",
        "Element-centric similarity",
        formula=lambda t: mean_overlap(t, np.maximum(*t.margins)),
        latex=r"\frac1N\sum_{ij}\frac{n_{ij}^2}{\max(a_i,b_j)}",
        citation="Gates et al. (2019)",
        advice="Use it when each object should be marked by the worse of its precision and recall.",
    ),
)
