"""Gates for a pipeline, such as ARI>=0.8 or moved<=5%."""

import operator
import re
from dataclasses import dataclass
from typing import cast

from cvicore.errors import InputError
from cvicore.evaluation.changes import EVENTS, STATUSES
from cvicore.evaluation.scores import Quantity
from cvicore.formatting import number, percent
from cvicore.indices import Index, get_index
from cvicore.reports.result import Result

_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(
    r"(.+?)(?:\.(low|high))?\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%?)", re.IGNORECASE
)
_PARTS = {
    "value": "the value of",
    "low": "the lower end of the 95% interval of",
    "high": "the upper end of the 95% interval for",
}


@dataclass(frozen=True)
class Requirement:
    text: str
    tested: Index | str
    """An index, or what a change counts."""
    quantity: Quantity
    sign: str
    limit: float
    is_share: bool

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
        limit, name = float(match[4]) / (100 if match[5] else 1), match[1].strip().lower()
        is_counted = name in (*STATUSES[1:], *EVENTS) and not match[2]
        return cls(
            text,
            name if is_counted else get_index(match[1], any_kind=True),
            quantity,
            match[3],
            limit,
            bool(match[5] or limit % 1 or "." in match[4]),
        )

    def test(self, result: Result) -> tuple[bool, str]:
        """Whether it is met, and a sentence that says what was tested. A value that is not known meets nothing."""
        if isinstance(self.tested, str):
            count, total, among = result.tallied(self.tested)
            share = count / max(total, 1)
            met = _TESTS[self.sign](round(share, 12) if self.is_share else count, round(self.limit, 12))
            return met, self._outcome(
                met, f"{count:,} {self.tested}, which is {percent(share)} of the {total:,} {among}"
            )
        name, value, is_mean = result.measured(self.tested, self.quantity)
        if name is None:
            return False, self._outcome(False, "nothing is recommended")
        # Rounded, a value just short of the limit would seem to reach it.
        shown = repr(value) if abs(value - self.limit) <= 0.001 else number(value)
        met, what = _TESTS[self.sign](value, self.limit), "the mean" if is_mean else _PARTS[self.quantity]
        return met, self._outcome(met, f"{what} {self.tested.symbol} for {name} is {shown}")

    def _outcome(self, met: bool, reason: str) -> str:
        return f"{self.text} is {'met' if met else 'not met'}: {reason}."
