"""The pair of columns that places the objects on a map. It has no bearing on any score."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.reading import names
from cvicore.reading.lookup import find

_AXES = (("x", "y"), ("col", "row"), ("lon", "lat"), ("longitude", "latitude"), ("0", "1"), ("1", "2"))


@lru_cache(16)  # Data sets repeat each other's names.
def _pairs_by_stem(columns: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """Columns whose names differ only in the axis, under the rest of their name."""
    by_words = {names.words(name): name for name in columns}
    pairs: dict[str, tuple[str, str]] = {}
    for across, up in _AXES:
        axis = re.compile(rf"(.*)\b{across}\b(.*)")
        for match in filter(None, map(axis.fullmatch, by_words)):
            partner = by_words.get(match[1] + up + match[2])
            if partner:
                pairs.setdefault(" ".join((match[1] + match[2]).split()), (by_words[match[0]], partner))
    return pairs


def named_coordinates(xy: Any, columns: Sequence[str]) -> tuple[str, ...]:
    """From two columns' names, or from what those have in common, such as a key of AnnData's obsm."""
    wanted = [xy] if isinstance(xy, str) else list(xy) if isinstance(xy, list | tuple) else []
    if not wanted or not all(isinstance(name, str) for name in wanted):
        return ()
    pairs = _pairs_by_stem(tuple(columns))
    for stem in (names.words(wanted[0]), names.words(f"X_{wanted[0]}")) if len(wanted) == 1 else ():
        if stem in pairs:
            return pairs[stem]
    if len(wanted) != 2:
        raise InputError(
            f"A map takes two columns of coordinates, and {quoted(wanted)} names no such pair among "
            f"{quoted(columns, 30)}.",
            "Correct {xy}.",
        )
    return tuple(find(name, columns, "xy") for name in wanted)


def counts_downwards(axis: str) -> bool:
    """Whether it is a place in an image, whose rows are counted from the top."""
    return names.IN_AN_IMAGE.within(axis)


def named_like_axes(columns: Sequence[str]) -> list[tuple[str, str]]:
    """The best for a map first. Numbers alone, as in score_1 and score_2, make no axes."""
    pairs = _pairs_by_stem(tuple(columns))
    # X_umap comes before its variants, such as X_umap_harmony and X_umap_3d.
    stems = sorted(pairs, key=lambda stem: (len(stem.removeprefix("x ")), stem))
    ranked = [pairs[stem] for words in names.EMBEDDINGS for stem in stems if words.within(stem)]
    ranked += [
        pair for pair in pairs.values() if names.without_numbers(pair[0]) != names.without_numbers(pair[1])
    ]
    return list(dict.fromkeys(ranked))
