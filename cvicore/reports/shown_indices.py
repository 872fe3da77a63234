"""Which indices a result shows first, and which it sets against each other."""

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Ranking
from cvicore.evaluation.scores import AMI, ARI
from cvicore.indices import INDICES

HEADLINE = (ARI, AMI, "normalized_mutual_info", "rand", "jaccard")
UNADJUSTED = ("rand", "jaccard", "normalized_mutual_info", "accuracy")
STUDY_INDICES = (ARI, AMI, *UNADJUSTED)
_PAIR_RATES = ("wallace_2", "wallace_1")
_FEW_PAIRS = 0.01


def headline(evaluation: Evaluation) -> tuple[str, ...]:
    """The indices of the first table. Where hardly any pair belongs together, every Rand is 1.000."""
    keys, data = [*filter(evaluation.model.keeps_scale, HEADLINE)], evaluation.first
    truth, n = data.truths[0], data.labelled
    if truth.largest > 1 and (truth.q * n - 1) / (n - 1) < _FEW_PAIRS:
        position = keys.index("rand")
        keys[position : position + 1] = _PAIR_RATES
    return tuple(keys) if evaluation.decider in keys else (str(evaluation.decider), *keys)


def with_intervals(evaluation: Evaluation) -> tuple[str, ...]:
    """Those whose intervals a report's files hold."""
    return tuple(dict.fromkeys([*HEADLINE, *headline(evaluation)])) if evaluation.decider else ()


def under_each_index(evaluation: Evaluation) -> dict[str, Ranking]:
    """The rankings that show whether the index chose the winner."""
    keys = dict.fromkeys([evaluation.decider, *STUDY_INDICES]) if evaluation.decider else {}
    return {key: evaluation.ranked_by(key) for key in keys}


def in_usual_order(evaluation: Evaluation) -> tuple[str, ...]:
    return tuple(key for key in INDICES if key in evaluation.keys)
