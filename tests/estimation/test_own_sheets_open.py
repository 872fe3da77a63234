"""Every sheet that cvicore writes opens again, whatever the data's text and however long its cells."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.entities import entities_of, matcher
from tests.estimation.helpers import resolved_by, run, sheet_from
from tests.seeds import seeds

KINDS = ("--pairs", "--pairs --uniform", "--points", "--entities", "--difference old,new")
TEXTS = (
    "{} {}",
    "{}, {}",
    "{}, {}, 12 High St",
    "{}, {}, flat 2, Leeds, UK",
    "{}; {}; a|b\tc",
    '"{}" 12" {}',
    "# {} {} " + "long " * 150,
)


def records(seed, text, n=1500):
    """Entities whose sizes have a heavy tail, so that a list of likely matches can take hundreds of lines."""
    rng = np.random.default_rng(seed)
    truth = entities_of(rng.zipf(1.7, n).clip(max=300), n)
    words = ["".join(letters) for letters in rng.choice(list("abcdefgh"), (n, 7))]
    ids = [f"r{number}" for number in rng.permutation(n)]
    titles = [text.format(words[entity], rng.integers(99)) for entity in truth]
    matchers = {"old": matcher(truth, 0.25, 0.05, rng), "new": matcher(truth, 0.05, 0.02, rng)}
    return pd.DataFrame({"id": ids, "title": titles, **matchers}), pd.Series(truth, ids)


def right_answers(sheet, truth):
    if "record" in sheet:
        return resolved_by(truth, sheet)["answer"]
    if "item" in sheet:
        return [f"class {entity}" for entity in truth[sheet["item"]]]
    return np.where(truth[sheet["A"]].to_numpy() == truth[sheet["B"]].to_numpy(), "yes", "no")


@pytest.mark.parametrize("seed", seeds(len(KINDS) * len(TEXTS), quick=len(TEXTS)))
def test_a_sheet_opens_untouched_and_filled(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, truth = records(seed, TEXTS[seed % len(TEXTS)])
    data.to_csv("data.csv", index=False)
    size = (3, 12, 40)[seed % 3]
    run(f"sample data.csv {KINDS[seed % len(KINDS)]} -t {size} --show title --seed {seed} -o blank.csv")
    blank = Path("blank.csv").read_bytes().decode("utf-8-sig")
    sheet = sheet_from(blank)
    assert sheet["key"].str.startswith("cv2-").all()
    longer = sheet_from(run(f"sample data.csv --extend blank.csv -t {size + 1}"))
    assert longer["key"].tolist()[:-1] == sheet["key"].tolist()

    header, *rows = csv.reader(io.StringIO(blank, newline=""))
    for row, answer in zip(rows, right_answers(sheet, truth), strict=True):
        row[1] = answer
    for separator in ",;\t":
        with Path("filled.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([header, *rows])
        found = json.loads(run("estimate data.csv -a filled.csv --indices precision --format json"))
        assert found["answers"] == size
        assert not [note for note in found["notes"] if "filled.csv" in note]
