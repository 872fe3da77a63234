"""What is said where there are several truths."""

from collections.abc import Iterator

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.scores import mean
from cvicore.evaluation.truths import OtherTruth
from cvicore.evaluation.usual_indices import ARI
from cvicore.formatting import counted, listed, number, quoted
from cvicore.reports.document import Finding

_REACHED_WITHIN, _PASSED_BY = 0.02, 0.05


def truth_names(evaluation: Evaluation) -> list[str]:
    return [truth.name for truth in evaluation.first.truths]


def _compared(evaluation: Evaluation, position: int) -> list[OtherTruth]:
    """One further truth, on the data sets where it can be set against the first."""
    others = [data.other_truths[position] for data in evaluation.datasets.values() if data.other_truths]
    return [other for other in others if other.agreement is not None]


def _is_level(others: list[OtherTruth]) -> bool:
    return 2 * sum(other.relation != "annotator" for other in others) > len(others)


def are_levels(evaluation: Evaluation) -> bool:
    return all(_is_level(_compared(evaluation, position)) for position in range(len(evaluation.rankings) - 1))


def _ceilings(evaluation: Evaluation) -> dict[int, float]:
    """For each further annotator, the mean over the data sets."""
    ceilings = {}
    for position in range(len(evaluation.rankings) - 1):
        others = _compared(evaluation, position)
        own = [other.ceiling for other in others if other.ceiling is not None]
        if own and not _is_level(others):
            ceilings[position] = mean(own)
    return ceilings


def ceiling(evaluation: Evaluation) -> float | None:
    """About the most that a perfect clustering could score in ARI. A careless annotator says least about it."""
    return max(_ceilings(evaluation).values(), default=None)


def about_truths(evaluation: Evaluation) -> Iterator[Finding]:
    first, *names = truth_names(evaluation)
    ceilings = _ceilings(evaluation)
    for position, name in enumerate(names):
        others = _compared(evaluation, position)
        if not others:
            text = f"“{first}” and “{name}” label too few of the same objects to be compared."
        elif _is_level(others):
            level = next(other.relation for other in others if other.relation != "annotator")
            text = f"“{name}” is a {level} level of “{first}”, so each may rightly have its own winner."
        else:
            agreement = number(mean(other.agreement or 0 for other in others))
            kind = "mean " if len(others) > 1 else ""
            text = f"“{first}” and “{name}” agree with {kind}{evaluation.between_runs} {agreement}."
        ranked_on = len(evaluation.rankings[position + 1].datasets)
        if ranked_on < len(evaluation.rankings[0].datasets):
            text += f" Only {counted(ranked_on, 'data set')} can be ranked against “{name}”."
        if position == max(ceilings, key=ceilings.__getitem__, default=None):
            text = " ".join([text, *_about_ceiling(evaluation, ceilings[position])])
        yield Finding("verdict", text, code="other-truth")


def _about_ceiling(evaluation: Evaluation, most: float) -> Iterator[str]:
    winner = evaluation.recommended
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
    winners = evaluation.winners_by_truth
    outcomes = [f"{winners[truth]} is first against “{truth}”" for truth in others if truth in winners]
    symbol = evaluation.index.symbol
    return f"The first truth is {quoted([first])}. By {symbol}, {listed(outcomes)}." if outcomes else ""
