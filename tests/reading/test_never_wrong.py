"""However labelings are saved, they give the oracle's scores, a doubt or a refusal, and never another number."""

import pytest

from tests.reading.saved_labelings import LAYOUTS, RUN_STYLES, outcome, outcome_of_study, random_case


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_saved_labelings(layout):
    for seed in range(LAYOUTS.index(layout), 30 * len(LAYOUTS), len(LAYOUTS)):
        case = random_case(seed)
        assert outcome(case) in (["right"] if case.clean else ["right", "doubt", "refused"]), seed


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "seed",
    [11234, 23914, 22035, 22628],
    ids=["counts", "a frequency", "a sparse grid", "a truth within a grid"],
)
def test_columns_that_look_alike_are_not_taken_for_each_other(seed):
    assert outcome(random_case(seed)) in ("right", "doubt")


def test_names_of_runs():
    assert {outcome_of_study(seed) for seed in range(3 * len(RUN_STYLES))} == {"right"}
