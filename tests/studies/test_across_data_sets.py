"""Tests across data sets allow for tuning, ties and shared objects, and say which they are."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy import stats
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from cvicore import LayoutNeeded, Study, study
from cvicore.cli import main
from cvicore.reports.requirements import Requirement
from cvicore.reports.verdict import source_of_p
from harness.mistakes import redrawn
from tests.report.helpers import finding, mentions, shows, warns


def sweeps(rng, shares, count=8):
    """`shares` has the share of redrawn labels at each setting of each method."""
    tables = {}
    for title in range(count):
        truth = rng.integers(5, size=200)
        runs = {
            f"{method}_k{k}": redrawn(truth, share, rng)
            for method, own in shares.items()
            for k, share in enumerate(own, 2)
        }
        tables[f"set{title}"] = pd.DataFrame({"truth": truth, **runs})
    return tables


def without(tables, method):
    return {title: table.loc[:, ~table.columns.str.startswith(method)] for title, table in tables.items()}


def wide(result):
    return {
        title: {name: pick.score for name, pick in picks.items()}
        for title, picks in result.standings[0].picks.items()
    }


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("seed", range(8))
def test_a_third_entrant_changes_no_score_and_no_order(seed):
    rng = np.random.default_rng(seed)
    tables = sweeps(
        rng, {method: rng.random(rng.integers(2, 7)) for method in ("ours", "theirs", "third")}, 3
    )
    pick = ("fair", "best", "true-count", "held-out")[seed % 4]
    two, three = wide(study(without(tables, "third"), pick=pick)), wide(study(tables, pick=pick))
    assert two == {
        title: {name: scores[name] for name in ("ours", "theirs")} for title, scores in three.items()
    }


def test_a_useless_method_with_two_settings_moves_no_one():
    shares = {"kmeans": [0.05, *[0.7] * 9], "ward": [0.2] * 10, "birch": [1, 1]}
    tables = sweeps(np.random.default_rng(0), shares)
    result = study(tables)
    best = np.mean([adjusted_rand_score(table["truth"], table["kmeans_k2"]) for table in tables.values()])
    assert (result.contenders, result.ranking.loc["kmeans", "mean_score"]) == (["kmeans"], approx(best))
    assert Requirement.parse("ARI>=0.8").test(result)[0]


def test_a_lead_must_hold_with_equally_many_settings():
    tables = sweeps(np.random.default_rng(1), {"wide": [0.1, 0.3, 0.45, 0.5], "slim": [0.22, 0.25]}, 10)
    at_best, at_two = [], []
    for table in tables.values():
        own, other = (
            [adjusted_rand_score(table["truth"], table[name]) for name in table.filter(like=method)]
            for method in ("wide", "slim")
        )
        at_best.append(max(own) - max(other))
        at_two.append(np.mean([max(pair) for pair in combinations(own, 2)]) - max(other))
    fair, best = study(tables), study(tables, pick="best")
    assert best.standings[0].p_values[0][1] == approx(stats.wilcoxon(at_best).pvalue)
    expected = stats.wilcoxon(at_two).pvalue if np.median(at_two) > 0 else 1
    assert fair.standings[0].p_values[0][1] == approx(expected)
    assert (best.contenders, fair.contenders) == (["wide"], ["wide", "slim"])
    assert (fair.outcome, fair.standings[0].by_tuning, fair.standings[0].equal_tuning) == (
        "close",
        ["slim"],
        True,
    )
    assert "tuned unequally" in fair.verdict and source_of_p(fair.standings[0]) in words(fair)
    assert source_of_p(fair.standings[0]) != source_of_p(best.standings[0])


def test_a_study_saved_under_the_older_rule_keeps_its_numbers():
    """The file is never regenerated: it stands for what users have saved."""
    path = Path(__file__).with_name("stored") / "format-1-fair.json"
    opened, saved = Study.from_json(path), json.loads(path.read_text())
    means = {entrant["name"]: entrant["mean_score"] for entrant in saved["standings"][0]["entrants"]}
    assert opened.pick == "fair" and opened.ranking["mean_score"].to_dict() == approx(means)
    assert pd.DataFrame(wide(opened)).mean(axis=1).to_dict() == approx(means)


def wins_and_ties(wins, ties):
    rng, tables = np.random.default_rng(0), {}
    for title in range(wins + ties):
        truth = rng.integers(5, size=100)
        tables[f"set{title}"] = {"truth": truth, "a": truth, "b": redrawn(truth, 0.5 * (title < wins), rng)}
    return tables


@pytest.mark.parametrize("ties", [0, 1, 2, 30])
def test_five_wins_are_not_clear_however_many_ties_there_are(ties):
    result = study(wins_and_ties(5, ties))
    assert (result.standings[0].p_values[0][1], result.contenders) == (approx(2 / 32), ["a", "b"])


def test_a_data_set_with_one_class_is_left_out():
    tables = wins_and_ties(6, 0)
    result = study(tables | {"flat": {"truth": [0] * 50, "a": np.arange(50) % 2, "b": [0] * 50}})
    for view in (result, Study.from_json(result.to_json())):
        assert view.ranking.equals(study(tables).ranking) and view.contenders == ["a"]
        assert (
            len(view.standings[0].datasets) == 6
            and mentions(view.verdict, 6)
            and not mentions(view.verdict, 7)
        )
        assert view.evaluation.with_one_class() == ["flat"] and warns(view, "left-out-of-ranks", "flat")
        assert finding(view, "left-out-of-ranks").text in view.to_latex()


def shapes():
    rng = np.random.default_rng(0)
    truths = {"moons": make_moons(200, random_state=0)[1], "circles": make_circles(200, random_state=0)[1]}
    truths |= {f"blobs{at}": rng.integers(3, size=200) for at in range(4)}
    return {
        title: pd.DataFrame({"truth": truth, "a": redrawn(truth, 0.1, rng), "b": redrawn(truth, 0.3, rng)})
        for title, truth in truths.items()
    }


def test_equal_truths_are_asked_about_and_the_layout_holds_the_answer(tmp_path):
    tables = shapes()
    with pytest.raises(LayoutNeeded, match="“moons” and “circles” have the same true classes") as needed:
        study(tables)
    assert study(tables, layout=needed.value.proposal).standings[0].sharing == ["moons", "circles"]
    assert study(tables, layout="proposed").verdict.startswith("Provisional")
    apart = study(tables, shared_objects=False)
    assert apart.standings[0].p_values[0][1] == approx(2 / 64) and "independent" not in apart.verdict
    apart.layout.save(tmp_path / "layout.toml")
    assert study(tables, layout=tmp_path / "layout.toml") == apart


def test_the_command_asks_once_for_the_roles_and_the_objects(tmp_path):
    for title, table in shapes().items():
        table.rename(columns={"truth": "shape"}).to_csv(tmp_path / f"{title}.csv", index=False)
    asked = CliRunner().invoke(main, ["study", str(tmp_path)])
    assert asked.exit_code == 2 and "--truth shape --shared-objects" in asked.stderr
    done = CliRunner().invoke(main, ["study", str(tmp_path), "--truth", "shape", "--no-shared-objects"])
    expected = study(tmp_path, truth="shape", shared_objects=False)
    assert expected.outcome == "clear" and expected.verdict in " ".join(done.stdout.split())


@pytest.mark.parametrize("form", ["no ids", "row numbers", "shuffled numbers", "one table", "with blanks"])
def test_copies_sorted_by_class_are_asked_about(form):
    rng, truth = np.random.default_rng(0), np.arange(600) // 120
    table = pd.DataFrame({"truth": truth, "a": redrawn(truth, 0.2, rng), "b": redrawn(truth, 0.22, rng)})
    if form != "no ids":
        table["id"] = np.arange(600)
    if form == "with blanks":
        table["truth"] = table["truth"].mask(table.index % 50 == 3)
    tables = {
        str(at): table.sample(frac=1, random_state=at) if form == "shuffled numbers" else table
        for at in range(8)
    }
    data = pd.concat(tables, names=["dataset"]).reset_index(level=0) if form == "one table" else tables
    with pytest.raises(LayoutNeeded):
        study(data)
    assert len(study(data, shared_objects=True).contenders) == 2


def test_small_subsamples_share_objects_and_the_test_is_named():
    rng = np.random.default_rng(0)
    truth = rng.integers(5, size=1000)
    table = pd.DataFrame(
        {"id": range(1000), "truth": truth, "a": redrawn(truth, 0.2, rng), "b": redrawn(truth, 0.3, rng)}
    )
    result = study({f"part{at}": table.sample(frac=0.08, random_state=at) for at in range(12)})
    assert len(result.standings[0].sharing) == 12
    for view in (result, Study.from_json(result.to_json())):
        caption = view.figure("ranks").layout.title.subtitle.text.replace("<br>", " ")
        for text in (words(view), caption):
            assert mentions(text, "part0", "part1", "t-test")


def test_the_same_ids_share_objects_though_their_truths_differ_a_little():
    rng = np.random.default_rng(0)
    truth = rng.integers(5, size=600)
    table = pd.DataFrame({"id": [f"c{row}" for row in range(600)], "a": truth, "b": truth // 2})
    versions = {str(at): table.assign(truth=redrawn(truth, 0.15, rng)) for at in range(4)}
    assert len(study(versions).standings[0].sharing) == 4
    unrelated = {str(at): table.assign(truth=rng.permutation(truth), a=0) for at in range(4)}
    assert study(unrelated).standings[0].sharing == []


def test_the_first_rows_of_one_table_are_asked_about_unless_its_classes_are_made_up():
    def growing(truth):
        return {str(rows): {"truth": truth[:rows], "a": truth[:rows]} for rows in (200, 300, 400)}

    with pytest.raises(LayoutNeeded):
        study(growing(np.random.default_rng(0).integers(4, size=400)))
    for made_up in (np.arange(400) % 4, np.arange(400) // 100):
        assert study(growing(made_up)).standings[0].sharing == []


def test_barcodes_that_recur_by_chance_share_nothing():
    rng, tables = np.random.default_rng(0), {}
    for title in range(8):
        truth = rng.integers(5, size=500)
        barcodes = np.char.add("AC", rng.choice(40_000, 500, replace=False).astype(str))
        tables[str(title)] = pd.DataFrame({"barcode": barcodes, "truth": truth, "a": truth, "b": truth // 2})
    result = study(tables)
    assert result.standings[0].sharing == [] and "independent" not in result.verdict


def test_with_nothing_to_show_it_the_verdict_says_that_it_assumes_independence():
    tables = wins_and_ties(6, 0)
    assumed = study(tables)
    assert assumed.outcome == "clear" and "independent" in assumed.verdict
    assert len(study(tables, shared_objects=True).standings[0].sharing) == 6


def test_only_classes_that_share_a_cluster_in_most_runs_are_said_to_be_merged():
    truth = np.repeat(list("abcde"), 20)

    def studied(merges):
        runs = {
            f"km_s{seed}": np.where(truth == one, other, truth) for seed, (one, other) in enumerate(merges)
        }
        return study({"truth": truth, **runs}, pattern="{method}_s{run}")

    assert shows(studied(["ab", "bc", "ac", "ad", "be"]), "varying-mistakes")
    usual = finding(studied(["ab", "ab", "ab", "bc", "ac"]), "usual-mistakes")
    assert mentions(usual, "km", "“a”", "“b”") and not mentions(usual, "“c”")
    assert shows(studied(["aa", "aa", "ab"]), "no-mistake")


def test_a_lead_must_hold_with_equally_many_seeds():
    rng, tables = np.random.default_rng(0), {}
    for title in range(12):
        truth = rng.integers(4, size=100)
        tables[str(title)] = pd.DataFrame({"truth": truth}).assign(
            **{
                f"{method}_k{setting}_seed{seed}": redrawn(truth, 0.3, rng)
                for method, seeds in (("once", 1), ("often", 5))
                for setting in range(2, 8)
                for seed in range(seeds)
            }
        )
    gaps = []
    for table in tables.values():
        scores = [adjusted_rand_score(table["truth"], table[name]) for name in table.columns[1:]]
        gaps.append(max(scores[:6]) - np.reshape(scores[6:], (6, 5)).max(axis=0).mean())
    fair = study(tables)
    assert (study(tables, pick="best").contenders, fair.contenders) == (["once"], ["once", "often"])
    signed_ranks = np.sign(gaps) @ stats.rankdata(np.abs(gaps))
    assert fair.standings[0].p_values[0][1] == approx(stats.wilcoxon(gaps).pvalue if signed_ranks > 0 else 1)


def test_a_method_that_lacks_some_data_sets_makes_no_lead_between_two_others():
    rng, tables = np.random.default_rng(0), {}
    for title in range(20):
        truth = rng.integers(4, size=400)
        shares = {"kmeans": 0.05, "ward": 0.6} if title < 10 else {"kmeans": 0.5, "ward": 0.3, "birch": 0.9}
        tables[str(title)] = {"truth": truth} | {
            name: redrawn(truth, share, rng) for name, share in shares.items()
        }
    result = study(tables)
    assert result.contenders == ["ward", "kmeans"]
    assert Study.from_json(result.to_json()).standings[0].beyond_ranks
    assert study({title: table for title, table in tables.items() if "birch" in table}).contenders == ["ward"]


def test_a_run_that_assigns_nothing_leaves_the_stability_of_the_others():
    labels = np.arange(60) % 4
    table = {"km_k4_seed0": labels, "km_k4_seed1": labels, "km_k4_seed2": np.full(60, -1)}
    assert study(table).settings["stability"].tolist() == [1]
