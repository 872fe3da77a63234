"""Labelings with planted mistakes."""

import numpy as np

from cvicore.labels import Array

MISTAKES = ("split", "merge", "lose", "scatter", "unassign")


def with_mistake(truth: Array, labels: Array, kind: str, rng: np.random.Generator) -> Array:
    """Only objects and classes that are still right are harmed, so no mistake undoes an earlier one.

    The labels come back unchanged if none is left to harm in this way.
    """
    right, sizes, labels = labels == truth, np.bincount(truth), labels.copy()
    kept = np.bincount(truth[right], minlength=len(sizes))
    held = np.bincount(labels[labels >= 0], minlength=len(sizes))[: len(sizes)]
    # A class counts as sound while it and its cluster are mostly each other.
    sound = np.flatnonzero((kept > 0.6 * sizes) & (kept > 0.6 * held) & (kept > 1))
    harmable = np.flatnonzero(right & np.isin(truth, sound))
    if len(sound) < 2:
        return labels
    first, second = rng.choice(sound, 2, replace=False)
    if kind == "split":
        labels[rng.permutation(np.flatnonzero(right & (truth == first)))[::2]] = max(
            labels.max() + 1, len(sizes)
        )
    elif kind in ("merge", "lose"):
        by_size = sound[np.argsort(sizes[sound])]
        source, target = (first, second) if kind == "merge" else by_size[[0, -1]]
        labels[labels == source] = target
    else:
        moved = rng.choice(harmable, max(len(harmable) // 10, 1), replace=False)
        elsewhere = (sound.searchsorted(truth[moved]) + rng.integers(1, len(sound), len(moved))) % len(sound)
        labels[moved] = sound[elsewhere] if kind == "scatter" else -1
    return labels


def redrawn(truth: np.ndarray, share: np.ndarray | float, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(len(truth)) < share, rng.integers(5, size=len(truth)), truth)
