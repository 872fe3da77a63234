"""Sparse matching against scipy's dense solver."""

import math

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from cvicore import score
from cvicore.indices import assignment
from cvicore.labelings.counting import count_labels


@pytest.mark.parametrize("dense_solver", [True, False])
@pytest.mark.parametrize("moved", [0.05, 0.4, 1])
@pytest.mark.parametrize(("n", "classes", "clusters"), [(1500, 700, 700), (3000, 300, 900), (9000, 500, 280)])
def test_best_matching_is_optimal(monkeypatch, dense_solver, moved, n, classes, clusters):
    if not dense_solver:
        monkeypatch.setattr(assignment, "_SMALL_GRID", 0)
    monkeypatch.setattr(assignment, "_SPARSEST_GRID", math.inf if dense_solver else 0)
    rng = np.random.default_rng(n)
    truth = rng.integers(classes, size=n)
    candidate = np.where(rng.random(n) < moved, rng.integers(clusters, size=n), truth % clusters)
    table = count_labels(truth, candidate).sparse()
    for weights in (table.counts, table.counts / table.class_sizes[table.rows]):
        grid = np.zeros(table.shape)
        grid[table.rows, table.columns] = weights
        cells = assignment.best_matching(table, weights)
        assert len(set(table.rows[cells])) == len(set(table.columns[cells])) == len(cells)
        assert weights[cells].sum() == pytest.approx(grid[linear_sum_assignment(grid, maximize=True)].sum())


def test_a_tangle_too_large_to_match_says_so_and_spares_the_other_indices():
    rng = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="accuracy was not computed.*one web"):
        scores = score(*rng.integers(60_000, size=(2, 400_000)), ["accuracy", "purity"])
    assert math.isnan(scores["accuracy"])
    assert 0 < scores["purity"] < 1


def test_accuracy_on_700_random_clusters_which_takes_the_sparse_solver():
    truth, candidate = np.random.default_rng(0).integers(700, size=(2, 7000))
    grid = np.zeros((700, 700))
    np.add.at(grid, (truth, candidate), 1)
    expected = grid[linear_sum_assignment(grid, maximize=True)].sum() / 7000
    assert score(truth, candidate, "accuracy")["accuracy"] == pytest.approx(expected)
