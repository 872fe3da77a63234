"""Two labelings in any shape that users hold, checked and counted into a contingency table."""

from typing import Any

from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.labelings.arrays import as_array, flattened_images, refuse_frames_of_labels
from cvicore.labelings.grids import count_codes, count_columns, holds_integers, numbered
from cvicore.labelings.memberships import IN_NONE, CoverTable, Sets, Soft, SoftTable
from cvicore.labels import BETWEEN, Labeling, as_column, encode


def count_labels(
    truth: Any,
    candidate: Any,
    memberships: bool = False,
    as_cover: bool = False,
    overlapping: bool | None = None,
    ignore: Any = None,
) -> Table:
    """With `memberships`, they may be overlapping or soft. `ignore` is a label of the truth that is left out."""
    arrays: Any = as_array(truth), as_array(candidate)
    if not _are_plain_columns(arrays):
        images = flattened_images({"truth": truth, "candidate": candidate}, overlapping, ignore)
        if images:
            arrays = truth, candidate = tuple(images.values())
    if not as_cover and _are_plain_columns(arrays):
        return _count_partitions(arrays[0], arrays[1], ignore)
    refuse_frames_of_labels({"truth": truth, "candidate": candidate})
    return _count_aligned(truth, candidate, memberships, as_cover, bool(overlapping), ignore)


def _are_plain_columns(arrays: tuple[Any, Any]) -> bool:
    """Whether they are whole numbers of one length, and so need no aligning."""
    truth, candidate = arrays
    return (
        holds_integers(truth)
        and holds_integers(candidate)
        and truth.ndim == 1
        and truth.shape == candidate.shape
    )


def check_enough(objects: int) -> None:
    if objects < 2:
        raise InputError("Comparing clusterings takes at least two objects. Give two or more labels.")


def _count_partitions(truth: Any, candidate: Any, ignore: Any) -> Table:
    check_enough(len(truth))
    table = count_columns(truth, candidate).without_class(ignore).table
    if ignore is not None and table.n < 2:
        raise InputError(f"Without the label {ignore!r:.80}, fewer than two objects are left to compare.")
    return table


def _count_aligned(
    truth: Any, candidate: Any, memberships: bool, as_cover: bool, overlapping: bool, ignore: Any
) -> Table:
    from cvicore.labelings.aligning import align  # It loads pandas, which arrays of numbers do without.

    aligned = align(
        {"truth": truth, "candidate": candidate},
        str,
        memberships=memberships,
        overlapping=overlapping or as_cover,
    )
    truth, candidate = map(as_column, aligned.labelings, aligned.given)
    are_covers = as_cover or any(given.overlapping for given in aligned.given.values())
    shares = aligned.given["candidate"].shares
    if not are_covers and shares is None:
        return _count_partitions(truth, candidate, ignore)
    check_enough(len(truth))
    if ignore is not None:
        raise InputError("ignore is for one label per object. Leave those objects out before you score.")
    if are_covers:
        return _count_covers(encode(truth, "truth"), encode(candidate, "candidate"))
    assert shares is not None
    classes, clusters = numbered(truth, "truth")[0], numbered(candidate, "candidate")[0]
    table = count_codes(classes, clusters)
    soft = Soft(classes, shares if aligned.rows is None else shares[aligned.rows[1]])
    return SoftTable(table.shape, table.counts, table.positions, soft=soft)


def _count_covers(truth: Labeling, candidate: Labeling) -> CoverTable:
    """An object with no label is in no cluster."""
    for name in (*truth.names, *candidate.names):
        if ";" in str(name).replace(BETWEEN, ""):
            raise InputError(
                f"The label “{name}” may stand for several. Give each object's labels as a list."
            )
    rows, columns = (Sets.of([IN_NONE, *map(str, side.names)]) for side in (truth, candidate))
    table = count_codes(truth.codes + 1, candidate.codes + 1).sparse()
    return CoverTable(
        (len(truth.names) + 1, len(candidate.names) + 1), table.counts, table.positions, sets=(rows, columns)
    )
