import math

import numpy as np
import pytest

import cvicore


def test_clusters_that_all_overlap_are_refused_before_they_fill_the_memory():
    memberships = np.ones((4, 8000), bool)
    memberships[0, ::2] = False
    with pytest.warns(UserWarning, match="50,000,000 pairs"):
        scores = cvicore.score(memberships, memberships[::-1], "best_match_f1", overlapping=True)
    assert math.isnan(scores["best_match_f1"])
