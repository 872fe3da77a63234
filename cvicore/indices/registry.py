"""Every index, by key or symbol."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from types import MappingProxyType

from cvicore.arguments import as_list
from cvicore.errors import InputError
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

OF_OVERLAPS = (
    *(index.key for index in overlapping.INDICES),
    "bcubed_precision",
    "bcubed_recall",
    "bcubed_f1",
)
OF_SHARES = tuple(index.key for index in soft.INDICES)
_FURTHER = {index.key: index for index in (*overlapping.INDICES, *soft.INDICES)}


class _ForPartitions(dict[str, Index]):
    def __missing__(self, key: str) -> Index:
        return _FURTHER[key]


INDICES: Mapping[str, Index] = MappingProxyType(
    _ForPartitions(
        (index.key, index)
        for family in (pair_counting, information, set_matching, per_object, class_balanced)
        for index in family.INDICES
    )
)
"""It lists the indices for partitions. Those for overlapping and soft clusterings can be looked up by key."""

_BY_NAME = {
    name.casefold(): index
    for index in (*INDICES.values(), *_FURTHER.values())
    for name in (index.symbol, index.key)
}
# What those who match records call them.
_BY_NAME |= {
    prefix + name: INDICES[key]
    for name, key in {"precision": "wallace_2", "recall": "wallace_1", "f1": "dice"}.items()
    for prefix in ("", "pair_")
}
# V-measure is NMI with the arithmetic mean, which is the usual one.
_BY_NAME["v_measure"] = _BY_NAME["nmi"]


def get_index(name: str, any_kind: bool = False) -> Index:
    """The index with this key or symbol, in any letter case. Unless of `any_kind`, it must be for partitions."""
    wanted = str(name).strip().casefold()
    if wanted in _BY_NAME and not (any_kind or _BY_NAME[wanted].key in INDICES):
        raise InputError(
            f"{_BY_NAME[wanted].title} can be scored against a full truth, but not here. Choose ARI or the like."
        )
    if wanted in _BY_NAME:
        return _BY_NAME[wanted]
    close = [_BY_NAME[match].key for match in get_close_matches(wanted, _BY_NAME, n=1)]
    hint = f"Did you mean {close[0]!r}? " if close else ""
    raise InputError(
        f"There is no index {name!r}. {hint}Choose from: {', '.join([*INDICES, *_FURTHER] if any_kind else INDICES)}."
    )


def select_indices(names: str | Iterable[str] | None, any_kind: bool = False) -> list[Index]:
    """The named indices, each once and in order. None means all."""
    if names is None:
        return list(INDICES.values())
    chosen = (get_index(name, any_kind) for name in as_list(names, "The list of indices"))
    return list({index.key: index for index in chosen}.values())


def check_for_overlaps(keys: Iterable[str]) -> None:
    unfit = [INDICES[key].symbol for key in keys if key not in OF_OVERLAPS]
    if unfit:
        raise InputError(
            f"An index for partitions, such as {unfit[0]}, does not apply where clusters overlap. Choose from: "
            f"{', '.join(OF_OVERLAPS)}. On partitions, omega equals ARI."
        )


def needs_sets(keys: Iterable[str]) -> bool:
    return any(key in OF_OVERLAPS and key not in INDICES for key in keys)


class ByIndex(dict):
    """A dict with index keys, in which a symbol such as "ARI" finds its key's value too."""

    def __missing__(self, name: str) -> object:
        index = _BY_NAME.get(str(name).casefold())
        if index is None or index.key not in self:
            raise KeyError(name)
        return self[index.key]
