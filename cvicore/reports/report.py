"""A comparison as users hold it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from cvicore.bias.status import Bias
from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.kinds import Truth
from cvicore.evaluation.leaning import Drift
from cvicore.evaluation.ranking import Lead, winners, winners_after_chance
from cvicore.evaluation.scores import Quantity
from cvicore.reports import objects, stored
from cvicore.reports.candidates import Candidate, Scored, candidates_of, rivals_of
from cvicore.reports.chance_words import scale_note
from cvicore.reports.result import Evaluated
from cvicore.reports.shown_indices import in_usual_order, with_leans

_CSV_HEADER = "candidate,n,clusters,index,symbol,score,chance,low,high,winner,bias,note"


class Report(Evaluated):
    """What `compare` found. Its attributes have the names of the JSON fields.

    What the verdict does not need is worked out when it is first read.

    Attributes
    ----------
    verdict : str
        The recommendation in one sentence.
    recommended : str or None
        The best candidate. None with no truth, or when no candidate is better than chance.
    contenders : list of str
        Every candidate that may be the best, the recommended one first.
    doubts : list of str
        Where the input could be read otherwise. With any, the verdict is provisional.
    scores, chance : DataFrame
        One row for each candidate and one column for each index.
    chance_model : str
        The model of chance behind ARI, the AMIs and `chance`.
    winners, bias : dict
        For each index, the candidates that score best and the way it leans on this truth.
    notes : list of str
        What was assumed, left out or not used.
    methods : str
        A paragraph for a paper.

    Examples
    --------
    >>> import cvicore
    >>> report = cvicore.compare({"truth": list("aaabbb"), "mine": list("xxxyyz")})
    >>> cvicore.Report.from_json(report.to_json()) == report
    True
    """

    kind = "comparison"

    @property
    def n(self) -> int:
        return self.evaluation.first.labelled

    @property
    def truth(self) -> Truth | None:
        return next(iter(self.evaluation.first.truths), None)

    @property
    def lead(self) -> Lead | None:
        return self.evaluation.rankings[0].lead if self.recommended else None

    @property
    def agreement(self) -> Agreement | None:
        return self.evaluation.agreement

    @cached_property
    def candidates(self) -> dict[str, Candidate]:
        return candidates_of(self.evaluation)

    @cached_property
    def rivals(self) -> dict[str, Scored]:
        return rivals_of(self.evaluation)

    @cached_property
    def winners(self) -> dict[str, list[str]]:
        return {key: winners(self.evaluation.first.scores[0], key) for key in self._keys}

    @cached_property
    def winners_after_chance(self) -> dict[str, list[str]]:
        return {key: winners_after_chance(self.evaluation.first.scores[0], key) for key in self._keys}

    @property
    def bias(self) -> dict[str, Bias | None]:
        return self.evaluation.first.leaning(with_leans(self.evaluation)).bias

    @property
    def drift(self) -> Drift | None:
        return self.evaluation.first.leaning(with_leans(self.evaluation)).drift

    @property
    def scores(self) -> pd.DataFrame:
        return self._wide("value")

    @property
    def chance(self) -> pd.DataFrame:
        return self._wide("chance")

    def objects(self, candidate: str | None = None) -> pd.DataFrame:
        """A row for each object, under its id and in the input's order. By default for the best candidate.

        The columns are `truth`, `cluster`, the cluster's `name`, `misplaced` and `agreement` and, with several
        candidates, `mean_agreement` over all of them.

        Examples
        --------
        >>> import cvicore
        >>> report = cvicore.compare({"truth": list("aaabbb"), "mine": list("xxxxyy")})
        >>> report.objects().query("misplaced")[["truth", "name", "agreement"]].to_dict("index")
        {3: {'truth': 'b', 'name': 'mixed: a + b', 'agreement': 0.25}}
        """
        return objects.whole(objects.object_tables(self.evaluation, None, candidate))

    def iter_objects(self, candidate: str | None = None) -> Iterator[pd.DataFrame]:
        """The same in batches. Rows in Parquet or an engine are never all in memory."""
        return objects.batches(objects.object_tables(self.evaluation, None, candidate))

    @property
    def _keys(self) -> tuple[str, ...]:
        return in_usual_order(self.evaluation)

    def _wide(self, quantity: Quantity) -> pd.DataFrame:
        data = self.evaluation.first
        columns = {key: data.scores[0].of(data.runs, key, quantity) for key in self._keys}
        return pd.DataFrame(columns, pd.Index(list(data.runs), name="candidate"), dtype=float)

    def to_csv(self, *, wide: bool = False) -> str:
        """One row for each candidate and index or, if `wide`, a column for each index. With no truth, the agreement."""
        candidates = self.candidates
        if self.agreement:
            rows = [[name, *row] for name, row in zip(candidates, self.agreement.matrix, strict=True)]
            return self._csv([["candidate", *candidates], *rows])
        if wide:
            rows = [[name, row.n, row.clusters, *row.scores.values()] for name, row in candidates.items()]
            return self._csv([["candidate", "n", "clusters", *self._keys], *rows])
        bias = self.bias
        rows = [self._csv_row(name, key, bias[key]) for name in candidates for key in bias]
        return self._csv([_CSV_HEADER.split(","), *rows])

    def _csv_row(self, name: str, key: str, bias: Bias | None) -> list[Any]:
        candidate = self.candidates[name]
        interval, gap = candidate.intervals.get(key), candidate.score_gaps.get(key)
        row: list[Any] = [name, candidate.n, candidate.clusters, key, self.evaluation.indices[key].symbol]
        row += [candidate.score(key), candidate.chance_level(key)]
        row += [interval.low, interval.high] if interval else [None, None]
        note = f"{gap.kind}: {gap.reason}" if gap else scale_note(self.evaluation, [key])
        return [*row, name in self.winners[key], bias, note]

    def _stored(self) -> bytes:
        return stored.report_json(self.evaluation, self.words)
