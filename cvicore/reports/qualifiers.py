"""What qualifies a result's numbers. It goes into every export that has no room for the findings."""

from collections.abc import Iterator

from cvicore.evaluation.evaluation import Evaluation
from cvicore.formatting import listed
from cvicore.reports.chance_words import treatment
from cvicore.reports.document import Words


def if_provisional(words: Words) -> str:
    return "Provisional: the input could be read in another way." if words.doubts else ""


def qualifiers(evaluation: Evaluation) -> Iterator[str]:
    datasets = evaluation.datasets
    runs = [(name, data) for data in datasets.values() for name, run in data.runs.items() if run.unassigned]
    if runs and any(data.policy != "cluster" for _, data in runs):
        yield f"Unassigned objects are {treatment(evaluation)}."
    shares = [
        f"{name} is scored on {data.scored_objects(name):,}" for name, data in runs if data.policy == "drop"
    ]
    if shares and len(datasets) == 1:
        yield f"Of {evaluation.first.labelled:,} objects, {listed(shares)}."
    read, labelled = (
        sum(data.n for data in datasets.values()),
        sum(data.labelled for data in datasets.values()),
    )
    if labelled < read:
        yield f"Only {labelled:,} of {read:,} objects have a truth and are scored."
    for ranking in evaluation.rankings[:1]:
        unused = [title for title in datasets if title not in ranking.datasets]
        if unused and len(datasets) > 1:
            yield f"The ranks and means leave out {listed(unused)}, where not every entrant has a score."
        if ranking.by_tuning:
            yield f"Not ruled out, as the methods were tuned unequally: {listed(ranking.by_tuning)}."
        if ranking.groups:
            yield f"Intervals allow for {ranking.groups.count:,} groups of “{ranking.groups.column}”."
