"""What is said about an audit."""

from collections.abc import Iterator

from cvicore._version import __version__
from cvicore.bias.damage import SHARE_HIT
from cvicore.bias.profile import GT1_CLASSES, GT2_CLASSES, GT2_FIRST_SHARES
from cvicore.bias.status import IN_WORDS, Bias
from cvicore.evaluation.audits import AuditNumbers
from cvicore.formatting import listed, percent
from cvicore.indices import INDICES, Index
from cvicore.indices.own import why_backwards
from cvicore.messages import Message
from cvicore.reports.document import Finding, FixedWords, sentences

MISTAKE_WORDS = {
    "split": "splitting a large class",
    "merge": "merging two rare classes",
    "lose": "losing a rare class",
    "scatter": f"scattering {percent(SHARE_HIT)}",
    "unassign": f"leaving {percent(SHARE_HIT)} unassigned",
}
_FAULTS = {
    "symmetry": "is not symmetric",
    "monotonicity": "does not always improve when a mistake is corrected",
}


def audit_words(index: Index, numbers: AuditNumbers) -> FixedWords:
    verdict = sentences(_bias(index, numbers), _remedy(numbers), _faults(index, numbers))
    findings = list(_findings(numbers))
    if why_backwards(index):  # Then all that was found is upside down.
        verdict = f"{index.symbol} cannot be judged as it stands."
        findings = [Finding("verdict", why_backwards(index), warning=True, code="wrong-way")]
    return FixedWords(
        verdict=verdict,
        doubts=[],
        notes=list(_cuts(index, numbers)),
        findings=findings,
        methods=_methods(index, numbers),
        reading=f"{index.title} is {index.definition}." if index.definition else "",
    )


def _bias(index: Index, numbers: AuditNumbers) -> str:
    behaviour = numbers.behaviour
    if not any(score is not None for curve in numbers.curves for score in curve.scores):
        return f"{index.symbol} gives random candidates no finite score, so its bias cannot be judged."
    if behaviour.always is Bias.NCneu:
        return f"{index.symbol} shows no preference for more clusters or for fewer on any truth tried."
    if behaviour.always:
        return f"{index.symbol} {IN_WORDS[behaviour.always]} on every truth tried, and never flips."
    causes = []
    if behaviour.gt1:
        causes.append("the number of classes (GT1)")
    if behaviour.gt2:
        causes.append("their sizes (GT2)" if causes else "the sizes of the classes (GT2)")
    cause = listed(causes) or "the truth"
    if len(behaviour.leans) == 1:
        (lean,) = behaviour.leans
        return (
            f"{index.symbol} {IN_WORDS[lean]} on some truths and shows no preference on others, depending on "
            f"{cause}, but never flips."
        )
    text = f"Whether {index.symbol} favours more clusters or fewer depends on {cause}"
    # The paper's experiment has five classes, so that is the example if it shows a flip.
    flipping = sorted(
        (each for each in numbers.sides if each.flips), key=lambda each: each.classes != GT2_CLASSES
    )
    if not flipping:
        return f"{text}."
    shares = listed([percent(share) for share in flipping[0].flips])
    return f"{text}: with {flipping[0].classes} classes, it flips where the first holds {shares}."


def _faults(index: Index, numbers: AuditNumbers) -> str:
    faults = [words for name, words in _FAULTS.items() if name in numbers.counterexamples]
    return f"{index.symbol} {listed(faults)}." if faults else ""


def _remedy(numbers: AuditNumbers) -> str:
    if numbers.adjusted_is_neutral and numbers.behaviour.always is not Bias.NCneu:
        return "Its adjusted form has no such preference."
    return ""


def titles_of(keys: list[str]) -> str:
    return listed([INDICES[key].title for key in keys], 9)


def _findings(numbers: AuditNumbers) -> Iterator[Finding]:
    if numbers.equals:
        yield Finding("verdict", f"It equals {titles_of(numbers.equals)}.", code="equals")
    if numbers.ranks_like:
        text = f"It ranks candidates exactly like {titles_of(numbers.ranks_like)}."
        yield Finding("verdict", text, code="ranks-like")
    if not (numbers.equals or numbers.ranks_like or "likeness" in numbers.cuts):
        yield Finding("verdict", "No other index in cvicore ranks candidates as it does.", code="is-new")
    if numbers.forgives:
        forgiven = listed([MISTAKE_WORDS[name] for name in numbers.forgives])
        yield Finding("verdict", f"It forgives {forgiven}.", code="forgives")


def _cuts(index: Index, numbers: AuditNumbers) -> Iterator[Message]:
    datasets = numbers.real_runs.datasets if numbers.real_runs else 0
    effects = {
        "experiments": f"the experiments have {numbers.n:,} objects and {numbers.trials} trials, and can miss a bias",
        "properties": f"properties were tried on at most {numbers.most_objects} objects",
        "likeness": "it was not compared with the known indices",
        "real runs": f"it was tried on the real runs of {datasets} data sets",
    }
    for part in numbers.cuts:
        yield Message("cut-for-time", f"{index.symbol} is slow, so {effects[part]}.")


def how_scored(numbers: AuditNumbers) -> str:
    if numbers.trials:
        return f"the mean of {numbers.trials} random candidates of {numbers.n:,} objects"
    return f"that of a random candidate of {numbers.n:,} objects, in closed form"


def _methods(index: Index, numbers: AuditNumbers) -> str:
    return (
        f"We audited {index.title} with cvicore {__version__}, following Lei et al. (2017). For 2 to 3r clusters, its "
        f"score was {how_scored(numbers)}. The truths had {listed([str(r) for r in GT1_CLASSES])} equal classes, or "
        f"{GT2_CLASSES} classes of which the first held from {percent(GT2_FIRST_SHARES[0])} to "
        f"{percent(GT2_FIRST_SHARES[-1])}. The properties of Gösgens, Tikhonov and Prokhorenkova (2021) were tried on "
        f"all partitions of up to {numbers.most_objects} objects, except the two trivial ones."
    )
