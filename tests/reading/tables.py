"""Sixty objects, two clusterings of them with scikit-learn's scores, and ways to save those."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from tests.reading.helpers import upload

N = 60
RNG = np.random.default_rng(0)
CLASSES = np.arange(N) // 20
WORDS = np.array(["heron", "otter", "stoat"])[CLASSES]
FINER = np.char.add(WORDS, np.where(np.arange(N) % 2, " pup", " adult"))
MINE = np.where(RNG.random(N) < 0.3, RNG.integers(3, size=N), CLASSES)
POOR = np.where(RNG.random(N) < 0.7, RNG.integers(3, size=N), CLASSES)
ARI = {"kmeans": adjusted_rand_score(CLASSES, MINE), "ward": adjusted_rand_score(CLASSES, POOR)}
NUMBERS, TEXTS = 500 + np.arange(N), np.array([f"AC{row:02d}G-1" for row in range(N)])


def csv(name="data", /, *, index=False, shuffle=False, header=True, **columns):
    frame = pd.DataFrame({title.replace("__", " "): column for title, column in columns.items()})
    frame = frame.sample(frac=1, random_state=1).reset_index(drop=True) if shuffle else frame
    return upload(frame.to_csv(index=index, header=header), f"{name}.csv")


def stacked(drop=0, **keys):
    frames = [
        pd.DataFrame({**{key: each[at] for key, each in keys.items()}, "cluster": labels})
        for at, labels in enumerate((MINE, POOR))
    ]
    return dict(pd.concat(frames).iloc[drop:].items())
