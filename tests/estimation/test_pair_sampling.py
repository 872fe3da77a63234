import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from cvicore import InputError, sample_pairs


def pairs_of(sample):
    return list(zip(sample.first.tolist(), sample.second.tolist(), strict=True))


@pytest.mark.parametrize("n", [2, 3, 4, 7, 10])
def test_drawing_every_pair_gives_each_once(n):
    assert sorted(pairs_of(sample_pairs(n, n * (n - 1) // 2, rng=0))) == list(combinations(range(n), 2))


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_the_stratum_is_together_in_any_with_exact_weights(count):
    labelings = np.random.default_rng(count).integers(2 + 3 * count, size=(count, 30))
    together = {pair for pair in combinations(range(30), 2) if np.equal(*labelings.T[list(pair)]).any()}
    assert sorted(pairs_of(sample_pairs(list(labelings), 435, rng=0))) == list(combinations(range(30), 2))
    sample = sample_pairs(list(labelings), 60, rng=0)
    inside = np.array([pair in together for pair in pairs_of(sample)])
    assert sample.weights[inside].sum() == pytest.approx(len(together))
    assert sample.weights[~inside].sum() == pytest.approx(435 - len(together))


def test_the_stratum_of_many_large_candidates_is_measured_closely():
    labelings = np.random.default_rng(0).integers(30, size=(10, 4000))
    apart = np.ones((4000, 4000), bool)
    for labels in labelings:
        apart &= labels[:, None] != labels
    sample = sample_pairs(list(labelings), 500, rng=0)
    assert sample.weights[apart[sample.first, sample.second]].sum() == pytest.approx(
        apart.sum() / 2, rel=0.003
    )


def test_pairs_are_equally_likely_within_a_stratum_however_many_candidates_join_them():
    a, b = [0, 0, 0, 0, 1, 1, 2, 3], [0, 0, 1, 1, 1, 1, 2, 2]
    counts = Counter(pairs_of(sample_pairs([a, b], 40_000, replace=True, rng=0)))
    assert len(counts) == 28
    for joined in (True, False):
        own = [count for (i, j), count in counts.items() if (a[i] == a[j] or b[i] == b[j]) == joined]
        assert chisquare(own).pvalue > 0.001


def test_the_order_does_not_tell_the_stratum():
    labels = np.arange(2000) % 5
    sample = sample_pairs(labels, 2000, rng=0)
    joined = labels[sample.first] == labels[sample.second]
    assert abs(joined[:1000].mean() - joined[1000:].mean()) < 0.07


@pytest.mark.parametrize("replace", [False, True])
def test_a_billion_objects_take_little_memory(replace):
    tracemalloc.start()
    sample = sample_pairs(10**9, 10_000, replace=replace, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6
    assert (sample.first < sample.second).all()
    assert [sample.first.mean(), sample.second.mean()] == pytest.approx([1e9 / 3, 2e9 / 3], rel=0.03)


def test_the_few_pairs_outside_a_giant_cluster_are_found():
    labels = np.r_[np.zeros(200_000, int), 1]
    assert (sample_pairs(labels, 100, rng=0).second == 200_000).sum() == 20


@pytest.mark.parametrize("labels", [[0] * 9, list(range(9))])
def test_with_one_stratum_the_sample_is_uniform(labels):
    assert sample_pairs(labels, 12, rng=0).weights.tolist() == [3] * 12


def test_every_way_of_giving_candidates_draws_the_same():
    a, b = list("aabbbccd"), [1, 2, 1, 2, 3, 3, 3, 3]
    array = np.array([a, b])
    ways = [[a, b], (a, b), {"a": a, "b": b}, pd.DataFrame({"a": a, "b": b}), array, array.T]
    assert len({tuple(pairs_of(sample_pairs(way, 9, rng=3))) for way in ways}) == 1
    assert pairs_of(sample_pairs([(label, 0) for label in a], 9, rng=3)) == pairs_of(
        sample_pairs(a, 9, rng=3)
    )


@pytest.mark.parametrize(
    ("candidates", "t", "message"),
    [
        (4, 7, "only 6 pairs"),
        (1, 1, "at least 2"),
        (9, 0, "at least 1"),
        (9, 2.5, "whole"),
        (10**10, 5, "at most"),
        (10**9, 10**9, "at most"),
        ([[0, 1], [0, 1, 2]], 1, "has 2 rows and the candidate “1” has 3"),
        ([0, None, 1], 1, "missing label"),
        ([], 1, "two or more"),
        ("abc", 1, "type str"),
    ],
)
def test_bad_input_is_named(candidates, t, message):
    with pytest.raises(InputError, match=message):
        sample_pairs(candidates, t)
