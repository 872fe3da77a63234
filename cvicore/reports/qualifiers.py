"""What qualifies a result's numbers. It goes into every export that has no room for the findings."""

from collections.abc import Iterator

from cvicore.evaluation.evaluation import Evaluation
from cvicore.formatting import listed
from cvicore.reports.chance_words import treatment
from cvicore.reports.document import Words
from cvicore.reports.truth_words import against_other_truths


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
    if not evaluation.rankings:
        return
    ranking = evaluation.rankings[0]
    yield from left_out_of_ranks(evaluation)
    if ranking.by_tuning:
        yield f"Not ruled out, as the methods were tuned unequally: {listed(ranking.by_tuning)}."
    if ranking.groups:
        what = "Tests" if len(datasets) > 1 else "Intervals"
        yield f"{what} allow for {ranking.groups.count:,} groups of “{ranking.groups.column}”."
    if ranking.sharing:
        yield f"{listed(ranking.sharing, 4)} share {ranking.shared}."
    yield against_other_truths(evaluation)


def left_out_of_ranks(evaluation: Evaluation) -> Iterator[str]:
    if len(evaluation.datasets) == 1:
        return
    uninformative, ranked_on = evaluation.with_one_class(), evaluation.rankings[0].datasets
    incomplete = [title for title in evaluation.datasets if title not in (*ranked_on, *uninformative)]
    if incomplete:
        yield f"The ranks and means leave out {listed(incomplete)}, where some scores are missing."
    if uninformative:
        yield f"The ranks and means leave out {listed(uninformative)}, where the truth has a single class."
