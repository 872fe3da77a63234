"""Any index as a function in scikit-learn's style."""

from dataclasses import dataclass
from typing import Any

from cvicore.indices import Index, get_index
from cvicore.indices.registry import IndexName
from cvicore.indices.scoring import score_table
from cvicore.labelings.counting import check_enough
from cvicore.metrics.cluster import table_of


@dataclass(frozen=True)
class ScoreFunction:
    """A function of `labels_true` and `labels_pred`. It is a class so that parallel searches can pickle it."""

    index: IndexName

    @property
    def __name__(self) -> str:
        return f"{get_index(self.index).key}_score"

    def __call__(self, labels_true: Any, labels_pred: Any) -> float:
        index: Index = get_index(self.index)
        table = table_of(labels_true, labels_pred)
        check_enough(table.n if table else 0)
        assert table
        return score_table(table, [index])[index.key]


def clustering_accuracy(labels_true: Any, labels_pred: Any) -> float:
    """The share of objects that are right once each cluster is matched to at most one class, as well as can be (ACC).

    Examples
    --------
    >>> from cvicore.metrics import clustering_accuracy
    >>> clustering_accuracy(["a", "a", "b", "b"], [1, 1, 0, 2])
    0.75
    """
    return ScoreFunction("accuracy")(labels_true, labels_pred)


def scorer(name: IndexName) -> Any:
    """An index for the `scoring` of a grid search. A distance is negated, so that larger is always better."""
    from sklearn.metrics import make_scorer

    return make_scorer(ScoreFunction(name), greater_is_better=get_index(name).larger_is_better)
