"""A against B: how narrow the interval of a difference is, and what it costs to look after every answer."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

import cvicore
from benchmarks.estimates import heading, row, run_parts
from cvicore.estimation.confidence import Confidence
from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.paired import PairedComparison
from cvicore.estimation.results import Evidence
from cvicore.estimation.sampling import PairSample
from cvicore.indices import get_index
from cvicore.labels import NO_LABEL, Array
from harness import entities
from harness.estimates import Case, N, measure_difference, twins

ARI = get_index("ARI")
LAST_LOOK = 1_000
_FOR_CLASSES = ("stratified", "difference", "points")
_SLOWER = {"entities": 4}
Answers = Callable[[int], Evidence]


def equals(case: Case, count: int = 2) -> Case:
    """Copies of the first candidate in which objects, and whole classes of one size, trade places. No score changes."""
    rng, truth = np.random.default_rng(1), case.truth
    sizes, labelings = np.bincount(truth), [case.labelings[0].copy() for _ in range(count)]
    for labels in labelings[1:]:
        shuffled = np.lexsort((rng.random(len(truth)), rng.random(len(sizes))[truth], sizes[truth]))
        labels[np.lexsort((truth, sizes[truth]))] = labels[shuffled]
    return Case(truth, labelings)


def widths(trials: int) -> None:
    heading(
        "The difference in ARI from t = 100 / 500 pairs",
        *(
            "Data",
            "Exact",
            "Two strata: half-width",
            "Four strata: half-width",
            "Narrower by",
            "Four strata: coverage, %",
        ),
    )
    cases = {f"{redrawn:.1%} redrawn": twins(redrawn) for redrawn in (0.005, 0.02, 0.1)}
    cases |= {"equals": equals(twins(0)), "10% duplicated": next(entities.cases())[1]}
    for name, case in cases.items():
        a, b = (cvicore.score(case.truth, labels, "ARI")["ARI"] for labels in case.labelings)
        two, four = (
            [measure_difference(case, method, t, count) for t in (100, 500)]
            for method, count in (("stratified", trials), ("difference", 5 * trials))
        )
        row(
            name,
            f"{a - b:.4f}",
            *(" / ".join(f"{each.half_width[0]:.4f}" for each in found) for found in (two, four)),
            " / ".join(
                f"{old.half_width[0] / new.half_width[0]:.1f}" for old, new in zip(two, four, strict=True)
            ),
            " / ".join(f"{100 * each.coverage[0]:.1f}" for each in four),
        )


def coming_in(case: Case, method: str, most: int, rng: np.random.Generator) -> Answers:
    """The first t answers of one sample."""
    truth = case.truth
    rows: Array = rng.choice(len(truth), most, replace=False)
    if method == "points":
        return lambda t: LabelledPoints.checked(rows[:t], truth[rows[:t]], len(truth))
    if method == "entities":
        return lambda t: ResolvedEntities.of_draws(
            rows[:t], np.where(np.isin(truth, truth[rows[:t]]), truth, NO_LABEL)
        )
    whole = case.evidence(method, most, rng)
    assert isinstance(whole, AnsweredPairs)
    first, second, strata, design = (
        whole.sample.first,
        whole.sample.second,
        whole.sample.strata,
        whole.sample.design,
    )
    return lambda t: replace(
        whole, sample=PairSample(first[:t], second[:t], strata[:t], design), same=whole.same[:t]
    )


def first_winner(case: Case, answers: Answers, anytime: bool, last: int) -> tuple[float, bool]:
    """When the best two first seem to differ, if ever; and whether the first candidate is ahead then.

    Looks come after every answer while an end of the interval is near 0, and up to a fifth later otherwise.
    """
    t = 2
    while t <= last:
        evidence, best = answers(t), [0, 1]
        if case.candidates[2:]:
            scores = [evidence.estimates(each, [ARI])[ARI.key].value for each in case.candidates]
            best = np.argsort(np.negative(scores))[:2].tolist()
        a, b = (case.candidates[k] for k in best)
        lead = evidence.differences(a, b, [ARI], Confidence.of(t, anytime))[ARI.key]
        if lead.low > 0 or lead.high < 0:
            return t, best[int(lead.high < 0)] == 0
        room = min(-lead.low, lead.high) / (lead.half_width or 1)
        t += max(int(room**2 * t / 5), 1)
    return np.inf, False


def _ways(classes: Case, records: Case) -> Iterator[tuple[str, Case]]:
    yield from ((method, classes) for method in _FOR_CLASSES)
    yield from ((method, records) for method in ("difference", "entities"))


def looking(trials: int) -> None:
    heading(
        f"False winners among equals, in % of runs of {LAST_LOOK:,} answers",
        *("Data", "Sample", "Runs", "Intervals for one look", "Intervals for any time"),
    )
    classes, records = twins(0, N // 5), dict(entities.cases(N // 5))["2.5 records on average"]
    for method, case in _ways(equals(classes), equals(records)):
        count = trials // _SLOWER.get(method, 1)
        runs = [coming_in(case, method, LAST_LOOK, np.random.default_rng(seed)) for seed in range(count)]
        stops = [
            [first_winner(case, run, anytime, LAST_LOOK)[0] for run in runs] for anytime in (False, True)
        ]
        name = "20 classes" if case.truth is classes.truth else "duplicates"
        row(name, method, str(count), *(f"{100 * np.isfinite(each).mean():.1f}" for each in stops))


def cost(trials: int) -> None:
    heading(
        "Median answers until a winner is named",
        *("Lead", "Sample", "One look's intervals", "Any time", "Wrong winners", "Foreseen ÷ taken"),
    )
    case = twins(0.08, N // 5)
    for method in _FOR_CLASSES:
        runs = [coming_in(case, method, 10_000, np.random.default_rng(seed)) for seed in range(trials // 10)]
        hasty, safe = (
            np.array([first_winner(case, run, anytime, 10_000) for run in runs]) for anytime in (False, True)
        )
        # What the page foresees half way there.
        half, rivals = (
            int(min(np.median(safe[:, 0]), 10_000) / 2),
            dict(zip("ab", case.candidates, strict=True)),
        )
        foreseen = [
            (half + PairedComparison.of(run(half), rivals, ARI, anytime=True).more) / taken
            for run, taken in zip(runs, safe[:, 0], strict=True)
            if half < taken < np.inf
        ]
        a, b = (cvicore.score(case.truth, labels, "ARI")["ARI"] for labels in case.labelings)
        known = [each for each in foreseen if not np.isnan(each)]
        row(
            f"{a - b:.3f}",
            method,
            *(f"{np.median(each[:, 0]):,.0f}".replace("inf", "over 10,000") for each in (hasty, safe)),
            f"{int((np.isfinite(safe[:, 0]) & (safe[:, 1] == 0)).sum())} of {len(runs)}",
            " to ".join(f"{each:.1f}" for each in np.quantile(known, [0.25, 0.75], method="nearest"))
            if known
            else "none",
        )


def main(arguments: list[str] | None = None) -> None:
    run_parts(__doc__, (widths, looking, cost), 200, arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
