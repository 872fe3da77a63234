"""The planted cases that test the deciding index are what they claim to be."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from harness.mistakes import MISTAKES, with_mistake


def rightly_placed(truth, labels):
    table = contingency_matrix(truth, labels)
    return table[linear_sum_assignment(-table)].sum()


@pytest.mark.parametrize("seed", range(20))
def test_each_further_mistake_misplaces_more_objects(seed):
    rng = np.random.default_rng(seed)
    labels = truth = np.arange(12).repeat(rng.integers(5, 200, 12))
    for kind in rng.permutation(MISTAKES):
        before, labels = labels, with_mistake(truth, labels, kind, rng)
        assert rightly_placed(truth, labels) < rightly_placed(truth, before)
