"""The one list of cvicore's indices."""

from collections.abc import Mapping
from types import MappingProxyType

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
