"""What is said where there are several truths."""

from collections.abc import Iterator

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.scores import mean
from cvicore.evaluation.usual_indices import ARI
from cvicore.formatting import listed, number, quoted
from cvicore.indices import INDICES
from cvicore.reports.document import Finding

_REACHED_WITHIN, _PASSED_BY = 0.02, 0.05


def truth_names(evaluation: Evaluation) -> list[str]:
    return [truth.name for truth in evaluation.first.truths]


def winners_by_truth(evaluation: Evaluation) -> dict[str, str]:
    """The first truth's winner also stands where it only ties."""
    first, winners = evaluation.rankings[0].names[0], {}
    for truth, ranking in zip(truth_names(evaluation), evaluation.rankings, strict=True):
        if ranking.datasets:
            winners[truth] = first if first in ranking.firsts else ranking.names[0]
    return winners


def are_levels(evaluation: Evaluation) -> bool:
    others = [other for data in evaluation.datasets.values() for other in data.other_truths]
    return bool(others) and all(other.relation != "annotator" for other in others)


def ceiling(evaluation: Evaluation) -> float | None:
    """About the most that a perfect clustering could score in ARI: the mean over annotators and data sets."""
    others = [other for data in evaluation.datasets.values() for other in data.other_truths]
    ceilings = [other.ceiling for other in others if other.ceiling is not None]
    return mean(ceilings) if ceilings else None


def about_truths(evaluation: Evaluation) -> Iterator[Finding]:
    first, *others = truth_names(evaluation)
    for position, name in enumerate(others):
        pairs = [data.other_truths[position] for data in evaluation.datasets.values()]
        agreements = [pair.agreement for pair in pairs if pair.agreement is not None]
        if all(pair.relation != "annotator" for pair in pairs):
            text = f"“{name}” is a {pairs[0].relation} level of “{first}”, so each may rightly have its own winner."
        elif agreements:
            kind = "mean " if len(pairs) > 1 else ""
            text = f"“{first}” and “{name}” agree with {kind}{evaluation.between_runs} {number(mean(agreements))}."
        else:
            text = f"“{first}” and “{name}” have no two objects in common."
        if position == len(others) - 1:
            text = " ".join([text, *_about_ceiling(evaluation)])
        yield Finding("verdict", text)


def _about_ceiling(evaluation: Evaluation) -> Iterator[str]:
    most, winner = ceiling(evaluation), evaluation.recommended
    if most is None:
        return
    yield "If they err independently and equally often, that sets a ceiling:"
    yield f"a perfect clustering would get an ARI of about {most:.2f} at most."
    scores = {entrant.name: entrant.mean_score for entrant in evaluation.ranked_by(ARI).entrants}
    score = scores.get(str(winner))
    if score is None or score < most - _REACHED_WITHIN:
        return
    if score > most + _PASSED_BY:
        yield f"{winner} has passed that, so the first truth is the better one, or {winner} shares its mistakes."
    else:
        yield f"{winner} has reached that, so these truths cannot show a better clustering."


def against_other_truths(evaluation: Evaluation) -> str:
    """For an export that has the scores against the first truth alone."""
    first, *others = truth_names(evaluation)
    if not others:
        return ""
    winners = winners_by_truth(evaluation)
    outcomes = [f"{winners[truth]} is first against “{truth}”" for truth in others if truth in winners]
    symbol = INDICES[evaluation.rankings[0].key].symbol
    return f"The first truth is {quoted([first])}. By {symbol}, {listed(outcomes)}." if outcomes else ""
