"""The two commands, and a catalogue with duplicates."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from cvicore.cli import main
from harness.entities import entities_of, matcher

FIXTURES = Path(__file__).parent / "fixtures"


def run(command, code=0):
    result = CliRunner().invoke(
        main, command.split() if isinstance(command, str) else command, catch_exceptions=False
    )
    assert result.exit_code == code, result.output
    return result.stderr if code else result.stdout


def sheet_from(text):
    sheet = pd.read_csv(io.StringIO(text.removeprefix("\ufeff")), dtype=str, keep_default_na=False)
    return sheet.rename(columns={sheet.columns[1]: "answer"})


def catalogue(n=3000):
    """Records whose ids a spreadsheet takes for numbers, two matchers, and the true entities by id."""
    rng = np.random.default_rng(0)
    truth = entities_of(rng.geometric(0.7, n), n)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (n, 9))]
    ids = [f"{i:05}" for i in rng.permutation(n)]
    titles = [f"{words[entity]} {rng.integers(10)}" for entity in truth]
    matchers = {"old": matcher(truth, 0.25, 0.05, rng), "new": matcher(truth, 0.05, 0.02, rng)}
    return pd.DataFrame({"id": ids, "title": titles, **matchers}), pd.Series(truth, ids)


def resolved_by(truth, sheet):
    lists = ("; ".join(truth.index[truth == truth[id]].drop(id)) or "none" for id in sheet["record"])
    return sheet.assign(answer=list(lists))
