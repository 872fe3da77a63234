"""Everything that the report says about one candidate, or about a trivial rival, on its own."""

import math

import numpy as np

from cvicore.bias.chance import chance_levels
from cvicore.contingency import Table
from cvicore.indices import INDICES, select_indices
from cvicore.indices.scoring import score_table
from cvicore.labels import Array
from cvicore.reports.intervals import score_interval
from cvicore.reports.mistakes import find_mistakes
from cvicore.reports.model import HEADLINE, POLICIES, Candidate, Gap, Scored, Scores
from cvicore.reports.policies import Counted


def assess(counted: Counted) -> Candidate:
    table, everything = counted.table, select_indices(None)
    if table is None:
        nothing: Scores = dict.fromkeys(INDICES)
        gaps = dict.fromkeys(INDICES, Gap("undefined", "fewer than two objects are assigned"))
        scored, chance = Scored(nothing, gaps), Scored(nothing, gaps)
    else:
        scored = _with_gaps(table, *score_table(table, everything))
        chance = _with_gaps(table, *chance_levels(table, everything))
    intervals = {key: score_interval(counted, INDICES[key], scored.score(key)) for key in HEADLINE}
    n = int(counted.cells.counts[counted.kept].sum())
    return Candidate(
        scored.scores,
        scored.score_gaps,
        n=n,
        clusters=int(table.cluster_count) if table else n,
        unassigned=counted.unassigned,
        chance=chance.scores,
        chance_gaps=chance.score_gaps,
        intervals={key: interval for key, interval in intervals.items() if interval},
        by_policy={
            policy: _headline(Counted(counted.cells, policy)) for policy in POLICIES if counted.unassigned
        },
        mistakes=find_mistakes(counted.cells),
    )


def trivial_rivals(class_sizes: Array) -> dict[str, Scored]:
    """The scores of one big cluster and of all singletons."""
    rows = np.arange(len(class_sizes))
    tables = {
        "one_cluster": Table.from_cells(rows, np.zeros_like(rows), class_sizes),
        "singletons": Table.from_cells(rows, rows, np.ones_like(class_sizes), copies=class_sizes),
    }
    return {
        name: _with_gaps(table, *score_table(table, select_indices(None))) for name, table in tables.items()
    }


def _headline(counted: Counted) -> Scores:
    if counted.table is None:
        return dict.fromkeys(HEADLINE)
    return _with_gaps(counted.table, *score_table(counted.table, select_indices(HEADLINE))).scores


def _with_gaps(table: Table, values: dict[str, float], too_slow: dict[str, str]) -> Scored:
    gaps = {}
    for key, value in values.items():
        if key in too_slow:
            gaps[key] = Gap("not computed", too_slow[key])
        elif math.isnan(value):
            gaps[key] = Gap("undefined", f"the formula comes to 0/0, because {_degeneracy(table)}")
        elif math.isinf(value):
            reason = f"the formula divides by zero, because {_degeneracy(table)}"
            gaps[key] = Gap("infinite" if value > 0 else "negative infinite", reason)
    return Scored({key: None if key in gaps else value for key, value in values.items()}, gaps)


def _degeneracy(table: Table) -> str:
    extremes = [
        f"the {side} is {'one big cluster' if count == 1 else 'all singletons'}"
        for side, count in (("truth", table.class_count), ("candidate", table.cluster_count))
        if count in (1, table.n)
    ]
    if extremes:
        return " and ".join(extremes)
    return "the candidate equals the truth" if table.identical else "some kinds of pair never occur"
