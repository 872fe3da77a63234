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
from tests.reading.helpers import confirmed, load_rows, upload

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


def test_numbers_with_the_singles_left_blank_point_nowhere():
    file = csv(BASE.assign(tamr=singles_as("", 7 * GOOD + 1000)))
    assert scores(cvicore.compare(file, candidates=["tamr", "zingg"], strict=True)) == approx(RIGHT)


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
    assert scores(confirmed(cvicore.compare, files, strict=True)) == approx(expected)


@pytest.mark.parametrize(
    "ids", [IDS, np.arange(N), 7000 + 3 * np.arange(N)], ids=["texts", "rows", "numbers"]
)
@pytest.mark.parametrize("name", ["splink_duplicate_of", "merged_into", "kiboza"])
@pytest.mark.parametrize("named", [False, True])
def test_pointers_are_asked_about_under_any_name(name, ids, named):
    file = csv(pd.DataFrame({"id": ids, "truth": TRUTH, name: pointers(GOOD, ids)}))
    report = confirmed(cvicore.compare, file, candidates=[name] if named else None, strict=True)
    assert scores(report) == approx({name: RIGHT["tamr"]})


def test_a_truth_may_be_pointers():
    rows = np.arange(N)
    table = BASE.assign(id=rows, tamr=pd.factorize(GOOD)[0], truth=pointers(TRUTH, rows))
    report = cvicore.compare(csv(table), roles={"truth": "pointers"}, strict=True)
    assert (report.n, scores(report)) == (N, approx(RIGHT))


@pytest.mark.parametrize(
    ("ids", "mark"), [(IDS, "none"), (IDS, "-"), (np.arange(1, N + 1), 0), (np.arange(N), "no")]
)
def test_pointers_with_a_label_for_no_link_take_one_confirmation(ids, mark):
    links = [mark if pd.isna(link) else link for link in pointers(GOOD, ids)]
    file = csv(pd.DataFrame({"id": ids, "truth": TRUTH, "found": links}))
    assert scores(confirmed(cvicore.compare, file, strict=True)) == approx({"found": RIGHT["tamr"]})
    assert scores(cvicore.compare(file, layout="proposed")) == approx({"found": RIGHT["tamr"]})


def test_chains_of_parents_are_asked_about_and_clusters_named_after_a_member_are_not():
    chains = pointers(TRUTH, to="previous").fillna(pd.Series(IDS))
    report = confirmed(cvicore.compare, csv(BASE[["id", "truth"]].assign(parent=chains)))
    assert scores(report) == {"parent": 1}
    roots = pointers(GOOD).fillna(pd.Series(IDS))
    assert scores(cvicore.compare(csv(BASE[["id", "truth"]].assign(root=roots)))) == approx(
        {"root": RIGHT["tamr"]}
    )


def test_a_pointer_to_no_row_is_a_doubt_until_the_ids_are_named():
    table, roles = BASE.assign(tamr=["gone", *pointers(GOOD)[1:]]), {"tamr": "pointers"}
    with pytest.raises(cvicore.InputError, match="points to “gone”"):
        cvicore.compare(table, roles=roles, strict=True)
    assert "absent-targets" in [doubt.code for doubt in load_rows(table, roles=roles).doubts]
    data = load_rows(table, roles=roles, id=BASE.columns[0])
    assert ["gone" in note.examples for note in data.notes if note.code == "absent-targets"] == [True]
    assert "absent-targets" not in [doubt.code for doubt in data.doubts]


def test_a_matcher_with_blanks_is_never_the_truth():
    rows = load_rows(
        BASE.drop(columns="truth").assign(tamr=singles_as(None, pd.factorize(GOOD)[0])), layout="proposed"
    )
    assert (rows.truth, rows.candidates) == (None, ("tamr", "zingg"))


@pytest.mark.parametrize("name", ["original_label", "parent_class", "class_of_cell"])
def test_numbered_classes_with_a_few_blanks_point_nowhere(name):
    classes = (np.arange(N) + 1) % 30
    table = pd.DataFrame({"id": range(N), name: np.where(np.arange(N) < 25, np.nan, classes), "km": classes})
    assert scores(cvicore.compare(table, truth=name, strict=True)) == {"km": 1}


def test_a_copy_of_a_sample_of_the_truth_is_no_candidate_and_no_sign_of_bias(tmp_path):
    classes = np.where(RNG.random(N) < 0.3, TRUTH % 4, np.nan)
    table = pd.DataFrame({"id": IDS, "truth": classes, "truth_code": classes + 1, "kmeans": GOOD % 4})
    assert confirmed(load_rows, table).candidates == ("kmeans",)
    table.to_csv(tmp_path / "rows.csv", index=False)
    result = CliRunner().invoke(
        main,
        ["estimate", str(tmp_path / "rows.csv"), "--strict", "--truth", "truth", "--candidates", "kmeans"],
    )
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
    found = (
        confirmed(cvicore.study, files, strict=True).settings.set_index("method")["adjusted_rand"].to_dict()
    )
    assert found == approx(scores(confirmed(cvicore.compare, files)))
    assert found == approx(RIGHT, abs=0.002)  # The lists lack the records that are in no pair.


@pytest.mark.parametrize("beside", [{"is_match": ["x", ""]}, {"score": [5, 30, 70, 100]}])
def test_the_question_about_pairs_says_that_every_row_counts(beside):
    with pytest.raises(cvicore.LayoutNeeded, match=f"whatever “{next(iter(beside))}” says"):
        cvicore.compare([upload(pairs(TRUTH, **beside), "gold.csv"), csv(BASE[["id", "zingg"]])])


def test_pairs_of_two_tables_that_number_their_rows_alike_are_a_doubt():
    rows = np.arange(N)
    links = upload(
        pd.DataFrame({"ltable_id": rows, "rtable_id": np.roll(rows, 1)}).to_csv(index=False), "gold.csv"
    )
    assert (
        "long chains" in confirmed(cvicore.compare, [links, csv(BASE[["zingg"]].assign(id=rows))]).doubts[0]
    )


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
def test_numbered_duplicates_beside_their_originals_can_be_called_pairs_under_any_names(order):
    numbers = np.arange(N)
    links = pd.DataFrame({"dup": numbers, "orig": pointers(TRUTH, numbers)}).dropna().iloc[:, ::order]
    files = [
        upload(links.to_csv(index=False), "gold.csv"),
        csv(BASE.assign(id=numbers).drop(columns="truth")),
    ]
    assert scores(cvicore.compare(files, roles={"gold: *": "pairs"}, strict=True)) == approx(RIGHT)


@pytest.mark.parametrize("first", [0, 260])
def test_a_sample_of_numbered_records_beside_their_entities_is_no_list_of_pairs(first):
    table = BASE.assign(id=np.arange(N))
    sample = table[first : first + 150]
    gold = upload(sample[["id", "truth"]].to_csv(index=False, header=["rec", "person"]), "gold.csv")
    report = cvicore.compare([gold, csv(table.drop(columns="truth"))], blank_truth="unknown")
    assert scores(report)["zingg"] == approx(adjusted_rand_score(sample["truth"], sample["zingg"]))
