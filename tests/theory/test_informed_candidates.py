"""Candidates that know something: one class, or a share of all labels."""

import numpy as np
import pytest

import cvicore
from cvicore import Bias
from cvicore.bias.copied_class import (
    PAPER_CASES,
    copied_curve,
    copied_status,
    copied_truth,
    possible_q,
    q_star,
)
from cvicore.bias.good_candidates import GoodCandidates, reshaped
from cvicore.bias.truths import balanced_shares, skewed_shares
from cvicore.indices import PARTITION_INDICES, get_index

N = 100_000


@pytest.mark.parametrize(
    ("case", "q", "scores", "status"),
    [
        ("Figure 9a", 0.20213, [0.21304, 0.23187, 0.24967, 0.27058], Bias.NCinc),
        ("Figure 9b", 0.25333, [0.27536, 0.25743, 0.24242, 0.22680], Bias.NCdec),
    ],
)
def test_the_papers_two_cases(case, q, scores, status):
    shares = copied_truth(**PAPER_CASES[case])
    assert shares @ shares == pytest.approx(q, abs=5e-6)
    assert copied_curve(shares, np.array([2, 3, 5, 15]), N) == pytest.approx(scores, abs=5e-6)
    assert copied_status(shares) is status


def test_the_threshold_solves_its_quadratic_among_possible_truths():
    f = np.linspace(0.01, 0.99, 99)
    q, w, (lowest, highest) = q_star(f), f * (1 - 2 * f + 2 * f**2), possible_q(f)
    assert (2 - 3 * f) * q**2 + 2 * w * q - w == pytest.approx(0, abs=1e-14)
    assert ((lowest < q) & (q < highest)).all()
    assert q_star(0.2) == pytest.approx(0.22932, abs=5e-6)


def test_the_threshold_gives_the_direction_of_every_step_of_the_curve():
    rng = np.random.default_rng(0)
    for shares in rng.dirichlet([0.7] * 4, size=300):
        steps = np.sign(np.diff(copied_curve(shares, np.arange(2, 9), N)))
        assert set(steps) == {1 if copied_status(shares) is Bias.NCinc else -1}


def test_classes_are_merged_smallest_first_and_split_largest_first():
    shares = np.array([0.1, 0.6, 0.3])
    assert reshaped(shares, 2).tolist() == [[0, 0.1], [0.6, 0], [0, 0.3]]
    assert reshaped(shares, 3).tolist() == np.diag(shares).tolist()
    assert reshaped(shares, 4).tolist() == [[0.1, 0, 0, 0], [0, 0.3, 0.3, 0], [0, 0, 0, 0.3]]


@pytest.mark.parametrize("clusters", [2, 3, 7])
def test_curves_of_good_candidates_match_labels_made_that_way(clusters):
    rng, shares, kept, n = np.random.default_rng(0), np.array([0.5, 0.3, 0.2]), 0.6, 400_000
    cells = rng.choice(3 * clusters, size=n, p=reshaped(shares, clusters).ravel())
    truth, labels = np.divmod(cells, clusters)
    scores = cvicore.score(truth, np.where(rng.random(n) < kept, labels, rng.integers(clusters, size=n)))
    curves = GoodCandidates(shares).curves(list(PARTITION_INDICES.values()), kept, n)
    assert dict(zip(PARTITION_INDICES, curves[:, clusters - 2], strict=True)) == pytest.approx(
        scores, rel=0.04, abs=0.002
    )


@pytest.mark.parametrize(
    ("shares", "symbol", "kept", "picked"),
    [
        # Here Rand is 0.68 + 0.32 kept² at c = 5 and 0.7 + 0.28 kept² at c = 6, which cross at 0.707.
        (balanced_shares(5), "RI", 0.72, [5]),
        (balanced_shares(5), "RI", 0.70, [6]),
        (balanced_shares(5), "RI", 0.3, [15]),
        (balanced_shares(5), "ARI", 0.02, [5]),
        (balanced_shares(5), "ARI", 0, list(range(2, 16))),
        (balanced_shares(5), "purity", 1, list(range(5, 16))),
        (skewed_shares(0.8, 5), "RI", 0.5, [2]),
        (skewed_shares(0.8, 5), "VI", 1, [5]),
        (skewed_shares(0.3, 40), "P", 1, [40]),
    ],
)
def test_picks(shares, symbol, kept, picked):
    index, candidates = get_index(symbol), GoodCandidates(shares)
    (curve,) = candidates.curves([index], kept, N)
    assert candidates.clusters[candidates.picks(index, curve, N)].tolist() == picked
