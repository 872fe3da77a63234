"""A scipy linkage matrix as a sweep of its cuts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cvicore.arguments import whole_numbers
from cvicore.errors import InputError
from cvicore.labelings.aligning import align
from cvicore.labelings.dataset import RunName
from cvicore.labels import encode
from cvicore.reading.limits import check_width
from cvicore.reading.names import TruthName, as_truth

_MOST_CUTS = 40


def is_linkage(value: Any) -> bool:
    """Going by its shape, and by a last merge that holds every object."""
    shaped = (
        isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.shape[1:] == (4,) and len(value)
    )
    return bool(shaped and value[-1, 3] == len(value) + 1)


def with_cuts(
    labelings: Mapping[Any, Any], truths: Sequence[str], cuts: Any
) -> tuple[dict[Any, Any], dict[str, RunName]]:
    """The mapping with columns of labels in place of each matrix, and the places of those."""
    from scipy.cluster.hierarchy import fcluster  # Slow to import, and rarely needed.

    plain = {name: value for name, value in labelings.items() if not is_linkage(value)}
    named = [
        name for name in plain if (str(name) in truths if truths else as_truth(str(name)) >= TruthName.USUAL)
    ]
    classes = [len(encode(align({name: plain[name]}, memberships=True).labelings[0]).names) for name in named]
    columns, places = dict(plain), {}
    for name in (name for name in labelings if name not in plain):
        matrix = labelings[name].astype(float)
        wanted = _usual_cuts(len(matrix) + 1, classes) if cuts is None else whole_numbers(cuts, "The cuts", 1)
        check_width(len(wanted), str(name))
        for count in np.unique(wanted):
            try:
                labels = fcluster(matrix, count, "maxclust")
            except ValueError as error:
                raise InputError(f"“{name}” is not a valid linkage matrix. {error}") from error
            # With tied heights there may be fewer than were asked for, and so the same cut twice.
            title = f"{name} {labels.max()}"
            columns[title], places[title] = labels, RunName(str(name), str(labels.max()))
    return columns, places


def _usual_cuts(objects: int, classes: list[int]) -> Any:
    """From 2 to three times the number of classes, with that number among them."""
    most = max(min(max(3 * max(classes, default=0), 20), objects - 1), 2)
    spaced = np.arange(2, most + 1) if most <= _MOST_CUTS else np.geomspace(2, most, _MOST_CUTS).round()
    return np.union1d(spaced, classes).astype(int)
