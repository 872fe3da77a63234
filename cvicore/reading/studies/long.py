"""A table with a row for each object in each run, whose columns say which run that is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cvicore.errors import InputError, TooLargeError
from cvicore.labelings.runs import RunName
from cvicore.labels import NO_LABEL, Array, Labeling
from cvicore.reading import names
from cvicore.reading.options import option, quoted
from cvicore.reading.probe import Probe
from cvicore.reading.set_aside import reason_against
from cvicore.reading.studies.request import Gathered, Request, groups, numbered, stacked, texts_at
from cvicore.reading.table import RawTable, distinct_names
from cvicore.reading.truth_guess import guess_truth

_MOST_GAPS = 10


def read_if_long(table: RawTable, request: Request) -> Gathered | None:
    """None unless some column is named as a method, a setting or a run, and objects come again under it."""
    choices = request.choices
    by = [names.find(request.by, table.columns, "by")] if request.by else []
    given = [
        names.find(name, table.columns, "truth")
        for name in filter(None, (choices.truth, *request.more_truths))
    ]
    free = [name for name in table.columns if name not in (*by, *given)]
    methods, settings, seeds = (
        [*filter(words.are, free)] for words in (names.METHOD, names.SETTING, names.RUN)
    )
    # Beside another setting, the number of clusters is what came out.
    settings = [
        name for name in settings if not names.MEASUREMENT.within(name) and "cluster" not in name.lower()
    ] or settings
    if not (keys := [*methods, *settings, *seeds]) or choices.id == "":
        return None
    splits, probe = [*filter(names.DATA_SET.are, free), *by], Probe.of(table, choices.missing)
    others = [
        name
        for name in free
        if name not in (*keys, *splits) and not (probe.is_row_numbers(name) or names.SETTING.are(name))
    ]
    runs, run_rows = numbered(table, [*splits, *keys])
    id = names.find(choices.id, table.columns, "id") if choices.id else _guess_id(table, probe, others, runs)
    others = [name for name in others if name != id]
    if id is None and len(others) + len(given) > 2:
        return None
    within = table.columns[id].labels().codes if id else pd.Series(runs).groupby(runs).cumcount().to_numpy()
    objects, examples = _objects(table, splits, within)
    if len(examples) > 0.8 * len(table):
        return None
    if id:
        _refuse_repeats(table, id, keys, runs, objects)

    def stays(name: str, units: Array, rows: Array) -> bool:
        codes = table.columns[name].labels(choices.missing).codes
        return bool((codes == codes[rows][units]).all())

    fixed = [
        name
        for name in (*given, *others)
        if not table.columns[name].holds_lists and stays(name, objects, examples)
    ]
    for name in (*given, *(name for name in others if probe.truth_rank(name) > 2)):
        if name not in fixed:
            raise InputError(
                f"The truth “{name}” differs between the runs of one object. "
                + (
                    f"If ids are used again in other samples, set {option('by')}."
                    if id
                    else "Add an id column."
                )
            )
    varying = [name for name in others if probe.is_clustering(name) or name not in fixed]
    labelings = (
        names.find_all(choices.candidates, table.columns, others)
        if choices.candidates
        else [
            name
            for name in varying
            if not reason_against(probe, name, None) and not stays(name, runs, run_rows)
        ]
    )
    if not labelings or (methods and labelings[1:] and not choices.candidates):
        raise InputError(
            f"“{table.name}” has a row for each object and {quoted(keys)}, but it is not plain which column holds "
            f"the clusters. Name one of {quoted(others)} with {option('candidates')}."
        )
    if id is None and not _equally_long(table, splits, runs, run_rows):
        raise InputError(
            f"The runs in “{table.name}” differ in length, and it has no ids to match them by. Add an id column."
        )

    each = f"“{id}”" if id else "object, in order,"
    note = (
        f"“{table.name}” is read as a long table, with a row for each {each} and {quoted([*splits, *keys])}."
    )
    found = Gathered([], [*table.notes, note], list(table.doubts))
    about = replace(table, columns={name: table.columns[name].take(examples) for name in (*fixed, *splits)})
    spare = [name for name in fixed if name not in (*labelings, *given)]
    if not (choices.truth or choices.no_truth):
        guess = guess_truth(Probe.of(about, choices.missing), spare, {}, 2, need_truth=False)
        given = [*filter(None, [guess.name]), *given]
        found.notes.append(
            guess.note or f"No column is named like a truth. If there is one, name it with {option('truth')}."
        )
        found.doubts += guess.doubt([])
    if unused := [name for name in others if name not in (*labelings, *given)]:
        found.notes.append(f"Set aside: {quoted(unused)}.")
    truths = found.read_truths(about, given, choices)
    places = _places(table, run_rows, methods, settings, seeds)
    cells = stacked(table, labelings, choices.missing)
    for title, rows in groups(table, splits):
        (run_of, own_runs), (object_of, own_objects) = pd.factorize(runs[rows]), pd.factorize(objects[rows])
        if len(own_runs) * len(own_objects) > _MOST_GAPS * len(rows):
            raise TooLargeError(
                f"In “{table.name}”, most runs lack most objects. Give each run the same ids."
            )
        codes = np.full((len(labelings), len(own_runs), len(own_objects)), NO_LABEL, np.int32)
        codes[:, run_of, object_of] = cells.codes[:, rows]
        own = [
            _named(places[run], column, bool(labelings[1:]), request)
            for column in labelings
            for run in own_runs
        ]
        titles, _ = distinct_names(" ".join(filter(None, place)) for place in own)
        labels = Labeling(codes.reshape(len(own), -1), cells.names)
        found.add(title, truths, own_objects, dict(zip(titles, own, strict=True)), labels, request)
    return found


def _guess_id(table: RawTable, probe: Probe, columns: Sequence[str], runs: Array) -> str | None:
    """One that is named so, or else the first whose values never repeat within a run."""
    for name in sorted(columns, key=names.ID.are, reverse=True):
        if names.ID.are(name):
            return name
        column = probe.profile(name)
        plausible = not names.is_named_as_labels(name) and (column.whole or not column.numeric)
        if plausible and pd.Index(runs * len(table) + table.columns[name].labels().codes).is_unique:
            return name
    return None


def _objects(table: RawTable, splits: Sequence[str], within: Array) -> tuple[Array, Array]:
    objects, distinct = pd.factorize(numbered(table, splits)[0] * (int(within.max()) + 2) + within)
    examples = np.empty(len(distinct), np.intp)
    examples[objects] = np.arange(len(table))
    return objects, examples


def _refuse_repeats(table: RawTable, id: str, keys: Sequence[str], runs: Array, objects: Array) -> None:
    if (table.columns[id].labels().codes == NO_LABEL).any():
        raise InputError(
            f"Some rows of “{table.name}” have no “{id}”. Fill it in, or correct {option('id')}."
        )
    if not (slots := pd.Index(runs * len(table) + objects)).is_unique:
        (twice,) = texts_at(table, id, np.flatnonzero(slots.duplicated())[:1])
        raise InputError(
            f"In “{table.name}”, the id “{twice}” has two rows with the same {quoted(keys)}. Call the column that "
            f"tells them apart dataset, method, setting or run, or name it with {option('by')}."
        )


def _equally_long(table: RawTable, splits: Sequence[str], runs: Array, run_rows: Array) -> bool:
    return bool(
        pd.Series(np.bincount(runs)).groupby(numbered(table, splits)[0][run_rows]).nunique().max() == 1
    )


def _places(table: RawTable, rows: Array, *roles: Sequence[str]) -> list[RunName]:
    def spelled(keys: Sequence[str]) -> list[str]:
        texts = [texts_at(table, key, rows) for key in keys]
        return [
            " ".join(
                f"{key}={own[at]}" if keys[1:] else own[at]
                for key, own in zip(keys, texts, strict=True)
                if own[at]
            )
            for at in range(len(rows))
        ]

    return [*map(RunName, *map(spelled, roles))]


def _named(place: RunName, column: str, several: bool, request: Request) -> RunName:
    """A pattern may take the method apart further."""
    method = " ".join(filter(None, [place.method, column * (several or not place.method)]))
    parts = (request.pattern and request.pattern.split(method)) or RunName(method)
    return RunName(
        parts.method, *(" ".join(filter(None, pair)) for pair in zip(parts[1:], place[1:], strict=True))
    )
