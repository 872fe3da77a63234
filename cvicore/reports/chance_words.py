"""What a result says about its model of chance, and about unassigned objects and trivial rivals."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from cvicore.arguments import CHANCES, POLICIES, Chance
from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.kinds import COVERS
from cvicore.formatting import listed, number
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
    symbols = [evaluation.indices[key].symbol for key in keys if not evaluation.keeps_scale(key)]
    if not symbols:
        return ""
    return (
        f"Under this model of chance even a perfect match has {listed(symbols)} below 1, since the most "
        "information that any partition could hold stands in for the entropies."
    )


def about_model(evaluation: Evaluation) -> Iterator[Finding]:
    index = evaluation.index
    caveat = chance_words(evaluation).caveat
    if caveat and not index.subtracts_chance:
        caveat += f" It changes the chance levels, but not {index.symbol}."
    if caveat:
        yield Finding("verdict", caveat, code="model")
    if not evaluation.keeps_scale(index.key):
        text = f"{scale_note(evaluation, [index.key])} It can even be beaten."
        yield Finding("verdict", text, True, "model-changes-scale")


def beside_the_shuffle(
    firsts: Sequence[str], shuffled: Sequence[str], title: str, topic: Topic
) -> list[Finding]:
    """A warning if the user's choice of a model has changed who is first."""
    if not firsts or not shuffled or set(firsts) & set(shuffled):
        return []
    text = (
        f"The model of chance changes {title}: it is {listed(firsts, 3)} here, but {listed(shuffled, 3)} against "
        f"{CHANCES['shuffle']}."
    )
    return [Finding(topic, text, True, "model-changes-winner")]


def ill_suited(evaluation: Evaluation) -> Iterator[Finding]:
    """A warning for each trivial rival that beats most real clusterings, though the index is adjusted for chance."""
    index = evaluation.index
    if not index.subtracts_chance or evaluation.model.zeroes_trivial_rivals(index):
        return
    truth = "these truths" if evaluation.has_ranks else "this truth"
    for rival, score in evaluation.rivals.column(index.key).items():
        count, total = evaluation.beaten_by(rival, index.key)
        if 2 * count > total:
            text = (
                f"This model of chance suits {truth} badly: {RIVALS[rival].lower()} gets {index.symbol} "
                f"{number(score)} with no skill, and beats {so_many(evaluation, count, total)}. Prefer the shuffle."
            )
            yield Finding("rivals", text, True, "model-ill-suited")


def so_many(evaluation: Evaluation, count: int, total: int) -> str:
    noun = evaluation.competing
    if count < total:
        return f"{count:,} of {total:,} real {noun}s"
    return f"every real {noun}" if total > 1 else f"the {noun}"


def simulation_notes(evaluation: CountedEvaluation, keys: Sequence[str]) -> list[Message]:
    """The largest standard error of each of these indices' simulated chance levels."""
    every_scores = (scores for data in evaluation.datasets.values() for scores in data.counted_scores)
    tables = (
        counted.table for scores in every_scores for counted in scores.counted.values() if counted.table
    )
    errors = evaluation.model.standard_errors(tables)
    bounded = [error for key, error in errors.items() if math.isfinite(sum(evaluation.indices[key].bounds))]
    if not bounded:
        return []
    leading = [f"{number(errors[key])} for {evaluation.indices[key].symbol}" for key in keys if key in errors]
    text = (
        "Chance levels with no exact form are means over random partitions. Their standard error is at most "
        f"{listed([*leading, f'{number(max(bounded))} for any index with a bounded range'], 9)}."
    )
    return [Message("simulated-chance", text)]


def treatment(evaluation: Evaluation) -> str:
    """What became of unassigned objects. By default, that depends on the data set."""
    if evaluation.kind is COVERS and evaluation.first.policy == "singletons":
        return "scored as being in no cluster"
    titles: dict[str, list[str]] = {}
    for title, data in evaluation.datasets.items():
        if any(run.unassigned for run in data.runs.values()):
            titles.setdefault(TREATED[data.policy], []).append(title)
    if len(titles) == 1:
        return next(iter(titles))
    return "; ".join(f"{words} on {listed(where, 3)}" for words, where in titles.items())
