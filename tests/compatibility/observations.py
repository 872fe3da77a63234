"""What a program can see of cvicore. release-52b99bf.json holds what these functions gave in that release."""

import inspect
import json
from operator import attrgetter
from pathlib import Path

import click

import cvicore
from cvicore.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
RUNS = ["ward_10", "kmeans_10", "hdbscan"]
# The mean of a few shuffles is an estimate, whose last digits follow the way in which they are drawn.
SHUFFLED = ("Set matching", "Per object", "Class-balanced")


def parameters(name):
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(attrgetter(name)(cvicore)).parameters.values()
    ]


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


def reports():
    found = {}
    for name, file, options in (
        ("skewed", "digits_skewed.csv", {}),
        ("singletons", "digits.csv", {"unassigned": "singletons"}),
        ("drop", "digits.csv", {"unassigned": "drop"}),
        ("no truth", "digits.csv", {"no_truth": True, "unassigned": "singletons"}),
    ):
        report = json.loads(cvicore.compare(EXAMPLES / file, candidates=RUNS, **options).to_json())
        for candidate in report["candidates"].values():
            candidate["clusters"] = candidate["scored_clusters"]  # See CHANGELOG.md.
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
