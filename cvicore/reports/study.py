"""A study as users hold it."""

from collections.abc import Iterator, Mapping
from itertools import product

import pandas as pd

from cvicore.arguments import Picking
from cvicore.evaluation.datasets import ScoredDataset
from cvicore.evaluation.ranking import Entrant, Ranking
from cvicore.reports import objects, stored
from cvicore.reports.result import Evaluated
from cvicore.reports.shown_indices import under_each_index

_SETTING = ["dataset", "truth", "method", "setting"]


class Study(Evaluated):
    """What `study` found. What the verdict does not need is worked out when it is first read.

    Attributes
    ----------
    verdict : str
        The recommendation in one sentence.
    recommended : str or None
        On one data set, the best setting, such as "leiden 0.4". On several, the best method or, if there is only
        one, its best setting. None with no truth, or when nothing is better than chance.
    contenders : list of str
        Everything that may be the best, the recommended one first.
    doubts : list of str
        Where the input could be read otherwise. With any, the verdict is provisional.
    scores : DataFrame
        One row for each run and index: dataset, truth, method, setting, run, index, value and chance.
    settings : DataFrame
        One row for each setting: its runs, clusters and stability, and each index's mean and standard deviation.
    ranking : DataFrame
        By method, each as `pick` says: mean_rank (1 is best) and mean_score.

    Examples
    --------
    >>> import cvicore
    >>> study = cvicore.study({"truth": list("aaabbb"), "mine": list("xxxyyz")})
    >>> cvicore.Study.from_json(study.to_json()) == study
    True
    """

    kind = "study"

    @property
    def pick(self) -> Picking:
        return "fair" if self.evaluation.picking == "fewest" else self.evaluation.picking

    @property
    def indices(self) -> list[str]:
        return self.evaluation.keys

    @property
    def datasets(self) -> Mapping[str, ScoredDataset]:
        return self.evaluation.datasets

    @property
    def standings(self) -> list[Ranking]:
        return self.evaluation.rankings

    @property
    def by_index(self) -> dict[str, list[Entrant]]:
        return {key: ranking.entrants for key, ranking in under_each_index(self.evaluation).items()}

    @property
    def scores(self) -> pd.DataFrame:
        rows = []
        for title, data in self.datasets.items():
            for truth, scores in zip(data.truths, data.scores, strict=True):
                for (name, run), key in product(data.runs.items(), self.indices):
                    value, chance = scores[name, key, "value"], scores[name, key, "chance"]
                    rows.append((title, truth.name, run.method, run.setting, run.run, key, value, chance))
        frame = pd.DataFrame(rows, columns=[*_SETTING, "run", "index", "value", "chance"])
        return frame.astype({"value": float, "chance": float})

    @property
    def settings(self) -> pd.DataFrame:
        rows = []
        for title, data in self.datasets.items():
            for level, truth in enumerate([truth.name for truth in data.truths] or [""]):
                for name, run in data.runs.items():
                    values = [data.scores[level][name, key, "value"] for key in self.indices]
                    stability = data.sibling_agreement[name]
                    rows.append((title, truth, run.method, run.setting, run.clusters, stability, *values))
        runs = pd.DataFrame(rows, columns=[*_SETTING, "clusters", "stability", *self.indices])
        summaries = {
            "runs": ("clusters", "size"),
            "clusters": ("clusters", "mean"),
            "stability": ("stability", "mean"),
        }
        for key in self.indices:
            summaries |= {key: (key, "mean"), f"{key}_sd": (key, "std")}
        return runs.groupby(_SETTING, sort=False).agg(**summaries).reset_index()

    @property
    def ranking(self) -> pd.DataFrame:
        entrants = self.evaluation.rank(self.decided_by, "method").entrants if self.decided_by else []
        return pd.DataFrame(
            [(entrant.mean_rank, entrant.mean_score) for entrant in entrants],
            pd.Index([entrant.name for entrant in entrants], name="method"),
            ["mean_rank", "mean_score"],
            float,
        )

    def objects(self, dataset: str | None = None, run: str | None = None) -> pd.DataFrame:
        """A row for each object, as in `Report.objects`. By default for the middle run of the best setting.

        `run` may also name a setting or a method. If several data sets are given, `dataset` and `run` are columns.
        """
        return objects.whole(objects.object_tables(self.evaluation, dataset, run))

    def iter_objects(self) -> Iterator[pd.DataFrame]:
        return objects.batches(objects.object_tables(self.evaluation, None, None))

    def to_csv(self, *, wide: bool = False) -> str:
        """`scores` or, if `wide`, a row for each data set. With one data set or no truth, that is `settings`."""
        if wide and self.evaluation.has_ranks:
            ranking = self.standings[0]
            rows = [
                [title, *(picks[name].score if name in picks else None for name in ranking.names)]
                for title, picks in ranking.picks.items()
            ]
            return self._csv([["dataset", *ranking.names], *rows])
        frame = self.settings if wide or self.decided_by is None else self.scores
        return self._csv([frame.columns, *frame.itertuples(index=False)])

    def _stored(self) -> bytes:
        return stored.study_json(self.evaluation, self.words)
