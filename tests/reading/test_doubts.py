"""The checks on the data. They hold whatever the layout, and each has an option that settles it."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import cvicore
from cvicore import InputError
from cvicore.cli import main
from cvicore.reading import reader
from cvicore.reading.options import ReadOptions
from harness.intervals import weighted_coverage
from tests.reading.helpers import confirmed, load, upload
from tests.reading.tables import ARI, CLASSES, MINE, NUMBERS, POOR, RNG, TEXTS, WORDS, N, csv, stacked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def pair(first, second):
    return [csv("truth", id=first, truth=WORDS), csv("kmeans", id=second, cluster=MINE)]


def half(ids, change):
    return [change(each) if row % 2 else each for row, each in enumerate(ids)]


DOUBTFUL = {
    "lost zeros": (pair([f"{row:02d}" for row in range(N)], range(N)), "leading zeros"),
    "letter case": (pair(TEXTS, half(TEXTS, str.lower)), "letter case"),
    "dots for dashes": (pair(TEXTS, half(TEXTS, lambda id: id.replace("-", "."))), "punctuation"),
    "a suffix": (pair(TEXTS, half(TEXTS, lambda id: id[:-2])), "suffix"),
    "other data": (pair(NUMBERS, NUMBERS + 30), "different data"),
    "a placeholder": (
        [csv(truth=np.where(np.arange(N) % 4, "Unknown", WORDS), kmeans=MINE)],
        "class of 45 objects",
    ),
    "minus one": (
        [csv(truth=np.where(np.arange(N) % 4, CLASSES, -1), kmeans=MINE)],
        "“-1” is scored as a class",
    ),
    "a slip": (
        [csv(truth=["Heron", "heron.", *WORDS[2:]], kmeans=MINE)],
        "“Heron” and “heron.”|“Heron”, “heron”",
    ),
    "their own truths": (
        [csv("iris", truth=CLASSES, kmeans=MINE), csv("wine", truth=POOR, kmeans=POOR)],
        "their own “truth”",
    ),
    "row numbers after a shuffle": (
        [
            upload(pd.DataFrame({"truth": WORDS}, RNG.permutation(N)).to_csv(), "truth.csv"),
            csv("kmeans", index=True, cluster=MINE),
        ],
        "far better row by row",
    ),
    "None among numbered classes": (
        [csv(truth=np.where(np.arange(N) % 5, CLASSES.astype(str), "None"), km=MINE)],
        "“None” is scored as a class",
    ),
    "NULL among numbered clusters": (
        [csv(truth=WORDS, kmeans=np.where(CLASSES == 0, "NULL", MINE.astype(str)))],
        "“NULL” is scored as a cluster",
    ),
    "merged cells": ([csv(truth=np.where(np.arange(N) % 20, "", WORDS), kmeans=MINE)], "merged cells"),
    "the same times in another order": (
        [
            csv("truth", start=np.arange(N) % 50 * 1.37, truth=WORDS),
            csv("vbx", shuffle=True, start=np.arange(N) % 50 * 1.37, cluster=MINE),
        ],
        "“start” in different rows",
    ),
    "rows numbered afresh": (
        [csv("truth", index=True, truth=WORDS), csv("kmeans", index=True, cluster=MINE[3:])],
        "only count their 60 and 57 rows",
    ),
    "Series after a shuffle": (
        {"truth": pd.Series(WORDS, RNG.permutation(N)), "km": pd.Series(MINE)},
        "by position",
    ),
    "Series after a drop": ({"truth": pd.Series(WORDS), "km": pd.Series(MINE[1:])}, "numbered afresh"),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_doubtful(case):
    source, cause = DOUBTFUL[case]
    with pytest.warns(UserWarning, match=cause):
        report = cvicore.compare(source)
    assert report.verdict.startswith("Provisional: ")
    assert cvicore.Report.from_json(report.to_json()).doubts == [
        doubt.as_saved for doubt in report.words.doubts
    ]
    for view in (str(report), report._repr_html_()):
        assert 0 <= view.find("Doubt:") < view.find("Provisional:")
    with pytest.raises(InputError, match=cause):
        cvicore.compare(source, strict=True)


@pytest.mark.parametrize("case", DOUBTFUL)
def test_every_answer_settles_its_doubt(case):
    source, _ = DOUBTFUL[case]
    for doubt in load(source).doubts:
        for options in filter(None, doubt.answers.values()):
            (settled,) = reader.read(source, ReadOptions(**options), "compare")
            assert doubt.key not in [each.key for each in settled.doubts]


def test_a_missing_label_of_the_truth_stays_a_cluster_of_the_candidates():
    file = csv(truth=np.where(np.arange(N) % 4, CLASSES, -1), kmeans=np.where(MINE == 0, -1, MINE))
    (answer,) = filter(None, load(file).doubts[0].answers.values())
    (data,) = reader.read(file, ReadOptions(**answer), "compare")
    assert (data.labelled_objects(), data.with_noise("kmeans").blanks) == (45, 0)


def test_a_named_id_that_repeats_is_a_doubt():
    (doubt,) = load(csv(id=np.arange(N) % 50, truth=CLASSES, kmeans=MINE), id="id").doubts
    assert "only 50 different ids" in doubt.text


@pytest.mark.parametrize("header", [True, False])
def test_a_node_in_two_communities_overlaps(header):
    nodes = [*NUMBERS, *NUMBERS[:9]]
    files = [
        csv(name, header=header, node=nodes, group=[*labels, *[2] * 9])
        for name, labels in (("a", CLASSES), ("b", MINE))
    ]
    assert confirmed(cvicore.compare, files, strict=True).truth.in_several == 9
    with pytest.raises(InputError, match="“500” has two labels"):
        confirmed(cvicore.compare, files, overlapping=False)


def test_ids_that_do_not_match_never_fall_back_on_row_numbers():
    files = [
        csv("a", index=True, cell=TEXTS, truth=WORDS),
        csv("b", index=True, shuffle=True, cell=np.char.lower(TEXTS), cluster=MINE),
    ]
    with pytest.raises(InputError, match=r"share no id.*letter case"):
        cvicore.compare(files)


def test_signs_and_long_tables_with_gaps_are_no_doubt():
    for classes in (["+", "-", "-"], [1, -1, -1]):
        assert cvicore.compare({"truth": np.array(classes)[CLASSES], "kmeans": MINE}).doubts == []
    report = cvicore.compare(
        csv(**stacked(5, id=[TEXTS] * 2, truth=[WORDS] * 2, method=["kmeans", "ward"])), strict=True
    )
    assert (report.candidates["kmeans"].unassigned, report.scores["adjusted_rand"]["ward"]) == (
        5,
        approx(ARI["ward"]),
    )


def test_every_row_is_accounted_for():
    truth = csv("truth", id=[*TEXTS, TEXTS[0], ""], truth=[*WORDS[:-2], "", "", WORDS[0], "otter"])
    report = cvicore.compare([truth, csv("kmeans", id=[*TEXTS[3:], "stray"], cluster=[-1, *MINE[4:], 0])])
    assert report.findings[0].text == (
        "61 objects read; 58 scored (3 with no truth); 4 unmatched; unassigned: 4 in kmeans. "
        "2 rows had no id or repeated another."
    )


def test_the_verdict_says_how_little_a_winner_assigns():
    labels = {"truth": WORDS, "kmeans": MINE, "hdbscan": np.where(np.arange(N) % 20 < 3, CLASSES, -1)}
    assert "only on the 9 of 60 objects (15%)" in cvicore.compare(labels, unassigned="drop").verdict


def test_weights_do_not_pass_for_objects():
    rows = {"contig": TEXTS, "truth": WORDS, "mine": MINE}
    plain = cvicore.compare(rows).candidates["mine"].intervals["adjusted_rand"]
    weighted = cvicore.compare(rows | {"length": [5000] * N}, count="length")
    ends = weighted.candidates["mine"].intervals["adjusted_rand"]
    assert (weighted.n, ends.high - ends.low) == (5000 * N, approx(plain.high - plain.low, rel=0.1))
    assert weighted_coverage(100, 1, 0.7, samples=300) > 0.9


def run(tmp_path, file, *arguments):
    (path := tmp_path / file.name).write_bytes(file.data)
    return CliRunner().invoke(main, [arguments[0], str(path), *arguments[1:]])


@pytest.mark.parametrize("command", ["compare", "estimate"])
def test_the_commands_show_a_doubt_and_strict_refuses_it(command, tmp_path):
    (file,), _ = DOUBTFUL["a placeholder"]
    said = run(tmp_path, file, command).stdout
    assert 0 <= said.find("Doubt:") < said.find("Provisional:")
    assert "“Unknown”" in json.loads(run(tmp_path, file, command, "--format", "json").stdout)["doubts"][0]
    assert "Doubt:" in run(tmp_path, file, command, "--format", "csv").stderr
    assert run(tmp_path, file, command, "--strict").exit_code == 2
    assert run(tmp_path, file, command, "--strict", "--missing", "Unknown").exit_code == 0


def test_noise_for_one_candidate(tmp_path):
    file = csv(truth=WORDS, dbscan=CLASSES, kmeans=np.where(np.arange(N) < 2, -1, CLASSES))
    said = json.loads(run(tmp_path, file, "compare", "--noise-for", "DBSCAN=0", "--format", "json").stdout)
    assert [each["unassigned"] for each in said["candidates"].values()] == [20, 2]
    assert [each.unassigned for each in cvicore.compare(file, noise={"dbscan": 0}).candidates.values()] == [
        20,
        2,
    ]
    assert "no column or method “dbsan”" in run(tmp_path, file, "compare", "--noise-for", "dbsan=0").stderr
