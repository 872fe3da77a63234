"""Gates for a pipeline, such as ARI>=0.8."""

import operator
import re
from dataclasses import dataclass
from typing import cast

from cvicore.errors import InputError
from cvicore.evaluation.scores import Quantity
from cvicore.formatting import number
from cvicore.indices import Index, get_index
from cvicore.reports.result import Result

_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(
    r"(.+?)(?:\.(low|high))?\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)", re.IGNORECASE
)
_PARTS = {
    "value": "the value of",
    "low": "the lower end of the 95% interval of",
    "high": "the upper end of the 95% interval for",
}


@dataclass(frozen=True)
class Requirement:
    text: str
    index: Index
    quantity: Quantity
    sign: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        text = text.strip()
        match = _FORM.fullmatch(text)
        if not match:
            raise InputError(
                f'Cannot read the requirement {text!r}. Write it in quotes, as "ARI>=0.8" for the value, or '
                '"ARI.low>=0.8" for the lower end of its interval.'
            )
        quantity = cast(Quantity, (match[2] or "value").lower())
        return cls(text, get_index(match[1]), quantity, match[3], float(match[4]))

    def test(self, result: Result) -> tuple[bool, str]:
        """Whether it is met, and a sentence that says what was tested. A value that is not known meets nothing."""
        name, value, is_mean = result.measured(self.index, self.quantity)
        if name is None:
            return False, f"{self.text} is not met: nothing is recommended."
        # Rounded, a value just short of the limit would seem to reach it.
        shown = repr(value) if abs(value - self.limit) <= 0.001 else number(value)
        met, what = _TESTS[self.sign](value, self.limit), "the mean" if is_mean else _PARTS[self.quantity]
        return (
            met,
            f"{self.text} is {'met' if met else 'not met'}: {what} {self.index.symbol} for {name} is {shown}.",
        )
