"""Made-up data with a known truth, whose items anyone can judge at a glance."""

from dataclasses import replace
from functools import cache
from string import ascii_lowercase

import numpy as np

from cvicore.estimation.designs import DIFFERENT, SAME
from cvicore.estimation.items import Items
from cvicore.estimation.sheets import Sheet
from cvicore.reading.loading import load_rows
from cvicore.reading.rows import Rows

_FRUITS = ("banana", "blueberry", "strawberry", "pineapple", "peach", "orange")
_ITEMS = 600


@cache
def mistyped_fruit() -> Rows:
    """Fruit names with one letter changed, dropped or doubled, and three crude rules to group them."""
    rng = np.random.default_rng(0)
    truth, words = rng.choice(_FRUITS, _ITEMS).tolist(), []
    for fruit in truth:
        at = rng.integers(len(fruit))
        slip = rng.choice([ascii_lowercase[rng.integers(26)], "", fruit[at] * 2])
        words.append(fruit[:at] + slip + fruit[at + 1 :])
    rules = {
        "first two letters": [word[:2] for word in words],
        "last letter": [word[-1] for word in words],
        "length": [len(word) for word in words],
    }
    return load_rows(
        {"truth": truth, "typed": words, **rules}, truth="truth", candidates=list(rules), id=False
    )


def answered_by_truth(sheet: Sheet, items: Items, count: int) -> Sheet:
    """With the next `count` open questions answered from a truth that is known in full."""
    waiting = sorted(sheet.questions.keys() - sheet.answers.keys())[:count]
    return replace(
        sheet,
        answers={**sheet.answers, **{number: _right_answer(sheet, items, number) for number in waiting}},
    )


def wrong_answers(sheet: Sheet, items: Items) -> int:
    """How many answers about pairs the truth contradicts. Classes of points may go by other names."""
    given = [number for number, answer in sheet.answers.items() if answer in sheet.draw.design.verdicts]
    return sum(sheet.answers[number] != _right_answer(sheet, items, number) for number in given)


def _right_answer(sheet: Sheet, items: Items, number: int) -> str:
    first, second = items.truth[list(sheet.questions[number][:2])]
    if not sheet.draw.design.verdicts:
        return str(items.rows.labeling(str(items.rows.truth)).names[first])
    return SAME if first == second else DIFFERENT
