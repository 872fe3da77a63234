"""The ways in which matchers say that a record has no duplicate, or whose duplicate it is."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import cvicore
from cvicore.cli import main
from cvicore.reading.options import ReadOptions
from cvicore.reading.reader import read
from cvicore.reports.entry import evaluate
from tests.reading.helpers import load_rows, upload

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RNG = np.random.default_rng(0)
TRUTH = RNG.permutation(np.repeat(np.arange(1, 251), RNG.choice([1, 1, 1, 2, 2, 3], 250)))
N = len(TRUTH)
GOOD, POOR = (np.where(RNG.random(N) < share, 251 + np.arange(N), TRUTH) for share in (0.05, 0.4))
IDS = np.array([f"r{row}" for row in RNG.permutation(N)], object)
BASE = pd.DataFrame({"id": IDS, "truth": TRUTH, "tamr": GOOD, "zingg": pd.factorize(POOR)[0]})
RIGHT = {"tamr": adjusted_rand_score(TRUTH, GOOD), "zingg": adjusted_rand_score(TRUTH, POOR)}


def singles_as(mark, labels):
    return np.where(np.bincount(labels)[labels] == 1, mark, labels.astype(object))


def pointers(labels, ids=IDS, to="first"):
    records = pd.Series(ids, dtype=object).groupby(labels)
    return records.shift() if to == "previous" else records.transform("first").where(records.cumcount() > 0)


def csv(table):
    return upload(table.to_csv(index=False))


def scores(report):
    return report.scores["adjusted_rand"].to_dict()


@pytest.mark.parametrize("mark", [0, "unique", "no match"])
@pytest.mark.parametrize("column", ["truth", "tamr"])
def test_one_label_for_all_singles_is_asked_about_and_the_answer_gives_the_scores(column, mark):
    file = csv(BASE.assign(**{column: singles_as(mark, BASE[column].to_numpy())}))
    options = ReadOptions(candidates=("tamr", "zingg"))
    (doubt,) = read(file, options, "compare")[0].doubts
    assert doubt.about == (column, str(mark))
    report = evaluate("compare", read(file, replace(options, **doubt.answers["No duplicate"]), "compare"))
    assert (scores(report), report.doubts) == (approx(RIGHT), [])


def test_a_giant_cluster_beside_singles_is_a_mistake_of_the_matcher():
    chained = pd.factorize(np.where(RNG.random(N) < 0.3, 0, GOOD))[0]
    assert scores(cvicore.compare(BASE.assign(tamr=chained), strict=True))["tamr"] < 0.1


def test_numbers_with_the_singles_left_blank_are_no_measurements():
    file = csv(BASE.assign(tamr=singles_as("", 7 * GOOD + 1000)))
    assert scores(cvicore.compare(file, strict=True)) == approx(RIGHT)


@pytest.mark.parametrize("to", ["first", "previous"])
@pytest.mark.parametrize("is_own_file", [False, True])
def test_a_record_is_in_the_cluster_of_those_that_point_to_it(to, is_own_file):
    labels = GOOD if to == "first" else TRUTH
    name = "cluster" if to == "first" else "duplicate_of"
    table = BASE.drop(columns="tamr").assign(**{name: pointers(labels, to=to)})
    files = [csv(table)]
    if is_own_file:
        files = [upload(table[["id", name]].to_csv(index=False), f"{name}.csv") for name in table.columns[1:]]
    expected = {"zingg": RIGHT["zingg"], name: adjusted_rand_score(TRUTH, labels)}
    assert scores(cvicore.compare(files, strict=True)) == approx(expected)


def test_a_link_to_a_parent_is_left_as_it_is():
    table = BASE.assign(mother=pointers(TRUTH % 40, to="previous"))
    assert cvicore.compare(table, strict=True).scores.index.tolist() == ["tamr", "zingg"]


def test_numbers_point_only_under_a_name_that_says_so():
    rows = np.arange(N)
    table = BASE.assign(id=rows, tamr=pd.factorize(GOOD)[0])
    report = cvicore.compare(
        csv(table.drop(columns="truth").assign(duplicate_of=pointers(TRUTH, rows))),
        truth="duplicate_of",
        blank_truth="alone",
    )
    assert scores(report) == approx(RIGHT)
    # These entities' numbers are the ids of rows that have no label.
    sample = table.assign(truth=np.where(rows >= 300, TRUTH, np.nan)).rename(columns={"truth": "entity"})
    found = scores(cvicore.compare(sample, truth="entity"))
    assert found["tamr"] == approx(adjusted_rand_score(TRUTH[300:], GOOD[300:]))


@pytest.mark.parametrize("name", ["original_label", "parent_class", "class_of_cell"])
def test_numbered_classes_with_a_few_blanks_point_nowhere(name):
    classes = (np.arange(N) + 1) % 30
    table = pd.DataFrame({"id": range(N), name: np.where(np.arange(N) < 25, np.nan, classes), "km": classes})
    assert scores(cvicore.compare(table, truth=name, strict=True)) == {"km": 1}


def test_a_copy_of_a_sample_of_the_truth_is_no_candidate_and_no_sign_of_bias(tmp_path):
    classes = np.where(RNG.random(N) < 0.3, TRUTH % 4, np.nan)
    table = pd.DataFrame({"id": IDS, "truth": classes, "truth_code": classes + 1, "kmeans": GOOD % 4})
    assert load_rows(table).candidates == ("kmeans",)
    table.to_csv(tmp_path / "rows.csv", index=False)
    result = CliRunner().invoke(main, ["estimate", str(tmp_path / "rows.csv"), "--strict"])
    assert result.exit_code == 0, result.output


def pairs(labels, **more):
    table = pd.DataFrame({"id1": pointers(labels), "id2": IDS}).dropna()
    return table.assign(**{name: np.resize(values, len(table)) for name, values in more.items()}).to_csv(
        index=False
    )


def test_a_study_reads_lists_of_pairs_as_a_comparison_does():
    files = [
        upload(pairs(labels), f"{name}.csv")
        for name, labels in (("gold", TRUTH), ("tamr", GOOD), ("zingg", POOR))
    ]
    found = cvicore.study(files, strict=True).settings.set_index("method")["adjusted_rand"].to_dict()
    assert found == approx(scores(cvicore.compare(files)))
    assert found == approx(RIGHT, abs=0.002)  # The lists lack the records that are in no pair.


def test_pairs_that_are_marked_or_left_blank_are_asked_about():
    report = cvicore.compare(
        [upload(pairs(TRUTH, is_match=["x", ""]), "gold.csv"), csv(BASE[["id", "zingg"]])]
    )
    assert ["whatever “is_match” says" in doubt for doubt in report.doubts] == [True]


@pytest.mark.parametrize("is_random", [True, False])
def test_a_sample_in_its_own_file_is_judged_by_the_order_of_the_whole(is_random, tmp_path):
    table = pd.DataFrame({"id": IDS, "truth": TRUTH % 4, "kmeans": GOOD % 4})
    sample = table.sample(100, random_state=0) if is_random else table[200:300]
    sample[["id", "truth"]].to_csv(tmp_path / "truth.csv", index=False)
    table[["id", "kmeans"]].to_csv(tmp_path / "kmeans.csv", index=False)
    result = CliRunner().invoke(
        main, ["estimate", *(str(tmp_path / name) for name in ("truth.csv", "kmeans.csv"))]
    )
    said = " ".join(result.output.split())
    assert result.exit_code == 0 and ("Doubt" not in said if is_random else "rows 201 to 300" in said)


@pytest.mark.parametrize("order", [1, -1])
def test_numbered_duplicates_beside_their_originals_are_pairs_under_any_names(order):
    numbers = np.arange(N)
    links = pd.DataFrame({"dup": numbers, "orig": pointers(TRUTH, numbers)}).dropna().iloc[:, ::order]
    files = [
        upload(links.to_csv(index=False), "gold.csv"),
        csv(BASE.assign(id=numbers).drop(columns="truth")),
    ]
    assert scores(cvicore.compare(files, strict=True)) == approx(RIGHT)


@pytest.mark.parametrize("first", [0, 260])
def test_a_sample_of_numbered_records_beside_their_entities_is_no_list_of_pairs(first):
    table = BASE.assign(id=np.arange(N))
    sample = table[first : first + 150]
    gold = upload(sample[["id", "truth"]].to_csv(index=False, header=["rec", "person"]), "gold.csv")
    report = cvicore.compare([gold, csv(table.drop(columns="truth"))], blank_truth="unknown")
    assert scores(report)["zingg"] == approx(adjusted_rand_score(sample["truth"], sample["zingg"]))


@pytest.mark.parametrize(
    ("scores", "doubts"), [([5, 30, 70, 100], 1), ([1, 2, 3, 4], 1), ([85, 90, 95, 100], 0)]
)
def test_pairs_with_low_scores_on_any_scale_are_asked_about(scores, doubts):
    files = [csv(BASE[["id", "truth"]]), upload(pairs(GOOD, score=scores), "fuzzy.csv")]
    assert ["whatever “score” says" in doubt for doubt in cvicore.compare(files).doubts] == [True] * doubts
