"""Labels that numpy can view as they are: arrays, tensors and label images."""

from collections.abc import Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np

from cvicore.errors import InputError
from cvicore.labels import Array, as_column


def as_array(labels: Any) -> Array | None:
    """None for what has an index or a mask, and for a list of anything but whole numbers."""
    if type(labels) is np.ndarray:
        return labels
    if isinstance(labels, list | tuple):
        with suppress(ValueError):  # From a tuple among the numbers.
            array = np.asarray(labels if labels and isinstance(labels[0], int | np.integer) else ())
            return array if array.dtype.kind in "iub" else None
        return None
    if isinstance(labels, np.ma.MaskedArray | Mapping | Set | range | str | bytes) or hasattr(labels, "isna"):
        return None
    array = np.asarray(labels)
    return array if array.ndim else None


def as_rectangle(rows: Any, role: str) -> Array:
    try:
        return np.asarray(rows)
    except ValueError as error:
        raise InputError(
            f"The rows of the {role} differ in length or shape. Give them all the same."
        ) from error


def flattened_images(
    labelings: Mapping[Any, Any], overlapping: bool | None, ignore: Any
) -> dict[Any, Array] | None:
    """Each as one row of pixels, or None if they are no label images.

    Matrices of 0 and 1 could be memberships too, and are images only if the caller has ruled that out.
    """
    if overlapping:
        return None
    arrays = {name: as_array(labels) for name, labels in labelings.items() if _has_several_axes(labels)}
    images = [array for array in arrays.values() if array is not None and _is_whole(array)]
    is_said = (overlapping is False or ignore is not None) and len(arrays) == len(labelings)
    if not images or (not is_said and all(map(_may_be_memberships, images))):
        return None
    check_shapes(labelings)
    return {name: _pixels(labels, name) for name, labels in labelings.items()}


def refuse_frames_of_labels(labelings: Mapping[str, Any]) -> None:
    """Whole numbers above 1 are no shares. A frame of them may be an image, or may hold several labelings."""
    for role, labels in labelings.items():
        if hasattr(labels, "columns") and _has_several_axes(labels):
            cells = np.asarray(labels)
            if _is_whole(cells) and not _may_be_memberships(cells):
                raise InputError(
                    f"The {role} is a data frame with {cells.shape[1]:,} columns of whole numbers. Give one column of "
                    "labels or, if it is a label image, its .to_numpy()."
                )


def paired_by_position(truth: Any, candidate: Any) -> tuple[Any, Any]:
    """Two batches or images of one shape, each as a column."""
    columns = []
    for role, labels in (("truth", truth), ("candidate", candidate)):
        array = as_array(labels)
        if array is None and isinstance(labels, list) and labels and isinstance(labels[0], list | np.ndarray):
            array = as_rectangle(labels, role)
        columns.append(as_column(labels, role) if array is None else array)
    first, second = columns
    check_shapes({"truth": first, "candidate": second})
    if first.ndim == 1:
        return first, second
    return _pixels(first, "truth"), _pixels(second, "candidate")


def check_shapes(labelings: Mapping[Any, Any]) -> None:
    (first, shape), *others = ((name, _shape(labels, name)) for name, labels in labelings.items())
    for name, other in others:
        if other != shape:
            raise InputError(f"The shapes must be equal, but “{first}” has {shape} and “{name}” has {other}.")


def _shape(labels: Any, name: Any) -> tuple[int, ...]:
    return tuple(labels.shape) if hasattr(labels, "shape") else as_rectangle(labels, name).shape


def _has_several_axes(labels: Any) -> bool:
    """A single column is a plain labeling."""
    shape = getattr(labels, "shape", None) or getattr(labels, "__array_interface__", {}).get("shape", ())
    return len(shape) > 1 and tuple(shape[1:]) != (1,)


def _is_whole(array: Array) -> bool:
    if array.dtype.kind != "f":
        return array.dtype.kind in "iub"
    return bool(np.isfinite(array).all() and (array == np.floor(array)).all())


def _may_be_memberships(image: Array) -> bool:
    return image.ndim == 2 and (not image.size or (image.max() <= 1 and image.min() >= 0))


def _pixels(labels: Any, name: Any) -> Array:
    image = as_array(labels)
    if image is None or not _is_whole(image):
        raise InputError(f"“{name}” is no label image, which is a plain array of whole numbers.")
    # Integers are quicker to count, but a float may be too large for one.
    if image.dtype.kind == "f" and float(np.abs(image).max(initial=0)) < 2**63:
        image = image.astype(np.int64)
    return image.ravel()
