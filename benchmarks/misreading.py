"""How often randomly saved labelings are read rightly, doubted, refused, or confidently misread."""

import warnings
from collections import Counter

from tests.reading.saved_labelings import outcome, outcome_of_study, random_case


def _outcomes(seed: int, with_study: bool) -> dict[str, str]:
    case = random_case(seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        outcomes = {"clean" if case.clean else "with extra columns or an unnamed truth": outcome(case)}
        if with_study:
            outcomes["studies with no pattern"] = outcome_of_study(seed)
    return outcomes


def main(seeds: range = range(20_000, 24_400)) -> None:
    tally: Counter[tuple[str, str]] = Counter()
    for seed in seeds:
        for kind, result in _outcomes(seed, with_study=seed < seeds.start + len(seeds) // 4).items():
            is_misread = result not in ("right", "doubt", "refused")
            if is_misread:
                print(f"seed {seed}: {result}")
            tally[kind, "MISREAD" if is_misread else result] += 1
    for (kind, result), count in sorted(tally.items()):
        print(f"{kind:42}{result:10}{count:6,}")


if __name__ == "__main__":
    main()
