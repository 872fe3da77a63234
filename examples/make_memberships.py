"""Write the overlapping and the soft example: `python examples/make_memberships.py`. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_multilabel_classification
from sklearn.decomposition import NMF, PCA
from sklearn.mixture import GaussianMixture


def as_lists(members: np.ndarray) -> list[str]:
    return [";".join(map(str, np.flatnonzero(row))) for row in members]


def topics() -> pd.DataFrame:
    """Generated documents. A clustering puts each in the components that explain over a quarter of it."""
    words, truth = make_multilabel_classification(
        600, 200, n_classes=6, n_labels=1, length=400, allow_unlabeled=False, random_state=0
    )
    words = words / words.sum(axis=1, keepdims=True)
    table = {"id": np.arange(len(words)), "truth": as_lists(truth)}
    for k in (3, 4, 6):
        model = NMF(k, init="nndsvd", max_iter=2000, random_state=0)
        shares = model.fit_transform(words) * model.components_.sum(axis=1)
        table[f"nmf_{k}"] = as_lists(shares > shares.sum(axis=1, keepdims=True) / 4)
    return pd.DataFrame(table | {"kmeans_6": KMeans(6, n_init=10, random_state=0).fit_predict(words)})


def fuzzy_c_means(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """With the fuzzifier 1.5."""
    for _ in range(100):
        nearness = np.square(points[:, None] - centres).sum(axis=2) ** -2
        shares = nearness / nearness.sum(axis=1, keepdims=True)
        centres = (shares**1.5).T @ points / (shares**1.5).sum(axis=0)[:, None]
    return shares


def digits() -> pd.DataFrame:
    data = load_digits()
    rows = np.flatnonzero(np.isin(data.target, [3, 5, 8, 9]))
    points = PCA(15, random_state=0).fit_transform(data.data[rows])
    kmeans = KMeans(4, n_init=10, random_state=0).fit(points)
    blocks = {
        "gmm": GaussianMixture(4, n_init=5, random_state=0).fit(points).predict_proba(points),
        "cmeans": fuzzy_c_means(points, kmeans.cluster_centers_),
    }
    table = pd.DataFrame({"id": rows, "truth": data.target[rows], "kmeans": kmeans.labels_})
    return table.join(
        [pd.DataFrame(shares.round(4)).add_prefix(f"{name}_") for name, shares in blocks.items()]
    )


if __name__ == "__main__":
    topics().to_csv(Path(__file__).with_name("topics_overlapping.csv"), index=False)
    digits().to_csv(Path(__file__).with_name("digits_soft.csv"), index=False)
