"""What the user may say about the input, the limits on it, and how messages refer to both."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from cvicore.arguments import as_list
from cvicore.errors import InputError, TooLargeError
from cvicore.formatting import listed

MISSING = ("NA", "NaN", "nan")
MAX_BYTES = 10**9
MAX_COLUMNS = 10_000


@dataclass(frozen=True)
class Choices:
    """The columns' roles. None leaves one to be guessed; an empty `id` or `count` says there is none."""

    truth: str | None = None
    candidates: tuple[str, ...] | None = None
    no_truth: bool = False
    id: str | None = None
    count: str | None = None
    noise: str | None = "-1"
    missing: tuple[str, ...] = MISSING
    noise_for: tuple[tuple[str, str], ...] = ()
    """Candidates with a noise label of their own, which is empty if they have none."""
    accepted: tuple[str, ...] = ()
    """The doubts that a visitor has dismissed."""

    def noise_in(self, name: str) -> str | None:
        return {own.casefold(): label for own, label in self.noise_for}.get(
            name.casefold(), self.noise
        ) or None

    def __post_init__(self) -> None:
        if self.no_truth and self.truth is not None:
            raise InputError(f"Both {option('truth')} and {option('no-truth')} are set. Keep one of them.")


def choose(
    *,
    truth: Any = None,
    candidates: Any = None,
    no_truth: bool = False,
    id: Any = None,
    count: Any = None,
    noise: Any = -1,
    missing: Any = None,
    noise_for: Any = (),
) -> Choices:
    """The options as text, since a data frame's column names and labels may be of any type."""
    if isinstance(noise, Mapping):
        noise, noise_for = -1, noise.items()
    return Choices(
        _text(truth) or None,
        None if candidates is None else _texts(candidates),
        no_truth,
        _text(id),
        _text(count),
        _text(noise) or None,
        MISSING if missing is None else _texts(missing),
        tuple((str(name).strip(), _text(label) or "") for name, label in noise_for),
    )


def _text(value: Any) -> str | None:
    return None if value is None else "" if value is False else str(value).strip()


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(str(value).strip() for value in as_list(values, "A list of names or labels"))


def option(name: str) -> str:
    """An option's name, in words that suit the library, the page and the command alike."""
    return f"the {name} option (--{name})"


def quoted(texts: Iterable[str], most: int = 6) -> str:
    """A short list of names or labels for a message."""
    return listed([f"“{text if len(text) <= 60 else text[:59] + '…'}”" for text in texts], most)


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"“{name}” holds more than the limit of 1 GB once unpacked. Keep only the label columns, give "
            "counts in place of rows, or save it as Parquet, which `cvicore compare` reads in pieces."
        )


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise TooLargeError(
            f"“{name}” has more than the limit of {MAX_COLUMNS:,} columns. "
            "Give one row for each object and one column for each labeling."
        )
