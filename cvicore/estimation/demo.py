"""Made-up data with a known truth, whose items anyone can judge at a glance."""

import re
from dataclasses import replace
from functools import cache
from string import ascii_lowercase
from typing import Any

import numpy as np

from cvicore.estimation.designs import DIFFERENT, SAME, SKIP, EntityDesign, PointDesign, entity_answer
from cvicore.estimation.items import Items
from cvicore.estimation.sheets import Sheet
from cvicore.reading.applying.table_dataset import TableDataset
from cvicore.reading.options import read_options
from cvicore.reading.reader import read_items

_FRUITS = ("banana", "blueberry", "strawberry", "pineapple", "peach", "orange")
_ITEMS = 600
_BRANDS = ("Alpenglow", "Birchwood", "Cobalt", "Driftline", "Emberly", "Foxglove", "Granite", "Harbour")
_GOODS = ("kettle", "toaster", "blender", "lamp", "heater", "radio")
_PRODUCTS = 2_000


@cache
def mistyped_fruit() -> TableDataset:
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
    return read_items(
        {"truth": truth, "typed": words, **rules},
        read_options(truth="truth", candidates=list(rules), id=False, show="typed"),
    )


def listings() -> dict[str, Any]:
    """A catalogue in which some products are listed again with slips, and three rules to find those."""
    rng = np.random.default_rng(0)
    made = np.unravel_index(
        rng.choice(len(_BRANDS) * 8 * 900, _PRODUCTS, replace=False), (len(_BRANDS), 8, 900)
    )
    truth = rng.permutation(np.arange(_PRODUCTS).repeat(rng.geometric(0.7, _PRODUCTS)))
    goods, titles = rng.choice(_GOODS, _PRODUCTS), []
    for product in truth:
        brand, series, model = _BRANDS[made[0][product]], "KMPRSTVX"[made[1][product]], made[2][product] + 100
        at = rng.integers(1, len(brand))
        brand = rng.choice([brand, brand.upper(), brand[:at] + brand[at + 1 :]], p=[0.75, 0.1, 0.15])
        titles.append(
            f"{brand} {goods[product]} {series}{rng.choice(['-', '', ' '], p=[0.8, 0.1, 0.1])}{model}"
        )
    plain = [re.sub(r"\W", "", title.casefold()) for title in titles]
    rules = {
        "same letters": plain,
        "same model code": [text[-4:] for text in plain],
        "brand's start and code": [text[:3] + text[-4:] for text in plain],
    }
    return {"id": np.arange(1, len(truth) + 1), "truth": truth, "listing": titles, **rules}


@cache
def listed_products() -> TableDataset:
    table = listings()
    return read_items(table, read_options(truth="truth", candidates=list(table)[3:], id="id", show="listing"))


def answered_by_truth(sheet: Sheet, items: Items, count: int) -> Sheet:
    """With the next `count` open questions answered from a truth that is known in full."""
    waiting = sorted(sheet.questions.keys() - sheet.answers.keys())[:count]
    return replace(
        sheet,
        answers={**sheet.answers, **{number: _right_answer(sheet, items, number) for number in waiting}},
    )


def wrong_answers(sheet: Sheet, items: Items) -> int:
    """How many answers the truth contradicts. Classes of points may go by other names, and are not checked."""
    checked = not isinstance(sheet.draw.design, PointDesign)
    given = [number for number, answer in sheet.answers.items() if checked and answer != SKIP]
    return sum(sheet.answers[number] != _right_answer(sheet, items, number) for number in given)


def _right_answer(sheet: Sheet, items: Items, number: int) -> str:
    first, second = items.truth[list(sheet.questions[number][:2])]
    if isinstance(sheet.draw.design, EntityDesign):
        return entity_answer(
            {*np.flatnonzero(items.truth == first).tolist()} - {sheet.questions[number].first}
        )
    if isinstance(sheet.draw.design, PointDesign):
        return str(items.rows.labeling(str(items.rows.truth)).names[first])
    return SAME if first == second else DIFFERENT
