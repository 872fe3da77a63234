"""The demo knows the truth, so it can tell a class how many answers were wrong."""

from dataclasses import replace

from cvicore.estimation.demo import answered_by_truth, mistyped_fruit, wrong_answers
from cvicore.estimation.designs import DIFFERENT, SAME, SKIP
from cvicore.estimation.items import Items
from cvicore.estimation.sheets import Sheet


def test_wrong_answers_are_counted_and_skips_are_not():
    items = Items(mistyped_fruit())
    blank = Sheet.blank(items, list(items.rows.candidates), stratify=True)
    right = answered_by_truth(blank.extended(items, 20), items, 10)
    first, second, *_ = right.answers
    slips = {first: SKIP, second: DIFFERENT if right.answers[second] == SAME else SAME}
    assert wrong_answers(right, items) == 0
    assert wrong_answers(replace(right, answers={**right.answers, **slips}), items) == 1
