"""Whole reports and the command's start, against what a user would write with scikit-learn and pandas."""

import compileall
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import cvicore
from cvicore.reports.sections.scores import headline_table
from cvicore.resources import DASHBOARD


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    answer = work()
    return time.perf_counter() - started, answer


def against(title: str, ours: Callable[[], Any], peer: Callable[[], Any], target: float) -> tuple[Any, Any]:
    """The quickest of the turns that fit in six seconds, and at least two, taken alternately. Returns both answers."""
    turns, end = [], time.perf_counter() + 6
    while len(turns) < 2 or (len(turns) < 7 and time.perf_counter() < end):
        turns.append((timed(ours), timed(peer)))
    (mine, answer), (theirs, expected) = (
        min(runs, key=lambda run: run[0]) for runs in zip(*turns, strict=True)
    )
    ratio = f"{theirs / mine:.1f}× as fast, target {target:g}"
    if target < 1:
        ratio = f"{mine / theirs:.2f}× as long, target {1 / target:g}"
    print(
        f"{title:66}{mine:7.3f} s  peer {theirs:7.3f} s  {ratio}: {'met' if theirs / mine >= target else 'MISSED'}"
    )
    return answer, expected


def runs(n: int, classes: int, cluster_counts: list[int]) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = {"truth": (truth := rng.integers(classes, size=n))}
    for number, clusters in enumerate(cluster_counts):
        moved = rng.random(n) < rng.uniform(0.1, 0.5)
        labels[f"run_{number}"] = np.where(moved, rng.integers(clusters, size=n), truth % clusters)
    return labels


def peer_loop(labels: dict[str, np.ndarray], *scorers: Callable[..., float]) -> list[list[float]]:
    truth, *candidates = labels.values()
    return [[scorer(truth, candidate) for scorer in scorers] for candidate in candidates]


def many_candidates() -> None:
    labels = runs(10_000, 10, [5 + number % 20 for number in range(200)])

    def peer() -> list[list[float]]:
        return peer_loop(labels, adjusted_rand_score, adjusted_mutual_info_score)

    def headline() -> cvicore.Report:
        report = cvicore.compare(labels)
        assert len(headline_table(report.evaluation).rows) == 200 and report.verdict
        return report

    report, expected = against(
        "200 candidates × 10,000 objects: verdict and headline table", headline, peer, 8
    )
    assert np.allclose(report.scores[["adjusted_rand", "adjusted_mutual_info"]], expected, rtol=0, atol=1e-9)
    against("The same, as the command's whole text", lambda: str(cvicore.compare(labels)), peer, 1)
    text, _ = against("The same, as full JSON", lambda: cvicore.compare(labels).to_json(), peer, 1)
    assert not any(None in each["chance"].values() for each in json.loads(text)["candidates"].values())


def with_donors() -> None:
    labels = runs(500_000, 100_000, [100_000] * 3)
    donors = {"donor": np.random.default_rng(1).integers(30, size=500_000)}
    report, plain = against(
        "500,000 objects in 100,000 clusters: with 30 donors, against none",
        lambda: cvicore.compare(labels | donors),
        lambda: cvicore.compare(labels),
        1 / 3,
    )
    assert report.groups and report.recommended == plain.recommended


def many_clusters() -> None:
    labels = runs(100_000, 10_000, [10_000] * 3)
    title = "100,000 objects in 10,000 clusters, 3 candidates: verdict"
    report, expected = against(
        title, lambda: cvicore.compare(labels), lambda: peer_loop(labels, adjusted_rand_score), 0.1
    )
    assert report.recommended == f"run_{np.argmax(expected)}" and f"{np.max(expected):.3f}" in report.verdict
    for form in ("to_json", "to_html"):
        against(
            f"The same, {form}",
            lambda form=form: getattr(cvicore.compare(labels), form)(),
            lambda: peer_loop(labels, adjusted_rand_score),
            1 / 30,
        )
    guess = np.random.default_rng(1).integers(10_000, size=100_000)
    with warnings.catch_warnings(action="ignore"):  # That two indices are left out.
        scores, expected = against(
            "score() of a random candidate on that truth",
            lambda: cvicore.score(labels["truth"], guess),
            lambda: adjusted_rand_score(labels["truth"], guess),
            1 / 30,
        )
    assert abs(scores["adjusted_rand"] - expected) < 1e-12


def joined_files() -> None:
    labels = pd.DataFrame(runs(10**6, 20, [20])).assign(id=[f"cell-{row:07d}" for row in range(10**6)])
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / name for name in ("truth.csv", "mine.csv")]
        labels[["id", "truth"]].to_csv(files[0], index=False)
        labels[["id", "run_0"]].sample(frac=1, random_state=0).to_csv(files[1], index=False)

        def peer() -> float:
            both = pd.read_csv(files[0]).merge(pd.read_csv(files[1]), on="id")
            return adjusted_rand_score(both["truth"], both["run_0"])

        report, expected = against(
            "Two files of 10⁶ text ids, joined: verdict", lambda: cvicore.compare(files), peer, 1
        )
    assert abs(report.candidates["mine"].score("adjusted_rand") - expected) < 1e-9


def start() -> None:
    compileall.compile_dir(Path(cvicore.__file__).parent, quiet=1)  # As installing does.
    ours, numpy = (
        [sys.executable, *arguments] for arguments in (["-m", "cvicore", "--help"], ["-c", "import numpy"])
    )
    said, _ = against(
        "cvicore --help, against importing numpy",
        lambda: subprocess.check_output(ours),
        lambda: subprocess.check_output(numpy),
        1 / 3,
    )
    assert b"compare" in said
    with tempfile.TemporaryDirectory() as folder:
        pd.read_csv(DASHBOARD / "examples/digits.csv", nrows=700).to_csv(f"{folder}/digits.csv", index=False)
        said, _ = against(
            "cvicore compare on 700 rows, against importing pandas",
            lambda: subprocess.check_output([*ours[:-1], "compare", f"{folder}/digits.csv"]),
            lambda: subprocess.check_output([sys.executable, "-c", "import pandas"]),
            1 / 1.5,
        )
    assert b"is best" in said


def tangled_scores() -> None:
    print("\nEvery index on random labels, ten objects a cluster")
    for n in (10_000, 100_000, 240_000, 1_000_000):
        truth, candidate = np.random.default_rng(0).integers(n // 10, size=(2, n))
        with warnings.catch_warnings(record=True) as skipped:
            seconds, _ = timed(lambda: cvicore.score(truth, candidate))  # noqa: B023
        print(f"  N = {n:9,}: {seconds:5.2f} s, {len(skipped)} indices skipped")


if __name__ == "__main__":
    for part in (many_candidates, many_clusters, with_donors, joined_files, start, tangled_scores):
        part()
