"""`cvicore compare` on a large CSV, against pyarrow only reading it."""

import compileall
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

import cvicore

CLASSES = 20
CLUSTERS = {"kmeans_10": 10, "kmeans_20": 20, "kmeans_50": 50, "leiden": 200}
PIECE_ROWS = 500_000
TARGET_RATIO, TARGET_MB = 2.5, 600
READ_ONLY = (
    "import sys, time, pyarrow.csv; started = time.perf_counter(); "
    "pyarrow.csv.read_csv(sys.argv[1]); print(time.perf_counter() - started)"
)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: Any


def write_rows(rows: int, write: Callable[[pa.Table], None]) -> dict[str, float]:
    """Write an id, a truth and four candidates in pieces. Returns each candidate's ARI, worked out here."""
    rng = np.random.default_rng(0)
    classes = pa.array([f"cell type {number}" for number in range(CLASSES)])
    tables = {name: np.zeros(CLASSES * clusters, np.int64) for name, clusters in CLUSTERS.items()}
    for start in range(0, rows, PIECE_ROWS):
        numbers = np.arange(start, min(rows, start + PIECE_ROWS))
        truth = rng.integers(CLASSES, size=len(numbers))
        ids = pc.binary_join_element_wise("cell", pa.array(numbers).cast(pa.string()), "-")
        columns = {"id": ids, "truth": classes.take(truth)}
        for name, clusters in CLUSTERS.items():
            moved = rng.random(len(truth)) < 0.2
            columns[name] = np.where(moved, rng.integers(clusters, size=len(truth)), truth % clusters)
            tables[name] += np.bincount(truth * clusters + columns[name], minlength=len(tables[name]))
        write(pa.table(columns))
    return {name: _ari(table.reshape(CLASSES, -1)) for name, table in tables.items()}


def _ari(table: np.ndarray) -> float:
    both, truth, candidate, everyone = (
        sum(size * (size - 1) // 2 for size in np.ravel(sizes).tolist())
        for sizes in (table, table.sum(1), table.sum(0), table.sum())
    )
    chance = truth * candidate / everyone
    return (both - chance) / ((truth + candidate) / 2 - chance)


def run_python(*arguments: str, memory_cap: int | None = None) -> Run:
    """Time a new interpreter, start-up included, and take its peak resident memory (on Linux)."""

    def limit() -> None:
        if memory_cap:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))

    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, preexec_fn=limit) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{arguments} failed"
    return Run(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, json.loads(output))


def compare(path: Path, rows: int, answers: dict[str, float], memory_cap: int | None = None) -> Run:
    run = run_python("-m", "cvicore", "compare", str(path), "--format", "json", memory_cap=memory_cap)
    scores = {
        name: candidate["scores"]["adjusted_rand"] for name, candidate in run.output["candidates"].items()
    }
    assert run.output["n"] == rows and scores.keys() == answers.keys()
    assert all(abs(scores[name] - answer) < 1e-9 for name, answer in answers.items()), (scores, answers)
    return run


def measure(rows: int) -> tuple[Run, Run]:
    """The best of five turns each, ours and pyarrow's."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "labels.csv"
        with path.open("wb") as file:
            file.write(",".join(["id", "truth", *CLUSTERS]).encode() + b"\n")
            plain = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            answers = write_rows(rows, lambda piece: pyarrow.csv.write_csv(piece, file, plain))
        turns = [(compare(path, rows, answers), run_python("-c", READ_ONLY, str(path))) for _ in range(5)]
    ours, theirs = (min(runs, key=lambda run: run.seconds) for runs in zip(*turns, strict=True))
    return ours, theirs


def main() -> None:
    compileall.compile_dir(Path(cvicore.__file__).parent, quiet=1)  # As installing does.
    (tenth, _), (ours, theirs) = measure(500_000), measure(5_000_000)
    print(f"cvicore compare, CSV of 5 million rows × 6: {ours.seconds:.2f} s, {ours.megabytes:.0f} MB")
    print(f"  memory: target under {TARGET_MB} MB: {'met' if ours.megabytes < TARGET_MB else 'MISSED'}")
    ratio = ours.seconds / theirs.seconds
    print(
        f"  a command that only reads it with pyarrow: {theirs.seconds:.2f} s, {ratio:.2f}×, target {TARGET_RATIO}×: "
        f"{'met' if ratio <= TARGET_RATIO else 'MISSED'} (its call alone: {theirs.output:.2f} s)"
    )
    print(
        f"  from a tenth of the rows ({tenth.seconds:.2f} s, {tenth.megabytes:.0f} MB): "
        f"{ours.seconds / tenth.seconds:.1f}× the time, {ours.megabytes / tenth.megabytes:.1f}× the memory"
    )


if __name__ == "__main__":
    main()
