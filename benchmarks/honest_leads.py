"""How often a lead is called clear between equals, and how often a real one is found, on data as people bring them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from cvicore import compare, study
from harness.intervals import leader_too_high
from harness.mistakes import redrawn

Trial = Callable[[np.random.Generator, bool], bool]
"""Whether a lead was called clear. If it is real, only that of the better one counts."""


def _is_clear(contenders: list[str], is_real: bool) -> bool:
    return contenders == ["a"] if is_real else len(contenders) == 1


def _by_donor(
    truth: np.ndarray, donor: np.ndarray, gap: float, deviation: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Each candidate's share of redrawn labels differs between donors."""
    table = pd.DataFrame({"truth": truth, "donor": np.char.add("D", donor.astype(str))})
    for name, share in (("a", 0.25), ("b", 0.25 + gap)):
        table[name] = redrawn(truth, rng.normal(share, deviation, donor.max() + 1)[donor], rng)
    return table


def donors(rng: np.random.Generator, is_real: bool, cells: int = 4000, count: int = 8) -> bool:
    """Error rates differ between donors by 5 points. A real gap is 12."""
    table = _by_donor(rng.integers(5, size=cells), rng.integers(count, size=cells), 0.12 * is_real, 0.05, rng)
    return _is_clear(compare(table).contenders, is_real)


def uneven_donors(rng: np.random.Generator, is_real: bool, sizes: np.ndarray) -> bool:
    """Error rates differ between donors by 8 points. A real gap is 20."""
    donor = rng.choice(len(sizes), 4000, p=sizes / sizes.sum())
    table = _by_donor(rng.integers(5, size=4000), donor, 0.2 * is_real, 0.08, rng)
    return _is_clear(compare(table).contenders, is_real)


def samples_of_donors(rng: np.random.Generator, is_real: bool) -> bool:
    """A study of 24 samples, three from each of 8 donors. A real gap is 20 points."""
    sample = rng.integers(24, size=6000)
    table = _by_donor(rng.integers(5, size=6000), sample // 3, 0.2 * is_real, 0.08, rng)
    return _is_clear(study(table.assign(sample=sample), by="sample", groups="donor").contenders, is_real)


def tissues_of_donors(rng: np.random.Generator, is_real: bool) -> bool:
    """A study of 10 tissues, each with cells from the same 8 donors. A real gap is 20 points."""
    table = _by_donor(rng.integers(5, size=6000), rng.integers(8, size=6000), 0.2 * is_real, 0.08, rng)
    table["tissue"] = rng.integers(10, size=6000)
    return _is_clear(study(table, by="tissue").contenders, is_real)


def samples_in_batches(rng: np.random.Generator, is_real: bool) -> bool:
    """24 samples in 6 batches, which set the error rates. A real gap is 20 points."""
    sample = rng.integers(24, size=4000)
    table = _by_donor(rng.integers(5, size=4000), sample // 4, 0.2 * is_real, 0.08, rng)
    return _is_clear(
        compare(table.rename(columns={"donor": "batch"}).assign(sample=sample)).contenders, is_real
    )


def rare_class(rng: np.random.Generator, is_real: bool) -> bool:
    """By NCA. In 2 of 8 donors, each candidate finds a random share of a rare class. A real gap is 20 points."""
    truth, donor = rng.integers(4, size=4000), rng.integers(8, size=4000)
    truth[(donor < 2) & (rng.random(4000) < 0.15)] = 4
    table = pd.DataFrame({"truth": truth, "donor": np.char.add("D", donor.astype(str))})
    for name, share in (("a", 0.05), ("b", 0.05 + 0.2 * is_real)):
        common = np.where(rng.random(4000) < share, rng.integers(4, size=4000), truth % 4)
        is_found = (truth == 4) & (rng.random(4000) < rng.uniform(0.5, 1, 8)[donor])
        table[name] = np.where(is_found, 4, common)
    return _is_clear(compare(table, index="NCA").contenders, is_real)


def two_annotators(rng: np.random.Generator, is_real: bool) -> bool:
    """One of two equal candidates shares half of the first annotator's mistakes. A real gap is 20 points."""
    truth = rng.integers(5, size=2000)
    table = pd.DataFrame({"ann": redrawn(truth, 0.2, rng), "bo": redrawn(truth, 0.2, rng)})
    table["a"] = np.where(rng.random(2000) < 0.5, table["ann"], redrawn(truth, 0.2, rng))
    table["b"] = redrawn(truth, 0.2 + 0.2 * is_real, rng)
    return _is_clear(compare(table, truth=["ann", "bo"]).contenders, is_real)


def ties(rng: np.random.Generator, is_real: bool) -> bool:
    """12 data sets, on 4 of which both are perfect. A real gap is 10 points."""
    tables = {}
    for title in range(12):
        truth = rng.integers(5, size=300)
        share = 0.25 * (title >= 4)
        worse = share * (1 + 0.4 * is_real)
        tables[str(title)] = {
            "truth": truth,
            "a": redrawn(truth, share, rng),
            "b": redrawn(truth, worse, rng),
        }
    return _is_clear(study(tables).contenders, is_real)


def copies_with_no_ids(rng: np.random.Generator, is_real: bool) -> bool:
    """Ten runs on the same 600 objects, sorted by class, with the proposal confirmed. A real gap is 15 points."""
    truth = np.arange(600) // 120
    a, b = redrawn(truth, 0.25, rng), redrawn(truth, 0.25 + 0.15 * is_real, rng)
    tables = {
        str(title): {"truth": truth, "a": redrawn(a, 0.01, rng), "b": redrawn(b, 0.01, rng)}
        for title in range(10)
    }
    return _is_clear(study(tables, shared_objects=True).contenders, is_real)


def unequal_tuning(
    rng: np.random.Generator, is_real: bool, fewest: int = 2, with_third: bool = False
) -> bool:
    """On 10 data sets, one method has 20 settings and the other few, all drawn alike. A real gap is 15 points."""
    tables = {}
    for title in range(10):
        truth = rng.integers(5, size=300)
        tables[str(title)] = {"truth": truth} | {
            f"{method}_k{setting}": redrawn(truth, share + rng.uniform(0, 0.2), rng)
            for method, settings, share in (("a", 20, 0.2), ("b", fewest, 0.2 + 0.15 * is_real))
            for setting in range(settings)
        }
        if with_third:
            tables[str(title)] |= {f"useless_k{setting}": rng.integers(5, size=300) for setting in (0, 1)}
    return _is_clear(study(tables, pattern="{method}_k{setting}").contenders, is_real)


def unequal_seeds(rng: np.random.Generator, is_real: bool, seeds: tuple[int, int] = (5, 1)) -> bool:
    """On 10 data sets, each method has 6 settings that are all alike, but its own number of seeds. A real gap is 15."""
    tables = {}
    for title in range(10):
        truth = rng.integers(4, size=100)
        tables[str(title)] = {"truth": truth} | {
            f"{method}_k{setting}_seed{seed}": redrawn(truth, share, rng)
            for method, runs, share in zip("ab", seeds, (0.3, 0.3 + 0.15 * is_real), strict=True)
            for setting in range(2, 8)
            for seed in range(runs)
        }
    return _is_clear(study(tables).contenders, is_real)


def subsamples(rng: np.random.Generator, is_real: bool, count: int = 10, share: float = 0.8) -> bool:
    """Subsamples of 1,000 objects. A real gap is 10 points."""
    truth = rng.integers(5, size=1000)
    table = pd.DataFrame({"id": range(1000), "truth": truth})
    table["a"], table["b"] = redrawn(truth, 0.25, rng), redrawn(truth, 0.25 + 0.1 * is_real, rng)
    tables = {str(title): table.sample(frac=share, random_state=rng) for title in range(count)}
    return _is_clear(study(tables).contenders, is_real)


def heavy_weights(rng: np.random.Generator, is_real: bool) -> bool:
    """2,000 rows with log-normal weights of σ = 2. A real gap is 40 points."""
    truth = rng.integers(5, size=2000)
    table = pd.DataFrame(
        {"id": range(2000), "truth": truth, "length": np.ceil(1000 * rng.lognormal(0, 2, 2000))}
    )
    table["a"], table["b"] = redrawn(truth, 0.1, rng), redrawn(truth, 0.1 + 0.4 * is_real, rng)
    return _is_clear(compare(table, count="length").contenders, is_real)


CASES: dict[str, Trial] = {
    "8 donors, 4,000 cells": donors,
    "8 donors, 20,000 cells": partial(donors, cells=20_000),
    "4 donors, 4,000 cells": partial(donors, count=4),
    "2 of 30 donors hold 90%": partial(uneven_donors, sizes=np.array([126.0, 126, *[1] * 28])),
    "12 donors of skewed sizes": partial(uneven_donors, sizes=0.75 ** np.arange(12)),
    "Samples of 8 donors": samples_of_donors,
    "Tissues of 8 donors": tissues_of_donors,
    "Samples in 6 batches": samples_in_batches,
    "A rare class in 2 donors": rare_class,
    "Two annotators": two_annotators,
    "20 settings against 2": unequal_tuning,
    "20 settings against 1": partial(unequal_tuning, fewest=1),
    "20 against 10, and a third": partial(unequal_tuning, fewest=10, with_third=True),
    "5 seeds against 1": unequal_seeds,
    "3 seeds against 10": partial(unequal_seeds, seeds=(3, 10)),
    "Tied data sets": ties,
    "Ten 80% subsamples": subsamples,
    "Thirty 8% subsamples": partial(subsamples, count=30, share=0.08),
    "Ten copies with no ids": copies_with_no_ids,
    "Weights with σ = 2": heavy_weights,
}


def share_clear(trial: Trial, is_real: bool, trials: int) -> float:
    rng = np.random.default_rng(0)
    return float(np.mean([trial(rng, is_real) for _ in range(trials)]))


def main(trials: int = 500) -> None:
    print(f"{'Called clear':28}{'Between equals':>16}{'With a real lead':>18}")
    for title, trial in CASES.items():
        equal, real = (share_clear(trial, is_real, trials) for is_real in (False, True))
        print(f"{title:28}{equal:16.1%}{real:18.1%}", flush=True)
    too_high = np.mean([leader_too_high(np.random.default_rng(seed)) for seed in range(trials)])
    print(f"The lower bound of the first of 10 estimates is too high in {too_high:.1%}")


if __name__ == "__main__":
    main()
