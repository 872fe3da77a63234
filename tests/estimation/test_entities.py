import math

import numpy as np
import pandas as pd
import pytest

import cvicore
from cvicore import InputError, estimate_from_entities
from harness.entities import cases, resolved

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRUTH, CANDIDATE = [*"aaabbc", None, None, None, None], [1, 1, 2, 2, 2, 3, 3, 3, 4, 4]
FOUR = ["pair_precision", "pair_recall", "bcubed_precision", "bcubed_recall"]
CASES = dict(cases(20_000))


def values(found):
    return [each.value for each in found.values()]


@pytest.mark.parametrize(
    ("weights", "expected"),
    [("size", [5 / 16, 5 / 9, 16 / 27, 23 / 27]), ("uniform", [2 / 5, 1 / 2, 2 / 3, 7 / 9])],
)
def test_the_ratios_of_a_worked_example(weights, expected):
    assert values(estimate_from_entities(TRUTH, CANDIDATE, FOUR, weights=weights)) == pytest.approx(expected)


def test_recall_and_the_candidates_own_pairs_give_the_other_indices():
    found = estimate_from_entities(TRUTH, CANDIDATE)
    right, true = 8 * 5 / 16, 8 * 5 / 16 / (5 / 9)
    assert found["f1"].value == pytest.approx(2 * right / (8 + true))
    chance = 8 * true / 45
    assert found["ARI"].value == pytest.approx((right - chance) / ((8 + true) / 2 - chance))
    assert len(found) == 31


def test_the_truth_may_be_a_series_or_dict_of_the_resolved_records_alone():
    ids = [f"r{i}" for i in range(10)]
    truth, candidate = pd.Series(TRUTH, ids), pd.Series(CANDIDATE, ids)
    expected = values(estimate_from_entities(TRUTH, CANDIDATE, FOUR))
    for given in (
        truth[::-1],
        truth.dropna()[::-1],
        truth.dropna().to_dict(),
        [0, 0, 0, 1, 1, 2, *[math.nan] * 4],
    ):
        assert values(estimate_from_entities(given, candidate, FOUR)) == pytest.approx(expected)


@pytest.mark.parametrize("weights", ["size", "uniform"])
def test_resolving_every_entity_gives_the_exact_scores(weights):
    case = CASES["heavy tail"]
    exact = cvicore.score(case.truth, case.labelings[0])
    for key, each in estimate_from_entities(case.truth, case.labelings[0], weights=weights).items():
        assert [each.low, each.value, each.high] == pytest.approx([exact[key]] * 3), key


def test_entities_that_are_in_every_sample_do_not_skew_the_value():
    case = dict(cases())["heavier tail"]
    drawn = np.random.default_rng(0).choice(case.truth, 2000)
    truth = np.where(np.isin(case.truth, drawn), case.truth, np.nan)
    found = estimate_from_entities(truth, case.labelings[0], "precision")["W2"]
    assert found.value == pytest.approx(cvicore.score(case.truth, case.labelings[0], "W2")["W2"], abs=0.005)


def test_a_sample_that_met_two_duplicates_gives_no_pair_score():
    labels = np.concatenate([np.arange(400) // 2, np.arange(200, 100_000)])
    truth = np.where((labels < 2) | (labels > 99_700), labels, np.nan)
    found = estimate_from_entities(truth, labels)
    assert math.isnan(found["recall"].value)
    assert "Resolve more entities" in found["recall"].notes[0]
    assert found["B3F"].value == 1


def test_random_points_and_pairs_give_no_number_for_small_clusters():
    case, rng = dict(cases())["10% duplicated"], np.random.default_rng(0)
    candidate = case.labelings[0]
    exact, sample = cvicore.score(case.truth, candidate), cvicore.sample_pairs(case.labelings, 500, rng=0)
    same = case.truth[sample.first] == case.truth[sample.second]
    found = [cvicore.estimate_from_pairs(sample, same, candidate)]
    for rows in (rng.choice(len(candidate), 1500, replace=False) for _ in range(5)):
        found.append(cvicore.estimate_from_points(rows, case.truth[rows], candidate))
    for key, each in ((key, row[key]) for row in found for key in ("ARI", "recall", "f1")):
        assert math.isnan(each.value)
        assert each.low <= exact[key] <= each.high <= 1
        assert "Sample entities instead" in " ".join(each.notes)


@pytest.mark.parametrize("seed", range(40))
def test_tiny_and_degenerate_samples_stay_in_range(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 12))
    truth, candidate = (rng.integers(rng.choice([1, 2, 50]), size=n) for _ in range(2))
    truth = np.where(np.isin(truth, rng.choice(truth, 2)), truth, np.nan)
    for key, each in estimate_from_entities(truth, candidate, weights=["size", "uniform"][seed % 2]).items():
        floor, ceiling = cvicore.INDICES[key].bounds
        assert floor <= each.low <= each.high <= ceiling
        assert each.low <= each.value <= each.high or (math.isnan(each.value) and each.notes)


def test_bad_input_is_named():
    for message, call in {
        "weights must be": lambda: estimate_from_entities(TRUTH, CANDIDATE, weights="big"),
        "an entity that is resolved": lambda: estimate_from_entities([None] * 10, CANDIDATE),
        "has 10 rows": lambda: estimate_from_entities(TRUTH[:6], CANDIDATE),
        "the candidate lacks": lambda: estimate_from_entities({"a": 1, "z": 1}, {"a": 1, "b": 1}),
        "Label points instead": lambda: estimate_from_entities(TRUTH, CANDIDATE, "AMI"),
        "Sample entities instead": lambda: cvicore.estimate_from_points([0, 1], [0, 1], CANDIDATE, "B3F"),
    }.items():
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize("draw", ["sheet", "size", "uniform"])
def test_honest_samples_raise_no_doubt(draw):
    rng = np.random.default_rng(0)
    for case in CASES.values():
        for t in (10, 100, 1000) * 5:
            assert not resolved(case, draw, t, rng).doubts(case.candidates)


@pytest.mark.parametrize("seed", range(8))
def test_an_f1_lies_between_its_precision_and_its_recall(seed):
    """With a few answers, a plain ratio is often so far off that it is replaced."""
    rng = np.random.default_rng(seed)
    candidate = rng.integers(1000, size=1000)
    truth = np.full(1000, None)
    truth[rng.choice(1000, 3, replace=False)] = range(3)
    found = estimate_from_entities(truth, candidate, ["B3P", "B3R", "B3F"])
    precision, recall, f1 = (each.value for each in found.values())
    assert f1 == pytest.approx(2 * precision * recall / (precision + recall))


def test_one_huge_entity_is_counted_even_for_a_candidate_that_joins_nothing():
    rng = np.random.default_rng(0)
    truth = np.where(rng.random(3000) < 0.3, 0, rng.integers(1, 2000, 3000))
    sample = pd.Series(truth)[np.isin(truth, truth[rng.choice(3000, 60)])]
    (found,) = values(estimate_from_entities(sample, pd.Series(np.arange(3000)), ["rand"]))
    assert found == pytest.approx(cvicore.score(truth, np.arange(3000), "rand")["rand"], abs=0.002)
