"""The form of any index that is adjusted for chance: (score - chance) / (best - chance), against a shuffle."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cvicore.bias.all_partitions import MOST_OBJECTS, all_partitions
from cvicore.bias.chance import SHUFFLE, is_linear, pairs_at_chance, pairs_beside, shuffled_grids
from cvicore.bias.theory import has_closed_form
from cvicore.contingency import Number, PairCounts, Table
from cvicore.indices import INDICES, Index, get_index
from cvicore.indices.base import ratio
from cvicore.indices.functions import OneAtATime
from cvicore.indices.own import check_name, own_fields
from cvicore.indices.registry import IndexName

_SMALL_TABLES_UP_TO = 400
_OBJECTS_SHUFFLED = 40_000
_MOST_REMEMBERED = 2_000


def adjusted(index: IndexName) -> Index:
    """The index adjusted for chance, so that shuffled labels score 0 and a perfect match scores 1.

    The chance level is exact where the index is linear in what shuffling changes. Otherwise it is the mean of
    seeded shuffles, or of all shuffles for up to seven objects. If the index is also linear in the candidate's
    pairs, or is a formula of entropies, the result follows the model of `chance` as ARI and AMI do. Any other
    refuses a model but the shuffle.

    Parameters
    ----------
    index : str or index
        A key, a symbol, or what `define_index` gave. The result's key is ``"adjusted_"`` and then its key.
        That of MI is ``"adjusted_MI"``, since ``"adjusted_mutual_info"`` is AMI, which adjusts NMI.

    Examples
    --------
    >>> import cvicore
    >>> scores = cvicore.score(list("aaabbb"), list("xxyyzz"), [cvicore.adjusted("FM"), "ARI"])
    >>> {key: round(value, 3) for key, value in scores.items()}
    {'adjusted_fowlkes_mallows': 0.263, 'adjusted_rand': 0.242}
    """
    base = get_index(index, any_kind=True)
    if base is INDICES["rand"]:
        return INDICES["adjusted_rand"]
    if base.definition:
        check_name(f"adjusted_{base.key}")
    if base.subtracts_chance:
        return replace(base, formula=_Unchanged(base), **_description(base, base.needs_shuffle))
    if has_closed_form(base) and is_linear(base, sizes_vary=False):
        return adjusted_in_closed_form(base)
    simulated = _BySimulation(base)
    formula = OneAtATime(simulated)
    description = _description(base, needs_shuffle=True)
    return SimulatedAdjustment(formula=formula, cost=formula.cost, simulated=simulated, **description)


def adjusted_in_closed_form(base: Index) -> Index:
    """With its score at the expected counts as the chance level. If it is not linear, that holds only for large n."""
    needs_shuffle = base.consumes is PairCounts and not is_linear(base, sizes_vary=True)
    return Index(formula=_InClosedForm(base), consumes=base.consumes, **_description(base, needs_shuffle))


def _description(base: Index, needs_shuffle: bool) -> dict[str, Any]:
    """The fields that do not depend on how it is worked out."""
    key = f"adjusted_{base.key}"
    symbol = f"adjusted_{base.symbol.replace(' ', '_')}"
    definition = f"{base.definition or base.title}, adjusted for chance"
    return own_fields(symbol, definition) | {
        "key": symbol if key in INDICES else key,
        "bounds": (-math.inf, 1),
        "best": 1,
        "unit": 1,
        "kinds": base.kinds,
        "subtracts_chance": True,
        "needs_shuffle": needs_shuffle,
    }


def _rescaled(score: Number, chance: Number, best: Number) -> Number:
    with np.errstate(invalid="ignore"):  # Infinite scores have no difference.
        return ratio(np.subtract(score, chance), np.subtract(best, chance))


@dataclass(frozen=True)
class _Unchanged:
    """The formula of an index that is adjusted already. This pickles, and a built-in formula may not."""

    base: Index

    def __call__(self, *counts: Any) -> Number:
        return self.base.formula(*counts)


@dataclass(frozen=True)
class _InClosedForm:
    """A formula of the pair counts or of the entropies, as the index itself is."""

    base: Index

    def __call__(self, counts: Any, joined: Number = None) -> Number:
        """`joined` is the share of pairs that a random candidate joins, unless that is a shuffle."""
        if self.base.consumes is PairCounts:
            at_chance = pairs_at_chance(counts) if joined is None else pairs_beside(counts, joined)
            perfect: Any = PairCounts(
                counts.k11 + counts.k10, 0 * counts.k10, 0 * counts.k10, counts.k01 + counts.k00
            )
        else:
            at_chance = counts.at_chance()
            perfect = replace(counts, candidate=counts.truth, mutual=counts.truth)
        best = self.base.evaluate(perfect) if self.base.best is None else self.base.best
        return _rescaled(self.base.evaluate(counts), self.base.evaluate(at_chance), best)


class _BySimulation:
    def __init__(self, base: Index) -> None:
        self.base = base
        self._levels: dict[tuple[bytes, bytes], float] = {}

    def __call__(self, table: Table) -> float:
        return float(self.rescaled(self.base.evaluate(table), table))

    def rescaled(self, scores: Number, table: Table) -> Number:
        """Scores of the index itself, on the scale that this table's sizes give."""
        best = self.base.best
        if best is None:
            sizes = table.class_sizes[table.class_sizes > 0]
            best = self.base.evaluate(Table.from_cells(np.arange(len(sizes)), np.arange(len(sizes)), sizes))
        return _rescaled(scores, self._chance(table), best)

    def _chance(self, table: Table) -> float:
        if not SHUFFLE.simulates(self.base) and SHUFFLE.is_exact(self.base):
            return float(SHUFFLE.level(self.base, table))
        if type(table) is not Table or table.copies is not None:
            return self._mean_of_shuffles(table)
        # A shuffle keeps only the sizes, which all shuffles of one table share.
        classes, clusters = (np.sort(sizes[sizes > 0]) for sizes in (table.class_sizes, table.cluster_sizes))
        key = classes.tobytes(), clusters.tobytes()
        if key not in self._levels:
            if len(self._levels) > _MOST_REMEMBERED:
                self._levels.clear()
            self._levels[key] = self._mean_of_shuffles(table)
        return self._levels[key]

    def _mean_of_shuffles(self, table: Table) -> float:
        if type(table) is Table and table.copies is None and table.n <= _SMALL_TABLES_UP_TO:
            classes, clusters = (
                np.sort(sizes[sizes > 0]) for sizes in (table.class_sizes, table.cluster_sizes)
            )
            # An audit looks for counterexamples on so few objects, and must not find the noise of shuffles.
            if table.n <= MOST_OBJECTS and not {len(classes), len(clusters)} & {1, table.n}:
                shuffles, times = all_partitions(table.n).shuffles(classes, clusters)
                return float(np.average(self.base.evaluate(shuffles), weights=times))
            # Small tables vary most from one shuffle to the next, and a formula takes thousands at once.
            if has_closed_form(self.base):
                grids = shuffled_grids(
                    classes, clusters, _OBJECTS_SHUFFLED // table.n, np.random.default_rng(0)
                )
                return float(np.mean(self.base.evaluate(Table.from_grid(grids))))
        return SHUFFLE.simulated_levels(table, [self.base])[self.base.key]


@dataclass(frozen=True)
class SimulatedAdjustment(Index):
    """Its jackknife holds the chance level fixed, since the noise of new shuffles would drown one object's effect."""

    simulated: _BySimulation = field(kw_only=True, repr=False)
