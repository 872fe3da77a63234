"""The one list of cvicore's indices."""

import copyreg
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from cvicore.indices import (
    class_balanced,
    information,
    overlapping,
    pair_counting,
    per_object,
    set_matching,
    soft,
)
from cvicore.indices.base import Index

_FAMILIES = (pair_counting, information, set_matching, overlapping, per_object, class_balanced, soft)
INDICES: Mapping[str, Index] = MappingProxyType(
    {index.key: index for family in _FAMILIES for index in family.INDICES}
)


def _built_in(key: str) -> Index:
    return INDICES[key]


def _for_pickling(index: Index) -> Any:
    """A built-in index goes by its key, since its formula may be a lambda."""
    return (_built_in, (index.key,)) if INDICES.get(index.key) is index else index.__reduce_ex__(2)


copyreg.pickle(Index, _for_pickling)
