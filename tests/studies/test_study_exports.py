"""Studies as JSON, CSV, HTML, LaTeX and figures, from the library and from the command."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, Report, Study, compare, study
from tests.studies.helpers import PATTERN, data_sets, expected, found, run, saved, wide

STORED = Path(__file__).with_name("stored")
HOSTILE = r"=a&b%c$d#e{f}~^\g<b>|[x]"
TABLES = data_sets()
MEANS = pd.Series(expected(TABLES)).groupby(level=[0, 1, 2]).mean().groupby(level=[0, 1]).max().unstack()

KINDS = {
    "several data sets": lambda: study(TABLES, pattern=PATTERN),
    "one data set": lambda: study(wide(), pattern=PATTERN, index="purity"),
    "two truths": lambda: study(
        wide().assign(coarse=lambda own: own.truth % 2), pattern=PATTERN, truth=["truth", "coarse"]
    ),
    "no truth": lambda: study(wide().drop(columns="truth"), pattern=PATTERN),
    "no truth, several": lambda: study(
        {name: own.drop(columns="truth") for name, own in TABLES.items()}, pattern=PATTERN
    ),
    "no truth and no repeats": lambda: study(wide(runs=(0,)).drop(columns="truth"), pattern=PATTERN),
    "one run": lambda: study({"truth": list("aabb"), "mine": list("xxyy")}),
    "one method": lambda: study(data_sets(noise={"a": 0.2}), pattern=PATTERN),
    "no common method": lambda: study({name: wide(noise={name: 0.2}) for name in "abc"}, pattern=PATTERN),
    "undefined scores": lambda: study(wide(settings=(1,)), pattern=PATTERN, index="peirce"),
    "a trivial truth": lambda: study(wide().assign(truth="one"), pattern=PATTERN, truth="truth"),
    "infinite scores": lambda: study(
        data_sets(noise={"a": 0, "b": 0, "c": 0.3}), pattern=PATTERN, indices=["yule"]
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_view_works_and_is_the_same_after_saving(kind):
    first = KINDS[kind]()
    json.loads(first.to_json(), parse_constant=pytest.fail)
    assert "nan" not in str(first)
    assert first.verdict in first._repr_html_()
    for again in (Study.from_json(first.to_json()), pickle.loads(pickle.dumps(KINDS[kind]()))):
        assert again == first
        for view in (str, Study.to_csv, Study.to_latex, lambda each: each.to_csv(wide=True)):
            assert view(again) == view(first)
        pd.testing.assert_frame_equal(again.ranking, first.ranking)
    for name in first.figures:
        assert first.figure(name).layout.title.text


def test_a_stored_study_opens_whole():
    """The file is never regenerated: it stands for what users have saved."""
    opened = Study.from_json(STORED / "format-1.json")
    assert json.loads(opened.to_json()) == json.loads((STORED / "format-1.json").read_bytes())
    assert opened.verdict in opened.to_html()


def test_a_study_and_a_report_are_not_taken_for_each_other():
    with pytest.raises(InputError, match="study"):
        Report.from_json(KINDS["one run"]().to_json())
    with pytest.raises(InputError, match="compar"):
        Study.from_json(compare({"truth": list("aabb"), "mine": list("xxyy")}).to_json())


def test_the_sweep_shows_the_mean_of_each_setting():
    figure = study(TABLES, pattern=PATTERN).figure("sweep", "set1", "fair")
    means = pd.Series(expected(TABLES)).sort_index()["set1", "fair"].groupby(level=0).mean()[["2", "4", "10"]]
    assert any(
        trace.y is not None and list(trace.y) == pytest.approx(list(means), abs=1e-4) for trace in figure.data
    )
    assert "set1" in figure.layout.title.text
    with pytest.raises(InputError, match="“set9” is none of"):
        study(TABLES, pattern=PATTERN).figure("sweep", "set9")


@pytest.fixture
def hostile():
    return study(
        {HOSTILE: wide(noise={HOSTILE: 0.1, "b": 0.4}), "plain": wide(1, noise={HOSTILE: 0.1, "b": 0.4})},
        pattern=PATTERN,
    )


def test_names_stay_text(hostile):
    assert "\\g<b>" not in hostile.to_html() + "".join(
        hostile.figure(name).to_json() for name in hostile.figures
    )
    assert "'" + HOSTILE in pd.read_csv(io.StringIO(hostile.to_csv(wide=True))).columns
    escaped = (
        r"=a\&b\%c\$d\#e\{f\}\textasciitilde{}\textasciicircum{}\textbackslash{}g\textless{}b\textgreater{}"
    )
    assert hostile.to_latex().count(escaped) == 2


def test_latex_compiles(hostile, program, tmp_path):
    tables = (
        hostile.to_latex() + compare(wide(noise={HOSTILE: 0.1})).to_latex() + KINDS["no truth"]().to_latex()
    )
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document, "utf-8")
    done = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout


@pytest.fixture
def command(tmp_path):
    return lambda *arguments: run(
        "study", saved(TABLES, tmp_path / "results"), "--pattern", PATTERN, *arguments
    )


def test_the_command_writes_each_format(command, tmp_path):
    text = command().stdout
    result = study(TABLES, pattern=PATTERN)
    assert (result.recommended, len(result.standings[0].datasets)) == (
        "good",
        3,
    ) and result.verdict in " ".join(text.split())
    assert len(text.splitlines()) <= 45
    table = pd.read_csv(io.StringIO(command("--format", "wide").stdout), index_col=0)
    assert table.to_numpy() == pytest.approx(MEANS[table.columns].to_numpy())
    assert command("-o", tmp_path / "study.json").exit_code == 0
    assert found(Study.from_json(tmp_path / "study.json")) == pytest.approx(expected(TABLES))
    assert run("study", tmp_path / "study.json").stdout == text
    assert run("study", tmp_path / "study.json", "--format", "latex").stdout.count(r"\textbf") == 4
    assert "cannot change" in run("study", tmp_path / "study.json", "--by", "donor").stderr
    assert command("-o", tmp_path / "results" / "set0.csv").exit_code == 2


def test_a_requirement_tests_the_winners_mean(command):
    mean = MEANS["good"].mean()
    met, missed = (command("--require", f"ARI>={mean + step}") for step in (-0.01, 0.01))
    assert (met.exit_code, missed.exit_code) == (0, 1)
    assert f"is not met: the mean ARI for good is {mean:.3f}" in missed.stderr
    assert command("--require", "purity>0.5").exit_code == 0
    assert command("--require", "ARI.low>0.5").exit_code == command("--require", "ARI").exit_code == 2


def test_a_requirement_on_a_comparison_tests_the_value_or_a_bound(tmp_path):
    table = wide(settings=(4,), runs=(0,))
    table.to_csv(path := tmp_path / "labels.csv", index=False)
    limit = adjusted_rand_score(table["truth"], table["good_k4_s0"]) - 0.01
    value, bound = (run("compare", path, "--require", f"{name}>={limit}") for name in ("ARI", "ARI.low"))
    assert (value.exit_code, bound.exit_code) == (0, 1)
    assert "is met: the value of ARI" in value.stderr
    assert "is not met: the lower end of the 95% interval" in bound.stderr
    assert run("compare", path, "--require", "ARI>0", "--require", "VI<0.01").exit_code == 1


def test_kaleido_writes_a_figure_with_its_title(command, browser, tmp_path):
    for ending in ("svg", "pdf", "png"):
        assert command("--figure", "ranks", "-o", tmp_path / f"ranks.{ending}").exit_code == 0
    words = " ".join(ElementTree.parse(tmp_path / "ranks.svg").getroot().itertext())
    assert all(word in words for word in ("good", "poor", "rank"))
    assert (tmp_path / "ranks.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "ranks.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_extra_is_named(command, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "kaleido", None)
    refused = command("-o", tmp_path / "ranks.svg")
    assert (refused.exit_code, "pip install kaleido" in refused.stderr) == (2, True)
    assert "Choose from: ranks" in command("--figure", "pie", "-o", tmp_path / "pie.svg").stderr


def test_a_stored_study_with_no_defined_score_opens():
    opened = Study.from_json(STORED / "format-1-no-scores.json")
    saved = json.loads((STORED / "format-1-no-scores.json").read_bytes())
    assert (opened.outcome, opened.verdict) == (
        "no-score",
        saved["verdict"],
    ) and opened.verdict in opened.to_html()
    assert opened.scores["value"].isna().all()
