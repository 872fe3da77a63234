"""A column's distinct values as labels: their text, which are missing, and their order."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.labels import NO_LABEL, Array, Labeling

_DECIMAL = r"(?:[0-9]+[.,][0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
# A program writes 1e5 or 52e+03. Text such as 52e71834 or 3521e102 is a hash.
_WHOLE = r"[0-9]+(?:[eE][-+][0-9]{1,3})?|[1-9][eE][0-9]{1,2}"
NUMBER = rf"^[-+−]?(?:{_DECIMAL}|{_WHOLE}|inf)$"
EXACT_FLOATS = 2**53
_MOST_READ_IN_ORDER = 10_000
_SMALL_INTEGERS = np.array([*map(str, range(256))], object)
_TO_INTEGERS, _TO_TEXT = pc.CastOptions(pa.int64()), pc.CastOptions(pa.string())


def as_strings(texts: Iterable[str | None] | pa.Array) -> pa.Array:
    try:
        return texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())
    except UnicodeEncodeError as error:
        raise InputError(
            f"{error.object[:60]!a} is not valid text, as happens when bytes are read in the wrong encoding. "
            "Read them again in the right one."
        ) from error


def as_text(values: pa.Array) -> pa.Array:
    """Values of any type as a CSV would hold them, trimmed. Null and NaN become empty."""
    kind = values.type
    if pa.types.is_floating(kind):
        text = pc.if_else(pc.is_nan(values), None, pc.add(values, pa.scalar(0, kind)).cast(pa.string()))
        text = pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.0")
    elif pa.types.is_integer(kind):
        text = pc.cast(values, options=_TO_TEXT)
        return text.fill_null("") if text.null_count else text
    elif kind in (pa.string(), pa.large_string()):
        text = values.cast(pa.string())
    else:
        text = pa.array([_spell(value) for value in values.to_pylist()], pa.string())
    text = pc.utf8_trim_whitespace(text.fill_null(""))
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    # Text from web pages and other systems can look the same as typed text without being so.
    text = pc.replace_substring_regex(pc.replace_substring(text, "\u00a0", " "), "[\u200b\ufeff]", "")
    return pa.array([unicodedata.normalize("NFC", value.strip()) for value in text.to_pylist()], pa.string())


def _spell(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def plain_integers(text: pa.Array) -> Array | None:
    """The numbers, if every text is an integer written as Python would. Most labels are, and need no patterns."""
    try:
        if len(text) > 1000:
            pc.cast(text[:1], options=_TO_INTEGERS)  # A cast that fails still reads to the end.
        integers = pc.cast(text, options=_TO_INTEGERS)
    except pa.ArrowInvalid:
        return None
    is_plain = not text.null_count and pc.cast(integers, options=_TO_TEXT).equals(text)
    return integers.to_numpy() if is_plain else None


def integers_as_text(ascending: Array) -> Array:
    """Most clusters have small numbers, which are spelled only once."""
    if len(ascending) and 0 <= ascending.item(0) <= ascending.item(-1) < len(_SMALL_INTEGERS):
        return _SMALL_INTEGERS.take(ascending)
    return np.fromiter(map(str, ascending.tolist()), object, len(ascending))


def as_numbers(text: pa.Array | Iterable[str]) -> Array:
    """The number that each text spells, with a decimal point or comma, or else NaN."""
    text = as_strings(text)
    integers = plain_integers(text)
    if integers is not None:
        return integers.astype(float)
    spelled = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None)
    spelled = pc.replace_substring(pc.replace_substring(spelled, ",", "."), "−", "-")
    return spelled.cast(pa.float64()).to_numpy(zero_copy_only=False)


def is_whole(numbers: Array) -> Array:
    return np.isfinite(numbers) & (numbers == np.floor(numbers))


def is_among(text: pa.Array | Array, wanted: tuple[str, ...]) -> Array:
    """Which texts are wanted. A wanted number matches however it is written: -1 as -1.0."""
    (words, numbers), text = _as_wanted(wanted), as_strings(text)
    found = pc.is_in(text, words).to_numpy(zero_copy_only=False)
    return found | (as_numbers(text)[:, None] == numbers).any(axis=1) if len(numbers) else found


@lru_cache(maxsize=32)
def numbers_among(texts: tuple[str, ...]) -> list[float]:
    return _as_wanted(texts)[1].tolist()


@lru_cache(maxsize=32)
def _as_wanted(options: tuple[str, ...]) -> tuple[pa.Array, Array]:
    numbers = as_numbers(options)
    return as_strings(options), numbers[~np.isnan(numbers)]


def is_noise(names: Array, noise: str | None) -> Array:
    return is_among(names, () if noise is None else (noise,))


def as_labels(text: pa.Array, missing: tuple[str, ...]) -> Labeling:
    """The label of each text, with the names in natural order."""
    absent = is_among(text, ("", *missing))
    encoded = (pc.if_else(absent, None, text) if absent.any() else text).dictionary_encode()
    names = without_zero_decimals(encoded.dictionary)
    order = _natural_order(names)
    rank = np.full(len(order) + 1, NO_LABEL, np.int32)
    rank[order] = np.arange(len(order))
    positions = encoded.indices.fill_null(NO_LABEL) if absent.any() else encoded.indices
    return Labeling(rank[positions.to_numpy()], names.to_numpy(zero_copy_only=False)[order])


def without_zero_decimals(names: pa.Array) -> pa.Array:
    """Write 1.0 as 1 in a column of whole numbers, unless two labels would then be one."""
    if plain_integers(names) is not None or np.isnan(as_numbers(names[:1])).any():
        return names
    numbers = as_numbers(names)
    if not (is_whole(numbers) & (np.abs(numbers) < EXACT_FLOATS)).all():
        return names
    decimal = pc.match_substring_regex(names, "[.,eE]")
    short = pc.if_else(decimal, pa.array(numbers.astype(np.int64)).cast(pa.string()), names)
    return short if len(short.unique()) == len(names.unique()) else names


def _natural_order(names: pa.Array) -> Array:
    """Numbers by value, then text in any case with its digits by value: c2 before c10."""
    integers = plain_integers(names)
    if integers is not None:
        return np.argsort(integers)
    numbers = as_numbers(names)
    words = pc.if_else(np.isnan(numbers), pc.utf8_lower(names), "")
    if len(names) <= _MOST_READ_IN_ORDER:
        words = pc.replace_substring_regex(words, r"(\d+)", "0" * 12 + r"\1")
        words = pc.replace_substring_regex(words, r"0*(\d{12,})", r"\1")
    else:  # Such labels are ids, for which the length does as well in a fraction of the time.
        words = pc.binary_length(words)
    keys = pa.table({"number": pa.array(numbers, from_pandas=True), "words": words, "name": names})
    return pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names]).to_numpy()
