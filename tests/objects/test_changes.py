"""What changed between two versions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

from cvicore import INDICES, Change, InputError, LayoutNeeded, diff
from cvicore.cli import main
from tests.objects.test_objects import run
from tests.reading.helpers import confirmed

OLD = pd.Series(np.repeat(list("abcdefgh"), 200), [f"r{number:04}" for number in range(1600)])


def with_every_event():
    new = OLD[OLD != "h"].map(dict(zip("abcdefg", [1, 1, 2, 4, 5, 6, 7], strict=True)))
    new.iloc[400:480] = 3
    return pd.concat([new, pd.Series(9, [f"s{number}" for number in range(50)])]).sample(
        frac=1, random_state=0
    )


def saved(folder, **versions):
    for name, labels in versions.items():
        table = labels if isinstance(labels, pd.DataFrame) else labels.rename("cluster")
        table.rename_axis("id").to_csv(folder / f"{name}.csv")
    return [folder / f"{name}.csv" for name in versions]


def test_every_kind_of_event(tmp_path):
    new = with_every_event()
    frames = [labels.to_frame("segment") for labels in (OLD, new)]
    for given in (
        (OLD, new),
        (dict(OLD), dict(new)),
        saved(tmp_path, a=OLD, b=new),
        frames,
        (frames[0], new),
    ):
        change = diff(*given, strict=True)
        assert change.verdict == (
            "Of 1,400 shared objects, 20% moved. Two clusters merged, one split, one is new and one is gone."
        )
        assert change.clusters.fillna("").to_numpy()[:7, :4].tolist() == [
            ["a", "1", 200, "merged"],
            ["b", "1", 200, "merged"],
            ["h", "", 200, "gone"],
            ["c", "2", 120, "split"],
            ["c", "3", 80, "split"],
            ["", "9", 50, "new"],
            ["d", "4", 200, "kept"],
        ]
        statuses = change.objects["status"].value_counts().to_dict()
        assert statuses == {"stayed": 1120, "moved": 280, "removed": 200, "added": 50}
        stable = change.objects.groupby("new")["stable"].first()
        assert stable[["2", "3", "4", "9"]].tolist() == ["c", "new-1", "d", "new-2"]
        assert list(change.objects.index[:1600]) == list(OLD.index) and change.notes == []


@pytest.mark.parametrize("seed", range(30))
def test_against_the_definitions(seed):
    rng = np.random.default_rng(seed)
    count, size = rng.choice([3, 12, 150]), 400
    old = pd.Series(rng.integers(count, size=size))
    new = (old // rng.integers(1, 3)).where(
        rng.random(size) > rng.random() / 2, rng.integers(count + 2, size=size)
    )
    old, new = old[rng.random(size) > 0.2], new[rng.random(size) > 0.3].sample(frac=1, random_state=seed)
    change, both = diff(old, new, strict=True), pd.concat({"old": old, "new": new}, axis=1)
    shared = both.dropna()
    grid = pd.crosstab(shared["old"], shared["new"])
    stayed = grid.to_numpy()[linear_sum_assignment(grid, maximize=True)].sum()
    assert change.counts["moved"] == len(shared) - stayed == (change.objects["status"] == "moved").sum()
    assert change.scores["ARI"] == approx(adjusted_rand_score(shared["old"], shared["new"]))
    objects = change.objects.loc[new.index]
    assert objects["stable"].nunique() == new.nunique() == len(objects.groupby(["new", "stable"]))
    # Of equally good matchings any will do, so the statuses say which one was taken.
    matches = change.objects.query("status == 'stayed'").value_counts(["old", "new"])
    assert all(matches.index.get_level_values(side).is_unique for side in (0, 1))
    sizes = old.astype(str).value_counts(), new.astype(str).value_counts()
    still_there = shared["old"].astype(int).astype(str).value_counts()
    continuing = {}
    for (a, b), common in matches.items():
        smaller, larger = sorted([sizes[0][a], sizes[1][b]])
        if 5 * common > still_there[a] and (2 * common > smaller or 5 * common > larger):
            continuing[a] = b
    inheriting = objects[objects["stable"].isin(sizes[0].index)]
    assert dict(zip(inheriting["stable"], inheriting["new"], strict=True)) == continuing

    continues = pd.Series([str(name) in continuing for name in np.unique(old)], np.unique(old))
    is_deleted = (both["new"].isna().groupby(both["old"]).mean() > 0.5) & ~continues
    shares = grid.div(grid.sum(axis=1), axis=0)[~is_deleted[grid.index]]
    is_merged = (shares > 0.5).loc[:, (shares > 0.5).sum() > 1].any(axis=1)
    is_split = shares.max(axis=1) < 0.8
    is_neither = ~(is_merged | is_split).reindex(continues.index, fill_value=False)
    expected = [
        (is_neither & ~continues).sum(),
        is_merged.sum(),
        is_split.sum(),
        (is_neither & continues).sum(),
    ]
    assert [change.counts[event] for event in ("gone", "merged", "split", "kept")] == expected
    assert {*change.clusters["old"].dropna()} == {*old.astype(str)}
    assert {*change.clusters["new"].dropna()} == {*new.astype(str)}


def test_gates(tmp_path):
    old, deleted, thinned = saved(
        tmp_path, old=OLD, deleted=OLD[OLD != "c"], thinned=OLD.sample(frac=0.92, random_state=1)
    )

    def exits(new, *tests):
        return run("diff", old, new, *(part for test in tests for part in ("--require", test))).exit_code

    assert exits(thinned, "gone<=0", "moved<=5%", "ARI>=0.9", "AMI>=0.9", "removed<=0.08") == 0
    assert [exits(deleted, test) for test in ("gone<=0", "gone<=12.5%", "gone<12.5%", "removed<200")] == [
        1,
        0,
        1,
        1,
    ]
    assert exits(deleted, "ARI.low>=0.9") == exits(deleted, "lost<=0") == 2
    assert run("compare", old, thinned, "--id", "id", "--require", "moved<=5%").exit_code == 2


def test_a_cluster_that_dissolves_into_noise_is_gone():
    old = pd.Series(np.repeat([0, 1, 2, -1], [50, 50, 50, 5]))
    change = diff(old, old.replace({2: -1}))
    assert change.verdict == "Of 155 shared objects, 32.3% moved. One cluster is gone."
    assert change.objects["stable"].fillna("").tolist()[99:101] == ["1", ""]


def test_in_deduplication_a_blank_is_a_record_alone():
    old = {f"r{at}": f"e{at // 2}" if at < 40 else None for at in range(60)}
    change = diff(old, old | {"r40": "e0", "r2": None, "r3": None, "r50": "x", "r51": "x"})
    assert change.verdict == "Of 60 shared objects, 5% moved. Four clusters merged and one split."
    assert change.objects.loc[["r40", "r50", "r59"], "stable"].fillna("").tolist() == ["e0", "new-1", ""]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_result_is_the_next_old_and_no_id_comes_back(tmp_path, ending):
    ids = ["=1+1", "'=x", "007", "7", "-3", "+44 1", "@a", "b", "c", "d"]
    first = pd.Series(["-a", "-a", "1.1", "1.1", "1.10", "1.10", "new-4", "new-4"], ids[:8])
    second, third = pd.Series(list("xxyyzz"), ids[:6]), pd.Series(list("qqrrsstt"), ids[:6] + ids[8:])
    files, stable = saved(tmp_path, first=first, second=second, third=third), tmp_path / f"stable.{ending}"
    assert run("diff", *files[:2], "--objects", stable).exit_code == 0
    for old in (stable, diff(first, second).objects):
        change = diff(old, files[2], strict=True)
        assert change.verdict == "Of 6 shared objects, none moved. One cluster is new."
        assert change.objects["stable"].to_dict() == dict(
            zip(third.index, [*first[:6], "new-5", "new-5"], strict=True)
        )


def test_numbered_ids_stay_numbers_through_a_chain():
    old = pd.Series([0, 0, 5, 5], [10, 11, 12, 13])
    first = diff(old, pd.Series([1, 1], [10, 11]))
    second = diff(first.objects, pd.Series([3, 3, 4, 4], [10, 11, 20, 21]))
    assert second.objects["stable"].to_dict() == {10: "0", 11: "0", 20: "6", 21: "6"}


def test_among_several_labelings_the_versions_are_asked_about(tmp_path):
    def records(labels, name="segment"):
        return pd.DataFrame(
            {"country": np.where(labels.index.str[-1] < "5", "NO", "SE"), name: labels, "spend": 0.5}
        )

    new = with_every_event()
    expected = diff(OLD, new).verdict
    assert confirmed(diff, *saved(tmp_path, a=records(OLD), b=records(new)), strict=True).verdict == expected
    assert (
        confirmed(diff, records(OLD, "entity_id"), records(new, "cluster"), strict=True).verdict == expected
    )
    both = [records(labels, "kmeans").assign(ward=OLD) for labels in (OLD, new)]
    with pytest.raises(LayoutNeeded, match="could hold the clusters"):
        diff(*both)
    assert diff(*both, column="kmeans", strict=True).verdict == expected
    table = saved(tmp_path, both=pd.DataFrame({"after": new, "before": OLD}).dropna())[0]
    assert "old, “before”" in run("diff", table).stdout and "20% moved" in run("diff", table).stdout


def test_a_column_that_is_the_same_in_both_files_passes_no_gate(tmp_path):
    tables = {
        name: pd.DataFrame({"component": OLD, "pattern": labels}).dropna()
        for name, labels in (("a", OLD), ("b", with_every_event()))
    }
    refused = CliRunner().invoke(
        main, ["diff", *map(str, saved(tmp_path, **tables)), "--require", "moved<=0"]
    )
    assert (refused.exit_code, "--column" in refused.stderr) == (2, True)


@pytest.mark.parametrize("id", ["id", "record"])
@pytest.mark.parametrize("repeats", [0, 3])
def test_one_version_alone_is_never_compared_with_its_ids(id, repeats, tmp_path):
    rows = np.arange(90).clip(repeats)
    pd.DataFrame({id: rows, "group": rows % 4}).to_csv(tmp_path / "one.csv", index=False)
    assert CliRunner().invoke(main, ["diff", str(tmp_path / "one.csv")]).exit_code == 2


def test_a_layout_serves_a_chain_of_versions(tmp_path):
    def records(labels):
        return pd.DataFrame({"country": labels.index.str[-1], "entity": labels})

    new = with_every_event()
    monday, tuesday, wednesday = saved(
        tmp_path, monday=records(OLD), tuesday=records(new), wednesday=records(OLD)
    )
    layout, stable = tmp_path / "layout.toml", tmp_path / "stable.csv"
    run("diff", monday, tuesday, "--column", "entity", "--save-layout", layout, "--objects", stable)
    expected = diff(new, OLD).counts
    for files in ((tuesday, wednesday), (tuesday, monday), (stable, wednesday), (wednesday, stable)):
        assert diff(*files, layout=layout, strict=True).counts == expected


def test_bad_ids_are_refused(tmp_path):
    twice = pd.concat([OLD, OLD[5:6]])
    for new, cause in ((twice, "“r0005” has more than one row"), (OLD.rename("x{}y".format), "share no id")):
        for given in ((OLD, new), saved(tmp_path, a=OLD, b=new)):
            with pytest.raises(InputError, match=cause):
                diff(*given)
    with pytest.raises(InputError, match="One old and one new version"):
        diff(OLD.to_frame("cluster"), pd.DataFrame({"spend": np.linspace(0, 1, 1600)}, OLD.index))


def test_rows_that_were_numbered_afresh_are_doubted_and_appended_ones_are_not():
    labels = np.random.default_rng(0).integers(5, size=500)
    assert diff(pd.Series(labels[:400]), pd.Series(labels), strict=True).counts["added"] == 100
    assert diff(pd.Series(labels)[:400], pd.Series(labels)[100:], strict=True).counts["shared"] == 300
    with pytest.raises(InputError, match="shifted"):
        diff(pd.Series(labels), pd.Series(np.delete(labels, 250)), strict=True)


def test_the_flow_shows_the_largest_changes_among_thousands():
    old = pd.Series(np.arange(30_000) // 6)
    new = old.where(~old.between(100, 103), 100)
    change = diff(old.map("<b>{}".format), new[old != 7])
    figure = change.figure()
    diagram = figure.data[0]
    assert len(diagram.node.label) <= 46 and "largest changes" in figure.layout.title.subtitle.text
    links = zip(diagram.link.source, diagram.link.target, diagram.link.value, diagram.link.label, strict=True)
    flows = {(diagram.node.label[a], diagram.node.label[b], value, event) for a, b, value, event in links}
    assert {("&lt;b&gt;102", "100", 6, "merged"), ("&lt;b&gt;7", "(removed)", 6, "gone")} <= flows
    assert "<b>102" not in change.to_html().replace("\\u003c", "&lt;")


def test_a_saved_change_opens_whole_and_holds_no_ids():
    change = diff(OLD, with_every_event())
    for opened in (
        Change.from_json(change.to_json()),
        Change.from_json(Path(__file__).with_name("change-1.json")),
    ):
        assert (opened.counts, opened.scores) == (change.counts, approx(change.scores))
        columns = change.clusters.columns[: 4 if opened.cvicore_version == "1.0.0" else 6]
        pd.testing.assert_frame_equal(opened.clusters, change.clusters[columns])
        assert opened.figure().data == change.figure().data and "Merged" in str(opened)
        with pytest.raises(InputError, match="holds no objects"):
            list(opened.objects)
    assert "r0001" not in change.to_json() + change.to_html()
    damaged = json.loads(change.to_json())
    damaged["clusters"]["old"].pop()
    with pytest.raises(InputError, match="not a whole"):
        Change.from_json(json.dumps(damaged))


def test_dicts_of_clusters_are_versions():
    old, new = {"x": ["a", "b"], "y": ["c", "d"]}, {"p": ["a", "b", "c"], "q": ["d", "e"]}
    assert (
        diff(old, new).objects["status"].to_dict()
        == diff(dict(zip("abcd", "xxyy", strict=True)), dict(zip("abcde", "pppqq", strict=True)))
        .objects["status"]
        .to_dict()
    )


def test_the_row_numbers_of_a_sliced_frame_survive_parquet(tmp_path):
    frame = pd.DataFrame({"cluster": np.arange(1000) // 70})
    frame.to_parquet(tmp_path / "old.parquet")
    frame[100:].to_parquet(tmp_path / "new.parquet")
    objects = diff(tmp_path / "old.parquet", tmp_path / "new.parquet").objects
    assert objects.index[objects["status"] == "removed"].tolist() == list(range(100))
    assert "moved" not in set(objects["status"])


def test_files_whose_rows_were_numbered_afresh_are_doubted(tmp_path):
    frame = pd.DataFrame({"cluster": np.random.default_rng(0).integers(8, size=1000)})
    frame.to_csv(tmp_path / "old.csv")
    frame.drop(range(50, 60)).reset_index(drop=True).to_csv(tmp_path / "new.csv")
    with pytest.raises(InputError, match="seem to have shifted"):
        diff(tmp_path / "old.csv", tmp_path / "new.csv", strict=True)


def test_a_limit_with_a_point_is_a_share(tmp_path):
    paths = saved(tmp_path, old=OLD, new=with_every_event())
    assert [run("diff", *paths, "--require", f"kept>={limit}").exit_code for limit in ("1.0", "1")] == [1, 0]


def test_a_gate_takes_a_formula_and_every_index(tmp_path):
    old, new = OLD[:400:2], OLD[:400:2].mask(np.arange(200) < 10, "b")
    files = saved(tmp_path, old=old, new=new)
    # Of 9,900 pairs 900 are parted, and 1,000 are joined: 9,000 / 10,900 is 0.8257.
    tests = [f"j=k11/(k11+k10+k01)>={limit}" for limit in (0.825, 0.826)]
    assert [run("diff", *files, "--require", test).exit_code for test in tests] == [0, 1]
    change = diff(old, new)
    assert all(np.isfinite(change.measured(index, "value").value) for index in INDICES.values())
    (tmp_path / "change.json").write_text(change.to_json())
    assert run("diff", tmp_path / "change.json", "--require", tests[0]).exit_code == 2


@pytest.mark.parametrize(
    ("test", "cannot_fail"),
    [
        ("moved<=1600", True),
        ("moved<1600", False),
        ("gone<=8", True),
        ("gone<=7", False),
        ("added<=5000", False),
    ],
)
def test_a_count_that_these_data_cannot_reach_is_met_and_pointed_out(test, cannot_fail, tmp_path):
    done = run("diff", *saved(tmp_path, old=OLD, new=OLD), "--require", test)
    assert (done.exit_code, "cannot fail" in done.stderr) == (0, cannot_fail)


def test_old_and_new_name_the_versions_whatever_the_files_are_called(tmp_path):
    labels = pd.Series(np.repeat([0, 1], 10), OLD.index[:20])
    files = saved(tmp_path, a=labels, b=labels, new=labels)
    for old, new, name, unassigned in (
        (0, 1, "new", (0, 10)),
        (0, 1, "old", (10, 0)),
        (2, 1, "new", (10, 0)),  # A file's own name comes first.
    ):
        assert diff(files[old], files[new], noise={name: 0}).changes.unassigned == unassigned


def test_label_images_are_versions():
    old = np.repeat([[0, 0, 1, 1, 2, 2]], 4, axis=0)
    new = old + 5
    new[0, 0] = 6
    change = diff(old, new, strict=True)
    assert (change.counts["shared"], change.counts["moved"]) == (24, 1)
    assert confirmed(diff, change.objects, new, strict=True).counts["moved"] == 0
    with pytest.raises(InputError, match="shapes"):
        diff(old, new.T)


def test_a_note_names_only_options_that_diff_has():
    table = pd.DataFrame({"cluster": OLD, "spend": np.linspace(0, 1, 1600)})
    (note,) = diff(table, table).words.notes
    assert (note.code, "{column}" in note.remedy) == ("set-aside", True)


@pytest.mark.parametrize("spell", [int, float, "o{}".format, "o{} ".format])
def test_the_objects_join_both_versions_on_their_ids(spell):
    ids = [*map(spell, np.random.default_rng(0).permutation(40))]
    table = pd.DataFrame({"id": ids, "cluster": np.arange(40) % 4})
    old, new = table[:30], table[10:].assign(cluster=lambda rows: rows["cluster"] + 5).reset_index(drop=True)
    objects = diff(old, new).objects
    for age, frame in (("old", old), ("new", new)):
        assert frame.join(objects, on="id")[age].tolist() == frame["cluster"].astype(str).tolist()
