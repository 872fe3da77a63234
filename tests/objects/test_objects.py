"""A row for each object, the clusters' names, and the map."""

import csv
import re
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

from cvicore import InputError, Report, compare, study
from cvicore.cli import main
from cvicore.evaluation.objects import ObjectTable
from cvicore.reports import map_figure
from cvicore.resources import EXAMPLES
from tests.reading.test_engines import need
from tests.report.helpers import finding

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MAP = EXAMPLES["map"].path


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])


def from_cells(cells):
    rows = [pair for pair, count in cells.items() for _ in range(count)]
    return compare({"truth": [row[0] for row in rows], "mine": [row[1] for row in rows]})


def names(cells):
    return from_cells(cells).objects().groupby("cluster")["name"].first().to_dict()


def slow_agreement(first, second):
    def members(labels, at):
        return {other for other, label in enumerate(labels) if label == labels[at]}

    sets = [(members(first, at), members(second, at)) for at in range(len(first))]
    return np.array([len(a & b) / max(len(a), len(b)) for a, b in sets])


def test_the_worked_example():
    objects = compare({"truth": list("aaaaabbbbccc"), "mine": list("000011112233")}).objects()
    cells = [(4, 5)] * 4 + [(1, 5)] + [(3, 4)] * 3 + [(1, 4), (1, 3), (2, 3), (2, 3)]
    assert list(objects.columns) == ["truth", "cluster", "name", "misplaced", "agreement"]
    assert objects["agreement"].tolist() == approx([a / b for a, b in cells])
    assert objects["agreement"].mean() == approx(float(Fraction(227, 360)))
    assert objects.index[objects["misplaced"]].tolist() == [4, 9]


@pytest.mark.parametrize("policy", ["cluster", "singletons", "drop", "mixed"])
@pytest.mark.parametrize("seed", range(5))
def test_the_rows_add_up_to_the_scores(seed, policy):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {name: rng.choice([*"0123", "-1", None], 80) for name in ("kmeans", "ward", "dbscan")}
    )
    table.insert(0, "truth", rng.choice([*"abc", None], 80))
    report = compare(table, unassigned=policy)
    every = {name: report.objects(name) for name in report.candidates}
    for name, objects in every.items():
        assert objects["agreement"].mean() == approx(report.scores.loc[name, "element_centric"])
        assert objects["misplaced"].mean() == approx(1 - report.scores.loc[name, "purity"])
        assert objects["cluster"].fillna("").tolist() == table[name].fillna("").tolist()
        assert objects["agreement"][table["truth"].isna()].isna().all() and objects["name"].notna().all()
        assert ((objects["name"] == "(unassigned)") == (table[name].fillna("-1") == "-1")).all()
    mean = pd.concat([objects["agreement"] for objects in every.values()], axis=1).mean(axis=1)
    assert objects["mean_agreement"].tolist() == approx(mean.tolist(), nan_ok=True)


def test_with_no_truth_agreement_is_between_the_runs():
    rng = np.random.default_rng(0)
    runs = {f"kmeans_{k}": rng.integers(-1, k, 60) for k in (2, 3, 4, 5)}
    alone = {name: np.where(labels < 0, 100 + np.arange(60), labels) for name, labels in runs.items()}
    pairs = {pair: slow_agreement(*map(alone.get, pair)) for pair in combinations(runs, 2)}
    objects = compare(runs, unassigned="singletons").objects("kmeans_3")
    assert objects["agreement"].tolist() == approx(np.mean([pairs[p] for p in pairs if "kmeans_3" in p], 0))
    assert objects["mean_agreement"].tolist() == approx(np.mean(list(pairs.values()), 0))


def test_names_are_honest_and_all_differ():
    cells = {("T", "0"): 47, ("NK", "0"): 38, ("B", "0"): 15, ("NK", "1"): 1, ("T", "1"): 300, ("T", "2"): 90}
    cells |= {
        ("B", "3"): 400,
        ("pDC", "3"): 5,
        ("B", "4"): 70,
        ("T", "4"): 15,
        ("mono", "4"): 15,
        ("mono", "5"): 99,
    }
    assert names(cells | {(None, "5"): 3, (None, "6"): 2}) == {
        "0": "mixed: T + NK",
        "1": "T (cluster 1)",
        "2": "T (cluster 2)",
        "3": "mixed: B + pDC",
        "4": "mixed: B + others",
        "5": "mono",
        "6": "(no truth in cluster 6)",
    }
    assert len({*names({("a", "0"): 5, ("a", "1"): 5, ("a (cluster 1)", "2"): 5}).values()}) == 3
    assert names({(label, "0"): 9 - at for at, label in enumerate("abcde")}) == {
        "0": "mixed: a + b + c + 2 more"
    }


def test_thousands_of_clusters_are_all_named():
    labels = np.arange(6000) // 2
    objects = compare({"truth": [f"e{label}" for label in labels], "matcher": labels}).objects()
    assert objects["name"].tolist() == objects["truth"].tolist()


@pytest.mark.parametrize(
    "index",
    [
        [5, 3, 9, 1],
        [" b", "a", "007", "7"],
        pd.RangeIndex(4),
        pd.MultiIndex.from_product([["x", "y"], [1, 2]]),
    ],
)
def test_rows_join_the_users_frame(index, tmp_path):
    table = pd.DataFrame({"cell_type": list("aabb"), "leiden": [0, 1, 1, 1]}, index)
    assert table.join(compare(table, candidates="leiden").objects())["cluster"].tolist() == list("0111")


@pytest.mark.parametrize("index", [None, [7, 3, 2, 1], list("wxyz")])
@pytest.mark.parametrize("id", [None, "id"])
def test_numbers_in_an_id_column_do_not_mislead_a_join(index, id):
    table = pd.DataFrame({"id": [3, 0, 2, 1], "class": list("aabb"), "leiden": [0, 1, 1, 1]}, index)
    for result in (compare(table, id=id), study(table, id=id)):
        joined = table.join(result.objects())
        assert joined["cluster"].tolist() == list("0111") and joined["truth"].tolist() == list("aabb")
        assert "object_id" not in joined or joined["object_id"].tolist() == [3, 0, 2, 1]


@pytest.mark.parametrize("runs", [12, 13, 60])
def test_with_no_truth_the_work_grows_as_the_runs_do(runs, monkeypatch):
    rng = np.random.default_rng(0)
    labels = {
        f"run{at}": np.where(rng.random(60) < at / runs, rng.integers(3, size=60), np.arange(60) % 3)
        for at in range(runs)
    }
    report, compared = compare(labels, no_truth=True), []
    between = ObjectTable._agreement_between
    monkeypatch.setattr(
        ObjectTable, "_agreement_between", lambda *given: compared.append(1) or between(*given)
    )
    objects = report.objects("run0")
    assert len(compared) <= 66 + 2 * runs
    each = {pair: slow_agreement(*(labels[name] for name in pair)) for pair in combinations(labels, 2)}
    own = np.mean([values for pair, values in each.items() if "run0" in pair], axis=0)
    assert objects["agreement"].to_numpy() == approx(own)
    exact = np.mean(list(each.values()), axis=0)
    assert objects["mean_agreement"].to_numpy() == approx(exact, abs=1e-9 if runs <= 12 else 0.06)


def test_files_and_maps_name_their_clustering(tmp_path):
    run("compare", MAP, "--objects", tmp_path / "objects.csv")
    report = compare(MAP)
    assert set(pd.read_csv(tmp_path / "objects.csv")["run"]) == {report.recommended}
    assert report.figure("map", "hdbscan").layout.title.text == "A map of “hdbscan”"
    by_donor = study(pd.read_csv(MAP).assign(donor=lambda rows: rows.index % 3), by="donor")
    assert by_donor.figure("map", "2", "hdbscan").layout.title.text == "A map of “hdbscan” on “2”"


@pytest.mark.parametrize(
    ("axes", "goes_down"),
    [
        (("spatial_1", "spatial_2"), True),
        (("pxl_col_in_fullres", "pxl_row_in_fullres"), True),
        (("umap_1", "umap_2"), False),
        (("lon", "lat"), False),
    ],
)
def test_places_in_an_image_count_downwards(axes, goes_down):
    table = pd.read_csv(MAP).rename(columns=dict(zip(("tsne_1", "tsne_2"), axes, strict=True)))
    layout = compare(table).figure("map").layout
    assert [layout[name].range[0] > layout[name].range[1] for name in ("xaxis", "yaxis", "yaxis3")] == [
        False,
        goes_down,
        goes_down,
    ]


def test_an_id_column_of_text_is_the_index_and_a_file_keeps_its_text(tmp_path):
    table = pd.DataFrame({"id": list("zywx"), "class": list("aabb"), "leiden": [0, 1, 1, 1]})
    assert table.join(compare(table).objects(), on="id")["cluster"].tolist() == list("0111")
    (tmp_path / "in.csv").write_text("id,truth,dbscan\n007,1.1,0\n7,1.10,-1\n=1+1,@x,1\n-5,1.1,0\n")
    assert run("compare", tmp_path / "in.csv", "--objects", tmp_path / "out.csv").exit_code == 0
    rows = [row[:3] for row in csv.reader((tmp_path / "out.csv").read_text().splitlines())]
    assert rows[1:] == [["007", "1.1", "0"], ["7", "1.10", "-1"], ["'=1+1", "'@x", "1"], ["-5", "1.1", "0"]]
    run("compare", tmp_path / "in.csv", "--objects", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["id"].tolist() == ["007", "7", "=1+1", "-5"]
    for name, cause in (("in.csv", "one of the input files"), ("out.xlsx", ".csv or .parquet")):
        assert cause in run("compare", tmp_path / "in.csv", "--objects", tmp_path / name).stderr


def test_a_study_gives_the_middle_run_and_keeps_the_order_of_a_split_table():
    seeds = study(EXAMPLES["seeds"].path)
    runs = seeds.scores.query("index == 'adjusted_rand' and setting == @seeds.recommended.split()[1]")
    assert seeds.objects().attrs["run"].endswith(runs.sort_values("value")["run"].iloc[2])
    table = pd.read_csv(MAP, index_col="id").assign(donor=lambda rows: rows.index % 3)[::-1]
    by_donor = study(table, by="donor")
    objects = by_donor.objects(run="ward_10")
    assert objects.index.equals(table.index) and objects["dataset"].tolist() == [*map(str, table["donor"])]
    alone = compare(table[table["donor"] == 1]).objects("ward_10")
    pd.testing.assert_frame_equal(by_donor.objects("1", "ward_10"), alone)
    with pytest.raises(InputError, match="no data set “7”"):
        by_donor.objects("7")


def test_reports_hold_no_ids_and_a_saved_one_says_so(tmp_path):
    table = pd.read_csv(MAP).assign(id=lambda rows: "patient-x" + rows["id"].astype(str))
    report = compare(table)
    assert [text.count("patient-x") for text in (report.to_json(), report.to_html(), report.to_csv())] == [
        0
    ] * 3
    saved = Report.from_json(report.to_json())
    assert "map" in report.figures and "map" not in saved.figures
    for ask in (saved.objects, lambda: saved.figure("map")):
        with pytest.raises(InputError, match="holds no objects"):
            ask()
    (tmp_path / "saved.json").write_text(report.to_json())
    assert run("compare", tmp_path / "saved.json", "--objects", tmp_path / "out.csv").exit_code == 2
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("cells", "code", "classes", "objects"),
    [
        ({("a", "0"): 5, ("b", "0"): 4, ("c", "1"): 60, ("c", "2"): 50}, "mistake-split", "c", 50),
        (
            {("a", "0"): 5, ("b", "0"): 4, ("c", "1"): 300, ("c", "2"): 50, ("d", "2"): 200},
            "mistake-stray",
            "cd",
            50,
        ),
        (
            {(label, "x"): 30 - at for at, label in enumerate("abcde")}
            | {(label, label + part): 6 for label in "fghijk" for part in "12"},
            "mistake-merge",
            "abc",
            110,
        ),
    ],
)
def test_the_costliest_mistake_is_named(cells, code, classes, objects):
    text = finding(from_cells(cells), code).text
    assert re.findall("“(.)”", text) == list(classes) and f"{objects} objects" in text


def test_a_cut_list_of_parts_says_how_many_more():
    assert (
        "and 2 more</td>"
        in from_cells({("a", str(part)): 9 for part in range(6)} | {("b", "9"): 9}).to_html()
    )


def points(figure):
    return [trace for trace in figure.data if trace.hovertext]


def test_the_map_has_the_users_coordinates_and_matching_colours():
    table, figure = pd.read_csv(MAP), compare(MAP).figure("map", "kmeans_16")
    truth, found, agreement = points(figure)
    ids = [int(text.partition("<br>")[0]) for text in truth.hovertext]
    assert list(truth.x) == approx(table["tsne_1"][ids].tolist()) and found.y == truth.y
    assert (
        f"Class: {table['truth'][ids[0]]}<br>Cluster: {table['kmeans_16'][ids[0]]}<br>" in truth.hovertext[0]
    )
    colours = [[trace.marker.colorscale[code][1] for code in trace.marker.color] for trace in (truth, found)]
    rows = table.loc[ids].assign(true=colours[0], found=colours[1])
    zeros = rows[rows["truth"] == 0]
    assert zeros["found"].mode()[0] == zeros["true"].iloc[0]
    assert (rows["true"].nunique(), rows["found"].nunique()) == (10, 16)
    assert np.mean(agreement.marker.color) == approx(
        compare(MAP).scores.loc["kmeans_16", "element_centric"], 1e-4
    )


@pytest.mark.parametrize(
    "pair",
    [("UMAP1", "UMAP2"), ("X_umap-0", "X_umap-1"), ("x", "y"), ("x_centroid", "y_centroid"), ("lon", "lat")],
)
def test_coordinates_are_found_by_name(pair):
    table = pd.read_csv(MAP).rename(columns=dict(zip(("tsne_1", "tsne_2"), pair, strict=True)))
    table = table.assign(score_1=0.5 * table["id"], score_2=0.25 * table["id"]).iloc[:, ::-1]
    assert sorted(points(compare(table).figure("map"))[0].x) == approx(sorted(table[pair[0]]))
    assert "map" not in compare(table.drop(columns=list(pair))).figures


def test_named_coordinates_are_never_scored_and_gaps_and_samples_are_told(monkeypatch):
    table = pd.read_csv(MAP).iloc[:, :4].assign(a=lambda rows: rows["truth"], b=lambda rows: rows["id"] % 3)
    table.loc[:6, "b"] = None
    monkeypatch.setattr(map_figure, "MOST_POINTS", 500)
    report = compare(table, xy=("a", "b"))
    figure = report.figure("map")
    assert list(report.candidates) == ["kmeans_8", "kmeans_10"] and len(points(figure)[0].x) == 500
    caption = figure.layout.title.subtitle.text.replace("<br>", " ")
    assert "a random 500 of 1,790 objects" in caption and "7 objects with no coordinates" in caption
    assert max(points(report.figure("map", xy=np.ones((1797, 2)) * 4))[0].x) == 4
    for wrong, cause in (
        ("a", "no such pair"),
        (("a", "c"), "no column “c”"),
        (np.ones((5, 2)), "1,797 rows"),
    ):
        with pytest.raises(InputError, match=cause):
            report.figure("map", xy=wrong)


def test_users_text_stays_text_on_the_map():
    table = pd.DataFrame(
        {"truth": ["<b>a", "<b>a", "%{x}"], "<i>mine": list("122"), "x": [0.5, 1, 2], "y": [0.5, 1, 2]}
    )
    text = compare(table.set_axis(["<s>1", "<s>2", "<s>3"])).figure("map").to_plotly_json()
    assert not any(mark in str(text) for mark in ("<b>", "<i>", "<s>", "%{x}"))


@pytest.mark.parametrize("first", ["truth", "ward"])
@pytest.mark.parametrize(
    "edit",
    [
        "update t set kmeans = {first}",
        "update t set kmeans = (kmeans + 1) % 3 where i < 100",
        "update t set kmeans = 1 - kmeans where i in (0, 1)",
        "update t set {first} = null where i = 0",
        "insert into t select * from t limit 1",
        "delete from t where i = 0",
    ],
)
def test_an_engines_table_that_changed_gives_no_objects(first, edit):
    connection = need("duckdb").connect()
    connection.execute(f"create table t as select i, i % 2 as {first}, i % 3 as kmeans from range(600) t(i)")
    report = compare(connection.table("t"), id="i")
    before = report.objects("kmeans")
    connection.execute("create or replace table t as select * from t order by i desc")
    pd.testing.assert_frame_equal(report.objects("kmeans").sort_index(), before)
    connection.execute(edit.format(first=first))
    with pytest.raises(InputError):
        report.objects("kmeans")


def test_a_parquet_file_that_changed_gives_no_objects(tmp_path):
    table = pd.DataFrame({"truth": np.arange(2000) % 30, "kmeans": np.arange(2000) % 30})
    table.to_parquet(tmp_path / "labels.parquet")
    report = compare(tmp_path)
    table.assign(kmeans=(table["truth"] + 1) % 30).to_parquet(tmp_path / "labels.parquet")
    with pytest.raises(InputError):
        report.objects()


@pytest.mark.parametrize(
    ("ids", "on"),
    [
        ([3.0, 0.0, 2.0, 1.0], None),
        (pd.array([3, None, 2, 1], "Int64"), None),
        (["d ", " a", "c", "b "], "id"),
        (pd.Categorical(["d ", " a", "c", "b "]), "id"),
    ],
)
def test_ids_are_given_back_as_they_came(ids, on):
    table = pd.DataFrame({"id": ids, "class": list("aabb"), "leiden": [0, 1, 1, 1]})
    assert table.join(compare(table).objects(), on=on)["cluster"].tolist() == list("0111")
