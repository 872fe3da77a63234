"""What the answers so far say about a file's candidates, in numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cvicore.estimation.confidence import ONE_LOOK
from cvicore.estimation.paired import PairedComparison
from cvicore.estimation.results import Estimate, Evidence, bounded
from cvicore.evaluation.ranking import ranked
from cvicore.indices import ByIndex, Index
from cvicore.labelings.partitions import Partition
from cvicore.messages import Message


@dataclass(frozen=True)
class Summary:
    """Candidates come best first, by the first index."""

    noun: str
    answers: int
    indices: Sequence[Index]
    estimates: dict[str, dict[str, Estimate]]
    paired: PairedComparison | None
    twins: tuple[str, ...] = ()
    """The best candidate and those that are the same clustering, if the comparison had to pass over any."""
    doubts: tuple[Message, ...] = ()
    """Those that the answers themselves raise."""


def summarise(
    evidence: Evidence,
    candidates: dict[str, Partition],
    indices: list[Index],
    rivals: Sequence[str] = (),
    anytime: bool = False,
) -> Summary:
    """Without two `rivals`, the best is compared with the next that differs from it."""
    estimates = {name: evidence.estimates(candidate, indices) for name, candidate in candidates.items()}
    order, twins, paired = _best_first(estimates, indices[0]), [], None
    if not rivals:
        twins = [name for name in order if candidates[name].fingerprint == candidates[order[0]].fingerprint]
        rivals = [order[0], *[name for name in order if name not in twins][:1]]
    if len(rivals) == 1:
        rivals, twins = twins[:2], []
    if len(rivals) == 2:
        paired = PairedComparison.of(
            evidence, {name: candidates[name] for name in rivals}, indices[0], anytime
        )
        for place, name in zip(sorted(map(order.index, rivals)), paired.names, strict=True):
            order[place] = name
    estimates[order[0]] = _allowing_for_choice(estimates, order, candidates, indices)
    in_order, doubts = {name: estimates[name] for name in order}, tuple(evidence.doubts(candidates.values()))
    return Summary(evidence.noun, evidence.count, indices, in_order, paired, tuple(twins), doubts)


def _allowing_for_choice(
    estimates: dict[str, dict[str, Estimate]],
    order: list[str],
    candidates: dict[str, Partition],
    indices: list[Index],
) -> dict[str, Estimate]:
    """The leader's scores. It is partly the luckiest of those near it, so each interval reaches further that way."""
    index = indices[0]
    row = estimates[order[0]]
    first = row[index.key]
    near = {
        candidates[name].fingerprint
        for name in order
        if estimates[name][index.key].low <= first.high and first.low <= estimates[name][index.key].high
    }
    if len(near) < 3 or math.isnan(first.value):
        return row
    stretch = ONE_LOOK.among(len(near)).z / ONE_LOOK.z
    note = Message(
        "best-of-several",
        f"It comes first of {len(near):,} close candidates, partly by luck, so its scores are probably a little "
        "too good. Its intervals allow for that.",
    )

    def widened(estimate: Estimate, its_index: Index) -> Estimate:
        value, low, high = estimate.value, estimate.low, estimate.high
        if math.isnan(value):
            return estimate
        if its_index.larger_is_better:
            low = value - stretch * (value - low)
        else:
            high = value + stretch * (high - value)
        return bounded(value, low, high, its_index, (*estimate.messages, note))

    return ByIndex((each.key, widened(row[each.key], each)) for each in indices)


def _best_first(estimates: dict[str, dict[str, Estimate]], index: Index) -> list[str]:
    """Those without a value come last, by what their interval allows."""
    merits, hopes = {}, {}
    for name, row in estimates.items():
        estimate = row[index.key]
        merits[name] = index.sign * estimate.value
        hopes[name] = (
            max(index.sign * estimate.low, index.sign * estimate.high) if math.isnan(estimate.value) else 0.0
        )
    return ranked(merits, hopes)
