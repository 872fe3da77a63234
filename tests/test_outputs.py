"""What the commands write never harms an input, another output or an earlier file."""

import os
import subprocess
import sys

import click
import pandas as pd
import pytest

from cvicore import compare, diff
from cvicore.cli import main
from cvicore.resources import EXAMPLES
from tests.objects.test_objects import run

TABLE = pd.DataFrame({"truth": list("aabb") * 5, "kmeans_1": [0, 1, 2, 2] * 5, "kmeans_2": [3, 3, 1, 1] * 5})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("labels.csv", index=False)
    for donor in "ab":
        (tmp_path / "hive" / f"donor={donor}").mkdir(parents=True)
        TABLE.to_parquet(f"hive/donor={donor}/p0.parquet")
    (tmp_path / "link").symlink_to(tmp_path / "hive")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "hive --objects hive/donor=a/p0.parquet",
        "hive --objects link/donor=a/p0.parquet",
        "link --objects hive/donor=a/another.parquet",
        "hive -o hive/donor=a/p0.parquet --format json",
        "hive --save-layout hive/donor=b/p0.parquet",
        "labels.csv --objects x.csv -o {here}/x.csv",
        "labels.csv --objects hive/x.csv -o link/x.csv",
        "labels.csv --objects x.csv --save-layout hive/../x.csv",
        "labels.csv -o {here}/labels.csv",
        "label*.csv -o labels.csv",
        "label*.csv --objects labels2.csv",
        "hive/*a/*.parquet --objects hive/donor=a/objects.parquet",
        "hive/*a/*.parquet --objects link/donor=a/objects.parquet",
        "**/label*.csv --objects labels2.csv",
        "**/label*.csv --objects hive/labels.csv",
        "labels.csv --objects x.csv --save-layout x.toml -o absent/report.html",
        "labels.csv -o report.html --objects absent/x.csv",
    ],
)
def test_a_refusal_or_a_failure_changes_no_file(line, folder):
    before = contents(folder)
    assert run("compare", *line.format(here=folder).split()).exit_code == 2
    assert contents(folder) == before
    assert run("compare", line.split()[0]).exit_code == 0


def test_an_output_may_lie_beside_the_files_that_a_pattern_stands_for(folder):
    assert [run("compare", "label*.csv", "--objects", "objects.csv").exit_code for _ in range(2)] == [0, 0]


def test_a_report_may_lie_beside_the_data_and_be_renewed(folder):
    assert [run("compare", "hive", "-o", "hive/report.html").exit_code for _ in range(2)] == [0, 0]


@pytest.mark.skipif(os.name == "nt", reason="limits the size of files")
@pytest.mark.parametrize(
    ("command", "has_run_before"), [("site", True), ("site", False), ("examples", False)]
)
@pytest.mark.slow
def test_a_full_disk_leaves_a_folder_as_it_was(command, has_run_before, tmp_path):
    script = """
import resource, signal, sys
from cvicore.cli import main
from cvicore.ui.site import folder
folder._page = lambda slug: slug * 100_000
folder.get_plotlyjs = lambda: "plotly"
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop()), -1))
main()
"""

    def exit_code(most_bytes):
        line = [sys.executable, "-B", "-c", script, command, tmp_path / "out", str(most_bytes)]
        return subprocess.run(line, capture_output=True, check=False).returncode

    assert not has_run_before or exit_code(-1) == 0
    before = contents(tmp_path)
    assert exit_code(50_000) == 2 and contents(tmp_path) == before
    assert exit_code(-1) == 0 and len(contents(tmp_path)) > 3


def test_on_windows_a_star_means_columns_in_an_option_and_files_in_an_argument(folder, monkeypatch, capsys):
    (folder / "kmeans_notes.txt").touch()
    monkeypatch.setattr(click.core, "os", type("Windows", (), {**vars(os), "name": "nt"}))
    line = ["compare", "label*.csv", "--candidates", "kmeans_*", "--groups=", "--format", "wide"]
    monkeypatch.setattr(sys, "argv", ["cvicore", *line])
    main(standalone_mode=False, prog_name="cvicore")
    assert [row.split(",")[0] for row in capsys.readouterr().out.splitlines()[1:]] == ["kmeans_1", "kmeans_2"]


def test_no_help_advises_quotes_that_cmd_would_keep():
    for command in main.commands:
        assert "''" not in run(command, "--help").stdout


@pytest.mark.parametrize(
    "test",
    [
        "moved<=5.0",
        "added<=5.0",
        "moved<=100%",
        "gone<1.5",
        "gone>=0",
        "kept>-1",
        "ARI<=80",
        "NMI>=0",
        "VI>=0",
    ],
)
def test_a_limit_that_cannot_fail_is_refused(test):
    refused = run("diff", *sorted(EXAMPLES["versions"].path.iterdir()), "--require", test)
    assert (refused.exit_code, repr(test) in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    "test", ["moved<100%", "added<=500%", "moved<=5000", "ARI>=0", "ARI<1", "VI<=80", "kept>0"]
)
def test_a_limit_that_can_fail_is_tested(test):
    assert run("diff", *sorted(EXAMPLES["versions"].path.iterdir()), "--require", test).exit_code == 0


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["absent", "misspelt", "above the header", "index"])
def test_saved_messages_quote_no_ids(kind, tmp_path):
    table = TABLE.set_axis([f"ann{number}@clinic.example" for number in range(20)]).rename_axis("id")
    truth, found = tmp_path / "truth.csv", tmp_path / "found.csv"
    table["truth"].to_csv(truth)
    clusters = table["kmeans_1"]
    if kind == "misspelt":
        clusters = clusters.rename(lambda id: id.upper() if id.startswith("ann1") else id)
    (clusters[3:] if kind == "absent" else clusters).to_csv(found)
    if kind == "above the header":
        found.write_text("Without ann99@clinic.example\n\n" + found.read_text())
    results = [compare([truth, found])]
    if kind == "misspelt":
        results.append(diff(truth, found))
    if kind == "index":
        results = [compare({"truth": TABLE["truth"].rename({19: 424242}), "mine": TABLE["kmeans_1"][:19]})]
    for result in results:
        id = "424242" if kind == "index" else "clinic.example"
        assert id in " ".join(result.doubts + result.notes).lower()
        assert id not in (result.to_json() + result.to_html()).lower()
        assert len(type(result).from_json(result.to_json()).doubts) == len(result.doubts)
