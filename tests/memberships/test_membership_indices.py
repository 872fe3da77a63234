"""Overlapping and soft indices against brute force over pairs, and against their crisp forms."""

import math
import tracemalloc
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.sparse import csr_array

from cvicore import INDICES, InputError, metric, predict_bias, score
from cvicore.evaluation.jackknife import scores_without_one
from cvicore.indices import partners
from cvicore.labelings.counting import count_labels

TRUTH, FOUND = [{0, 1, 2, 3, 4}, {3, 4, 5, 6}, {6, 7, 8, 9}], [{0, 1, 2, 3}, {2, 3, 4, 5, 6}, {7, 8}, {8, 9}]
KEYS = [
    "omega",
    "overlapping_nmi",
    "overlapping_nmi_lfk",
    "best_match_f1",
    "bcubed_precision",
    "bcubed_recall",
]


def slow_omega(truth, found):
    pairs = [(truth[i] @ truth[j], found[i] @ found[j]) for i, j in combinations(range(len(truth)), 2)]
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    expected = Fraction(sum(first[shared] * second[shared] for shared in first), len(pairs) ** 2)
    observed = Fraction(int(sum(u == v for u, v in pairs)), len(pairs))
    return float((observed - expected) / (1 - expected)) if observed < 1 else 1.0


def slow_bcubed(truth, found):
    u, v = truth @ truth.T, found @ found.T
    return np.mean(
        [np.mean(np.minimum(a, b)[b > 0] / b[b > 0]) for a, b in zip(u, v, strict=True) if b.any()]
    )


def slow_matches(first, second):
    """Each cluster's best F1, its entropy, and the least that is left of that."""

    def h(*parts):
        return sum(-share * math.log2(share) for share in (part.mean() for part in parts) if share)

    rows = []
    for x in (column for column in first.T > 0 if column.any()):
        others = [column for column in second.T > 0 if column.any()]
        left = [
            h(x & y, ~x & ~y, x & ~y, ~x & y) - h(y, ~y)
            for y in others
            if h(x & y, ~x & ~y) > h(x & ~y, ~x & y)
        ]
        rows.append(
            (max(2 * (x & y).sum() / (x.sum() + y.sum()) for y in others), h(x, ~x), min([h(x, ~x), *left]))
        )
    return np.array(rows).T


def random_covers(seed, n=60):
    rng = np.random.default_rng(seed)
    covers = [
        rng.random((n, size)) < rng.random(size) ** rng.choice([1, 3]) * 0.9
        for size in rng.choice([2, 4, 18], 2)
    ]
    for cover in covers:
        cover[rng.integers(n)] = True
    return [cover.astype(int) for cover in covers]


@pytest.fixture(
    params=[(0, 1e9), (4, 1e9), (1e9, 1e9), (1e9, 0), (0.1, 0.08), (2, 1)],
    ids=["subsets", "subsets and sparse", "sparse", "dense", "subsets and dense", "all three"],
)
def each_way_of_counting(request, monkeypatch):
    monkeypatch.setattr(partners, "_STEPS_OF_A_SUBSET", request.param[0])
    monkeypatch.setattr(partners, "_STEPS_OF_A_DENSE_ENTRY", request.param[1])
    monkeypatch.setattr(partners, "_ENTRIES_AT_ONCE", 900)
    monkeypatch.setattr(partners, "_ENTRIES_IN_CACHE", 50)


def test_the_worked_examples():
    whole = [97 / 172, 0.498671036, 0.527890373, 43 / 54, 67 / 75, 147 / 200]
    assert list(score(TRUTH, FOUND, KEYS).values()) == approx(whole)
    assert list(score(TRUTH, FOUND[:3], KEYS[:4]).values()) == approx(
        [533 / 1028, 0.524117260, 0.542322314, 22 / 27]
    )
    first = np.array([0.9, 0.8, 0.6, 0.4, 0.1, 0])
    scores = score(list("aaabbb"), np.column_stack([first, 1 - first]))
    assert (scores["ARI"], scores["soft_adjusted_rand"], scores["pair_brier"]) == approx(
        (1, 0.345549738, 0.12472)
    )


@pytest.mark.parametrize("seed", range(25))
def test_overlapping_indices_equal_brute_force(seed, each_way_of_counting):
    truth, found = random_covers(seed)
    (f1, entropy, left), (its_f1, its_entropy, its_left) = (
        slow_matches(truth, found),
        slow_matches(found, truth),
    )
    expected = [
        slow_omega(truth, found),
        (sum(entropy - left) + sum(its_entropy - its_left)) / 2 / max(sum(entropy), sum(its_entropy)),
        1 - (np.mean(left / entropy) + np.mean(its_left / its_entropy)) / 2,
        (f1.mean() + its_f1.mean()) / 2,
        slow_bcubed(truth, found),
        slow_bcubed(found, truth),
    ]
    assert list(score(truth, found, KEYS).values()) == approx(expected, abs=1e-12)
    assert list(score(truth, truth[:, ::-1], overlapping=True).values()) == approx([1] * 7)


@pytest.mark.parametrize("most", [15, 16, 255, 256])
def test_pairs_are_counted_exactly_from_no_memberships_to_hundreds(most, each_way_of_counting):
    """Past 15 and 255 on both sides, what a pair shares needs a larger integer. Some objects are alike."""
    rng = np.random.default_rng(most)
    lengths = rng.choice([0, 1, 2, 3, 8, most], (70, 1))
    alike = rng.integers(70, size=100)
    truth, found = ((rng.random((70, most + 5)).argsort() < lengths)[alike].astype(int) for _ in range(2))
    expected = slow_omega(truth, found), slow_bcubed(truth, found), slow_bcubed(found, truth)
    scores = score(truth, found, ["omega", "bcubed_precision", "bcubed_recall"], overlapping=True)
    assert list(scores.values()) == approx(expected, abs=1e-12)


def test_many_memberships_in_few_clusters_are_scored_in_bounded_memory():
    """These objects meet 400 million times. The second half has the clusters of the first in other classes."""
    half = (np.random.default_rng(0).random((2500, 50)).argsort() < 20).astype(np.int8)
    truth, found = np.vstack([half, half[::-1]]), np.vstack([half, half])
    tracemalloc.start()
    omega = score(truth, found, "omega", overlapping=True)["omega"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pairs = np.tri(5000, k=-1, dtype=bool)
    u, v = ((side.astype(np.float32) @ side.T).astype(np.int8)[pairs] for side in (truth, found))
    chance = np.bincount(u, minlength=21) @ np.bincount(v, minlength=21) / len(u) ** 2
    assert omega == approx((np.mean(u == v) - chance) / (1 - chance), abs=1e-12)
    assert peak < 100e6


@pytest.mark.parametrize("seed", range(5))
def test_omega_without_one_object(seed, each_way_of_counting):
    truth, found = random_covers(seed, 25)
    table = count_labels(truth, found, memberships=True, overlapping=True)
    expected = [slow_omega(np.delete(truth, row, 0), np.delete(found, row, 0)) for row in range(25)]
    assert sorted(scores_without_one(table, INDICES["omega"]).repeat(table.counts)) == approx(
        sorted(expected)
    )


@pytest.mark.parametrize("seed", range(10))
def test_soft_indices_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    truth, shares = (
        rng.integers(rng.integers(2, 20), size=50),
        rng.dirichlet(np.full(rng.integers(2, 7), 0.4), 50),
    )
    i, j = np.triu_indices(50, 1)
    same, degree = truth[i] == truth[j], np.minimum(shares[i], shares[j]).sum(axis=1)
    agreement, by_chance = 1 - np.abs(same - degree).mean(), 1 - np.abs(same[:, None] - degree).mean()
    expected = (
        (agreement - by_chance) / (1 - by_chance),
        np.mean(((shares[i] * shares[j]).sum(axis=1) - same) ** 2),
    )
    frame = pd.DataFrame(shares).sample(frac=1, random_state=0)
    for labels, given in ((truth, shares), (truth, shares.tolist()), (pd.Series(truth), frame)):
        assert tuple(score(labels, given, ["soft_adjusted_rand", "pair_brier"]).values()) == approx(expected)
    assert score(shares, truth, "ARI") == score(shares.argmax(axis=1), truth, "ARI")


@pytest.mark.parametrize("seed", range(10))
def test_on_partitions_they_equal_their_crisp_forms(seed):
    rng = np.random.default_rng(seed)
    truth, labels = rng.integers(4, size=80), rng.integers(rng.integers(1, 30), size=80)
    crisp, nearly = score(truth, labels), np.eye(30)[labels] * (1 - 30e-12) + 1e-12
    assert score(truth, labels, ["omega", *KEYS[4:]]) == approx(
        {"omega": crisp["ARI"]} | {key: crisp[key] for key in KEYS[4:]}
    )
    assert (
        score(truth, labels, ["ARI", "omega"])["omega"]
        == metric("omega")(truth, labels)
        == approx(crisp["ARI"])
    )
    for shares in (labels, np.eye(30)[labels], nearly):
        soft = score(truth, shares, ["soft_adjusted_rand", "pair_brier"])
        assert list(soft.values()) == approx([crisp["ARI"], 1 - crisp["RI"]], abs=1e-8)


def test_every_shape_of_a_cover_gives_the_same():
    matrix = np.array([[member in cluster for cluster in FOUND[:3]] for member in range(10)])
    lists = [np.flatnonzero(row).tolist() for row in matrix]
    shapes = [
        matrix,
        csr_array(matrix),
        pd.DataFrame(matrix),
        matrix.astype(int).tolist(),
        lists,
        [*map(set, lists)],
    ]
    shapes += [
        dict(enumerate(lists)),
        pd.Series(lists),
        [*map(sorted, FOUND[:3])],
        {*map(frozenset, FOUND[:3])},
    ]
    by_object = [[at for at, cluster in enumerate(TRUTH) if member in cluster] for member in range(10)]
    for shape in shapes:
        assert [score(truth, shape, overlapping=True)["omega"] for truth in (TRUTH, by_object)] == approx(
            [533 / 1028] * 2
        )


def test_what_does_not_apply_is_refused(monkeypatch):
    with pytest.raises(InputError, match="ARI, does not apply where clusters overlap"):
        score(TRUTH, FOUND, ["omega", "ARI"])
    with pytest.raises(InputError, match="against a shuffle"):
        score(TRUTH, FOUND, chance="same_count")
    with pytest.raises(InputError, match="not here"):
        predict_bias("omega", [0.5, 0.5])
    for row, cause in (
        ([1.2, -0.2], "has a negative probability, -0.2"),
        ([0.5, 0.3], "sums to 0.8"),
        ([np.inf, 0], "sums"),
    ):
        with pytest.raises(InputError, match=f"Row 2 of the candidate {cause}"):
            score(list("aabb"), np.array([[0.5, 0.5], [0.9, 0.1], row, [0, 1]]))
    monkeypatch.setattr(partners, "MOST_STEPS", 10)
    with pytest.warns(UserWarning, match="past the limit of 10"):
        assert math.isnan(score(TRUTH, FOUND, "omega")["omega"])
