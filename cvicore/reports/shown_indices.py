"""Which indices a result shows first, and which it sets against each other."""

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Ranking

WITH_ALL_INTERVALS = 15
"""So many of the best entrants get an interval on every leading index. The rest get one on the deciding index."""
_PAIR_RATES = ("wallace_2", "wallace_1")
_FEW_PAIRS = 0.01


def headline(evaluation: Evaluation) -> tuple[str, ...]:
    """The indices of the first table, among those that the result holds."""
    keys = [key for key in evaluation.usual.headline if evaluation.keeps_scale(key)]
    # Where hardly any pair belongs together, every Rand is 1.000.
    if "rand" in keys and _has_few_pairs(evaluation) and set(_PAIR_RATES) <= set(evaluation.keys):
        position = keys.index("rand")
        keys[position : position + 1] = _PAIR_RATES
    keys += evaluation.kind.always_shown
    if evaluation.index.key not in keys:
        keys.insert(0, evaluation.index.key)
    return tuple(key for key in keys if key in evaluation.keys)


def _has_few_pairs(evaluation: Evaluation) -> bool:
    truth = evaluation.first.truths[0]
    n = evaluation.first.labelled
    return truth.largest > 1 and (truth.q * n - 1) / (n - 1) < _FEW_PAIRS


def plotted(evaluation: Evaluation) -> tuple[str, ...]:
    """Those that are drawn beside their chance level, the most biased first."""
    return tuple(key for key in evaluation.usual.plotted if key in evaluation.keys) or (evaluation.index.key,)


def with_intervals(evaluation: Evaluation) -> tuple[str, ...]:
    """Those whose intervals a saved file holds."""
    if evaluation.decider is None:
        return ()
    keys = dict.fromkeys([*evaluation.usual.headline, *headline(evaluation)])
    return tuple(key for key in keys if key in evaluation.keys)


def under_each_index(evaluation: Evaluation) -> dict[str, Ranking]:
    """The rankings that show whether the index chose the winner."""
    keys = dict.fromkeys([evaluation.decider, *evaluation.usual.of_a_study]) if evaluation.decider else {}
    return {key: evaluation.ranked_by(key) for key in keys}


def in_usual_order(evaluation: Evaluation) -> tuple[str, ...]:
    """All that the result holds."""
    usual = [key for key in evaluation.kind.indices if key in evaluation.keys]
    return tuple(dict.fromkeys([*usual, *evaluation.keys]))


def with_leans(evaluation: Evaluation) -> tuple[str, ...]:
    """Those whose bias is worked out, in one simulation."""
    if evaluation.decider is None:
        return ()
    return tuple(dict.fromkeys([*in_usual_order(evaluation), *evaluation.usual.unadjusted]))


def shown_in_tables(evaluation: Evaluation) -> list[str]:
    """A result that holds every index was not asked for those that only repeat the bias paper's slips."""
    holds_all = set(evaluation.kind.indices) <= set(evaluation.keys)
    return [
        key
        for key in in_usual_order(evaluation)
        if key == evaluation.decider or not (holds_all and evaluation.indices[key].is_as_printed)
    ]
