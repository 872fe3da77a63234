"""Which way each index leans, and that noise is not mistaken for a lean."""

import numpy as np
import pytest

import cvicore
from cvicore import Bias, predict_bias
from cvicore.bias.profile import profiles
from cvicore.bias.simulation import SimulatedCurve
from cvicore.bias.status import rand_status, simulated_status, spread, theorem_2_case
from cvicore.bias.truths import balanced_shares, skewed_shares
from cvicore.indices import INDICES, select_indices
from cvicore.indices.pair_counting import TABLE_3

FLIPPING = ["RI", "Mirkin", "H", "GL", "RT", "MK"]
ALWAYS = {
    Bias.NCneu: "ARI W2 Γ Y PE SS1 P B2 GK AMI AMI-min AMI-geometric AMI-max",
    Bias.NCdec: "JI W1 FM Dice K MC RR FMG SS2 SS3 VI",
    Bias.NCinc: "B1 MI NMI NMI-min NMI-geometric NMI-max Homogeneity Completeness",
}
TRUTHS = [
    ([0.2] * 5, Bias.NCinc),
    ([0.02] * 50, Bias.NCinc),
    ([0.5, 0.5], Bias.NCneu),
    ([4 / 6, 1 / 6, 1 / 6], Bias.NCneu),
    (skewed_shares(0.7, 10), Bias.NCneu),
    (skewed_shares(cvicore.p_star(5) - 1e-7, 5), Bias.NCinc),
    (skewed_shares(cvicore.p_star(5) + 1e-7, 5), Bias.NCdec),
    (skewed_shares(cvicore.p_star(5) + 1e-11, 5), Bias.NCneu),
    ([0.49, 0.51], Bias.NCdec),
    ([0.51, 0.49], Bias.NCdec),
    (skewed_shares(0.99, 50), Bias.NCdec),
]


@pytest.mark.parametrize("n", [20_000, 100_000, 10**9])
@pytest.mark.parametrize(("shares", "status"), TRUTHS)
def test_the_status_of_every_index_with_a_closed_form(shares, status, n):
    expected = dict.fromkeys(FLIPPING, status)
    expected |= {symbol: always for always, symbols in ALWAYS.items() for symbol in symbols.split()}
    assert {symbol: predict_bias(symbol, shares, n=n) for symbol in expected} == expected
    assert rand_status(np.array(shares)) is status


def test_six_pair_indices_have_both_kinds_of_ground_truth_bias():
    found = profiles(TABLE_3)
    flipping = {index.key for index in select_indices(FLIPPING)}
    assert {key for key in found if found[key].gt1} == {key for key in found if found[key].gt2} == flipping
    assert found["jaccard"].always is Bias.NCdec and found["rand"].always is None


@pytest.mark.parametrize(
    ("sizes", "case", "status"),
    [
        ([8, 3, 1], "r > 2, case 1", Bias.NCdec),
        ([1, 4, 1], "r > 2, case 1", Bias.NCneu),
        ([6, 2, 2], "r > 2, case 1", Bias.NCinc),
        ([1, 1, 2], "r > 2, case 2", Bias.NCinc),
        ([1, 1, 1], "r > 2, case 3", Bias.NCinc),
        ([1, 3], "r = 2, case 1", Bias.NCdec),
        ([1, 1], "r = 2, case 2", Bias.NCneu),
    ],
)
def test_theorem_2_names_each_of_its_cases(sizes, case, status):
    words, found = theorem_2_case(np.array(sizes) / sum(sizes))
    assert words.startswith(case) and found is status


def test_noise_alone_is_not_called_a_bias_and_a_real_trend_is():
    rng, clusters, rand = np.random.default_rng(0), np.arange(2, 16), INDICES["rand"]

    def verdicts(trend, index=rand):
        noisy = (trend[:, None] + rng.normal(size=(14, 100)) for _ in range(200))
        return {simulated_status(index, SimulatedCurve(clusters, scores)) for scores in noisy}

    assert verdicts(0 * clusters) == {Bias.NCneu}
    assert verdicts(clusters / 8) == {Bias.NCinc}
    assert verdicts(clusters / 8, INDICES["mirkin"]) == {Bias.NCdec}
    assert verdicts(abs(clusters - 8) / 3) == {Bias.mixed}


@pytest.mark.parametrize("seed", range(5))
def test_flat_simulated_indices_are_neutral(seed):
    assert predict_bias("bARI", [0.25] * 4, rng=seed) is Bias.NCneu
    assert predict_bias("purity", [0.8, 0.1, 0.1], rng=seed) is Bias.NCneu


def test_accuracy_gains_a_little_up_to_r_clusters_and_then_falls():
    shares = balanced_shares(5)
    assert predict_bias("accuracy", shares, clusters=range(2, 6), rng=0) is Bias.NCinc
    assert predict_bias("accuracy", shares, clusters=range(5, 16), rng=0) is Bias.NCdec
    assert predict_bias("accuracy", shares, rng=0) is Bias.mixed
    gains = [np.diff(cvicore.expected_curve("accuracy", shares, [2, 5], n=n))[0] for n in (10**5, 10**7)]
    assert gains[0] < 0.002 and gains[0] / gains[1] == pytest.approx(10, rel=0.3)


def test_balanced_ari_has_a_small_real_lean_on_skewed_truths():
    shares, n, c, r = skewed_shares(0.9, 5), 100_000, np.array([2, 15]), 5
    overcount = (1 / shares).sum() / r**2 - 1
    expected = 2 * overcount * (r - 1) * (c - 1) / (n * (r + c - 2))
    simulated = cvicore.simulate_curve("bARI", shares, c, trials=4000, rng=0)
    assert simulated.mean == pytest.approx(expected, rel=0.05)
    assert predict_bias("bARI", shares, rng=0) is Bias.NCinc


def test_vi_turns_round_once_cells_hold_about_one_object():
    shares = balanced_shares(50)
    few, middling, many = cvicore.simulate_curve("VI", shares, [2, 20, 150], n=1000, trials=5, rng=0).mean
    assert few < middling > many
    assert predict_bias("VI", shares, n=1000) is Bias.mixed


def test_a_bias_needs_two_numbers_of_clusters_in_any_order():
    assert predict_bias("RI", iter([0.2] * 5), clusters=[9, 2, 9]) == "NCinc"
    with pytest.raises(cvicore.InputError, match="at least two different"):
        predict_bias("RI", [0.5, 0.5], clusters=[4, 4])


def test_a_spread_keeps_both_ends():
    assert spread(3, 6, 4).tolist() == [3, 4, 5, 6]
    assert spread(2, 128, 4).tolist() == [2, 8, 32, 128]
