"""A question about the input whose answer could change the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cvicore.errors import InputError


@dataclass(frozen=True)
class Doubt:
    text: str
    """What was assumed, why that may be wrong, and how to settle it. It stands alone in a report."""
    question: str = ""
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For a page to offer: each answer in words, with the options that it sets. The assumed one is first."""


def provisional(verdict: str, doubts: Sequence[object]) -> str:
    return f"Provisional: {verdict}" if doubts else verdict


def refuse_doubts(doubts: Sequence[Doubt]) -> None:
    """What `strict` does."""
    if doubts:
        raise InputError(
            "\n".join(["The input can be read in more than one way.", *(doubt.text for doubt in doubts)])
        )
