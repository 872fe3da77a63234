"""Write the examples of a study: `python examples/make_study.py`. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

FOLDER = Path(__file__).parent
# How many images of each digit a task has. No image is in two tasks.
TASKS = {
    "digits_1_7": {1: 50, 7: 50},
    "digits_3_5_8": {3: 40, 5: 40, 8: 40},
    "digits_4_7_9": {4: 40, 7: 40, 9: 40},
    "digits_0_to_4": {0: 25, 1: 25, 2: 25, 3: 25, 4: 25},
    "digits_5_to_9": {5: 25, 6: 25, 7: 25, 8: 25, 9: 25},
    "digits_even": {0: 25, 2: 25, 4: 25, 6: 25, 8: 25},
    "digits_mostly_2": {2: 110, 1: 12, 8: 12},
    "digits_mostly_6": {6: 110, 0: 10, 4: 10, 5: 10},
    "digits_mostly_9": {9: 100, 3: 15, 5: 15},
}


def data_sets() -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The rows, features and classes of each."""
    found = {}
    for name, load in {"iris": load_iris, "wine": load_wine, "breast_cancer": load_breast_cancer}.items():
        data = load()
        found[name] = np.arange(len(data.target)), scale(data.data), data.target_names[data.target]
    digits, rng = load_digits(), np.random.default_rng(0)
    unused = {digit: iter(rng.permutation(np.flatnonzero(digits.target == digit))) for digit in range(10)}
    for name, task in TASKS.items():
        rows = np.sort([next(unused[digit]) for digit, count in task.items() for _ in range(count)])
        found[name] = rows, PCA(10, svd_solver="full").fit_transform(digits.data[rows]), digits.target[rows]
    return found


def benchmark(features: np.ndarray) -> dict[str, np.ndarray]:
    models = {}
    for k in range(2, 9):
        for seed in range(3):
            models[f"kmeans_k{k}_s{seed}"] = KMeans(k, n_init=1, random_state=seed)
            models[f"gmm_k{k}_s{seed}"] = GaussianMixture(k, random_state=seed)
        for linkage in ("ward", "average", "single"):
            models[f"{linkage}_k{k}"] = AgglomerativeClustering(k, linkage=linkage)
    return {name: model.fit_predict(features) for name, model in models.items()}


def main() -> None:
    (FOLDER / "benchmark").mkdir(exist_ok=True)
    for name, (rows, features, classes) in data_sets().items():
        table = pd.DataFrame({"id": rows, "truth": classes, **benchmark(features)})
        table.to_csv(FOLDER / "benchmark" / f"{name}.csv", index=False)
    digits = load_digits()
    runs = {
        f"kmeans_k{k}_s{seed}": KMeans(k, n_init=1, random_state=seed).fit_predict(digits.data)
        for k in (4, 6, 8, 10, 12, 14, 16, 20)
        for seed in range(5)
    }
    table = pd.DataFrame({"id": range(len(digits.target)), "truth": digits.target, **runs})
    table.to_csv(FOLDER / "digits_seeds.csv", index=False)


if __name__ == "__main__":
    main()
