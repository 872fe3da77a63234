"""What the report says about real and made-up labelings."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import cvicore
from cvicore import InputError, compare
from cvicore.arguments import POLICIES
from cvicore.indices import PARTITION_INDICES
from cvicore.resources import EXAMPLES
from tests.report.helpers import finding, mentions, warns

DIGITS, SKEWED = EXAMPLES["digits"].path, EXAMPLES["skewed"].path
KMEANS = [f"kmeans_{k}" for k in (2, 4, 6, 8, 10, 12, 16, 20, 30)]


@pytest.fixture(scope="module")
def digits():
    return compare(DIGITS)


def noisy(truth, moved, seed):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(truth)) < moved, rng.permutation(truth), truth)


def test_digits(digits):
    assert (digits.n, digits.truth.clusters, digits.truth.q) == (1797, 10, approx(0.100, abs=5e-4))
    assert (digits.recommended, digits.decided_by, digits.bias["rand"]) == (
        "ward_10",
        "adjusted_rand",
        "NCinc",
    )
    ward = digits.scores.loc["ward_10", ["rand", "adjusted_rand", "jaccard"]]
    assert list(ward) == approx([0.9612, 0.7940, 0.6886], abs=5e-5)
    assert (digits.lead.runner_up, digits.lead.low > 0) == ("kmeans_10", True)
    among_losers = finding(digits, "bias-within-method")
    assert mentions(among_losers, "kmeans", "RI", "kmeans_16") and not among_losers.warning
    assert among_losers.text in digits.to_html()


def test_every_score_equals_the_librarys(digits):
    frame = pd.read_csv(DIGITS)
    for name in ("dbscan", "kmeans_4"):
        assert digits.scores.loc[name].to_dict() == approx(
            cvicore.score(frame["truth"], frame[name]), rel=1e-12
        )


def test_bias_changes_the_winner_among_k_means():
    report = compare(DIGITS, candidates=KMEANS)
    assert (report.winners["rand"], report.winners["adjusted_rand"]) == (["kmeans_16"], ["kmeans_10"])
    assert report.winners_after_chance["rand"] == ["kmeans_10"]
    assert report.winners_after_chance["normalized_mutual_info"] == report.winners["adjusted_mutual_info"]
    (changed,) = (
        each for each in report.findings if each.code == "bias-changes-winner" and mentions(each, "RI")
    )
    head_start = report.chance.loc["kmeans_16", "rand"] - report.chance.loc["kmeans_10", "rand"]
    assert mentions(changed, "kmeans_16", "kmeans_10", 10) and not mentions(changed, head_start)
    assert not warns(report, "bias-changes-winner")
    assert report.drift.clusters == (2, 30)
    assert report.drift.scores["rand"] == approx((0.5, 0.9 - 0.8 / 30), abs=1e-4)


def test_the_policy_for_noise_changes_the_winner(digits):
    scores = [each["adjusted_rand"] for each in digits.candidates["hdbscan"].by_policy.values()]
    assert scores == approx([0.479, 0.633, 0.920], abs=5e-4)
    assert warns(digits, "policy-changes-winner", POLICIES["drop"], "hdbscan", 0.920, "ward_10")
    dropped = compare(DIGITS, candidates=["ward_10", "hdbscan"], unassigned="drop")
    assert (dropped.recommended, dropped.candidates["hdbscan"].n) == ("hdbscan", 1797 - 513)


def test_skewed_digits():
    report = compare(SKEWED)
    assert (report.truth.q, report.bias["rand"]) == (approx(0.649, abs=5e-4), "NCdec")
    assert [report.winners[key] for key in ("rand", "adjusted_rand", "jaccard")] == [["kmeans_2"]] * 3
    assert (report.recommended, report.decided_by) == ("ward_10", "adjusted_mutual_info")
    assert report.winners["variation_of_information"] == ["hdbscan"]
    assert warns(report, "indices-disagree", "ARI", "AMI", "kmeans_2")
    assert any(
        each.code == "rival-wins" and mentions(each, 10, 11, "Rand index", 0.647) for each in report.findings
    )
    assert report.candidates["hdbscan"].unassigned == report.n
    assert warns(report, "trivial-clustering", "hdbscan", "VI")
    assert report.outcome == "close"


@pytest.mark.parametrize(
    ("policy", "ari", "n"), [("cluster", 2 / 23, 8), ("singletons", 8 / 43, 8), ("drop", 1, 4)]
)
def test_policies(policy, ari, n):
    report = compare({"truth": list("aaaabbbb"), "dbscan": [0, 0, -1, None, 1, 1, -1, -1]}, unassigned=policy)
    assert (report.scores.loc["dbscan", "adjusted_rand"], report.candidates["dbscan"].n) == (approx(ari), n)


def test_an_even_table_gets_an_interval_that_holds_other_samples():
    truth, rng = np.arange(200) % 4, np.random.default_rng(0)
    ends = compare({"truth": truth, "merged": truth // 2}).candidates["merged"].intervals["adjusted_rand"]
    others = [
        cvicore.score(own, own // 2, "ARI")["adjusted_rand"] for own in rng.integers(4, size=(200, 200))
    ]
    assert np.mean([ends.low < value < ends.high for value in others]) > 0.93
    assert ends.high - ends.low < 0.1


def test_a_candidate_with_nothing_left_is_undefined_and_never_wins():
    report = compare({"truth": list("aaabbb"), "none": [-1] * 6, "good": list("xxxyyy")}, unassigned="drop")
    assert report.scores.loc["none"].isna().all()
    assert not any("none" in names for names in report.winners.values())
    assert report.recommended == "good"


def test_guesses_are_not_recommended():
    rng = np.random.default_rng(0)
    report = compare({name: rng.integers(4, size=500) for name in ("truth", "a", "b", "c")})
    assert report.recommended is None
    assert report.outcome == "chance"


def test_a_real_but_weak_match_is_called_weak():
    truth = np.arange(5000) % 4
    report = compare({"truth": truth, "mine": noisy(truth, 0.8, 0)})
    assert report.recommended == "mine"
    earned = report.scores["adjusted_rand"]["mine"]
    assert warns(report, "weak-winner", "ARI", earned, "mine")


def test_a_perfect_score_on_four_objects_is_named_with_doubt():
    report = compare({"truth": list("aabb"), "mine": list("xxyy")})
    assert (report.recommended, report.outcome) == ("mine", "maybe-luck")
    assert report.candidates["mine"].intervals["adjusted_rand"].low < 0.5


def test_candidates_with_equal_scores_tie():
    truth, first, second = (np.arange(200) % 4 for _ in range(3))
    first[[0, 4]] = second[[8, 12]] = 1
    report = compare({"truth": truth, "a": first, "b": second})
    assert (report.outcome, report.evaluation.rankings[0].firsts) == ("tie", ["a", "b"])
    assert report.lead.low < 0 < report.lead.high


@pytest.mark.parametrize("policy", ["cluster", "singletons", "drop"])
def test_the_paired_interval_is_the_jackknife_over_objects(policy):
    truth = np.arange(60) % 3
    labels = {"truth": truth, "a": noisy(truth, 0.1, 1), "b": noisy(truth, 0.5, 2)}
    labels["a"][:4] = labels["b"][2:9] = -1

    def ari(name, rows):
        found = labels[name][rows]
        if policy == "singletons":
            found = np.where(found < 0, 100 + rows, found)
        kept = (found >= 0) | (policy != "drop")
        return adjusted_rand_score(truth[rows][kept], found[kept])

    leads = [ari("a", rows) - ari("b", rows) for rows in (np.delete(np.arange(60), i) for i in range(60))]
    lead = compare(labels, unassigned=policy).lead
    assert lead.high - lead.difference == approx(
        2.0009954 * math.hypot(math.sqrt(59) * np.std(leads), 4 / 60)
    )


def test_mistakes_name_the_split_and_the_merge():
    truth = ["cat"] * 10 + ["dog"] * 6 + ["fox"] * 4
    mistakes = (
        compare({"truth": truth, "mine": ["z"] * 6 + ["x"] * 4 + ["a"] * 10}).candidates["mine"].mistakes
    )
    assert (mistakes.classes, mistakes.clusters) == (["cat", "dog", "fox"], ["z", "a", "x"])
    assert mistakes.counts == [[6, 0, 4], [0, 6, 0], [0, 4, 0]]
    assert [(each.label, each.parts) for each in mistakes.split] == [("cat", [("z", 0.6), ("x", 0.4)])]
    assert [(each.label, each.parts) for each in mistakes.merged] == [("a", [("dog", 1), ("fox", 1)])]
    assert {each.label: each.parts[0][0] for each in mistakes.mapping} == {"a": "dog", "x": "cat", "z": "cat"}


def test_thousands_of_clusters_stay_readable():
    truth = np.arange(12_000) // 3
    mistakes = compare({"truth": truth, "mine": noisy(truth, 0.05, 0)}).candidates["mine"].mistakes
    assert len(mistakes.classes) <= 26 and len(mistakes.clusters) <= 33
    assert np.sum(mistakes.counts) == 12_000
    assert mistakes.other_classes == 3975


@pytest.mark.parametrize("policy", ["cluster", "singletons", "drop"])
def test_with_no_truth_candidates_are_compared_with_each_other(policy):
    frame = pd.read_csv(DIGITS)[["dbscan", "hdbscan", "ward_10"]]
    report = compare(frame, no_truth=True, unassigned=policy)
    if policy == "singletons":
        frame = frame.apply(lambda column: column.where(column >= 0, 100 + frame.index.to_numpy()))
    pairs = [[frame[[a]].assign(other=frame[b]) for b in frame] for a in frame]
    if policy == "drop":
        pairs = [[pair[(pair >= 0).all(axis=1)] for pair in row] for row in pairs]
    expected = np.array([[adjusted_rand_score(*pair.to_numpy().T) for pair in row] for row in pairs])
    assert np.array(report.agreement.matrix) == approx(expected)
    assert report.agreement.central == frame.columns[expected.sum(axis=1).argmax()]
    assert (report.truth, report.recommended) == (None, None)


def test_counts_of_a_trillion_objects():
    counts = pd.DataFrame(
        {"truth": list("aabbb"), "mine": [0, 1, 0, 1, -1], "n": np.array([4, 1, 1, 3, 1]) * 10**11}
    )
    report = compare(counts, count="n", unassigned="singletons")
    assert (report.n, report.candidates["mine"].clusters) == (10**12, 2)
    both, truth = (sum(math.comb(size * 10**11, 2) for size in sizes) for sizes in ((4, 1, 1, 3), (5, 5)))
    assert report.scores.loc["mine", "wallace_1"] == both / truth
    assert report.scores.loc["mine"].notna().all()
    assert any("not computed for mine: the table is too large to shuffle" in note for note in report.notes)


@pytest.mark.parametrize("seed", range(40))
def test_any_tiny_input_gives_a_whole_report(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 7))
    labels = {
        "truth": rng.integers(rng.integers(1, 9), size=n),
        **{name: rng.integers(-1, 2, n) for name in "ab"},
    }
    report = compare(
        labels, truth="truth", candidates=["a", "b"], unassigned=["cluster", "singletons", "drop"][seed % 3]
    )
    assert report.scores.shape == (2, len(PARTITION_INDICES))
    assert cvicore.Report.from_json(report.to_json()) == report
    assert "nan" not in str(report).split()


def test_bad_options_are_refused():
    with pytest.raises(InputError, match="cluster, singletons, drop"):
        compare(DIGITS, unassigned="ignore")
    with pytest.raises(InputError, match="second candidate"):
        compare(DIGITS, no_truth=True, candidates=["dbscan"])


def test_a_copy_of_the_winner_is_named_and_the_lead_is_over_the_next():
    truth = np.arange(400) % 4
    good, poor = noisy(truth, 0.1, 0), noisy(truth, 0.5, 1)
    report = compare({"truth": truth, "res_1": good, "res_2": poor, "final": good + 5})
    assert (report.outcome, report.lead.runner_up) == ("clear", "res_2") and mentions(report.verdict, "res_2")
    assert mentions(finding(report, "copies"), "res_1", "final")


def test_a_copy_does_not_sway_the_most_central():
    frame = pd.read_csv(DIGITS)[KMEANS]
    plain = compare(frame, no_truth=True).agreement
    copied = compare(frame.assign(again=frame["kmeans_30"] + 1), no_truth=True).agreement
    assert copied.mean == plain.mean | {"again": plain.mean["kmeans_30"]}


def test_a_truth_that_nothing_matches_is_questioned():
    rng = np.random.default_rng(0)
    report = compare(
        {name: rng.integers(3, size=300) for name in ("cohort", "leiden_1", "leiden_2")}, truth="cohort"
    )
    assert warns(report, "check-the-truth", "cohort")
