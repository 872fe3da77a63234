"""In place of `sklearn.metrics`, for scoring clusterings against a truth.

Every other index is here too, as its key followed by ``_score``, such as ``purity_score``.
"""

from cvicore.indices import PARTITION_INDICES
from cvicore.metrics import cluster
from cvicore.metrics.cluster import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    completeness_score,
    contingency_matrix,
    fowlkes_mallows_score,
    homogeneity_completeness_v_measure,
    homogeneity_score,
    mutual_info_score,
    normalized_mutual_info_score,
    pair_confusion_matrix,
    rand_score,
    v_measure_score,
)
from cvicore.metrics.others import ScoreFunction, clustering_accuracy, scorer

__all__ = [
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "cluster",
    "clustering_accuracy",
    "completeness_score",
    "contingency_matrix",
    "fowlkes_mallows_score",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "pair_confusion_matrix",
    "pair_jaccard_score",
    "rand_score",
    "scorer",
    "v_measure_score",
]

pair_jaccard_score = ScoreFunction("jaccard")
# In scikit-learn, accuracy_score and jaccard_score are for classifiers. A changed import must not give other numbers.
_KEYS_BY_FUNCTION = {f"{key}_score": key for key in PARTITION_INDICES if key not in ("accuracy", "jaccard")}


def __getattr__(name: str) -> ScoreFunction:
    if name not in _KEYS_BY_FUNCTION:
        raise AttributeError(f"module 'cvicore.metrics' has no attribute {name!r}")
    return ScoreFunction(_KEYS_BY_FUNCTION[name])


def __dir__() -> list[str]:
    return sorted({*__all__, *_KEYS_BY_FUNCTION})
