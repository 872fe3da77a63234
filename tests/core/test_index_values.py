"""Each index against answers found another way."""

import math
from fractions import Fraction
from itertools import product

import clustering_mi
import numpy as np
import pytest
from genieclust import compare_partitions as genie
from pytest import approx
from sklearn import metrics

from cvicore import score
from cvicore.contingency import Table
from cvicore.indices import PARTITION_INDICES
from cvicore.indices.pair_counting import TABLE_3
from tests.core import slow_formulas as slow

SCIKIT_LEARN = {
    "rand": metrics.rand_score,
    "adjusted_rand": metrics.adjusted_rand_score,
    "fowlkes_mallows": metrics.fowlkes_mallows_score,
    "mutual_info": metrics.mutual_info_score,
    "homogeneity": metrics.homogeneity_score,
    "completeness": metrics.completeness_score,
} | {
    f"{kind}_mutual_info{suffix}": lambda u, v, function=function, mean=mean: function(
        u, v, average_method=mean
    )
    for kind, function in (
        ("normalized", metrics.normalized_mutual_info_score),
        ("adjusted", metrics.adjusted_mutual_info_score),
    )
    for suffix, mean in (("", "arithmetic"), ("_min", "min"), ("_geometric", "geometric"), ("_max", "max"))
}


def related_labels(seed, n=40, most=5):
    rng = np.random.default_rng(seed)
    r, c = rng.integers(2, most + 1, 2)
    truth = np.append(np.arange(r), rng.choice(r, n - r, p=rng.dirichlet(np.ones(r))))
    return truth, np.where(rng.random(n) < rng.random(), truth % c, rng.integers(c, size=n))


def small_partitions(n):
    return [
        p for p in product(range(n), repeat=n) if all(p[i] <= max(p[:i], default=-1) + 1 for i in range(n))
    ]


@pytest.mark.parametrize("seed", range(25))
def test_against_definitions_and_scikit_learn(seed):
    truth, candidate = related_labels(seed)
    scores = score(truth, candidate)
    for key, formula in slow.pair_indices(slow.pair_counts(truth, candidate)).items():
        if math.isfinite(scores[key]) and scores["rand"] < 1:
            assert scores[key] == approx(float(formula()), rel=1e-12, abs=1e-300), key
    expected = slow.set_indices(list(truth), list(candidate))
    expected |= {key: function(truth, candidate) for key, function in SCIKIT_LEARN.items()}
    joint = slow.entropy(list(zip(truth, candidate, strict=True)))
    expected["variation_of_information"] = 2 * joint - slow.entropy(truth) - slow.entropy(candidate)
    assert {key: scores[key] for key in expected} == approx(expected, abs=1e-11)


def test_every_pair_of_partitions_of_four_objects_follows_the_rules_for_zero():
    for truth, candidate in product(small_partitions(4), repeat=2):
        scores = score(truth, candidate)
        if truth == candidate:
            assert all(
                scores[key] == index.best
                for key, index in PARTITION_INDICES.items()
                if index.best is not None
            )
            continue
        for key, formula in slow.pair_indices(slow.pair_counts(truth, candidate)).items():
            try:
                assert scores[key] == approx(float(formula()), abs=1e-14), key
            except ZeroDivisionError:
                assert key in SCIKIT_LEARN or not math.isfinite(scores[key]), key
        sizes = {len(set(truth)), len(set(candidate))}
        for key, function in SCIKIT_LEARN.items():
            if key == "adjusted_mutual_info_min" and 4 in sizes and 1 not in sizes:
                assert math.isnan(scores[key])
            else:
                assert scores[key] == approx(function(truth, candidate), abs=1e-12), (key, truth, candidate)


@pytest.mark.parametrize("n", [6, 15, 40, 3000])
def test_reduced_mutual_information_against_its_authors_package(n):
    for seed in range(25):
        truth, candidate = related_labels(seed, n, most=min(n - 1, 30))
        expected = clustering_mi.normalized_mutual_information(candidate, truth)
        assert score(truth, candidate, "RMI")["RMI"] == approx(expected, abs=1e-5)


def test_newer_indices_on_known_labels():
    scores = score(list("aaaaabbbbccc"), list("000011112233"), ["CD", "RMI", "CEAF-e"])
    # The best matching is a with 0, b with 1 and c with 3.
    assert list(scores.values()) == approx([0.337486676, 0.26416, 2 * (8 / 9 + 6 / 8 + 4 / 5) / 7], abs=5e-6)
    assert len(TABLE_3) == 26


def test_zero_over_zero_is_nan_and_more_over_zero_is_infinite():
    assert math.isnan(score([0, 0, 1], [0, 1, 2])["wallace_2"])
    assert score([0, 1, 2], [0, 0, 1])["minkowski"] == math.inf
    assert score([0, 0, 1], [0, 0, 1])["yule"] == math.inf


@pytest.mark.parametrize("seed", range(10))
def test_matching_indices_against_genieclust(seed):
    truth, candidate = related_labels(seed, n=500, most=12)
    scores = score(truth, candidate)
    assert scores["pair_sets_index"] == approx(genie.pair_sets_index(truth, candidate))
    as_many = np.where(truth == 0, candidate % (truth.max() + 1), truth)  # genieclust wants a square table.
    as_many[0] = 0
    assert score(truth, as_many)["NCA"] == approx(genie.normalized_clustering_accuracy(truth, as_many))


def test_balanced_indices_equal_plain_ones_on_labels_that_were_balanced_by_repeating_them():
    # Classes of 12, 4 and 2 rescale to 6 each: rows (8, 4, 0), (0, 2, 2), (0, 0, 2) to those below.
    scores = score([0] * 12 + [1] * 4 + [2] * 2, [0] * 8 + [1] * 6 + [2] * 4)
    balanced = [0] * 6 + [1] * 6 + [2] * 6, [0] * 4 + [1] * 5 + [2] * 9
    assert scores["balanced_adjusted_rand"] == approx(metrics.adjusted_rand_score(*balanced))
    assert scores["balanced_normalized_mutual_info"] == approx(
        metrics.normalized_mutual_info_score(*balanced)
    )


def test_worked_example():
    scores = score(
        ["a", "a", "a", "a", "a", "a", "a", "b", "b", "b", "c", "c"],
        ["0", "0", "0", "1", "1", "1", "1", "2", "2", "2", "2", "3"],
    )
    expected = {
        "RI": 25 / 33, "ARI": 0.44126984126984126, "Mirkin": 32, "JI": 3 / 7, "H": 17 / 33, "W1": 0.48, "W2": 0.8,
        "FM": 0.6196773353931867, "MK": 0.8, "Γ": 0.4709159547540238, "Y": 1.5444444444444445, "Dice": 0.6, "K": 0.64,
        "MC": 0.28, "PE": 0.5450980392156862, "SS1": 0.7379818268770924, "B1": 0.7805325987144169, "RR": 2 / 11,
        "FMG": 0.5196773353931867, "P": 0.0005318029650884744, "B2": 0.09573002754820936, "SS2": 3 / 11,
        "SS3": 0.514958454119508, "GL": 25 / 29, "RT": 25 / 41, "GK": 0.8424242424242424, "MI": 0.7721697457057797,
        "NMI": 0.6876958885671062, "AMI": 0.5636263138136287, "VI": 0.7013326393748689, "purity": 11 / 12,
        "homogeneity": 0.8046663625910615, "completeness": 0.6004162672734742, "inverse_purity": 2 / 3,
        "bcubed_precision": 0.875, "bcubed_recall": 53 / 84, "bcubed_f1": 0.7332015810276679,
        "element_centric": 23 / 42,
    }  # fmt: skip
    assert {name: scores[name] for name in expected} == approx(expected, rel=1e-12)


i = np.arange(200_000)


@pytest.mark.parametrize(
    ("truth", "candidate", "expected"),
    [
        (i // 100_000, i >= 120_000, {"ARI": 3199960 / 4999951, "FM": 0.823686040233}),
        ([0] * 1000, [0] * 999 + [1], {"NMI": 0}),
        (i[:120_000] % 1200, i[:120_000] % 1000, {"AMI": 0.632669650425}),
        (i // 2, i // 4, {"ARI": 199996 / 399995, "NMI": 0.968962684127, "accuracy": 0.5}),
        (list("aaaaabb"), list("0001100"), {"accuracy": 4 / 7, "purity": 5 / 7}),
        (
            list("aaaabbbb"),
            list("00112222"),
            {"NMI-min": 1, "NMI-max": 2 / 3, "AMI-min": 1, "AMI": 0.7444526138158921},
        ),
        (list("aaabbbccc"), list("012012012"), {"ARI": -1 / 3, "AMI": -0.441156329369}),
        ([7, 7], [3, 3], {"RI": 1, "ARI": 1, "NMI": 1, "AMI": 1}),
        ([1, 2, 3], [4, 5, 6], {"FM": 1, "JI": 1, "ARI": 1, "AMI": 1}),
    ],
)
def test_values_that_are_easy_to_get_wrong(truth, candidate, expected):
    scores = score(truth, candidate, list(expected))
    assert {name: scores[name] for name in expected} == approx(expected, abs=1e-11)


@pytest.mark.parametrize("n", [30_000, 300_000])
def test_ami_where_the_series_replaces_the_sum(n):
    truth, candidate = related_labels(3, n, most=3)
    assert score(truth, candidate, "AMI")["AMI"] == approx(
        metrics.adjusted_mutual_info_score(truth, candidate), abs=1e-10
    )


def test_a_trillion_objects_nearly_independent_give_exact_pair_indices():
    grid = np.array([[250_000_000_001, 249_999_999_999], [249_999_999_999, 250_000_000_001]])
    within = sum(math.comb(int(count), 2) for count in grid.ravel())
    margin = 2 * math.comb(500_000_000_000, 2)
    counts = within, margin - within, margin - within, math.comb(10**12, 2) - 2 * margin + within
    table, formulas = Table.from_grid(grid), slow.pair_indices(counts)
    assert table.pairs == counts
    for index in TABLE_3:
        assert index.evaluate(table) == approx(float(Fraction(formulas[index.key]())), rel=1e-14, abs=0), (
            index.key
        )


def test_memory_order_does_not_matter():
    grid = np.array([[5, 1, 0], [2, 7, 3]])
    for index in PARTITION_INDICES.values():
        assert index.evaluate(Table.from_grid(np.asfortranarray(grid))) == index.evaluate(
            Table.from_grid(grid)
        )
