"""Sampling where two candidates disagree, and looking as the answers come."""

import itertools
import math

import numpy as np
import pytest

import cvicore
from cvicore.estimation.confidence import Confidence
from cvicore.estimation.paired import PairedComparison
from cvicore.indices import get_index
from cvicore.reports.estimates import paired_verdict
from harness import entities
from harness.estimates import measure_difference, twins

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def duel_after(case, method, t, seed=0):
    evidence = case.evidence(method, t, np.random.default_rng(seed))
    return PairedComparison.of(
        evidence, {"b": case.candidates[1], "a": case.candidates[0]}, get_index("ARI"), anytime=True
    )


@pytest.mark.parametrize("seed", range(30))
def test_every_pair_is_in_one_stratum_and_all_answers_give_the_exact_difference(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(4, 14))
    truth, a, b = (rng.integers(rng.choice([2, 3, 30]), size=n) for _ in range(3))
    b[:2] = [0, 0] if a[0] != a[1] else [0, 1]
    sample = cvicore.sample_pairs([a, b], n * (n - 1) // 2, focus="difference", rng=seed)
    assert sorted(zip(sample.first, sample.second, strict=True)) == list(itertools.combinations(range(n), 2))
    assert (
        sample.strata == (a[sample.first] == a[sample.second]) + 2 * (b[sample.first] == b[sample.second])
    ).all()
    gap = cvicore.difference_from_pairs(
        sample, truth[sample.first] == truth[sample.second], a, b, anytime=True
    )
    exact = cvicore.score(truth, a)["RI"] - cvicore.score(truth, b)["RI"]
    assert [gap["RI"].low, gap["RI"].value, gap["RI"].high] == pytest.approx([exact] * 3)
    for t in range(1, 7):
        part = cvicore.sample_pairs([a, b], t, focus="difference", replace=seed % 2, rng=seed)
        assert (len(part), part.weights.sum()) == (t, pytest.approx(len(sample)))


@pytest.mark.parametrize("redrawn", [0.005, 0.02])
def test_near_twins_get_an_interval_three_times_narrower(redrawn):
    case = twins(redrawn)
    old, new = (
        measure_difference(case, "stratified", 500, 20),
        measure_difference(case, "difference", 500, 100),
    )
    assert old.half_width > 3 * new.half_width
    assert new.coverage >= 0.9


def test_with_small_clusters_the_sign_is_settled_but_not_the_size():
    duel = duel_after(next(entities.cases(20_000))[1], "difference", 500)
    assert duel.names == ("a", "b")
    assert math.isnan(duel.lead.value)
    assert "“a” is better than “b”: ARI differs by up to 0." in paired_verdict(duel, "500 pairs")


def test_the_boundary_holds_a_random_walk_at_all_times():
    walks = np.abs(np.random.default_rng(0).normal(size=(2000, 3000)).cumsum(axis=1))
    times = np.arange(1, 3001)
    crossed = [
        (walks > [Confidence.of(t, anytime).z * t**0.5 for t in times]).any(axis=1).mean()
        for anytime in (True, False)
    ]
    assert 0.02 < crossed[0] <= 0.05 < 0.4 < crossed[1]


@pytest.mark.parametrize("method", ["stratified", "points"])
def test_an_open_duel_says_about_how_many_answers_settle_it(method):
    case = twins(0.05, 20_000)
    duels = [duel for seed in range(9) if (duel := duel_after(case, method, 150, seed)).open]
    foreseen = 150 + int(np.median([duel.more for duel in duels]))
    assert "more answers should settle it" in paired_verdict(
        min(duels, key=lambda duel: duel.more), "150 answers"
    )
    soon, late = (
        sum(duel_after(case, method, t, seed).decided for seed in range(10))
        for t in (foreseen // 3, 2 * foreseen)
    )
    assert soon <= 3 < 8 <= late


def test_a_lead_too_small_to_matter_is_called_so():
    assert "practically equal" in paired_verdict(
        duel_after(twins(0.002, 20_000), "difference", 100), "100 pairs"
    )
    assert "practically equal" not in paired_verdict(
        duel_after(twins(0.02, 20_000), "difference", 100), "100 pairs"
    )


def test_a_focus_that_cannot_be_met_is_named():
    labels = np.arange(20) % 4
    for message, (candidates, focus) in {
        "same clustering": ([labels, labels + 1], "difference"),
        "exactly two": ([labels, labels // 2, labels % 2], "difference"),
        "focus must be": (labels, "gap"),
    }.items():
        with pytest.raises(cvicore.InputError, match=message):
            cvicore.sample_pairs(candidates, 10, focus=focus)
