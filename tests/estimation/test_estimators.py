import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, entropy
from sklearn import metrics

import cvicore
from cvicore import InputError, estimate_from_pairs, estimate_from_points, sample_pairs
from cvicore.estimation.planning import scrambled

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRUTH = np.random.default_rng(0).integers(4, size=3000)
CANDIDATE = scrambled(TRUTH, 0.8, np.random.default_rng(1))
ROWS = np.random.default_rng(2).choice(3000, 400, replace=False)


def answers(sample, truth=TRUTH):
    return truth[sample.first] == truth[sample.second]


@pytest.mark.parametrize("stratify", [False, True])
def test_answering_every_pair_gives_the_exact_scores(stratify):
    truth, candidate = TRUTH[:30], CANDIDATE[:30]
    sample, exact = sample_pairs(candidate, 435, stratify=stratify, rng=0), cvicore.score(truth, candidate)
    found = estimate_from_pairs(sample, answers(sample), candidate)
    assert len(found) == 28
    for key, each in found.items():
        assert [each.low, each.value, each.high] == pytest.approx([exact[key]] * 3), key


def test_labelling_every_point_gives_the_exact_scores():
    exact = cvicore.score(TRUTH, CANDIDATE)
    for key, each in estimate_from_points(range(3000), TRUTH, CANDIDATE).items():
        assert [each.low, each.value, each.high] == pytest.approx([exact[key]] * 3), key


def test_a_uniform_sample_gives_the_papers_estimator():
    sample = sample_pairs(3000, 500, rng=0)
    same, joined = answers(sample), answers(sample, CANDIDATE)
    found = estimate_from_pairs(sample, same, CANDIDATE)
    assert found["RI"].value == pytest.approx((same == joined).mean())
    assert found["JI"].value == pytest.approx(metrics.jaccard_score(same, joined))
    assert found["ARI"].value == pytest.approx(metrics.cohen_kappa_score(same, joined))
    assert found["mirkin"].value == pytest.approx(3000 * 2999 * (same != joined).mean())


def test_a_stratified_sample_is_reweighted():
    sample = sample_pairs(CANDIDATE, 500, rng=0)
    expected = metrics.cohen_kappa_score(
        answers(sample), answers(sample, CANDIDATE), sample_weight=sample.weights
    )
    assert estimate_from_pairs(sample, answers(sample), CANDIDATE)["ARI"].value == pytest.approx(expected)


def test_the_interval_of_a_proportion_is_mid_p():
    sample = sample_pairs(CANDIDATE, 100, replace=True, rng=0)
    same = answers(sample)[answers(sample, CANDIDATE)]
    found = estimate_from_pairs(sample, answers(sample), CANDIDATE)["wallace_2"]
    for end, tail in ((found.low, 0.975), (found.high, 0.025)):
        hits, trials = same.sum(), len(same)
        assert binom.cdf(hits, trials, end) - binom.pmf(hits, trials, end) / 2 == pytest.approx(
            tail, abs=0.006
        )


def test_every_index_has_an_interval_near_the_exact_score():
    sample, exact = sample_pairs(CANDIDATE, 2000, rng=0), cvicore.score(TRUTH, CANDIDATE)
    for found in (
        estimate_from_pairs(sample, answers(sample), CANDIDATE),
        estimate_from_points(ROWS, TRUTH[ROWS], CANDIDATE),
    ):
        for key, each in found.items():
            assert each.low < each.value < each.high, key
            assert abs(each.value - exact[key]) < 1.5 * each.half_width < abs(exact[key]), key


def test_points_give_miller_madow_and_the_samples_own_adjusted_scores():
    def corrected(*columns):
        counts = list(Counter(zip(*columns, strict=True)).values())
        return entropy(counts) + (len(counts) - 1) / 800

    u, v = TRUTH[ROWS], CANDIDATE[ROWS]
    mutual = corrected(u) + corrected(v) - corrected(u, v)
    found = estimate_from_points(ROWS, u, CANDIDATE)
    assert found["MI"].value == pytest.approx(mutual)
    assert found["VI"].value == pytest.approx(corrected(u, v) - mutual)
    assert found["NMI"].value == pytest.approx(2 * mutual / (corrected(u) + corrected(v)))
    assert found["AMI"].value == pytest.approx(metrics.adjusted_mutual_info_score(u, v))
    assert found["ARI"].value == pytest.approx(metrics.adjusted_rand_score(u, v))


def test_skips_are_left_out_counted_and_warned_of():
    sample = sample_pairs(3000, 100, rng=0)
    agrees = answers(sample) == answers(sample, CANDIDATE)
    for gap in (None, math.nan, pd.NA):
        with pytest.warns(UserWarning, match="30 of 100"):
            found = estimate_from_pairs(sample, [gap] * 30 + list(answers(sample)[30:]), CANDIDATE, "RI")
        assert found["RI"].value == pytest.approx(agrees[30:].mean())
    with pytest.warns(UserWarning, match="1 of 400"):
        found = estimate_from_points(ROWS, [None, *TRUTH[ROWS[1:]]], CANDIDATE, "RI")
    assert found["RI"].value == pytest.approx(metrics.rand_score(TRUTH[ROWS[1:]], CANDIDATE[ROWS[1:]]))


def test_a_sample_with_no_joined_pair_is_too_small_and_not_perfect():
    labels = np.arange(10**5) // 2
    sample, rows = sample_pairs(10**5, 30, rng=0), np.arange(0, 600, 20)
    for found in estimate_from_pairs(sample, [False] * 30, labels), estimate_from_points(rows, rows, labels):
        assert found["RI"].value == 1
        for key in ("ARI", "JI", "FM"):
            assert math.isnan(found[key].value)
            assert found[key].high == 1
            assert "too small" in found[key].notes[0]


def test_a_flawless_sample_leaves_doubt():
    sample = sample_pairs(TRUTH, 100, rng=0)
    for found in (
        estimate_from_pairs(sample, answers(sample), TRUTH),
        estimate_from_points(ROWS[:100], TRUTH[ROWS[:100]], TRUTH),
    ):
        assert 0.8 < found["ARI"].low < 0.96
        assert found["ARI"].value == found["ARI"].high == 1


def test_tiny_clusters_get_a_wide_interval_and_advice():
    truth = np.arange(20_000) // 4
    candidate = scrambled(truth, 0.8, np.random.default_rng(0))
    sample = sample_pairs(candidate, 500, rng=0)
    with pytest.warns(UserWarning, match="clusters are small"):
        found = estimate_from_pairs(sample, answers(sample, truth), candidate)
    assert found["ARI"].half_width > 0.25
    assert found["W2"].half_width < 0.11
    rows = np.random.default_rng(0).choice(20_000, len(ROWS), replace=False)
    with pytest.warns(UserWarning, match="too small for the table"):
        nmi = estimate_from_points(rows, truth[rows], candidate, "NMI")["NMI"]
    assert nmi.low < cvicore.score(truth, candidate, "NMI")["NMI"] < nmi.high


def test_a_candidate_that_the_sample_was_not_drawn_for_is_scored_with_a_warning():
    sample, other = sample_pairs(CANDIDATE, 3000, rng=0), TRUTH // 2
    with pytest.warns(UserWarning, match="other candidates"):
        found = estimate_from_pairs(sample, answers(sample), other, "ARI")["ARI"]
    assert found.value == pytest.approx(metrics.adjusted_rand_score(TRUTH, other), abs=0.04)
    assert not estimate_from_pairs(sample, answers(sample), CANDIDATE.astype(str), "ARI")["ARI"].notes


def test_pairing_tells_apart_candidates_whose_intervals_overlap():
    worse = scrambled(CANDIDATE, 0.95, np.random.default_rng(3))
    sample = sample_pairs([CANDIDATE, worse], 1000, rng=0)
    for estimate, difference, evidence in (
        (estimate_from_pairs, cvicore.difference_from_pairs, (sample, answers(sample))),
        (estimate_from_points, cvicore.difference_from_points, (ROWS, TRUTH[ROWS])),
    ):
        a, b = (estimate(*evidence, labels, "ARI")["ARI"] for labels in (CANDIDATE, worse))
        gap = difference(*evidence, CANDIDATE, worse, "ARI")["ARI"]
        assert a.low < b.high
        assert 0 < gap.low < gap.value == pytest.approx(a.value - b.value)
        assert gap == difference(*evidence, CANDIDATE, worse, "ARI")["ARI"]


@pytest.mark.parametrize("seed", range(40))
def test_tiny_and_degenerate_samples_give_ordered_intervals_without_numpy_warnings(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 9))
    truth, a, b = (rng.integers(rng.choice([1, 2, 50]), size=n) for _ in range(3))
    sample = sample_pairs(
        [a, b], rng.integers(n * (n - 1) // 2) + 1, replace=seed % 2, stratify=seed % 3, rng=rng
    )
    same = [None if rng.random() < 0.2 else answer for answer in answers(sample, truth)]
    rows = rng.choice(n, rng.integers(2, n + 1), replace=False)
    for found in (
        estimate_from_pairs(sample, same, a),
        estimate_from_points(rows, truth[rows], a),
        cvicore.difference_from_pairs(sample, same, a, b),
        cvicore.difference_from_points(rows, truth[rows], a, b),
    ):
        for each in found.values():
            assert each.low <= each.value <= each.high or (math.isnan(each.value) and each.notes)


def test_bad_input_is_named():
    sample = sample_pairs(CANDIDATE, 3, rng=0)
    for message, call in {
        "2 answers for 3 pairs": lambda: estimate_from_pairs(sample, [1, 0], CANDIDATE),
        "not 'no'": lambda: estimate_from_pairs(sample, [1, "no", 0], CANDIDATE),
        "drawn from 3,000": lambda: estimate_from_pairs(sample, [1, 1, 0], CANDIDATE[:-1]),
        "Label points instead": lambda: estimate_from_pairs(sample, [1, 1, 0], CANDIDATE, "NMI"),
        "what sample_pairs returned": lambda: estimate_from_pairs([(0, 1)], [1], CANDIDATE),
        "whole truth": lambda: estimate_from_points([0, 1], [0, 1], CANDIDATE, "purity"),
        "from 0 to 399": lambda: estimate_from_points(ROWS, TRUTH[ROWS], CANDIDATE[ROWS]),
        "whole numbers": lambda: estimate_from_points([True, False], [0, 1], CANDIDATE),
        "two different labels": lambda: estimate_from_points([4, 4, 5], [0, 1, 1], CANDIDATE),
        "at least two": lambda: estimate_from_points([], [], CANDIDATE),
    }.items():
        with pytest.raises(InputError, match=message):
            call()


def test_consensus_is_close_to_the_exact_matrix_and_reads_only_its_sample():
    class Watched(list):
        reads = 0

        def __getitem__(self, at):
            Watched.reads += 1
            return super().__getitem__(at)

        def __iter__(self):
            raise AssertionError("a pass over all labels")

    runs = {
        right: scrambled(TRUTH, right, np.random.default_rng(k)) for k, right in enumerate((0.6, 1, 0.7), 5)
    }
    found = cvicore.estimate_consensus({name: Watched(run) for name, run in runs.items()}, 800, rng=0)
    exact = np.array([[metrics.adjusted_rand_score(a, b) for b in runs.values()] for a in runs.values()])
    assert Watched.reads == 3 * 800
    assert found.central == 1
    assert ((found.low <= exact) & (exact <= found.high) & (found.high - found.low < 0.12)).all(axis=None)
    assert cvicore.estimate_consensus(runs, 5000).similarity.to_numpy() == pytest.approx(exact)
    assert cvicore.estimate_consensus(runs, 800, "VI", rng=0).central == 1


def test_a_table_with_more_cells_than_points_is_warned_of_even_when_its_cells_are_full():
    truth, split = np.arange(10_000) % 20, np.arange(10_000) % 40
    assert "too small for the table" in estimate_from_points(ROWS, truth[ROWS], split, "AMI")["AMI"].notes[0]
    assert not estimate_from_points(ROWS, TRUTH[ROWS], CANDIDATE, "AMI")["AMI"].notes
