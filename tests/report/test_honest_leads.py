"""A lead is called clear only if it holds for new groups, at equal tuning, and beyond shared objects."""

import io
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, Report, Study, compare, study
from cvicore.arguments import POLICIES
from cvicore.cli import main
from cvicore.evaluation.rank_tests import cliques
from cvicore.resources import EXAMPLES
from harness.intervals import weighted_coverage
from harness.mistakes import redrawn
from tests.reading.test_engines import need
from tests.report.helpers import finding, mentions, warns

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RNG = np.random.default_rng(0)
N = 4000
TRUTH, DONOR = RNG.integers(5, size=N), np.arange(N) % 4
CELLS = pd.DataFrame(
    {
        "truth": TRUTH,
        "donor": np.char.add("D", DONOR.astype(str)),
        "a": redrawn(TRUTH, np.array([0.1, 0.1, 0.3, 0.3])[DONOR], RNG),
        "b": redrawn(TRUTH, np.array([0.4, 0.3, 0.2, 0.25])[DONOR], RNG),
    }
)


def ari(table, name):
    return adjusted_rand_score(table["truth"], table[name])


def test_intervals_leave_out_a_group_at_a_time():
    report = compare(CELLS)
    rest = [CELLS[left_out != DONOR] for left_out in range(4)]

    def half(values):
        return stats.t.ppf(0.975, 3) * np.sqrt(3 * np.var(values))

    ends = report.candidates["a"].intervals["adjusted_rand"]
    assert ends.low == approx(ari(CELLS, "a") - half([ari(table, "a") for table in rest]))
    assert report.lead.high - report.lead.difference == approx(
        half([ari(table, "a") - ari(table, "b") for table in rest])
    )
    assert (report.outcome, report.groups.only_here) == ("close", ["b"]) and mentions(
        report.verdict, 4, "donor"
    )
    assert (report.contenders, compare(CELLS, groups=False).contenders) == (["a", "b"], ["a"])
    within = {donor: ari(table, "a") - ari(table, "b") for donor, table in CELLS.groupby("donor")}
    assert report.groups.leads == approx(within)
    assert Report.from_json(report.to_json()).figure("groups") == report.figure("groups")


def test_groups_hold_for_every_kind_of_source(tmp_path):
    expected = compare(CELLS)
    CELLS.to_parquet(tmp_path / "part.parquet")
    counts = CELLS.value_counts().rename("n").reset_index()
    mapping = dict(CELLS.assign(donor=DONOR).items())
    for source in (need("polars").from_pandas(CELLS), tmp_path, counts, mapping):
        report = compare(source)
        assert (report.verdict, report.lead.low) == (expected.verdict, approx(expected.lead.low))
    assert compare(CELLS.rename(columns={"donor": "pid"}), groups="pid").lead == expected.lead
    in_study = study(CELLS)
    assert (in_study.verdict, Study.from_json(in_study.to_json()).groups) == (
        expected.verdict,
        expected.groups,
    )
    assert compare(CELLS.rename(columns={"donor": "sex"}), candidates=["a", "b"]).groups is None
    with pytest.raises(InputError, match="two roles"):
        compare(CELLS, truth="truth", groups="truth")


def tuned():
    tables = {}
    for title, classes in zip("pqr", (3, 4, 5), strict=True):
        truth = RNG.integers(classes, size=200)
        runs = {
            f"{method}_k{k}": redrawn(truth, RNG.uniform(0.1, 0.6), RNG) % k
            for method, ks in (("wide", (2, 3, 4, 5)), ("slim", (3, 5)))
            for k in ks
        }
        tables[title] = pd.DataFrame({"truth": truth, **runs})
    return tables


def test_the_four_ways_to_pick():
    tables = tuned()
    scores = pd.DataFrame(
        {title: {k: ari(table, f"wide_k{k}") for k in (2, 3, 4, 5)} for title, table in tables.items()}
    )
    expected = {
        "fair": scores.max(),
        "best": scores.max(),
        "true-count": [scores.loc[k, title] for title, k in zip("pqr", (3, 4, 5), strict=True)],
        "held-out": [scores.loc[scores.drop(columns=title).mean(axis=1).idxmax(), title] for title in tables],
    }
    for pick, values in expected.items():
        result = study(tables, pick=pick)
        for view in (result, Study.from_json(result.to_json())):
            assert view.ranking.loc["wide", "mean_score"] == approx(np.mean(values))
            assert pd.read_csv(io.StringIO(view.to_csv(wide=True)))["wide"].tolist() == approx(list(values))
    even = {title: table.drop(columns=["wide_k2", "wide_k4"]) for title, table in tables.items()}
    assert str(study(even)) == str(study(even, pick="best"))
    with pytest.raises(InputError, match="no other to pick"):
        study(tables["p"], pick="held-out")


@pytest.mark.parametrize("form", ["pandas index", "classes renumbered", "sorted by class"])
def test_shared_objects_are_found_in_any_form(form):
    table = CELLS.drop(columns="donor")[:600]
    if form != "pandas index":
        table = table.sort_values("truth").assign(id=[f"cell_{row}" for row in range(600)])
    tables = {
        str(at): table if form == "sorted by class" else table.sample(frac=0.8, random_state=at)
        for at in range(3)
    }
    if form == "classes renumbered":
        tables = {title: part.assign(truth=pd.factorize(part["truth"])[0]) for title, part in tables.items()}
    assert study(tables).standings[0].sharing == ["0", "1", "2"]


def test_subsamples_share_their_donors_too():
    tables = {str(at): CELLS.sample(frac=0.8, random_state=at) for at in range(10)}
    assert (study(tables).contenders, study(tables, groups=False).contenders) == (["a", "b"], ["a"])


def test_groups_that_cannot_tell_say_so():
    one_class_each = CELLS.assign(
        truth=DONOR // 2, donor=DONOR // 2, a=DONOR // 2 * 2 + (TRUTH == 0), b=DONOR
    )
    report = compare(one_class_each)
    assert (report.outcome, report.groups.only_here) == ("close", report.contenders[1:])
    assert warns(compare(CELLS.assign(truth=np.where(DONOR, np.nan, TRUTH))), "one-group", "donor")


def test_on_one_data_set_a_shorter_sweep_is_not_ruled_out_for_being_short():
    wide = {
        f"wide_k{at}": redrawn(TRUTH, share, RNG)
        for at, share in enumerate([0.05, 0.3, 0.4, 0.5, 0.6, 0.7], 2)
    }
    for share, contenders in ((0.2, ["wide 2", "slim 2"]), (0.8, ["wide 2"])):
        slim = {f"slim_k{at}": redrawn(TRUTH, share + at / 20, RNG) for at in (2, 3)}
        assert study({"truth": TRUTH, **wide, **slim}).contenders == contenders


def test_a_lost_class_is_in_the_verdict():
    truth = np.repeat(list("abcd"), [3000, 3000, 3000, 5])
    keeps = np.where(np.arange(9005) % 50 == 7, "a", truth)
    labels = {"truth": truth, "loses": np.where(truth == "d", "a", truth), "keeps": keeps}
    report = compare(labels)
    on_two = study({"p": labels, "q": labels}, shared_objects=False)
    assert mentions(on_two.verdict, 2, "“d”", 5, "keeps", "p")
    assert report.recommended == "loses" and mentions(report.verdict, "“d”", 5, "keeps", "bARI")
    assert "fairly even" not in str(report)


def test_heavy_weights_are_covered():
    assert weighted_coverage(100, 2, 0.9, samples=200) >= 0.93


def test_bias_is_not_blamed_between_candidates_that_cannot_be_told_apart():
    truth = np.repeat([0, 1, 2], 20)
    coarse, fine = truth.clip(max=1), truth * 2 + np.arange(60) % 2
    for times, is_said in ((1, False), (100, True)):
        labels = {
            "truth": truth,
            "coarse": coarse,
            "fine": np.where(np.arange(60) % 20 < 3, 6 + np.arange(60) % 20, fine),
        }
        report = compare({name: np.tile(column, times) for name, column in labels.items()})
        assert (report.winners["rand"], report.recommended) == (["fine"], "coarse")
        head_start = report.chance.loc["fine", "rand"] - report.chance.loc["coarse", "rand"]
        (changed,) = (
            each for each in report.findings if each.code == "bias-changes-winner" and mentions(each, "RI")
        )
        assert (changed.warning, mentions(changed, head_start)) == (is_said, is_said)
        assert warns(report, "bias-changes-winner") == is_said


def test_an_ami_below_one_is_explained_or_left_out():
    report = compare({"truth": TRUTH, "same": TRUTH}, chance="any_partition")
    assert "AMI" not in report.to_latex()
    rows = pd.read_csv(io.StringIO(report.to_csv())).set_index("symbol")
    for text in (
        rows.loc["AMI", "note"],
        report.to_html(),
        report.figure("intervals", "AMI").layout.title.subtitle.text,
    ):
        assert "even a perfect match" in text


def test_a_bar_joins_every_two_that_cannot_be_told_apart():
    for _ in range(50):
        p_values = RNG.choice([0.01, 0.5], (6, 6))
        p_values = np.minimum(p_values, p_values.T)
        joined = {pair for members in cliques(None, p_values) for pair in combinations(members, 2)}
        assert joined == {pair for pair in combinations(range(6), 2) if p_values[pair] > 0.05}


@pytest.mark.parametrize("command", ["compare", "study", "estimate"])
def test_a_gate_never_passes_on_a_guess(command, tmp_path):
    CELLS.assign(truth=np.where(RNG.random(N) < 0.7, TRUTH, "?")).to_csv(
        path := tmp_path / "data.csv", index=False
    )
    arguments = [command, str(path), "--require", "ARI>=0"]
    assert CliRunner().invoke(main, arguments).exit_code == 2
    assert CliRunner().invoke(main, [*arguments, "--missing", "?"]).exit_code == 0


def test_qualifiers_travel_into_every_export():
    labels = {"truth": np.where(DONOR, TRUTH, "?"), "dbscan": np.where(np.arange(N) < 1000, -1, TRUTH)}
    report = compare(labels, unassigned="drop")
    tables = tuned()
    tables["r"] = tables["r"].drop(columns=["slim_k3", "slim_k5"])
    studied = study(tables)
    left_out = finding(studied, "left-out-of-ranks")
    assert mentions(left_out, "r") and mentions(report.qualifiers, "dbscan", "3,000")
    for result, words in (
        (report, ["Provisional", "dbscan", "3,000", POLICIES["drop"]]),
        (studied, [left_out.text]),
    ):
        picture = result.figure().layout.title.subtitle.text.replace("<br>", " ")
        for export in (result.to_latex(), result.to_csv(), result.to_csv(wide=True), picture):
            assert all(word in export for word in words)


def test_saved_figures_keep_whole_names_and_name_the_parameter():
    long = "a_method_with_a_name_that_is_far_too_long_to_show"
    result = study({"truth": TRUTH, **{f"{long}_res{res}": redrawn(TRUTH, res, RNG) for res in (0.2, 0.4)}})
    assert result.figure("settings").layout.yaxis.ticktext[0] == f"{long} 0.2"
    assert long in [trace.name for trace in result.figure("clusters").data]
    assert result.figure("sweep").layout.xaxis.title.text == "res"


def test_latex_compiles_and_fits_an_article(program, tmp_path):
    names = ["β-VAE", "ε=0.5 Ω µ", "Gösgens’ łódź", "聚类 Ж 🙂", "W" * 70, "a_b&c $x$ 50%", "≥65 ½"]
    odd = {"truth": TRUTH, **{name: redrawn(TRUTH, 0.3, RNG) for name in names}}
    results = [
        compare(odd),
        compare(odd, no_truth=True),
        study(dict.fromkeys(names, odd), shared_objects=True),
        study(tuned()),
    ]
    results += [compare(EXAMPLES["digits"].path, unassigned="drop"), study(EXAMPLES["benchmark"].path)]
    body = "\\clearpage\n".join(result.to_latex() for result in results)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{chr(10)}{body}\end{{document}}"
    )
    run = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    log = run.stdout.decode(errors="replace")
    assert (run.returncode, "Overfull" in log) == (0, False), log
