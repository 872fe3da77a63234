"""Finding an index by what a user calls it."""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from cvicore.arguments import as_list
from cvicore.errors import InputError
from cvicore.indices.base import Index, KindName
from cvicore.indices.built_in import INDICES
from cvicore.indices.own import define_index

IndexName = str | Index
"""A key, a symbol, "name=formula", or an index itself."""
UNNAMED = "my_index"


def _made_for(kind: KindName) -> Mapping[str, Index]:
    return MappingProxyType({key: index for key, index in INDICES.items() if kind in index.kinds})


PARTITION_INDICES = _made_for("partitions")
COVER_INDICES = _made_for("covers")
SHARE_INDICES = _made_for("shares")


@lru_cache(maxsize=512)
def _plain(name: str) -> str:
    """So that V-measure, v_measure and "V measure" are one name."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


_OTHER_NAMES = {
    "accuracy": ["ACC", "clustering_accuracy"],
    "fowlkes_mallows": ["FMI"],
    "variation_of_information": ["VoI"],
    # V-measure equals NMI with the arithmetic mean, which is the usual one.
    "normalized_mutual_info": ["v_measure", "v_measure_score", "normalized_mutual_information"],
    # What those who match records call them.
    "wallace_2": ["precision", "pair_precision"],
    "wallace_1": ["recall", "pair_recall"],
    "dice": ["f1", "pair_f1"],
    "jaccard": ["pair_jaccard_score"],
}
_BY_NAME = {
    _plain(name): index
    for key, index in INDICES.items()
    for name in (index.name, index.symbol, key, f"{key}_score", *_OTHER_NAMES.get(key, ()))
}


def keys_by_name(indices: Mapping[str, Index]) -> dict[str, str]:
    """Under all that each may be called."""
    keys = {name: index.key for name, index in _BY_NAME.items()}
    return keys | {name: key for key, index in indices.items() for name in (key, index.symbol)}


def get_index(name: IndexName, any_kind: bool = False) -> Index:
    """By key or symbol, in any letter case, or from a formula. Unless of `any_kind`, it must be for partitions."""
    index = name if isinstance(name, Index) else _named(name, any_kind)
    if not any_kind and "partitions" not in index.kinds:
        raise InputError(
            f"{index.title} can be scored against a full truth, but not here. Choose ARI or the like."
        )
    return index


def _named(name: str, any_kind: bool) -> Index:
    if callable(name):
        raise InputError('A function becomes an index through cvicore.define_index("name", labels=function).')
    text = str(name).strip()
    if is_formula(text):
        own_name, _, formula = text.partition("=") if "=" in text else (UNNAMED, "", text)
        return define_index(own_name.strip(), pairs=formula.strip())
    if _plain(text) in _BY_NAME:
        return _BY_NAME[_plain(text)]
    close = [known for known in _BY_NAME if _is_misspelling(_plain(text), known)]
    hint = f"Did you mean {close[0]!r}? " if close else "For your own, give its formula or its object. "
    raise InputError(
        f"There is no index {name!r}. {hint}Choose from: {', '.join(INDICES if any_kind else PARTITION_INDICES)}."
    )


def _is_misspelling(name: str, known: str) -> bool:
    """Only within long words. One letter more or less in a short one, as in g_measure or ANMI, is another index."""
    words, known_words = name.split("_"), known.split("_")
    if len(words) != len(known_words):
        return False
    for word, known_word in zip(words, known_words, strict=True):
        is_alike = (
            abs(len(word) - len(known_word)) < 2 and SequenceMatcher(None, word, known_word).ratio() > 0.8
        )
        if word != known_word and not (is_alike and len(known_word) > 5 and word[0] == known_word[0]):
            return False
    return True


def named_index(name: str, own: Iterable[Index]) -> Index:
    """One of the user's `own`, or else any other."""
    for index in own:
        if name in (index.key, index.symbol):
            return index
    return get_index(name, any_kind=True)


def is_formula(text: str) -> bool:
    return bool(re.search(r"[=(+*/^]|\bk[01][01]\b", text))


def as_text(index: Index) -> str:
    """What a link calls a built-in index or a formula."""
    return f"{index.key}={index.definition}" if index.definition else index.key


def split_names(text: str) -> list[str]:
    """At the commas outside brackets, since a formula may hold min(k10, k01)."""
    names, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth <= 0:
            names.append("")
        else:
            names[-1] += character
    return [name.strip() for name in names if name.strip()]


def select_indices(names: IndexName | Iterable[IndexName] | None, any_kind: bool = False) -> list[Index]:
    """The named indices, each once and in order. None means all those for partitions."""
    if names is None:
        return list(PARTITION_INDICES.values())
    chosen: dict[str, Index] = {}
    for name in as_list(names, "The list of indices"):
        index = get_index(name, any_kind)
        if chosen.setdefault(index.key, index) != index:
            raise InputError(f"Two different indices are called “{index.key}”. Rename one.")
    return list(chosen.values())


def check_for_covers(indices: Iterable[Index]) -> None:
    for index in indices:
        if "covers" not in index.kinds:
            raise InputError(
                f"An index for partitions, such as {index.symbol}, does not apply where clusters overlap. Choose "
                f"from: {', '.join(COVER_INDICES)}. On partitions, omega equals ARI."
            )


class ByIndex(dict):
    """A dict with index keys, in which a symbol such as "ARI" finds its key's value too."""

    def _key_for(self, name: object) -> object:
        if super().__contains__(name):
            return name
        index = name if isinstance(name, Index) else _BY_NAME.get(_plain(str(name)))
        return index.key if index else name

    def __missing__(self, name: object) -> Any:
        if name not in self:
            raise KeyError(name)
        return self[self._key_for(name)]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._key_for(name))

    def get(self, name: object, default: Any = None) -> Any:
        return super().get(self._key_for(name), default)

    def copy(self) -> "ByIndex":
        return ByIndex(self)

    def __or__(self, other: Any) -> "ByIndex":
        return ByIndex({**self, **other}) if isinstance(other, dict) else NotImplemented
