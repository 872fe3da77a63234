"""The table of numbers: stacks, work put off until it is read, limits, and the intervals' coverage."""

import json

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import cvicore
from tests.reading.test_engines import need


@pytest.fixture(scope="module")
def labels():
    rng = np.random.default_rng(0)
    truth = rng.choice(5, 300, p=[0.6, 0.2, 0.1, 0.05, 0.05])
    runs = {
        f"run_{k}": np.where(rng.random(300) < 0.4, rng.integers(k, size=300), truth % k)
        for k in range(1, 20)
    }
    return {"truth": truth, **runs, "singletons": np.arange(300), "same": truth}


def test_a_candidate_scores_the_same_in_a_stack_as_alone(labels):
    report = cvicore.compare(labels)
    for name in report.candidates:
        alone = cvicore.compare(labels, candidates=name)
        for found, expected in ((report.scores, alone.scores), (report.chance, alone.chance)):
            assert found.loc[name].to_dict() == approx(expected.loc[name].to_dict(), abs=1e-12, nan_ok=True)
        peers = [
            peer(labels["truth"], labels[name]) for peer in (adjusted_rand_score, adjusted_mutual_info_score)
        ]
        assert list(report.scores.loc[name, ["adjusted_rand", "adjusted_mutual_info"]]) == approx(
            peers, abs=1e-9
        )


def test_a_report_outlives_its_data():
    connection = need("duckdb").connect()
    report = cvicore.compare(connection.sql("SELECT i % 2 AS truth, i % 4 AS mine FROM range(40) AS t(i)"))
    connection.close()
    assert json.loads(report.to_json())["candidates"]["mine"]["scores"]["purity"] == 1
