"""Overlapping and soft clusterings through the one pipeline."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from playwright.sync_api import expect
from pytest import approx
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, LayoutNeeded, Report, Study, compare, diff, score, study
from cvicore.reading.formats.files import Upload
from cvicore.resources import EXAMPLES
from cvicore.ui.teaching.membership_bias import random_cover_curves, sharpened_curves
from harness.dashboard import press_thumb, wait_until_idle
from tests.memberships.test_membership_indices import slow_bcubed, slow_omega
from tests.objects.test_objects import run
from tests.reading.helpers import confirmed
from tests.report.helpers import finding, mentions, naming
from tests.visiting import answer, choose, confirm, go_to, upload

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
N, RNG = 240, np.random.default_rng(0)
TRUTH = np.eye(5, dtype=int)[RNG.integers(5, size=N)] | (RNG.random((N, 5)) < 0.06)
TRUTH[:6] = 0
GOOD, POOR = (TRUTH ^ (RNG.random((N, 5)) < noise) for noise in (0.03, 0.15))
GOOD[:6] = np.eye(5, dtype=int)[0]  # Or no file would list them.
IDS, OMEGA = [f"n{at}" for at in range(N)], slow_omega(TRUTH, GOOD)
CLASSES = np.arange(900) % 3
LOG_ODDS = 1.5 * (1.5 * np.eye(3)[CLASSES] + RNG.normal(size=(900, 3)))
HONEST, FLAT, SHARP = (softmax(LOG_ODDS * factor, axis=1) for factor in (1, 0.4, 3))


def lists(matrix):
    return [np.flatnonzero(row).tolist() for row in matrix]


def cells(matrix, form="{}", between=";"):
    return [form.format(between.join(map(str, row))) for row in lists(matrix)]


def file(name, content, **options):
    return Upload(
        name, (content if isinstance(content, str) else content.to_csv(index=False, **options)).encode()
    )


def parquet(name, table):
    table.to_parquet(buffer := io.BytesIO())
    return Upload(name, buffer.getvalue())


SAVED = {
    "cluster lines": lambda name, matrix: file(
        name, "\n".join("\t".join(np.array(IDS)[c > 0]) for c in matrix.T)
    ),
    "repeated ids": lambda name, matrix: file(
        name, pd.DataFrame({"node": np.array(IDS)[matrix.nonzero()[0]], "community": matrix.nonzero()[1]})
    ),
    "semicolons": lambda name, matrix: file(name, pd.DataFrame({"id": IDS, "cluster": cells(matrix)})),
    "spaces": lambda name, matrix: file(
        name, pd.DataFrame({"id": IDS, "cluster": cells(matrix, between=" ")}), sep="\t"
    ),
    "commas": lambda name, matrix: file(
        name, pd.DataFrame({"id": IDS, "cluster": cells(matrix, between=",")})
    ),
    "brackets": lambda name, matrix: file(name, pd.DataFrame({"id": IDS, "x": lists(matrix)})),
    "words": lambda name, matrix: file(
        name, pd.DataFrame({"id": IDS, "tags": [[f"t {c}" for c in r] for r in lists(matrix)]})
    ),
    "parquet lists": lambda name, matrix: parquet(name, pd.DataFrame({"id": IDS, "cluster": lists(matrix)})),
    "matrix": lambda name, matrix: file(
        name, pd.DataFrame(matrix, pd.Index(IDS, name="id")).add_prefix("comm_").reset_index()
    ),
    "booleans": lambda name, matrix: file(name, pd.DataFrame(matrix > 0).add_prefix("topic").assign(id=IDS)),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_to_save_a_cover_gives_the_same(form):
    files = [SAVED[form]("truth.csv", TRUTH), SAVED[form]("found.csv", GOOD)]
    is_open = form in ("repeated ids", "matrix", "booleans")
    report = confirmed(compare, files, strict=True) if is_open else compare(files, strict=True)
    assert (report.n, report.decided_by, report.scores["omega"].to_dict()) == (
        N,
        "omega",
        {"found": approx(OMEGA)},
    )
    found, several = report.candidates["found"], [(matrix.sum(axis=1) > 1).sum() for matrix in (TRUTH, GOOD)]
    assert (found.clusters, found.unassigned, found.in_several) == (5, (~GOOD.any(axis=1)).sum(), several[1])
    assert (report.truth.clusters, report.truth.in_none, report.truth.in_several) == (5, 6, several[0])
    assert mentions(finding(report, "accounts"), 6, several[0])


def table():
    columns = {
        "id": IDS,
        "truth": cells(TRUTH),
        "cpm": cells(GOOD),
        "slpa": cells(POOR),
        "leiden": GOOD.argmax(axis=1),
    }
    return pd.DataFrame(columns)


def test_partitions_and_covers_compete(tmp_path):
    report = compare(table(), strict=True)
    expected = [OMEGA, slow_omega(TRUTH, POOR), slow_omega(TRUTH, np.eye(5, dtype=int)[GOOD.argmax(axis=1)])]
    assert report.scores["omega"].tolist() == approx(expected) and report.contenders == ["cpm"]
    assert report.candidates["cpm"].intervals["omega"].low < OMEGA and report.lead.low > 0
    assert report.rivals["one_cluster"].scores["bcubed_precision"] == approx(
        slow_bcubed(TRUTH, np.ones((N, 1)))
    )
    shuffled = [score(TRUTH, RNG.permutation(GOOD), "best_match_f1")["best_match_f1"] for _ in range(30)]
    assert report.chance.loc["cpm", ["omega", "best_match_f1"]].tolist() == approx(
        [0, np.mean(shuffled)], abs=0.01
    )
    assert str(report.bias["best_match_f1"]) == "NCdec"
    f1 = 2 * TRUTH.T @ GOOD / np.add.outer(TRUTH.sum(axis=0), GOOD.sum(axis=0))
    matches = {int(match.label): match.parts[0][1] for match in report.candidates["cpm"].mistakes.matches}
    assert matches == approx(dict(enumerate(f1.max(axis=1))))
    objects = report.objects()
    assert objects["cluster"].fillna("").tolist() == cells(GOOD)
    assert objects["misplaced"].tolist() == (GOOD > TRUTH).any(axis=1).tolist()
    opened = Report.from_json(report.to_json())
    assert opened.to_html() == report.to_html() and opened.to_csv() == report.to_csv()
    assert all(report.figure(name).data for name in report.figures) and "Omega" in report.to_latex()
    table().to_csv(path := tmp_path / "in.csv", index=False)
    assert [
        run("compare", path, "--require", test).exit_code for test in ("omega.low>0.5", "omega>0.99")
    ] == [0, 1]
    for option in (["--require", "ARI>0"], ["--index", "AMI"]):
        assert "does not apply where clusters overlap" in run("compare", path, *option).stderr
    assert run("sample", path, "-o", tmp_path / "sheet.csv").exit_code == 2


def test_sets_in_python_and_in_engines():
    as_sets = [[{*np.flatnonzero(column).tolist()} for column in matrix.T] for matrix in (TRUTH, GOOD)]
    by_id = [dict(zip(IDS, lists(matrix), strict=True)) for matrix in (TRUTH, GOOD)]
    for truth, found in (as_sets, by_id, (TRUTH, GOOD), (lists(TRUTH), as_sets[1])):
        said = {} if truth is as_sets[0] or truth is by_id[0] else {"overlapping": True}
        for judge in (compare, study):
            assert mentions(judge({"truth": truth, "found": found}, **said).verdict, "Omega", OMEGA)
    polars = pytest.importorskip("polars")
    in_order = table().sort_values("cpm", key=lambda column: column.str.len())
    for frame in (in_order, in_order.assign(truth=in_order["leiden"]).drop(columns="slpa")):
        assert compare(polars.from_arrow(pa.table(frame.to_dict("list"))).lazy()).scores.equals(
            compare(frame).scores
        )


def test_on_partitions_omega_decides_as_ari_does():
    labels = {"truth": CLASSES, "a": HONEST.argmax(axis=1), "b": np.where(np.arange(900) % 9, CLASSES, -1)}
    by_omega, by_ari = compare(labels, index="omega"), compare(labels)
    assert by_omega.scores["omega"].tolist() == approx(by_ari.scores["adjusted_rand"].tolist())
    assert vars(by_omega.lead) == approx(vars(by_ari.lead))
    for column in ("agreement", "misplaced"):
        assert by_omega.objects("a")[column].tolist() == approx(by_ari.objects("a")[column].tolist())


def test_studies_groups_and_no_truth():
    runs = {
        f"slpa_r{r}_seed{seed}": cells(TRUTH ^ (RNG.random((N, 5)) < r / 50))
        for r in (1, 5)
        for seed in range(3)
    }
    wide = table().drop(columns=["slpa", "cpm"]).assign(**runs, donor=np.arange(N) % 6)
    for result, winner in (
        (study(wide), "slpa 1"),
        (study(wide, by="donor"), "slpa"),
        (study(wide, no_truth=True, candidates="slpa*"), None),
    ):
        assert result.recommended == winner
        assert mentions(result.verdict, "Omega") and not mentions(result.verdict, "ARI")
        assert Study.from_json(result.to_json()).to_html() == result.to_html()
        assert all(result.figure(name).data for name in result.figures) and len(result.objects()) == N
    assert study(wide).groups.count == 6
    in_pairs = compare({"a": GOOD, "b": POOR}, no_truth=True, overlapping=True)
    assert mentions(in_pairs.verdict, "Omega", slow_omega(GOOD, POOR))
    rows = table().melt(["id", "truth"], ["cpm", "slpa"], "method", "cluster")
    rows = rows.assign(cluster=rows["cluster"].str.split(";")).explode("cluster")
    assert compare(rows, overlapping=True).scores.loc["cpm", "omega"] == approx(OMEGA)


def test_a_slip_or_one_label_is_asked_about():
    labels = pd.DataFrame({"id": IDS, "truth": np.arange(N) % 3, "cluster": [*map(str, np.arange(N) % 3)]})
    one_list = labels.assign(cluster=["0;1", *labels["cluster"][1:]])
    twice = pd.concat([labels, labels[:1].assign(cluster="1")])
    files = [file("truth.csv", labels[["id", "truth"]]), file("found.csv", twice[["id", "cluster"]])]
    for given in (one_list, twice, files):
        assert len(compare(given, layout="proposed").doubts) == 1
        assert compare(given, overlapping=True, strict=True).candidates.popitem()[1].in_several == 1
    assert compare(one_list, overlapping=False, strict=True).candidates["cluster"].clusters == 4
    paths = labels.assign(cluster=[f"{at % 3};{at % 2}" for at in range(N)])
    assert confirmed(compare, paths).candidates["cluster"].clusters == 6
    for refused in (
        lambda: compare(files, overlapping=False),
        lambda: diff(*files),
        lambda: diff(TRUTH, GOOD),
    ):
        with pytest.raises(InputError, match=r"two labels|more than one row|overlap"):
            refused()


def test_runs_with_two_clusters_and_flags_are_no_cover():
    truth = np.arange(N) % 2
    runs = {f"kmeans_{at}": (truth ^ (RNG.random(N) < 0.1)) ^ at % 2 for at in range(4)}
    flags = {name: RNG.random(N) < 0.1 for name in ("smoker", "treated", "is_doublet")}
    report = confirmed(compare, pd.DataFrame({"truth": truth, **runs, **flags}))
    assert (list(report.candidates), report.decided_by) == (list(runs), "adjusted_rand")


def blocks(decimals=6, **matrices):
    parts = [pd.DataFrame(shares.round(decimals)).add_prefix(f"{name}_") for name, shares in matrices.items()]
    return pd.concat([pd.DataFrame({"truth": CLASSES}), *parts], axis=1)


def test_a_mixture_and_its_flattened_copy_are_told_apart():
    matrices = {"flat": FLAT, "sharp": SHARP, "gmm": HONEST}
    for given in (
        {"truth": CLASSES, **matrices},
        blocks(**matrices),
        file("in.csv", blocks(**matrices), sep=";", decimal=","),
    ):
        report = compare(given, strict=True)
        assert report.scores["adjusted_rand"].tolist() == approx(
            [adjusted_rand_score(CLASSES, HONEST.argmax(1))] * 3
        )
        assert report.scores["pair_brier"].tolist() == approx(
            [score(CLASSES, s)["pair_brier"] for s in matrices.values()], 1e-4
        )
        brier = report.scores["pair_brier"]
        assert report.recommended == "gmm" and len(report.evaluation.rankings[0].copies) == 2
        assert mentions(report.verdict, brier["gmm"], brier.drop("gmm").min())
        assert [found.calibration.verdict for found in report.candidates.values()] == [
            "too timid",
            "too sure",
            "honest",
        ]
    shuffled = [score(RNG.permutation(CLASSES), FLAT, "pair_brier")["pair_brier"] for _ in range(20)]
    assert report.chance.loc["flat", ["soft_adjusted_rand", "pair_brier"]].tolist() == approx(
        [0, np.mean(shuffled)], abs=1e-3
    )
    assert (
        Report.from_json(report.to_json()).to_html() == report.to_html()
        and len(report.figure("calibration").data) == 4
    )
    assert list(compare(blocks(**matrices), candidates="gmm_*").candidates) == ["gmm"]
    assert compare(blocks(**matrices), index="soft_adjusted_rand").recommended == "sharp"
    assert json.loads(compare(blocks(**matrices), chance="same_count").to_json())["recommended"] == "gmm"
    both = study({"a": blocks(**matrices), "b": blocks(**matrices)[:450]})
    assert "pair_brier" in both.indices and Study.from_json(both.to_json()).to_html() == both.to_html()


def test_shares_as_people_save_them():
    expected = adjusted_rand_score(CLASSES, HONEST.argmax(axis=1))
    q = file("run.3.Q", pd.DataFrame(HONEST.round(6)), sep=" ", header=False)
    named = pd.DataFrame(HONEST, columns=["p_setosa", "p_spam", "p_virginica"]).assign(truth=CLASSES)
    with_ids = [
        file(f"{name}.csv", part.assign(id=range(900))[::step])
        for name, part, step in (("truth", named[["truth"]], 1), ("fit", named.iloc[:, :3], -1))
    ]
    in_numbers = [file("pops.txt", pd.DataFrame({"pop": CLASSES})), q]
    for given in (in_numbers, named, with_ids):
        report = (
            compare(given, strict=True) if given is in_numbers else confirmed(compare, given, strict=True)
        )
        (scores,) = report.scores.to_dict("records")
        assert (scores["adjusted_rand"], scores["pair_brier"]) == approx(
            (expected, score(CLASSES, HONEST)["pair_brier"]), 1e-4
        )
    one_hot = confirmed(compare, blocks(0, cluster=np.eye(3, dtype=int)[HONEST.argmax(axis=1)]), strict=True)
    assert (
        one_hot.scores["adjusted_rand"].to_dict() == {"cluster": approx(expected)}
        and "pair_brier" not in one_hot.scores
    )
    assert compare(blocks(1, cmeans=HONEST), strict=True).scores.loc["cmeans", "adjusted_rand"] == approx(
        expected, abs=0.02
    )
    soft_truth = compare(blocks(truth=HONEST).rename(columns={"truth": "kmeans"}))
    hard_truth = compare({"truth": HONEST.argmax(axis=1), "kmeans": CLASSES})
    assert soft_truth.verdict.startswith(f"{hard_truth.verdict} ")  # A further sentence says so.
    assert soft_truth.scores.loc["kmeans", "adjusted_rand"] == approx(expected)


def test_weights_blanks_and_faults_among_shares():
    weights, frame = np.arange(900) % 4, blocks(12, gmm=HONEST)
    repeated = score(CLASSES.repeat(weights), HONEST.repeat(weights, axis=0))["pair_brier"]
    assert compare(frame.assign(w=weights), count="w").scores.loc["gmm", "pair_brier"] == approx(repeated)
    frame.iloc[:50, 1:] = np.nan
    dropped = compare(frame, unassigned="drop").candidates["gmm"]
    assert (dropped.unassigned, dropped.scores["pair_brier"]) == (
        50,
        approx(score(CLASSES[50:], HONEST[50:])["pair_brier"]),
    )
    for row, cause in (([0.5, 0.7, -0.2], "negative probability"), ([0.2, 0.2, 0.2], "sums to 0.6")):
        frame.iloc[76, 1:] = row
        with pytest.raises(InputError, match=f"Row 77 of .*gmm_0.*{cause}"):
            compare(file("in.csv", frame))
    assert compare(frame.assign(kmeans=CLASSES), candidates="kmeans").recommended == "kmeans"


def test_the_lessons_hold():
    covers, (soft_ari, brier) = random_cover_curves(), sharpened_curves().values()
    assert covers["best_match_f1"][[0, 3, 13]] == approx([0.38, 0.31, 0.20], abs=0.04)
    assert covers["bcubed_f1"][0] > 3 * covers["bcubed_f1"][-1] and np.abs(covers["omega"]).max() < 0.01
    assert (np.diff(soft_ari) > 0).all() and brier.argmin() == 8
    assert (soft_ari[8], brier[8]) == approx((0.318, 0.177), abs=0.015)


@pytest.mark.parametrize("decimals", [0, 1])
def test_shares_in_percent_are_shares(decimals):
    table = pd.read_csv(EXAMPLES["soft"].path)
    shares = table.select_dtypes(float).round(2 + decimals)
    percents = (100 * shares).round(decimals).astype(float if decimals else int)
    given, expected = (
        compare(file("a.csv", table.assign(**each)), strict=True) for each in (percents, shares)
    )
    assert given.recommended == "gmm" and list(given.candidates) == ["kmeans", "gmm", "cmeans"]
    pd.testing.assert_frame_equal(given.scores, expected.scores)


def test_a_partition_is_neither_a_copy_nor_a_level_of_a_cover():
    truth = ["0", "0", "0;1", "0;2", "1", "1", "1;2", "2", "2", "2"] * 6
    table = pd.DataFrame({"truth": truth, "lfm": np.roll(truth, 1), "b": [cell[0] for cell in truth]})
    assert compare(file("a.csv", table), strict=True).recommended == "b"
    in_words = table.assign(b=table["b"].map({"0": "red", "1": "green", "2": "blue"}))
    with pytest.raises(LayoutNeeded, match="“b”"):
        compare(file("a.csv", in_words))


def test_soft_ari_is_exactly_zero_at_chance():
    assert compare(EXAMPLES["soft"].path).chance["soft_adjusted_rand"].tolist() == [0, 0, 0]


def test_the_atlas_and_compare_in_a_browser(visit):
    page = visit("/indices?view=memberships")
    press_thumb(page, page.get_by_role("slider", name="Sharpness"))(0.99)
    expect(page.get_by_text("With probabilities that are too sure")).to_be_visible()
    page.mouse.up()
    wait_until_idle(page)
    page.get_by_role("link", name="Compare soft clusterings").click()
    page.get_by_role("tab", name="Probabilities").click()
    wait_until_idle(page)
    expect(page.get_by_text("The probabilities of cmeans are too timid").first).to_be_visible()
    page.get_by_role("tabpanel").locator(".cvi-plot:visible").scroll_into_view_if_needed()
    expect(page.get_by_role("tabpanel").locator(".legendtext:visible")).to_have_text(
        ["Honest", "gmm", "cmeans"]
    )
    page = visit("/compare?example=overlapping&index=rand&chance=same_count")
    expect(answer(page)).to_contain_text(naming("nmf_6", "Omega"))
    for tab, text in (("Mistakes", "best match, the worst first"), ("Map", "600 objects in all")):
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(text)).to_be_visible()
    go_to(page, "Study", "What indices forgive", "Explore the bias", "Compare")
    upload(page, "in.csv", "truth,found\n" + "a,0\nb,1\n" * 20 + "a,0;1\n")
    choose(page, "Each cell of found holds", "One label")
    confirm(page)
    expect(answer(page)).to_contain_text(naming("RI", 0.976))


@pytest.mark.parametrize("split", [1, 5])
def test_the_parts_of_a_split_cluster_are_labels(split):
    truth = np.arange(600) % 6
    leiden = [f"{label},{at // 6 % 3}" if label == split else str(label) for at, label in enumerate(truth)]
    report = confirmed(compare, file("a.csv", pd.DataFrame({"truth": truth, "leiden": leiden})), strict=True)
    assert report.scores.loc["leiden", "adjusted_rand"] == approx(adjusted_rand_score(truth, leiden))


@pytest.mark.parametrize(
    "spell",
    [
        lambda row: repr(set(row)),
        lambda row: repr(frozenset(row)),
        lambda row: f"[{', '.join(f'np.int64({label})' for label in row)}]",
        lambda row: "integer(0)" if not row else f"c({', '.join(map(str, row))})" if row[1:] else str(row[0]),
    ],
)
def test_collections_as_python_and_r_print_them(spell):
    table = pd.DataFrame({"id": IDS, "truth": map(spell, lists(TRUTH)), "found": map(spell, lists(GOOD))})
    assert compare(file("a.csv", table)).scores.loc["found", "omega"] == approx(OMEGA)


def test_a_dict_may_lead_from_clusters_to_objects_or_back():
    by_cluster = [
        {f"c{at}": np.array(IDS)[column > 0].tolist() for at, column in enumerate(m.T)} for m in (TRUTH, GOOD)
    ]
    by_object = [{id: set(row) for id, row in zip(IDS, lists(m), strict=True) if row} for m in (TRUTH, GOOD)]
    covered = (TRUTH | GOOD).any(axis=1)
    for sides in (by_cluster, by_object, (by_cluster[0], by_object[1])):
        assert score(*sides)["omega"] == approx(slow_omega(TRUTH[covered], GOOD[covered]))


def test_shares_that_describe_objects_are_not_ranked_without_a_question():
    spliced = RNG.random(900)
    table = pd.DataFrame(
        {"truth": CLASSES, "kmeans": HONEST.argmax(1), "frac_spliced": spliced, "frac_unspliced": 1 - spliced}
    )
    with pytest.raises(LayoutNeeded, match="sum to 1"):
        compare(file("a.csv", table))
    assert list(compare(file("a.csv", table), roles={"frac_*": "unused"}, strict=True).candidates) == [
        "kmeans"
    ]


def test_shapes_that_score_cannot_take_are_named():
    with pytest.raises(InputError, match="Transpose it"):
        score(CLASSES, HONEST.T)
    with pytest.raises(InputError, match="may stand for several"):
        score(cells(TRUTH), cells(GOOD), "omega")


def test_a_change_does_not_take_lists_for_labels_unless_told(tmp_path):
    paths = [tmp_path / "old.csv", tmp_path / "new.csv"]
    for path in paths:
        pd.DataFrame({"id": IDS, "cluster": cells(GOOD)}).to_csv(path, index=False)
    with pytest.raises(InputError, match="these clusters overlap"):
        diff(*paths)
    assert set(diff(*paths, overlapping=False).objects["status"]) == {"stayed"}
