import re
import sqlite3

import numpy as np
import pandas as pd
from click.testing import CliRunner

import cvicore
from cvicore.cli import main
from cvicore.resources import DASHBOARD
from tests.reading.helpers import counts, read, upload


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DASHBOARD / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_tables_in_the_manual_read_as_it_says():
    plain, _, *others = blocks("input-files.md", "csv")
    rows, runs, long, matrix = map(read, [plain, *others])
    assert (rows.truth, rows.candidates) == ("truth", ("kmeans", "dbscan"))
    assert runs.candidates == ("kmeans", "ward")
    assert counts(long) == counts(matrix) == {("cat", "0"): 40, ("cat", "1"): 2, ("dog", "1"): 35}


def test_the_proposal_and_the_layout_in_the_manual_are_real(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "members.csv").write_text(blocks("input-files.md", "csv")[1])
    (tmp_path / "layout.toml").write_text(*blocks("input-files.md", "toml"))
    asked = CliRunner().invoke(main, ["compare", "members.csv"])
    assert asked.exit_code == 2 and blocks("input-files.md", "text")[0] in asked.stderr
    report = cvicore.compare("members.csv", layout="layout.toml", strict=True)
    assert (report.truth.name, list(report.candidates)) == ("club", ["run_a", "run_b"])


def test_the_sql_recipe_gives_the_report_of_the_rows():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(-2, 4, (500, 3)), columns=["truth", "kmeans", "dbscan"])
    rows = rows.where(rows != -2)
    database = sqlite3.connect(":memory:")
    rows.to_sql("labels", database)
    counted = pd.read_sql(*blocks("large-data.md", "sql"), database).to_csv(index=False)
    database.close()
    assert (
        cvicore.compare(upload(counted), truth="truth", count="n").to_json()
        == cvicore.compare(rows, truth="truth").to_json()
    )
