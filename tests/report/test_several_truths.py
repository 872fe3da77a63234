"""A lead must hold against every truth, and annotators set a ceiling."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, Layout, LayoutNeeded, Report, compare, study
from cvicore.cli import main
from harness.mistakes import redrawn
from tests.reading.helpers import upload
from tests.reading.test_engines import need
from tests.report.helpers import finding, mentions, shows

RNG, N = np.random.default_rng(0), 3000
REAL = RNG.integers(5, size=N)
TABLE = pd.DataFrame({"ann": redrawn(REAL, 0.2, RNG), "bo": redrawn(REAL, 0.2, RNG)})
TABLE = TABLE.assign(like_ann=redrawn(TABLE["ann"], 0.1, RNG), like_bo=redrawn(TABLE["bo"], 0.1, RNG))
TABLE = TABLE.assign(perfect=REAL, poor=redrawn(REAL, 0.5, RNG))
BOTH = ["ann", "bo"]


def ari(first, second):
    return adjusted_rand_score(TABLE[first], TABLE[second])


@pytest.mark.parametrize("judge", [compare, study])
def test_truths_that_disagree_on_the_winner_make_both_contenders(judge):
    result = judge(TABLE, truth=BOTH, candidates=["like_ann", "like_bo", "poor"])
    for view in (result, type(result).from_json(result.to_json())):
        assert view.outcome == "truths-differ"
        assert view.evaluation.winners_by_truth == {"ann": "like_ann", "bo": "like_bo"}
        assert mentions(
            view.verdict, "like_ann", "ann", ari("ann", "like_ann"), "like_bo", "bo", ari("bo", "like_bo")
        )
        assert view.contenders == ["like_ann", "like_bo"] and not view.document().is_clear
        assert mentions(view.qualifiers, "like_bo", "bo") and view.qualifiers in view.to_csv()
        assert view.to_html() == result.to_html()


@pytest.mark.parametrize("judge", [compare, study])
def test_a_perfect_clustering_reaches_the_ceiling(judge):
    result = judge(TABLE, truth=BOTH, candidates=["perfect", "poor"])
    (other,) = result.other_truths
    assert (other.agreement, other.ceiling) == approx((ari("ann", "bo"), ari("ann", "bo") ** 0.5))
    assert other.ceiling == approx(ari("ann", "perfect"), abs=0.02)
    assert result.outcome == "clear"
    assert [ranking.contenders for ranking in result.evaluation.rankings] == [["perfect"]] * 2
    assert "perfect has reached that" in finding(result, "other-truth").text and shows(result, "other-truth")
    assert approx([other.ceiling] * 2) in [list(trace.x) for trace in result.figure().data]
    assert not mentions(finding(judge(TABLE, truth=BOTH, candidates="poor"), "other-truth"), "poor")


def test_a_lead_that_holds_against_one_truth_only_is_not_clear():
    # Where the annotators differ, a follows ann, and b gives a class that is neither's.
    differ = (TABLE["ann"] != TABLE["bo"]) & ((TABLE["ann"] + 1) % 5 != TABLE["bo"]) & (TABLE.index % 4 == 0)
    table = TABLE[BOTH].assign(a=TABLE["ann"], b=TABLE["ann"].mask(differ, (TABLE["ann"] + 1) % 5))
    assert compare(table, truth="ann", candidates=["a", "b"]).contenders == ["a"]
    report = compare(table, truth=BOTH, candidates=["a", "b"])
    assert (report.contenders, report.outcome) == (["a", "b"], "truths-differ")


def test_levels_each_have_their_winner_and_no_ceiling():
    table = {"fine": REAL, "coarse": REAL // 3, "many": REAL, "few": REAL // 3}
    report = compare(table, truth=["fine", "coarse"])
    assert (report.outcome, report.evaluation.winners_by_truth) == (
        "truths-differ",
        {"fine": "many", "coarse": "few"},
    )
    assert mentions(report.verdict, "many", "fine", 1.0, "few", "coarse")
    assert (report.other_truths[0].relation, report.other_truths[0].ceiling) == ("coarser", None)
    assert not report.objects()["truths_disagree"].any()


@pytest.mark.parametrize("renamed", [False, True])
def test_the_objects_on_which_the_truths_disagree_are_marked(renamed):
    second = (TABLE["bo"].map(dict(enumerate("vwxyz"))) if renamed else TABLE["bo"]).mask(TABLE.index < 10)
    objects = compare(TABLE.assign(bo=second), truth=BOTH, candidates="poor").objects()
    assert objects["truths_disagree"][:10].isna().all() and objects["truth_2"][:10].isna().all()
    assert objects["truths_disagree"][10:].tolist() == (TABLE["ann"] != TABLE["bo"])[10:].tolist()


def test_the_truth_that_is_named_first_comes_first_from_any_source(tmp_path):
    expected = compare(TABLE, truth=["bo", "ann"], candidates="poor")
    assert expected.scores.loc["poor", "adjusted_rand"] == approx(ari("bo", "poor"))
    files = [
        upload(TABLE[name].rename("label").to_csv(index_label="id"), f"{name}.csv")
        for name in (*BOTH, "poor")
    ]
    from_files = compare(files, truth=["bo", "ann"], candidates="poor")
    again = compare(files, layout=Layout.from_toml(from_files.layout.to_toml()))
    lazy = compare(need("polars").from_pandas(TABLE).lazy(), truth=["bo", "ann"], candidates="poor")
    for report in (from_files, again, lazy):
        assert (report.truth.name, report.other_truths) == ("bo", expected.other_truths)
    assert lazy.objects()["truths_disagree"].tolist() == expected.objects()["truths_disagree"].tolist()
    TABLE.to_csv(tmp_path / "in.csv", index=False)
    line = [
        "compare",
        str(tmp_path / "in.csv"),
        "--truth",
        "bo,ann",
        "--candidates",
        "poor",
        "--format",
        "json",
    ]
    printed = CliRunner().invoke(main, line).stdout
    assert Report.from_json(printed).verdict == expected.verdict
    assert json.loads(printed)["against_other_truths"][0]["scores"] == {"poor": approx(ari("ann", "poor"))}


def test_a_second_truth_on_one_data_set_takes_no_other_from_the_first():
    table = TABLE[["ann", "perfect", "poor"]].assign(
        part=TABLE.index % 8, bo=TABLE["bo"].where(TABLE.index % 8 == 0)
    )
    one, both = (
        study(table, by="part", truth=truth, candidates=["perfect", "poor"]) for truth in ("ann", BOTH)
    )
    for view in (both, type(both).from_json(both.to_json())):
        assert view.ranking.equals(one.ranking)
        assert (view.outcome, view.contenders) == ("close", ["perfect", "poor"])
        assert mentions(view.verdict, "poor", "bo") and not mentions(view.verdict, "ann")
        assert mentions(finding(view, "other-truth"), 1, "bo") and shows(view, "other-truth")
        assert view.to_html() and view.to_csv()
    assert len(both.objects()) == N


def test_slips_make_no_annotator_of_a_level_and_no_level_of_an_annotator():
    coarse = np.where(RNG.random(N) < 0.02, 1 - REAL // 3, REAL // 3)
    table = {"fine": REAL, "coarse": coarse, "unsure": np.where(np.arange(N) < 5, 9, REAL), "mine": REAL // 2}
    others = compare(table, truth=["fine", "coarse", "unsure"]).other_truths
    assert [other.relation for other in others] == ["coarser", "annotator"]
    with pytest.raises(InputError, match="“flat” has a single class"):
        compare(table | {"flat": [0] * N}, truth=["fine", "flat"])


def test_the_closest_annotator_sets_the_ceiling():
    report = compare(TABLE, truth=["ann", "poor", "bo"], candidates="perfect")
    (said,) = [finding.text for finding in report.findings if "ceiling" in finding.text]
    assert "“bo”" in said and f"about {ari('ann', 'bo') ** 0.5:.2f}" in said


def covers(matrix):
    return [{int(row) for row in np.flatnonzero(column)} for column in matrix.T]


COVER = np.eye(4, dtype=bool)[RNG.integers(4, size=200)] | (RNG.random((200, 4)) < 0.1)


def test_a_partly_labelled_overlapping_truth_is_asked_about():
    labelled = COVER & (np.arange(200) < 60)[:, None]
    labelings = {
        "truth": covers(labelled),
        "perfect": covers(COVER),
        "shy": covers(labelled ^ (RNG.random((200, 4)) < 0.02)),
    }
    with pytest.raises(LayoutNeeded, match="no class for 140 objects") as needed:
        compare(labelings)
    report = compare(labelings, layout=needed.value.proposal)
    assert (report.recommended, report.n, report.scores.loc["perfect", "omega"]) == ("perfect", 60, 1)
    assert compare(labelings, blank_truth="alone").recommended == "shy"
    with pytest.raises(LayoutNeeded):
        compare(labelings | {"full": covers(COVER)}, truth=["full", "truth"])


def test_another_file_changes_no_omega_unasked():
    mine = {"truth": covers(COVER), "mine": covers(COVER ^ (RNG.random((200, 4)) < 0.05))}
    both = mine | {"wide": [*covers(COVER ^ (RNG.random((200, 4)) < 0.3)), set(range(200, 260))]}
    with pytest.raises(LayoutNeeded, match="change the others' scores") as needed:
        compare(both)
    report = compare(both, layout=needed.value.proposal)
    assert report.scores.loc["mine", "omega"] == compare(mine).scores.loc["mine", "omega"]
    assert mentions(finding(report, "objects-scored"), 200) and shows(report, "objects-scored")
    assert mentions(finding(compare(both, blank_truth="alone"), "objects-scored"), 260)


def test_a_few_objects_with_both_truths_set_no_ceiling():
    few = TABLE.assign(bo=TABLE["bo"].astype("Int64").where(TABLE.index < 40))
    (other,) = compare(few, truth=BOTH, candidates=["perfect", "poor"]).other_truths
    assert (other.agreement, other.ceiling) == (
        approx(adjusted_rand_score(few["ann"][:40], few["bo"][:40])),
        None,
    )


@pytest.mark.parametrize("blanks", [0, 30])
def test_an_overlapping_candidate_changes_no_score_of_a_partition(blanks):
    rng, noisy = np.random.default_rng(0), pd.array(REAL, dtype="Int64")
    noisy[:200], noisy[200 : 200 + blanks] = -1, None
    table = pd.DataFrame({"truth": REAL, "hdbscan": noisy, "kmeans": TABLE["poor"]})
    alone = compare(table).scores["adjusted_rand"]
    beside = compare(
        table.assign(slpa=[set(pair) for pair in rng.integers(4, size=(N, 2)).tolist()]), layout="proposed"
    )
    assert beside.scores["omega"][alone.index].tolist() == approx(alone.tolist())
