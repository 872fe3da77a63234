"""What is missing from a study or uneven in it. None of it is averaged over in silence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from cvicore.formatting import counted, listed
from cvicore.indices import INDICES
from cvicore.labelings.runs import setting_name
from cvicore.reading.options import option
from cvicore.reading.patterns import suggest_pattern
from cvicore.reports.record import TREATED, Finding
from cvicore.reports.studies.record import StudyRecord


def cautions(study: StudyRecord, patterned: bool) -> list[Finding]:
    texts = [*_missing_methods(study), *_missing_runs(study), *_unequal_settings(study), *_unscored(study)]
    runs = [run for data in study.datasets.values() for run in data.runs.values()]
    texts += _ungrouped(study, patterned)
    if loose := list(dict.fromkeys(run.method for run in runs if run.unassigned)):
        partly = " A run can then win by assigning little." * (study.unassigned == "drop")
        text = f"Objects that {listed(loose)} left unassigned are {TREATED[study.unassigned]}.{partly}"
        return [*(Finding("ranks", each, True) for each in texts), Finding("verdict", text, bool(partly))]
    return [Finding("ranks", text, True) for text in texts]


def _ungrouped(study: StudyRecord, patterned: bool) -> Iterator[str]:
    runs = {name: run for data in study.datasets.values() for name, run in data.runs.items()}
    if any(run.run for run in runs.values()) or not (pattern := suggest_pattern(list(runs))):
        return
    mend = f"To group them, set {option('pattern')} to {pattern}"
    if not (patterned or any(run.setting for run in runs.values())):
        yield f"Each column is taken as a method, but the names look like settings or seeds. {mend}"
    elif patterned and "{run}" in pattern:
        yield f"The names look like seeds, but each is judged alone, so a lucky one can win. {mend}"


def _missing_methods(study: StudyRecord) -> Iterator[str]:
    present = {title: {run.method for run in data.runs.values()} for title, data in study.datasets.items()}
    methods = dict.fromkeys(run.method for data in study.datasets.values() for run in data.runs.values())
    absent = {method: [title for title, own in present.items() if method not in own] for method in methods}
    if gaps := [f"{method} on {listed(titles, 3)}" for method, titles in absent.items() if titles]:
        yield f"Missing: {'; '.join(gaps[:5])}{f'; and {len(gaps) - 5:,} more methods' * (len(gaps) > 5)}."
    for found in study.standings[:1]:
        if found.datasets and (unused := [title for title in study.datasets if title not in found.datasets]):
            yield f"The ranks and means leave out {listed(unused)}, where not every entrant has a score."
        if found.datasets and (unranked := [each.name for each in found.entrants if each.mean_rank is None]):
            yield f"Not ranked, and so not ruled out, for lack of a score on most data sets: {listed(unranked)}."


def _missing_runs(study: StudyRecord) -> Iterator[str]:
    counts = [
        (title, setting, len(runs))
        for title, data in study.datasets.items()
        for setting, runs in data.settings.items()
    ]
    most = defaultdict[str, int](int)
    for _, (method, _), count in counts:
        most[method] = max(most[method], count)
    short = [
        f"{setting_name(*setting)} has {count} of {most[setting[0]]}"
        + f" on {title}" * (len(study.datasets) > 1)
        for title, setting, count in counts
        if count < most[setting[0]]
    ]
    if short:
        yield f"Some runs are missing: {listed(short, 4)}. Each mean is over those that are there."


def _unequal_settings(study: StudyRecord) -> Iterator[str]:
    tallies = {
        title: Counter(method for method, _ in data.settings) for title, data in study.datasets.items()
    }
    uneven = {title: tally for title, tally in tallies.items() if len({*tally.values()}) > 1}
    if uneven and study.decided_by:
        title, tally = next(iter(uneven.items()))
        (top, most), *_, (bottom, fewest) = tally.most_common()
        where = f" on {len(uneven):,} of {len(tallies):,} data sets" * (len(tallies) > 1)
        yield (
            f"The methods have unequal numbers of settings{where}: {top} has {most:,} and {bottom} has {fewest:,}"
            f"{f' on {title}' * bool(where)}. Picking the best by the truth flatters those with more."
        )


def _unscored(study: StudyRecord) -> Iterator[str]:
    if (key := study.decided_by) is None:
        return
    undefined = [
        name + f" on {title}" * (len(study.datasets) > 1)
        for title, data in study.datasets.items()
        for name, value in data.numbers[0].column(key).items()
        if math.isnan(value)
    ]
    if undefined:
        runs = f"{counted(len(undefined), 'run')}, which no mean includes: {listed(undefined, 3)}"
        yield f"{INDICES[key].symbol} is undefined for {runs}."
    if trivial := [
        title
        for title, data in study.datasets.items()
        if 1 in (data.truths[0].clusters, data.truths[0].largest)
    ]:
        yield f"In {listed(trivial)}, the truth has a single class, or one for each object, so scores say little."
