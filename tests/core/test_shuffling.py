"""Chance levels and leave-one-out scores against enumeration."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cvicore import compare, score
from cvicore.bias import chance
from cvicore.bias.chance import SHUFFLE, shared_pairs_moments
from cvicore.bias.theory import has_closed_form
from cvicore.contingency import PairCounts, Table
from cvicore.evaluation.jackknife import scores_without_one
from cvicore.indices import PARTITION_INDICES, select_indices
from cvicore.labelings.counting import count_labels
from cvicore.reports.sections.scores import headline_table
from tests.core.test_index_values import related_labels

TRUTH, CANDIDATE = [0, 0, 0, 1, 1, 2, 2, 2], [0, 0, 1, 1, 1, 1, 2, 3]


@pytest.fixture(scope="module")
def enumerated():
    """Every index on every shuffle, and the chance levels that a report gives."""
    shuffles = pd.DataFrame([score(TRUTH, shuffled) for shuffled in set(permutations(CANDIDATE))])
    return shuffles, compare({"truth": TRUTH, "mine": CANDIDATE}).chance.loc["mine"]


@pytest.mark.parametrize("index", PARTITION_INDICES.values(), ids=PARTITION_INDICES)
def test_a_chance_level_is_the_mean_over_all_shuffles_or_is_marked_approximate(enumerated, index):
    values, level = enumerated[0][index.key], enumerated[1][index.key]
    if SHUFFLE.simulates(index):
        assert level == approx(values.mean(), abs=0.4 * values.std())
    else:
        assert (level == approx(values.mean(), rel=1e-9, abs=1e-15)) == SHUFFLE.is_exact(index)
    if not (SHUFFLE.simulates(index) or SHUFFLE.is_exact(index)):
        # Each side has 7 of the 28 pairs together, so 7/4 are shared on average.
        assert level == approx(index.formula(PairCounts(1.75, 5.25, 5.25, 15.75)), abs=1e-15)


def test_jaccards_level_is_shown_as_approximate(enumerated):
    assert (enumerated[1]["jaccard"], enumerated[0]["jaccard"].mean()) == approx((1 / 7, 0.150), abs=5e-4)
    (row,) = headline_table(compare({"truth": TRUTH, "mine": CANDIDATE}).evaluation).rows
    assert [cell.detail for cell in row if "≈" in cell.detail] == ["≈0.143"]


def test_chance_levels_of_a_sparse_table_agree_with_shuffled_labels():
    rng = np.random.default_rng(0)
    truth, candidate = rng.integers(200, size=(2, 1500))
    levels = SHUFFLE.simulated_levels(count_labels(truth, candidate), select_indices("purity"))
    shuffled = [score(truth, rng.permutation(candidate), "purity")["purity"] for _ in range(50)]
    assert levels["purity"] == approx(np.mean(shuffled), abs=np.std(shuffled))


@pytest.mark.parametrize("sizes", [([9], [2, 3, 4]), ([2, 3, 4], [9]), ([9], [9])])
def test_a_single_class_or_cluster_leaves_one_table(sizes):
    grids = chance.shuffled_grids(*map(np.array, sizes), 2, np.random.default_rng(0))
    assert (grids.sum(axis=2).tolist(), grids.sum(axis=1).tolist()) == ([sizes[0]] * 2, [sizes[1]] * 2)


def test_drawn_tables_keep_their_sizes_and_their_moments():
    sizes = np.array([2, 3, 3]), np.array([1, 1, 2, 4])
    stack = Table.from_grid(chance.shuffled_grids(*sizes, 4000, np.random.default_rng(0)))
    assert (stack.class_sizes == [2, 3, 3]).all() and (stack.cluster_sizes == [1, 1, 2, 4]).all()
    assert (stack.pairs.k11.mean(), stack.pairs.k11.var()) == approx((7 / 4, 93 / 112), rel=0.06)


def test_moments_of_shared_pairs():
    assert shared_pairs_moments(count_labels(TRUTH, CANDIDATE)) == (Fraction(7, 4), Fraction(93, 112))


@pytest.mark.parametrize(("n", "classes", "clusters"), [(200, 2, 2), (60, 5, 8), (100, 80, 80)])
def test_shuffles_seldom_pass_for_better_than_chance(n, classes, clusters):
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=n)
    p_values = [SHUFFLE.p_value(count_labels(truth, rng.integers(clusters, size=n))) for _ in range(1500)]
    assert np.mean(np.array(p_values) < 0.05) < 0.065
    assert SHUFFLE.p_value(count_labels(truth, truth)) < 1e-6


@pytest.mark.parametrize(
    "labels",
    [
        related_labels(0, 25),
        related_labels(5, 12),
        (TRUTH, CANDIDATE),
        ([0, 0, 0, 1], [0, 1, 2, 2]),
        ([0, 0, 0, 0], [0, 0, 0, 1]),
    ],
)
def test_leave_one_out_equals_scoring_again(labels):
    truth, candidate = map(np.array, labels)
    table = count_labels(truth, candidate).sparse()
    again = []
    for row, column in zip(table.rows, table.columns, strict=True):
        leaving = np.flatnonzero((truth == row) & (candidate == column))[0]
        again.append(score(np.delete(truth, leaving), np.delete(candidate, leaving)))
    for index in filter(has_closed_form, PARTITION_INDICES.values()):
        expected = [scores[index.key] for scores in again]
        assert scores_without_one(table, index) == approx(expected, abs=1e-11, nan_ok=True), index.key
