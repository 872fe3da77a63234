"""The properties of indices and their counterexamples in words, for the atlas, /pairs and the manual alike."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cvicore.bias.all_partitions import MOST_OBJECTS
from cvicore.bias.profile import Behaviour
from cvicore.bias.properties import Counterexample, applies
from cvicore.bias.status import Bias
from cvicore.formatting import number, told_apart
from cvicore.indices import Index


class Property(NamedTuple):
    title: str
    meaning: str
    steps: tuple[str, ...]
    """What to call each arrangement of a counterexample."""
    story: str
    """With the index's symbol and each step's value."""


_SHUFFLED = "On average over all their shuffles, {symbol} is {0} for the first and {1} for the second."
_ONE_OF_THEM = " A single shuffle of each is shown, whose score can differ from that average."
PROPERTIES = {
    "symmetry": Property(
        "Symmetry",
        "The score stays the same when truth and candidate trade places.",
        ("One way", "The other way"),
        "{symbol} is {0} one way, and {1} once the classes and the clusters trade places.",
    ),
    "baseline": Property(
        "Constant baseline",
        "Shuffled labels get one and the same mean score, whatever the sizes of classes and clusters.",
        ("First example", "Second example"),
        f"Two examples have classes or clusters of different sizes. {_SHUFFLED}{_ONE_OF_THEM}",
    ),
    "monotonicity": Property(
        "Monotonicity",
        "A merge or a split that puts some pairs right, and none wrong, always improves the score.",
        ("Before", "After the repair"),
        "One merge or split puts some pairs right and none wrong. Yet {symbol} is {0} before it and {1} after, "
        "which is no better.",
    ),
    "triangle": Property(
        "Triangle inequality",
        "The gap to a perfect score is a distance: no detour through a third partition is shorter.",
        ("A to B", "B to C", "A to C"),
        "Take the gap between {symbol} and its best value as a distance. From partition A to B it is {0}, and from "
        "B to C it is {1}. Straight from A to C it is {2}, which is more than both together.",
    ),
}
LEANS = {
    name: Property(
        f"A bias to {name} clusters",
        "",
        ("Few clusters", "More clusters"),
        f"Two candidates spread the objects evenly, over few clusters and over more. {_SHUFFLED} So a guess does "
        f"better with {name}.{_ONE_OF_THEM}",
    )
    for name in ("more", "fewer")
}
HEADINGS = [*(each.title for each in PROPERTIES.values()), "Bias"]
HOW_SEARCHED = (
    f"Every partition of up to {MOST_OBJECTS} objects is tried against every other, except one big cluster and all "
    "singletons. Undefined scores are passed over. “None found” is no proof: a larger counterexample may exist. "
    "The bias, to more clusters or to fewer, is that of random candidates on large truths."
)


class Verdict(NamedTuple):
    text: str
    fails: str = ""
    """The property whose counterexample shows it."""
    short: str = ""
    """For the manual, which explains it once above its table."""


def verdicts(index: Index, found: Mapping[str, Counterexample], profile: Behaviour) -> list[list[Verdict]]:
    """One cell for each of the `HEADINGS`."""

    def verdict(name: str) -> Verdict:
        if name in found:
            n = len(found[name][0].arrangement.classes)
            return Verdict(f"fails at n = {n}", name, f"fails at {n}")
        if applies(index, name):
            return Verdict(f"none found up to n = {MOST_OBJECTS}", short="none found")
        return Verdict("no fixed best score")

    return [*([verdict(name)] for name in PROPERTIES), [*_leans(found, profile)]]


def _leans(found: Mapping[str, Counterexample], profile: Behaviour) -> Iterator[Verdict]:
    seen = profile.balanced | profile.skewed
    leans = [
        name for name, status in (("more", Bias.NCinc), ("fewer", Bias.NCdec)) if {status, Bias.mixed} & seen
    ]
    yield from (Verdict(f"to {name}", name if name in found else "") for name in leans)
    if Bias.NCneu in seen and len(leans) < 2:
        yield Verdict("none" if leans else "none found")


def story(index: Index, name: str, case: Counterexample) -> str:
    first, second, *more = (step.value for step in case)
    values = *told_apart(first, second), *map(number, more)
    smaller = "" if index.larger_is_better else f" For {index.symbol}, smaller is better."
    return (PROPERTIES | LEANS)[name].story.format(*values, symbol=index.symbol) + smaller
