"""Estimates for deduplication: how often their intervals hold the exact score, and what a peer gives."""

import sys
import warnings
from itertools import islice

import numpy as np
import pandas as pd

import cvicore
from benchmarks.estimates import heading, row, run_parts
from cvicore.indices import select_indices
from harness.entities import cases, resolved
from harness.estimates import Case, Outcome

SIZES = (100, 500)
DRAWS = ("sheet", "size", "uniform")
SCORES = ("W2", "W1", "Dice", "ARI", "B3P", "B3R", "B3F")


def measure(case: Case, draw: str, t: int, trials: int) -> Outcome:
    """For SCORES, and last the difference in ARI."""
    indices, rng = select_indices(SCORES), np.random.default_rng([t, DRAWS.index(draw)])
    a, b = (cvicore.score(case.truth, labels, SCORES) for labels in case.labelings)
    found = []
    for evidence in (resolved(case, draw, t, rng) for _ in range(trials)):
        lead = evidence.differences(*case.candidates[:2], select_indices("ARI"))["ARI"]
        found.append([*evidence.estimates(case.candidates[0], indices).values(), lead])
    return Outcome.of(found, np.array([*a.values(), a["ARI"] - b["ARI"]]))


def coverage(trials: int) -> None:
    heading(
        f"Seven scores from t = {' / '.join(map(str, SIZES))} entities",
        *(
            "Data",
            "Drawn",
            "Lowest coverage, %",
            "Of the difference, %",
            "Precision half-width",
            "Recall half-width",
        ),
    )
    for name, case in cases():
        for draw in DRAWS:
            # Entities of many sizes take far longer.
            found = [measure(case, draw, t, trials // 2 if "tail" in name else trials) for t in SIZES]
            row(
                name,
                draw,
                " / ".join(f"{100 * each.coverage[:-1].min():.1f}" for each in found),
                " / ".join(f"{100 * each.coverage[-1]:.1f}" for each in found),
                *(" / ".join(f"{each.half_width[k]:.3f}" for each in found) for k in (0, 1)),
            )


def peer(trials: int) -> None:
    """er-evaluation gives a value and its standard error. Its interval is taken as 1.96 of those either way."""
    try:
        import er_evaluation as er  # type: ignore[import-not-found]
    except ImportError:
        print("\nThe peer is left out: er-evaluation is not installed.")
        return
    theirs = {
        "W2": er.pairwise_precision_estimator,
        "W1": er.pairwise_recall_estimator,
        "Dice": er.pairwise_f_estimator,
    }
    heading(
        "cvicore / er-evaluation, on the same 500 entities drawn by size",
        *("Data", "Score", "Exact", "Mean estimate", "Root error", "Half-width"),
    )
    for name, case in islice(cases(), 4):
        rng, candidate = np.random.default_rng(0), pd.Series(case.labelings[0])
        exact, found = cvicore.score(case.truth, candidate, list(theirs)), []
        for evidence in (resolved(case, "size", 500, rng) for _ in range(trials // 20)):
            truth = pd.Series(evidence.entities.codes, evidence.positions)
            with warnings.catch_warnings(action="ignore"):
                ours = cvicore.estimate_from_entities(truth, candidate, list(theirs))
                peers = [estimator(candidate, truth, "cluster_size") for estimator in theirs.values()]
            found.append(
                [*ours.values(), *(cvicore.Estimate(v, v - 1.96 * se, v + 1.96 * se) for v, se in peers)]
            )
        outcome = Outcome.of(found, np.tile([*exact.values()], 2))
        means = np.nanmean([[each.value for each in trial] for trial in found], axis=0)
        for k, (key, value) in enumerate(exact.items()):
            columns = means, outcome.squared_error**0.5, outcome.half_width
            row(
                name,
                cvicore.INDICES[key].name,
                f"{value:.3f}",
                *(f"{column[k]:.3f} / {column[k + 3]:.3f}" for column in columns),
            )


def main(arguments: list[str] | None = None) -> None:
    run_parts(__doc__, (coverage, peer), 500, arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
