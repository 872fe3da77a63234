"""Sheets through the two commands, as a colleague and a spreadsheet would treat them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, rand_score

from cvicore.estimation.planning import scrambled
from tests.estimation.helpers import FIXTURES, run, sheet_from

RNG = np.random.default_rng(0)
TRUTH = pd.Series(RNG.integers(4, size=300), [f"{i:04}" for i in range(300)])
DATA = pd.DataFrame(
    {
        "id": TRUTH.index,
        "title": [f"=Größe {i}" for i in range(300)],
        "kmeans": scrambled(TRUTH.to_numpy(), 0.9, RNG),
        "dbscan": np.where(RNG.random(300) < 0.4, -1, TRUTH),
    }
)


@pytest.fixture(autouse=True)
def in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("data.csv", index=False)


def drawn(options="-t 200"):
    text = run(
        f"sample data.csv --seed 1 {options}" if "extend" not in options else f"sample data.csv {options}"
    )
    return sheet_from(text)


def filled(options="-t 200"):
    sheet = drawn(options)
    if "item" in sheet:
        return sheet.assign(answer=TRUTH[sheet["item"]].to_numpy().astype(str))
    return sheet.assign(
        answer=np.where(TRUTH[sheet["A"]].to_numpy() == TRUTH[sheet["B"]].to_numpy(), "yes", "no")
    )


def estimated(sheet=None, options="", data="data.csv"):
    if sheet is not None:
        sheet.to_csv("sheet.csv", index=False)
    return json.loads(run(f"estimate {data} -a sheet.csv --format json {options}"))


def refused(sheet, data="data.csv"):
    sheet.to_csv("sheet.csv", index=False)
    return run(f"estimate {data} -a sheet.csv", 2)


@pytest.mark.parametrize("options", ["-t 600", "-t 600 --uniform --replace", "--points -t 150"])
def test_a_filled_sheet_estimates_every_candidate(options):
    found = estimated(filled(options))
    for name in ("kmeans", "dbscan"):
        ari = found["candidates"][name]["adjusted_rand"]
        assert abs(ari["value"] - adjusted_rand_score(TRUTH, DATA[name])) < ari["high"] - ari["low"] < 0.2
    assert found["lead"]["candidates"] == ["kmeans", "dbscan"]
    assert "“kmeans” is better than “dbscan”" in run("estimate data.csv -a sheet.csv")


def test_the_sheet_shows_nothing_of_the_candidates_and_no_formula():
    sheet = drawn("-t 200 --candidates kmeans")
    assert list(sheet) == ["question", "answer", "A", "B", "A: title", "B: title", "layout", "key"]
    assert sheet["A: title"].str.startswith("'=Größe").all()
    kmeans = DATA.set_index("id")["kmeans"]
    joined = kmeans[sheet["A"]].to_numpy() == kmeans[sheet["B"]].to_numpy()
    for letters in np.array([list(key) for key in sheet["key"]]).T:
        assert set(letters[joined]) & set(letters[~joined])
    assert "would sway" in run("sample data.csv --candidates kmeans --show kmeans", 2)


@pytest.mark.parametrize(
    "words", [("Y", "n"), ("TRUE", "False"), ("1", "0"), ("1.0", "0.0"), ("WAHR", "FALSCH")]
)
@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_a_spreadsheet_changes_nothing(words, separator, encoding):
    sheet = filled()
    clean = estimated(sheet)
    sheet = sheet.assign(
        answer=sheet["answer"].map({"yes": words[0], "no": words[1]}),
        A=sheet["A"].astype(int),
        B="1-Mar",
        remark="",
    )
    sheet.sort_values("key").iloc[:, ::-1].to_csv("sheet.csv", index=False, sep=separator, encoding=encoding)
    assert estimated() == clean


def test_a_workbook_and_a_header_sorted_among_the_rows_are_read():
    clean = estimated(sheet := filled())
    sheet.assign(question=sheet["question"].astype(int)).to_excel("sheet.xlsx", index=False)
    assert json.loads(run("estimate data.csv -a sheet.xlsx --format json")) == clean
    Path("sheet.csv").write_text("\n".join(sorted(Path("sheet.csv").read_text().splitlines())))
    assert estimated() == clean


def test_the_data_may_be_sorted_renamed_and_added_to():
    clean = estimated(filled())
    changed = DATA.assign(ward=TRUTH.to_numpy(), kmeans=DATA["kmeans"] + 5).sample(frac=1, random_state=0)
    changed.rename(columns={"kmeans": "leiden"}).to_csv("changed.csv", index=False)
    found = estimated(data="changed.csv")["candidates"]
    assert found.pop("ward")["adjusted_rand"]["value"] == 1
    assert found == {"leiden": clean["candidates"]["kmeans"], "dbscan": clean["candidates"]["dbscan"]}


def test_stopping_early_is_fine_and_skipping_is_counted():
    sheet = filled("-t 200 --uniform")
    sheet.loc[80:, "answer"] = ""
    found, kmeans = estimated(sheet), DATA.set_index("id")["kmeans"]
    agrees = (kmeans[sheet["A"]].to_numpy() == kmeans[sheet["B"]].to_numpy()) == (sheet["answer"] == "yes")
    assert found["candidates"]["kmeans"]["rand"]["value"] == pytest.approx(agrees[:80].mean())
    assert "Skipped" not in str(found["notes"])
    sheet.loc[[3, 79], "answer"] = "", "Skip"
    found = estimated(sheet.drop(5))
    assert found["answers"] == 77
    assert "3 of 80" in str(found["notes"])


@pytest.mark.parametrize("kind", ["", "--points"])
def test_a_sheet_grows_without_repeats_and_copies_combine(kind):
    (first := filled(f"-t 100 {kind}")).to_csv("first.csv", index=False)
    longer = drawn("--extend first.csv -t 250")
    assert longer[:100].equals(first)
    assert len(longer.iloc[:, 2:-1].drop_duplicates()) == 250
    rest = filled("--extend first.csv -t 250")
    assert estimated(rest)["candidates"] == estimated(rest[100:], "-a first.csv")["candidates"]
    rest.loc[0, "answer"] = "no" if rest.loc[0, "answer"] == "yes" else "yes"
    assert "disagrees on 1 question (1)" in str(estimated(rest, "-a first.csv")["notes"])


def test_a_sheet_from_other_data_is_refused_by_name():
    sheet = filled()
    others = {
        "300 rows": DATA[:-1],
        "ids differ": DATA.assign(id=DATA["id"] + "x"),
        "none of the candidates": DATA.assign(kmeans=DATA["kmeans"].to_numpy()[::-1], dbscan=DATA.index % 3),
    }
    for cause, data in others.items():
        data.to_csv("other.csv", index=False)
        message = refused(sheet, "other.csv")
        assert "“sheet.csv” was drawn from other data than “other.csv”" in message
        assert cause in message


def test_a_damaged_sheet_is_refused_with_its_cause():
    sheet = filled()
    key = sheet.loc[6, "key"]
    for cause, damaged in {
        "question 7 has the answer “maybe”": sheet.assign(
            answer=sheet["answer"].mask(sheet.index == 6, "maybe")
        ),
        "question 7 has a key that is missing or was edited": sheet.replace(key, key[:20] + key[21:] + "a"),
        "later version": sheet.replace(key, "cv3" + key[3:]),
        "only some columns are sorted": sheet.assign(key=sorted(sheet["key"])),
        "another sample": pd.concat([sheet, filled("-t 9 --uniform")]),
        "no answers yet": sheet.assign(answer=""),
        "not an answer sheet": DATA,
    }.items():
        assert cause in refused(damaged)


def test_answers_are_never_overwritten():
    run("sample data.csv -t 20 -o sheet.csv")
    before = Path("sheet.csv").read_bytes()
    assert "may hold answers" in run("sample data.csv -t 20 -o sheet.csv", 2)
    assert "overwritten" in run("estimate data.csv -a sheet.csv -o sheet.csv", 2)
    assert Path("sheet.csv").read_bytes() == before


def test_the_sheet_remembers_what_unassigned_means():
    found = estimated(filled("--points -t 300 --unassigned singletons"))["candidates"]["dbscan"]["rand"][
        "value"
    ]
    assert found == pytest.approx(
        rand_score(TRUTH, DATA["dbscan"].mask(DATA["dbscan"] < 0, -1 - DATA.index.to_numpy()))
    )
    found = estimated(options="--unassigned cluster")["candidates"]["dbscan"]["rand"]["value"]
    assert found == pytest.approx(rand_score(TRUTH, DATA["dbscan"]))


def test_a_partly_filled_truth_is_a_sample_of_points():
    DATA.assign(truth=np.where(DATA.index % 3, np.nan, TRUTH)).to_csv("partial.csv", index=False)
    found = json.loads(run("estimate partial.csv --format json"))
    assert found["candidates"]["kmeans"]["rand"]["value"] == pytest.approx(
        rand_score(TRUTH[::3], DATA["kmeans"][::3])
    )
    assert "must be a random sample" in found["notes"][0]
    assert "nothing to estimate from" in run("estimate data.csv", 2)


@pytest.mark.parametrize("kind", ["pairs", "points"])
def test_sheets_of_version_1_still_open(kind):
    """These files stand for sheets that people have filled in. Never write them again."""
    data, sheet = FIXTURES / "items.csv", FIXTURES / f"{kind}-v1.csv"
    found = json.loads(run(["estimate", str(data), "-a", str(sheet), "--format", "json"]))
    rows, labels = pd.read_csv(sheet), pd.read_csv(data).set_index("id")["kmeans"]
    answer = rows.iloc[:, 1]
    if kind == "points":
        assert found["candidates"]["kmeans"]["rand"]["value"] == pytest.approx(
            rand_score(answer, labels[rows["item"]])
        )
    else:
        joined, same = labels[rows["A"]].to_numpy() == labels[rows["B"]].to_numpy(), answer == "yes"
        true_pairs = 18 * same[joined].mean() + 48 * same[~joined].mean()
        assert found["candidates"]["kmeans"]["russel_rao"]["value"] == pytest.approx(
            18 * same[joined].mean() / 66
        )
        assert found["candidates"]["kmeans"]["wallace_1"]["value"] == pytest.approx(
            18 * same[joined].mean() / true_pairs
        )


def test_a_width_out_of_reach_is_refused_with_advice():
    pd.DataFrame({"cluster": np.arange(100_000) // 2}).to_csv("tiny.csv", index=False)
    assert "--entities" in run("sample tiny.csv --pairs", 2)
    assert 50 < len(run("sample tiny.csv --index W2").splitlines()) < 1000


@pytest.mark.parametrize(("kind", "sides"), [("", ["A", "B"]), ("--points", ["item"])])
@pytest.mark.parametrize("as_numbers", [False, True])
def test_answers_sorted_away_from_their_keys_are_refused(kind, sides, as_numbers):
    sheet, moved = filled(f"-t 200 {kind}"), ["answer", *sides]
    sheet[moved] = sheet.sort_values("answer")[moved].to_numpy()
    message = refused(sheet.astype(dict.fromkeys(sides, int)) if as_numbers else sheet)
    assert "but its key is for" in message
    assert "only some columns are sorted" in message


@pytest.mark.parametrize("kind", ["-t 900", "-t 900 --uniform", "--points -t 200"])
def test_the_only_candidate_may_be_run_again(kind):
    sheet = filled(f"{kind} --candidates kmeans")
    again = scrambled(TRUTH.to_numpy(), 0.7, np.random.default_rng(5))
    DATA[["id"]].assign(kmeans=again).to_csv("again.csv", index=False)
    found = estimated(sheet, data="again.csv")
    ari = found["candidates"]["kmeans"]["adjusted_rand"]
    assert ari["low"] < adjusted_rand_score(TRUTH, again) < ari["high"] < ari["low"] + 0.25
    assert "not drawn for “kmeans” as it stands now" in str(found["notes"])


def test_a_column_that_the_judge_saw_is_named_and_not_scored():
    found = estimated(filled("-t 100 --show dbscan"))
    assert list(found["candidates"]) == ["kmeans"]
    assert "Not scored: “dbscan”, which the judge was shown." in found["notes"]


def test_what_may_be_a_candidate_in_words_is_asked_about_and_never_shown():
    words, towns = np.array(["red", "green", "blue", "grey"]), np.array(["Bern", "Graz", "Linz"])
    DATA.assign(colour=words[TRUTH], town=towns[DATA.index % 3]).to_csv("data.csv", index=False)
    assert "--candidates kmeans,dbscan" in run("sample data.csv", 2)
    sheet = filled("-t 200 --candidates kmeans,dbscan --role town=description")
    assert [name for name in sheet if name.startswith("A:")] == ["A: title", "A: town"]
    assert (
        estimated(sheet, "--candidates colour,kmeans")["candidates"]["colour"]["adjusted_rand"]["value"] == 1
    )


@pytest.mark.parametrize("labels", [[1, 2, 3, 4], ["cat", "dog", "hen", "cow"]])
def test_a_sparse_column_is_the_truth_only_if_it_is_named(labels):
    checked = pd.Series(np.array(labels)[TRUTH]).where(DATA.index % 3 == 0)
    DATA.assign(checked=checked).to_csv("partial.csv", index=False)
    run("estimate partial.csv", 2)
    found = json.loads(run("estimate partial.csv --truth checked --strict --format json"))
    assert sorted(found["candidates"]) == ["dbscan", "kmeans"]
    assert found["candidates"]["kmeans"]["rand"]["value"] == pytest.approx(
        rand_score(TRUTH[::3], DATA["kmeans"][::3])
    )


def test_copies_that_grew_apart_lose_no_answer():
    filled("-t 50").to_csv("first.csv", index=False)
    one, other = (filled(f"--extend first.csv -t {size}") for size in (120, 200))
    other.to_csv("other.csv", index=False)
    asked = pd.concat([one, other])[["A", "B"]].drop_duplicates()
    assert estimated(one, "-a other.csv")["answers"] == len(asked) > 250


def test_a_sheet_for_a_difference_settles_it_and_grows():
    sheet = filled("--difference dbscan,kmeans -t 12")
    assert sheet["key"].str.startswith("cv2-").all()
    early = estimated(sheet)
    assert early["lead"]["anytime"]
    assert "too close to call" in early["verdict"]
    longer = filled("--extend sheet.csv -t 400")
    assert longer[:12].equals(sheet)
    lead = estimated(longer)["lead"]
    exact = adjusted_rand_score(TRUTH, DATA["kmeans"]) - adjusted_rand_score(TRUTH, DATA["dbscan"])
    assert lead["candidates"] == ["kmeans", "dbscan"]
    assert 0 < lead["low"] < estimated(options="--one-look")["lead"]["low"] < exact < lead["high"]


def test_twins_are_called_the_same_clustering():
    DATA.assign(leiden=DATA["kmeans"] + 7).to_csv("data.csv", index=False)
    assert "same clustering" in run("sample data.csv --difference kmeans,leiden", 2)
    verdict = estimated(filled("-t 600"))["verdict"]
    assert "“kmeans” is better than “dbscan”" in verdict
    assert "“kmeans” and “leiden” are the same clustering" in verdict
    assert estimated(options="--difference leiden,kmeans")["verdict"].endswith("are the same clustering.")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--difference kmeans", "takes two candidates"),
        ("--difference kmeans,ward", "no column “ward”"),
        ("--points --entities", "two ways to sample"),
        ("--difference kmeans,dbscan --uniform", "two ways to sample"),
    ],
)
def test_options_that_clash_are_named(options, cause):
    assert cause in run(f"sample data.csv {options}", 2)
