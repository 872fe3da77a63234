"""Whole studies against the scikit-learn loop, and how time and memory grow with the number of runs."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import cvicore
from benchmarks.reports import timed

PATTERN = "{method}_k{setting}"


def data_sets(count: int) -> dict[str, pd.DataFrame]:
    """Each has 8 methods with 15 settings, on 300 to 3,000 objects in 3 to 12 classes."""
    rng, found = np.random.default_rng(0), {}
    for number in range(count):
        n, r = int(rng.integers(300, 3000)), int(rng.integers(3, 13))
        truth = rng.choice(r, n, p=rng.dirichlet(np.full(r, 3)))
        runs = {
            f"{method}_k{k}": np.where(rng.random(n) < 0.1 + 0.04 * at, rng.integers(k, size=n), truth % k)
            for at, method in enumerate("abcdefgh")
            for k in range(2, 17)
        }
        found[f"set{number}"] = pd.DataFrame({"truth": truth, **runs})
    return found


def with_usual_names(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Only some of these say that they are clusterings, and none what its number means."""
    methods = ["kmeans", "ward", "genie", "single", "average", "complete", "birch", "gauss"]
    titles = ["truth", *(f"{method}_{k}" for method in methods for k in range(2, 17))]
    return {name: table.set_axis(titles, axis=1) for name, table in tables.items()}


def as_long(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    parts = [
        pd.DataFrame(
            {
                "dataset": title,
                "method": name[0],
                "setting": int(name[3:]),
                "id": table.index,
                "truth": table["truth"],
                "cluster": table[name],
            }
        )
        for title, table in tables.items()
        for name in table.columns[1:]
    ]
    return pd.concat(parts, ignore_index=True)


def ours(data: Any, pattern: str | None = PATTERN) -> np.ndarray:
    study = cvicore.study(data, pattern=pattern, indices=["ARI", "AMI"], index="ARI", strict=True)
    assert study.verdict
    return study.scores["value"].to_numpy()


def peer(tables: dict[str, pd.DataFrame]) -> list[float]:
    scorers = adjusted_rand_score, adjusted_mutual_info_score
    return [
        scorer(table["truth"], table[name])
        for table in tables.values()
        for name in table.columns[1:]
        for scorer in scorers
    ]


def peak(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    work()
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most / 1e6


def main() -> None:
    tables = data_sets(20)
    long, named = as_long(tables), with_usual_names(tables)
    theirs, expected = timed(lambda: peer(tables))
    print(f"scikit-learn's ARI and AMI on 2,400 runs{theirs:25.2f} s")
    for title, work in {
        "The verdict and the scores, from wide tables": lambda: ours(tables),
        "The same with names such as genie_5, and no pattern": lambda: ours(named, None),
        "The same from one long table": lambda: ours(long, None),
    }.items():
        mine, values = min((timed(work) for _ in range(5)), key=lambda run: run[0])
        np.testing.assert_allclose(values, expected, atol=1e-10)
        print(f"{title:59}{mine:6.2f} s {theirs / mine:6.1f}×")
    whole, _ = timed(lambda: cvicore.study(tables, pattern=PATTERN).to_json())
    print(f"{'Full JSON, with six indices, sweeps and bias':59}{whole:6.2f} s {theirs / whole:6.1f}×")
    for data in (data_sets(10), data_sets(100)):
        seconds, memory = timed(partial(ours, data))[0], peak(partial(ours, data))
        print(f"{120 * len(data):6,} runs{seconds:54.2f} s {memory:6.0f} MB allocated")


if __name__ == "__main__":
    main()
