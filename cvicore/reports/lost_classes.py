"""Classes that the winner loses and a rival keeps. Indices that count objects or pairs hardly notice a small one."""

import numpy as np

from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.mistakes import recovery
from cvicore.evaluation.ranking import Pick, beats
from cvicore.evaluation.scores import mean
from cvicore.formatting import counted, quoted
from cvicore.indices import INDICES
from cvicore.labelings.unassigned import are_tiny
from cvicore.labels import Array

_LOST_BELOW, _KEPT_FROM = 0.5, 0.8
"""The F1 of a class with its best cluster."""
_CLASS_BY_CLASS = ("balanced_adjusted_rand", "normalized_clustering_accuracy")


def lost_classes(evaluation: CountedEvaluation) -> str:
    """A sentence, if that happens on at least half of the data sets."""
    ranking, winner, datasets = evaluation.rankings[0], evaluation.recommended, evaluation.datasets
    if winner is None or not evaluation.kind.splits_and_merges:
        return ""
    lost = {title: _lost(datasets[title], ranking.picks[title][winner]) for title in ranking.datasets}
    lost = {title: is_lost for title, is_lost in lost.items() if is_lost.any()}
    for rival in ranking.names:
        kept = {
            title: is_lost & (_recovered(datasets[title], ranking.picks[title][rival]) >= _KEPT_FROM)
            for title, is_lost in lost.items()
            if rival in ranking.picks[title]
        }
        titles = [title for title, is_kept in kept.items() if is_kept.any()]
        if 2 * len(titles) >= len(ranking.datasets):
            break
    else:
        return ""
    data, picks, classes = datasets[titles[0]], ranking.picks[titles[0]], kept[titles[0]]
    labels = data.counted_scores[0].counted[picks[winner].runs[0]].cells.columns[0].names[classes]
    which = f"{quoted(labels, 3)} ({counted(int(data.class_sizes[0][classes].sum()), 'object')})"
    text = f"It has no good cluster for the {'class' if len(labels) == 1 else 'classes'} {which}, but {rival} has."
    if len(datasets) > 1:
        where = counted(len(titles), "data set")
        text = f"On {where} it has no good cluster for a class that {rival} finds, such as {which} on {titles[0]}."
    for key in _CLASS_BY_CLASS:
        its_score, winners = (mean(data.scores[0].of(picks[name].runs, key)) for name in (rival, winner))
        if beats(its_score, winners, INDICES[key]):
            return f"{text} {INDICES[key].title} gives each class an equal say, and prefers {rival}."
    return text


def _lost(data: CountedDataset, pick: Pick) -> Array:
    """Among tiny entities, some are always lost."""
    sizes = data.class_sizes[0]
    return (
        np.zeros(len(sizes), bool)
        if are_tiny(sizes)
        else (_recovered(data, pick) < _LOST_BELOW) & (sizes > 1)
    )


def _recovered(data: CountedDataset, pick: Pick) -> Array:
    return np.mean([recovery(data.counted_scores[0].counted[run].blanked) for run in pick.runs], axis=0)
