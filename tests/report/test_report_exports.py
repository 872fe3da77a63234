"""Reports as JSON, CSV, HTML and terminal text, from the library and from the command."""

import csv
import io
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from cvicore import InputError, Report, compare
from cvicore.cli import main
from cvicore.reports import stored
from cvicore.resources import EXAMPLES

SKEWED = EXAMPLES["skewed"].path
STORED = Path(__file__).with_name("stored")
LABELS = {"truth": list("aaaabbbb"), "same": list("xxxxyyyy"), "apart": list("11345678"), "one": ["k"] * 8}


@pytest.fixture(scope="module")
def report():
    return compare(LABELS, candidates=["same", "apart", "one"])


def run(*arguments, columns=80):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)], env={"COLUMNS": str(columns)})


def test_json_has_the_promised_fields_and_explains_each_null(report):
    data = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert (data["format_version"], data["n"], data["recommended"]) == (1, 8, "same")
    assert (data["truth"]["name"], data["truth"]["clusters"], data["bias"]["rand"]) == ("truth", 2, "NCneu")
    assert data["winners"]["rand"] == ["same"]
    same, one = data["candidates"]["same"], data["candidates"]["one"]
    assert (same["n"], same["clusters"], same["chance"]["rand"]) == (8, 2, pytest.approx(25 / 49))
    assert (same["scores"]["yule"], same["score_gaps"]["yule"]["kind"]) == (None, "infinite")
    assert (one["scores"]["peirce"], one["score_gaps"]["peirce"]["kind"]) == (None, "undefined")
    assert "one big cluster" in one["score_gaps"]["peirce"]["reason"]
    assert Report.from_json(report.to_json()).scores.loc["same", "yule"] == math.inf


@pytest.mark.parametrize("name", ["format-1.json", "format-1-no-truth.json"])
def test_reports_stored_by_a_release_open_whole(name):
    """These files are never regenerated: they stand for what users have saved."""
    opened = Report.from_json(STORED / name)
    assert json.loads(opened.to_json()) == json.loads((STORED / name).read_bytes())
    assert opened.verdict in opened.to_html()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "not a whole cvicore report"),
        (lambda text: "[]", "not a whole cvicore report"),
        (lambda text: b"\xff\xfe", "not a whole cvicore report"),
        (lambda text: text.replace('"n": 8', '"n": "<b>"'), "Expected `int`"),
        (lambda text: text.replace('"jaccard": 1.0', '"jaccard": null'), "not a whole cvicore report"),
        (lambda text: '{"format_version": 99}', "Upgrade cvicore"),
    ],
)
def test_damaged_json_is_refused(report, damage, message):
    with pytest.raises(InputError, match=message):
        Report.from_json(damage(report.to_json()))


def test_users_text_stays_text():
    name = "=1+1 <b>y</b>\x1b[31m"
    report = compare({"truth": ["</script>", "</script>", "b", "b"], name: ["<img src=x>"] * 2 + ["c"] * 2})
    assert next(csv.DictReader(io.StringIO(report.to_csv())))["candidate"] == "'" + name
    for html in (report.to_html().replace(_plotly(), ""), report._repr_html_()):
        assert "&lt;b&gt;y" in html and "<b>y" not in html and "<img" not in html
    assert "\x1b" not in str(report) and "<b>y</b>\\x1b[31m" in str(report)


def _plotly():
    from plotly.offline import get_plotlyjs

    return get_plotlyjs()


def test_methods_name_what_a_reader_needs():
    methods = compare(SKEWED, candidates=["dbscan"], unassigned="singletons").methods
    for fact in (
        "cvicore 2.",
        "natural logarithm",
        "arithmetic mean",
        "as singletons",
        "Hubert and Arabie, 1985",
    ):
        assert fact in methods


def test_the_command_gives_the_librarys_report_and_converts_it(tmp_path):
    assert run(SKEWED, "--candidates", "dbscan,ward_10", "-o", tmp_path / "saved.json").exit_code == 0
    expected = compare(SKEWED, candidates=["dbscan", "ward_10"])
    assert Report.from_json(tmp_path / "saved.json") == expected
    assert run(tmp_path / "saved.json", "--format", "csv").stdout == expected.to_csv()


@pytest.mark.parametrize(("columns", "flags"), [(80, []), (50, ["--all"]), (80, ["--no-truth"])])
def test_the_table_fits_the_terminal(columns, flags):
    text = run(SKEWED, *flags, columns=columns).stdout
    assert max(map(cell_len, text.splitlines())) <= columns
    assert "kmeans_30" in text


def test_a_saved_report_opens_as_utf_16_and_refuses_options_that_it_would_ignore(report, tmp_path):
    (saved := tmp_path / "saved.json").write_text(report.to_json(), "utf-16")
    assert Report.from_json(saved) == report
    result = run(saved, "--unassigned", "drop", "--truth", "same")
    assert (result.exit_code, "--truth and --unassigned cannot change" in result.stderr) == (2, True)


def test_json_that_is_too_deep_or_too_large_is_refused(report, monkeypatch):
    with pytest.raises(InputError, match="not a whole"):
        Report.from_json('{"format_version": 1, "more": ' + "[" * 10**6 + "]" * 10**6 + "}")
    monkeypatch.setattr(stored, "MAX_JSON_BYTES", 1000)
    with pytest.raises(InputError, match="at most"):
        Report.from_json(report.to_json())


def test_output_spares_answer_sheets_and_keeps_permissions(tmp_path):
    sheet, private = tmp_path / "sheet.csv", tmp_path / "private.txt"
    CliRunner().invoke(main, ["sample", str(SKEWED), "-t", "5", "-o", str(sheet)])
    for encoding in ("utf-8", "utf-16"):
        sheet.write_text(questions := sheet.read_text("utf-8"), encoding)
        for command in ("compare", "estimate"):
            assert (
                "is an answer sheet"
                in CliRunner().invoke(main, [command, str(SKEWED), "-o", str(sheet)]).stderr
            )
        assert sheet.read_text(encoding) == questions
    private.touch(0o600)
    assert run(SKEWED, "-o", private).exit_code == 0
    assert (private.stat().st_mode & 0o777, "ward_10" in private.read_text("utf-8")) == (0o600, True)


def test_estimates_take_their_format_from_the_files_ending(tmp_path):
    CliRunner().invoke(main, ["estimate", str(SKEWED), "--indices", "ARI", "-o", str(tmp_path / "x.json")])
    assert json.loads((tmp_path / "x.json").read_bytes())["answers"] == 228


def test_a_link_to_itself_is_a_message(tmp_path):
    (loop := tmp_path / "loop.csv").symlink_to(loop)
    for arguments in (
        [loop],
        [SKEWED, "-o", loop],
        [loop, "-o", tmp_path / "out.csv"],
        [SKEWED, "-o", loop / "x.csv"],
    ):
        result = run(*arguments)
        assert (result.exit_code, "symbolic links" in result.stderr) == (2, True), arguments


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_is_a_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "cvicore", "compare", SKEWED]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.count("\n"), "No space left" in result.stderr) == (2, 1, True)


@pytest.mark.parametrize("form", ["csv", "json", "html"])
def test_no_escape_code_reaches_the_terminal(tmp_path, form):
    (tmp_path / "labels.csv").write_text("truth,a\x1b]0;b\x07\x9bc\nx,1\nx,1\ny,2\n", "utf-8")
    said = run(tmp_path / "labels.csv", "--format", form).stdout
    assert not {"\x1b", "\x07", "\x9b"} & set(said) and "a\\u001b]0;b" in said


def test_the_unassigned_table_shows_the_rivals_too():
    table = (
        run(EXAMPLES["digits"].path, "--all", columns=120)
        .stdout.partition("under each policy")[2]
        .splitlines()
    )
    stars = {line.split()[0]: line.count("★") for line in table if "(AMI" in line}
    assert (stars["ward_10"], stars["hdbscan"], stars["dbscan"]) == (2, 1, 0)


def test_bad_input_exits_with_2_and_keeps_the_old_output(tmp_path):
    (tmp_path / "bad.csv").write_text("truth,mine\na,1\nb,2,3\n")
    (tmp_path / "out.json").write_text("precious")
    result = run(tmp_path / "bad.csv", "-o", tmp_path / "out.json")
    assert (result.exit_code, result.stdout, "line 3" in result.stderr.lower()) == (2, "", True)
    assert (tmp_path / "out.json").read_text() == "precious"
    assert "one of the input files" in run(tmp_path / "bad.csv", "-o", tmp_path / "bad.csv").stderr
    assert "no format for .xlsx" in run(SKEWED, "-o", tmp_path / "out.xlsx").stderr
    assert "Cannot write" in run(SKEWED, "--candidates", "dbscan", "-o", tmp_path / "no" / "such.csv").stderr
