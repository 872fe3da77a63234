from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from cvicore.errors import InputError
from tests.reading.helpers import EXPECTED, GUESS, IDS, TRUTH, counts, load, noted, read


def names_of(labels, **options):
    data = load({"truth": ["t"] * len(labels), "c": labels}, candidates="c", roles={"c": "labels"}, **options)
    return data.labeling("c").names.tolist()


@pytest.mark.parametrize(
    ("labels", "options", "names"),
    [
        (["10", "2", "-3", "c10", "C3", "c2"], {}, ["-3", "2", "10", "c2", "C3", "c10"]),
        (["1.10", "1.1", "None", "7.0", "7", "007"], {}, ["1.1", "1.10", "007", "7", "7.0", "None"]),
        (["1.0", " 2.0 ", "-1.0", "NA", "nan", "NaN", ""], {}, ["1", "2"]),
        ([0.0, -0.0, 1e15, np.nan], {}, ["0", "1000000000000000"]),
        ([2**63 - 1, 2**63 - 2], {}, [str(2**63 - 2), str(2**63 - 1)]),
        (["NA", "?", "-999.0", "a"], {"missing": ["?", -999]}, ["a", "NA"]),
        ([-1, 0], {"noise": None}, ["-1", "0"]),
        ([-1, 0], {"noise": 0}, ["-1"]),
        (["x", "noise"], {"noise": "noise"}, ["x"]),
        ([(1, 2), "a", 3, None], {}, ["3", "(1, 2)", "a"]),
        ([(1, 2), (1, 3)], {}, ["(1, 2)", "(1, 3)"]),
        (pd.cut([1, 3], [0, 2, 4]), {}, ["(0, 2]", "(2, 4]"]),
        (pd.Categorical(["b", "a"], ["b", "unused", "a"]), {}, ["a", "b"]),
    ],
)
def test_labels_are_text_in_natural_order(labels, options, names):
    assert names_of(labels, **options) == names


def test_very_many_labels_are_in_the_order_of_their_numbers_too():
    names = [f"entity {number}" for number in range(12_000)]
    assert names_of(np.random.default_rng(0).permutation(names)) == names


@pytest.mark.parametrize("low", [-40, 0, 250])
@pytest.mark.parametrize("span", [2, 30, 31, 32, 33, 70])
def test_a_number_that_comes_late_is_a_label_and_one_that_never_comes_is_not(low, span):
    for absent in (None, low + span // 2):
        used = [number for number in range(low, low + span + 1) if number != absent]
        for labels in (used * 40, sorted(used * 600)):
            assert names_of(np.array(labels), noise=None) == [*map(str, used)]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (["a", "A"], "letter case"),
        (["7", "7.0"], "number is written"),
        (["a b", "a  b"], "spacing"),
        (["1", "１"], "form of a character"),
        (["a", "#N/A"], "--missing"),
        (["1", "2", "ca. 2"], "every label is a number but"),
    ],
)
def test_suspicious_labels_stay_apart_with_a_note(labels, words):
    data = load({"truth": labels, "cluster": [0] * len(labels)})
    assert len(counts(data)) == len(labels)
    assert noted(data, words, labels[-1])


@pytest.mark.parametrize("labels", [3, 60, 5000])
def test_cells_equal_a_plain_count_and_are_canonical(labels):
    rng = np.random.default_rng(labels)
    frame = pd.DataFrame(rng.integers(-2, labels, (3000, 6)), columns=["truth", *"abcde"])
    data = load(frame.where(frame != -2), candidates=list("abcde"))
    for names in (["truth", "a"], ["truth", "b", "a"], list(frame)):
        assert counts(data, *names) == Counter(
            (str(truth), *(str(label) if label >= 0 else None for label in others))
            for truth, *others in frame[names].to_numpy()
            if truth != -2
        )
        columns = data.cells(*names).columns
        cells = list(zip(*(column.codes for column in columns), strict=True))
        assert cells == sorted(set(cells))
        assert all(set(column.codes) - {-1} == set(range(len(column.names))) for column in columns)


@pytest.mark.parametrize(
    "kind", ["float32", "float64", "Int64", "category", "string", object, "int8[pyarrow]"]
)
def test_a_typed_frame_equals_its_csv(kind):
    guess = pd.Series([1, 2, None, -1, 2, 1, 1, 2, 2, 1]).astype(kind)
    frame = pd.DataFrame({"truth": [True, False] * 5, "guess": guess, "subcluster": [1.0, 1.5] * 5})
    saved = read(frame.to_csv(index=False))
    for data in (load(frame), load(pa.table(frame)), load(dict(frame))):
        assert (counts(data), data.notes) == (counts(saved), saved.notes)


def test_series_are_aligned_on_their_index():
    truth, guess = pd.Series(TRUTH, IDS), pd.Series(GUESS, IDS)
    assert counts(load({"truth": truth, "guess": guess[::-1]})) == EXPECTED
    assert counts(load({"truth": truth, "guess": guess[1:]}))["red fox", None] == 1
    assert counts(load({"truth": truth, "guess": GUESS})) == EXPECTED


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"truth": [1, 2], "a": [1]}, "2 rows and the labeling “a” has 1"),
        ({"truth": pd.Series([1, 2], [0, 0]), "a": pd.Series([1, 2])}, "repeats “0”"),
        ({"truth": pd.Series([1, 2], [5, 6]), "a": pd.Series([1, 2])}, "share no id"),
        ({"truth": [1], "a": [1]}, "fewer than two"),
        ({}, "no rows"),
        ([[1, 2], [1, 2]], "mapping such as"),
    ],
)
def test_unusable_tables_are_explained(source, message):
    with pytest.raises(InputError, match=message):
        load(source)
