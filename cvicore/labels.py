"""Labels of any type, as small integer codes.

pandas and Arrow are imported where they are used, so that `cvicore.metrics` starts quickly without them.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvicore.errors import InputError, TooLargeError

Array = NDArray[Any]

NO_LABEL = -1
NOISE = ""
"""The name of a candidate's noise label, which comes last. No other label is empty."""
BETWEEN = ";\u2009"
"""Between the clusters of an object that is in several. No user's label holds it, because of the thin space."""
BLOCK = 1 << 16
_FIRST_FEW = 256
MAX_OBJECTS = 4_000_000_000
COLLECTIONS = (list, set, dict, np.ndarray)
"""What a cell holds when an object has several labels, or a vector."""


@dataclass(frozen=True, eq=False)
class Labeling:
    """One label for each object: `names[codes[i]]`, or none where the code is NO_LABEL."""

    codes: Array
    names: Array
    is_complete: bool = False
    """Whether every object is known to have a label."""

    @property
    def blanks(self) -> int:
        return 0 if self.is_complete else int(np.count_nonzero(self.codes == NO_LABEL))

    @property
    def has_noise(self) -> bool:
        return len(self.names) > 0 and self.names[-1] == NOISE

    def codes_in(self, other: "Labeling") -> Array:
        """The codes that these labels have in the other, or NO_LABEL where it lacks them."""
        import pandas as pd

        if self.names is other.names:
            return self.codes
        places = pd.Index(other.names, object).get_indexer(pd.Index(self.names, object))
        return np.append(places, NO_LABEL)[self.codes]

    def as_written(self, noise: str | None) -> "Labeling":
        """With the noise label as the user gave it."""
        return (
            Labeling(self.codes, np.append(self.names[:-1], np.array([noise], object)))
            if self.has_noise
            else self
        )


def as_text_column(labeling: Labeling) -> Any:
    """For a data frame, in pandas' usual type for text, and missing where there is no label."""
    import pyarrow as pa
    import pyarrow.compute as pc

    names = pc.replace_substring(pa.array(labeling.names.astype(object), pa.string()), BETWEEN, ";")
    return names.take(pa.array(labeling.codes, mask=labeling.codes == NO_LABEL)).to_pandas().array


def blocks(length: int, size: int = BLOCK) -> list[slice]:
    """Pieces of a long array small enough that their temporaries never leave the cache."""
    return [slice(start, start + size) for start in range(0, length, size)]


def as_column(labels: Any, role: str) -> Any:
    """One-dimensional labels as a numpy or pandas array, with no value converted to another type."""
    import pandas as pd

    if isinstance(labels, pd.Series | pd.Index):
        return labels.to_numpy() if isinstance(labels.dtype, np.dtype) else labels.array
    if isinstance(labels, pd.api.extensions.ExtensionArray):
        return labels
    if isinstance(labels, np.ma.MaskedArray):
        labels = np.where(np.ma.getmaskarray(labels), np.array(None), labels.data.astype(object))
    if len(shape := getattr(labels, "shape", ())) > 1 and shape[1:] != (1,):
        raise InputError(f"The {role} has shape {shape}. Give one label for each object.")
    if hasattr(labels, "__array__") and (column := np.asarray(labels)).ndim:
        return column.reshape(len(column))
    if isinstance(labels, str | bytes | Mapping | Set) or not np.iterable(labels):
        raise InputError(
            f"The {role} is of type {type(labels).__name__}. "
            "Give a list, array or Series with one label for each object."
        )
    if isinstance(labels, range) and labels[MAX_OBJECTS:]:
        raise TooLargeError(f"The {role} has more than the limit of {MAX_OBJECTS:,} labels.")
    # np.asarray would turn [1, "1"] into two equal strings, and tuples into a second axis.
    return np.fromiter(labels, dtype=object)


def not_labels(role: str) -> InputError:
    return InputError(
        f"The {role} holds collections that cannot be labels. For overlapping clusters, give every object a list or a "
        "set of labels."
    )


def encode(labels: Any, role: str = "labeling") -> Labeling:
    """Number the distinct labels. None and NaN get NO_LABEL."""
    import pandas as pd

    column = as_column(labels, role)
    if isinstance(column, np.ndarray):
        if column.dtype.kind in "US" and column.size and column.itemsize:
            return _encode_fixed_width(column)
        if column.dtype.kind in "TV" or not column.dtype.isnative:
            column = column.astype(object)
    try:
        if isinstance(column, np.ndarray) and column.dtype == object:
            # Before pandas 3.1, texts alone are hashed as C strings, which end at a NUL or a lone surrogate.
            codes, names = pd.factorize(np.append(column, np.array(None)))
            return Labeling(codes[:-1], names)
        codes, names = pd.factorize(column)
    except TypeError as error:
        raise not_labels(role) from error
    return Labeling(codes, np.asarray(names))


def only_used(labeling: Labeling) -> Labeling:
    """The same labels without the names that no object has."""
    used = np.zeros(len(labeling.names) + 1, bool)
    for start, end in pairwise([0, *range(_FIRST_FEW, len(labeling.codes), BLOCK), None]):
        used[labeling.codes[start:end].astype(np.intp, copy=False)] = True
        if np.count_nonzero(used[:-1]) == len(labeling.names):
            return labeling
    return without(labeling, ~used[:-1])


def without(labeling: Labeling, dropped: Array) -> Labeling:
    """The labeling with NO_LABEL in place of the `dropped` names."""
    if not np.count_nonzero(dropped):
        return labeling
    renumbered = np.append(np.where(dropped, NO_LABEL, np.cumsum(~dropped) - 1), NO_LABEL)
    return Labeling(renumbered.astype(labeling.codes.dtype)[labeling.codes], labeling.names[~dropped])


def _encode_fixed_width(column: Array) -> Labeling:
    """Group numpy strings by their bytes, which saves making a Python object of each."""
    import pyarrow as pa

    raw = pa.py_buffer(np.ascontiguousarray(column).view(np.uint8))
    encoded = pa.Array.from_buffers(pa.binary(column.itemsize), len(column), [None, raw]).dictionary_encode()
    names = np.frombuffer(encoded.dictionary.buffers()[1], column.dtype, len(encoded.dictionary))
    return Labeling(encoded.indices.to_numpy(), names)
