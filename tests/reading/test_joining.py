import pandas as pd
import pytest

from cvicore.errors import InputError
from tests.reading.helpers import (
    EXPECTED,
    GUESS,
    IDS,
    TRUTH,
    confirmed,
    counts,
    load,
    load_rows,
    noted,
    text,
    upload,
)

ANIMALS = upload(text([("barcode", "kind"), *zip(IDS, TRUTH, strict=True)]), "animals.csv")
GUESSES = list(zip(IDS, GUESS, strict=True))[::-1]


def clusters(rows=GUESSES, name="run.csv", header=("Barcode", "Cluster")):
    return upload(text([header, *rows]), name)


def test_files_are_joined_by_id_and_named_by_folder():
    extra = clusters([*GUESSES, ("stray", "0")], "out/a/labels/clusters.csv")
    data = load([ANIMALS, extra, clusters(GUESSES[1:], "out/b/labels/clusters.csv")])
    assert (data.truth, data.candidates) == ("kind", ("a", "b"))
    assert counts(data, "kind", "a") == EXPECTED
    assert counts(data, "kind", "b")["bête noire", None] == 1
    assert noted(data, "1 id", "“stray”")
    assert noted(data, "1 id", IDS[-1])


def test_the_id_is_found_by_its_values_when_clusters_are_named_after_a_member():
    leaders = {label: IDS[GUESS.index(label)] for label in GUESS}
    data = confirmed(
        load, [ANIMALS, upload(text([(leaders[label], id) for id, label in GUESSES], "\t"), "hits.tsv")]
    )
    assert data.candidates == ("hits",)
    assert counts(data) == {(truth, leaders[label]): count for (truth, label), count in EXPECTED.items()}


def test_row_numbers_do_not_outrank_real_ids():
    saved = pd.DataFrame(GUESSES, columns=["thing", "cluster"]).to_csv()
    truth = pd.DataFrame({"thing": IDS, "truth": TRUTH}).to_csv()
    data = load([upload(truth, "a.csv"), upload(saved, "b.csv")])
    assert counts(data) == EXPECTED


def test_files_without_ids_are_joined_by_row():
    truth, guess = upload("\n".join(TRUTH), "x.labels0"), upload("\n".join(GUESS), "x.labels1")
    assert counts(load([truth, guess])) == counts(confirmed(load, [ANIMALS, guess])) == EXPECTED
    assert noted(load([truth, guess]), "by row")
    assert load([truth, guess], no_truth=True).candidates == ("x.labels0", "x.labels1")


def test_a_file_with_one_labeling_is_scored_whatever_its_name():
    assert (
        counts(load([ANIMALS, clusters(name="score.csv"), clusters(name="size.csv")]), "kind", "score")
        == EXPECTED
    )
    assert load([ANIMALS, clusters(name="score.csv"), clusters(name="size.csv")]).candidates == (
        "score",
        "size",
    )


def test_a_column_can_be_asked_for_by_its_own_name():
    assert counts(load([ANIMALS, clusters()], candidates="cluster", id="BARCODE")) == EXPECTED


def test_a_repeat_of_a_whole_row_is_left_out():
    data = load([ANIMALS, clusters(GUESSES + GUESSES[:2])])
    assert counts(data) == EXPECTED
    assert noted(data, "2 rows", "repeating")


def test_a_sample_of_truth_keeps_all_objects_for_estimation():
    rows = load_rows([upload(text([("id", "truth"), (IDS[3], "a"), (IDS[5], "b")])), clusters()])
    assert sorted(rows.ids) == IDS
    assert rows.ids[rows.labeling("truth").codes >= 0].tolist() == [IDS[3], IDS[5]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([ANIMALS, clusters([(id.upper(), label) for id, label in GUESSES])], "share no id"),
        ([ANIMALS, upload("1\n2\n")], "10 rows and .* has 2"),
        ([clusters(enumerate(TRUTH)), clusters(enumerate(GUESS, 1))], "from 0 and the other from 1"),
    ],
)
def test_files_that_do_not_match_are_refused(files, message):
    with pytest.raises(InputError, match=message):
        load(files)
