"""ARI and AMI under the other models of chance: beside CluSim, and at a million objects."""

import math
from functools import partial
from importlib.util import find_spec
from itertools import product
from multiprocessing import Pool, TimeoutError
from typing import Any

import cvicore
from benchmarks.scores import labels, quickest
from cvicore.indices import ensembles

MODELS = {"same_count": "num1", "any_partition": "all1"}
PATIENCE = 5


def afresh(data: tuple[Any, Any], key: str, chance: Any) -> float:
    """Without what an earlier call has worked out."""
    ensembles._sizes_among.cache_clear()
    ensembles._sizes_of_any.cache_clear()
    return cvicore.score(*data, key, chance=chance)[key]


def by_clusim(data: tuple[Any, Any], key: str, chance: str) -> tuple[float, float]:
    from clusim import clustering, sim

    def work() -> float:
        truth, candidate = (clustering.Clustering().from_membership_list(each.tolist()) for each in data)
        return {"ARI": sim.adjrand_index, "AMI": sim.adj_mi}[key](
            candidate, truth, random_model=MODELS[chance]
        )

    return quickest(work, 0.3)


def against_clusim() -> None:
    afresh(labels(10, 2, 0), "ARI", "same_count")  # The first call imports the library.
    for key, (n, clusters), chance in product(("ARI", "AMI"), ((100, 5), (1000, 10), (1000, 100)), MODELS):
        data = labels(n, clusters, 0.4)
        ours, value = quickest(partial(afresh, data, key, chance), 0.3)
        title = f"{key}, {chance}, N = {n:,}, {clusters} labels: {1e3 * ours:.1f} ms"
        with Pool(1) as pool:
            try:
                peer, expected = pool.apply_async(by_clusim, (data, key, chance)).get(PATIENCE)
            except TimeoutError:
                print(f"{title}, CluSim stopped after {PATIENCE} s, over {PATIENCE / ours:,.0f}×")
                continue
        assert abs(value - expected) < 1e-9, (title, value, expected)
        print(f"{title}, CluSim {1e3 * peer:,.1f} ms, {peer / ours:,.1f}×")


def main() -> None:
    if find_spec("clusim"):
        against_clusim()
    else:
        print("The peer is left out: clusim is not installed.")
    for clusters, chance in product((10, 1000, 500_000), MODELS):
        data = labels(10**6, clusters, 0.4)
        found = {key: quickest(partial(afresh, data, key, chance), 0.2) for key in ("ARI", "AMI")}
        assert all(math.isfinite(value) for _, value in found.values())
        times = ", ".join(f"{key} {1e3 * seconds:.0f} ms" for key, (seconds, _) in found.items())
        print(f"N = 10⁶, {clusters:,} labels, {chance}: {times}")


if __name__ == "__main__":
    main()
