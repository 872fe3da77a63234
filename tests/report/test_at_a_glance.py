"""A result opens with little, and the rest is there on request."""

import pandas as pd
import pytest

from cvicore import compare, study
from cvicore.resources import EXAMPLES
from tests.objects.test_objects import run

DIGITS = pd.read_csv(EXAMPLES["digits"].path)


@pytest.mark.parametrize("columns", [slice(2, 9), slice(-7, None)])
def test_seven_candidates_take_about_200_words(columns):
    text = str(compare(DIGITS[["truth", *DIGITS.columns[columns]]]))
    assert len(text.split()) <= 205 and "H2" not in text and "none" not in text


def test_the_box_is_green_only_if_all_others_are_ruled_out():
    def is_green(result):
        return "cvi-undecided" not in result._repr_html_().partition("</style>")[2]

    assert is_green(compare(DIGITS)) and is_green(compare(DIGITS[["truth", "ward_10"]]))
    for unclear in (compare(EXAMPLES["soft"].path), study({"odd": DIGITS[1::2], "even": DIGITS[::2]})):
        assert unclear.recommended and unclear.contenders[1:] and not is_green(unclear)


def test_nothing_that_was_left_out_is_lost():
    for command, example, result in (("compare", "soft", compare), ("study", "benchmark", study)):
        whole = " ".join(run(command, EXAMPLES[example].path, "--all").stdout.split())
        assert [each.text for each in result(EXAMPLES[example].path).findings if each.text not in whole] == []


def test_one_section_on_request():
    text = run("compare", EXAMPLES["digits"].path, "--section", "BIAS").stdout
    assert compare(DIGITS).verdict in " ".join(text.split()) and "H2" in text and "Trivial rivals" not in text
    assert "Mistakes of ward_10" in run("compare", EXAMPLES["digits"].path, "--section", "mistakes").stdout
    assert run("compare", EXAMPLES["digits"].path, "--section", "bias", "--format", "csv").exit_code == 2
    refused = run("compare", EXAMPLES["digits"].path, "--section", "nothing")
    assert refused.exit_code == 2 and "“Trivial rivals”" in refused.output


def test_one_candidate_needs_no_star_and_no_score_a_chance_of_zero():
    html = compare(DIGITS[["truth", "ward_10"]])._repr_html_()
    assert "★ marks the winner" not in html and "chance 0<" not in html
