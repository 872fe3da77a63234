from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cvicore.errors import InputError, TooLargeError
from cvicore.reading.formats import streaming
from cvicore.reading.formats.files import read_table
from tests.reading.helpers import EXPECTED, GUESS, IDS, TRUTH, counts, load, upload

FRAME = pd.DataFrame({"truth": TRUTH, "guess": GUESS})
SHUFFLED = [3, 1, 4, 0, 5, 9, 2, 6, 8, 7]
UNNAMED = "__index_level_0__"


def write_parts(folder, parts):
    for name, columns in parts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), folder / name)
    return folder


def test_a_folder_that_polars_partitioned_by_the_truth(tmp_path):
    polars = pytest.importorskip("polars")
    polars.DataFrame({"truth": TRUTH, "guess": GUESS}).write_parquet(tmp_path / "words", partition_by="truth")
    assert counts(load(tmp_path / "words")) == EXPECTED
    numbers = polars.DataFrame({"truth": [1, 1, 2, None], "guess": [5, 5, 6, 6]})
    numbers.write_parquet(tmp_path / "numbers", partition_by="truth")
    assert counts(load(tmp_path / "numbers")) == {("1", "5"): 2, ("2", "6"): 1}


def test_folder_names_are_text(tmp_path):
    values = ["1", "01", "a%2Fb", "__HIVE_DEFAULT_PARTITION__"]
    write_parts(tmp_path, {f"truth={value}/0.parquet": {"k": [7, 8]} for value in values})
    assert counts(load(tmp_path)) == {(truth, k): 1 for truth in ("1", "01", "a/b") for k in "78"}


@pytest.mark.parametrize("name", ["0.parquet", "2.parquet"])
@pytest.mark.parametrize("kind", [pa.null(), pa.string(), pa.float64()])
def test_an_empty_part_may_have_any_type(tmp_path, name, kind):
    filled, empty = {"truth": ["a", "b"], "k": [1, 2**60]}, {"truth": ["a"], "k": pa.nulls(1, kind)}
    write_parts(tmp_path, {"1.parquet": filled, name: empty})
    assert counts(load(tmp_path, candidates="k")) == {("a", "1"): 1, ("b", str(2**60)): 1, ("a", None): 1}


def test_one_part_may_hold_as_text_what_another_holds_as_numbers(tmp_path):
    parts = {
        "0.parquet": {"truth": ["a", "b"], "k": [1, 2]},
        "1.parquet": {"truth": ["a", "b"], "k": ["1", "x"]},
    }
    assert counts(load(write_parts(tmp_path, parts))) == {("a", "1"): 2, ("b", "2"): 1, ("b", "x"): 1}


def test_a_part_that_lacks_a_folders_column_is_refused(tmp_path):
    write_parts(tmp_path, {"truth=a/0.parquet": {"k": [1, 2]}, "1.parquet": {"k": [1, 2]}})
    with pytest.raises(InputError, match="do not all have “truth”"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("frame", "defined"),
    [
        (FRAME, {}),
        (FRAME.set_axis(IDS), {UNNAMED: "id"}),
        (FRAME.set_axis(SHUFFLED), {UNNAMED: "id"}),
        (FRAME.assign(customer=IDS).set_axis(SHUFFLED), {UNNAMED: "id"}),
        (pd.concat([FRAME, FRAME]), {UNNAMED: "other"}),
        (
            FRAME.assign(site=list("xy") * 5, who=IDS).set_index(["site", "who"]),
            {"site": "other", "who": "id"},
        ),
        (FRAME.set_index("truth"), {}),
    ],
)
def test_a_pandas_index_is_no_candidate(tmp_path, monkeypatch, frame, defined):
    monkeypatch.setattr(streaming, "STREAMED_PAST", 0)
    frame.to_parquet(path := tmp_path / "frame.parquet")
    for source in (read_table(path), streaming.as_stream(path), streaming.as_stream(tmp_path)):
        assert source.defined == defined


def test_ids_that_pandas_stored_as_a_range_are_restored(tmp_path):
    FRAME.set_axis(pd.RangeIndex(20, 0, -2, name="node")).to_parquet(path := tmp_path / "frame.parquet")
    table = read_table(path)
    assert (table.defined, table.columns["node"].text()[:3].tolist()) == ({"node": "id"}, ["20", "18", "16"])


def test_only_some_parts_may_store_an_index(tmp_path):
    FRAME.iloc[[0, 3, 1]].to_parquet(tmp_path / "0.parquet")
    FRAME.drop([0, 3, 1]).reset_index(drop=True).to_parquet(tmp_path / "1.parquet")
    assert counts(load(tmp_path, candidates="guess")) == EXPECTED


@pytest.mark.parametrize(
    "encoding",
    [{}, {"use_dictionary": False, "column_encoding": {"truth": "DELTA_BYTE_ARRAY"}}],
    ids=["dictionary", "delta"],
)
@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_a_long_label_is_held_once(tmp_path, encoding, kind):
    rows, labels = 20_000, ["x" * 5000 + "a", "x" * 5000 + "b"]
    truth = pa.DictionaryArray.from_arrays(np.arange(rows) % 2, labels).cast(kind)
    pq.write_table(
        pa.table({"truth": truth, "k": np.arange(rows) % 4}), path := tmp_path / "long.parquet", **encoding
    )
    before = pa.total_allocated_bytes()
    table = read_table(path)
    assert pa.total_allocated_bytes() - before < truth.nbytes / 20
    assert table.columns["truth"].text()[-2:].tolist() == labels


def test_damage_anywhere_in_the_footer_is_survived():
    pq.write_table(pa.table({"k": [1, 2, None]}), saved := pa.BufferOutputStream(), store_schema=False)
    data = saved.getvalue().to_pybytes()
    for at in range(4, len(data) - 4):
        with suppress(InputError):
            read_table(upload(data[:at] + b"\0" + data[at + 1 :]))


def test_ids_are_read_from_every_row_group(tmp_path):
    ids = [f"cell {row}" for row in range(900)]
    pq.write_table(pa.table({"id": ids}), path := tmp_path / "ids.parquet", row_group_size=400)
    assert read_table(path).columns["id"].text().tolist() == ids


def test_a_stream_spells_out_only_so_much(tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_LABEL_BYTES", 50_000)
    write_parts(tmp_path, {"0.parquet": {"truth": ["a" * 1000, "b"] * 200, "k": np.arange(400) // 2}})
    with pytest.raises(TooLargeError, match="Shorten the labels"):
        load(tmp_path, truth="truth", candidates="k")
