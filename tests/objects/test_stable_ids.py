"""Stable ids and events over many versions, and the files that carry them."""

from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

from cvicore import InputError, LayoutNeeded, diff
from tests.objects.test_changes import OLD, saved, with_every_event
from tests.objects.test_objects import run
from tests.reading.helpers import confirmed
from tests.seeds import seeds

NOISE = -1


def clusters(**members):
    """clusters(a=range(5)) puts the objects o0 to o4 into the cluster a."""
    return pd.Series({f"o{number}": name for name, numbers in members.items() for number in numbers})


def ids_of(change):
    return change.objects.dropna(subset="stable").groupby("new")["stable"].first().to_dict()


def events(change):
    return {event: change.counts[event] for event in ("gone", "new", "kept") if change.counts[event]}


def next_version(labels, rng, objects):
    """Two random edits, a little noise, and labels that say nothing of the last version's."""
    labels = labels.copy()
    for edit in rng.choice(["split", "merge", "delete", "delete highest", "add", "grow", "shrink"], 2):
        names = np.unique(labels[labels != NOISE])
        one, other = rng.choice(names, 2, replace=False)
        some = rng.random(len(labels)) < rng.uniform(0.1, 0.7)
        if edit == "split":
            labels[(labels == one) & some] = names.max() + 1
        elif edit == "shrink":
            labels = labels[~((labels == one) & some)]
        elif edit in ("add", "grow") or len(names) < 5:
            added = [f"o{next(objects)}" for _ in range(rng.integers(10, 120))]
            labels = pd.concat([labels, pd.Series(one if edit == "grow" else names.max() + 1, added)])
        elif edit == "merge":
            labels[labels == one] = other
        else:  # The cluster of the last object is mostly the youngest, and so has the highest id.
            labels = labels[labels != (one if edit == "delete" else labels[labels != NOISE].iloc[-1])]
    strays = rng.random(len(labels)) < 0.02
    labels[strays] = rng.choice([NOISE, *labels.unique()], strays.sum())
    names = np.unique(labels[labels != NOISE])
    return labels.map({NOISE: NOISE} | dict(zip(names, rng.permutation(len(names)), strict=True)))


@pytest.mark.parametrize("seed", seeds(12, quick=3))
def test_ten_versions_through_files(seed, tmp_path):
    rng, objects = np.random.default_rng(seed), count()
    labels = pd.Series(np.repeat(range(8), 40), [f"o{next(objects)}" for _ in range(320)])
    (old,) = saved(tmp_path, first=labels if seed % 3 else labels.map("c{}".format))
    before = pd.read_csv(old, dtype=str, index_col="id")["cluster"]
    ever_used, earlier_labels = set(before), labels
    for step in range(10):
        labels = next_version(labels, rng, objects)
        (new,) = saved(tmp_path, **{f"version{step}": labels})
        stable = tmp_path / f"stable{step}.{'parquet' if seed == 1 else 'csv'}"
        assert run("diff", old, new, "--objects", stable, "--strict").exit_code == 0
        change = diff(old, new, strict=True)
        assert change.counts == diff(earlier_labels, labels).counts
        assert change.scores == pytest.approx(diff(earlier_labels, labels).scores)

        table = pd.read_parquet(stable) if seed == 1 else pd.read_csv(stable, dtype=str)
        after = table.set_index("id")["stable"][labels.index]
        assert (after.isna() == (labels == NOISE)).all()
        assert (
            after.nunique()
            == len(set(labels) - {NOISE})
            == len(set(zip(after.dropna(), labels[labels != NOISE], strict=True)))
        )
        old_ids, new_ids = set(before.dropna()), set(after.dropna())
        assert not (new_ids - old_ids) & ever_used

        grid = pd.crosstab(before, after)
        for id in old_ids & new_ids:
            assert 5 * grid.loc[id, id] > min((before == id).sum(), (after == id).sum())
            assert 5 * grid.loc[id, id] > (before == id)[before.index.isin(after.index)].sum()
        for row, column in zip(*linear_sum_assignment(grid, maximize=True), strict=True):
            id, overlap = grid.index[row], grid.iloc[row, column]
            if 2 * overlap > max(grid.iloc[row].sum(), grid.iloc[:, column].sum()) and overlap > 10:
                assert grid.columns[column] == id

        links = change.clusters.assign(id=change.clusters["new"].map(ids_of(change)))
        of = {event: links[links["event"] == event] for event in ("gone", "new", "kept")}
        assert (of["kept"]["old"] == of["kept"]["id"]).all()
        assert not set(of["gone"]["old"]) & new_ids and not set(of["new"]["id"]) & old_ids
        assert set(links["old"].dropna()) == old_ids and new_ids == set(links["id"].dropna())
        assert {event: len(rows) for event, rows in of.items() if len(rows)} == events(change)
        assert of["kept"]["new_size"].tolist() == after.value_counts()[of["kept"]["id"]].tolist()

        if seed % 4 == 2:
            pd.read_csv(stable).sample(frac=1, random_state=0).to_csv(stable)
        old, before, earlier_labels = stable, after, labels
        ever_used |= new_ids


@pytest.mark.parametrize(("names", "expected"), [(["1", "2", "9"], "10"), (["1", "2", "word"], "new-1")])
def test_the_highest_id_does_not_come_back(names, expected):
    change = diff(OLD[:600].map(dict(zip("abc", names, strict=True))), OLD[:400])
    for _ in range(3):
        change = diff(change.objects, OLD[:400])
    assert ids_of(diff(change.objects, OLD[OLD.isin(["a", "b", "d"])])) == {"a": "1", "b": "2", "d": expected}


@pytest.mark.parametrize(
    ("new", "ids", "expected"),
    [
        ({"x": [*range(100), *range(300, 420)]}, {"x": "a"}, {"kept": 2}),
        ({"x": range(45)}, {"x": "a"}, {"kept": 2}),
        ({"x": [*range(45), *range(300, 355)]}, {"x": "a"}, {"kept": 2}),
        ({"x": [0, *range(300, 399)]}, {"x": "new-1"}, {"gone": 1, "new": 1, "kept": 1}),
        ({"x": range(90), "z": range(90, 100)}, {"x": "a", "z": "new-1"}, {"new": 1, "kept": 2}),
        ({"y": [*range(100, 200), 0, 1, 2]}, {}, {"gone": 1, "kept": 1}),
        ({"y": range(1, 200), "z": [0, *range(300, 399)]}, {"z": "new-1"}, {"new": 1}),
        ({"y": range(1, 200), "z": [0]}, {"z": "new-1"}, {"new": 1}),
        ({"y": range(20, 200), "z": range(20)}, {"z": "new-1"}, {"new": 1}),
        ({"y": range(21, 200), "z": range(21)}, {"z": "a"}, {}),
        ({"x": [0], "-1": range(1, 100)}, {"x": "new-1"}, {"gone": 1, "new": 1, "kept": 1}),
        ({"x": range(45), "-1": range(45, 100)}, {"x": "a"}, {"kept": 2}),
        ({"x": [0]}, {"x": "a"}, {"kept": 2}),
    ],
    ids=[
        "grows",
        "shrinks",
        "turns over",
        "one stray",
        "a tenth leaves",
        "deleted",
        "merged but for one",
        "merged, and one is left alone",
        "merged but for a fifth",
        "merged and split",
        "noise but for one",
        "half noise",
        "shrinks to one",
    ],
)
def test_events_and_ids_tell_one_story(new, ids, expected):
    change = diff(clusters(a=range(100), b=range(100, 200)), clusters(**{"y": range(100, 200)} | new))
    assert (ids_of(change), events(change)) == (ids | {"y": "b"}, expected)
    assert set(change.clusters["new"].dropna()) == set(ids_of(change))


@pytest.mark.parametrize(("left", "id"), [(1, "new-1"), (2, "new-1"), (3, "a"), (5, "a")])
def test_a_small_cluster_hands_its_id_to_a_large_one_only_by_growing(left, id):
    old = clusters(a=range(5), b=range(100, 200))
    change = diff(old, clusters(x=[*range(left), *range(300, 399)], y=range(100, 200)))
    assert (ids_of(change)["x"], change.counts["gone"]) == (id, id != "a")


@pytest.mark.parametrize(("left", "warns"), [(1, True), (20, True), (21, False)])
def test_a_kept_cluster_that_is_nearly_deleted_is_pointed_out(left, warns):
    change = diff(OLD[:400][::2], OLD[: 200 + 2 * left : 2])
    assert ("remnants" in [finding.code for finding in change.words.findings]) == warns


def test_the_table_shows_growth_and_shrinkage():
    change = diff(
        clusters(a=range(100), b=range(100, 200)),
        clusters(x=[*range(100), *range(300, 420)], y=range(100, 145)),
    )
    assert change.clusters.to_numpy().tolist() == [
        ["a", "x", 100, "kept", 100, 220],
        ["b", "y", 45, "kept", 100, 45],
    ]
    assert "100 → 220" in str(change) and "100 → 45" in str(change)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (["--noise-for", "new=0"], ["--noise-for", "new=0"]),
        (["--noise-for", "new=0"], ["--noise", "0"]),
        (["--noise-for", "new=0", "--noise-for", "old=7"], ["--noise-for", "new=0"]),
    ],
)
@pytest.mark.parametrize("cluster", [0, -1])
def test_noise_has_no_stable_id_and_stays_noise(first, later, cluster, tmp_path):
    noise = 7 if "old=7" in first else -1
    if cluster == noise:
        cluster = 3
    old, new = saved(
        tmp_path,
        old=OLD[:600].map({"a": cluster, "b": 1, "c": noise}),
        new=OLD[:600].map({"a": 5, "b": 6, "c": 0}),
    )
    for step, options in enumerate((first, later, later)):
        stable = tmp_path / f"stable{step}.csv"
        done = run(
            "diff", old, new, *options, "--objects", stable, "--require", "moved<=0", "--require", "ARI>=1"
        )
        assert done.exit_code == 0, done.output
        ids = pd.read_csv(stable, dtype=str, keep_default_na=False)["stable"]
        assert ids.tolist() == [str(cluster)] * 200 + ["1"] * 200 + [""] * 200
        old = stable


RESAVED = {
    "with row numbers": lambda table, path: table.to_csv(path),
    "sorted, with row numbers": lambda table, path: (
        table.sort_values("new").reset_index(drop=True).to_csv(path)
    ),
    "twice with row numbers": lambda table, path: table.reset_index(names="Unnamed: 0").to_csv(path),
    "by R": lambda table, path: table.to_csv(path, na_rep="NA", sep=";"),
    "ids last": lambda table, path: table[table.columns[::-1]].to_csv(path, index=False),
    "with more columns": lambda table, path: table.assign(spend=table.index / 7).to_csv(path, index=False),
    "ids renamed": lambda table, path: table.rename(columns={"id": "record"}).to_csv(path, index=False),
    "as Parquet": lambda table, path: table.to_parquet(path),
    "id, new, stable": lambda table, path: table[["id", "new", "stable"]].to_csv(path, index=False),
    "id, stable, status": lambda table, path: table[["id", "stable", "status"]].to_csv(path, index=False),
    "id, stable, next": lambda table, path: table[["id", "stable", "next_stable"]].to_csv(path, index=False),
}


@pytest.mark.parametrize("resave", RESAVED)
@pytest.mark.parametrize("numbered", [False, True])
def test_a_file_of_stable_ids_as_people_save_it(resave, numbered, tmp_path):
    first, second = OLD, with_every_event()
    if numbered:
        numbers = {
            id: number for number, id in enumerate(sorted({*first.index, *second.index}, reverse=True))
        }
        first, second = first.map(ord).rename(numbers), second.rename(numbers)
    files = saved(tmp_path, first=first, second=second, third=second.sample(frac=1, random_state=1) + 20)
    stable = tmp_path / "stable.csv"
    run("diff", *files[:2], "--objects", stable)
    expected = diff(stable, files[2])
    RESAVED[resave](pd.read_csv(stable), stable)
    for given in ((stable, files[2]), (files[2], stable)):
        for id in ("id", None):
            change = diff(*given, id=id, strict=True)
            assert change.verdict == "Of 1,450 shared objects, none moved. Every cluster is kept."
            assert change.counts == expected.counts and ids_of(change) == ids_of(expected)


def test_a_file_that_version_1_wrote_carries_on():
    path = Path(__file__).with_name("stable-ids-1.csv")
    change = diff(path, clusters(x=range(4), y=range(4, 8), z=range(20, 24), **{"-1": [12]}), strict=True)
    assert ids_of(change) == {"x": "3", "y": "5", "z": "10"}
    assert (change.counts["moved"], change.counts["removed"], change.counts["gone"]) == (0, 0, 0)
    assert any("next_stable" in note for note in change.notes)


def test_with_no_status_a_blank_may_be_a_record_alone():
    version = {f"r{at}": f"e{at // 2}" if at < 40 else None for at in range(60)}
    objects = diff(version, version).objects
    assert diff(objects, version, strict=True).counts["added"] == 0
    with pytest.raises(InputError, match="20 objects with no label may have been removed"):
        diff(objects[["new", "stable"]], version, strict=True)


@pytest.mark.parametrize(
    "others", [{"new": [True, False] * 800}, {"status": "open"}, {"new": OLD.index.str[-1]}]
)
def test_a_users_own_column_called_stable_is_not_ours(others):
    table = pd.DataFrame({"entity": OLD, "stable": [0, 1] * 800, **others})
    assert ids_of(diff(table, table, column="entity")) == {name: name for name in "abcdefgh"}


def test_a_rejected_version_does_not_become_the_baseline(tmp_path):
    old, new = saved(tmp_path, old=OLD, new=with_every_event())
    stable = tmp_path / "stable.csv"
    stable.write_text("yesterday")
    rejected = run("diff", old, new, "--objects", stable, "--require", "gone<=0", "-o", tmp_path / "why.html")
    assert (rejected.exit_code, stable.read_text(), "is not written" in rejected.stderr) == (
        1,
        "yesterday",
        True,
    )
    assert (tmp_path / "why.html").exists()
    assert run("diff", old, new, "--objects", stable, "-o", tmp_path / "absent" / "why.html").exit_code == 2
    assert stable.read_text() == "yesterday"


def clustered_again(labels, again, column="cluster", kept=None):
    """The last run's objects, and the user's table with them joined back and its clusters replaced."""
    table = pd.DataFrame({"id": [f"o{at}" for at in range(len(labels))], "cluster": labels})
    objects = diff(table, table).objects
    joined = table.join(objects[kept] if kept else objects, on="id")
    return objects, joined.drop(columns="cluster").assign(**{column: again})


THREE = [0] * 10 + [1] * 10 + [2] * 10
WITH_NOISE = [0] * 10 + [1] * 10 + [-1] * 10


@pytest.mark.parametrize("kept", [None, ["stable", "next_stable"], ["stable", "status"], ["new", "stable"]])
@pytest.mark.parametrize(
    ("labels", "again", "moved"),
    [
        (THREE, [0] * 5 + [1] * 15 + [2] * 5 + [3] * 5, 10),
        (WITH_NOISE, [0] * 10 + [1] * 10 + [7] * 10, 10),
        (THREE, WITH_NOISE, 10),
        (THREE, ["all"] * 30, 20),
    ],
)
def test_stable_ids_that_are_left_over_do_not_hide_a_new_clustering(labels, again, moved, kept):
    objects, today = clustered_again(labels, again, "segment", kept)
    first = pd.DataFrame({"id": today["id"], "segment": labels})
    for old in (objects, first):
        with pytest.raises(LayoutNeeded):
            diff(old, today)
        change = confirmed(diff, old, today)
        assert change.counts == diff(old, today[["id", "segment"]], column="segment").counts
        assert change.counts["moved"] == diff(old, today, column="segment").counts["moved"] == moved
        assert diff(old, today, layout=change.layout).counts["moved"] == moved
    assert diff(objects, today, roles={"segment": "new"}).counts["moved"] == moved
    assert diff(objects, today, column="stable").counts["moved"] == 0
    for column in ("misspelt", ["stable", "misspelt"]):
        with pytest.raises(InputError):
            diff(objects, today, column=column)

    # A day later it is the old version.
    as_old = diff(today, today[["id", "segment"]], column="segment")
    assert as_old.counts["moved"] == 0
    assert "stable-ids-unused" in [note.code for note in as_old.words.notes]


@pytest.mark.parametrize("column", ["cluster", "new"])
def test_left_over_stable_ids_pass_no_gate(column, tmp_path):
    objects, today = clustered_again(THREE, [0] * 5 + [1] * 15 + [2] * 10, column)
    line = ["diff", *saved(tmp_path, stable=objects, today=today.set_index("id")), "--require", "moved<=5%"]
    assert [run(*line, *more).exit_code for more in ([], ["--column", column])] == [2, 1]


@pytest.mark.parametrize("kept", [["old", "new", "stable", "status", "next_stable"], ["stable", "status"]])
def test_the_users_table_with_its_stable_ids_is_an_old_version(kept):
    labels = OLD[:600].map({"a": 5, "b": 6, "c": -1})
    table = labels.to_frame("cluster").join(diff(OLD[:600], labels).objects[kept]).rename_axis("id")
    new = labels.replace({5: 1, 6: 0}).to_frame("cluster")
    with_towns = table.assign(town=["Oslo", "Bergen"] * 300)
    with pytest.raises(LayoutNeeded):
        diff(with_towns, new)
    asked = confirmed(diff, with_towns, new)
    for change in (
        diff(table, new),
        diff(table, new, column="cluster"),
        asked,
        diff(with_towns, new, layout=asked.layout),
        diff(with_towns.drop(columns="cluster"), new, column="cluster"),
    ):
        assert (ids_of(change), change.counts["moved"], change.doubts) == ({"1": "a", "0": "b"}, 0, [])


@pytest.mark.parametrize(
    "ids",
    [[str(2**60 + step) for step in (1, 2, 5000)], ["007", "7", "009"], ["1.1", "1.10", "2.50"]],
    ids=["64 bits", "zeros", "decimals"],
)
@pytest.mark.parametrize("form", ["csv", "parquet", "frame", "spreadsheet"])
def test_stable_ids_survive_being_read_as_numbers(ids, form, tmp_path):
    new = pd.Series([*THREE[:-1], -1], OLD.index[:30])
    files = saved(tmp_path, a=pd.Series(np.repeat(ids, 10), new.index), b=new)
    stable = tmp_path / "stable.csv"
    run("diff", *files, "--objects", stable)
    table = pd.read_csv(stable)
    table.to_csv(stable, float_format="%.6G" if form == "spreadsheet" else None)
    table.to_parquet(tmp_path / "stable.parquet")
    old = {"parquet": tmp_path / "stable.parquet", "frame": table}.get(form, stable)
    change = diff(old, files[1], strict=True)
    assert (ids_of(change), change.counts["moved"]) == (dict(zip("012", ids, strict=True)), 0)


def test_rounded_ids_are_doubted_and_an_edited_id_stands():
    old = OLD[:400].map({"a": 2**60, "b": 2**61})
    objects = diff(old, old).objects
    rounded = objects.drop(columns="stable_text").astype({"stable": float})
    with pytest.warns(UserWarning, match="rounded"):
        assert [doubt.code for doubt in diff(rounded, old).words.doubts] == ["rounded-ids"]
    edited = objects.replace({"stable": {str(2**60): "5"}})
    assert ids_of(diff(edited, OLD[:400], strict=True)) == {"a": "5", "b": str(2**61)}
    assert "stable_text" not in diff(OLD, OLD).objects and "stable_text" not in diff(THREE, THREE).objects


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_provisional_ids_are_no_clean_baseline(tmp_path):
    old, unclear = saved(tmp_path, old=OLD, unclear=pd.DataFrame({"foo": OLD, "bar": OLD.index.str[-1]}))
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    assert run("diff", old, unclear, "--yes", "--objects", first).exit_code == 0
    assert run("diff", first, old, "--objects", second).exit_code == 0
    for stable in (first, second, diff(old, unclear, layout="proposed").objects):
        assert [doubt.code for doubt in diff(stable, old).words.doubts] == ["provisional-ids"]
    assert run("diff", second, old, "--require", "moved<=0").exit_code == 2
    pd.read_csv(second).drop(columns="qualifiers").to_csv(second)
    assert run("diff", second, old, "--require", "moved<=0").exit_code == 0


def test_a_cut_down_file_says_that_ids_may_come_back_and_can_be_told_the_next():
    cut = diff(OLD[:600].map({"a": 1, "b": 2, "c": 3}), OLD[:400]).objects[["new", "stable"]]
    new = OLD[OLD.isin(["a", "b", "d"])]
    assert "no-next-id" in [note.code for note in diff(cut, new).words.notes]
    assert ids_of(diff(cut.assign(next_stable=4), new))["d"] == "4"
