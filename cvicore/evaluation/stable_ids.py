"""Ids for the clusters of a new version: that of the cluster which each continues, or one that was never used."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from cvicore.evaluation.cluster_events import Side
from cvicore.labels import NO_LABEL, Array
from cvicore.reading.stable_id_files import History

_WHOLE_NUMBER = re.compile(r"-?\d{1,30}", re.ASCII)
_AMONG_WORDS = "new-"


class StableIds(NamedTuple):
    of_clusters: Array
    next: str
    """What the next new cluster will get. It is handed on, since a deleted cluster leaves no other trace."""


def stable_ids(old: Side, new: Side, continuation_of: Array, history: History | None) -> StableIds:
    # An unassigned object may count as a cluster of its own, but it has no id to give or to get.
    sources = continuation_of[: len(new.cluster_names)]
    inherits = (sources != NO_LABEL) & (sources < len(old.cluster_names))
    ids = np.empty(len(sources), object)
    ids[inherits] = old.cluster_names[sources[inherits]]

    used = {*old.cluster_names, *(history.earlier_ids if history else ())}
    noise = {old.noise, new.noise}
    unused = (id for id in _ids_after(used - noise, history.next_ids if history else ()) if id not in noise)
    ids[~inherits] = list(islice(unused, int(np.count_nonzero(~inherits))))
    return StableIds(ids, next(unused))


def _ids_after(used: Iterable[str], next_ids: Iterable[str]) -> Iterator[str]:
    """Numbers go on from the highest. Among other labels, new-1 and so on do."""
    are_numbers = all(_WHOLE_NUMBER.fullmatch(id) for id in (*used, *next_ids))
    stem = "" if are_numbers else _AMONG_WORDS

    def numbers_in(ids: Iterable[str]) -> list[int]:
        endings = (id.removeprefix(stem) for id in ids if id.startswith(stem))
        return [int(ending) for ending in endings if _WHOLE_NUMBER.fullmatch(ending)]

    highest = max([0, *numbers_in(used)])
    first = max([highest + 1, *numbers_in(next_ids)])
    return (f"{stem}{number}" for number in count(first))
