"""Compare, Study and a reopened file answer alike, and an estimate has their exports."""

import json
import pickle
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, Report, Study, compare, study
from cvicore.reports.entry import open_saved
from cvicore.resources import EXAMPLES
from tests.estimation.helpers import FIXTURES
from tests.reading.helpers import confirmed
from tests.report.helpers import mentions
from tests.studies.helpers import noisy, run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
both = pytest.mark.parametrize("judge", [compare, study])

RNG = np.random.default_rng(0)
TRUTH = np.arange(200) % 4
GOOD, FAIR = noisy(RNG, TRUTH, 0.1, 4), noisy(RNG, TRUTH, 0.5, 4)
STORED = Path(__file__).parent / "report" / "stored"


def ari(result):
    if isinstance(result, Report):
        return result.scores["adjusted_rand"].tolist()
    return result.scores.query("index == 'adjusted_rand'")["value"].tolist()


@both
def test_a_slip_in_a_candidate_is_a_doubt(judge):
    slipped = np.array(["Alpha", "beta", "gamma", "delta"], object)[TRUTH]
    slipped[::8] = "alpha"
    with pytest.raises(InputError, match="“Alpha” and “alpha”"):
        judge({"truth": TRUTH, "kmeans": slipped, "ward": GOOD}, strict=True)


@both
@pytest.mark.parametrize("method", ["approach", "method", "pipeline"])
def test_a_long_table_needs_no_usual_name_for_its_methods(judge, method):
    runs = {("km", 1): GOOD, ("km", 2): TRUTH, ("ward", 1): FAIR, ("ward", 2): FAIR[::-1]}
    table = pd.concat(
        pd.DataFrame({"id": range(200), "truth": TRUTH, method: name, "seed": seed, "cluster": labels})
        for (name, seed), labels in runs.items()
    )
    result = judge(table, roles={method: "method"}, strict=True)
    assert ari(result) == approx([adjusted_rand_score(TRUTH, labels) for labels in runs.values()])
    assert result.recommended == ("km" if judge is study else "km seed=2")


@both
def test_noise_can_be_set_with_a_star(judge):
    labels = {"truth": TRUTH, "dbscan_a": GOOD, "dbscan_b": FAIR, "ward": FAIR}
    result = judge(labels, noise={"dbscan_*": 0}, unassigned="drop")
    assigned = [adjusted_rand_score(TRUTH[run != 0], run[run != 0]) for run in (GOOD, FAIR)]
    assert ari(result) == approx([*assigned, adjusted_rand_score(TRUTH, FAIR)])


def test_accuracy_has_one_chance_level():
    digits = EXAMPLES["digits"].path
    in_study = (
        study(digits)
        .scores.query("method == 'kmeans' and setting == '4' and index == 'accuracy'")["chance"]
        .item()
    )
    assert compare(digits).chance["accuracy"]["kmeans_4"] == in_study == approx(0.119, abs=0.002)


@both
def test_a_duplicated_run_is_the_same_clustering(judge):
    result = judge({"truth": TRUTH, "a": GOOD, "again": 9 - GOOD, "b": FAIR})
    assert (result.outcome, result.evaluation.rankings[0].copies) == ("clear", ["again"])
    assert result.evaluation.rankings[0].lead.runner_up == "b" and mentions(result.verdict, "again", "b")


def test_a_duplicated_method_is_the_same_clustering_on_many_data_sets():
    labels = {"truth": TRUTH, "a": GOOD, "again": 9 - GOOD, "b": FAIR}
    result = study({"one": labels, "two": labels}, shared_objects=True)
    assert (
        result.standings[0].copies == ["again"]
        and result.outcome != "tie"
        and mentions(result.verdict, "again")
    )


@both
def test_a_table_of_counts_gives_the_scores_of_its_rows(judge):
    counts = pd.DataFrame({"truth": TRUTH, "a": GOOD, "b": FAIR}).value_counts().rename("n").reset_index()
    assert ari(judge(counts, strict=True)) == approx(
        [adjusted_rand_score(TRUTH, run) for run in (GOOD, FAIR)]
    )


@both
def test_a_file_that_is_named_as_the_truth_may_come_last(judge, tmp_path):
    for name, labels in {"kmeans": GOOD, "truth": TRUTH}.items():
        pd.DataFrame({"id": range(200), "label": labels}).to_csv(tmp_path / f"{name}.csv", index=False)
    result = judge([tmp_path / "kmeans.csv", tmp_path / "truth.csv"], strict=True)
    assert (result.recommended, ari(result)) == ("kmeans", approx([adjusted_rand_score(TRUTH, GOOD)]))


def test_a_reopened_report_draws_as_the_live_one_or_says_what_it_lacks():
    live = compare(EXAMPLES["digits"].path)
    opened = Report.from_json(live.to_json())
    for figure in (("intervals", "JI"), ("chance", "FM"), ("mistakes", "kmeans_4")):
        assert opened.figure(*figure).to_json() == live.figure(*figure).to_json()
    assert len(live.figure("intervals", "FM").data) == 14
    with pytest.raises(InputError, match="saved file has no intervals for FM, only for ARI, AMI"):
        opened.figure("intervals", "FM")
    with pytest.raises(InputError, match="saved file has no scores for RMI"):
        Report.from_json(STORED / "format-1.json").figure("chance", "RMI")


def test_gathered_classes_are_counted_and_never_read_off_a_label():
    truth = np.arange(400) % 40
    for labels in (
        {"truth": truth, "a": truth // 2},
        {"truth": np.array(["x", "(12 other classes)"])[truth % 2], "a": truth % 2},
    ):
        live = compare(labels)
        assert Report.from_json(live.to_json()).candidates["a"].mistakes == live.candidates["a"].mistakes
        assert live.candidates["a"].mistakes.other_classes == max(live.truth.clusters - 25, 0)


def random_case(seed):
    """Labels as they come: uneven, with gaps, noise, words, slips and copies; and options for them."""
    rng = np.random.default_rng(seed)
    n, classes = int(rng.integers(20, 300)), int(rng.integers(2, 7))
    truth = rng.choice(classes, n, p=rng.dirichlet(np.full(classes, rng.choice([0.6, 20]))))
    truth[:classes] = range(classes)
    table = pd.DataFrame({"id": [f"x{row}" for row in range(n)], rng.choice(["truth", "kind"]): truth})
    for name in rng.permutation(["kmeans", "ward", "dbscan_a", "dbscan_b", "ours"])[: rng.integers(1, 6)]:
        labels = pd.Series(noisy(rng, truth, rng.choice([0.1, 0.15, 0.6, 1]), int(rng.integers(2, 9))))
        if rng.random() < 0.3:
            labels = labels.mask(rng.random(n) < 0.2, rng.choice([-1, np.nan]))
        elif rng.random() < 0.2:
            labels = labels.map(lambda label: f"{rng.choice(['Group', 'group'], p=[0.9, 0.1])} {label}")
        table[str(name)] = labels
    if rng.random() < 0.3:
        table["final_clusters"] = table.iloc[:, 2]
    if rng.random() < 0.3:
        table[table.columns[1]] = (
            table.iloc[:, 1].astype(object).mask(rng.random(n) < 0.2, rng.choice(["?", ""]))
        )
    options = {
        "unassigned": rng.choice(["cluster", "singletons", "drop"]).item(),
        "chance": rng.choice(["shuffle", "same_count"], p=[0.8, 0.2]).item(),
        "index": [None, None, "accuracy", "VI"][rng.integers(4)],
        "layout": "proposed",
        "noise": {"dbscan_*": 0} if "dbscan_a" in table else -1,
    }
    return table.rename(columns=str), options


@pytest.mark.parametrize("seed", range(40))
def test_compare_study_and_their_saved_files_agree(seed):
    table, options = random_case(seed)
    try:
        report = compare(table, **options)
    except InputError as error:
        with pytest.raises(InputError) as refusal:
            study(table, **options)
        assert str(refusal.value) == str(error)
        return
    studied = study(table, **options)
    reopened = Report.from_json(report.to_json())
    for other in (reopened, studied, Study.from_json(studied.to_json())):
        assert (other.doubts, other.contenders, other.recommended) == (
            report.doubts,
            report.contenders,
            report.recommended,
        )
    assert (reopened.to_csv(), str(reopened), reopened.winners) == (
        report.to_csv(),
        str(report),
        report.winners,
    )
    if report.truth is None:
        return
    assert (studied.verdict, studied.findings) == (report.verdict, report.findings)
    for scores in (studied.scores, Study.from_json(studied.to_json()).scores):
        for row in scores.itertuples():
            expected = report.scores[row.index][row.method], report.chance[row.index][row.method]
            assert (row.value, row.chance) == approx(expected, rel=0, abs=0, nan_ok=True)


@pytest.mark.parametrize("path", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_every_field_of_a_stored_report_is_an_attribute(path):
    stored, opened = json.loads(path.read_bytes()), Report.from_json(path)

    def plain(value, like):
        if isinstance(like, dict):
            return {
                key: plain(value[key] if isinstance(value, dict) else getattr(value, key), like[key])
                for key in like
            }
        if isinstance(like, list):
            return [plain(*pair) for pair in zip(value, like, strict=True)]
        return value

    assert plain(opened, stored) == stored
    assert pickle.loads(pickle.dumps(opened)) == opened


@pytest.mark.parametrize("name", ["estimate-1.json", "estimate-1-with-doubts.json"])
def test_estimates_stored_by_a_release_open_whole(name):
    """These files are never regenerated: they stand for what users have saved."""
    stored, opened = json.loads((FIXTURES / name).read_bytes()), open_saved(FIXTURES / name)
    assert json.loads(opened.to_json()) == stored
    assert (opened.verdict, opened.notes) == (stored["verdict"], stored["notes"])
    for candidate, row in stored["candidates"].items():
        for key, cell in row.items():
            assert f"{candidate},{key},{cell['value'] or ''},{cell['low']},{cell['high']}" in opened.to_csv()


def test_an_estimate_has_the_exports_of_a_report(tmp_path):
    command = [
        "estimate",
        FIXTURES / "records.csv",
        "-a",
        FIXTURES / "entities-v2.csv",
        "--indices",
        "f1,recall",
    ]
    for ending in ("html", "tex", "json"):
        assert run(*command, "-o", tmp_path / f"e.{ending}").exit_code == 0
    saved = json.loads((tmp_path / "e.json").read_bytes())
    recall = saved["candidates"]["new"]["wallace_1"]
    value, interval = f"{recall['value']:.3f}", f"{recall['low']:.3f} to {recall['high']:.3f}"
    html = (tmp_path / "e.html").read_text("utf-8")
    assert (
        html.startswith("<!doctype html>")
        and saved["verdict"] in html
        and f"{value} <small>{interval}" in html
    )
    assert f"{value} ({interval})" in (tmp_path / "e.tex").read_text("utf-8")
    assert f"{value} ({interval})" in run(*command).stdout
    assert run("estimate", tmp_path / "e.json", "--format", "latex").stdout == (tmp_path / "e.tex").read_text(
        "utf-8"
    )
    assert run("estimate", tmp_path / "e.json", "--require", "ARI>0").exit_code == 2


def test_each_front_end_names_options_in_its_own_way(tmp_path):
    table = pd.DataFrame({"id": np.arange(200) % 150, "truth": TRUTH, "mine {id} (--id)": GOOD})
    table.to_csv(path := tmp_path / "labels.csv", index=False)
    assert compare(path, id="id").doubts[0].endswith("set id=False.")
    assert 'set --id="".' in run("compare", path, "--id", "id", "--format", "csv").stderr
    with pytest.raises(InputError, match=r"“mine \{id\} \(--id\)”. Correct the truth option") as refusal:
        compare(path, truth="{count}")
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def long_table(runs, *keys, **per_run):
    return pd.concat(
        pd.DataFrame(
            {"id": range(200), "truth": TRUTH, **dict(zip(keys, run, strict=True)), "cluster": labels}
        ).assign(**{name: values[at] for name, values in per_run.items()})
        for at, (run, labels) in enumerate(runs.items())
    )


SEEDS = {("km", 1): GOOD, ("km", 2): TRUTH, ("ward", 1): FAIR, ("ward", 2): FAIR[::-1]}


@both
@pytest.mark.parametrize("method", ["method", "approach"])
@pytest.mark.parametrize(
    "per_run",
    [
        {"runtime": [2.6, 1.5, 0.3, 7.1]},
        {"n_iter": [9, 12, 9, 30]},
        {"log": ["a.txt", "b.txt", "c.txt", "d.txt"]},
    ],
    ids=str,
)
def test_what_only_describes_a_run_does_not_name_it(judge, method, per_run):
    result = judge(long_table(SEEDS, method, "seed", **per_run), roles={method: "method"}, layout="proposed")
    assert result.verdict.endswith(judge(long_table(SEEDS, "method", "seed")).verdict)
    assert any(note.startswith(f"Not used: “{next(iter(per_run))}”.") for note in result.notes)


def test_words_that_group_runs_can_be_methods_though_each_run_has_its_own_seed():
    runs = {(method, at): labels for at, ((method, _), labels) in enumerate(SEEDS.items())}
    assert study(
        long_table(runs, "approach", "seed"), roles={"approach": "method"}
    ).ranking.index.tolist() == ["km", "ward"]


@both
def test_the_runs_of_a_long_table_may_all_be_alike(judge):
    result = judge(long_table({("km",): GOOD, ("ward",): GOOD}, "method"))
    assert ari(result) == approx([adjusted_rand_score(TRUTH, GOOD)] * 2)


@both
def test_noise_for_a_long_tables_column_holds_for_all_its_runs(judge):
    table = long_table(SEEDS, "method", "seed")
    assert ari(judge(table, noise={"cluster": 0}, unassigned="drop")) == ari(
        judge(table, noise=0, unassigned="drop")
    )


@both
def test_a_first_file_that_may_be_the_truth_is_asked_about(judge, tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in ("manual", "gold", "kmeans")]
    for path, labels in zip(paths, (FAIR, TRUTH, GOOD), strict=True):
        pd.DataFrame({"id": range(200), "label": labels}).to_csv(path, index=False)
    assert ari(confirmed(judge, paths)) == approx([adjusted_rand_score(TRUTH, GOOD)])
    assert ari(judge(paths, truth="manual", candidates=["gold", "kmeans"])) == approx(
        [adjusted_rand_score(FAIR, run) for run in (TRUTH, GOOD)]
    )


@both
def test_a_column_need_not_be_counts(judge):
    table = pd.DataFrame({"truth": TRUTH, "a": GOOD, "n": 1 + 9 * (GOOD == TRUTH)})
    assert ari(judge(table, candidates="a", count=False, strict=True)) == approx(
        [adjusted_rand_score(TRUTH, GOOD)]
    )


def test_scores_on_a_tiny_scale_do_not_tie():
    report = compare({"truth": TRUTH.repeat(100), "poor": FAIR.repeat(100), "good": GOOD.repeat(100)})
    assert report.scores["pearson"].max() < 1e-15
    assert report.winners["pearson"] == ["good"]
    assert Report.from_json(report.to_json()).candidates == report.candidates


def test_with_no_truth_single_runs_are_compared_in_pairs_by_both():
    labels = {"a": TRUTH, "b": GOOD, "c": FAIR}
    report, studied = compare(labels, no_truth=True), study(labels, no_truth=True)
    assert str(report) == str(studied) == str(Study.from_json(studied.to_json()))
    mean = (adjusted_rand_score(TRUTH, GOOD) + adjusted_rand_score(TRUTH, FAIR)) / 2
    assert (studied.outcome, studied.evaluation.agreement.central) == ("no-truth", "a")
    assert mentions(studied.verdict, "ARI", mean)


@both
def test_every_finding_is_in_the_html(judge):
    result = judge({"truth": TRUTH, "a": GOOD, "again": 9 - GOOD, "b": FAIR})
    html = unescape(result.to_html())
    assert [finding.text for finding in result.findings if finding.text not in html] == []
