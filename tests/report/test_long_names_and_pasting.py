"""What a visitor with names and tables of their own sees on Compare."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from cvicore.formatting import quoted, shortened
from harness.dashboard import wait_until_idle
from tests.visiting import answer, upload

LONG = "a_very_long_pipeline_name_with_normalisation_{}_and_many_more_words_after_it_too"
MIDDLES = [
    "leiden at a low resolution and a great deal more",
    "louvain with quite different words",
    "kmeans",
    "ward",
]


def test_long_names_stay_short_and_different():
    rng = np.random.default_rng(0)
    for _ in range(200):
        parts = ["a" * 30, "a" * 31, "b" * 40, "1", "2", ""]
        names = list({"".join(rng.choice(parts, 5)) for _ in range(12)})
        texts = shortened(names, 24)
        assert len(set(texts)) == len(names) and max(map(len, texts)) <= 24 + len(" (12)")
        assert all(text == name for name, text in zip(names, texts, strict=True) if len(name) <= 24)
    assert all(word in quoted([LONG.format(word) for word in MIDDLES[2:]]) for word in MIDDLES[2:])


@pytest.mark.parametrize("width", [1280, 390])
def test_long_names_leave_room_for_the_chart(visit, width):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=300)
    table = {"truth": [LONG.format(f"class {code}") for code in truth]}
    for place, middle in enumerate(MIDDLES, 1):
        table[LONG.format(middle)] = np.where(rng.random(300) < place / 10, rng.integers(4, size=300), truth)
    page = visit("/compare", width=width)
    upload(page, "long.csv", pd.DataFrame(table).to_csv(index=False))
    plot = page.locator(".st-key-opening .cvi-plot")
    plot.scroll_into_view_if_needed()
    expect(plot.locator(".ytick").first).to_contain_text("leiden")
    ticks, whole = plot.locator(".ytick text").all(), plot.bounding_box()
    assert len({tick.text_content() for tick in ticks}) == 4
    assert all(tick.bounding_box()["x"] >= whole["x"] for tick in ticks)
    assert plot.locator(".nsewdrag").bounding_box()["width"] > whole["width"] / 3


def test_the_paste_box_closes_and_keeps_its_text(visit):
    page = visit("/compare")
    field = page.get_by_role("textbox", name="Paste a table")
    text = "truth,gmm,gmm_0,gmm_1\n" + "cat,0,0.9,0.1\ndog,1,0.2,0.8\ncat,0,0.7,0.3\ndog,1,0.4,0.6\n" * 10
    page.get_by_test_id("stPopoverButton").filter(has_text="Paste").click()
    field.fill(text)
    page.get_by_role("button", name="Read this text").click()
    expect(field).to_be_hidden()
    # The hard labels and their probabilities have names that tell them apart.
    expect(answer(page)).to_contain_text("gmm shares")
    wait_until_idle(page)
    page.get_by_test_id("stPopoverButton").filter(has_text="Paste").click()
    expect(field).to_have_value(text)
