"""Which part of a result a chart or a table is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from cvicore.errors import InputError
from cvicore.evaluation.datasets import ScoredDataset
from cvicore.evaluation.entrant_scores import EntrantScores
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Setting
from cvicore.evaluation.scores import Scores
from cvicore.formatting import quoted
from cvicore.indices import Index
from cvicore.indices.registry import keys_by_name
from cvicore.labelings.dataset import setting_name
from cvicore.reports.objects import runs_by_name

Choice = TypeVar("Choice")


@dataclass(frozen=True, eq=False)
class Focus:
    evaluation: Evaluation
    dataset: str
    method: str
    level: int
    key: str
    named: str | None = None
    """The run, setting or method, if one was named."""
    names_index: bool = False

    @classmethod
    def on(cls, evaluation: Evaluation, about: Sequence[str] = ()) -> "Focus":
        """What `about` does not name is the first data set and truth, the best method and the deciding index."""
        left = list(about)
        titles = {title: title for title in evaluation.datasets}
        dataset = next(iter(titles))
        if len(titles) > 1:
            dataset = _take(left, titles) or dataset
        data = evaluation.datasets[dataset]
        methods = methods_in_order(evaluation, data)
        method_of = {name: run.method for name, run in data.runs.items()}
        method_of |= {setting_name(*setting): setting[0] for setting in data.settings}
        method_of |= {method: method for method in methods}
        named = _take(left, {name: name for name in method_of})
        level = _take(left, {truth.name: at for at, truth in enumerate(data.truths)}) or 0
        key = _take(left, keys_by_name(evaluation.indices))
        if left not in ([], [dataset]):
            datasets = f"data sets ({quoted(titles)}), " if len(titles) > 1 else ""
            raise InputError(
                f"{quoted(left)} is none of this result's {datasets}methods ({quoted(methods)}), truths or indices. "
                "Name at most one of each."
            )
        method = methods[0] if named is None else method_of[named]
        return cls(evaluation, dataset, method, level, key or evaluation.index.key, named, key is not None)

    @property
    def index(self) -> Index:
        return self.evaluation.indices[self.key]

    @property
    def run(self) -> str:
        """That which stands for what was named, or else for the best."""
        runs = runs_by_name(self.evaluation, self.dataset)
        if self.named is None:
            return next(iter(runs.values()))
        if self.named in runs:
            return runs[self.named]
        return next(run for run in runs.values() if self.data.runs[run].method == self.method)

    @cached_property
    def setting_scores(self) -> EntrantScores:
        runs_of = {
            setting_name(*setting): {self.dataset: runs} for setting, runs in self.data.settings.items()
        }
        return EntrantScores({self.dataset: self.scores}, runs_of)

    @property
    def data(self) -> ScoredDataset:
        return self.evaluation.datasets[self.dataset]

    @property
    def scores(self) -> Scores:
        return self.data.scores[self.level]

    @property
    def contenders(self) -> list[str]:
        """The first truth's are those of the verdict, which allows for the others."""
        return self.evaluation.rankings[self.level].contenders if self.level else self.evaluation.contenders

    @property
    def settings(self) -> list[Setting]:
        """The method's, in order."""
        return [setting for setting in self.data.settings if setting[0] == self.method]

    @property
    def on_dataset(self) -> str:
        """For the end of a title, as are the next two."""
        return f" on {self.dataset}" if len(self.evaluation.datasets) > 1 else ""

    @property
    def against_truth(self) -> str:
        return f", against {self.data.truths[self.level].name}" if len(self.data.truths) > 1 else ""

    @property
    def where(self) -> str:
        return self.on_dataset + self.against_truth


def _take(left: list[str], choices: Mapping[str, Choice]) -> Choice | None:
    """Remove the first name that is one of the choices. One in another letter case comes second."""
    in_any_case = {name.casefold(): choice for name, choice in choices.items()}
    for known, spell in ((choices, str), (in_any_case, str.casefold)):
        for name in left:
            if spell(name) in known:
                left.remove(name)
                return known[spell(name)]
    return None


def methods_in_order(evaluation: Evaluation, data: ScoredDataset) -> list[str]:
    """Those with a sweep first, and the best first among them."""
    places = {name: place for ranking in evaluation.rankings[:1] for place, name in enumerate(ranking.names)}
    by_method: dict[str, list[int]] = {}
    for method, setting in data.settings:
        place = places.get(setting_name(method, setting), places.get(method, len(places)))
        by_method.setdefault(method, []).append(place)
    return sorted(by_method, key=lambda method: (len(by_method[method]) < 2, min(by_method[method])))
