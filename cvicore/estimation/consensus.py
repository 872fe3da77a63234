"""How much many clusterings agree with each other, from one shared sample of objects."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cvicore.arguments import Seed, whole_number
from cvicore.errors import InputError
from cvicore.estimation.from_points import LabelledPoints, SampleTable
from cvicore.estimation.results import messages_of, warn_of_notes
from cvicore.estimation.sampling import draw_points
from cvicore.evaluation.ranking import best
from cvicore.labelings.partitions import aligned_candidates, sampled
from cvicore.messages import texts


@dataclass(frozen=True, eq=False)
class Consensus:
    """Each clustering (column) scored against each other (row), with 95% intervals."""

    similarity: pd.DataFrame
    low: pd.DataFrame
    high: pd.DataFrame
    central: Any
    """The name or number of the clustering with the best mean score against the others."""
    notes: tuple[str, ...]


def estimate_consensus(candidates: Any, t: int = 2_000, index: str = "ARI", *, rng: Seed = None) -> Consensus:
    """Estimate how alike many clusterings are, in time that does not grow with the number of objects.

    Parameters
    ----------
    candidates : list, dict or DataFrame
        Two or more labelings of the same objects.
    t : int
        How many objects to look at. With no more than t objects the result is exact.
    index : str
        A pair-counting or information index.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Consensus
        The DataFrames ``similarity``, ``low`` and ``high``, and the most ``central`` clustering.

    Examples
    --------
    >>> import cvicore, numpy as np
    >>> runs = {k: np.arange(100_000) % k for k in (2, 4, 8)}
    >>> cvicore.estimate_consensus(runs, rng=0).central
    4
    """
    (chosen,), aligned = LabelledPoints.estimable([index]), aligned_candidates(candidates, by_position=False)
    names, labelings = list(aligned.given), aligned.labelings
    if len(names) < 2:
        raise InputError(
            "A consensus takes at least two clusterings. Give a list, dict or DataFrame of them."
        )
    n = len(labelings[0])
    rows = draw_points(n, min(whole_number(t, "The number of points t", at_least=2), n), rng)
    split = [sampled(labels, rows) for labels in labelings]
    estimates = {
        (i, j): SampleTable(truth, candidate, n).estimate(chosen)
        for i, truth in enumerate(split)
        for j, candidate in enumerate(split)
    }
    value, low, high = np.transpose([(e.value, e.low, e.high) for e in estimates.values()]).reshape(
        3, len(names), len(names)
    )
    others = np.ma.masked_invalid(np.where(np.eye(len(names), dtype=bool), np.nan, value))
    if not others.count():
        raise InputError(
            f"{chosen.name} is undefined on these {len(rows):,} objects. Raise t, or choose another index."
        )
    warn_of_notes(estimates)
    return Consensus(
        pd.DataFrame(value, names, names),
        pd.DataFrame(low, names, names),
        pd.DataFrame(high, names, names),
        best(dict(zip(names, chosen.sign * others.mean(axis=0).filled(np.nan), strict=True)))[0],
        tuple(texts(messages_of(estimates.values()))),
    )
