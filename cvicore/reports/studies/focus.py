"""Which part of a study a chart or a table is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cvicore.errors import InputError
from cvicore.evaluation.contest import ARI
from cvicore.evaluation.numbers import Numbers
from cvicore.evaluation.studies.settings import SettingKey
from cvicore.indices import INDICES
from cvicore.labelings.runs import setting_name
from cvicore.reading.options import quoted
from cvicore.reports.studies.record import Studied, StudyRecord


@dataclass(frozen=True, eq=False)
class Focus:
    study: StudyRecord
    dataset: str
    method: str
    level: int
    key: str

    @classmethod
    def on(cls, study: StudyRecord, about: Sequence[str] = ()) -> "Focus":
        """What `about` does not name is the first data set and truth, the best method and the deciding index."""
        left = list(about)

        def take(choices: dict[str, object], default: object) -> str:
            named = next((name for name in left if name in choices), None)
            if named is not None:
                left.remove(named)
            return str(default if named is None else choices[named])

        dataset = take({title: title for title in study.datasets}, next(iter(study.datasets)))
        data = study.datasets[dataset]
        methods = methods_in_order(study, data)
        method = take({name: name for name in methods}, methods[0])
        level = take({truth.name: at for at, truth in enumerate(data.truths)}, 0)
        symbols = {
            name: key
            for key in study.indices
            for name in (key, INDICES[key].symbol, INDICES[key].symbol.lower())
        }
        key = take(dict(symbols), study.decided_by or ARI)
        if left:
            raise InputError(
                f"{quoted(left)} is none of this study's data sets ({quoted(study.datasets)}), methods "
                f"({quoted(methods)}), truths or indices ({', '.join(study.indices)})."
            )
        return cls(study, dataset, method, int(level), key)

    @property
    def data(self) -> Studied:
        return self.study.datasets[self.dataset]

    @property
    def numbers(self) -> Numbers:
        return self.data.numbers[self.level]

    @cached_property
    def settings(self) -> list[SettingKey]:
        """The method's, in order."""
        return [setting for setting in self.data.settings if setting[0] == self.method]

    @property
    def where(self) -> str:
        """For the end of a title."""
        against = f", against {self.data.truths[self.level].name}" if self.data.truths[1:] else ""
        return f" on {self.dataset}" * (len(self.study.datasets) > 1) + against


def methods_in_order(study: StudyRecord, data: Studied) -> list[str]:
    """Those with a sweep first, and the best first among them."""
    places = {each.name: at for found in study.standings[:1] for at, each in enumerate(found.entrants)}
    own: dict[str, list[int]] = {}
    for setting in data.settings:
        own.setdefault(setting[0], []).append(
            places.get(setting_name(*setting), places.get(setting[0], len(places)))
        )
    return sorted(own, key=lambda method: (len(own[method]) < 2, min(own[method])))
