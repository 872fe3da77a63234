"""Records of entities, matchers that make mistakes on them, and samples of resolved entities."""

from collections.abc import Iterator

import numpy as np

from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.labels import NO_LABEL, Array
from harness.estimates import Case

N = 100_000


def entities_of(sizes: Array, n: int) -> Array:
    return np.arange(len(sizes)).repeat(sizes)[:n]


def matcher(truth: Array, strays: float, merges: float, rng: np.random.Generator) -> Array:
    """A share of the records leave their entity, and a share of the clusters join that of a random record."""
    n = len(truth)
    labels = np.unique(np.where(rng.random(n) < strays, n + np.arange(n), truth), return_inverse=True)[1]
    clusters = np.arange(labels.max() + 1)
    return np.where(rng.random(len(clusters)) < merges, rng.choice(labels, len(clusters)), clusters)[labels]


def cases(n: int = N) -> Iterator[tuple[str, Case]]:
    """Each has a second candidate, which makes more mistakes of its own."""
    rng = np.random.default_rng(0)
    twos, few = entities_of(1 + (rng.random(n) < 0.1), n), entities_of(rng.geometric(0.4, n), n)
    heavy, heavier = (entities_of(rng.zipf(power, n).clip(max=n // 50), n) for power in (2.5, 2))

    def case(truth: Array, strays: float, merges: float) -> Case:
        return Case(truth, [matcher(truth, k * strays, k * merges, rng) for k in (1, 1.5)])

    yield "10% duplicated", case(twos, 0.1, 0.01)
    yield "10% duplicated, very good", case(twos, 0.005, 0.0005)
    yield "2.5 records on average", case(few, 0.1, 0.05)
    yield "heavy tail", case(heavy, 0.1, 0.05)
    yield "heavier tail", case(heavier, 0.05, 0.02)
    lumped = case(twos, 0.1, 0.01)
    for labels in lumped.labelings:
        for lump, size in enumerate((n // 500, n // 1_000, n // 2_000)):
            labels[rng.choice(n, size)] = -1 - lump
    yield "three false lumps", lumped
    halved = rng.random(heavy.max() + 1) < 0.3
    yield (
        "heavy tail, entities halved",
        Case(heavy, [2 * heavy + (halved[heavy] & (rng.random(n) < share)) for share in (0.3, 0.5)]),
    )


def resolved(case: Case, draw: str, t: int, rng: np.random.Generator) -> ResolvedEntities:
    """A sheet knows how often it drew each entity. A truth column does not."""
    truth = case.truth
    drawn = rng.choice(truth.max() + 1 if draw == "uniform" else len(truth), t, replace=False)
    found = np.zeros(truth.max() + 1, bool)
    found[drawn if draw == "uniform" else truth[drawn]] = True
    codes = np.where(found[truth], truth, NO_LABEL)
    return (
        ResolvedEntities.of_draws(drawn, codes) if draw == "sheet" else ResolvedEntities.of_truth(codes, draw)
    )
