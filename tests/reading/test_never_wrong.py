"""However labelings are saved, they give the oracle's scores, a doubt or a refusal, and never another number."""

import pytest

from tests.reading.saved_labelings import LAYOUTS, outcome, random_case


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_saved_labelings(layout):
    for seed in range(LAYOUTS.index(layout), 30 * len(LAYOUTS), len(LAYOUTS)):
        case = random_case(seed)
        assert outcome(case) in (["right"] if case.clean else ["right", "doubt", "refused"]), seed
