"""Sure, doubtful or refused: tables as people save them, and what each must lead to."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import cvicore
from benchmarks.intervals import weighted_coverage
from cvicore import InputError
from cvicore.cli import main
from tests.reading.helpers import load, upload

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 60
RNG = np.random.default_rng(0)
CLASSES = np.arange(N) // 20
WORDS = np.array(["heron", "otter", "stoat"])[CLASSES]
FINER = np.char.add(WORDS, np.where(np.arange(N) % 2, " pup", " adult"))
MINE = np.where(RNG.random(N) < 0.3, RNG.integers(3, size=N), CLASSES)
POOR = np.where(RNG.random(N) < 0.7, RNG.integers(3, size=N), CLASSES)
ARI = {"kmeans": adjusted_rand_score(CLASSES, MINE), "ward": adjusted_rand_score(CLASSES, POOR)}
NUMBERS, TEXTS = 500 + np.arange(N), np.array([f"AC{row:02d}G-1" for row in range(N)])


def csv(name="data", /, *, index=False, shuffle=False, header=True, **columns):
    frame = pd.DataFrame({title.replace("__", " "): column for title, column in columns.items()})
    frame = frame.sample(frac=1, random_state=1).reset_index(drop=True) if shuffle else frame
    return upload(frame.to_csv(index=index, header=header), f"{name}.csv")


def stacked(drop=0, **keys):
    frames = [
        pd.DataFrame({**{key: each[at] for key, each in keys.items()}, "cluster": labels})
        for at, labels in enumerate((MINE, POOR))
    ]
    return dict(pd.concat(frames).iloc[drop:].items())


FIELDS = {"Town": np.char.add(WORDS, "ton"), "Source": np.where(np.arange(N) % 2, "web", "post")}
SURE = {
    "row numbers": [csv(index=True, label=WORDS, kmeans=MINE)],
    "row numbers and an unnamed id": [csv(index=True, customer=NUMBERS, kind=WORDS, kmeans=MINE)],
    "a numbered id beside row numbers": [
        csv("truth", index=True, customer=NUMBERS, label=WORDS),
        csv("kmeans", index=True, shuffle=True, customer=NUMBERS, cluster=MINE),
    ],
    "a real id beside a reset index": [
        csv("truth", **{"Unnamed: 0": range(N), "level_0": range(N)}, cell=TEXTS, label=WORDS),
        csv("kmeans", index=True, shuffle=True, cluster=MINE, name=TEXTS),
    ],
    "an id that counts the rows of one file": [
        csv("truth", index=True, node=range(N), label=WORDS),
        csv("kmeans", index=True, shuffle=True, node=range(N), cluster=MINE),
    ],
    "a real id beside Parquet's index": [
        csv("truth", node=range(N), label=WORDS),
        upload(
            pd.DataFrame({"node": range(N), "cluster": MINE}, RNG.permutation(N)).to_parquet(),
            "kmeans.parquet",
        ),
    ],
    "only row numbers": [
        csv("truth", index=True, cell=TEXTS, label=WORDS),
        csv("kmeans", index=True, cluster=MINE),
    ],
    "row numbers beside ids in words": [
        csv("truth", cell=TEXTS, label=WORDS),
        csv("kmeans", index=True, cluster=MINE),
    ],
    "an ordinary frequency": [
        csv(
            recency=RNG.integers(30, size=N) * 7,
            frequency=RNG.integers(9, size=N),
            spent=RNG.random(N),
            truth=WORDS,
            kmeans=MINE,
        )
    ],
    "the records' own fields": [
        csv("known", True__Id=CLASSES, Id=range(N), **FIELDS),
        csv("found", shuffle=True, kmeans=MINE, confidence=RNG.random(N), Id=range(N), **FIELDS),
    ],
    "the same truth in each file": [
        csv("a", id=TEXTS, truth=WORDS, kmeans=MINE),
        csv("b", shuffle=True, id=TEXTS, truth=WORDS, ward=POOR),
    ],
    "unrelated words": [csv(truth=WORDS, weather=RNG.choice(["rain", "snow"], N), kmeans=MINE)],
    "a finer level beside a plain truth": [csv(truth=WORDS, stage=FINER, kmeans=MINE)],
    "long": [csv(**stacked(id=[TEXTS] * 2, truth=[WORDS] * 2, method=["kmeans", "ward"]))],
    "long and shuffled, with no named id": [
        csv(
            index=True,
            shuffle=True,
            **stacked(cell=[NUMBERS] * 2, algorithm=["kmeans", "ward"], gold=[WORDS] * 2),
        )
    ],
    "long beside a file of truth": [
        csv("truth", id=TEXTS, kind=WORDS),
        csv("runs", **stacked(id=[TEXTS] * 2, run=["kmeans", "ward"])),
    ],
    "long, with the id last": [
        csv(**stacked(method=["kmeans", "ward"], gold=[WORDS] * 2, cell=[NUMBERS] * 2)),
    ],
    "long, with numbered seeds": [csv(**stacked(node=[NUMBERS] * 2, seed=[1, 2], truth=[WORDS] * 2))],
    "the truth in two codings": [csv(species=WORDS, species_id=CLASSES, kmeans=MINE)],
    "a class that is a clustering": [csv(Id=TEXTS, kind=WORDS, modularity_class=MINE)],
    "a copy of a truth that is called cluster": [
        csv("truth", id=TEXTS, cluster=CLASSES),
        csv("found", shuffle=True, id=TEXTS, cluster=CLASSES, predicted=MINE),
    ],
    "short codes in either case": [csv(truth=np.array(["a", "A", "Aa"])[CLASSES], kmeans=MINE)],
}


@pytest.mark.parametrize("case", SURE)
def test_sure(case):
    report = cvicore.compare(SURE[case], strict=True)
    expected = [ARI["ward"]] * (case.startswith("long") or "each file" in case) + [ARI["kmeans"]]
    assert sorted(report.scores["adjusted_rand"]) == approx(expected)
    assert (report.n, report.doubts, "Provisional" in report.verdict) == (N, [], False)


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
    "no hint": ([csv(x=np.arange(N) % 5, y2=np.arange(N) % 4, leiden=MINE, layer=WORDS)], "“layer” could be"),
    "two named levels": (
        [csv(cell_type=WORDS, cell_type_fine=FINER, mine=MINE)],
        "“cell_type_fine” could be",
    ),
    "two unnamed levels": ([csv(lineage=WORDS, stage=FINER, leiden=MINE)], "“stage” could be"),
    "one level named": ([csv(species=WORDS, stage=FINER, leiden=MINE)], "“stage” could be"),
    "only clusterings": ([csv(ours=CLASSES, kmeans=MINE, ward=POOR)], "one more clustering"),
    "derived": ([csv(Topic=CLASSES, Keywords=WORDS)], "derived"),
    "an id for a truth": ([csv(person=TEXTS, group=MINE)], "differs in every row"),
    "words that win": (
        [csv(truth=CLASSES, town=np.where(np.arange(N) % 19, WORDS, "otter"), kmeans=POOR)],
        "“town” has labels of another kind",
    ),
    "numbers set aside": (
        [csv(truth=WORDS, splink_prob_9=CLASSES, kmeans=POOR)],
        "could change the verdict",
    ),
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
    "pooled": (
        [csv(dataset=np.repeat(["iris", "wine"], 30), truth=CLASSES, kmeans=MINE)],
        "several data sets",
    ),
    "repeated ids": ([csv(id=np.arange(N) % 50, truth=CLASSES, kmeans=MINE)], "only 50 different ids"),
    "their own truths": (
        [csv("iris", truth=CLASSES, kmeans=MINE), csv("wine", truth=POOR, kmeans=POOR)],
        "their own “truth”",
    ),
    "a repeated count": ([csv(truth=CLASSES, kmeans=MINE, n=np.arange(N) % 7)], "named like a count"),
    "counts under any name": (
        [upload(pd.DataFrame({"truth": WORDS, "kmeans": MINE}).value_counts().rename("cells").to_csv())],
        "as in a table of counts",
    ),
    "numbered runs of numbered nodes": (
        [csv(**stacked(node=[NUMBERS] * 2, take=[1, 2], truth=[WORDS] * 2))],
        "“node” comes once for each “take”",
    ),
    "melted with no id": (
        [csv(**stacked(truth=[WORDS] * 2, variable=["kmeans", "ward"]))],
        "when runs are stacked",
    ),
    "batches with their own row numbers": (
        [csv(idx=np.arange(N) % 30, label=WORDS, kmeans=MINE, part=np.arange(N) // 30)],
        "only 30 different ids",
    ),
    "a coordinate for a truth": (
        [csv(y=np.arange(N) // 6, layer=WORDS, mclust=MINE)],
        "“layer” could be",
    ),
    "the truth in another coding": (
        [csv(cell_type=WORDS, _scvi_labels=CLASSES, leiden=MINE)],
        "matches the truth exactly",
    ),
    "dates that win": (
        [
            csv(
                truth=CLASSES,
                born=np.char.add("1990-01-0", np.where(np.arange(N) % 19, CLASSES, 1).astype(str)),
                kmeans=POOR,
            )
        ],
        "“born”",
    ),
    "one file sorted since": (
        [
            csv("truth", truth=WORDS),
            upload(pd.DataFrame({"cluster": MINE}).sample(frac=1, random_state=0).to_csv(), "kmeans.csv"),
        ],
        "sorted or shuffled",
    ),
    "a sweep or a crosstab": (
        pd.DataFrame({"bird": ["tit", "jay", "owl"], "2": [0, 1, 1], "3": [0, 1, 2]}),
        "read as counts",
    ),
    "row numbers after a shuffle": (
        [
            upload(pd.DataFrame({"truth": WORDS}, RNG.permutation(N)).to_csv(), "truth.csv"),
            csv("kmeans", index=True, cluster=MINE),
        ],
        "far better row by row",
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
    assert cvicore.Report.from_json(report.to_json()).doubts == report.doubts
    for view in (str(report), report._repr_html_()):
        assert 0 <= view.find("Doubt:") < view.find("Provisional:")
    with pytest.raises(InputError, match=cause):
        cvicore.compare(source, strict=True)


@pytest.mark.parametrize("case", DOUBTFUL)
def test_every_answer_settles_its_doubt(case):
    source, _ = DOUBTFUL[case]
    for doubt in load(source).doubts:
        for options in filter(None, doubt.answers.values()):
            try:
                assert doubt.key not in [each.key for each in load(source, **options).doubts]
            except InputError as error:
                assert "no second candidate" in str(error) or "no candidate" in str(error)


@pytest.mark.parametrize("header", [True, False])
def test_a_node_in_two_communities_overlaps(header):
    nodes = [*NUMBERS, *NUMBERS[:9]]
    files = [
        csv(name, header=header, node=nodes, group=[*labels, *[2] * 9])
        for name, labels in (("a", CLASSES), ("b", MINE))
    ]
    assert cvicore.compare(files, strict=True).truth.in_several == 9
    with pytest.raises(InputError, match="“500” has two labels"):
        cvicore.compare(files, overlapping=False)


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
