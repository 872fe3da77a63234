"""What a program can see of cvicore. release-52b99bf.json is `observed()` as that release gave it."""

import dataclasses
import inspect
import json
import tempfile
import warnings
from pathlib import Path

import click
import numpy as np
import pandas as pd
from click.testing import CliRunner

import cvicore
from cvicore.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
RUNS = ["ward_10", "kmeans_10", "hdbscan"]
# The mean of a few shuffles is an estimate, whose last digits follow the way in which they are drawn.
SHUFFLED = ("Set matching", "Per object", "Class-balanced")


def exports():
    """For each export its parameters, and for a class its public attributes too."""
    found = {}
    for name in cvicore.__all__:
        export = getattr(cvicore, name)
        found[name] = {"parameters": [], "attributes": []}
        if inspect.isfunction(export) or dataclasses.is_dataclass(export):
            found[name]["parameters"] = [
                [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
                for each in inspect.signature(export).parameters.values()
            ]
        if dataclasses.is_dataclass(export):
            found[name]["attributes"] = [each for each in dir(export) if not each.startswith("_")]
    return found


def commands():
    """For each command, every way to write each option, with its choices."""
    context = click.Context(main)
    return {
        name: {
            flag: list(getattr(option.type, "choices", []))
            for option in main.get_command(context, name).params
            for flag in (*option.opts, *option.secondary_opts)
        }
        for name in main.list_commands(context)
    }


def indices():
    return {
        key: [index.symbol, str(index.family), index.larger_is_better, repr(index.bounds)]
        for key, index in cvicore.INDICES.items()
    }


def _ends(estimates):
    return {key: [each.value, each.low, each.high] for key, each in estimates.items()}


def seeded_results():
    digits = pd.read_csv(EXAMPLES / "digits.csv")
    truth, (a, b, _) = digits["truth"].to_numpy(), (digits[name] for name in RUNS)
    samples = {
        "uniform": cvicore.sample_pairs(1797, 40, rng=1),
        "one": cvicore.sample_pairs(a.astype(str).tolist(), 40, replace=True, rng=2),
        "frame": cvicore.sample_pairs(digits[RUNS], 40, rng=np.random.default_rng(3)),
        "array": cvicore.sample_pairs(digits[RUNS].to_numpy(), 40, stratify=False, rng=4),
    }
    sample, rows = cvicore.sample_pairs([a, b], 300, rng=5), np.arange(0, 1797, 7)
    same = truth[sample.first] == truth[sample.second]
    consensus = cvicore.estimate_consensus(digits[RUNS], 300, rng=6)
    return {
        "samples": {
            name: [each.first.tolist(), each.second.tolist(), each.weights.tolist()]
            for name, each in samples.items()
        },
        "from pairs": _ends(cvicore.estimate_from_pairs(sample, same, a)),
        "from points": _ends(cvicore.estimate_from_points(rows, truth[rows], a)),
        "difference from pairs": _ends(cvicore.difference_from_pairs(sample, same, a, b)),
        "difference from points": _ends(cvicore.difference_from_points(rows, truth[rows], a, b)),
        "plans": [
            cvicore.plan_pairs([a, b], 0.1),
            cvicore.plan_pairs(a, 0.05, pilot=(sample, same)),
            cvicore.plan_points([a, b], 0.1),
            cvicore.plan_points(a, 0.05, "AMI", pilot=(rows, truth[rows])),
        ],
        "consensus": [consensus.central, consensus.low.to_numpy().tolist()],
        "simulation": cvicore.simulate_curve("purity", [0.7, 0.3], [2, 30], trials=5, rng=7).scores.tolist(),
        "theory": cvicore.expected_curve("NMI", [0.7, 0.3], [2, 30]).tolist(),
    }


def command_results():
    """Seeded answer sheets, and the estimates from them once they are filled in."""
    data, found = [str(EXAMPLES / "digits.csv"), "--candidates", ",".join(RUNS)], {}
    truth = pd.read_csv(data[0], dtype=str).set_index("id")["truth"]
    for name, flags in {"pairs": ["--unassigned", "singletons"], "points": ["--points"]}.items():
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder) / "sheet.csv")
            CliRunner().invoke(main, ["sample", *data, *flags, "-t", "30", "--seed", "8", "-o", path])
            sheet, blank = pd.read_csv(path, dtype=str), Path(path).read_text("utf-8")
            classes = [truth[sheet[side]].to_numpy() for side in sheet.columns[2:-1]]
            sheet[sheet.columns[1]] = classes[0] if len(classes) == 1 else np.equal(*classes)
            sheet.to_csv(path, index=False)
            arguments = ["estimate", *data, "-a", path, "--indices", "ARI,W2", "--format", "json"]
            estimates = json.loads(CliRunner().invoke(main, arguments).stdout)
        found[name] = {"sheet": blank, "estimates": _without_words(estimates)}
    return found


def reports():
    found = {}
    for name, file, options in (
        ("skewed", "digits_skewed.csv", {}),
        ("singletons", "digits.csv", {"unassigned": "singletons"}),
        ("drop", "digits.csv", {"unassigned": "drop"}),
        ("no truth", "digits.csv", {"no_truth": True, "unassigned": "singletons"}),
    ):
        report = json.loads(cvicore.compare(EXAMPLES / file, candidates=RUNS, **options).to_json())
        shuffled = [key for key, index in cvicore.INDICES.items() if index.family in SHUFFLED]
        for by_index in (
            report["winners_after_chance"],
            *(c["chance"] for c in report["candidates"].values()),
        ):
            for key in shuffled:
                by_index.pop(key, None)
        found[name] = _without_words(report)
    return found


def _without_words(content):
    worded = ("verdict", "findings", "notes", "methods", "cvicore_version")
    return {key: value for key, value in content.items() if key not in worded}


def observed():
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        parts = (exports, commands, indices, seeded_results, command_results, reports)
        return {part.__name__: part() for part in parts}
