"""How often randomly saved labelings are read rightly, doubted, refused, or confidently misread."""

import warnings
from collections import Counter

from tests.reading.saved_labelings import outcome, random_case


def main(seeds: range = range(20_000, 24_400)) -> None:
    tally: Counter[tuple[str, str]] = Counter()
    for seed in seeds:
        case = random_case(seed)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            found = outcome(case)
        if found not in ("right", "doubt", "refused"):
            print(f"seed {seed}: {found}")
            found = "MISREAD"
        tally["clean" if case.clean else "with extra columns or an unnamed truth", found] += 1
    for (kind, found), count in sorted(tally.items()):
        print(f"{kind:42}{found:10}{count:6,}")


if __name__ == "__main__":
    main()
