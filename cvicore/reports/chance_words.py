"""What a result says about its model of chance, and about unassigned objects and trivial rivals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from cvicore.arguments import CHANCES, POLICIES, Chance
from cvicore.bias.chance import SHUFFLE
from cvicore.evaluation.evaluation import CountedEvaluation, Evaluation
from cvicore.evaluation.usual_indices import ARI
from cvicore.formatting import listed, number
from cvicore.indices import INDICES
from cvicore.messages import Message
from cvicore.plots.panel import Panel
from cvicore.reports.document import Finding, TextTable, Topic, sentences

Captioned = TypeVar("Captioned", Panel, TextTable)

TREATED = {policy: words if policy == "drop" else f"scored {words}" for policy, words in POLICIES.items()}
RIVALS = {"one_cluster": "One big cluster", "singletons": "All singletons"}


@dataclass(frozen=True)
class ChanceWords:
    """The shuffle is what ARI usually means, so it needs few."""

    guesses: str
    in_paper: str
    in_paper_with_no_truth: str = ""
    a_shuffle: str = "shuffled labels"
    """What the test against chance shows a candidate to beat."""
    label: str = ""
    """For what may be saved and read on its own."""
    caveat: str = ""


def _of_partitions(chance: Chance, guesses: str, ceiling: str, typical: str) -> ChanceWords:
    model = f"Chance was modelled as {CHANCES[chance]}, each equally likely (Gates and Ahn, 2017),"
    return ChanceWords(
        guesses,
        f"{model} with the reference fixed. In AMI, {ceiling} stood in for the entropies. Chance levels with no exact "
        "form were simulated.",
        f"{model} for both clusterings.",
        label=f"Chance is {CHANCES[chance]}.",
        caveat=f"Chance here is {CHANCES[chance]}. {typical}",
    )


_WORDS: dict[Chance, ChanceWords] = {
    "shuffle": ChanceWords(
        "shuffled labels",
        "Chance levels assume random permutation with fixed cluster sizes; Jaccard's is approximate.",
        a_shuffle="chance",
    ),
    "same_count": _of_partitions(
        "same_count",
        "random partitions into as many clusters",
        "the logarithms of the numbers of classes and clusters",
        "Most of those have clusters of like size, so a candidate's uneven sizes alone move its score.",
    ),
    "any_partition": _of_partitions(
        "any_partition",
        "random partitions",
        "the logarithm of the number of objects",
        "Most of those have many tiny clusters. So having few can push a score far above 0 with no skill, or far "
        "below it in spite of close agreement.",
    ),
}


def chance_words(evaluation: Evaluation) -> ChanceWords:
    return _WORDS[evaluation.model.name]


def naming_model(evaluation: Evaluation, shown: Captioned) -> Captioned:
    return replace(shown, caption=sentences(shown.caption, chance_words(evaluation).label))


def scale_note(evaluation: Evaluation, keys: Iterable[str]) -> str:
    """For wherever these indices are shown."""
    symbols = [INDICES[key].symbol for key in keys if not evaluation.model.keeps_scale(key)]
    if not symbols:
        return ""
    return (
        f"Under this model of chance even a perfect match has {listed(symbols)} below 1, since the most "
        "information that any partition could hold stands in for the entropies."
    )


def about_model(evaluation: Evaluation) -> Iterator[Finding]:
    index, caveat = INDICES[evaluation.decider or ARI], chance_words(evaluation).caveat
    if caveat and index.subtracts_chance:
        yield Finding("verdict", caveat)
    elif caveat:
        yield Finding("verdict", f"{caveat} It changes the chance levels, but not {index.symbol}.")
    if not evaluation.model.keeps_scale(index.key):
        yield Finding("verdict", f"{scale_note(evaluation, [index.key])} It can even be beaten.", True)


def across_models(
    evaluation: Evaluation, winners: Mapping[Chance, Sequence[str]], title: str, topic: Topic
) -> Iterator[Finding]:
    """`winners` holds the `title` under each model."""
    chance = evaluation.model.name
    if not winners.get(chance):
        return
    differing = [other for other, names in winners.items() if names and not {*names} & {*winners[chance]}]
    if not differing:
        yield Finding(topic, f"All three models of chance agree on {title}.")
        return
    by_winner = defaultdict(list)
    for model in dict.fromkeys([chance, *winners]):
        by_winner[listed(winners[model], 3)].append(CHANCES[model])
    picks = [f"{names} against {' or '.join(models)}" for names, models in by_winner.items()]
    # It is a warning only where the user's choice of model is what moved the verdict.
    moved = SHUFFLE.name in differing and INDICES[evaluation.decider or ARI].subtracts_chance
    yield Finding(topic, f"The model of chance changes {title}: it is {', but '.join(picks)}.", moved)


def ill_suited(evaluation: CountedEvaluation) -> list[Finding]:
    """A warning for each trivial rival that beats most real runs, though the index is adjusted for chance.

    The first data set on which that happens stands for all.
    """
    key = str(evaluation.decider)
    if not INDICES[key].subtracts_chance or evaluation.model.zeroes_trivial_rivals(key):
        return []
    for title, data in evaluation.datasets.items():
        truth, warnings = f"the truth of {title}" if len(evaluation.datasets) > 1 else "this truth", []
        for rival, score in data.rivals.column(key).items():
            count, total = data.beaten_by(score, key)
            if 2 * count > total:
                text = (
                    f"This model of chance suits {truth} badly: {RIVALS[rival].lower()} gets {INDICES[key].symbol} "
                    f"{number(score)} with no skill, and beats {share_of_candidates(count, total)}. Prefer the shuffle."
                )
                warnings.append(Finding("rivals", text, True))
        if warnings:
            return warnings
    return []


def share_of_candidates(count: int, total: int) -> str:
    if count < total:
        return f"{count:,} of {total:,} real candidates"
    return "every real candidate" if total > 1 else "the candidate"


def simulation_notes(evaluation: CountedEvaluation, keys: Sequence[str]) -> list[Message]:
    """The largest standard error of each of these indices' simulated chance levels."""
    every_scores = (scores for data in evaluation.datasets.values() for scores in data.counted_scores)
    tables = (
        counted.table for scores in every_scores for counted in scores.counted.values() if counted.table
    )
    errors = evaluation.model.standard_errors(tables)
    bounded = [error for key, error in errors.items() if math.isfinite(sum(INDICES[key].bounds))]
    if not bounded:
        return []
    leading = [f"{number(errors[key])} for {INDICES[key].symbol}" for key in keys if key in errors]
    text = (
        "Chance levels with no exact form are means over random partitions. Their standard error is at most "
        f"{listed([*leading, f'{number(max(bounded))} for any index with a bounded range'], 9)}."
    )
    return [Message("simulated-chance", text)]


def treatment(evaluation: Evaluation) -> str:
    """What became of unassigned objects. By default, that depends on the data set."""
    if evaluation.overlapping and evaluation.first.policy == "singletons":
        return "scored as being in no cluster"
    titles: dict[str, list[str]] = {}
    for title, data in evaluation.datasets.items():
        if any(run.unassigned for run in data.runs.values()):
            titles.setdefault(TREATED[data.policy], []).append(title)
    if len(titles) == 1:
        return next(iter(titles))
    return "; ".join(f"{words} on {listed(where, 3)}" for words, where in titles.items())
