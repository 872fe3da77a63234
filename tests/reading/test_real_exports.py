"""Exports that hold much more than one truth and some clusterings."""

import pandas as pd
import pytest

from cvicore import InputError, compare
from cvicore.reading.formats.files import Upload
from tests.reading.helpers import load, load_rows

WORDS, NUMBERS = list("aaabbbcc"), [0, 0, 1, 1, 2, 2, 0, 0]


def test_flags_metadata_and_finer_annotations_are_neither_truth_nor_candidate():
    extras = ("scDblFinder.class", "tissue", "cell_type_fine", "cell_type")
    data = load(dict.fromkeys(extras, WORDS) | {"leiden": NUMBERS, "mine": WORDS})
    assert (data.truth, data.candidates) == ("cell_type", ("leiden", "mine"))
    assert "“cell_type_fine” is named like another truth" in " ".join(map(str, data.notes))


def test_for_estimation_columns_of_words_describe_the_items():
    towns = ["Leeds", "York"] * 4
    rows = load_rows(pd.DataFrame({"brand": towns, "city": towns, "run_a": NUMBERS, "word_clusters": WORDS}))
    assert (rows.candidates, rows.others) == (("run_a", "word_clusters"), ("brand", "city"))
    assert load_rows({"first": WORDS, "second": WORDS}).candidates == ("first", "second")


def test_a_likelier_truth_in_a_later_file_is_pointed_out():
    files = [
        Upload("run.csv", b"id,leiden\nx,1\ny,1\nz,2\n"),
        Upload("b.csv", b"id,cell_type\nx,T\ny,T\nz,B\n"),
    ]
    (doubt,) = load(files).doubts
    assert "“b” could be as well. Set the truth option" in str(doubt)


def test_a_saved_report_is_told_from_labels():
    saved = compare({"truth": WORDS, "mine": NUMBERS}).to_json().encode()
    with pytest.raises(InputError, match="is a saved report"):
        load(Upload("saved.json", saved))
