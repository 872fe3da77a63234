"""Which indices a result shows first, and which it sets against each other."""

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Ranking
from cvicore.indices import INDICES
from cvicore.indices.registry import OF_OVERLAPS, OF_SHARES

_PAIR_RATES = ("wallace_2", "wallace_1")
_FEW_PAIRS = 0.01
_OF_SETS_ALONE = [key for key in OF_OVERLAPS if key not in INDICES]


def headline(evaluation: Evaluation) -> tuple[str, ...]:
    """The indices of the first table. Where hardly any pair belongs together, every Rand is 1.000."""
    keys, data = [*filter(evaluation.model.keeps_scale, evaluation.usual.headline)], evaluation.first
    truth, n = data.truths[0], data.labelled
    if "rand" in keys and truth.largest > 1 and (truth.q * n - 1) / (n - 1) < _FEW_PAIRS:
        position = keys.index("rand")
        keys[position : position + 1] = _PAIR_RATES
    keys += [key for key in OF_SHARES if key in evaluation.keys]
    return tuple(keys) if evaluation.decider in keys else (str(evaluation.decider), *keys)


def with_intervals(evaluation: Evaluation) -> tuple[str, ...]:
    """Those whose intervals a report's files hold."""
    return (
        tuple(dict.fromkeys([*evaluation.usual.headline, *headline(evaluation)]))
        if evaluation.decider
        else ()
    )


def under_each_index(evaluation: Evaluation) -> dict[str, Ranking]:
    """The rankings that show whether the index chose the winner."""
    keys = dict.fromkeys([evaluation.decider, *evaluation.usual.of_a_study]) if evaluation.decider else {}
    return {key: evaluation.ranked_by(key) for key in keys}


def in_usual_order(evaluation: Evaluation) -> tuple[str, ...]:
    return tuple(
        key for key in dict.fromkeys([*_OF_SETS_ALONE, *INDICES, *OF_SHARES]) if key in evaluation.keys
    )
