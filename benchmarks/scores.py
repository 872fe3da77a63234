"""Exact scores against scikit-learn, genieclust and clustering-mi, with the same answers checked."""

import math
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import clustering_mi
import numpy as np
from genieclust.compare_partitions import adjusted_rand_score as genieclust_ari
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import cvicore
from cvicore.indices.pair_counting import TABLE_3

PAIR_KEYS = [index.key for index in TABLE_3]


def labels(n: int, clusters: int, moved: float) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    truth = rng.integers(clusters, size=n)
    return truth, np.where(rng.random(n) < moved, rng.integers(clusters, size=n), truth)


def quickest(work: Callable[[], Any], seconds: float = 1) -> tuple[float, Any]:
    """The shortest time of the runs that fit in a second, and the answer."""
    times: list[float] = []
    while sum(times) < seconds:
        started = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - started)
    return min(times), answer


def against(
    title: str,
    data: tuple[Any, Any],
    keys: Any,
    checked: str,
    peer: Any,
    target: float,
    tolerance: float = 1e-9,
) -> None:
    ours, scores = quickest(lambda: cvicore.score(*data, keys))
    theirs, expected = quickest(lambda: peer(*data))
    assert abs(scores[checked] - expected) < tolerance, (title, scores[checked], expected)
    assert not any(map(math.isnan, scores.values())), title
    ratio = theirs / ours
    outcome = "met" if ratio >= target else "MISSED"
    print(
        f"{title:66}{1e3 * ours:8.1f} ms  peer {1e3 * theirs:8.1f} ms {ratio:7.2f}×  target {target:g}×: {outcome}"
    )


def _reduced_by_its_authors(truth: Any, candidate: Any) -> Any:
    return clustering_mi.normalized_mutual_information(candidate, truth)


def cost(data: tuple[Any, Any], keys: Any) -> tuple[float, float]:
    """Seconds, and the most MB allocated at once."""
    seconds, scores = quickest(lambda: cvicore.score(*data, keys))
    assert not any(map(math.isnan, scores.values()))
    tracemalloc.start()
    cvicore.score(*data, keys)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    for clusters, target in ((10, 20), (1000, 12)):
        for moved in (0.2, 1):
            data, title = (
                labels(10**6, clusters, moved),
                f"26 pair indices, {clusters}×{clusters}, {moved:.0%} moved",
            )
            against(f"{title}, scikit-learn", data, PAIR_KEYS, "ARI", adjusted_rand_score, target)
            against(f"{title}, genieclust", data, PAIR_KEYS, "ARI", genieclust_ari, 1)
        names = np.array([f"cluster_{i}" for i in range(clusters)])
        for kind, typed in (("object", names.astype(object)), ("fixed-width", names)):
            truth, candidate = labels(10**6, clusters, 0.2)
            title = f"26 pair indices, {clusters}×{clusters}, {kind} strings, scikit-learn"
            against(title, (typed[truth], typed[candidate]), PAIR_KEYS, "ARI", adjusted_rand_score, 20)
    against(
        "AMI, N = 10⁵, 100×100, scikit-learn",
        labels(10**5, 100, 0.2),
        "AMI",
        "AMI",
        adjusted_mutual_info_score,
        30,
    )
    for moved in (0.2, 1):
        title = f"Every index, 1000×1000, {moved:.0%} moved, scikit-learn's ARI"
        against(title, labels(10**6, 1000, moved), None, "ARI", adjusted_rand_score, 0.1)

    for n, clusters in (12, 3), (10**4, 3), (1000, 10), (10**5, 100), (10**6, 1000):
        title = f"RMI, N = {n:,}, {clusters}×{clusters}, clustering-mi"
        moved = 1 if n == 12 else 0.4  # So few could all be right, and then nothing is worked out.
        against(title, labels(n, clusters, moved), "RMI", "RMI", _reduced_by_its_authors, 1, tolerance=1e-5)

    print("\nAt ten times the size")
    for title, keys, n, clusters_at in (
        ("26 pair indices, 1000×1000", PAIR_KEYS, 10**6, lambda _: 1000),
        ("AMI, 100×100", "AMI", 10**5, lambda _: 100),
        ("Every index, 1000×1000", None, 10**6, lambda _: 1000),
        ("Every index, N/2 tiny clusters, 5% moved", None, 10**6, lambda size: size // 2),
    ):
        moved = 0.05 if "tiny" in title else 0.2
        costs = [(size, *cost(labels(size, clusters_at(size), moved), keys)) for size in (n, 10 * n)]
        print(f"{title:44}" + "".join(f"  N = {size:.0e}: {s:7.3f} s {mb:5.0f} MB" for size, s, mb in costs))


if __name__ == "__main__":
    main()
