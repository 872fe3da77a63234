"""Every way to give a study its runs leads to the scores that scikit-learn finds."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, study
from cvicore.reading.proposing.patterns import Pattern
from tests.reading.helpers import confirmed
from tests.report.helpers import codes, finding, mentions, warns
from tests.studies.helpers import PATTERN, data_sets, expected, found, long, saved, wide

TABLES = data_sets()


def as_file(frame, path):
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_csv(path)
    return path


def stacked(tables):
    return pd.concat([table.assign(donor=title) for title, table in tables.items()], ignore_index=True)


SHAPES = {
    "frames": lambda folder: (TABLES, {"pattern": PATTERN}),
    "dicts": lambda folder: (
        {title: table.drop(columns="id").to_dict("list") for title, table in TABLES.items()},
        {"pattern": PATTERN},
    ),
    "folder": lambda folder: (saved(TABLES, folder), {"pattern": PATTERN}),
    "files": lambda folder: (sorted(saved(TABLES, folder).iterdir()), {"pattern": PATTERN}),
    "named files": lambda folder: (
        {path.stem: str(path) for path in saved(TABLES, folder).iterdir()},
        {"pattern": PATTERN},
    ),
    "by": lambda folder: (
        stacked(TABLES).sample(frac=1, random_state=0),
        {"pattern": PATTERN, "by": "donor"},
    ),
    "long": lambda folder: (long(TABLES), {}),
    "long, shuffled": lambda folder: (long(TABLES).sample(frac=1, random_state=0), {}),
    "long with no ids": lambda folder: (long(TABLES).drop(columns="id"), {}),
    "long, by": lambda folder: (long(TABLES).rename(columns={"dataset": "donor"}), {"by": "donor"}),
    "long, other words": lambda folder: (
        long(TABLES).rename(
            columns={"method": "Algorithm", "setting": "k", "run": "seed", "id": "barcode", "cluster": "pred"}
        ),
        {},
    ),
    "long CSV with row numbers": lambda folder: (as_file(long(TABLES), folder / "runs.csv"), {}),
    "long Parquet": lambda folder: (as_file(long(TABLES), folder / "runs.parquet"), {}),
    "a long table for each": lambda folder: (
        {title: table.drop(columns="dataset") for title, table in long(TABLES).groupby("dataset")},
        {},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_scores(shape, tmp_path):
    data, options = SHAPES[shape](tmp_path)
    result = study(data, strict=True, **options)
    assert found(result) == pytest.approx(expected(TABLES))
    assert (result.recommended, list(result.ranking.index)) == ("good", ["good", "fair", "poor"])


def test_a_polars_frame_is_read_too():
    polars = pytest.importorskip("polars")
    assert found(study(polars.from_pandas(long(TABLES)))) == pytest.approx(expected(TABLES))


def test_the_files_of_one_data_set_are_joined_by_id(tmp_path):
    table = wide()
    parts = {name: table[["id", name]].sample(frac=1, random_state=len(name)) for name in table.columns[1:]}
    result = study(saved(parts, tmp_path), pattern=PATTERN, strict=True)
    assert found(result) == pytest.approx(expected({"data": table}))


def test_with_no_pattern_the_names_are_read_unless_each_is_said_to_be_a_method():
    assert found(study(wide(), strict=True)) == pytest.approx(expected({"data": wide()}))
    result = study(wide(), pattern="{method}")
    assert len(result.ranking) == 18
    assert warns(result, "looks-like-seeds")


def test_metadata_beside_the_runs_are_not_methods():
    rng = np.random.default_rng(0)
    table = wide().assign(n_genes_1=rng.integers(200, 5000, 120), pc_1=rng.random(120), pc_2=rng.random(120))
    table = table.assign(n_reads_k1=rng.integers(200, 5000, 120), n_reads_k2=rng.integers(200, 5000, 120))
    table = table.assign(phase=rng.choice(["G1", "S"], 120), batch=rng.integers(3, size=120))
    assert found(confirmed(study, table, pattern=PATTERN, strict=True)) == pytest.approx(
        expected({"data": table})
    )


def test_each_of_several_truths_is_scored_and_the_first_decides():
    table = wide().assign(coarse=lambda own: own["truth"] % 2)
    result = study(table, pattern=PATTERN, truth=["truth", "coarse"], strict=True)
    for truth in ("truth", "coarse"):
        assert found(result, truth=truth) == pytest.approx(expected({"data": table}, truth=truth))
    assert result.recommended in ("good 4", "good 10")
    assert (result.outcome, result.other_truths[0].relation) == ("truths-differ", "coarser")
    assert result.evaluation.winners_by_truth["coarse"] == "good 2" and mentions(
        result.verdict, "good 2", "coarse"
    )
    assert study(table, pattern=PATTERN, truth=["coarse", "truth"]).recommended == "good 2"


def test_a_linkage_matrix_is_a_sweep_of_its_cuts():
    points, species = load_iris(return_X_y=True)
    trees = {name: linkage(points, name) for name in ("ward", "single")}
    right = {
        ("data", name, str(k), ""): adjusted_rand_score(species, fcluster(tree, k, "maxclust"))
        for name, tree in trees.items()
        for k in range(2, 21)
    }
    for result in (study({"truth": species, **trees}), study(trees, truth=species)):
        assert found(result) == pytest.approx(right)
        assert result.recommended == "ward 3"
    assert list(study(trees["ward"], truth=species, cuts=[5, 2]).settings["setting"]) == ["2", "5"]
    assert (
        study(
            {"iris": {"truth": species, **trees}, "again": {"truth": species, **trees}}, shared_objects=True
        ).recommended
        == "ward"
    )
    with pytest.raises(InputError, match=r"150.*100|100.*150"):
        study(trees["ward"], truth=species[:100])


@pytest.mark.parametrize("policy", ["cluster", "singletons", "drop"])
def test_unassigned_and_unlabelled_objects_count_as_in_a_comparison(policy):
    table = wide().astype({"truth": "Int64"})
    table.loc[:9, "truth"], table.loc[5:40, "fair_k4_s0"] = pd.NA, -1
    truth, labels = table["truth"][10:].astype(int), table["fair_k4_s0"][10:]
    right = {
        "cluster": adjusted_rand_score(truth, labels),
        "singletons": adjusted_rand_score(truth, labels.where(labels >= 0, -labels.index)),
        "drop": adjusted_rand_score(truth[labels >= 0], labels[labels >= 0]),
    }
    result = study(table, pattern=PATTERN, unassigned=policy)
    assert found(result)["data", "fair", "4", "0"] == pytest.approx(right[policy])
    assert mentions(
        finding(result, "accounts"), 120, 110, 10, 1
    )  # Read, scored, unlabelled; runs with blanks.


def test_noise_can_be_set_for_one_method():
    table = wide()
    scores = found(study(table, pattern=PATTERN, noise={"fair": 0}, unassigned="drop"))
    kept = table[table["fair_k4_s1"] != 0]
    assert scores["data", "fair", "4", "1"] == pytest.approx(
        adjusted_rand_score(kept["truth"], kept["fair_k4_s1"])
    )
    assert scores["data", "good", "4", "1"] == pytest.approx(
        expected({"data": table})["data", "good", "4", "1"]
    )


def test_an_unsure_truth_is_asked_about():
    table = (
        wide()
        .rename(columns={"truth": "major"})
        .assign(
            major=lambda own: own["major"].map(dict(enumerate(["B cell", "T cell", "NK cell", "monocyte"])))
        )
    )
    table["minor"] = table["major"] + np.where(np.arange(120) % 2, " naive", " memory")
    with pytest.warns(UserWarning, match="is the truth"):
        result = study(table, pattern=PATTERN, layout="proposed")
    assert result.verdict.startswith("Provisional")
    with pytest.raises(InputError, match="minor"):
        study(table, pattern=PATTERN, strict=True)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (wide(), {"pattern": "{model}_{k}"}, "must hold one or more of"),
        (wide(), {"pattern": "{method}{setting}"}, "nothing stands between"),
        (wide(), {"pattern": "leiden_{setting}"}, "No clustering fits the pattern"),
        (wide(), {"by": "donor"}, "no column “donor”"),
        (wide(), {"truth": ["truth", "fine"]}, "no column “fine”"),
        (wide(), {"index": "best"}, "best"),
        (wide(noise={"a": 0}), {"index": "yule", "pattern": PATTERN}, "infinite for some runs"),
        (wide(), {"no_truth": True, "index": "AMI"}, "With no truth"),
        (wide(), {"noise": {"dbscan": 0}}, "no column or method “dbscan”"),
        ({"a": wide(), "b": wide().drop(columns="truth")}, {"pattern": PATTERN}, "No truth was found in “b”"),
        (pd.concat([long(TABLES), long(TABLES)[:1]]), {}, "“cell0” has two rows"),
        (long(TABLES).assign(truth=lambda own: own["cluster"]), {}, "differs between the runs"),
        (long(TABLES).drop(columns="id")[1:], {"strict": True}, "differ in their length.*add an id column"),
        ({}, {}, "."),
        (5, {}, "."),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, options, message):
    with pytest.raises(InputError, match=message):
        study(data, **options)


@pytest.mark.parametrize(
    ("pattern", "name", "parts"),
    [
        (PATTERN, "mini_batch_k12_s3", ("mini_batch", "12", "3")),
        (PATTERN, "ward_k12", ("ward", "12", "")),
        (PATTERN, "truth", None),
        ("{method}_{setting}_seed{run}", "leiden_0.4_seed1", ("leiden", "0.4", "1")),
        ("leiden_{setting}_seed{run}", "leiden_1e-3_seed1", ("leiden", "1e-3", "1")),
        ("RNA_snn_res.{setting}", "RNA_snn_res.0.8", ("RNA_snn", "0.8", "")),
        ("{method} ({setting})", "agglomerative (average)", ("agglomerative", "average", "")),
        ("{run}/{method}", "7/gmm", ("gmm", "", "7")),
    ],
)
def test_a_pattern_takes_names_apart(pattern, name, parts):
    assert Pattern(pattern).split(name) == parts


@pytest.mark.parametrize(
    "spell",
    [
        lambda labels: (labels * 28 - 128).astype(np.int8),
        lambda labels: labels.astype(np.int16) - 20,
        lambda labels: labels + 2**30 - 5,
        lambda labels: labels - 2**40,
        lambda labels: labels.astype(np.uint8),
        lambda labels: labels.astype("Int64"),
    ],
)
def test_whole_numbers_of_any_width_and_range_are_the_same_labels(spell):
    table = wide(n=300, runs=(0, 1, 2))
    mixed = table.assign(**{name: spell(table[name]) for name in table.columns[1::2]})
    assert found(study(mixed, pattern=PATTERN, missing=[""])) == pytest.approx(expected({"data": table}))


def test_a_pattern_that_leaves_the_seed_in_the_setting_gets_a_warning():
    assert warns(study(wide(), pattern="{method}_k{setting}"), "looks-like-seeds")
    assert "looks-like-seeds" not in codes(study(wide(), pattern=PATTERN))
