"""Indices that pair each class with a cluster and measure the overlap."""

from functools import partial

import numpy as np

from cvicore.contingency import Number, Table
from cvicore.indices.assignment import matched_weight
from cvicore.indices.base import Family, Index, ratio


def _purity(t: Table) -> Number:
    return t.sum_clusters(t.by_cluster(np.maximum, t.counts)) / t.n


def _inverse_purity(t: Table) -> Number:
    return t.by_class(np.maximum, t.counts).sum(axis=-1) / t.n


def _f1_of_cells(t: Table) -> Number:
    return ratio(2 * t.counts, np.add(*t.margins), undefined=0)


def _f_measure(t: Table) -> Number:
    return (t.class_sizes * t.by_class(np.maximum, t.derived(_f1_of_cells))).sum(axis=-1) / t.n


def _normalized_clustering_accuracy(t: Table) -> Number:
    recalls = matched_weight(t, ratio(t.counts, t.margins[0], undefined=0))
    return ratio(recalls - 1, t.class_count - 1)


def _pair_sets_index(t: Table) -> Number:
    overlap = matched_weight(t, ratio(t.counts, np.maximum(*t.margins), undefined=0))
    clusters = t.cluster_sizes
    if t.copies is not None:
        clusters = clusters.repeat(np.minimum(t.copies, t.shape[0]))
    paired = min(t.shape[0], clusters.shape[-1])
    largest = [np.sort(sizes)[..., -paired:] for sizes in (t.class_sizes, clusters)]
    expected = np.minimum(*largest).sum(axis=-1) / t.n
    return np.maximum(ratio(overlap - expected, np.maximum(t.class_count, t.cluster_count) - expected), 0)


_index = partial(Index, family=Family.SET_MATCHING)

INDICES = (
    _index(
        "accuracy",
        "Accuracy",
        "Matched accuracy",
        formula=lambda t: matched_weight(t, t.counts) / t.n,
        latex=r"\frac1N\max_\sigma\sum_i n_{i\sigma(i)}",
        citation="Meilă (2007)",
        advice="The share of objects placed rightly; use it when each class should be exactly one cluster.",
    ),
    _index(
        "purity",
        "Purity",
        "Purity",
        formula=_purity,
        latex=r"\frac1N\sum_j\max_i n_{ij}",
        citation="Zhao and Karypis (2001)",
        advice="Use it when each cluster will be named after its majority; singletons score perfectly.",
    ),
    _index(
        "inverse_purity",
        "Inverse purity",
        "Inverse purity",
        formula=_inverse_purity,
        latex=r"\frac1N\sum_i\max_j n_{ij}",
        citation="Amigó et al. (2009)",
        advice="Use it to see whether classes stay whole; one big cluster scores perfectly.",
    ),
    _index(
        "f_measure",
        "F",
        "F-measure",
        formula=_f_measure,
        latex=r"\sum_i\frac{a_i}{N}\max_j\frac{2n_{ij}}{a_i+b_j}",
        citation="Amigó et al. (2009)",
        caveat="Larsen and Aone (1999) take the same best F1 of each class; here it is weighted by the class's size.",
        advice="Use it when each class will be looked up through its one best cluster.",
    ),
    _index(
        "van_dongen",
        "VD",
        "Van Dongen distance",
        formula=lambda t: 1 - (_purity(t) + _inverse_purity(t)) / 2,
        latex=r"1-\frac{\sum_i\max_j n_{ij}+\sum_j\max_i n_{ij}}{2N}",
        citation="van Dongen (2000)",
        advice="Use it when you need a true distance that counts the objects to be moved.",
        caveat="The count is divided by 2N, so that it lies between 0 and 1.",
        best=0,
        larger_is_better=False,
    ),
    _index(
        "normalized_clustering_accuracy",
        "NCA",
        "Normalised clustering accuracy",
        formula=_normalized_clustering_accuracy,
        latex=r"\frac{\max_\sigma\sum_i n_{i\sigma(i)}/a_i-1}{r-1}",
        citation="Gagolewski (2025)",
        advice="Use it when small classes matter as much as large ones and their number is known.",
        bounds=(-1, 1),
        caveat="It can be negative only when there are more clusters than classes.",
    ),
    _index(
        "pair_sets_index",
        "PSI",
        "Pair sets index",
        formula=_pair_sets_index,
        latex=r"\frac{(S-E)_+}{\max(r,c)-E},"
        r"\ S=\max_\sigma\sum_i\frac{n_{i\sigma(i)}}{\max(a_i,b_{\sigma(i)})}",
        citation="Rezaei and Fränti (2016)",
        advice="Use it when every class counts equally and a wrong number of clusters should cost.",
        caveat="E sums the smaller share, with classes and clusters paired in order of size.",
    ),
    _index(
        "ceaf_e",
        "CEAF-e",
        "Entity-based CEAF",
        formula=lambda t: 2 * matched_weight(t, t.derived(_f1_of_cells)) / (t.class_count + t.cluster_count),
        latex=r"\frac{2}{r+c}\max_\sigma\sum_i\frac{2n_{i\sigma(i)}}{a_i+b_{\sigma(i)}}",
        citation="Luo (2005)",
        advice="Use it beside BCubed for coreference or records: every entity counts alike, whatever its size.",
        caveat="This is the F1 score, with singletons counted. The mention-based CEAF is matched accuracy.",
    ),
)
