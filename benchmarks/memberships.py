"""Omega against cdlib and CluSim, which you must install, and how overlapping and soft indices grow."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

import cvicore
from benchmarks.reports import timed
from benchmarks.studies import peak

COMMUNITIES = 20


def cover(n: int, rng: np.random.Generator, count: int = COMMUNITIES) -> np.ndarray:
    """A fifth of the objects are in two communities."""
    matrix, first = np.zeros((n, count), bool), rng.integers(count, size=n)
    matrix[np.arange(n), first] = True
    twice = np.flatnonzero(rng.random(n) < 0.2)
    matrix[twice, (first[twice] + rng.integers(1, count, size=len(twice))) % count] = True
    return matrix


def noisy(truth: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    return np.where((rng.random(len(truth)) < share)[:, None], cover(len(truth), rng, truth.shape[1]), truth)


def as_sets(matrix: np.ndarray) -> list[set[int]]:
    return [set(np.flatnonzero(column).tolist()) for column in matrix.T]


def by_cdlib(truth: list[set[int]], found: list[set[int]]) -> float:
    from cdlib import NodeClustering, evaluation

    return evaluation.omega(
        *(NodeClustering([*map(list, side)], None, overlap=True) for side in (truth, found))
    ).score


def by_clusim(truth: list[set[int]], found: list[set[int]]) -> float:
    from clusim import clustering, sim

    return sim.omega_index(
        *(clustering.Clustering(clu2elm_dict=dict(enumerate(side))) for side in (truth, found))
    )


def inputs(n: int) -> dict[str, tuple[Any, Any, str]]:
    rng = np.random.default_rng(0)
    truth, classes = cover(n, rng), rng.integers(10, size=n)
    sides = [as_sets(truth), as_sets(noisy(truth, 0.2, rng))]
    wide = [[*side, *({*range(5), 5 + extra} for extra in range(100))] for side in sides]
    shares = (rng.dirichlet(np.ones(10), n) + np.eye(10)[classes]) / 2
    return {
        "Omega": (sides[0], sides[1], "omega"),
        "Omega, five objects in 100 more": (wide[0], wide[1], "omega"),
        "Soft ARI": (classes, shares, "soft_adjusted_rand"),
        "Brier": (classes, shares, "pair_brier"),
    }


def against_peers() -> None:
    truth, found, key = inputs(10_000)["Omega"]
    ours, value = min(timed(lambda: cvicore.score(truth, found, key)[key]) for _ in range(5))
    for package, peer in (("cdlib", by_cdlib), ("clusim", by_clusim)):
        if not find_spec(package):
            print(f"{package} is left out: it is not installed.")
            continue
        theirs, expected = timed(partial(peer, truth, found))
        assert abs(value - expected) < 1e-9, (value, expected)
        print(
            f"Omega at 10,000: {1e3 * ours:.0f} ms, {package} {theirs:.1f} s, {theirs / ours:,.0f}×; target 10×"
        )


def growth() -> None:
    measured: dict[str, list[tuple[float, float]]] = {}
    for n in (10**4, 10**5, 10**6):
        for title, arguments in inputs(n).items():
            work = partial(cvicore.score, *arguments)
            measured.setdefault(title, []).append((min(timed(work)[0] for _ in range(3)), peak(work)))
    for title, figures in measured.items():
        time, memory = (np.array(figures[1:]) / figures[:-1]).max(axis=0)
        print(
            f"{title:32} at 10⁶: {figures[-1][0]:.2f} s, {figures[-1][1]:.0f} MB. Ten times the objects: at most "
            f"{time:.1f}× the time and {memory:.1f}× the memory; target 12×"
        )
    values = np.random.default_rng(0).random(10**6)
    sorts = np.array([min(timed(partial(np.sort, values[: 10**k]))[0] for _ in range(9)) for k in (4, 5, 6)])
    print(f"numpy's sort, on which soft ARI rests: at most {max(sorts[1:] / sorts[:-1]):.1f}× the time")


def by_all_pairs(truth: np.ndarray, found: np.ndarray) -> float:
    """Omega from the product of each membership matrix with itself."""
    pairs = np.tri(len(truth), k=-1, dtype=bool)
    u, v = ((side @ side.T).astype(np.int8)[pairs] for side in (truth.astype("f"), found.astype("f")))
    chance = np.bincount(u, minlength=128) @ np.bincount(v, minlength=128) / len(u) ** 2
    return (np.mean(u == v) - chance) / (1 - chance)


def many_memberships(n: int = 10_000) -> None:
    def processor_time(work: Callable[[], Any]) -> tuple[float, Any]:
        """In processor time, since runs of seconds feel whatever else the machine does."""
        start = process_time()
        result = work()
        return process_time() - start, result

    def report(frame: pd.DataFrame) -> str:
        return str(cvicore.compare(frame, truth="truth", overlapping=True))

    rng = np.random.default_rng(0)
    for count in (50, 200, 1000):
        reports = {}
        for each in (2, 20):
            truth, redrawn = (rng.random((n, count)).argsort() < each for _ in range(2))
            found = np.where(rng.random((n, 1)) < 0.2, redrawn, truth)
            frame = pd.DataFrame({"truth": as_sets(truth.T), "found": as_sets(found.T)}).map(sorted)
            reports[each] = min(processor_time(partial(report, frame))[0] for _ in range(2))
        work = partial(cvicore.score, as_sets(truth), as_sets(found), "omega")
        ours, scores = processor_time(work)
        theirs, expected = processor_time(partial(by_all_pairs, truth, found))
        assert abs(scores["omega"] - expected) < 1e-12, (scores, expected)
        print(
            f"20 of {count:,} communities: Omega {ours:.1f} s, {peak(work):.0f} MB, {theirs / ours:.1f}× as fast as "
            f"all pairs in numpy. The report {reports[20]:.1f} s, {reports[20] / reports[2]:.1f}× the time with 2"
        )


if __name__ == "__main__":
    growth()
    many_memberships()
    against_peers()
