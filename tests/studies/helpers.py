"""Small studies whose scores scikit-learn can work out."""

from itertools import product

import numpy as np
import pandas as pd
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

from cvicore.cli import main

PATTERN = "{method}_k{setting}_s{run}"
NOISE = {"good": 0.1, "fair": 0.35, "poor": 0.6}


def noisy(rng, labels, share, clusters):
    return np.where(
        rng.random(len(labels)) < share, rng.integers(clusters, size=len(labels)), labels % clusters
    )


def wide(seed=0, n=120, noise=NOISE, settings=(2, 4, 10), runs=(0, 1)):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.arange(n) % 4)
    columns = {
        f"{method}_k{k}_s{run}": noisy(rng, truth, share, k)
        for (method, share), k, run in product(noise.items(), settings, runs)
    }
    return pd.DataFrame({"id": [f"cell{at}" for at in range(n)], "truth": truth, **columns})


def data_sets(count=3, **options):
    return {f"set{number}": wide(number, 80 + 10 * number, **options) for number in range(count)}


def long(tables):
    melted = pd.concat(
        table.melt(["id", "truth"], var_name="name", value_name="cluster").assign(dataset=title)
        for title, table in tables.items()
    ).reset_index(drop=True)
    places = melted.pop("name").str.extract(r"(?P<method>.+)_k(?P<setting>\d+)_s(?P<run>\d+)")
    return pd.concat([places, melted], axis=1)


def expected(tables, scorer=adjusted_rand_score, truth="truth"):
    """By data set, method, setting and run."""
    return {
        (title, method, setting[1:], run[1:]): scorer(table[truth], table[name])
        for title, table in tables.items()
        for name in table.filter(regex=r"_s\d")
        for method, setting, run in [name.split("_")]
    }


def found(study, key="adjusted_rand", truth=None):
    scores = study.scores
    scores = scores[(scores["index"] == key) & (truth is None or scores["truth"] == truth)]
    return scores.set_index(["dataset", "method", "setting", "run"])["value"].to_dict()


def saved(tables, folder):
    folder.mkdir(exist_ok=True)
    for title, table in tables.items():
        table.to_csv(folder / f"{title}.csv", index=False)
    return folder


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"COLUMNS": "100"})
