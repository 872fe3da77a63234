"""The model of chance through compare, study, the commands and the pages."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from pytest import approx

import cvicore
from cvicore.cli import main
from cvicore.resources import DASHBOARD
from tests.report.helpers import codes, mentions, warns
from tests.visiting import reload, words_of_saved_picture

SMALL = {"truth": list("aaaaabbbbccc"), "mine": list("000011112233")}
SKEWED = DASHBOARD / "examples" / "digits_skewed.csv"
both_models = pytest.mark.parametrize("chance", ["same_count", "any_partition"])


def rivals():
    """On ten even classes: one merges two pairs of them, and the other halves six."""
    truth = np.arange(600) % 10
    halved = np.where((truth < 6) & (np.arange(600) >= 300), truth + 10, truth)
    return {"truth": truth, "merged": np.where(truth < 4, truth // 2, truth), "split": halved}


@pytest.mark.parametrize(
    ("chance", "level", "fixed", "both_random"),
    [
        ("shuffle", 0.622130395, 0.478736330, 0.478736330),
        ("same_count", 0.611003907, 0.493646079, 0.520428626),
        ("any_partition", 0.643799970, 0.447025041, 0.271066310),
    ],
)
def test_values_of_clusim_with_a_truth_and_without(chance, level, fixed, both_random):
    report, study = cvicore.compare(SMALL, chance=chance), cvicore.study(SMALL, chance=chance)
    assert (report.scores["adjusted_rand"]["mine"], report.chance["rand"]["mine"]) == approx((fixed, level))
    rows = study.scores.set_index("index")
    assert (rows["value"]["adjusted_rand"], rows["chance"]["rand"]) == approx((fixed, level))
    runs = {"m_s1": SMALL["truth"], "m_s2": SMALL["mine"]}
    assert cvicore.compare(runs, no_truth=True, chance=chance).agreement.matrix[0][1] == approx(both_random)
    steady = cvicore.study(runs, no_truth=True, pattern="{method}_s{run}", chance=chance)
    assert steady.settings["stability"][0] == approx(both_random)


@both_models
@pytest.mark.parametrize("policy", ["cluster", "singletons", "drop"])
def test_reports_agree_with_score_under_every_policy(chance, policy):
    frame = pd.read_csv(SKEWED)[["truth", "dbscan", "ward_10", "kmeans_8"]]
    loose = frame["dbscan"] == -1
    own = (
        frame["dbscan"].mask(loose, -1 - np.arange(len(frame))) if policy == "singletons" else frame["dbscan"]
    )
    kept = ~loose | (policy != "drop")
    expected = cvicore.score(frame["truth"][kept], own[kept], chance=chance)
    scores = cvicore.compare(frame, unassigned=policy, chance=chance).scores
    assert scores.loc["dbscan"].to_dict() == approx(expected, nan_ok=True)
    if policy == "singletons":
        alone = cvicore.compare(frame[["dbscan", "ward_10"]], no_truth=True, unassigned=policy, chance=chance)
        spelled = cvicore.compare({"a": own + 1000, "b": frame["ward_10"]}, no_truth=True, chance=chance)
        assert alone.agreement.matrix[0][1] == approx(spelled.agreement.matrix[0][1])


@pytest.mark.parametrize("judge", [cvicore.compare, cvicore.study])
def test_it_says_when_the_model_changes_the_winner(judge):
    usual, other = judge(rivals()), judge(rivals(), chance="any_partition")
    assert (usual.recommended, other.recommended) == ("merged", "split")
    assert "model-changes-winner" not in codes(usual)
    assert "model-changes-winner" in codes(other, warning=True)
    assert "Gates and Ahn" in other.methods and "Gates and Ahn" not in usual.methods
    assert "standard error is at most" in other.notes[-1]
    agreed = judge({**rivals(), "split": np.arange(600) % 7}, chance="any_partition")
    assert "model-changes-winner" not in codes(agreed)


@pytest.mark.parametrize("judge", [cvicore.compare, cvicore.study])
def test_one_big_cluster_is_never_recommended_though_it_beats_any_partition(judge):
    truth = np.where(np.arange(500) < 450, 0, np.arange(500) % 5 + 1)
    labels = {"truth": truth, "lump": truth * 0, "fine": truth * 10 + np.arange(500) % 4}
    result = judge(labels, candidates=["lump", "fine"], chance="any_partition")
    assert result.recommended is None
    assert (result.outcome, result.evaluation.rankings[0].names[0]) == ("chance", "lump")
    assert mentions(result.verdict, "lump")


def test_ami_decides_only_against_a_shuffle_unless_it_is_chosen():
    report = cvicore.compare(SKEWED, chance="same_count")
    assert (report.decided_by, report.recommended) == ("adjusted_rand", "kmeans_2")
    assert warns(report, "model-changes-index", "AMI", "ward_10")
    chosen = cvicore.compare(SKEWED, chance="same_count", index="AMI")
    assert warns(chosen, "model-changes-scale", "AMI")


def test_a_study_also_names_what_ami_would_pick():
    def studied(**options):
        return cvicore.study(SKEWED, pattern="{method}_{setting}", **options)

    assert warns(studied(chance="same_count"), "model-changes-index", "AMI", "ward 10")
    assert "model-changes-index" not in codes(studied()) + codes(studied(chance="same_count", index="ARI"))


def test_with_no_truth_a_model_that_buries_real_agreement_gets_a_warning():
    usual, other = (
        cvicore.compare(rivals(), no_truth=True, chance=each) for each in ("shuffle", "any_partition")
    )
    assert max(other.agreement.mean.values()) < 0 < max(usual.agreement.mean.values())
    assert warns(other, "model-ill-suited") and "model-ill-suited" not in codes(usual)


@pytest.mark.parametrize("judge", [cvicore.compare, cvicore.study])
@pytest.mark.parametrize("no_truth", [False, True])
def test_tables_and_figures_that_stand_alone_name_an_unusual_model(judge, no_truth):
    runs = {f"{name}_s{seed}": labels for name, labels in rivals().items() for seed in (1, 2)}
    options = {"no_truth": True} if no_truth else {"truth": "truth_s1", "candidates": "*"}
    options |= {"pattern": "{method}_s{run}"} if judge is cvicore.study else {}
    for chance in "shuffle", "any_partition":
        result = judge(runs, chance=chance, **options)
        figures = [result.figure(name) for name in result.figures if name != "mistakes"]
        words = [
            result.to_latex(),
            *(each.layout.title.subtitle.text.replace("<br>", " ") for each in figures),
        ]
        assert figures and {"Chance is any partition" in each for each in words} == {chance != "shuffle"}


def test_the_lean_and_the_rivals_are_those_under_the_model():
    report = cvicore.compare(SKEWED, chance="any_partition")
    truth, rng = pd.read_csv(SKEWED)["truth"], np.random.default_rng(0)
    guesses = [
        np.mean(
            [
                cvicore.score(truth, rng.integers(c, size=228), "ARI", chance="any_partition")["ARI"]
                for _ in range(30)
            ]
        )
        for c in report.drift.clusters
    ]
    assert report.bias["adjusted_rand"] == "NCdec"
    assert report.drift.scores["adjusted_rand"] == approx(guesses, abs=0.01)
    assert warns(report, "model-ill-suited", "ARI", 0.450)
    findings = cvicore.compare(SKEWED, chance="same_count").findings
    assert not [each for each in findings if each.code == "bias-changes-winner" and mentions(each, "AMI")]


def test_a_study_warns_too_when_a_trivial_rival_beats_most_runs():
    both = {"first": pd.read_csv(SKEWED), "second": pd.read_csv(SKEWED)}
    for data in (SKEWED, both):
        study = cvicore.study(data, chance="any_partition", shared_objects=True)
        assert "model-ill-suited" in codes(study, warning=True)
        assert study.evaluation.rivals["one_cluster", "adjusted_rand", "value"] == approx(0.450, abs=5e-4)
    assert "model-ill-suited" not in codes(cvicore.study(SKEWED))
    assert "model-ill-suited" not in codes(cvicore.study(rivals(), chance="any_partition"))


@pytest.mark.parametrize("judge", [cvicore.compare, cvicore.study])
@pytest.mark.parametrize(("wide", "no_truth"), [(False, False), (True, False), (False, True)])
def test_a_csv_names_an_unusual_model(judge, wide, no_truth):
    usual, other = (
        pd.read_csv(io.StringIO(judge(rivals(), no_truth=no_truth, chance=chance).to_csv(wide=wide)))
        for chance in ("shuffle", "same_count")
    )
    assert [*other.columns] == [*usual.columns, "chance_model"]
    assert {*other["chance_model"]} == {"same_count"}


@both_models
@pytest.mark.slow
def test_intervals_cover_the_score_of_new_objects(chance):
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        truth = rng.choice(4, 300, p=[0.6, 0.2, 0.1, 0.1])
        labels = {"truth": truth, "c": np.where(rng.random(300) < 0.7, truth, rng.integers(5, size=300))}
        own = cvicore.compare(labels, chance=chance).candidates["c"]
        found.append(
            (
                own.intervals["adjusted_rand"].low,
                own.scores["adjusted_rand"],
                own.intervals["adjusted_rand"].high,
            )
        )
    low, values, high = np.array(found).T
    assert 0.9 <= ((low <= values.mean()) & (values.mean() <= high)).mean() < 1


@pytest.mark.parametrize(("command", "kind"), [("compare", cvicore.Report), ("study", cvicore.Study)])
def test_the_commands_take_the_model_and_the_json_keeps_it(tmp_path, command, kind):
    pd.DataFrame(rivals()).to_csv(path := tmp_path / "labels.csv", index=False)
    text = (
        CliRunner().invoke(main, [command, str(path), "--chance", "any_partition", "--format", "json"]).stdout
    )
    assert json.loads(text)["chance_model"] == "any_partition"
    opened = kind.from_json(text)
    assert (opened.recommended, opened.to_json()) == ("split", text)


@pytest.mark.parametrize("path", ["/compare", "/study"])
def test_the_pages_take_the_model_in_a_browser(visit, path, tmp_path):
    page = visit(path)
    page.get_by_role("button", name="Advanced").click()
    page.get_by_role("combobox", name="Model of chance").click()
    page.get_by_role("option", name="any partition at all").click()
    page.wait_for_url("**chance=any_partition*")
    expect(page.get_by_text("Chance here is any partition at all").first).to_be_visible()
    reload(page)
    expect(page.get_by_text("Chance here is any partition at all").first).to_be_visible()
    assert "Chance is any partition at all" in words_of_saved_picture(page, tmp_path)
