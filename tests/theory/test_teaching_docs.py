"""The docs on indices and theory stay true."""

import doctest

import pytest

import cvicore
from cvicore.bias.copied_class import copied_status, copied_truth
from docs import make_indices


def test_the_page_of_indices_is_current():
    assert make_indices.PAGE.read_text(encoding="utf-8") == make_indices.text(), (
        "run python -m docs.make_indices"
    )


def test_the_theory_pages_examples_run():
    text = make_indices.PAGE.with_name("theory.md").read_text(encoding="utf-8").replace("```", "")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "theory.md", None, 0))
    assert results.attempted and not results.failed


def test_the_lessons_answers():
    assert cvicore.predict_bias("RI", [0.6, 0.2, 0.2]) == "NCinc"
    assert cvicore.expected_curve("RI", [0.1] * 10, [20]) == pytest.approx([0.86])
    assert [copied_status(copied_truth(0.2, second, 5)) for second in (0.43, 0.44)] == ["NCinc", "NCdec"]
