"""Small runs of the simulations, with the bounds that they must keep. pytest runs them."""

import numpy as np
import pytest

import cvicore
from benchmarks import duels, entities
from benchmarks.estimates import INFORMATION
from benchmarks.honest_leads import CASES, share_clear
from benchmarks.intervals import coverage
from harness import estimates
from harness.entities import cases

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

HARD = estimates.hard_cases(10_000)


@pytest.mark.parametrize("setting", [(100, 3, False, 0.8), (300, 10, True, 0.5)])
def test_the_reports_intervals_cover(setting):
    """With 800 samples a share has a standard error of 0.8 points, so these ends are three away from 94.5%."""
    for name, share in coverage(*setting, samples=800).items():
        assert 0.92 <= share <= 0.985, name


@pytest.mark.parametrize(
    "case", ["8 donors, 4,000 cells", "Samples of 8 donors", "20 settings against 2", "Ten 80% subsamples"]
)
def test_equals_rarely_get_a_clear_lead_and_a_real_one_is_found(case):
    """Tested as independent objects or data sets, half get one. benchmarks.honest_leads has trials enough for 5%."""
    assert share_clear(CASES[case], False, 40) < 0.25
    assert share_clear(CASES[case], True, 10) >= 0.8


@pytest.mark.parametrize("method", estimates.METHODS)
def test_intervals_cover(method):
    cases = [
        estimates.standard_case(5, False, 10_000),
        estimates.standard_case(100, True, 10_000),
        *HARD.values(),
    ]
    shares = np.array([estimates.measure(case, method, 200, 60).coverage for case in cases])
    assert shares.mean() >= 0.93
    assert shares.min() >= 0.85


@pytest.mark.parametrize("method", estimates.METHODS[1:])
def test_paired_intervals_cover(method):
    cases = [case for case in HARD.values() if len(case.labelings) > 1]
    assert np.mean([estimates.measure_difference(case, method, 300, 50).coverage for case in cases]) >= 0.93


def test_information_intervals_cover_in_a_sparse_table():
    case = estimates.standard_case(100, False, 10_000)
    assert estimates.measure(case, "points", 500, 30, INFORMATION).coverage.min() >= 0.93


@pytest.mark.parametrize("draw", entities.DRAWS)
def test_intervals_from_entities_cover(draw):
    shares = np.array([entities.measure(case, draw, 200, 25).coverage for _, case in cases(20_000)])
    assert shares.mean(axis=0).min() >= 0.93


def test_looking_often_names_no_winner_among_equals_where_plain_intervals_do():
    case = duels.equals(estimates.twins(0, 5_000))
    a, b = (cvicore.score(case.truth, labels, "ARI")["ARI"] for labels in case.labelings)
    assert a == pytest.approx(b, abs=1e-15)
    runs = [duels.coming_in(case, "difference", 60, np.random.default_rng(seed)) for seed in range(16)]
    safe, hasty = (
        sum(duels.first_winner(case, run, anytime, 60)[0] < np.inf for run in runs)
        for anytime in (True, False)
    )
    assert safe <= 1 < 3 <= hasty
