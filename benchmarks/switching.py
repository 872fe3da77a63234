"""What someone who comes from scikit-learn or scikit-image does, timed beside those, with the same answers checked."""

import math
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from genieclust.compare_partitions import adjusted_rand_score as genieclust_ari
from scipy.spatial import KDTree
from skimage.metrics import adapted_rand_error, variation_of_information
from sklearn.metrics import adjusted_rand_score as sklearn_ari

import cvicore
from benchmarks.scores import labels, quickest
from cvicore.metrics import adjusted_rand_score


def against(title: str, ours: Callable[[], Any], peer: Callable[[], Any], target: float) -> None:
    ours()  # It may have modules to load.
    (our_time, answer), (peer_time, expected) = quickest(ours), quickest(peer)
    np.testing.assert_allclose(answer, expected, atol=1e-9)
    ratio = peer_time / our_time
    outcome = "met" if ratio >= target else "MISSED"
    print(f"{title:60}{1e3 * our_time:9.3f} ms {ratio:6.2f}×  target {target:g}×: {outcome}")


def segments(shape: tuple[int, ...], count: int, shift: float) -> np.ndarray:
    """The regions around random points, which `shift` moves. Each row is the same as three of its neighbours."""
    rng = np.random.default_rng(0)
    centres = rng.random((count, len(shape))) * shape
    centres += rng.normal(0, 1, centres.shape) * shift
    axes = [np.arange(0, size, 2) for size in shape[:-1]] + [np.arange(shape[-1])]
    image = 1 + KDTree(centres).query(np.stack(np.meshgrid(*axes, indexing="ij"), -1), workers=-1)[1]
    for axis in range(len(shape) - 1):
        image = image.repeat(2, axis)
    return image


def many_images() -> None:
    truths, candidates = (each.reshape(500, 128, 128) for each in labels(500 * 128 * 128, 8, 0.2))
    against(
        "ARI of 500 images of 128 × 128, scikit-learn",
        lambda: cvicore.score_each(truths, candidates, "ARI")["adjusted_rand"],
        lambda: [sklearn_ari(a.ravel(), b.ravel()) for a, b in zip(truths, candidates, strict=True)],
        30,
    )


def a_volume() -> None:
    truth, candidate = (segments((256, 256, 256), 2000, shift) for shift in (0, 2))
    keys = ["adapted_rand_error", "vi_split", "vi_merge"]
    against(
        "Adapted Rand error and VI on 256³, scikit-image",
        lambda: list(cvicore.score(truth, candidate, keys, ignore=0).values()),
        lambda: [
            adapted_rand_error(truth, candidate)[0],
            *variation_of_information(truth, candidate) * math.log(2),
        ],
        12,
    )


def in_batches(truth: np.ndarray, candidate: np.ndarray) -> cvicore.Counts:
    counts = cvicore.Counts()
    for start in range(0, len(truth), 10_000):
        counts.update(truth[start : start + 10_000], candidate[start : start + 10_000])
    return counts


def ari_in_batches(truth: np.ndarray, candidate: np.ndarray) -> float:
    return in_batches(truth, candidate).score("ARI")["ARI"]


def batches() -> None:
    for clusters in (10, 1000):
        data, peaks = labels(10**7, clusters, 0.2), []
        title = f"10⁷ labels of {clusters} clusters in batches, our single call"
        against(title, partial(ari_in_batches, *data), partial(adjusted_rand_score, *data), 0.5)
        for count in (10**6, 10**7):
            tracemalloc.start()
            in_batches(data[0][:count], data[1][:count])
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        print(f"    memory while counting 10⁶ and 10⁷ labels: {peaks[0]:.1f} and {peaks[1]:.1f} MB")


def as_a_process(module: str) -> float:
    code = f"from {module}.metrics import adjusted_rand_score as ari; print(ari([0, 0, 1, 1], [0, 0, 1, 2]))"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def main() -> None:
    few = labels(256, 10, 0.2)
    against(
        "ARI of 256 labels, scikit-learn", partial(adjusted_rand_score, *few), partial(sklearn_ari, *few), 20
    )
    against(
        "The same through score", lambda: cvicore.score(*few, "ARI")["ARI"], partial(sklearn_ari, *few), 20
    )
    many_images()
    a_volume()
    batches()
    for clusters in (10, 1000):
        many = labels(10**6, clusters, 0.2)
        title = f"ARI of 10⁶ labels, {clusters} clusters, genieclust"
        against(title, partial(adjusted_rand_score, *many), partial(genieclust_ari, *many), 2.5)
    title = "Importing and one call, scikit-learn"
    against(title, partial(as_a_process, "cvicore"), partial(as_a_process, "sklearn"), 3)


if __name__ == "__main__":
    main()
