"""Sparse matching against scipy's dense solver."""

import math

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

from cvicore import compare, score, study
from cvicore.contingency import Table
from cvicore.indices import assignment
from cvicore.labelings.counting import count_labels


@pytest.mark.parametrize(("dense_solver", "rounds"), [(True, 0), (False, 0), (False, 2), (False, 10**6)])
@pytest.mark.parametrize("moved", [0.05, 0.4, 1])
@pytest.mark.parametrize(("n", "classes", "clusters"), [(1500, 700, 700), (3000, 300, 900), (9000, 500, 280)])
def test_best_matching_is_optimal(monkeypatch, dense_solver, rounds, moved, n, classes, clusters):
    if not dense_solver:
        monkeypatch.setattr(assignment, "_SMALL_GRID", 0)
    monkeypatch.setattr(assignment, "_ROUNDS_PAST_CELLS", 0 if rounds else math.inf)
    monkeypatch.setattr(assignment, "_FEW_ROUNDS", rounds)
    monkeypatch.setattr(assignment, "_SPARSEST_GRID", math.inf if dense_solver else 0)
    rng = np.random.default_rng(n)
    truth = rng.integers(classes, size=n)
    candidate = np.where(rng.random(n) < moved, rng.integers(clusters, size=n), truth % clusters)
    table = count_labels(truth, candidate).sparse()
    sizes = table.class_sizes[table.rows] + table.cluster_sizes[table.columns]
    for weights in (table.counts, table.counts / table.class_sizes[table.rows], table.counts / sizes):
        grid = np.zeros(table.shape)
        grid[table.rows, table.columns] = weights
        cells = assignment.best_matching(table, weights)
        assert len(set(table.rows[cells])) == len(set(table.columns[cells])) == len(cells)
        assert weights[cells].sum() == pytest.approx(grid[linear_sum_assignment(grid, maximize=True)].sum())


def test_slow_matching_is_left_out_unless_it_is_named(monkeypatch):
    labels = np.random.default_rng(0).integers(1000, size=(2, 10_000))
    whole = score(*labels)
    monkeypatch.setattr(assignment, "QUICK_STEPS", 1000)
    with pytest.warns(UserWarning, match="was not computed.*one web"):
        quick = score(*labels)
    assert [key for key, value in quick.items() if math.isnan(value)] == ["pair_sets_index", "ceaf_e"]
    assert score(*labels, "ceaf_e")["ceaf_e"] == whole["ceaf_e"] and quick["accuracy"] == whole["accuracy"]
    table = dict(zip(("truth", "mine"), labels, strict=True))
    assert compare(table).candidates["mine"].score_gaps["ceaf_e"].kind == "not computed"
    assert "CEAF-e not computed" in compare(table).to_html()
    assert compare(table, index="ceaf_e").scores.loc["mine", "ceaf_e"] == pytest.approx(whole["ceaf_e"])
    assert study(table, indices="ceaf_e").settings["ceaf_e"].item() == pytest.approx(whole["ceaf_e"])


def test_accuracy_on_700_random_clusters_which_takes_the_sparse_solver():
    truth, candidate = np.random.default_rng(0).integers(700, size=(2, 7000))
    grid = np.zeros((700, 700))
    np.add.at(grid, (truth, candidate), 1)
    expected = grid[linear_sum_assignment(grid, maximize=True)].sum() / 7000
    assert score(truth, candidate, "accuracy")["accuracy"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(20))
def test_small_tables_and_stacks_of_them_need_no_solver(seed):
    rng = np.random.default_rng(seed)
    grids = rng.poisson(rng.choice([0.3, 3, 300]), (15, *rng.integers(1, 14, size=2))) + np.eye(1, dtype=int)
    for weights in (grids, grids / grids.sum(axis=2, keepdims=True) ** 0.5):
        expected = [grid[linear_sum_assignment(grid, maximize=True)].sum() for grid in weights]
        found = assignment.matched_weight(Table.from_grid(grids), weights.reshape(15, -1))
        assert found == pytest.approx(expected, rel=1e-12)


def test_a_crowded_table_is_budgeted_by_its_cost_too(monkeypatch):
    labels = np.random.default_rng(0).integers(400, size=(2, 40_000))
    whole = score(*labels)
    monkeypatch.setattr(assignment, "QUICK_STEPS", 1000)
    assert score(*labels) == whole
    monkeypatch.setattr(assignment, "QUICK_DENSE_STEPS", 10**6)
    with pytest.warns(UserWarning, match="was not computed.*one web"):
        quick = score(*labels)
    assert math.isnan(quick["ceaf_e"]) and quick["accuracy"] == whole["accuracy"]
    assert score(*labels, "ceaf_e")["ceaf_e"] == whole["ceaf_e"]


@pytest.mark.parametrize("seed", range(40))
def test_the_weight_is_the_best_whether_or_not_each_class_can_have_its_heaviest_cell(monkeypatch, seed):
    monkeypatch.setattr(assignment, "_STEPS_IN_PYTHON", 0)
    rng = np.random.default_rng(seed)
    classes, clusters = rng.choice([1, 5, 40, 60], 2)
    truth = rng.integers(classes, size=120)
    moved = rng.random(120) < rng.choice([0, 0.03, 0.1, 0.5])
    table = count_labels(truth, np.where(moved, rng.integers(clusters, size=120), truth % clusters)).sparse()
    for weights in (table.counts, table.counts / table.margins[0], table.counts / np.add(*table.margins)):
        grid = np.zeros(table.shape)
        grid[table.rows, table.columns] = weights
        best = grid[linear_sum_assignment(grid, maximize=True)].sum()
        assert assignment.matched_weight(table, weights) == pytest.approx(best, rel=1e-12)


def test_long_tables_of_tiny_clusters_keep_their_entropies():
    rng = np.random.default_rng(0)
    truth = rng.integers(80_000, size=160_000)
    candidate = np.where(rng.random(len(truth)) < 0.1, -1, truth)
    alone = np.where(candidate < 0, -1 - np.arange(len(truth)), candidate)
    expected = normalized_mutual_info_score(truth, alone)
    report = compare(
        {"truth": truth, "a": candidate, "b": alone},
        noise={"b": None},
        candidates=["a", "b"],
        unassigned="singletons",
    )
    found = [report.candidates[name].score("normalized_mutual_info") for name in "ab"]
    assert found == pytest.approx([expected] * 2, abs=1e-12)
