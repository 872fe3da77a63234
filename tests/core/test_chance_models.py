"""Random partitions as the model of chance, against enumeration, exact integers and CluSim."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from pytest import approx
from scipy.special import stirling2
from scipy.stats import chisquare

from cvicore import INDICES, InputError, score
from cvicore.bias.models import model_of
from cvicore.contingency import Table
from cvicore.evaluation.jackknife import scores_without_one
from cvicore.indices import PARTITION_INDICES
from cvicore.indices.baselines import adjusted_for
from cvicore.indices.ensembles import ENSEMBLES
from cvicore.labelings.counting import count_labels

TRUTH, CANDIDATE = list("aaaaabbbbccc"), list("000011112233")
AMIS = ["AMI", "AMI-min", "AMI-geometric", "AMI-max"]
both_models = pytest.mark.parametrize("chance", ENSEMBLES)


@cache
def partitions(n):
    found = [()]
    for _ in range(n):
        found = [(*each, label) for each in found for label in range(max(each, default=-1) + 2)]
    return np.array(found)


def ensemble_of(chance, n, clusters):
    every = partitions(n)
    return every if chance == "any_partition" else every[every.max(axis=1) == clusters - 1]


def stack(truth, candidates):
    ones = np.eye(len(truth), dtype=int)
    return Table.from_grid(np.einsum("oi,toj->tij", ones[truth], ones[candidates]))


@pytest.mark.parametrize(
    ("chance", "rand", "adjusted", "amis"),
    [
        ("same_count", 0.611003907, 0.493646079, [0.4810961615, 0.5724145728, 0.4855955938, 0.4149054821]),
        ("any_partition", 0.643799970, 0.447025041, [0.1380375432] * 4),
    ],
)
def test_values_of_clusim(chance, rand, adjusted, amis):
    assert [*score(TRUTH, CANDIDATE, ["ARI", *AMIS], chance=chance).values()] == approx(
        [adjusted, *amis], abs=1e-9
    )
    assert model_of(chance).level(INDICES["rand"], count_labels(TRUTH, CANDIDATE)) == approx(rand, abs=1e-9)


@both_models
def test_only_ari_and_ami_depend_on_the_model(chance):
    usual, other = score(TRUTH, CANDIDATE), score(TRUTH, CANDIDATE, chance=chance)
    assert [INDICES[key].symbol for key in usual if usual[key] != other[key]] == ["ARI", *AMIS]


@both_models
@pytest.mark.parametrize("n", range(3, 10))
def test_exact_levels_are_the_means_over_all_partitions(chance, n):
    model, truth = model_of(chance), np.sort(np.arange(n) ** 2 % 7 % 3)
    exact = [index for index in PARTITION_INDICES.values() if model.is_exact(index)]
    assert {"RI", "ARI", "W1", "MI", "VI", "AMI", "Homogeneity"} < {index.symbol for index in exact}
    for clusters in range(1, n + 1) if chance == "same_count" else [2]:
        every = ensemble_of(chance, n, clusters)
        tables, one = stack(truth, every), count_labels(truth, every[every.max(axis=1) == clusters - 1][0])
        for index in exact:
            mean = adjusted_for(chance, index).evaluate(tables).mean()
            assert model.level(index, one) == approx(mean, abs=1e-11, nan_ok=True), (index.key, clusters)


@both_models
def test_simulated_levels_lie_within_their_stated_error_of_the_mean_over_all_partitions(chance):
    truth, every = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2]), ensemble_of(chance, 9, 3)
    found, tables = model_of(chance).simulation(count_labels(truth, np.arange(9) % 3)), stack(truth, every)
    for key in ("jaccard", "fowlkes_mallows", "normalized_mutual_info", "bcubed_f1", "accuracy"):
        scores, (level, error) = INDICES[key].evaluate(tables), found[key]
        assert abs(level - scores.mean()) < 3.5 * error
        assert error == approx(scores.std() / 10, rel=0.4)


@pytest.mark.parametrize(("chance", "clusters"), [("same_count", 2), ("same_count", 6), ("any_partition", 2)])
def test_draws_are_uniform_over_the_partitions(chance, clusters):
    shapes = Counter(tuple(sorted(np.bincount(each))) for each in ensemble_of(chance, 8, clusters))
    rng = np.random.default_rng(0)
    drawn = Counter(tuple(sorted(ENSEMBLES[chance].draw(8, clusters, rng))) for _ in range(3000))
    expected = [3000 * count / shapes.total() for count in shapes.values()]
    assert chisquare([drawn[shape] for shape in shapes], expected).pvalue > 0.001


@pytest.mark.parametrize("n", [2, 3, 7, 40, 600])
def test_the_chance_of_sharing_a_cluster_against_exact_stirling_and_bell_numbers(n):
    fewer, own = ([*map(int, stirling2(each, np.arange(n + 1), exact=True))] for each in (n - 1, n))
    counts = range(1, n + 1)
    exact = [float(Fraction(fewer[k], own[k])) for k in counts]
    assert ENSEMBLES["same_count"].joined(n, np.array(counts)) == approx(exact, rel=1e-11)
    assert ENSEMBLES["any_partition"].joined(n, 1) == approx(float(Fraction(sum(fewer), sum(own))), rel=1e-11)


def test_closed_forms_at_a_million_objects():
    n, joined = 10**6, ENSEMBLES["same_count"].joined
    assert joined(n, 10) == approx(1 / 10, rel=1e-10)
    assert joined(n, n - 1) == approx(1 / math.comb(n, 2), rel=1e-8)
    # S(n, n − 2) = C(n, 3) + 3 C(n, 4).
    assert joined(n, n - 2) == approx(math.comb(n - 1, 2) / (math.comb(n, 3) + 3 * math.comb(n, 4)), rel=1e-8)


@pytest.mark.parametrize(
    ("chance", "clusters"), [("same_count", 300), ("same_count", 400_000), ("any_partition", 1)]
)
def test_a_random_partition_of_a_million_objects_scores_zero(chance, clusters):
    rng, n = np.random.default_rng(0), 10**6
    sizes = ENSEMBLES[chance].draw(n, clusters, rng)
    candidate, truth = rng.permutation(np.arange(len(sizes)).repeat(sizes)), rng.zipf(1.5, n) % 50
    assert [*score(truth, candidate, ["ARI", "AMI"], chance=chance).values()] == approx([0, 0], abs=2e-4)


@both_models
def test_leaving_one_out_equals_scoring_again(chance):
    truth, candidate = (
        np.array([0] * 7 + [1] * 4 + [2, 2, 3]),
        np.array([0, 0, 0, 0, 1, 1, 4, 1, 2, 2, 2, 3, 3, 0]),
    )
    table = count_labels(truth, candidate).sparse()
    for key in ("adjusted_rand", "adjusted_mutual_info"):
        objects = [
            np.flatnonzero((truth == i) & (candidate == j))[0] for i, j in zip(*table.positions, strict=True)
        ]
        again = [
            score(np.delete(truth, at), np.delete(candidate, at), key, chance=chance)[key] for at in objects
        ]
        assert scores_without_one(table, adjusted_for(chance, INDICES[key])) == approx(again, abs=1e-12)


def test_an_unknown_model_is_refused():
    with pytest.raises(InputError, match="shuffle, same_count, any_partition"):
        score(TRUTH, CANDIDATE, chance="perm")
