"""What cvicore tells a user about their input. Each front end names the options in its own way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any


class OptionWords(dict[str, str]):
    """How a front end refers to each option. Those that are not listed follow the `usual` form."""

    def __init__(self, usual: str, **special: str) -> None:
        super().__init__(special)
        self._usual = usual

    def __missing__(self, name: str) -> str:
        return self._usual.format(name=name, Name=name.title())


LIBRARY_WORDS = OptionWords(
    "the {name} option",
    truth_or_none="the truth option, or no_truth=True",
    no_truth="no_truth=True",
    no_id="id=False",
    no_count="count=False",
    no_shared_objects="shared_objects=False",
    in_no_class='blank_truth="alone"',
    blank_truth='blank_truth="alone" or "unknown"',
    overlapping="overlapping=True",
    no_overlapping="overlapping=False",
    noise_for="the noise option",
    yes='layout="proposed"',
    join="join=True or join=False",
    study="cvicore.study and its by option",
    cluster_lines='file_format={"name": "clusters"}',
)


@dataclass(frozen=True)
class Message:
    """A note, an error's cause, or a doubt: a question about the input whose answer could change the verdict."""

    code: str
    text: str
    """What happened or was assumed. It names no option."""
    remedy: str = ""
    """What to do, with each option in braces, as in "Set {truth}." It never holds users' text."""
    about: tuple[str, ...] = ()
    """The files and columns that it concerns."""
    question: str = ""
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False)
    """For a page to offer: each answer in words, with the options that it sets. The assumed one is first."""
    examples: str = ""
    """A sentence that quotes ids or rows. It is shown after the text, and is never saved."""

    @property
    def key(self) -> tuple[str, ...]:
        """What stays the same when the counts in its text change."""
        return self.code, *self.about

    def worded(self, options: OptionWords) -> str:
        return " ".join(filter(None, [self.text, self.examples, self.remedy.format_map(options)]))

    @property
    def as_saved(self) -> str:
        return str(replace(self, examples=""))

    def __str__(self) -> str:
        return self.worded(LIBRARY_WORDS)


def texts(messages: Iterable[Message], options: OptionWords = LIBRARY_WORDS) -> list[str]:
    return [message.worded(options) for message in messages]
