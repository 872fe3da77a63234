"""One candidate against another: whether the answers settle which is better, and how many more would."""

import math
from dataclasses import dataclass, replace
from functools import cache

from cvicore.estimation.confidence import Confidence
from cvicore.estimation.results import Estimate, Evidence, Outlook
from cvicore.indices import Index
from cvicore.labelings.partitions import Partition

NEGLIGIBLE = 0.01
"""A lead that does not matter in practice, for an index whose range is about 1."""
MOST_ANSWERS = 10_000
"""For a page, as the browser's storage holds only a few sheets of this length."""
FIRST_QUESTIONS = 200

_FEWEST_MORE = 10


@dataclass(frozen=True)
class PairedComparison:
    """`lead` is the score of the first of `names` less the second's. The first is the one ahead."""

    names: tuple[str, str]
    index: Index
    lead: Estimate
    anytime: bool
    same: bool = False
    """Whether the two are the same clustering."""
    more: float = math.nan
    """How many more answers would settle the lead as it reads: infinite past MOST_ANSWERS, and NaN if not known."""
    span: tuple[float, float] = (math.nan, math.nan)
    """The same for a lead that is a standard error larger, and smaller."""
    given: int = 0
    """How many answers there are so far."""

    @classmethod
    def of(
        cls, evidence: Evidence, rivals: dict[str, Partition], index: Index, anytime: bool
    ) -> "PairedComparison":
        (first, a), (second, b) = rivals.items()
        if a.fingerprint == b.fingerprint:
            return cls((first, second), index, Estimate(0.0, 0.0, 0.0), anytime, same=True)
        lead = evidence.differences(a, b, [index], Confidence.of(evidence.count, anytime))[index.key]
        paired = cls((first, second), index, lead, anytime, given=evidence.count)
        outlook = evidence.outlook(a, b, index, lead, anytime) if paired.open else None
        if outlook:
            outlook = cache(outlook)
            error = lead.half_width / Confidence.of(evidence.count, anytime).z
            error = math.copysign(error, sum(outlook(MOST_ANSWERS)))
            fewest, more, most = (
                paired._answers_to_settle(outlook, evidence.count, shift) for shift in (error, 0, -error)
            )
            is_unsure = abs(lead.low + lead.high) / 2 <= abs(error)
            paired = replace(
                paired, more=more, span=(min(fewest, more), math.inf if is_unsure else max(most, more))
            )
        behind = index.sign * (lead.low + lead.high if math.isnan(lead.value) else lead.value) < 0
        if not behind:
            return paired
        return replace(
            paired, names=(second, first), lead=Estimate(-lead.value, -lead.high, -lead.low, lead.messages)
        )

    @property
    def open(self) -> bool:
        return not self._settles(self.lead.low, self.lead.high) and not self.same

    @property
    def decided(self) -> bool:
        return self.lead.low > 0 or self.lead.high < 0

    @property
    def is_out_of_reach(self) -> bool:
        """Whether even a larger lead would take over MOST_ANSWERS."""
        return math.isinf(self.span[0])

    @property
    def next_step(self) -> int:
        """How many more answers to ask for. With no end in sight, twice the answers will show the lead better."""
        if math.isfinite(self.more):
            return int(self.more)
        return max(self.given, _FEWEST_MORE)

    @property
    def slight(self) -> bool:
        return self._negligible(self.lead.low, self.lead.high)

    def _negligible(self, low: float, high: float) -> bool:
        has_fixed_range = math.isfinite(self.index.bounds[1] - self.index.bounds[0])
        return max(-low, high) <= NEGLIGIBLE * ((self.index.unit or 0) if has_fixed_range else 0)

    def _settles(self, low: float, high: float) -> bool:
        return low > 0 or high < 0 or self._negligible(low, high)

    def _answers_to_settle(self, outlook: Outlook, given: int, shift: float) -> float:
        def settles(answers: int) -> bool:
            low, high = outlook(answers)
            return self._settles(low + shift, high + shift)

        too_few, enough = float(_FEWEST_MORE), float(MOST_ANSWERS - given)
        if enough < too_few or not settles(MOST_ANSWERS):
            return math.inf
        while enough > 1.2 * too_few:
            middle = math.sqrt(too_few * enough)
            settled = settles(given + round(middle))
            too_few, enough = (too_few, middle) if settled else (middle, enough)
        return min(round(enough, -1 if enough < 1000 else -2), MOST_ANSWERS - given)
