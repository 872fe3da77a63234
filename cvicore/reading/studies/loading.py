"""All of a study's tables, read into runs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cvicore.arguments import Progress
from cvicore.doubts import Doubt
from cvicore.errors import InputError
from cvicore.labelings.runs import Runs
from cvicore.reading import names
from cvicore.reading.options import option, quoted
from cvicore.reading.studies.long import read_if_long
from cvicore.reading.studies.request import Gathered, Request
from cvicore.reading.studies.sources import DataSource
from cvicore.reading.studies.wide import read_wide
from cvicore.reading.table import distinct_names


@dataclass(frozen=True, eq=False)
class Material:
    datasets: list[Runs]
    notes: list[str]
    doubts: dict[str, tuple[Doubt, list[str]]]
    """By its text in the study: each doubt, with the tables that it is about."""
    patterned: bool


def load_study(
    sources: Mapping[str, DataSource],
    request: Request,
    settled: Mapping[str, Mapping[str, Any]] | None = None,
    progress: Progress = lambda _: None,
) -> Material:
    """`settled` has the choices that a visitor has made for single tables."""
    datasets: list[Runs] = []
    notes, doubts = defaultdict[str, list[str]](list), dict[str, tuple[Doubt, list[str]]]()
    for done, (title, source) in enumerate(sources.items(), 1):
        own = _for_one(request, source, sources, (settled or {}).get(title, {}))
        try:
            found = _read(source, own)
        except InputError as error:
            raise type(error)(
                f"In the data set “{title}”: {error}" if len(sources) > 1 else str(error)
            ) from error
        for runs in found.runs:
            datasets.append(
                replace(runs, name=" / ".join(filter(None, [title * (len(sources) > 1), runs.name])) or title)
            )
        accepted = [doubt.text for doubt in found.doubts if doubt.text in own.choices.accepted]
        for note in dict.fromkeys([*source.notes, *found.notes, *accepted]):
            notes[note].append(title)
        for doubt in found.doubts:
            if doubt.text not in accepted:
                doubts.setdefault(doubt.text, (doubt, []))[1].append(title)
        progress(done / len(sources))
    _check(datasets, request)

    def placed(text: str, titles: list[str]) -> str:
        return text if len(titles) == len(sources) else f"In {quoted(titles, 3)}: {text}"

    unique, _ = distinct_names(runs.name for runs in datasets)
    return Material(
        [replace(runs, name=name) for name, runs in zip(unique, datasets, strict=True)],
        [placed(note, titles) for note, titles in notes.items()],
        {placed(doubt.text, titles): (doubt, titles) for doubt, titles in doubts.values()},
        request.pattern is not None,
    )


def _read(source: DataSource, request: Request) -> Gathered:
    first, *others = source.parsed.tables
    return (not others and read_if_long(first, request)) or read_wide(source, request)


def _for_one(
    request: Request, source: DataSource, sources: Mapping[str, DataSource], settled: Mapping[str, Any]
) -> Request:
    """A named candidate that only other data sets have is a missing run here, and no mistake."""

    def has(each: DataSource, wanted: str) -> bool:
        return any(
            wanted in table.columns or names.matching(wanted, table.columns) for table in each.parsed.tables
        )

    choices = request.choices
    if choices.candidates:
        kept = (
            name
            for name in choices.candidates
            if has(source, name) or not any(has(each, name) for each in sources.values())
        )
        choices = replace(choices, candidates=tuple(kept))
    return replace(request, choices=replace(choices, **settled))


def _check(datasets: list[Runs], request: Request) -> None:
    if not datasets:
        raise InputError(
            f"No data set has two labelled objects and a run. Check {option('by')} and {option('truth')}."
        )
    most = max(len(runs.truths) for runs in datasets)
    if lacking := [runs.name for runs in datasets if len(runs.truths) < most]:
        raise InputError(
            f"No truth was found in {quoted(lacking)}, but the other data sets have one. "
            f"Give its column the same name in all, and set {option('truth')}."
        )
    for wanted, _ in request.choices.noise_for:
        known = (
            name
            for runs in datasets
            for column, place in runs.places.items()
            for name in (column, place.method)
        )
        if not names.matching(wanted, set(known)):
            raise InputError(f"There is no method or column “{wanted}”. Correct {option('noise-for')}.")
