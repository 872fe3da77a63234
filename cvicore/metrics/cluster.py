"""The external clustering functions of `sklearn.metrics`, with its names, keywords and values."""

import warnings
from typing import Any, Literal

import numpy as np

from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.indices import INDICES
from cvicore.indices.counts import Counts
from cvicore.labelings.grids import count_columns
from cvicore.labels import Array

AverageMethod = Literal["min", "geometric", "arithmetic", "max"]
_KEY_ENDINGS = {"arithmetic": "", "min": "_min", "geometric": "_geometric", "max": "_max"}


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The Rand index adjusted for chance (ARI).

    Examples
    --------
    >>> from cvicore.metrics import adjusted_rand_score
    >>> adjusted_rand_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5714285714285714
    """
    return _score("adjusted_rand", table_of(labels_true, labels_pred))


def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs on which the two labelings agree."""
    return _score("rand", table_of(labels_true, labels_pred))


def fowlkes_mallows_score(labels_true: Any, labels_pred: Any) -> float:
    """The geometric mean of pair precision and pair recall. It is 0 if no pair is together in both."""
    table = table_of(labels_true, labels_pred)
    return _score("fowlkes_mallows", table) if table and table.pairs.k11 else 0.0


def mutual_info_score(labels_true: Any, labels_pred: Any, *, contingency: Any = None) -> float:
    """Mutual information in nats. Given a `contingency` matrix, it does not look at the labels."""
    if contingency is not None:
        matrix = contingency if hasattr(contingency, "tocoo") else np.asarray(contingency)
        counts = Counts.from_table(matrix.astype(np.int64))
        return 0.0 if counts.n == 1 else counts.score("mutual_info")["mutual_info"]
    table = table_of(labels_true, labels_pred)
    if table is None:
        raise InputError("Mutual information takes at least one object.")
    return _score("mutual_info", table)


def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: AverageMethod = "arithmetic"
) -> float:
    """Mutual information divided by a mean of the two entropies (NMI)."""
    return _score(_with_mean("normalized_mutual_info", average_method), table_of(labels_true, labels_pred))


def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: AverageMethod = "arithmetic"
) -> float:
    """Mutual information adjusted for chance (AMI). It is NaN where its formula comes to 0/0."""
    return _score(_with_mean("adjusted_mutual_info", average_method), table_of(labels_true, labels_pred))


def homogeneity_score(labels_true: Any, labels_pred: Any) -> float:
    """1 if no cluster mixes classes."""
    return _score("homogeneity", table_of(labels_true, labels_pred))


def completeness_score(labels_true: Any, labels_pred: Any) -> float:
    """1 if no class is split."""
    return _score("completeness", table_of(labels_true, labels_pred))


def v_measure_score(labels_true: Any, labels_pred: Any, *, beta: float = 1.0) -> float:
    """The harmonic mean of homogeneity and completeness, in which the latter counts `beta` times as much."""
    return homogeneity_completeness_v_measure(labels_true, labels_pred, beta=beta)[2]


def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """The three scores from one count."""
    if not beta >= 0:
        raise InputError(f"beta must be at least 0, and is {beta!r}.")
    table = table_of(labels_true, labels_pred)
    homogeneity, completeness = _score("homogeneity", table), _score("completeness", table)
    divisor = beta * homogeneity + completeness
    return homogeneity, completeness, (1 + beta) * homogeneity * completeness / divisor if divisor else 0.0


def contingency_matrix(
    labels_true: Any,
    labels_pred: Any,
    *,
    eps: float | None = None,
    sparse: bool = False,
    dtype: Any = np.int64,
) -> Any:
    """The objects in each class (rows) and cluster (columns), in sorted order, with `eps` added to each count."""
    if eps is not None and sparse:
        raise InputError("eps cannot be added to a sparse matrix. Leave out one of the two.")
    counts = Counts().update(*_columns(_ranked_if_float(labels_true), _ranked_if_float(labels_pred)))
    matrix = (counts.sparse_table if sparse else counts.table).astype(dtype)
    return matrix if eps is None else matrix + eps


def _ranked_if_float(labels: Any) -> Array:
    """In scikit-learn's matrix, unlike in its scores, NaN is a label. It comes last."""
    column = np.asarray(labels)
    return np.unique(column, return_inverse=True)[1] if column.dtype.kind == "f" else column


def pair_confusion_matrix(labels_true: Any, labels_pred: Any) -> Array:
    """Ordered pairs, by whether the truth (rows) and the candidate (columns) put them apart or together."""
    table = table_of(labels_true, labels_pred)
    k11, k10, k01, k00 = table.pairs if table else (0, 0, 0, 0)
    return 2 * np.array([[k00, k01], [k10, k11]], np.int64)


def table_of(labels_true: Any, labels_pred: Any) -> Table | None:
    """By position, even for two Series. None if there are no objects."""
    truth, candidate = _columns(labels_true, labels_pred)
    return count_columns(truth, candidate).table if len(truth) else None


def _score(key: str, table: Table | None) -> float:
    """Two empty labelings are equal, and so get the best score."""
    return 1.0 if table is None else float(INDICES[key].evaluate(table))


def _with_mean(key: str, average_method: str) -> str:
    if average_method not in _KEY_ENDINGS:
        raise InputError(
            f"average_method must be one of {', '.join(_KEY_ENDINGS)}, and is {average_method!r}."
        )
    return key + _KEY_ENDINGS[average_method]


def _columns(labels_true: Any, labels_pred: Any) -> tuple[Array, Array]:
    truth, candidate = _column(labels_true, "labels_true"), _column(labels_pred, "labels_pred")
    if len(truth) != len(candidate):
        raise InputError(f"labels_true has {len(truth):,} labels, but labels_pred has {len(candidate):,}.")
    return truth, candidate


def _column(labels: Any, name: str) -> Array:
    column = np.asarray(labels)
    if column.ndim != 1:
        raise InputError(
            f"{name} must be 1D, and its shape is {column.shape}. For label images, use cvicore.score."
        )
    if column.dtype.kind == "f":
        if not np.isfinite(column).all():
            raise InputError(f"{name} holds NaN or infinity, which is no label.")
        if (column != np.floor(column)).any():
            warnings.warn(f"Labels should be discrete values, but {name} is continuous.", stacklevel=5)
    return column
