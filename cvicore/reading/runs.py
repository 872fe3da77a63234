"""Where each candidate stands in a study: by its table's layout, by a pattern, or else by its name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.dataset import RunName, in_sweep_order
from cvicore.reading import names
from cvicore.reading.column_rules import EMPTY, Judge
from cvicore.reading.options import ReadOptions
from cvicore.reading.patterns import pattern_of
from cvicore.reading.probe import Probe
from cvicore.reading.run_names import read_names
from cvicore.reading.table import RawTable
from cvicore.reading.table_dataset import TableDataset


def with_runs_defined(table: RawTable, options: ReadOptions) -> RawTable:
    """Columns in which the user's pattern finds a number are runs, unless they are plainly none."""
    if not options.pattern:
        return table
    pattern, judge = pattern_of(options.pattern), Judge(Probe.of(table, options.missing_labels))
    runs = [
        name
        for name in table.columns
        if (place := pattern.split(name)) and place.setting + place.run and judge.probe.namesakes[name][1:]
        if names.truth_rank(name) < 2 and not judge.is_scattered(name)
    ]
    return replace(table, defined={**dict.fromkeys(runs, "labeling"), **table.defined})


def with_runs_placed(wholes: Sequence[TableDataset], options: ReadOptions) -> Iterator[TableDataset]:
    """The names of all tables are read together, so that a number is a seed in all or in none."""
    pattern = pattern_of(options.pattern) if options.pattern else None
    probes = [Probe.of(whole.table, options.missing_labels, options.noise) for whole in wholes]
    by_layout = [
        {
            name: whole.table.places.get(name, RunName(name))
            for name in (
                *whole.roles.candidates,
                *(name for name, rule in whole.roles.rules.items() if rule is EMPTY),
            )
        }
        for whole in wholes
    ]
    methods = dict.fromkeys(place.method for places in by_layout for place in places.values())
    split = {method: place for method in methods if pattern and (place := pattern.split(method))}
    if pattern and not split and not any(whole.table.places for whole in wholes):
        raise InputError(
            f"No clustering fits the pattern “{pattern.text}”. The columns are {quoted(wholes[0].table.columns, 12)}.",
            "Correct {pattern}.",
        )
    unread = [
        name for places in by_layout for name in places if places[name] == RunName(name) and name not in split
    ]
    evidence = [(probe, whole.truth) for probe, whole in zip(probes, wholes, strict=True)]
    by_name, doubts = read_names(list(dict.fromkeys(unread)), evidence, options.seeds)

    @cache  # Data sets repeat each other's runs.
    def place_of(name: str, known: RunName) -> RunName:
        place = split.get(known.method) or by_name.get(name) or RunName(known.method)
        setting, run = (" ".join(filter(None, pair)) for pair in zip(place[1:], known[1:], strict=True))
        return RunName(place.method, setting, run)

    by_layout = [{name: place_of(name, known) for name, known in places.items()} for places in by_layout]
    for whole, probe, places in zip(wholes, probes, _in_one_letter_case(by_layout), strict=True):
        # An empty column must not pull down the mean of its setting.
        empty = {
            name: place
            for name, place in places.items()
            if not probe.profile(name).filled and place[1:] != ("", "")
        }
        runs = {name: places[name] for name in whole.roles.candidates if name not in empty}
        if not runs:
            raise InputError(f"{quoted(empty)} holds no labels.", "Fill it in, or correct {candidates}.")
        roles = replace(whole.roles, doubts=(*whole.roles.doubts, *doubts))
        placed = TableDataset(whole.table, roles, whole.options, in_sweep_order(runs))
        placed.empty_runs = list(empty.values())
        yield placed


def _in_one_letter_case(tables: list[dict[str, RunName]]) -> Iterator[dict[str, RunName]]:
    """Tables may spell a method differently. Two spellings within one table are two methods."""
    methods = [dict.fromkeys(place.method for place in places.values()) for places in tables]
    first = {method.casefold(): method for own in reversed(methods) for method in own}
    twice = {name for own in methods for name, uses in Counter(map(str.casefold, own)).items() if uses > 1}
    for places, own in zip(tables, methods, strict=True):
        usual = {method: first[method.casefold()] for method in own if method.casefold() not in twice}
        yield {
            name: RunName(usual.get(place.method, place.method), *place[1:]) for name, place in places.items()
        }
