"""The registry of indices, with one module for each family. An index is one entry in one of them."""

from cvicore.indices.base import Family, Index
from cvicore.indices.built_in import INDICES
from cvicore.indices.registry import PARTITION_INDICES, ByIndex, get_index, select_indices

__all__ = ["INDICES", "PARTITION_INDICES", "ByIndex", "Family", "Index", "get_index", "select_indices"]
