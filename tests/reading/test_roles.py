import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cvicore
from cvicore.cli.input_options import input_options
from cvicore.errors import InputError
from tests.reading.helpers import (
    EXPECTED,
    GUESS,
    TRUTH,
    confirmed,
    counts,
    load,
    load_rows,
    noted,
    read,
    text,
    upload,
)

RESOLUTIONS = tuple(f"RNA_snn_res.0.{step}" for step in range(2, 8))


@pytest.fixture(scope="module")
def single_cells():
    rng, n = np.random.default_rng(0), 2000
    columns = {
        "orig.ident": rng.choice(["blood", "marrow"], n),
        "nCount_RNA": rng.integers(500, 9000, n),
        "nFeature_RNA": rng.integers(200, 2500, n),
        "depth": rng.integers(200, 9000, n),
        "percent.mt": rng.random(n).round(1),
        "UMAP_1": rng.normal(size=n),
        **{name: rng.integers(5 + 8 * step, size=n) for step, name in enumerate(RESOLUTIONS)},
        "cell_type": rng.choice(["T", "B", "NK"], n),
    }
    return pd.DataFrame(columns, [f"AC{i}-1" for i in range(n)])


@pytest.mark.parametrize("saved", [None, {}, {"sep": ";", "decimal": ","}])
def test_a_single_cell_export_is_proposed_rightly(single_cells, saved):
    data = confirmed(load, single_cells if saved is None else upload(single_cells.to_csv(**saved)))
    assert (data.truth, data.candidates, data.ids[1]) == ("cell_type", RESOLUTIONS, "AC1-1")
    assert data.others == tuple(single_cells.columns[:6])
    assert noted(data, "Not used", *data.others[1:]) and data.groups == "orig.ident"


def test_with_only_clusterings_there_is_no_truth(single_cells):
    data = load(single_cells[["orig.ident", "percent.mt", *RESOLUTIONS]])
    assert (data.truth, data.candidates) == (None, RESOLUTIONS)


@pytest.mark.parametrize(
    ("columns", "truth"),
    [
        ("label y_true", "y_true"),
        ("predicted.celltype CellType", "CellType"),
        ("found true_cluster", "true_cluster"),
        ("planted_community louvain", "planted_community"),
        ("label kmeans_true_k ours_true_k gmm_whiten=True", "label"),
    ],
)
def test_the_truth_is_known_by_its_name(columns, truth):
    data = load(dict.fromkeys(columns.split(), GUESS))
    assert (data.truth, set(data.candidates)) == (truth, set(columns.split()) - {truth})


def test_trivial_and_fine_clusterings_stay_candidates():
    rows = np.arange(400)
    columns = {"all_noise": rows * 0 - 1, "one_cluster": rows * 0, "singletons": rows, "pairs": rows // 2}
    for given in (dict, pd.DataFrame):
        assert load(given({"truth": rows % 3, **columns})).candidates == tuple(columns)
    assert load({"truth": rows, "b": rows}).candidates == ("b",)
    assert confirmed(load, pd.DataFrame({"truth": rows % 3, "b": rows * 0})).candidates == ("b",)


def test_measurements_are_scored_only_on_request():
    table = {"truth": TRUTH, "x": np.linspace(0, 1, 10)}
    with pytest.raises(InputError, match="“x” looks like measurements"):
        load(table)
    assert len(counts(load(table, candidates="X"))) == 10


def test_ids_are_told_from_fine_clusterings_in_long_tables():
    rows = np.arange(300_000)
    assert load({"key": np.char.add("k", rows.astype(str)), "truth": rows % 3, "a": rows % 5}).id == "key"
    assert load({"b": rows % 280_000, "truth": rows % 3, "a": rows % 5}).candidates == ("b", "a")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "nope"}, "no column “nope”.*“id”, “truth” and “guess”"),
        ({"truth": "truth", "no_truth": True}, "Keep one"),
        ({"id": "guess", "candidates": ["guess"]}, "two roles"),
        ({"candidates": []}, "no candidate"),
        ({"no_truth": True, "candidates": ["guess"]}, "no second candidate"),
        ({"missing": TRUTH}, "Fewer than two"),
        ({"separator": "ab"}, "one character"),
    ],
)
def test_impossible_choices_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        read(text(), **options)


def test_counts_in_long_form():
    rows = [(*labels, count) for labels, count in EXPECTED.items()] + [("unseen", "9", 0)]
    assert counts(read(text([("truth", "guess", "w"), *rows]), count="W")) == EXPECTED
    guessed = read(text([("truth", "guess", "n"), *rows]))
    assert counts(guessed) == EXPECTED
    assert noted(guessed, "“n”", "--count")
    assert sum(
        counts(read(text([("truth", "guess", "n"), *rows]), count=False, candidates="guess")).values()
    ) == len(rows)
    assert counts(load({"truth": ["a"] * 2, "b": [1, 1], "w": [10**12 + 1] * 2}, count="w")) == {
        ("a", "1"): 2 * 10**12 + 2
    }


@pytest.mark.parametrize("count", ["-1", "1.5", "", "many", "1.000", "1,000", "1e17"])
def test_bad_counts_are_refused(count):
    with pytest.raises(InputError, match="“n”"):
        read(f"truth;guess;n\na;1;4\nb;2;{count}\n", count="n")


@pytest.mark.parametrize("margins", [False, True])
def test_counts_as_a_matrix(margins):
    matrix = pd.crosstab(pd.Series(TRUTH, name="truth"), pd.Series(GUESS), margins=margins)
    for data in (load(matrix), read(matrix.to_csv()), confirmed(read, matrix.rename_axis(None).to_csv())):
        assert counts(data) == EXPECTED
        assert noted(data, "read as counts")
    assert read(matrix.to_csv(), count=False, layout="proposed").weights is None


def test_rows_for_estimation_need_no_truth_and_keep_every_row():
    table = {"id": list("wxyz"), "text": ["p", "q", "r", "s"], "mine": [1, 1, -1, None]}
    rows = load_rows(pd.DataFrame(table))
    assert (rows.truth, rows.candidates, rows.others) == (None, ("mine",), ("text",))
    assert rows.labeling("mine").codes.tolist() == [0, 0, -1, -1]
    assert (rows.ids.tolist(), rows.text("text").tolist()) == (table["id"], table["text"])
    partly = load_rows(pd.DataFrame({**table, "truth": [None, "a", None, None]}))
    assert partly.labeling(partly.truth).codes.tolist() == [-1, 0, -1, -1]
    assert noted(partly, "3 of 4") and not noted(partly, "only the labelled rows")


@pytest.mark.parametrize("judge", [cvicore.compare, cvicore.study])
def test_scores_on_a_partial_truth_say_what_they_miss(judge):
    labels = {"truth": [*"aabb", None, None], "mine": [0, 0, 1, 1, 1, 2]}
    assert noted(judge(labels).words, "only the labelled rows", "cvicore estimate", "random sample")
    assert not noted(judge(labels | {"truth": [*"aabbcc"]}).words, "only the labelled rows")


def test_command_options_go_straight_into_load():
    @click.command()
    @input_options
    def command(save_layout, **options):
        data = read("ID;t;a,b;c;d\nx;u;0;0;0\ny;u;9;?;0\nz;?;0;0;0\n", **options)
        assert counts(data) == {("u", "0", "0"): 1, ("u", None, None): 1}

    arguments = ["--truth", "T", "--candidates", '"a,b", c', "--noise", "9", "--missing", "?", "--count", ""]
    result = CliRunner().invoke(command, [*arguments, "--separator", "semicolon", "--header"])
    assert result.exit_code == 0, result.exception
