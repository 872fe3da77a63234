"""Which part of a study a chart or a table is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from cvicore.errors import InputError
from cvicore.evaluation.datasets import ScoredDataset
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Setting
from cvicore.evaluation.scores import Scores
from cvicore.evaluation.usual_indices import ARI
from cvicore.formatting import quoted
from cvicore.indices import INDICES
from cvicore.labelings.dataset import setting_name

Choice = TypeVar("Choice")


@dataclass(frozen=True, eq=False)
class Focus:
    evaluation: Evaluation
    dataset: str
    method: str
    level: int
    key: str

    @classmethod
    def on(cls, evaluation: Evaluation, about: Sequence[str] = ()) -> "Focus":
        """What `about` does not name is the first data set and truth, the best method and the deciding index."""
        left = list(about)

        def take(choices: Mapping[str, Choice], default: Choice) -> Choice:
            for name in left:
                if name in choices:
                    left.remove(name)
                    return choices[name]
            return default

        dataset = take({title: title for title in evaluation.datasets}, next(iter(evaluation.datasets)))
        data = evaluation.datasets[dataset]
        methods = methods_in_order(evaluation, data)
        method = take({name: name for name in methods}, methods[0])
        level = take({truth.name: at for at, truth in enumerate(data.truths)}, 0)
        symbols = {
            name: key
            for key in evaluation.keys
            for name in (key, INDICES[key].symbol, INDICES[key].symbol.lower())
        }
        key = take(symbols, evaluation.decider or ARI)
        if left:
            raise InputError(
                f"{quoted(left)} is none of this study's data sets ({quoted(evaluation.datasets)}), methods "
                f"({quoted(methods)}), truths or indices ({', '.join(evaluation.keys)})."
            )
        return cls(evaluation, dataset, method, level, key)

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


def methods_in_order(evaluation: Evaluation, data: ScoredDataset) -> list[str]:
    """Those with a sweep first, and the best first among them."""
    places = {name: place for ranking in evaluation.rankings[:1] for place, name in enumerate(ranking.names)}
    by_method: dict[str, list[int]] = {}
    for method, setting in data.settings:
        place = places.get(setting_name(method, setting), places.get(method, len(places)))
        by_method.setdefault(method, []).append(place)
    return sorted(by_method, key=lambda method: (len(by_method[method]) < 2, min(by_method[method])))
