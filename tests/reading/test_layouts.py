"""A layout is complete and final, can be saved and edited, and serves for tomorrow's file."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import cvicore
from cvicore import InputError, Layout, LayoutNeeded
from cvicore.cli import main
from tests.reading.helpers import confirmed, load, upload
from tests.reading.tables import ARI, CLASSES, MINE, POOR, TEXTS, WORDS, csv
from tests.reading.test_conventions import ASKED, PLAIN

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STORED = Path(__file__).with_name("stored")
MISLEADING = [
    "truth",
    "label",
    "id",
    "index",
    "n",
    "count",
    "method",
    "seed",
    "k",
    "dataset",
    "donor",
    "batch",
    "x",
    "y",
    "umap_1",
    "umap_2",
    "age",
    "score",
    "km_1",
    "km_2",
    "km_3",
    "p_0",
    "p_1",
    "duplicate_of",
    "id1",
    "id2",
    "cluster",
    "name",
    "0",
    "1",
    "2",
]


def random_column(rng, n, others):
    """Of the kinds that the conventions would take for something else."""
    share = rng.integers(1, 10, n) / 10
    kinds = [
        rng.integers(2, size=n),
        rng.integers(4, size=n),
        np.arange(n),
        np.arange(n) % 3,
        np.zeros(n, int),
        1990 + 7 * rng.integers(5, size=n),
        share,
        rng.choice(["a b c d", "e f g h", "owl"], n),
        np.char.add("t", rng.permutation(n).astype(str)),
    ]
    if others and others[-1].dtype.kind in "if" and others[-1].max() <= 1:
        kinds += [np.round(1 - others[-1], 1)] * 6  # With its neighbour, it sums to 1.
    return kinds[rng.integers(len(kinds))]


@pytest.mark.parametrize("seed", range(200))
def test_naming_every_role_gives_exactly_those_roles(seed):
    rng = np.random.default_rng(seed)
    n, columns = int(rng.choice([4, 12, 60])), {}
    for name in sorted(rng.choice(MISLEADING, rng.integers(3, 9), replace=False).tolist()):
        columns[name] = random_column(rng, n, list(columns.values()))
    truth, *others = rng.permutation(list(columns)).tolist()
    candidates = others[: rng.integers(1, len(others) + 1)]
    unused = dict.fromkeys(others[len(candidates) :], "unused")
    frame = pd.DataFrame(columns)
    data = frame if seed % 2 else upload(frame.to_csv(index=False))
    if seed % 4 < 2:
        said = {"truth": truth, "candidates": candidates, "roles": unused}
    else:
        said = {"roles": {truth: "truth", **dict.fromkeys(candidates, "candidate"), **unused}}
    report = cvicore.compare(data, header=True, **said)
    (table,) = report.layout.tables
    roles = {truth: "truth", **dict.fromkeys(candidates, "candidate"), **unused}
    assert {name: (column.role, column.kind) for name, column in table.columns.items()} == {
        name: (role, "labels") for name, role in roles.items()
    }
    expected = {
        name: adjusted_rand_score(*(frame[each].astype(str) for each in (truth, name))) for name in candidates
    }
    assert report.scores["adjusted_rand"].to_dict() == approx(expected)


def test_two_runs_that_sum_to_one_stay_two_if_they_are_named():
    table = pd.DataFrame({"truth": CLASSES, "km_1": MINE // 2, "km_2": 1 - MINE // 2})
    assert list(cvicore.compare(table, candidates=["km_1", "km_2"], strict=True).candidates) == [
        "km_1",
        "km_2",
    ]


def test_one_files_id_can_be_named():
    files = [csv("truth", a=TEXTS, b=TEXTS[::-1], truth=WORDS), csv("km", a=TEXTS[::-1], cluster=MINE)]
    report = cvicore.compare(files, roles={"truth: b": "id", "km: a": "id"}, strict=True)
    assert report.scores["adjusted_rand"].item() == approx(ARI["kmeans"])


@pytest.mark.parametrize("case", [*PLAIN, *ASKED])
def test_a_saved_layout_gives_the_same_result(case, tmp_path):
    files = PLAIN[case][0] if case in PLAIN else ASKED[case]
    first = cvicore.compare(files, layout="proposed")
    first.layout.save(tmp_path / "layout.toml")
    assert Layout.load(tmp_path / "layout.toml") == first.layout
    again = cvicore.compare(files, layout=tmp_path / "layout.toml", strict=True)
    assert (again.layout, again.words.reading) == (first.layout, first.words.reading)
    assert again.scores.equals(first.scores)


def test_the_file_is_short_and_plain():
    layout = cvicore.compare(
        csv(cell=TEXTS, club=WORDS, town=WORDS, km=MINE), truth="club", candidates="km"
    ).layout
    assert layout.to_toml().split() == (
        [
            "layout_version",
            "=",
            "1",
            "[[table]]",
            "files",
            "=",
            '["data"]',
            "header",
            "=",
            "true",
            "separator",
            "=",
            '","',
            "rows",
            "=",
            '"objects"',
            "[table.columns]",
            "cell",
            "=",
            '"id"',
            "club",
            "=",
            '"truth"',
            "town",
            "=",
            '"unused"',
            "km",
            "=",
            '"candidate"',
        ]
    )


def test_data_sets_with_the_same_columns_share_one_entry():
    study = cvicore.study("examples/benchmark")
    assert study.layout.to_toml().count("[[table]]") == 1
    assert cvicore.study("examples/benchmark", layout=Layout.from_toml(study.layout.to_toml())) == study


def test_a_layout_of_version_1_opens_whole():
    """The fixture was written by 2.0.0, and is never written again."""
    layout = Layout.load(STORED / "layout-1.toml")
    assert layout.to_toml() == (STORED / "layout-1.toml").read_text("utf-8")
    shares = {f"p_{at}": 0.1 + 0.7 * (at == POOR) for at in range(3)}
    files = [
        upload(
            pd.DataFrame({"cell": TEXTS, "club": WORDS, "who": CLASSES % 2, "note": "a"}).to_csv(
                sep=";", index=False
            )
        ),
        csv("runs", key=TEXTS, db_1_0=MINE + 1, db_1_1=MINE + 1, **shares),
    ]
    study = cvicore.study(files, layout=layout, strict=True)
    assert study.settings.set_index("method")["adjusted_rand"].to_dict() == approx(
        {"db": ARI["kmeans"], "fuzzy": ARI["ward"]}
    )
    assert (study.groups.column, study.settings["runs"].tolist()) == ("who", [2, 1])


def test_tomorrows_files_keep_their_own_names():
    def files(*names):
        return [
            csv(name, who=TEXTS, what=labels)
            for name, labels in zip(names, (WORDS, MINE, POOR), strict=False)
        ]

    layout = cvicore.compare(files("known", "monday")).layout
    report = cvicore.compare(files("known_2", "tuesday", "extra"), layout=layout, strict=True)
    assert report.scores["adjusted_rand"].to_dict() == approx(
        {"tuesday": ARI["kmeans"], "extra": ARI["ward"]}
    )
    assert cvicore.compare(files("known", "monday")[::-1], layout=layout).words.reading.startswith(
        "Read as: truth “known”"
    )


LAYOUT = cvicore.compare(csv(club=WORDS, a=MINE, b=POOR, town=WORDS), truth="club", candidates="a").layout


@pytest.mark.parametrize(
    ("columns", "named"),
    [
        ({"team": WORDS, "a": MINE}, "no column “club”"),
        ({"club": WORDS, "a": MINE, "c": POOR}, "the column “c”"),
    ],
)
def test_a_layout_that_does_not_fit_names_the_column(columns, named):
    with pytest.raises(InputError, match=f"does not fit.*{named}") as refusal:
        cvicore.compare(csv(**columns), layout=LAYOUT)
    assert not isinstance(refusal.value, LayoutNeeded)


def test_an_unused_column_may_be_absent_and_options_override_a_layout():
    assert load(csv(club=WORDS, a=MINE), layout=LAYOUT).candidates == ("a",)
    file = csv(club=WORDS, a=MINE, b=POOR, town=WORDS)
    assert load(file, layout=LAYOUT, candidates="b").candidates == ("b",)
    assert load(file, layout=LAYOUT, roles={"b": "candidate"}).candidates == ("a", "b")
    assert load(file, layout=LAYOUT, truth="town", candidates="a").truth == "town"


def test_a_layout_still_checks_tomorrows_data():
    (doubt,) = load(csv(club=["?", *WORDS[1:]], a=MINE), layout=LAYOUT).doubts
    assert doubt.code == "placeholder"
    settled = cvicore.compare(csv(truth=["?", *WORDS[1:]], a=MINE), missing=["NA"], strict=True).layout
    assert not load(csv(truth=["?", *WORDS[1:]], a=MINE), layout=Layout.from_toml(settled.to_toml())).doubts


def test_a_person_can_write_a_short_one():
    text = """layout_version = 1
    noise = "0"
    [[table]]
    [table.columns]
    club = "truth"
    "run_*" = "candidate"
    "*" = "unused"
    """
    data = load(csv(club=WORDS, run_a=MINE, age=POOR, run_b=POOR), layout=Layout.from_toml(text))
    assert (data.truth, data.candidates, data.set_aside, data.noise_in("run_a")) == (
        "club",
        ("run_a", "run_b"),
        ("age",),
        "0",
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('club = "truth"', 'club = "thruth"', "the column “club”.*thruth"),
        ('a = "candidate"', 'a = { role = "candidate", knd = "sets" }', "the column “a”.*knd"),
        ("layout_version = 1", "layout_version = 2", "newer cvicore"),
        ("layout_version = 1", "", "no layout"),
        ("[[table]]", "[[table]", "TOML.*line 3"),
        ('b = "unused"', 'b = "x"', "second coordinate"),
        ('a = "candidate"', 'a = { role = "candidate", kind = "pointers" }', "need ids"),
        ('a = "candidate"', 'a = { role = "candidate", kind = "memberships" }', "more than 0 and 1"),
        ('club = "truth"', 'club = { role = "truth", kind = "shares" }', "“club”.*are numbers"),
    ],
)
def test_a_mistake_in_the_file_is_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        load(csv(club=WORDS, a=MINE, b=POOR), layout=Layout.from_toml(LAYOUT.to_toml().replace(old, new)))


def test_any_name_survives_the_file():
    names = ['a "b"', "c.d", "e\\f", "ünï = [x]", "#g", "h\x7f"]
    layout = cvicore.compare({"truth": WORDS, **dict.fromkeys(names, MINE)}).layout
    assert list(Layout.from_toml(layout.to_toml()).tables[0].columns) == ["truth", *names]


def test_the_error_can_cross_to_another_process():
    with pytest.raises(LayoutNeeded) as needed:
        cvicore.compare(csv(a=MINE, b=POOR, c=WORDS))
    copy = pickle.loads(pickle.dumps(needed.value))
    assert (str(copy), copy.proposal) == (str(needed.value), needed.value.proposal)


@pytest.mark.parametrize("option", [{"truth": "second"}, {"roles": {"second": "truth"}}])
def test_another_truth_overrides_a_layouts_and_makes_no_candidate_of_it(option):
    table = csv(first=WORDS, second=MINE, kmeans=POOR)
    layout = cvicore.compare(table, truth="first", candidates="kmeans").layout
    data = load(table, layout=layout, **option)
    assert (data.truth, data.candidates) == ("second", ("kmeans",))


def test_a_layouts_pattern_serves_for_tomorrows_seeds():
    def sweep(seeds):
        return csv(
            truth=WORDS, **{f"km_{k}_{seed}": (MINE + seed) % k for k in (3, 4) for seed in range(seeds)}
        )

    text = cvicore.study(sweep(2), pattern="{method}_{setting}_{run}").layout.to_toml()
    layout = Layout.from_toml(text.replace('km_3_0 = "candidate"', '"km_*" = "candidate"'))
    assert cvicore.study(sweep(3), layout=layout).settings["runs"].tolist() == [3, 3]


def test_a_column_named_like_a_count_takes_one_confirmation():
    table = csv(truth=WORDS, kmeans=MINE, n=1 + POOR)
    assert list(confirmed(cvicore.compare, table).candidates) == ["kmeans"]


def run(line, code=0):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == code, result.output
    return result.stdout


@pytest.mark.parametrize(
    "line",
    ["--save-layout data.csv", "--save-layout r.json -o r.json", "--layout l.toml -o l.toml --format json"],
)
def test_a_layout_replaces_no_other_file_of_the_command(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_bytes(csv(club=WORDS, a=MINE).data)
    LAYOUT.save("l.toml")
    run(f"compare data.csv --truth club {line}", 2)
    assert Layout.load("l.toml") == LAYOUT and Path("data.csv").read_bytes() == csv(club=WORDS, a=MINE).data


@pytest.mark.parametrize("change", ["none", "a sheet with no layout", "renamed", "saved again"])
def test_the_data_of_a_sheet_are_described_once(change, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = pd.DataFrame({"code": TEXTS, "town": WORDS, "floor": CLASSES, "m1": MINE + 1, "m2": POOR + 1})
    data.to_csv("data.csv", index=False)
    run("sample data.csv -t 40", 2)
    said = "--candidates m1,m2" + (
        "" if change in ("a sheet with no layout", "saved again") else " --noise-for m2=1"
    )
    sheet = pd.read_csv(io.StringIO(run(f"sample data.csv -t 40 --seed 1 --points {said}")))
    sheet[sheet.columns[1]] = data.set_index("code")["town"][sheet["item"]].to_numpy()
    sheet.to_csv("sheet.csv", index=False)
    expected = json.loads(run(f"estimate data.csv -a sheet.csv --format json {said}"))["candidates"]
    if change == "a sheet with no layout":
        sheet.drop(columns="layout").to_csv("sheet.csv", index=False)
    elif change == "renamed":
        data.rename(columns={"town": "city"}).to_csv("data.csv", index=False)
    elif change == "saved again":
        data.to_csv("data.csv", index=False, sep=";")
    assert json.loads(run("estimate data.csv -a sheet.csv --format json --strict"))["candidates"] == expected
    assert len(run("sample data.csv --extend sheet.csv -t 50 --strict").splitlines()) == 51
