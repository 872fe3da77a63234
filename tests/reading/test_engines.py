import importlib
import os
import shutil
import sys
from contextlib import suppress

import narwhals as nw
import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import cvicore
from cvicore.errors import InputError, TooLargeError
from cvicore.reading import engine_frames, engines
from cvicore.reading.applying.engine_dataset import EngineDataset
from cvicore.reading.formats import streaming
from cvicore.reports import objects
from tests.reading.helpers import counts, load, noted

N = 600
LOOPBACK = "127.0.0.1"
CLUSTERS = [pytest.param(engine, marks=pytest.mark.slow) for engine in ("dask", "spark")]


def need(module, program=None):
    if importlib.util.find_spec(module) and (program is None or shutil.which(program)):
        return importlib.import_module(module)
    reason = f"needs {module}{f' and {program}' if program else ''}; install the engine's extra"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def assert_listening_on_loopback_only():
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            for connection in process.net_connections("tcp"):
                assert connection.status != "LISTEN" or connection.laddr.ip.endswith((LOOPBACK, "::1"))


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)

    def drawn(values, kind=None):
        return pa.array([values[i] for i in rng.integers(len(values), size=N)], kind)

    return pa.table(
        {
            "barcode": [f"c{i}" for i in range(N)],
            "depth": rng.integers(200, 9000, N),
            "x": rng.random(N),
            "as text": [f"{value:.4f}".replace(".", ",") for value in rng.random(N)],
            "truth": drawn(["T", "t", " T", "B", "NA", "", None]),
            "res.0.4": drawn([0.0, 1.0, 2.0, -1.0, float("nan"), None]),
            "whole": drawn([-1, 0, 2, 10, None], pa.int32()),
            "pair clusters": np.arange(N) * 2 // 3,
            "w": rng.integers(4, size=N),
        }
    )


@pytest.fixture(scope="module", params=["polars", "lazy polars", "duckdb", *CLUSTERS, "file", "folder"])
def source(request, table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    pq.write_table(table, path := str(folder / "all.parquet"), row_group_size=100)
    if request.param == "polars":
        yield need("polars").read_parquet(path)
    elif request.param == "lazy polars":
        yield need("polars").scan_parquet(path)
    elif request.param == "duckdb":
        yield need("duckdb").read_parquet(path)
    elif request.param == "dask":
        need("narwhals_dask")
        distributed, anywhere = need("distributed"), f"{LOOPBACK}:0"
        addresses = {"host": LOOPBACK, "dashboard_address": anywhere, "worker_dashboard_address": anywhere}
        with (
            distributed.LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
            distributed.Client(cluster),
        ):
            assert_listening_on_loopback_only()
            yield need("dask.dataframe").read_parquet(path).repartition(npartitions=3)
    elif request.param == "spark":
        need("pyspark", "java")
        settings = {"driver.host": LOOPBACK, "driver.bindAddress": LOOPBACK, "ui.enabled": False}
        settings |= {"sql.shuffle.partitions": 2, "sql.warehouse.dir": str(folder / "warehouse")}
        # On so few rows, compiling and planning would take most of the time.
        settings |= {"sql.codegen.wholeStage": False, "sql.codegen.factoryMode": "NO_CODEGEN"}
        settings |= {"sql.adaptive.enabled": False, "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SPARK_LOCAL_IP", LOOPBACK)
            builder = need("pyspark.sql").SparkSession.builder.master("local[2]")
            with builder.config(
                map={f"spark.{key}": value for key, value in settings.items()}
            ).getOrCreate() as spark:
                assert_listening_on_loopback_only()
                yield spark.read.parquet(path)
    else:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(streaming, "STREAMED_PAST", 0)
            patch.setattr(streaming, "PIECE_ROWS", 64)
            if request.param == "folder":
                pq.write_table(table[:250], path)
                pq.write_table(table[250:], folder / "part-1")
                (folder / "_SUCCESS").touch()
            yield folder if request.param == "folder" else path


@pytest.mark.parametrize(
    "options",
    [
        {"layout": "proposed"},
        {
            "truth": "whole",
            "candidates": ["truth", "res.0.4"],
            "count": "w",
            "noise": 2,
            "missing": ["B", 10],
        },
        {"no_truth": True, "candidates": ["truth", "res.0.4", "whole"]},
    ],
    ids=["proposed", "counts", "no truth"],
)
def test_cells_and_notes_equal_those_in_memory(source, table, options, monkeypatch):
    collected, collect = [], nw.LazyFrame.collect

    def watch(*arguments, **keywords):
        collected.append(collect(*arguments, **keywords))
        return collected[-1]

    monkeypatch.setattr(nw.LazyFrame, "collect", watch)
    data, expected = load(source, **options), load(table, **options)
    assert isinstance(data, EngineDataset)
    assert (data.truth, data.candidates) == (expected.truth, expected.candidates)
    assert "layout" not in options or data.candidates == ("res.0.4", "whole", "pair clusters", "w")
    first = data.truth or data.candidates[0]
    for names in [(first, name) for name in data.candidates] + [(first, *data.candidates[:2])]:
        assert list(counts(data, *names).items()) == list(counts(expected, *names).items())
    assert data.notes == expected.notes
    assert all(len(frame) < N for frame in collected)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_objects_stream_in_order_and_equal_those_in_memory(source, table, monkeypatch):
    monkeypatch.setattr(engine_frames, "_PIECE_ROWS", 250)
    report, expected = (cvicore.compare(rows, candidates=["res.0.4", "whole"]) for rows in (source, table))
    pd.testing.assert_frame_equal(report.objects("res.0.4"), expected.objects("res.0.4"))
    assert list(report.objects().index) == table["barcode"].to_pylist()
    if "duckdb" not in type(source).__module__:  # Its batches have a million rows.
        assert max(map(len, report.iter_objects())) <= N / 2
    maps = [each.figure("map", xy=("x", "as text")).data[0] for each in (report, expected)]
    assert sorted(zip(maps[0].x, maps[0].y, maps[0].hovertext, strict=True)) == sorted(
        zip(maps[1].x, maps[1].y, maps[1].hovertext, strict=True)
    )
    monkeypatch.setattr(objects, "MAX_AT_ONCE", N - 1)
    with pytest.raises(TooLargeError, match="iter_objects"):
        report.objects()


def test_the_whole_report_equals_the_one_in_memory(table, tmp_path):
    pq.write_table(table, tmp_path / "all.parquet")
    expected = cvicore.compare(table, roles={"depth": "unused"}).to_json()
    assert cvicore.compare(tmp_path, roles={"depth": "unused"}).to_json() == expected
    assert cvicore.compare(need("duckdb").from_arrow(table), roles={"depth": "unused"}).to_json() == expected


def test_categories_and_lists_in_an_engine():
    polars = need("polars")
    frame = polars.DataFrame(
        {"truth": ["b", "a", None], "k": [True, True, False], "vector": [[1.0], [2.0], [3.0]]}
    )
    data = load(frame.with_columns(polars.col("truth").cast(polars.Categorical), raw=polars.lit(b"\xff")))
    assert counts(data) == {("a", "True"): 1, ("b", "True"): 1}
    with pytest.raises(InputError, match=r"no rows|no candidate"):
        load(frame.clear())


def test_a_missing_plugin_gets_its_install_command(dask, monkeypatch):
    frame = dask.from_pandas(pd.DataFrame({"truth": [1, 2], "a": [1, 2]}))
    monkeypatch.setitem(sys.modules, "narwhals_dask", None)
    with pytest.raises(InputError, match="pip install narwhals-dask"):
        engines.as_engine(frame)


def test_folder_names_are_columns_and_parts_may_differ_in_type(tmp_path):
    for truth, labels in {"a": [1, 1, 2], "b": [2.0, None]}.items():
        (tmp_path / f"truth={truth}").mkdir()
        pq.write_table(pa.table({"k": labels}), tmp_path / f"truth={truth}" / "0.parquet")
    (tmp_path / "README.txt").write_text("hello")
    data = load(tmp_path)
    assert counts(data) == {("a", "1"): 2, ("a", "2"): 1, ("b", None): 1, ("b", "2"): 1}
    assert noted(data, "ignored 1 file")


def test_folders_that_are_not_one_table_are_refused(tmp_path):
    with pytest.raises(InputError, match="no Parquet files"):
        load(tmp_path)
    for name in "ab":
        pq.write_table(pa.table({"truth": [1, 2], name: [1, 2]}), tmp_path / f"{name}.parquet")
    with pytest.raises(InputError, match="do not all have “a” and “b”"):
        load(tmp_path)


def test_a_stream_keeps_only_so_many_labels(table, tmp_path, monkeypatch):
    table = table.drop_columns(["x", "w", "whole", "depth"])
    pq.write_table(table, tmp_path / "all.parquet")
    for name, value in {"PIECE_ROWS": 50, "PROFILED_LABELS": 100, "MAX_CELLS": 200}.items():
        monkeypatch.setattr(streaming, name, value)
    assert load(tmp_path, candidates="res.0.4").candidates == ("res.0.4",)
    with pytest.raises(TooLargeError, match="200 combinations"):
        load(tmp_path)


@pytest.mark.parametrize("spell", [np.int64, np.float32, str, "c{}".format])
def test_too_many_cells_are_refused_before_they_are_counted(spell, tmp_path, monkeypatch):
    cells = np.arange(6000) % 3000
    columns = {"truth": cells % 50, "fine": cells // 50, "coarse": cells // 50 % 40}
    pq.write_table(
        pa.table({name: [*map(spell, each)] for name, each in columns.items()}), tmp_path / "a.parquet"
    )
    monkeypatch.setattr(streaming, "PIECE_ROWS", 50)
    monkeypatch.setattr(streaming, "MAX_CELLS", 2000)
    stream, held, merge = streaming.as_stream(tmp_path), [], streaming._merge
    monkeypatch.setattr(streaming, "_merge", lambda *parts: held.append(merge(*parts)) or held[-1])
    with pytest.raises(TooLargeError, match="2,000 combinations"):
        stream.group(["truth", "fine"])
    assert max(map(len, held)) < 500
    assert len(stream.group(["truth", "coarse"])[1]) == 2000


@pytest.mark.parametrize("index", [None, "barcode", "donor"])
@pytest.mark.parametrize("has_ids", [False, True])
def test_the_objects_of_a_dask_frame_join_it(dask, index, has_ids):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"class": rng.integers(5, size=N), "kmeans": rng.integers(5, size=N)})
    if has_ids:
        frame["id"] = rng.permutation(N)
    frame = frame.set_axis(pd.Index(np.arange(N) * 2 + 1, name=index))[rng.random(N) < 0.8]
    lazy = dask.from_pandas(frame, npartitions=3)
    joined = frame.join(cvicore.compare(lazy, candidates="kmeans", groups=False).objects())
    assert joined["truth"].tolist() == frame["class"].astype(str).tolist()


def test_a_stream_that_ends_short_is_an_error(monkeypatch):
    frame = need("polars").DataFrame({"truth": [0, 1] * 50, "kmeans": [0, 1, 2, 3] * 25})
    report, whole = cvicore.compare(frame), engine_frames._PIECES["polars"]
    monkeypatch.setitem(engine_frames._PIECES, "polars", lambda rows: whole(rows.head(40)))
    with pytest.raises(InputError, match="gave 40 rows, and had 100"):
        list(report.iter_objects())


def test_a_query_on_the_same_connection_loses_no_objects_silently():
    connection, rows = need("duckdb").connect(), 2_500_000
    report = cvicore.compare(
        connection.sql(f"select i % 3 as truth, i % 4 as kmeans from range({rows}) t(i)")
    )
    seen = 0
    with suppress(InputError, need("duckdb").Error):  # DuckDB 2 refuses the query itself.
        for batch in report.iter_objects():
            seen += len(batch)
            connection.execute("select 1").fetchall()
        assert seen == rows
    assert seen > 0
