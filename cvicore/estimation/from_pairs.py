"""Estimates from answers to "do these two belong together?"."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cvicore.contingency import PairCounts
from cvicore.errors import InputError
from cvicore.estimation.confidence import ONE_LOOK, Confidence
from cvicore.estimation.results import Estimate, Evidence, Outlook, difference, skip_notes
from cvicore.estimation.sampling import PairSample
from cvicore.estimation.tally import Tally
from cvicore.indices import ByIndex, Index
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array, as_column, encode
from cvicore.messages import Message


@dataclass(frozen=True, eq=False)
class AnsweredPairs(Evidence):
    sample: PairSample
    same: Array
    """1 for same, 0 for different and NaN for skipped."""
    notes: tuple[Message, ...] = ()

    noun, summaries, leading = "pair", (PairCounts,), ("ARI", "W2", "W1")

    @classmethod
    def checked(cls, sample: PairSample, same: Any) -> "AnsweredPairs":
        """As users give them."""
        if not isinstance(sample, PairSample):
            raise InputError(
                f"The sample is of type {type(sample).__name__}. Give what sample_pairs returned."
            )
        answers = as_column(same, "list of answers")
        if len(answers) != len(sample):
            raise InputError(
                f"There are {len(answers):,} answers for {len(sample):,} pairs. "
                "Give one for each pair, with None for a pair that has no answer."
            )
        given = encode(answers, "list of answers")
        wrong = [name for name in given.names.tolist() if name not in (0, 1)]
        if wrong:
            raise InputError(f"An answer must be True, False or None, not {wrong[0]!r}.")
        return cls(sample, np.append(given.names.astype(float), np.nan)[given.codes])

    @property
    def count(self) -> int:
        return int((~np.isnan(self.same)).sum())

    @property
    def matches(self) -> Array:
        return np.stack([self.sample.first, self.sample.second])[:, self.same == 1]

    @property
    def judged_pairs(self) -> Array:
        return np.stack([self.sample.first, self.sample.second])[:, ~np.isnan(self.same)]

    def tally(self, *candidates: Partition) -> Tally:
        return Tally.of(self.sample, self.same, list(candidates))

    def estimates(self, candidate: Partition, indices: list[Index]) -> dict[str, Estimate]:
        return self.tally(candidate).estimates(indices, (*self.notes, *skip_notes(~np.isnan(self.same))))

    def differences(
        self, a: Partition, b: Partition, indices: list[Index], confidence: Confidence = ONE_LOOK
    ) -> dict[str, Estimate]:
        of_a, of_b = self.estimates(a, indices), self.estimates(b, indices)
        first, second, differences = self.tally(a), self.tally(b), ByIndex()
        for index, ends in zip(indices, self.tally(a, b).leads(indices, confidence), strict=True):
            value = float(first.values(index)) - float(second.values(index))
            differences[index.key] = difference(of_a[index.key], of_b[index.key], value, ends, index)
        return differences

    def outlook(
        self, a: Partition, b: Partition, index: Index, lead: Estimate, anytime: bool
    ) -> Outlook | None:
        """From the counts, since the doubt about rare pairs does not shrink as a standard error does."""
        tally = self.tally(a, b)

        def ends(t: int) -> tuple[float, float]:
            grown = replace(tally, counts=tally.counts * t / self.count)
            return grown.leads([index], Confidence.of(t, anytime=True))[0]

        return None if tally.unheard else ends
