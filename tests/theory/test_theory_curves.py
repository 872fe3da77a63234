"""Theory curves against exact sums, counted labels and the simulation."""

import itertools
import math

import numpy as np
import pytest
from scipy.stats import binom, entropy
from sklearn.metrics import mutual_info_score

import cvicore
from cvicore.bias.theory import has_closed_form, theory_curves
from cvicore.bias.truths import skewed_shares, whole_sizes
from cvicore.indices import INDICES, PARTITION_INDICES

CLOSED = [key for key, index in PARTITION_INDICES.items() if has_closed_form(index)]
SIMULATED = [key for key in PARTITION_INDICES if key not in CLOSED]


@pytest.mark.parametrize(("p1", "last"), [(0.1, 0.7492), (0.9, 0.2292), (0.8, 0.37), (0.2, 0.76)])
def test_rand_runs_from_one_half_to_its_known_end(p1, last):
    assert cvicore.expected_curve("RI", skewed_shares(p1, 5), [2, 15]) == pytest.approx([0.5, last], abs=5e-5)


@pytest.mark.parametrize(
    ("r", "threshold"), [(2, 0.5), (3, 0.666667), (4, 0.683013), (5, 0.689898), (10, 0.7), (50, 0.705857)]
)
def test_p_star_is_where_q_reaches_one_half(r, threshold):
    assert cvicore.p_star(r) == pytest.approx(threshold, abs=5e-7)
    assert (skewed_shares(cvicore.p_star(r), r) ** 2).sum() == pytest.approx(0.5, abs=1e-14)


def test_p_star_takes_arrays_and_tends_to_its_limit():
    assert cvicore.p_star([2, 10**12]) == pytest.approx([0.5, 1 / math.sqrt(2)])


@pytest.mark.parametrize("clusters", [1, 2, 3])
def test_mutual_information_is_the_mean_over_every_possible_candidate(clusters):
    truth = [0, 0, 0, 1, 1]
    scores = [mutual_info_score(truth, labels) for labels in itertools.product(range(clusters), repeat=5)]
    assert cvicore.expected_curve("MI", [0.6, 0.4], [clusters], n=5) == pytest.approx(np.mean(scores))


@pytest.mark.parametrize("clusters", [2, 9, 10, 11, 40, 41, 150, 5000])
def test_information_curves_match_binomial_sums_on_both_sides_of_the_series(clusters):
    sizes, n = np.array([4000, 997, 3]), 5000

    def mean_entropy(size):
        x = np.arange(1, size + 1)
        return -clusters * binom.pmf(x, size, 1 / clusters) @ (x / n * np.log(x / n))

    truth, candidate, joint = entropy(sizes), mean_entropy(n), sum(map(mean_entropy, sizes))
    mi, vi = (cvicore.expected_curve(key, sizes / n, [clusters], n=n)[0] for key in ("MI", "VI"))
    assert mi == pytest.approx(truth + candidate - joint, rel=2e-6)
    assert vi == pytest.approx(2 * joint - truth - candidate, rel=1e-8)


def test_mutual_information_follows_the_rule_of_thumb_when_cells_are_full():
    assert cvicore.expected_curve("MI", [0.2] * 5, [2, 15]) == pytest.approx([4 / 2e5, 56 / 2e5], rel=1e-3)


@pytest.mark.parametrize("key", CLOSED)
def test_the_theory_line_goes_through_the_simulated_dots(key):
    shares, clusters = [0.6, 0.3, 0.1], [2, 7]
    simulated = cvicore.simulate_curve(key, shares, clusters, trials=40, rng=1)
    error = 5 * simulated.scores.std(axis=1) / math.sqrt(40) + 1e-4 * np.abs(simulated.mean)
    assert (np.abs(cvicore.expected_curve(key, shares, clusters) - simulated.mean) <= error).all()


@pytest.mark.parametrize("key", SIMULATED)
def test_the_limit_line_is_what_the_simulation_tends_to(key):
    shares, clusters = np.array([0.6, 0.3, 0.1]), np.array([2, 3, 8])
    simulated = cvicore.simulate_curve(key, shares, clusters, n=10**11, trials=2, rng=0)
    assert theory_curves([INDICES[key]], shares, clusters, 1000)[0] == pytest.approx(simulated.mean, abs=1e-4)


def test_an_index_with_no_closed_form_gets_the_same_simulated_curve_every_time():
    first, second = (cvicore.expected_curve("accuracy", [0.5, 0.5], [4, 2]) for _ in range(2))
    assert first.tolist() == second.tolist() == pytest.approx([0.25, 0.5], abs=0.005)


@pytest.mark.parametrize("key", PARTITION_INDICES)
def test_degenerate_settings_stay_in_range(key):
    low, high = INDICES[key].bounds
    for shares, n in ([1.0], 10), ([0.5, 0.5, 0], 10), ([0.999, 0.001], 10), ([0.1] * 10, 10):
        curve = cvicore.expected_curve(key, shares, [1, 2, n], n=n)
        assert all(low - 1e-9 <= value <= high + 1e-9 for value in curve[np.isfinite(curve)])


def test_whole_sizes_sum_to_n_and_are_the_nearest():
    rng = np.random.default_rng(0)
    for n in 2, 7, 1000, 10**12:
        shares = rng.dirichlet(np.ones(9))
        sizes = whole_sizes(shares, n)
        assert sizes.sum() == n and np.abs(sizes - shares * n).max() < 1


@pytest.mark.parametrize("function", [cvicore.expected_curve, cvicore.simulate_curve, cvicore.predict_bias])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"index": "jacard"}, "Did you mean 'jaccard'"),
        ({"proportions": [0.5, 0.4]}, "sum to 0.9, not 1"),
        ({"proportions": [1.5, -0.5]}, "from 0 to 1"),
        ({"proportions": [math.nan, 1]}, "from 0 to 1"),
        ({"proportions": []}, "list of numbers"),
        ({"proportions": "half"}, "list of numbers"),
        ({"proportions": None}, "list of numbers"),
        ({"proportions": [[0.5], [0.5]]}, "list of numbers"),
        ({"clusters": []}, "must be whole"),
        ({"clusters": [0, 2]}, "at least 1"),
        ({"clusters": [2.5, 3]}, "must be whole"),
        ({"clusters": [2, None]}, "must be whole"),
        ({"clusters": [2, [3, 4]]}, "must be whole"),
        ({"clusters": [2, math.inf]}, "must be whole"),
        ({"clusters": "23"}, "must be whole"),
        ({"clusters": [2, 50], "n": 20}, "20 objects cannot fill 50 clusters"),
        ({"n": 1}, "at least 2"),
        ({"n": 10**30}, "under 2"),
        ({"n": [100, 200]}, "one whole number"),
    ],
)
def test_bad_settings_get_a_message(function, change, message):
    with pytest.raises(cvicore.InputError, match=message):
        function(**{"index": "RI", "proportions": [0.5, 0.5], "clusters": [2, 3]} | change)


@pytest.mark.parametrize("r", [1, 0, 2.5, "five", None, math.nan, []])
def test_p_star_refuses_what_is_no_number_of_classes(r):
    with pytest.raises(cvicore.InputError, match="number of classes"):
        cvicore.p_star(r)


def test_class_sizes_give_the_number_of_objects():
    sizes, shares = [100, 60, 40], [0.5, 0.3, 0.2]
    for curve in (
        cvicore.expected_curve,
        lambda *given, **more: cvicore.simulate_curve(*given, **more, rng=0).mean,
    ):
        assert curve("NMI", sizes, [2, 50]).tolist() == curve("NMI", shares, [2, 50], n=200).tolist()
        assert curve("NMI", sizes, [50])[0] > 100 * curve("NMI", shares, [50])[0]
    assert cvicore.predict_bias("RI", [160, 10, 10, 10, 10]) == "NCdec"
    with pytest.raises(cvicore.InputError, match="sum to 200, but n is 50"):
        cvicore.expected_curve("NMI", sizes, [2], n=50)
