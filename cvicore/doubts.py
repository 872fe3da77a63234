"""A question about the input whose answer could change the verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Doubt:
    text: str
    """What was assumed, why that may be wrong, and how to settle it. It stands alone in a report."""
    question: str = ""
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For a page to offer: each answer in words, with the options that it sets. The assumed one is first."""
