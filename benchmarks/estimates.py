"""How far estimates from samples fall from the exact score, and how often their intervals hold it."""

import argparse
import sys
import timeit
from collections.abc import Callable, Iterator, Sequence

import numpy as np

import cvicore
from cvicore.estimation.planning import scrambled
from harness.estimates import (
    METHODS,
    PAIR_INDICES,
    Case,
    N,
    hard_cases,
    measure,
    measure_difference,
    planned_ratio,
    standard_case,
)

SIZES = (200, 1_000, 5_000)
INFORMATION = ("MI", "VI", "NMI", "AMI")


def standard_cases() -> Iterator[tuple[str, Case]]:
    for clusters in (5, 20, 100):
        for skewed in (False, True):
            yield f"{clusters} {'skewed' if skewed else 'balanced'}", standard_case(clusters, skewed)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def by_size(show: Callable[[int], str]) -> str:
    return " / ".join(map(show, SIZES))


def accuracy(trials: int) -> None:
    heading(
        f"RI, ARI, JI and FM at t = {by_size(str)}",
        *(
            "Data",
            "Sample",
            "Lowest coverage, %",
            "ARI half-width",
            "Slope of log error",
            "ARI error ÷ uniform",
        ),
    )
    hard = hard_cases()
    for name, case in (*standard_cases(), *hard.items()):
        repeats = trials // 2 if name in hard else trials
        found = {(method, t): measure(case, method, t, repeats) for method in METHODS for t in SIZES}
        for method in METHODS:
            own = [found[method, t] for t in SIZES]
            errors = np.array([outcome.squared_error for outcome in own])
            slopes = np.polyfit(np.log(SIZES), np.log(errors), 1)[0]
            row(
                name,
                method,
                " / ".join(f"{100 * outcome.coverage.min():.1f}" for outcome in own),
                " / ".join(f"{outcome.half_width[1]:.3f}" for outcome in own),
                f"{slopes.min():.2f} to {slopes.max():.2f}",
                " / ".join(
                    f"{error / found['uniform', t].squared_error[1]:.2g}"
                    for t, error in zip(SIZES, errors[:, 1], strict=True)
                ),
            )


def information(trials: int) -> None:
    heading(
        f"MI, VI, NMI and AMI from t = {by_size(str)} points",
        *("Data", "Lowest coverage, %", "NMI root error", "AMI root error", "AMI half-width"),
    )
    hard = hard_cases()
    for name, case in (*standard_cases(), *[(name, hard[name]) for name in list(hard)[:4]]):
        found = [measure(case, "points", t, trials // 5, INFORMATION) for t in SIZES]
        row(
            name,
            " / ".join(f"{100 * outcome.coverage.min():.1f}" for outcome in found),
            *(" / ".join(f"{outcome.squared_error[k] ** 0.5:.3f}" for outcome in found) for k in (2, 3)),
            " / ".join(f"{outcome.half_width[3]:.3f}" for outcome in found),
        )


def differences(trials: int) -> None:
    heading(f"Coverage in % of the paired interval for ARI at t = {by_size(str)}", "Data", *METHODS)
    for name, case in hard_cases(N // 10).items():
        if len(case.labelings) > 1:
            found = [[measure_difference(case, method, t, trials // 4) for t in SIZES] for method in METHODS]
            row(name, *(" / ".join(f"{100 * each.coverage[0]:.1f}" for each in own) for own in found))


def planner(_trials: int) -> None:
    heading(
        "Half-width reached ÷ wanted for RI, ARI, JI and FM. Wanted is what 3,000 answers give",
        *(
            "Data",
            "Sample",
            "Default guess",
            "Five pilots of 300: median",
            "Range",
            "Of 1,000: median",
            "Range",
        ),
    )
    truth, rng = standard_case(20, False).truth, np.random.default_rng(0)
    unlike_the_guess = {
        f"20 balanced, {share:.0%} right": Case(truth, [scrambled(truth, share, rng)])
        for share in (0.5, 0.95)
    }
    unlike_the_guess["splits classes"] = hard_cases()["splits classes"]
    for name, case in (*standard_cases(), *unlike_the_guess.items()):
        for method in METHODS[1:]:
            goals = list(zip(PAIR_INDICES, measure(case, method, 3_000, 40).half_width, strict=True))
            alone = [planned_ratio(case, method, *goal, None) for goal in goals]
            cells = [f"{min(alone):.2f} to {max(alone):.2f}"]
            for size in (300, 1_000):
                pilots = [case.evidence(method, size, rng) for _ in range(5)]
                ratios = [planned_ratio(case, method, *goal, pilot) for goal in goals for pilot in pilots]
                cells += [f"{np.median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}"]
            row(name, method, *cells)


def scale(_trials: int) -> None:
    def seconds(work: Callable[..., object], *arguments: object) -> float:
        return min(timeit.repeat(lambda: work(*arguments), number=1, repeat=5))

    heading("Time on many objects ÷ time on 10,000", "Work", "Objects", "Ratio")
    few, many = (seconds(cvicore.sample_pairs, n, 10_000) for n in (10**4, 10**9))
    row("10,000 uniform pairs", "10⁹", f"{many / few:.1f}")
    runs = [np.arange(10**7, dtype=np.int32) % k for k in range(2, 10)]
    few, many = (seconds(cvicore.estimate_consensus, [run[:n] for run in runs]) for n in (10**4, 10**7))
    row("Consensus of 8 clusterings", "10⁷", f"{many / few:.1f}")


def run_parts(
    about: str | None, parts: Sequence[Callable[[int], None]], trials: int, arguments: list[str] | None
) -> None:
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--part", choices=by_name, action="append", help="only this table")
    parser.add_argument("--trials", type=int, default=trials)
    options = parser.parse_args(arguments or [])
    for name in options.part or by_name:
        by_name[name](options.trials)


def main(arguments: list[str] | None = None) -> None:
    run_parts(__doc__, (accuracy, information, differences, planner, scale), 2_000, arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
