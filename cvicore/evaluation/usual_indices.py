"""The indices that a result leads with, for partitions and for overlapping clusterings."""

from typing import NamedTuple

ARI, AMI, OMEGA, BRIER = "adjusted_rand", "adjusted_mutual_info", "omega", "pair_brier"


class UsualIndices(NamedTuple):
    adjusted: str
    """It counts pairs, and is 0 for chance."""
    second: str
    headline: tuple[str, ...]
    unadjusted: tuple[str, ...]
    ranked_by: tuple[str, ...]
    """Those that people rank by. One-sided ones, such as recall, are won by a trivial rival by design."""
    plotted: tuple[str, ...]

    def second_opinion(self, decider: str) -> str:
        return self.second if decider == self.adjusted else self.adjusted

    @property
    def of_a_study(self) -> tuple[str, ...]:
        return self.adjusted, self.second, *self.unadjusted


_HEADLINE = (ARI, AMI, "normalized_mutual_info", "rand", "jaccard")
FOR_PARTITIONS = UsualIndices(
    ARI,
    AMI,
    _HEADLINE,
    ("rand", "jaccard", "normalized_mutual_info", "accuracy"),
    (*_HEADLINE, "fowlkes_mallows", "variation_of_information", "accuracy"),
    ("rand", "jaccard", ARI),
)
_OF_SETS = (OMEGA, "overlapping_nmi", "overlapping_nmi_lfk", "best_match_f1", "bcubed_f1")
FOR_OVERLAPS = UsualIndices(
    OMEGA, "overlapping_nmi", _OF_SETS, _OF_SETS[2:], _OF_SETS, ("best_match_f1", "bcubed_f1", OMEGA)
)
