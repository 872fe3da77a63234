"""What the user may say about the input, and the limits on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cvicore.arguments import BlankTruth, as_list
from cvicore.errors import InputError, TooLargeError

MISSING = ("NA", "NaN", "nan")
MAX_BYTES = 10**9
MAX_COLUMNS = 10_000
MAX_DATA_SETS = 2_000
MANY_UNMATCHED = 0.1
PARSING_OPTIONS = ("header", "separator", "sheet")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves an option to be guessed. An empty `id`, `count`, `by` or `groups` says that there is none."""

    truth: str | None = None
    more_truths: tuple[str, ...] = ()
    no_truth: bool = False
    candidates: tuple[str, ...] | None = None
    id: str | None = None
    count: str | None = None
    noise: str | None = "-1"
    noise_for: tuple[tuple[str, str], ...] = ()
    """Columns or methods with a noise label of their own, which is empty if they have none."""
    missing: tuple[str, ...] | None = None
    blank_truth: BlankTruth | None = None
    header: bool | None = None
    separator: str | None = None
    sheet: str | None = None
    pattern: str | None = None
    by: str | None = None
    groups: str | None = None
    cuts: Any = None
    xy: Any = None
    overlapping: bool | None = None
    versions: tuple[str, ...] = ()
    """The column of clusters in two versions: one name for both, or the old one's and the new one's."""
    swapped: bool = False
    """Whether a visitor has said that the old version is the new one."""
    accepted: frozenset[tuple[str, ...]] = frozenset()
    """The keys of the doubts that a visitor has dismissed."""
    keeps_asking: bool = False
    """Whether `missing` is a visitor's edit, which unlike a command's option answers no question."""
    seeds: Mapping[str, int] = field(default_factory=dict)
    """What a visitor has answered about the names of runs."""
    for_source: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """What a visitor has answered for single tables of a study."""

    def __post_init__(self) -> None:
        if self.no_truth and self.truth is not None:
            raise InputError("There cannot be both a truth and none.", "Keep one of {truth} and {no_truth}.")
        if self.blank_truth not in (None, "unknown", "alone"):
            raise InputError(f"A blank truth cannot mean {self.blank_truth!r}.", "Set {blank_truth}.")

    @property
    def missing_labels(self) -> tuple[str, ...]:
        return MISSING if self.missing is None else self.missing

    @property
    def truths(self) -> tuple[str, ...]:
        return (self.truth, *self.more_truths) if self.truth else ()

    @property
    def parsing(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PARSING_OPTIONS}


def read_options(
    *,
    truth: Any = None,
    candidates: Any = None,
    id: Any = None,
    count: Any = None,
    noise: Any = -1,
    noise_for: Any = (),
    missing: Any = None,
    by: Any = None,
    groups: Any = None,
    column: Any = None,
    **others: Any,
) -> ReadOptions:
    """From the keywords of `compare` and `study`, where column names and labels may be of any type."""
    if isinstance(noise, Mapping):
        noise, noise_for = -1, noise.items()
    truths = () if truth is None or truth is False else tuple(dict.fromkeys(filter(None, _texts(truth))))
    return ReadOptions(
        truth=truths[0] if truths else None,
        more_truths=truths[1:],
        candidates=None if candidates is None else _texts(candidates),
        id=_text(id),
        count=_text(count),
        noise=_text(noise) or None,
        noise_for=tuple((str(name).strip(), _text(label) or "") for name, label in noise_for),
        missing=None if missing is None else _texts(missing),
        by=_text(by),
        groups=_text(groups),
        versions=() if column is None else _texts(column),
        **others,
    )


def _text(value: Any) -> str | None:
    if value is None:
        return None
    return "" if value is False else str(value).strip()


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(str(value).strip() for value in as_list(values, "A list of names or labels"))


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"“{name}” holds more than the limit of 1 GB once unpacked. Keep only the label columns, give "
            "counts in place of rows, or save it as Parquet, which `cvicore compare` reads in pieces."
        )


def check_data_sets(count: int) -> None:
    if count > MAX_DATA_SETS:
        raise TooLargeError(
            f"These are {count:,} data sets, past the limit of {MAX_DATA_SETS:,}. Study them in parts."
        )


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise TooLargeError(
            f"“{name}” has more than the limit of {MAX_COLUMNS:,} columns. "
            "Give one row for each object and one column for each labeling."
        )
