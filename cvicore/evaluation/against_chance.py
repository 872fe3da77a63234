"""Whether a run knows anything about the truth at all."""

from cvicore.bias.chance import SHUFFLE
from cvicore.evaluation.intervals import p_value_above_zero, score_interval
from cvicore.evaluation.rank_tests import SIGNIFICANCE
from cvicore.evaluation.scores import CountedScores
from cvicore.evaluation.usual_indices import AMI


def beats_shuffle(shuffled: CountedScores, run: str, key: str, tried: int) -> bool:
    """Whether shuffled labels would rarely do as well. The best of many must pass a stricter test (Bonferroni)."""
    counted = shuffled.counted[run]
    value = shuffled[run, key, "value"]
    level = SIGNIFICANCE / tried
    if counted.table is None or not value > 0:
        return False
    if not counted.has_exact_shuffle_test:
        low, _ = score_interval(counted, shuffled.index(key), value, level)
        return low > 0
    p_value = SHUFFLE.p_value(counted.table)
    if key == AMI:
        # Counting shared pairs is the sharper test, but it can miss small classes. So AMI gets a test of its
        # own, and the two share the level.
        p_value = 2 * min(p_value, p_value_above_zero(counted, shuffled.index(key), value))
    return p_value < level
