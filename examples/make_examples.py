"""Write the example files: `python examples/make_examples.py`. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE

from cvicore.estimation.demo import listings


def clusterings(rows: np.ndarray) -> pd.DataFrame:
    digits = load_digits()
    models = {f"kmeans_{k}": KMeans(k, n_init=10, random_state=0) for k in (2, 4, 6, 8, 10, 12, 16, 20, 30)}
    models["ward_10"] = AgglomerativeClustering(10)
    models["dbscan"] = DBSCAN(eps=20, min_samples=5)
    models["hdbscan"] = HDBSCAN(min_cluster_size=15, min_samples=5, copy=True)
    labels = {name: model.fit_predict(digits.data[rows]) for name, model in models.items()}
    return pd.DataFrame({"id": rows, "truth": digits.target[rows], **labels})


def with_map() -> pd.DataFrame:
    table = clusterings(np.arange(1797))[
        ["id", "truth", "kmeans_8", "kmeans_10", "kmeans_16", "ward_10", "hdbscan"]
    ]
    places = TSNE(random_state=0).fit_transform(load_digits().data).round(2)
    return table.assign(tsne_1=places[:, 0], tsne_2=places[:, 1])


def with_two_truths(table: pd.DataFrame) -> pd.DataFrame:
    """Both are simulated: each redraws a tenth of the true labels at random."""
    rng, truths = np.random.default_rng(0), {}
    for name in ("simulated_a", "simulated_b"):
        truths[name] = table["truth"].mask(rng.random(len(table)) < 0.1, rng.integers(10, size=len(table)))
    runs = table[["kmeans_8", "kmeans_10", "kmeans_12", "kmeans_16", "ward_10"]]
    return table[["id"]].assign(**truths).join(runs)


def versions() -> dict[str, pd.DataFrame]:
    """The zeros are deleted, and the sixes arrive. Each version is clustered afresh."""
    digits, tables = load_digits(), {}
    for name, absent, seed in (("old", 6, 0), ("new", 0, 1)):
        rows = np.flatnonzero(digits.target != absent)
        labels = KMeans(9, n_init=1, random_state=seed).fit_predict(digits.data[rows])
        tables[name] = pd.DataFrame({"id": rows, "cluster": labels})
    return tables


def without_truth() -> pd.DataFrame:
    """The Estimate page's duplicate listings, with each rule's clusters numbered."""
    table = pd.DataFrame(listings())
    rules = zip(("matcher_a", "matcher_b", "matcher_c"), table.columns[3:], strict=True)
    return table[["id", "listing"]].assign(**{name: table[rule].factorize()[0] for name, rule in rules})


def main() -> None:
    target = load_digits().target
    rng = np.random.default_rng(0)
    others = [
        rng.choice(np.flatnonzero(target == digit), 5, replace=False) for digit in range(10) if digit != 3
    ]
    skewed = np.sort(np.concatenate([np.flatnonzero(target == 3), *others]))
    tables = {"digits": clusterings(np.arange(len(target))), "digits_skewed": clusterings(skewed)}
    tables["digits_two_truths"] = with_two_truths(tables["digits"])
    tables |= {"digits_map": with_map()} | {f"versions/{name}": table for name, table in versions().items()}
    for name, table in (tables | {"listings": without_truth()}).items():
        table.to_csv(Path(__file__).parent / f"{name}.csv", index=False)


if __name__ == "__main__":
    main()
