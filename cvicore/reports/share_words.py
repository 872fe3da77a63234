"""What a result says about soft clusterings."""

from collections.abc import Iterator

from cvicore.evaluation.calibration import Calibration
from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import beats
from cvicore.evaluation.usual_indices import BRIER
from cvicore.formatting import percent, told_apart
from cvicore.reports.document import Finding, sentences

MOST_DESCRIBED = 8
_IN_WORDS = {
    "too sure": "are too sure",
    "too timid": "are too timid",
    "honest": "are about as sure as they should be",
    "unclear": "may be honest, on so few objects",
}


def calibrations(evaluation: Evaluation) -> dict[str, Calibration]:
    """On the first data set, the best first."""
    known = evaluation.first.calibrations
    if not known:
        return {}
    picks = next(iter(evaluation.rankings[0].picks.values()))
    leading = [run for name in evaluation.rankings[0].names if name in picks for run in picks[name].runs]
    return {run: known[run] for run in (*leading, *known) if run in known}


def on_first_dataset(evaluation: Evaluation) -> str:
    return f" on {next(iter(evaluation.datasets))}" if len(evaluation.datasets) > 1 else ""


def about_shares(evaluation: Evaluation) -> Iterator[Finding]:
    for position, (run, found) in enumerate(list(calibrations(evaluation).items())[:MOST_DESCRIBED]):
        text = (
            f"The probabilities of {run}{on_first_dataset(evaluation)} {_IN_WORDS[found.verdict]}: on average they "
            f"give {percent(found.claimed)} to an object's likeliest class, which is right for {percent(found.right)}."
        )
        yield Finding("shares" if position else "verdict", text, code="shares-honest")


def in_the_verdict(evaluation: CountedEvaluation) -> str:
    ranking, soft_truths = evaluation.rankings[0], []
    for data in evaluation.datasets.values():
        soft_truths += [truth for truth in data.source.truths[:1] if data.source.is_soft(truth)]
    text = "The truth is soft, and is taken at its likeliest classes." if soft_truths else ""
    if BRIER not in evaluation.keys or ranking.key == BRIER or len(ranking.firsts) < 2:
        return text
    means = {entrant.name: entrant.mean_score or 0 for entrant in evaluation.ranked_by(BRIER).entrants}
    first, second = ranking.firsts[:2]
    if not beats(means[first], means[second], evaluation.indices[BRIER]):
        return text
    scores = "{} against {}".format(*told_apart(means[first], means[second]))
    return sentences(
        f"The probabilities of {first} are better than those of {second} (Brier score {scores}).", text
    )
