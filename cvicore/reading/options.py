"""What the user may say about the input. Together the options are a partial layout."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from msgspec import structs

from cvicore.arguments import BlankTruth, as_list
from cvicore.errors import InputError
from cvicore.reading.layout import Check, FileFormat, Kind, Layout, Role, RowMeaning, Version

Purpose = Literal["compare", "study", "estimate", "diff"]
"""Only a study has several data sets, or runs that belong together. An estimate does without a truth."""
ROLE_WORDS = (*get_args(Role), *get_args(Kind), *get_args(Version))


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a matter to the conventions. An empty `id`, `count`, `by` or `groups` says that there is none."""

    layout: Layout | None = None
    """The other options override it."""
    layout_must_fit: bool = True
    """If not, it holds for the columns that it names, and the conventions serve for any others."""
    take_proposal: bool = False
    """Whether to go on where something is open. The result is then provisional."""
    truths: tuple[str, ...] = ()
    no_truth: bool = False
    true_runs: tuple[str, ...] | None = None
    """For a page, which says the truths among the columns by their roles."""
    candidates: tuple[str, ...] | None = None
    id: str | None = None
    count: str | None = None
    by: str | None = None
    groups: str | None = None
    xy: Any = None
    versions: tuple[str, ...] = ()
    """The column of clusters in two versions: one name for both, or the old one's and the new one's."""
    descriptions: tuple[str, ...] = ()
    roles: tuple[tuple[str, str], ...] = ()
    """Names of columns, each with one of `ROLE_WORDS`."""
    overlapping: bool | None = None
    join: bool | None = None
    shared_objects: bool | None = None
    patterns: tuple[str, ...] = ()
    cuts: Any = None
    format: FileFormat = field(default_factory=FileFormat)
    file_formats: tuple[tuple[str, FileFormat], ...] = ()
    noise: str | None = None
    noise_for: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] | None = None
    missing_for: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ignore: str | None = None
    """A label that counts as missing in the truth alone."""
    blank_truth: BlankTruth | None = None
    checked: tuple[Check, ...] = ()
    accepted: frozenset[tuple[str, ...]] = frozenset()
    """The keys of the doubts that a visitor has dismissed."""

    def __post_init__(self) -> None:
        if self.no_truth and self.truths:
            raise InputError("There cannot be both a truth and none.", "Keep one of {truth} and {no_truth}.")
        if self.blank_truth not in (None, "unknown", "alone"):
            raise InputError(f"A blank truth cannot mean {self.blank_truth!r}.", "Set {blank_truth}.")
        for name, word in self.roles:
            if word not in ROLE_WORDS:
                raise InputError(
                    f"“{name}” cannot have the role {word!r}. Choose from: {', '.join(ROLE_WORDS)}.",
                    "Correct {roles}.",
                )

    @property
    def settings(self) -> Layout:
        """What holds for all tables: the layout's settings, as these options override them."""
        layout = self.layout or Layout()
        return structs.replace(
            layout,
            noise=layout.noise if self.noise is None else self.noise,
            noise_for={**layout.noise_for, **self.noise_for},
            missing=layout.missing if self.missing is None else self.missing,
            missing_for={**layout.missing_for, **self.missing_for},
            blank_truth=self.blank_truth or layout.blank_truth,
            overlapping=layout.overlapping if self.overlapping is None else self.overlapping,
            first_truth=self._first_truth(layout),
            true_runs=layout.true_runs if self.true_runs is None else self.true_runs,
            shared_objects=layout.shared_objects if self.shared_objects is None else self.shared_objects,
            patterns=tuple(dict.fromkeys([*self.patterns, *layout.patterns])),
            checked=tuple(sorted({*layout.checked, *self.checked})),
        )

    def _first_truth(self, layout: Layout) -> str:
        if len(self.truths) > 1:
            return self.truths[0]
        return "" if self.truths else layout.first_truth

    @property
    def describe_the_data(self) -> bool:
        """Whether they say something that the user would not want to say again."""
        return not self.take_proposal and self != ReadOptions(
            accepted=self.accepted, descriptions=self.descriptions
        )


def read_options(
    *,
    layout: Any = None,
    yes: bool = False,
    truth: Any = None,
    candidates: Any = None,
    id: Any = None,
    count: Any = None,
    by: Any = None,
    groups: Any = None,
    column: Any = None,
    show: Any = None,
    roles: Any = None,
    pattern: Any = None,
    noise: Any = -1,
    noise_for: Any = (),
    missing: Any = None,
    ignore: Any = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: Any = None,
    file_format: Any = None,
    **others: Any,
) -> ReadOptions:
    """From the keywords of a function or a command, where column names and labels may be of any type."""
    if isinstance(layout, str) and layout == "proposed":
        layout, yes = None, True
    if isinstance(noise, Mapping):
        noise, noise_for = -1, noise.items()
    noise_label = _text(noise) or ""
    checked: list[Check] = []
    if id is not None:
        checked.append("ids")
    if missing is not None:
        checked.append("labels")
    return ReadOptions(
        layout=_layout(layout),
        take_proposal=yes,
        truths=() if truth is False else tuple(dict.fromkeys(filter(None, _texts(truth)))),
        candidates=None if candidates is None else _texts(candidates),
        id=_text(id),
        count=_text(count),
        by=_text(by),
        groups=_text(groups),
        versions=_texts(column),
        descriptions=_texts(show),
        roles=tuple(_named_words(roles, "roles")),
        patterns=tuple(filter(None, _texts(pattern))),
        # The usual label is every function's default, so it must not override a layout's.
        noise=None if noise_label == Layout().noise else noise_label,
        noise_for={str(name).strip(): _text(label) or "" for name, label in noise_for},
        missing=None if missing is None else _texts(missing),
        ignore=None if ignore is None else str(ignore),
        format=FileFormat(header, separator or None, None if sheet is None else str(sheet)),
        file_formats=tuple(
            (name, _file_format(word)) for name, word in _named_words(file_format, "file_format")
        ),
        checked=tuple(checked),
        **others,
    )


def _layout(given: Any) -> Layout | None:
    if given is None or isinstance(given, Layout):
        return given
    if not isinstance(given, str) and not hasattr(given, "__fspath__"):
        raise InputError(
            f'A layout is a Layout, the path of one, or "proposed", not a {type(given).__name__}.'
        )
    return Layout.load(given)


def _file_format(word: str) -> FileFormat:
    key, _, value = word.partition(":")
    if word in ("header", "no-header"):
        return FileFormat(header=word == "header")
    if key == "separator" and value:
        return FileFormat(separator=value)
    if key == "sheet" and value:
        return FileFormat(sheet=value)
    for meaning in get_args(RowMeaning):
        if word == meaning:
            return FileFormat(rows=meaning)
    raise InputError(
        f"A file cannot be read as {word!r}. Choose from: header, no-header, {', '.join(get_args(RowMeaning))}, "
        "separator:CHAR, sheet:NAME.",
        "Correct {file_format}.",
    )


def _named_words(given: Any, option: str) -> list[tuple[str, str]]:
    """From a mapping, or a command's pairs. A name may have several words, as in {"dup_of": ["truth", "pointers"]}."""
    try:
        pairs = [
            (name, words) for name, words in (given.items() if isinstance(given, Mapping) else given or ())
        ]
    except (TypeError, ValueError) as error:
        raise InputError(
            f'{option} takes a dict from names to words, such as {{"model": "method"}}.'
        ) from error
    return [(str(name).strip(), word) for name, words in pairs for word in _texts(words)]


def _text(value: Any) -> str | None:
    if value is None:
        return None
    return "" if value is False else str(value).strip()


def _texts(values: Any) -> tuple[str, ...]:
    if values is None:
        return ()
    return tuple(str(value).strip() for value in as_list(values, "A list of names or labels"))
