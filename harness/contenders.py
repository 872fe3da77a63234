"""Contests whose best entrant is known, and how often the contenders hold it."""

import warnings
from collections.abc import Callable
from itertools import product

import numpy as np

import cvicore

Trial = Callable[[np.random.Generator], list[str]]
# The best must not win ties by its place, and its rivals are all but as good, which is the hardest case.
_EDGE = 0.002


def _truth(rng: np.random.Generator, n: int, skewed: bool) -> np.ndarray:
    shares = 1 / np.arange(1, 7) ** (1.8 * skewed)
    return rng.choice(6, n, p=shares / shares.sum())


def _noisy(rng: np.random.Generator, truth: np.ndarray, moved: float) -> np.ndarray:
    return np.where(rng.random(len(truth)) < moved, rng.integers(6, size=len(truth)), truth)


def _names(count: int) -> dict[str, float]:
    return {**{f"rival{'x' * at}": _EDGE for at in range(count - 1)}, "best": 0}


def comparison(n: int, count: int, skewed: bool, moved: float, index: str | None = None) -> Trial:
    def trial(rng: np.random.Generator) -> list[str]:
        truth = _truth(rng, n, skewed)
        labels = {name: _noisy(rng, truth, moved + edge) for name, edge in _names(count).items()}
        return cvicore.compare({"truth": truth, **labels}, candidates=list(labels), index=index).contenders

    return trial


def seeds(runs: int, count: int, scatter: float) -> Trial:
    """Each run moves its own share of the labels, and the best setting is the least steady."""

    def trial(rng: np.random.Generator) -> list[str]:
        truth = _truth(rng, 1000, False)
        labels = {
            f"km_{-at}_s{run}": _noisy(
                rng, truth, 0.3 + 0.01 * bool(at) + rng.normal() * scatter / (1 + bool(at))
            )
            for at, run in product(range(count), range(runs))
        }
        found = cvicore.study({"truth": truth, **labels}, pattern="{method}_{setting}_s{run}")
        return [name.replace("km 0", "best") for name in found.contenders]

    return trial


def across(datasets: int, count: int) -> Trial:
    def trial(rng: np.random.Generator) -> list[str]:
        tables = {}
        for number in range(datasets):
            truth, level = _truth(rng, 100, False), rng.uniform(0.1, 0.5)
            labels = {name: _noisy(rng, truth, level + edge) for name, edge in _names(count).items()}
            tables[str(number)] = {"truth": truth, **labels}
        return cvicore.study(tables, candidates=list(_names(count)), pattern="{method}").contenders

    return trial


def coverage(trial: Trial, samples: int) -> float:
    rng = np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return float(np.mean(["best" in trial(rng) for _ in range(samples)]))
