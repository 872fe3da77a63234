"""What holds for every index in the registry, so that a new one is tested by being added."""

import math

import numpy as np
import pytest
from pytest import approx

from cvicore import score
from cvicore.contingency import Table
from cvicore.indices import PARTITION_INDICES, get_index
from cvicore.indices.pair_counting import TABLE_3
from cvicore.labelings.counting import count_labels
from tests.core.test_index_values import related_labels, small_partitions

every_index = pytest.mark.parametrize("index", PARTITION_INDICES.values(), ids=list(PARTITION_INDICES))


@pytest.fixture(scope="module")
def many_scores():
    partitions = small_partitions(5)
    pairs = [(u, v) for u in partitions[::3] for v in partitions] + [
        related_labels(seed) for seed in range(40)
    ]
    return [score(*pair) for pair in pairs] + [score([0, 0, 1], [0, 1, 1]), score([0, 0, 1, 1], [0, 1, 0, 1])]


def test_the_paper_has_26_pair_indices():
    assert len(TABLE_3) == 26


@every_index
def test_found_by_key_and_symbol_in_any_case(index):
    assert all(get_index(name) is index for name in (index.key.upper(), index.symbol, index.symbol.lower()))
    assert index.latex.count("{") == index.latex.count("}")


@every_index
def test_stays_within_its_bounds(index, many_scores):
    values = [scores[index.key] for scores in many_scores if math.isfinite(scores[index.key])]
    assert index.bounds[0] - 1e-12 <= min(values) < max(values) <= index.bounds[1] + 1e-12


@every_index
def test_names_and_order_of_objects_do_not_matter(index):
    truth, candidate = related_labels(1)
    order = np.random.default_rng(0).permutation(len(truth))
    renamed = [f"class {9 - label}" for label in truth[order]], 1000 * candidate[order] - 7
    assert score(*renamed, index.key) == approx(score(truth, candidate, index.key), rel=1e-12)


@every_index
def test_the_truth_beats_a_near_copy_and_that_beats_a_shuffle(index):
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=600)
    near = np.where(rng.random(600) < 0.85, truth, rng.integers(4, size=600))
    merits = [
        index.sign * score(truth, each, index.key)[index.key]
        for each in (truth, near, rng.permutation(truth))
    ]
    assert merits[0] > merits[1] > merits[2]


@every_index
def test_its_stated_best_is_what_the_formula_gives(index):
    table = Table.from_grid(np.diag([10**8, 2 * 10**8, 3 * 10**8]) + np.eye(3, k=1, dtype=int))
    other = Table.from_grid(np.diag([40, 40]))
    if index.best is None:
        assert index.evaluate(table) != approx(index.evaluate(other), rel=1e-3, abs=0)
    elif math.isfinite(index.bounds[1]):
        assert index.evaluate(table) == approx(index.best, abs=1e-4)
    else:
        assert index.evaluate(other) == index.best == index.bounds[0]


@every_index
def test_a_stack_scores_like_its_tables_one_by_one(index):
    # Few objects, so that some tables have empty clusters or a single one.
    grids = np.random.default_rng(2).multinomial([3, 0, 2, 1], [0.7, 0.2, 0.1], size=(40, 4))
    singly = []
    for grid in grids:
        rows, columns = np.nonzero(grid)
        singly.append(
            score(rows.repeat(grid[rows, columns]), columns.repeat(grid[rows, columns]), index.key)[index.key]
        )
    assert index.evaluate(Table.from_grid(grids)) == approx(singly, abs=1e-12, nan_ok=True)


@every_index
def test_copies_of_a_column_score_like_the_singletons_they_stand_for(index):
    table = Table.from_cells(
        np.array([0, 0, 1, 1, 2]),
        np.array([0, 1, 0, 2, 3]),
        np.array([4, 1, 2, 1, 1]),
        np.array([1, 3, 5, 2]),
    )
    written_out = count_labels(
        [0] * 7 + [1] * 7 + [2] * 2, [0] * 4 + [1, 2, 3] + [0, 0, 4, 5, 6, 7, 8] + [9, 10]
    )
    assert index.evaluate(table) == approx(index.evaluate(written_out.sparse()), abs=1e-12)
