"""Deduplication through the two commands."""

import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

import cvicore
from tests.estimation.helpers import FIXTURES, catalogue, resolved_by, run, sheet_from

DATA, TRUTH = catalogue()
EXACT = {name: cvicore.score(TRUTH.to_numpy(), DATA[name]) for name in ("old", "new")}


@pytest.fixture(autouse=True)
def in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("data.csv", index=False)


def filled(options="--entities -t 300"):
    return resolved_by(TRUTH, sheet_from(run(f"sample data.csv --seed 1 {options}")))


def estimated(sheet, options="", code=0):
    sheet.to_csv("sheet.csv", index=False)
    found = run(f"estimate data.csv -a sheet.csv --format json {options}", code)
    return found if code else json.loads(found)


def test_a_sheet_of_entities_gives_the_ratios_over_its_records():
    sheet, old = filled(), DATA.set_index("id")["old"]
    found = estimated(sheet)
    both = old.groupby([TRUTH, old]).transform("size")
    terms = pd.DataFrame({"right": both - 1, "given": old.map(old.value_counts()) - 1})
    sums = terms.groupby(TRUTH).transform("mean").loc[sheet["record"]].sum()
    assert found["candidates"]["old"]["wallace_2"]["value"] == pytest.approx(sums["right"] / sums["given"])
    for key in ("wallace_1", "dice", "adjusted_rand", "bcubed_f1"):
        each = found["candidates"]["old"][key]
        assert each["low"] < EXACT["old"][key] < each["high"] < each["low"] + 0.25
    assert (found["sample"], found["answers"]) == ("entities", 300)
    assert "“new” is better than “old”" in found["verdict"]


def test_resolving_every_record_gives_the_exact_scores():
    DATA[:200].to_csv("data.csv", index=False)
    truth = TRUTH[:200]
    sheet = resolved_by(truth, sheet_from(run("sample data.csv --entities -t 200 --candidates old,new")))
    exact = cvicore.score(truth.to_numpy(), DATA["old"][:200])
    for key, each in estimated(sheet)["candidates"]["old"].items():
        assert list(each.values()) == pytest.approx([exact[key]] * 3), key


def test_likely_matches_hold_every_cluster_mate_and_the_duplicates_that_all_candidates_missed():
    data, missed = DATA.set_index("id"), 0
    for _, row in filled().iterrows():
        offered = {line.split(":")[0] for line in row["likely matches"].splitlines()}
        mates = {*data.index[(data[["old", "new"]] == data.loc[row["record"], ["old", "new"]]).any(axis=1)]}
        duplicates = {*row["answer"].split("; ")} - {"none"}
        assert offered >= (mates | duplicates) - {row["record"]}
        missed += len(duplicates - mates)
    assert missed


def test_the_planner_picks_entities_and_wastes_no_pairs():
    assert "record" in sheet_from(run("sample data.csv"))
    assert "A" in sheet_from(run("sample data.csv --index precision"))
    pairs, labels = sheet_from(run("sample data.csv --pairs -t 500")), DATA.set_index("id")[["old", "new"]]
    joined = (labels.loc[pairs["A"]].to_numpy() == labels.loc[pairs["B"]].to_numpy()).any(axis=1)
    assert joined.sum() == 475


def test_the_plan_for_entities_keeps_its_promise():
    found = estimated(filled("--half-width 0.06"))["candidates"]
    widest = max(row["adjusted_rand"]["high"] - row["adjusted_rand"]["low"] for row in found.values()) / 2
    assert widest == pytest.approx(0.06, rel=0.3)


def test_a_size_does_not_force_pairs_that_cannot_answer():
    assert "record" in sheet_from(run("sample data.csv -t 50"))
    assert "A" in sheet_from(run("sample data.csv -t 50 --uniform"))


def test_pairs_give_no_recall_and_name_the_design_that_does():
    sheet = sheet_from(run("sample data.csv --pairs -t 500 --seed 1"))
    found = estimated(sheet.assign(answer=TRUTH[sheet["A"]].to_numpy() == TRUTH[sheet["B"]].to_numpy()))
    for name, row in found["candidates"].items():
        assert row["wallace_1"]["value"] is row["adjusted_rand"]["value"] is None
        assert row["wallace_2"]["value"] == pytest.approx(EXACT[name]["W2"], abs=0.05)
    assert "Sample entities instead" in found["verdict"]
    assert "is not met" in run("estimate data.csv -a sheet.csv --require recall>=0.1", 1)


@pytest.mark.parametrize(
    "write",
    [
        lambda ids: ", ".join(ids),
        lambda ids: " ".join(id.lstrip("0") or "0" for id in ids),
        lambda ids: "\n".join(f"{id};" for id in reversed(ids * 2)),
    ],
)
def test_ids_may_be_listed_as_people_do(write):
    sheet = filled()
    typed = [
        "None" if text == "none" else write([id, *text.split("; ")])
        for id, text in sheet[["record", "answer"]].to_numpy()
    ]
    assert estimated(sheet.assign(answer=typed)) == estimated(sheet)


def test_an_id_that_is_unknown_or_may_have_been_rewritten_is_refused():
    sheet = filled("--entities -t 20")
    assert "question 1 names “x7”, which is no id" in estimated(sheet.assign(answer="00001; x7"), code=2)
    DATA.replace({"id": {"00001": "1.10", "00002": "1.1"}}).to_csv("data.csv", index=False)
    sheet = sheet_from(run("sample data.csv --entities -t 20"))
    assert "semicolon after it" in estimated(sheet.assign(answer="1.1"), code=2)
    assert estimated(sheet.assign(answer="1.1;"))["answers"] == 20
    DATA.assign(id=DATA.index // 2).to_csv("data.csv", index=False)
    assert "answered by id" in run("sample data.csv --entities --id id", 2)


def test_rows_without_ids_are_named_by_number():
    DATA.drop(columns=["id", "title"]).to_csv("data.csv", index=False)
    truth = TRUTH.set_axis([f"row {row + 1}" for row in range(len(TRUTH))])
    sheet = resolved_by(truth, sheet_from(run("sample data.csv --entities -t 100")))
    assert estimated(sheet.assign(answer=sheet["answer"].str.replace("row ", ""))) == estimated(sheet)


def test_answers_that_overlap_are_joined_and_said_to_be():
    sheet = filled()
    sheet.loc[:1, "answer"] = sheet.loc[2, "record"]
    assert "joined into one entity" in str(estimated(sheet)["notes"])


def test_a_truth_of_whole_entities_is_detected_and_doubted():
    drawn = TRUTH.sample(300, random_state=0)
    DATA.assign(truth=TRUTH.where(TRUTH.isin(drawn)).to_numpy()).to_csv("whole.csv", index=False)
    found = json.loads(run("estimate whole.csv --format json"))
    precision = found["candidates"]["old"]["wallace_2"]
    assert precision["low"] < EXACT["old"]["W2"] < precision["high"] < 0.95
    assert "taken as whole entities" in found["doubts"][0]
    assert found["verdict"].startswith("Provisional")
    assert "whole entities" in run("estimate whole.csv --strict", 2)
    named = json.loads(run("estimate whole.csv --design entities --format json --strict"))
    assert named["candidates"] == found["candidates"]
    assert "Pair precision" in run(
        "estimate whole.csv --design entities --indices precision,recall,f1 --require pair_precision>=0.8"
    )
    assert "lower end" in run("estimate whole.csv --design entities --require precision.low>=0.999", 1)


@pytest.mark.parametrize("rows", [100, 1500, 2900])
def test_random_rows_are_not_taken_for_entities(rows):
    truth = TRUTH.sample(rows, random_state=rows).reindex(TRUTH.index)
    DATA.assign(truth=truth.to_numpy()).to_csv("rows.csv", index=False)
    found = json.loads(run("estimate rows.csv --format json"))
    assert (found["sample"], found["doubts"]) == ("points", [])


@pytest.mark.parametrize("kind", ["--entities", "--difference old,new", "--pairs"])
def test_a_sheet_that_libreoffice_has_opened_and_saved_gives_the_same_estimates(kind, program, tmp_path):
    sheet = sheet_from(run(f"sample data.csv --seed 1 {kind} -t 150"))
    if "record" in sheet:
        sheet = resolved_by(TRUTH, sheet)
    else:
        sheet["answer"] = TRUTH[sheet["A"]].to_numpy() == TRUTH[sheet["B"]].to_numpy()
    clean = estimated(sheet)
    office = program("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"
    for form, file in (("xlsx", "sheet.csv"), ("csv", "saved/sheet.xlsx")):
        subprocess.run(
            [*office, "--convert-to", form, "--outdir", "saved", file], check=True, capture_output=True
        )
        assert json.loads(run(f"estimate data.csv -a saved/sheet.{form} --format json")) == clean
    assert not pd.read_csv("saved/sheet.csv", dtype=str).iloc[:, 2].str.match("0.").any()


@pytest.mark.parametrize("kind", ["entities", "difference"])
def test_sheets_of_version_2_still_open(kind):
    """These files stand for sheets that people have filled in. Never write them again."""
    data, sheet = FIXTURES / "records.csv", FIXTURES / f"{kind}-v2.csv"
    found = json.loads(run(["estimate", str(data), "-a", str(sheet), "--format", "json"]))
    rows, labels = pd.read_csv(sheet, dtype=str), pd.read_csv(data, dtype=str).set_index("id")
    answers, old = rows.iloc[:, 1], labels["old"]
    if kind == "entities":
        entities = [
            old[[id, *text.replace("none", "").replace(";", "").split()]]
            for id, text in zip(rows["record"], answers, strict=True)
        ]
        recall = np.mean([(each.value_counts() ** 2).sum() / len(each) ** 2 for each in entities])
        assert found["candidates"]["old"]["bcubed_recall"]["value"] == pytest.approx(recall)
    else:
        joins = labels.loc[rows["A"]].to_numpy() == labels.loc[rows["B"]].to_numpy()
        joined, both = (
            int((sizes * (sizes - 1)).sum()) / 2
            for sizes in (old.value_counts(), labels[["old", "new"]].value_counts())
        )
        rates = (answers == "yes").groupby([joins[:, 1], joins[:, 2]]).mean()
        precision = (both * rates[True, True] + (joined - both) * rates[True, False]) / joined
        assert found["candidates"]["old"]["wallace_2"]["value"] == pytest.approx(precision)


@pytest.mark.parametrize(
    ("rows", "design", "doubt"),
    [
        ("entities", "entities", None),
        ("points", "points", None),
        ("entities", "points", "share clusters far more often"),
        ("points", "entities", "no more often than random rows"),
        ("duplicates", "entities", "do not look like a random draw"),
    ],
)
def test_a_design_that_the_rows_contradict_is_doubted(rows, design, doubt):
    drawn, sizes = np.arange(len(TRUTH)) % 12 == 0, TRUTH.map(TRUTH.value_counts())
    whole = TRUTH.isin(TRUTH[drawn])
    known = {"points": drawn, "entities": whole, "duplicates": whole & (sizes > 1)}[rows]
    DATA.assign(truth=TRUTH.where(known).to_numpy()).to_csv("data.csv", index=False)
    found = json.loads(run(f"estimate data.csv --format json --design {design}"))
    assert [doubt in each for each in found["doubts"]] == [True] * bool(doubt)
    assert found["verdict"].startswith("Provisional") == bool(doubt)


def test_blanks_in_place_of_none_are_doubted():
    sheet = filled().replace({"answer": {"none": ""}})
    _, doubt = estimated(sheet)["doubts"]
    assert "the answer none" in doubt and "the answer none" in estimated(sheet, "--strict", 2)


def test_a_difference_among_tiny_clusters_names_the_winner_and_sends_nobody_back():
    sheet = sheet_from(run("sample data.csv --difference old,new --seed 0"))
    sheet["answer"] = TRUTH[sheet["A"]].to_numpy() == TRUTH[sheet["B"]].to_numpy()
    verdict = estimated(sheet)["verdict"]
    assert re.fullmatch(r"From 200 pairs, “new” is better than “old”: ARI differs by up to 0\.\d+\.", verdict)
