"""Columns that are no clustering never win unasked, and clusterings are never left out unasked."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import cvicore
from cvicore.cli import main
from tests.reading.helpers import load, load_rows, upload

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 240
RNG = np.random.default_rng(1)
ROWS = np.arange(N)
CLASSES = ROWS // 60
WORDS = np.array(["heron", "otter", "stoat", "red fox"])[CLASSES]
MINE = np.where(RNG.random(N) < 0.4, RNG.integers(4, size=N), CLASSES)
ARI = adjusted_rand_score(CLASSES, MINE)
BASE = pd.DataFrame({"id": [f"c{row}" for row in ROWS], "truth": WORDS, "ahc": MINE})
TEXT = [" ".join(RNG.choice(list("abcdefgh"), 6)) for _ in range(N - 2)]
TEXT += TEXT[:2]
READERS = {
    "compare": load,
    "study": lambda table: cvicore.study(table).evaluation.first.source,
    "estimate": load_rows,
}


def csv(name, header=True, **columns):
    return upload(pd.DataFrame(columns).to_csv(index=False, header=header), f"{name}.csv")


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize(
    "copy",
    [WORDS, np.char.upper(WORDS), np.char.add("L", CLASSES.astype(str)), 3 - CLASSES, CLASSES * 10 + 100],
)
@pytest.mark.parametrize("name", ["Region", "zone_code", "original_cluster"])
def test_a_copy_of_the_truth_is_asked_about(read, copy, name):
    (doubt,) = read(BASE.assign(**{name: copy})).doubts
    assert doubt.about == (name,)


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize(
    "columns",
    [
        {"u": ROWS // 20, "v": ROWS % 20},
        {"u": ROWS % 120 // 10, "v": ROWS % 10},
        {"Alter": RNG.integers(18, 80, N)},
        {"serial": 7000 + RNG.permutation(N)},
        {"cluster_method": "average", "cluster_threshold": 0.05, "n_clusters": 4},
        {"site": RNG.choice(["rec1", "rec2"], N)},
        {"message": TEXT},
        {"Label": [f"node {row}" for row in ROWS]},
    ],
    ids=lambda columns: " ".join(columns),
)
def test_columns_that_describe_objects_are_set_aside_with_no_doubt(read, columns):
    data = read(BASE.assign(**columns))
    assert (data.truth, data.candidates, data.set_aside, data.doubts) == ("truth", ("ahc",), (*columns,), ())


@pytest.mark.parametrize("column", [np.char.add("rec", (CLASSES // 2).astype(str)), 1990 + CLASSES // 2])
def test_a_description_that_would_contend_is_asked_about_and_does_not_win(column):
    report = cvicore.compare(BASE.assign(origin=column))
    assert (list(report.candidates), len(report.doubts)) == (["ahc"], 1)
    assert (
        cvicore.compare(BASE.assign(origin=column), candidates=["ahc", "origin"], strict=True).recommended
        == "origin"
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"session": CLASSES // 2},
        {"singler_celltype": np.roll(np.char.upper(WORDS), 3)},
        {
            "refined": np.char.add("Acme and Sons ", (ROWS // 2).astype(str)),
            "truth": ROWS // 2 % 119,
            "ahc": ROWS // 3,
        },
    ],
)
def test_what_could_win_is_neither_scored_nor_left_out_unasked(columns):
    assert [doubt.about for doubt in load(BASE.assign(**columns)).doubts] == [(next(iter(columns)),)]


def test_other_names_for_a_candidate_and_empty_columns_are_no_doubt():
    table = BASE.assign(
        Name=np.array(["rain day", "sun up", "cold", "wind"])[MINE], id="", method="", seed=""
    )
    assert (load(table).candidates, load(table).doubts) == (("ahc",), ())


def test_an_assumed_candidate_is_asked_about_only_if_it_comes_first_or_second():
    table = BASE.rename(columns={"ahc": "kmeans"}).assign(floor=RNG.integers(4, size=N))
    assert [doubt.about for doubt in load(table).doubts] == [("floor",)]
    assert load(table.assign(ward=np.roll(MINE, 5))).doubts == ()


def test_a_method_of_one_data_set_is_a_method_in_all():
    table = BASE.assign(kmeans=np.roll(MINE, 5))
    tables = {
        "hard": table.assign(ahc=RNG.integers(40, size=N)),
        "easy": table.assign(ahc=CLASSES),
        "usual": table,
    }
    assert len(cvicore.study(tables, strict=True).scores.query("method == 'ahc' and index == 'rand'")) == 3


@pytest.mark.parametrize("ids", [1000 + 3 * ROWS, np.char.add("rec-", ROWS.astype(str))])
def test_clusters_named_after_a_member_are_a_clustering(ids):
    table = pd.DataFrame({"id": ids, "rules": ROWS // 3, "splink": ids[ROWS // 2 * 2]})
    rows = load_rows(table)
    assert (rows.candidates, rows.doubts) == (("rules", "splink"), ())


def test_for_estimates_scattered_numbers_that_group_like_a_candidate_are_asked_about():
    table = pd.DataFrame(
        {"rules": ROWS // 3, "splink": 1000 + ROWS // 2 * 6, "surname": [f"x{'ab'[row % 2]}" for row in ROWS]}
    )
    assert [doubt.about for doubt in load_rows(table).doubts] == [("splink",)]


def test_free_text_is_neither_id_nor_truth():
    files = [csv("known", False, label=CLASSES, text=TEXT), csv("found", False, cluster=MINE)]
    report = cvicore.compare(files, strict=True)
    assert (report.n, report.scores["adjusted_rand"].to_dict()) == (N, {"found": approx(ARI)})
    both = [csv("known", text=TEXT, label=CLASSES), csv("found", text=TEXT, cluster=MINE)]
    assert cvicore.compare(both, strict=True).n == N


def test_files_whose_texts_overlap_in_another_order_are_not_paired_by_row_unasked():
    files = [csv("known", text=TEXT, label=CLASSES), csv("found", Document=TEXT[::-1], cluster=MINE[::-1])]
    assert "joined by row" in cvicore.compare(files).doubts[0]


def test_a_file_with_one_labeling_gives_it_its_name():
    places = {"px": RNG.random(N), "py": RNG.random(N), "town": RNG.choice(["Leeds", "York"], N)}
    files = [
        csv("known", truth=WORDS),
        csv("alpha", **places, labels=MINE),
        csv("ward", **places, cluster=ROWS // 30),
    ]
    assert list(cvicore.compare(files, strict=True).candidates) == ["alpha", "ward"]


SHARES = RNG.dirichlet([1] * 4, N) * 0.4 + np.eye(4)[CLASSES] * 0.6


@pytest.mark.parametrize(
    "shares", [SHARES, SHARES.round(1), np.eye(4, dtype=int)[MINE], np.eye(2, dtype=int)[CLASSES // 2]]
)
def test_shares_are_no_rivals(shares):
    table = BASE.join(pd.DataFrame(shares).add_prefix("cluster_"))
    data = load(table)
    assert (data.candidates, data.doubts) == (("ahc", "cluster"), ())
    assert data.labeling("cluster").codes.tolist() == shares.argmax(axis=1).tolist()


def test_two_seeds_with_swapped_labels_are_no_shares():
    table = BASE.assign(km_seed0=CLASSES // 2, km_seed1=1 - CLASSES // 2)
    assert load(table).candidates == ("ahc", "km_seed0", "km_seed1")


@pytest.mark.parametrize("several", ["0;1", "0|1", "(0, 1)", "[0, 1]", (0, 1), "0,1"])
@pytest.mark.parametrize("column", ["truth", "kmeans"])
def test_several_labels_in_a_cell_are_a_doubt(several, column):
    labels = {"truth": CLASSES, "kmeans": MINE} | {column: [several, several, *MINE[2:]]}
    assert "is read as several labels, but could be one" in " ".join(cvicore.compare(labels).doubts)


def test_a_comma_in_a_name_is_no_list():
    assert load(BASE.replace("otter", "otter, giant")).doubts == ()


@pytest.mark.parametrize("ids", [ROWS, np.char.add("r", ROWS.astype(str))], ids=["numbers", "texts"])
@pytest.mark.parametrize(
    "ends", [("id1", "id2"), ("ltable_id", "rtable_id"), ("source", "target"), ("level_0", "level_1"), None]
)
def test_matching_pairs_are_their_connected_groups(ids, ends):
    entities = np.where(ROWS < 90, ROWS // 3, ROWS)
    chained = np.flatnonzero(entities[:-1] == entities[1:])
    first, second = ends or "ab"
    pairs = csv("gold", bool(ends), **{first: ids[chained], second: ids[chained + 1]})
    found = np.where(ROWS < 120, ROWS // 2, ROWS)
    report = cvicore.compare([pairs, csv("matcher", id=ids, cluster=found)], strict=True)
    assert (report.n, report.scores["adjusted_rand"]["matcher"]) == (
        N,
        approx(adjusted_rand_score(entities, found)),
    )


def test_pairs_with_a_verdict_each_are_a_doubt_and_a_sample_of_truth_is_no_pair_list():
    matcher = csv("matcher", id=ROWS, cluster=ROWS // 2)
    judged = csv("gold", id1=ROWS[:40:2], id2=ROWS[1:40:2], label=ROWS[:20] % 2)
    assert "whatever “label” says" in cvicore.compare([judged, matcher]).doubts[0]
    scored = csv("gold", id_l=ROWS[:40:2], id_r=ROWS[1:40:2], probability=ROWS[:20] / 20)
    assert "whatever “probability” says" in cvicore.compare([scored, matcher]).doubts[0]
    two_tables = csv("gold", ltable_id=ROWS, rtable_id=np.roll(ROWS, 1))
    assert "long chains" in cvicore.compare([two_tables, matcher]).doubts[0]
    assert cvicore.compare([csv("gold", id=ROWS[100:160], entity=ROWS[:60] // 3), matcher]).n == 60


def test_every_view_opens_with_the_reading(tmp_path):
    table = BASE.assign(depth=RNG.random(N))
    line = "Read as: truth “truth”; id “id”; candidate “ahc”; set aside “depth”."
    for result in (cvicore.compare(table), cvicore.study(table)):
        assert str(result).startswith(line)
        assert str(type(result).from_json(result.to_json())).startswith(line)
        assert 0 < result.to_html().find(line) < result.to_html().find(f">{result.verdict}")
    table.to_csv(tmp_path / "data.csv", index=False)
    arguments = ["estimate", str(tmp_path / "data.csv")]
    assert CliRunner().invoke(main, arguments).stdout.startswith(line)
    assert json.loads(CliRunner().invoke(main, [*arguments, "--format", "json"]).stdout)["reading"] == line


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_a_sweep_is_judged_as_a_whole(read):
    """Its finest run is unrelated to the truth and far finer than the rest, as a description would be."""
    rng = np.random.default_rng(2)
    sweep = {"genie_4": MINE, "genie_8": 2 * MINE + ROWS % 2, "genie_25": rng.integers(25, size=N)}
    table = BASE.rename(columns={"ahc": "kmeans"})
    assert read(table.assign(**sweep)).candidates == ("kmeans", *sweep)
    assert read(table.assign(shelf=sweep["genie_25"])).candidates == ("kmeans",)


@pytest.mark.parametrize(
    "keys",
    [{"start": ROWS * 1.37}, {"x": ROWS // 20, "y": ROWS % 20}, {"recording": WORDS, "segment": ROWS % 60}],
)
def test_files_that_list_the_same_places_in_another_order_are_asked_about(keys):
    truth, order = csv("truth", **keys, truth=MINE), np.argsort(MINE, kind="stable")
    in_order = cvicore.compare([truth, csv("vbx", **keys, cluster=(MINE + 1) % 3)], strict=True)
    assert in_order.scores.loc["vbx", "adjusted_rand"] == approx(adjusted_rand_score(MINE, (MINE + 1) % 3))
    by_cluster = csv("vbx", **{name: values[order] for name, values in keys.items()}, cluster=MINE[order])
    assert "order-unknown" in [doubt.code for doubt in load([truth, by_cluster]).doubts]


def test_a_files_name_makes_no_candidate_of_its_second_id():
    order = np.random.default_rng(3).permutation(N)
    files = [
        csv("truth", id=ROWS, node=BASE["id"], truth=CLASSES),
        csv("infomap", id=ROWS, node=BASE["id"].to_numpy()[order], cluster=MINE[order]),
    ]
    assert cvicore.compare(files, strict=True).scores["adjusted_rand"].to_dict() == approx({"infomap": ARI})


def test_labels_are_taken_for_neither_a_place_nor_an_id():
    files = [csv("old", group=CLASSES), csv("new", group=3 - CLASSES)]
    assert cvicore.diff(*files, strict=True).scores["ARI"] == 1
    files = [
        csv("truth", id=BASE["id"], truth=CLASSES),
        csv("km", id=BASE["id"], idx=MINE, gap=RNG.random(N)),
    ]
    assert cvicore.compare(files).scores["adjusted_rand"].tolist() == approx([ARI])


def test_row_numbers_of_unequal_files_may_have_been_given_afresh():
    truth = upload(pd.DataFrame({"truth": CLASSES}).to_csv(), "truth.csv")
    kept = pd.DataFrame({"cluster": MINE}).drop([5, 50, 120])
    assert not load([truth, upload(kept.to_csv(), "km.csv")]).doubts
    (doubt,) = load([truth, upload(kept.reset_index(drop=True).to_csv(), "km.csv")]).doubts
    assert doubt.code == "counted-rows"


def test_the_levels_of_an_index_match_by_name_and_are_no_candidates():
    index = pd.MultiIndex.from_arrays([ROWS // 20, ROWS % 20], names=["row", "col"])
    truth, mine = pd.Series(CLASSES, index), pd.Series(MINE, index).swaplevel().sort_index()
    assert cvicore.score(truth, mine, "ARI")["ARI"] == approx(ARI)
    report = cvicore.compare({"truth": truth, "slic": mine}, strict=True)
    assert report.scores["adjusted_rand"].to_dict() == approx({"slic": ARI})


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_parts_that_were_clustered_apart_are_asked_about_under_any_name(read):
    parts, good = ROWS % 3, np.where(ROWS % 7 == 0, MINE, CLASSES)
    table = BASE.assign(graph=np.array(["karate", "dolphins", "football"])[parts])
    assert [doubt.code for doubt in read(table.assign(ahc=(good + parts) % 4)).doubts] == ["pooled"]
    stacked = pd.concat({f"graph{at}": BASE.assign(ahc=(good + at) % 4)[parts == at] for at in range(3)})
    assert [doubt.code for doubt in read(stacked).doubts] == ["pooled"]
    assert not read(table.assign(ahc=good)).doubts
    assert not read(table.assign(ahc=good + 4 * parts)).doubts  # A batch effect.


def test_none_among_numbered_classes_may_be_no_class():
    (doubt,) = load(csv("cells", truth=np.where(ROWS % 5, CLASSES.astype(str), "None"), km=MINE)).doubts
    assert doubt.about == ("truth", "None")


@pytest.mark.parametrize("name", ["kmeans_true_k", "ours_true_k", "gmm_whiten=True"])
def test_an_algorithm_is_no_truth_whatever_its_parameters(name):
    data = load(csv("runs", label=CLASSES, **{name: MINE}, ward=ROWS // 80))
    assert (data.truth, data.candidates, data.doubts) == ("label", (name, "ward"), ())


@pytest.mark.parametrize(
    ("columns", "rival"),
    [
        ({"scanvi_cell_type": WORDS[MINE * 60], "author_labels": WORDS}, "author_labels"),
        ({"species": np.where(ROWS % 2, "human", "mouse"), "label": WORDS}, "label"),
        ({"type": np.where(ROWS % 2, "tumor", "normal"), "region": WORDS}, "region"),
    ],
)
def test_a_truth_that_has_only_its_name_for_it_is_asked_about(columns, rival):
    doubts = load(csv("cells", **columns, leiden=MINE)).doubts
    assert f"“{rival}”" in next(doubt for doubt in doubts if doubt.code == "which-truth").answers


@pytest.mark.parametrize("name", ["true_linkage_id", "gmm_true_component", "species"])
def test_other_words_in_names_leave_the_truth_alone(name):
    data = load(csv("runs", **{name: WORDS}, year_planted=2001 + ROWS % 7, kmeans=MINE))
    assert (data.truth, data.doubts) == (name, ())


def test_a_constant_is_no_truth_and_poor_candidates_raise_no_doubt():
    data = load(csv("cells", species="human", label=WORDS, leiden=MINE))
    assert (data.truth, data.doubts) == ("label", ())
    assert not load(csv("cells", species=WORDS, sex=np.where(ROWS % 2, "m", "f"), leiden=ROWS % 3)).doubts


def test_one_candidate_that_was_clustered_by_sample_is_enough_to_ask():
    parts = ROWS % 3
    table = BASE.assign(sample=np.array(["a", "b", "c"])[parts], bayes=(CLASSES + parts) % 4)
    assert [doubt.code for doubt in load(table).doubts] == ["pooled"]


def test_a_class_that_is_written_only_in_its_first_row_is_asked_about():
    (doubt,) = load(csv("sheet", truth=np.where(ROWS % 60, "", WORDS), kmeans=MINE)).doubts
    assert "merged cells" in doubt.text


@pytest.mark.parametrize(
    ("name", "truth", "doubts"),
    [("planted_community", True, 0), ("reference_cluster", True, 1), ("predicted_class", False, 0)],
)
def test_a_truth_may_be_named_like_a_clustering(name, truth, doubts):
    data = load(csv("nodes", **{name: CLASSES}, louvain=MINE, leiden=ROWS // 80))
    assert (data.truth, len(data.doubts)) == (name if truth else None, doubts)


@pytest.mark.parametrize("word", ["NULL", "\\N", "None"])
def test_a_word_for_nothing_among_a_candidates_numbers_is_asked_about(word):
    file = csv("rows", truth=WORDS, kmeans=np.where(CLASSES == 0, word, MINE.astype(str)))
    (doubt,) = load(file).doubts
    report = cvicore.compare(file, **doubt.answers["No cluster"], strict=True)
    alone = np.where(CLASSES == 0, 10 + ROWS, MINE)
    assert report.scores["adjusted_rand"].item() == approx(adjusted_rand_score(CLASSES, alone))
