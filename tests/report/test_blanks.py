"""What a blank or a noise label means by default, in a comparison, a study and an estimate."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from cvicore import InputError, Report, Study, compare, study
from cvicore.cli import main
from cvicore.estimation.items import Items
from cvicore.estimation.sheets import Sheet
from tests.reading.helpers import load_rows, upload
from tests.report.helpers import finding, mentions, shows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 600
ROWS = np.arange(N)
CLASSES = ROWS // 200
ENTITIES = np.where(ROWS < 200, ROWS // 2, ROWS)
WORSE = np.where(ROWS < 240, ROWS // 4, ROWS)


def alone(labels, rows):
    return np.where(rows, 10 * N + ROWS, labels)


def ari(result):
    if isinstance(result, Report):
        return result.scores["adjusted_rand"].to_dict()
    return result.settings.set_index("method")["adjusted_rand"].to_dict()


@pytest.mark.parametrize("judge", [compare, study])
def test_a_candidate_that_lacks_a_class_is_not_perfect(judge):
    files = [
        upload(pd.DataFrame({"id": ROWS, "truth": CLASSES}).to_csv(index=False), "truth.csv"),
        upload(pd.DataFrame({"id": ROWS, "cluster": CLASSES})[:400].to_csv(index=False), "short.csv"),
    ]
    result = judge(files, id="id")
    assert ari(result) == {"short": approx(adjusted_rand_score(CLASSES, alone(CLASSES, ROWS >= 400)))}
    assert mentions(finding(result, "no-mistake"), 200)  # It is right only on the rest.


@pytest.mark.parametrize("seed", range(5))
def test_beside_blanks_noise_stays_one_cluster_where_classes_are_large(seed):
    rng = np.random.default_rng(seed)
    runs = {name: np.where(rng.random(N) < 0.3, rng.integers(-2, 3, N), CLASSES) for name in ("a", "b")}
    settled = {name: alone(labels, labels == -2) for name, labels in runs.items()}
    given = {name: np.where(labels == -2, np.nan, labels) for name, labels in runs.items()}
    report, plain = compare({"truth": CLASSES, **given}), compare({"truth": CLASSES, **settled}, noise=None)
    assert report.unassigned == "mixed"
    assert report.scores.loc["a", "adjusted_mutual_info"] == approx(
        adjusted_mutual_info_score(CLASSES, settled["a"])
    )
    assert ari(report) == approx(
        {name: adjusted_rand_score(CLASSES, labels) for name, labels in settled.items()}
    )
    assert (report.lead.low, report.lead.high) == approx((plain.lead.low, plain.lead.high))
    a = report.candidates["a"]
    assert (a.clusters, a.unassigned) == (3, (runs["a"] < 0).sum())
    for policy, labels in {
        "cluster": runs["a"].clip(-1),
        "singletons": alone(runs["a"], runs["a"] < 0),
    }.items():
        assert a.by_policy[policy]["adjusted_rand"] == approx(adjusted_rand_score(CLASSES, labels))
    assert str(Report.from_json(report.to_json())) == str(report)
    assert compare(given, no_truth=True).agreement.matrix[0][1] == approx(
        adjusted_rand_score(*settled.values())
    )


@pytest.mark.parametrize("none", [-1, np.nan])
def test_in_deduplication_no_label_means_no_duplicate(none, tmp_path):
    table = pd.DataFrame(
        {"id": ROWS, "truth": ENTITIES, "perfect": np.where(ROWS < 200, ENTITIES, none), "worse": WORSE}
    )
    for judge in (compare, study):
        result = judge(table, strict=True)
        assert ari(result) == {"perfect": 1, "worse": approx(adjusted_rand_score(ENTITIES, WORSE))}
        assert mentions(finding(result, "no-mistake"), "perfect", 400) and shows(result, "no-mistake")
    table.assign(truth=table.truth.where(ENTITIES % 3 == 0)).to_csv(
        path := tmp_path / "data.csv", index=False
    )
    said = json.loads(
        CliRunner().invoke(main, ["estimate", str(path), "--design", "entities", "--format", "json"]).stdout
    )
    assert next(iter(said["candidates"])) == "perfect"
    table.drop(columns="truth").to_csv(path, index=False)
    assert (
        "asks for each record's duplicates"
        in CliRunner().invoke(main, ["sample", str(path), "-t", "20"]).stderr
    )


def test_each_data_set_has_the_policy_that_suits_it():
    noisy = np.where(ROWS % 7, CLASSES, -1)
    tables = {
        "cells": {"truth": CLASSES, "run": noisy},
        "records": {"truth": ENTITIES, "run": np.where(ROWS < 200, ENTITIES, -1)},
    }
    result = study(tables)
    assert result.settings["adjusted_rand"].tolist() == approx([adjusted_rand_score(CLASSES, noisy), 1])
    assert "one cluster on cells; scored as singletons on records" in result.methods
    assert Study.from_json(result.to_json()).evaluation.datasets["records"].policy == "singletons"


def test_a_sheet_keeps_a_chosen_policy_and_not_an_earlier_default():
    items = Items(load_rows({"matcher": np.where(ROWS < 200, ENTITIES, -1)}))
    chosen = Sheet.blank(items, ["matcher"], policy="cluster")
    earlier = replace(chosen, draw=replace(chosen.draw, is_policy_chosen=False))
    assert (chosen.policy_in(items), earlier.policy_in(items)) == ("cluster", "singletons")
    assert earlier.candidates_in(items) == ["matcher"]


@pytest.mark.parametrize("judge", [compare, study])
def test_a_truth_of_entities_with_blanks_is_asked_about(judge):
    eager = np.where(ROWS < 400, ROWS // 2, ROWS)
    table = pd.DataFrame({"truth": np.where(ROWS < 200, ENTITIES, np.nan), "matcher": eager})
    with pytest.raises(InputError, match="400 of 600 objects have no label"):
        judge(table, strict=True)
    assert ari(judge(table, blank_truth="unknown", strict=True)) == {"matcher": 1}
    assert ari(judge(table, blank_truth="alone", strict=True)) == {
        "matcher": approx(adjusted_rand_score(ENTITIES, eager))
    }
    assert judge(table.assign(matcher=ENTITIES, truth=np.where(ROWS % 5, CLASSES, np.nan))).doubts == []


def test_unassigned_objects_split_no_class():
    report = compare({"truth": CLASSES, "dbscan": np.where(ROWS % 3, np.roll(CLASSES, 5), -1)})
    assert (report.candidates["dbscan"].clusters, report.candidates["dbscan"].mistakes.split) == (3, [])
    assert mentions(finding(report, "mistake-stray"), 200)
