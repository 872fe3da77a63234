"""A change among a million ids in 500,000 clusters, against pandas' merge and scikit-learn's ARI."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import cvicore
from benchmarks.reports import timed

OBJECTS, CLUSTERS, TARGET = 10**6, 500_000, 2


def versions(as_text: bool) -> list[pd.DataFrame]:
    """3% of the records move, 2% are removed and 2% added. The new version has other labels and another order."""
    rng = np.random.default_rng(0)
    old = np.append(np.arange(CLUSTERS), rng.integers(CLUSTERS, size=OBJECTS * 102 // 100 - CLUSTERS))
    old = rng.permutation(old)
    moved = np.where(rng.random(len(old)) < 0.03, rng.integers(CLUSTERS, size=len(old)), old)
    ids = pd.Series(rng.permutation(len(old)))
    ids = "r" + ids.astype(str) if as_text else ids
    new = pd.DataFrame({"id": ids, "cluster": rng.permutation(CLUSTERS)[moved]})[-OBJECTS:]
    return [pd.DataFrame({"id": ids, "cluster": old})[:OBJECTS], new.sample(frac=1, random_state=0)]


def ours(old: Any, new: Any) -> float:
    change = cvicore.diff(old, new, strict=True)
    assert change.verdict
    return change.scores["ARI"]


def peer(old: Any, new: Any) -> float:
    old, new = (pd.read_csv(table) if isinstance(table, Path) else table for table in (old, new))
    both = old.merge(new, on="id")
    return adjusted_rand_score(both["cluster_x"], both["cluster_y"])


def main() -> None:
    for ids in ("numbers", "text"):
        frames = versions(ids == "text")
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder) / f"{name}.csv" for name in ("old", "new")]
            for frame, file in zip(frames, files, strict=True):
                frame.to_csv(file, index=False)
            series = [frame.set_index("id")["cluster"] for frame in frames]
            for title, given, tables in (
                ("Series", series, frames),
                ("frames", frames, frames),
                ("CSV", files, files),
            ):
                mine, value = min(timed(partial(ours, *given)) for _ in range(2))
                theirs, expected = min(timed(partial(peer, *tables)) for _ in range(2))
                assert abs(value - expected) < 1e-12
                outcome = "met" if mine <= TARGET * theirs else "MISSED"
                print(
                    f"{title:7}ids as {ids:8}{mine:5.2f} s, peer {theirs:4.2f} s, {mine / theirs:4.1f}×: {outcome}"
                )


if __name__ == "__main__":
    main()
