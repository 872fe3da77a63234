"""Gates for a pipeline, such as ARI>=0.8 or moved<=5%."""

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from cvicore.errors import InputError
from cvicore.evaluation.cluster_events import EVENTS
from cvicore.evaluation.scores import Quantity
from cvicore.formatting import number, percent
from cvicore.indices import Index
from cvicore.indices.registry import named_index
from cvicore.reading.stable_id_files import STATUSES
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
    def parse(cls, text: str, own: Iterable[Index] = ()) -> "Requirement":
        text = text.strip()
        match = _FORM.fullmatch(text)
        if not match:
            raise InputError(
                f'Cannot read the requirement {text!r}. Write it in quotes, as "ARI>=0.8" for the value, or '
                '"ARI.low>=0.8" for the lower end of its interval.'
            )
        quantity = cast(Quantity, (match[2] or "value").lower())
        name, sign, written, percent_sign = match[1].strip().lower(), match[3], match[4], match[5]
        is_counted = name in (*STATUSES[1:], *EVENTS) and not match[2]
        limit = float(written) / 100 if percent_sign else float(written)
        is_share = bool(percent_sign or limit % 1 or "." in written)
        if is_counted and is_share and not percent_sign and limit > 1:
            raise InputError(
                f"In {text!r}, a limit with decimals is a share, so this would be {percent(limit)}. "
                f"Write {written}% for a percentage, or a whole number for a count."
            )
        tested = name if is_counted else named_index(match[1].strip(), own)
        requirement = cls(text, tested, quantity, sign, limit, is_share)
        requirement._refuse_if_always_met()
        return requirement

    def _refuse_if_always_met(self) -> None:
        if isinstance(self.tested, Index) and self.tested.definition:
            return  # Its bounds are only those that were seen.
        if isinstance(self.tested, Index):
            name, (low, high) = self.tested.symbol, self.tested.bounds
        else:
            # A version can gain more objects than it had.
            is_at_most_all = self.is_share and self.tested != "added"
            name, low, high = self.tested, 0, 1 if is_at_most_all else math.inf
        is_upper_limit = self.sign.startswith("<")
        worst = high if is_upper_limit else low
        if _TESTS[self.sign](worst, self.limit):
            shown = "100%" if isinstance(self.tested, str) and worst == 1 else f"{worst:g}"
            raise InputError(
                f"{self.text!r} can never fail, since {name} is never {'above' if is_upper_limit else 'below'} "
                f"{shown}. Check its sign and its limit."
            )

    def test(self, result: Result) -> tuple[bool, str]:
        """Whether it is met, and a sentence that says what was tested. A value that is not known meets nothing."""
        if isinstance(self.tested, str):
            return self._test_count(self.tested, result)
        name, value, is_mean = result.measured(self.tested, self.quantity)
        if name is None:
            return False, self._outcome(False, "nothing is recommended")
        # Rounded, a value just short of the limit would seem to reach it.
        shown = repr(value) if abs(value - self.limit) <= 0.001 else number(value)
        met, what = _TESTS[self.sign](value, self.limit), "the mean" if is_mean else _PARTS[self.quantity]
        return met, self._outcome(met, f"{what} {self.tested.symbol} for {name} is {shown}")

    def _test_count(self, what: str, result: Result) -> tuple[bool, str]:
        count, total, among = result.tallied(what)
        share = count / max(total, 1)
        met = _TESTS[self.sign](round(share, 12) if self.is_share else count, round(self.limit, 12))
        reason = f"{count:,} {what}, which is {percent(share)} of the {total:,} {among}"
        # Such a limit is not refused, since a pipeline keeps one limit for data of all sizes.
        is_upper_count = self.sign.startswith("<") and not self.is_share and what != "added"
        if is_upper_count and _TESTS[self.sign](total, self.limit):
            reason += ". With so few, this limit cannot fail"
        return met, self._outcome(met, reason)

    def _outcome(self, met: bool, reason: str) -> str:
        return f"{self.text} is {'met' if met else 'not met'}: {reason}."
