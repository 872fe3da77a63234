"""A study's scores, ranks and tests against scikit-learn and scipy, and what it says about them."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from cvicore import study
from cvicore.bias.status import IN_WORDS, Bias
from cvicore.evaluation import rank_tests
from cvicore.resources import EXAMPLES
from harness.contenders import comparison, coverage, seeds
from tests.report.helpers import finding, mentions, shows, warns
from tests.studies.helpers import PATTERN, data_sets, expected, found, noisy, wide


def accuracy(truth, labels):
    table = metrics.cluster.contingency_matrix(truth, labels)
    return table[linear_sum_assignment(-table)].sum() / len(truth)


def jaccard(truth, labels):
    (_, one), (other, both) = metrics.pair_confusion_matrix(truth, labels)
    return both / (both + one + other)


SCORERS = {
    "adjusted_rand": metrics.adjusted_rand_score,
    "adjusted_mutual_info": metrics.adjusted_mutual_info_score,
    "rand": metrics.rand_score,
    "jaccard": jaccard,
    "normalized_mutual_info": metrics.normalized_mutual_info_score,
    "accuracy": accuracy,
}


def best_settings(tables, scorer):
    """A row for each data set and a column for each method."""
    return (
        pd.Series(expected(tables, scorer))
        .groupby(level=[0, 1, 2])
        .mean()
        .groupby(level=[0, 1])
        .max()
        .unstack()
    )


@pytest.fixture(scope="module")
def close_race():
    tables = data_sets(9, noise={"a": 0.3, "b": 0.33, "c": 0.4, "d": 0.6}, settings=(3, 4), runs=(0, 1))
    return tables, study(tables, pattern=PATTERN)


@pytest.mark.parametrize("key", SCORERS)
def test_scores_and_ranks_under_each_index(close_race, key):
    tables, result = close_race
    assert found(result, key) == pytest.approx(expected(tables, SCORERS[key]))
    ranks = best_settings(tables, SCORERS[key]).round(12).rank(axis=1, ascending=False).mean()
    assert {each.name: each.mean_rank for each in result.by_index[key]} == pytest.approx(ranks.to_dict())


def test_runs_of_very_different_sizes_are_scored_alike():
    table = wide(n=3000, noise={"a": 0.5}, settings=(1, 2, 70, 1500), runs=(0,))
    result = study(table, pattern=PATTERN)
    for key, scorer in SCORERS.items():
        assert found(result, key) == pytest.approx(expected({"data": table}, scorer), abs=1e-9)


def test_chance_is_the_mean_over_shuffles():
    table, rng = wide(), np.random.default_rng(0)
    scores = study(table, pattern=PATTERN).scores.query("method == 'poor' and setting == '10' and run == '0'")
    for key, chance in zip(scores["index"], scores["chance"], strict=True):
        shuffled = [SCORERS[key](rng.permutation(table["truth"]), table["poor_k10_s0"]) for _ in range(100)]
        assert chance == pytest.approx(np.mean(shuffled), abs=0.015)


def test_ranking_and_tests_equal_scipy(close_race):
    tables, result = close_race
    table = best_settings(tables, metrics.adjusted_rand_score)[result.ranking.index]
    assert list(result.ranking["mean_score"]) == pytest.approx(list(table.mean()))
    assert list(result.ranking["mean_rank"]) == pytest.approx(
        list(table.rank(axis=1, ascending=False).mean())
    )
    standings = result.standings[0]
    assert standings.friedman == pytest.approx(stats.friedmanchisquare(*table.to_numpy().T).pvalue)
    raw = {
        (a, b): stats.wilcoxon(table.iloc[:, a], table.iloc[:, b]).pvalue
        for a, b in combinations(range(4), 2)
    }
    holm, least = {}, 0
    for at, pair in enumerate(sorted(raw, key=raw.get)):
        holm[pair] = least = min(max(least, (6 - at) * raw[pair]), 1)
    assert {(a, b): standings.p_values[a][b] for a, b in raw} == pytest.approx(holm)
    assert result.contenders == [name for at, name in enumerate(table) if at == 0 or holm[0, at] >= 0.05]
    assert 1 < len(result.contenders) < 4


@pytest.mark.parametrize("seed", range(10))
def test_rank_tests_with_ties_and_zeros(seed):
    rng = np.random.default_rng(seed)
    differences = rng.integers(-3, 5, 11).astype(float)
    signed = differences[differences != 0]
    ranks = stats.rankdata(np.abs(signed))
    totals = np.abs(np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks)
    assert rank_tests.wilcoxon(differences[None])[0][0] == pytest.approx(
        np.mean(totals >= abs(np.sign(signed) @ ranks))
    )
    many = rng.integers(-9, 11, 300).astype(float)
    expected = stats.wilcoxon(many).pvalue
    assert rank_tests.wilcoxon(many[None])[0][0] == pytest.approx(expected)
    table = rng.integers(4, size=(8, 5))
    ranked = rank_tests.ranks(table.astype(float))
    assert ranked.tolist() == stats.rankdata(table, axis=1).tolist()
    assert rank_tests.friedman(ranked) == pytest.approx(stats.friedmanchisquare(*table.T).pvalue)


@pytest.mark.parametrize("methods", [2, 3, 5, 8])
def test_the_number_of_data_sets_that_a_test_needs(methods):
    def smallest_p(count):
        (p_value,), _ = rank_tests.wilcoxon(np.arange(1.0, count + 1)[None])
        return rank_tests.corrected(np.full((methods, methods), p_value)).min()

    needed = rank_tests.data_sets_needed(methods, 0.05)
    assert smallest_p(needed) < 0.05 <= smallest_p(needed - 1)


def test_the_diagram_joins_only_those_that_cannot_be_told_apart():
    p_values = [[1 if abs(a - b) < 2 and 3 not in (a, b) else 0.01 for b in range(4)] for a in range(4)]
    assert rank_tests.cliques(0.01, p_values) == [[0, 1], [1, 2]]
    assert rank_tests.cliques(0.2, p_values) == [[0, 1, 2, 3]]


def test_a_lucky_seed_does_not_win():
    rng = np.random.default_rng(0)
    truth = rng.integers(5, size=2000)
    moved = {"0.4": (0.05, 0.5, 0.5), "0.6": (0.2, 0.2, 0.2), "2.0": (0.7, 0.7, 0.7)}
    runs = {
        f"leiden_{setting}_seed{run}": noisy(rng, truth, share, 5)
        for setting, shares in moved.items()
        for run, share in enumerate(shares)
    }
    result = study({"truth": truth, **runs}, pattern="{method}_{setting}_seed{run}")
    own = [metrics.adjusted_rand_score(truth, runs[f"leiden_0.6_seed{run}"]) for run in range(3)]
    assert result.outcome == "close" and mentions(
        result.verdict, "leiden 0.6", np.mean(own), np.std(own, ddof=1), 3
    )
    assert result.contenders == ["leiden 0.6", "leiden 0.4"]
    assert mentions(finding(result, "best-run"), "leiden_0.4_seed0")


def test_stability_is_the_mean_agreement_of_a_settings_runs_and_needs_no_truth():
    table = wide(runs=(0, 1, 2)).drop(columns="truth")
    result = study(table, pattern=PATTERN, strict=True)
    for row in result.settings.itertuples():
        runs = table.filter(like=f"{row.method}_k{row.setting}_").to_numpy().T
        assert row.stability == pytest.approx(
            np.mean([metrics.adjusted_rand_score(*two) for two in combinations(runs, 2)])
        )
    assert (result.recommended, result.contenders, result.figures[0]) == (None, [], "stability")
    steadiest = result.settings.loc[result.settings["stability"].idxmax()]
    assert (result.outcome, steadiest.method) == ("no-truth", "good")
    assert mentions(result.verdict, f"good {steadiest.setting}", steadiest.stability)


def test_a_lower_is_better_index_ranks_the_other_way():
    result = study(data_sets(), pattern=PATTERN, index="VI")
    assert list(result.ranking.index) == ["good", "fair", "poor"]
    assert result.ranking["mean_score"].is_monotonic_increasing


def test_random_runs_are_not_recommended():
    for data in (wide(noise={"a": 1, "b": 1}), data_sets(noise={"a": 1, "b": 1})):
        result = study(data, pattern=PATTERN)
        assert result.recommended is None
        assert result.outcome == "chance"


def test_what_is_missing_or_unequal_is_a_warning():
    tables = data_sets(4)
    tables["set0"] = tables["set0"].drop(columns=tables["set0"].filter(like="poor").columns)
    tables["set1"] = tables["set1"].drop(columns=["good_k4_s1", "fair_k2_s0", "fair_k2_s1"])
    tables["set2"] = tables["set2"].assign(rare_k4_s0=tables["set2"]["truth"], good_k10_s0=np.nan)
    result = study(tables, pattern=PATTERN)
    assert warns(result, "missing-methods", "poor", "set0") and warns(result, "left-out-of-ranks", "set0")
    assert warns(result, "not-ranked", "rare") and "rare" in result.contenders
    assert warns(result, "missing-runs", "good 4", "set1", "good 10", "set2", 1, 2)
    assert result.standings[0].datasets == ["set1", "set2", "set3"] and mentions(result.verdict, 3)
    assert result.ranking["mean_rank"].tolist()[:3] == [1, 2, 3]


def test_the_study_says_who_gains_from_rands_bias():
    """With ten even classes Rand favours many clusters, so scattering beats merging under it alone."""
    tables = {}
    for number in range(3):
        truth = np.arange(400 + 10 * number) % 10
        tables[f"set{number}"] = {
            "truth": truth,
            "merging": truth // 3,
            "shattering": np.arange(len(truth)) % 130,
        }
    result = study(tables)
    assert shows(result, "indices-disagree")
    assert (result.recommended, result.by_index["rand"][0].name) == ("merging", "shattering")
    (lean,) = (each for each in result.findings if each.code == "leans" and mentions(each, "RI"))
    levels = result.scores.query("index == 'rand'").groupby("method")["chance"].mean()
    assert mentions(lean, IN_WORDS[Bias.NCinc], 3, "shattering", levels["shattering"], levels["merging"])
    assert mentions(finding(result, "indices-disagree"), "shattering", "RI")


def test_a_tie_in_rank_gives_no_one_methods_score():
    files = [EXAMPLES["benchmark"].path / f"{name}.csv" for name in ("iris", "wine", "digits_even")]
    result = study(files)
    assert (result.outcome, result.standings[0].firsts) == ("tie", ["gmm", "kmeans"])
    assert mentions(result.verdict, "gmm", "kmeans", "2.17")
    assert not any(mentions(result.verdict, score) for score in result.ranking["mean_score"])


def test_the_class_map_and_the_tree_follow_a_sweep():
    truth = np.repeat(list("abc"), 4)
    runs = {
        "km_2": [0] * 8 + [1] * 4,
        "km_3": np.repeat([0, 1, 2], 4),
        "km_4": [0, 0, 3, 3] + [1] * 4 + [2] * 4,
    }
    sweep = study({"truth": truth, **runs}, pattern="{method}_{setting}").datasets["data"].sweeps["km"]
    assert sweep.classes["truth"].fates == [
        ["merged", "recovered", "split"],
        ["merged", "recovered", "recovered"],
        ["recovered"] * 3,
    ]
    assert {node.cluster: (node.main_class, node.parents) for node in sweep.tree[2].nodes} == {
        "0": ("a", [(0, 2)]),
        "3": ("a", [(0, 2)]),
        "1": ("b", [(1, 4)]),
        "2": ("c", [(2, 4)]),
    }


@pytest.mark.parametrize(
    "trial", [comparison(200, 8, False, 0.3), comparison(200, 3, True, 0.3), seeds(3, 3, 0.05)]
)
def test_the_contenders_hold_the_best(trial):
    assert coverage(trial, 150) >= 0.93
