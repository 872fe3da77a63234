"""The public estimators: check the input, estimate, and warn of whatever the notes say."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cvicore.errors import InputError
from cvicore.estimation.confidence import Confidence
from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.from_points import LabelledPoints, looks_like_entities
from cvicore.estimation.results import Estimate, Evidence, warn_of_notes
from cvicore.estimation.sampling import PairSample, in_order_of
from cvicore.indices import ByIndex, Index
from cvicore.labelings.aligning import align
from cvicore.labelings.partitions import Partition
from cvicore.labelings.unassigned import are_tiny, settled
from cvicore.labels import NO_LABEL, Labeling, encode
from cvicore.messages import Message

Names = str | Iterable[str] | None

_TAKEN_AS_ENTITIES = Message(
    "taken-as-entities",
    "These rows share clusters far more often than random rows would, so they are taken as whole entities, each found "
    "by drawing a random record. Information indices do not hold for such a sample. Use estimate_from_entities.",
)

_aligned = partial(align, role=str, by_position=True)


def estimate_from_pairs(
    sample: PairSample, same: Any, candidate: Any, indices: Names = None
) -> dict[str, Estimate]:
    """Estimate a candidate's scores from answers about sampled pairs.

    Parameters
    ----------
    sample : PairSample
        From `sample_pairs`.
    same : list of bool or None
        Whether each pair truly belongs together. None is a pair that was skipped or not yet asked.
    candidate : list, array or Series
        The label of every object.
    indices : str or list of str, optional
        Keys or symbols. By default all pair-counting indices.

    Returns
    -------
    dict
        Under each index's key an `Estimate`: ``value``, the 95% interval ``low`` to ``high``, and
        ``notes``. Each note is also given as a warning.

    Examples
    --------
    >>> import cvicore, numpy as np
    >>> truth, candidate = np.arange(1000) % 4, np.arange(1000) % 8
    >>> sample = cvicore.sample_pairs(candidate, 500, rng=0)
    >>> same = truth[sample.first] == truth[sample.second]
    >>> ari = cvicore.estimate_from_pairs(sample, same, candidate)["ARI"]
    >>> ari.low < cvicore.score(truth, candidate)["ARI"] < ari.high
    True
    """
    chosen, answers = AnsweredPairs.estimable(indices), AnsweredPairs.checked(sample, same)
    (split,) = in_order_of(sample, _aligned({"candidate": candidate}, by_position=sample._ids is None))
    return warn_of_notes(answers.estimates(split, chosen))


def estimate_from_points(
    positions: Any, labels: Any, candidate: Any, indices: Names = None
) -> dict[str, Estimate]:
    """Estimate a candidate's scores from the true labels of a uniform random sample of objects.

    If whole entities were labelled, use `estimate_from_entities`: as points, they hide false merges. Rows that
    plainly are such are taken as entities, with a warning.

    Parameters
    ----------
    positions : list of int
        The rows that were sampled. A row that was drawn twice counts once.
    labels : list
        The true label of each. None is a skipped point.
    candidate : list, array or Series
        The label of every object. Only the sampled rows are read.
    indices : str or list of str, optional
        Keys or symbols. By default the pair-counting and the information indices.

    Returns
    -------
    dict
        An `Estimate` under each index's key, as from `estimate_from_pairs`.

    Examples
    --------
    >>> import cvicore, numpy as np
    >>> truth, candidate = np.arange(1000) % 4, np.arange(1000) % 6
    >>> rows = np.random.default_rng(0).choice(1000, 200, replace=False)
    >>> vi = cvicore.estimate_from_points(rows, truth[rows], candidate)["VI"]
    >>> vi.low < cvicore.score(truth, candidate)["VI"] < vi.high
    True
    """
    chosen, (candidate,) = LabelledPoints.estimable(indices), _aligned({"candidate": candidate}).labelings
    return warn_of_notes(_as_points_or_entities(positions, labels, [candidate], chosen))


def estimate_from_entities(
    truth: Any, candidate: Any, indices: Names = None, *, weights: str = "size"
) -> dict[str, Estimate]:
    """Estimate a candidate's scores from a sample of entities, each resolved with all of its records.

    This is the sample for deduplication, where clusters are too small for random pairs or points to meet.

    Parameters
    ----------
    truth : list, array or Series
        Each record's entity, and None or NaN where it is unresolved. A Series or dict may leave those out.
    candidate : list, array or Series
        The label of every record, resolved or not.
    indices : str or list of str, optional
        Keys or symbols. By default the pair-counting indices and BCubed.
    weights : "size" or "uniform"
        How the entities were drawn: each by a random record, and so in proportion to its size, or all alike.

    Returns
    -------
    dict
        An `Estimate` under each index's key, as from `estimate_from_pairs`.

    Examples
    --------
    >>> import cvicore
    >>> truth, candidate = [*"aaabbc", None, None, None, None], [1, 1, 2, 2, 2, 3, 3, 3, 4, 4]
    >>> round(cvicore.estimate_from_entities(truth, candidate)["pair_precision"].value, 4)
    0.3125
    """
    chosen = ResolvedEntities.estimable(indices)
    aligned = align({"candidate": candidate, "truth": truth}, str, partial=True)
    split = Partition.of(aligned.given["candidate"].labels)
    entities = encode(aligned.given["truth"].labels, "truth").codes
    if aligned.rows:
        if len(aligned.rows[0]) > len(split):
            raise InputError(
                "The truth has records that the candidate lacks. Give its label for every record."
            )
        entities = np.append(entities, NO_LABEL)[aligned.rows[1]]
    evidence = ResolvedEntities.of_truth(entities, weights, aligned.doubts)
    evidence = replace(evidence, notes=(*evidence.notes, *evidence.doubts([split])))
    return warn_of_notes(evidence.estimates(split, chosen))


def difference_from_pairs(
    sample: PairSample, same: Any, a: Any, b: Any, indices: Names = None, *, anytime: bool = False
) -> dict[str, Estimate]:
    """Estimate candidate A's scores less candidate B's, from one sample of pairs.

    The arguments are those of `estimate_from_pairs`. The interval is paired: if it leaves out 0,
    the two differ, even where their own intervals overlap. It is narrowest for a sample drawn with
    ``focus="difference"``.

    Set ``anytime`` if you look as the answers come and stop once the lead is clear. The interval is then
    wider, so that it holds at all looks together.

    Examples
    --------
    >>> import cvicore, numpy as np
    >>> truth, a, b = (np.arange(1000) % k for k in (4, 8, 16))
    >>> sample = cvicore.sample_pairs([a, b], 500, rng=0)
    >>> same = truth[sample.first] == truth[sample.second]
    >>> cvicore.difference_from_pairs(sample, same, a, b)["ARI"].low > 0
    True
    """
    chosen, answers = AnsweredPairs.estimable(indices), AnsweredPairs.checked(sample, same)
    a, b = in_order_of(
        sample, _aligned({"candidate a": a, "candidate b": b}, by_position=sample._ids is None)
    )
    return warn_of_notes(answers.differences(a, b, chosen, Confidence.of(answers.count, anytime)))


def difference_from_points(
    positions: Any, labels: Any, a: Any, b: Any, indices: Names = None
) -> dict[str, Estimate]:
    """Estimate candidate A's scores less candidate B's, from one sample of labelled points.

    The arguments are those of `estimate_from_points`, and the interval is paired. Two Series are matched on
    their index, and the positions are rows of ``a``.

    Examples
    --------
    >>> import cvicore, numpy as np
    >>> truth, a, b = (np.arange(1000) % k for k in (4, 8, 16))
    >>> rows = np.random.default_rng(0).choice(1000, 200, replace=False)
    >>> cvicore.difference_from_points(rows, truth[rows], a, b, "ARI")["ARI"].low > 0
    True
    """
    chosen = LabelledPoints.estimable(indices)
    a, b = _aligned({"candidate a": a, "candidate b": b}).labelings
    return warn_of_notes(_as_points_or_entities(positions, labels, [a, b], chosen))


def _as_points_or_entities(
    positions: Any, labels: Any, candidates: Sequence[Any], indices: list[Index]
) -> dict[str, Estimate]:
    """One candidate's estimates, or two's differences. What is plainly whole entities is taken as those."""
    points = LabelledPoints.checked(positions, labels, len(candidates[0]))

    def estimates(evidence: Evidence, sides: Sequence[Any], chosen: list[Index]) -> dict[str, Estimate]:
        if len(sides) == 1:
            return evidence.estimates(sides[0], chosen)
        return evidence.differences(sides[0], sides[1], chosen)

    # Otherwise the rows that were not sampled need not be read.
    may_be_entities = points.truth.pairs and are_tiny(points.truth.sizes)
    codes = (Labeling(encode(labels).codes, np.array([])) for labels in candidates if may_be_entities)
    partitions = [Partition.of(settled(labels, "singletons")) for labels in codes]
    if not any(looks_like_entities(points.positions, partition) for partition in partitions):
        return estimates(points, candidates, indices)
    truth = np.full(points.n, NO_LABEL)
    truth[points.positions] = points.truth.codes
    entities = ResolvedEntities.of_truth(truth, "size", (_TAKEN_AS_ENTITIES,))
    of_entities = [index for index in indices if index.consumes in entities.summaries]
    others = [index for index in indices if index not in of_entities]
    both = {**estimates(entities, partitions, of_entities)}
    both |= estimates(replace(points, notes=(*points.notes, _TAKEN_AS_ENTITIES)), candidates, others)
    return ByIndex((index.key, both[index.key]) for index in indices)
