"""Quick, seeded versions of benchmarks/estimates.py, and the paper's experiment."""

import numpy as np
import pytest

import cvicore
from cvicore.estimation.dissection import cut_squares
from cvicore.estimation.experiment import Method, run_experiment
from cvicore.indices import get_index
from harness.estimates import METHODS, PAIR_INDICES, Case, hard_cases, measure, planned_ratio, standard_case

HARD = hard_cases(10_000)


def table_of(case):
    grid = np.zeros((case.truth.max() + 1,) * 2, int)
    np.add.at(grid, (case.truth, case.labelings[0]), 1)
    return grid


def experiment(grid, index, sizes, replace=True, trials=1000):
    return run_experiment(grid, get_index(index), np.array(sizes), trials, replace, np.random.default_rng(0))


@pytest.mark.parametrize("index", PAIR_INDICES)
def test_the_error_falls_as_one_over_t(index):
    for errors in experiment(table_of(standard_case(5, True)), index, [500, 5000]).values():
        assert errors.squared[0, 0] / errors.squared[0, 1] == pytest.approx(10, rel=0.2)


def test_stratifying_halves_the_error_at_a_hundred_clusters():
    case = standard_case(100, False)
    uniform, stratified = (measure(case, method, 1000, 200, ("ARI",)) for method in METHODS[:2])
    assert stratified.squared_error <= uniform.squared_error / 2
    lab = experiment(table_of(case), "ARI", [1000], replace=False, trials=300)
    assert lab[Method.STRATIFIED].squared[0] == pytest.approx(stratified.squared_error, rel=0.35)


@pytest.mark.parametrize("replace", [True, False])
def test_a_proportion_has_the_papers_variance(replace):
    grid, t = np.array([[30, 10], [15, 45]]), 3162
    p = cvicore.score(np.repeat([0, 1], [40, 60]), np.repeat([0, 1, 0, 1], grid.ravel()), "RI")["RI"]
    errors = experiment(grid, "RI", [10, t], replace, 4000)[Method.UNIFORM]
    assert errors.variance[0, 1] == pytest.approx(
        p * (1 - p) / t * (1 if replace else (4950 - t) / 4949), rel=0.08
    )
    assert errors.bias[1, 1] < 0 < errors.bias[2, 1]
    assert errors.squared[0] == pytest.approx(errors.variance[0] + errors.bias[0] ** 2)


def test_cut_squares_count_like_their_labels():
    rand = []
    for pair in cut_squares(40, np.random.default_rng(0)).values():
        labels = np.full((2, 40, 40), -1)
        for side, pieces in zip(labels, (pair.truth, pair.candidate), strict=True):
            for label, ((left, bottom), (right, top)) in enumerate(pieces):
                side[left:right, bottom:top] = label
        assert labels.min() == 0
        assert (table_of(Case(labels[0].ravel(), [labels[1].ravel()])) == pair.grid).all()
        rand.append(cvicore.score(*labels.reshape(2, -1), "RI")["RI"])
    assert rand == sorted(rand, reverse=True)


@pytest.mark.parametrize("method", METHODS)
def test_the_planner_keeps_its_promise(method):
    case = standard_case(20, True, 20_000)
    assert planned_ratio(case, method, "ARI", 0.06, None) == pytest.approx(1, abs=0.2)
    unlike_the_guess = HARD["no better than chance"]
    pilot = unlike_the_guess.evidence(method, 4000, np.random.default_rng(0))
    wanted = 0.002 if method == "points" else 0.02
    assert planned_ratio(unlike_the_guess, method, "ARI", wanted, pilot) == pytest.approx(1, abs=0.2)


def test_the_planner_never_asks_for_more_than_there_is():
    assert cvicore.plan_pairs([0, 0, 1, 1, 2], 1e-9) == 10
    assert cvicore.plan_points(np.arange(50) % 3, 1e-9, "AMI") == 50
    for bad in (0, -1, float("nan"), "wide"):
        with pytest.raises(cvicore.InputError, match="half-width"):
            cvicore.plan_pairs([0, 0, 1], bad)


def test_a_trivial_candidate_does_not_decide_the_plan():
    labels = np.arange(500) % 5
    assert (
        cvicore.plan_points([labels, np.zeros(500), np.arange(500)], 0.1)
        == cvicore.plan_points(labels, 0.1)
        < 250
    )
