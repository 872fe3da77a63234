import re
import sqlite3

import numpy as np
import pandas as pd

import cvicore
from cvicore.resources import DASHBOARD
from tests.reading.helpers import counts, read, upload


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DASHBOARD / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_tables_in_the_manual_read_as_it_says():
    rows, runs, long, matrix = map(read, blocks("input-files.md", "csv"))
    assert (rows.truth, rows.candidates) == ("truth", ("kmeans", "dbscan"))
    assert runs.candidates == ("kmeans", "ward")
    assert counts(long) == counts(matrix) == {("cat", "0"): 40, ("cat", "1"): 2, ("dog", "1"): 35}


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
