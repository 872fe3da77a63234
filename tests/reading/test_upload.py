import pytest
from streamlit.testing.v1 import AppTest

from cvicore.resources import EXAMPLES
from harness.dashboard import wait_until_idle
from tests.reading.helpers import EXPECTED, GUESS, IDS, ROWS, TRUTH, counts, text

MARKUP = "<img src=x onerror=alert(1)> **bold** :red[x]"


def script():
    import streamlit as st

    from cvicore.ui.data.box import choose_data
    from cvicore.ui.data.state import compared, visitor_data

    if not st.session_state.get("away"):
        shown = choose_data("compare")
        if shown:
            visitor_data().has_worked(shown, "compare")
    st.session_state["result"] = compared()


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # The script has no other pages.
    return AppTest.from_function(script, default_timeout=60).run()


def data(page):
    assert not page.exception
    return page.session_state["result"]


def control(page, label):
    widgets = (*page.selectbox, *page.multiselect, *page.text_input, *page.button)
    return next(widget for widget in widgets if widget.label.replace("`", "").split() == label.split())


def give_role(page, column, role):
    return control(page, f"Role of {column}").select(role).run()


def confirm(page):
    return control(page, "Confirm").click().run()


def open_panel(page):
    return page.button("literal-reading").click().run()


def words(page):
    return " ".join(element.proto.body for element in page.get("html"))


def paste(page, content):
    page.text_area("pasted").set_value(content)
    return next(button for button in page.button if button.label == "Read this text").click().run()


def send(page, files, uploader=0):
    page.file_uploader[uploader].set_value(
        [(name, body.encode(), "text/csv") for name, body in files.items()]
    )
    return page.run()


def test_it_opens_on_an_example_and_returns_the_same_object(page):
    first = data(page)
    assert (first.name, "Example data" in words(page)) == (EXAMPLES["digits"].path.name, True)
    assert data(page.run()) is first


@pytest.mark.parametrize(("slug", "opened"), [("skewed", "skewed"), ("<nope>", "digits")])
def test_a_link_names_the_example(slug, opened):
    page = AppTest.from_function(script, default_timeout=60)
    page.query_params["example"] = slug
    assert data(page.run()).name == EXAMPLES[opened].path.name


def test_bad_input_and_examples_lose_nothing(page):
    mine = data(paste(page, text(separator="\t")))
    assert counts(mine) == EXPECTED
    assert data(send(page, {"bad.csv": text([*ROWS, ["a"]])})) is mine
    assert "Line 12" in words(page)
    assert data(page.button("example-skewed").click().run()).name == EXAMPLES["skewed"].path.name
    assert data(page.button("back-to-own").click().run()) is mine
    assert data(page.run()) is mine


def test_corrections_apply_without_parsing_and_survive_a_page_switch(page):
    table = data(paste(page, text([("truth", "b", "c"), *zip(TRUTH, GUESS, GUESS, strict=True)]))).table
    give_role(open_panel(page), "b", "truth")
    confirm(give_role(page, "truth", "unused"))
    control(open_panel(page), "Noise label").set_value("2").run()
    corrected = data(page)
    assert (corrected.truth, corrected.candidates) == ("b", ("c",))
    assert corrected.table.columns["b"] is table.columns["b"]
    assert counts(corrected, "b", "c")["2", None] == 3
    for away in (True, False):
        page.session_state["away"] = away
        assert data(page.run()) is corrected
    assert (control(page, "Role of b").value, control(page, "Noise label").value) == ("truth", "2")
    assert data(confirm(give_role(page, "b", "candidate"))).truth is None
    assert data(control(open_panel(page), "Undo my corrections").click().run()).truth == "truth"


def test_a_refused_file_can_be_mended_with_the_controls(page):
    paste(page, "truth,x\na,0.1\na,0.2\nb,0.3\n")
    assert "looks like measurements" in words(page)
    assert data(confirm(give_role(page, "x", "candidate"))).candidates == ("x",)


def test_files_come_together_or_one_by_one_in_any_order(page):
    guess = {"a_run.csv": text([("id", "cluster"), *zip(IDS, GUESS, strict=True)])}
    truth = {"z.csv": text([("id", "species"), *zip(IDS[::-1], TRUTH[::-1], strict=True)])}
    assert counts(data(send(page, guess | truth))) == EXPECTED
    page.button("example-digits").click().run()
    assert counts(data(send(send(page, guess), truth, uploader=1))) == EXPECTED


WIDE = text([("id", "a", "b", "c"), *zip(IDS, GUESS, TRUTH, GUESS[::-1], strict=True)])
RUN = text([("id", "cluster"), *zip(IDS, GUESS, strict=True)])


def test_corrections_follow_their_columns_as_files_come_and_go(page):
    send(page, {"wide.csv": WIDE})
    open_panel(confirm(give_role(page, "a", "unused")))
    more = text([("id", "m", "k2"), *zip(IDS, GUESS, GUESS[::-1], strict=True)])
    added = data(send(page, {"more.csv": more}, uploader=1))
    assert (added.truth, added.candidates) == ("b", ("c", "m", "k2"))
    left = data(control(page, "Remove “more.csv”").click().run())
    assert (left.truth, left.candidates) == ("b", ("c",))


def test_a_file_that_cannot_be_read_does_not_block_the_next(page):
    open_panel(confirm(send(page, {"wide.csv": WIDE})))
    assert "is empty" in words(send(page, {"empty.csv": " "}, uploader=1))
    added = data(send(page, {"run.csv": RUN}, uploader=1))
    assert (added.truth, added.candidates[-1], "is empty" in words(page)) == ("b", "run", False)


def test_one_click_brings_back_the_data_before_a_wrong_file(page):
    mine = data(send(page, {"mine.csv": text()}))
    assert data(confirm(send(page, {"wrong.csv": WIDE}))) is not mine
    assert data(control(page, "Back to “mine.csv”").click().run()) is mine


def test_noise_is_set_for_one_candidate(page):
    send(page, {"runs.csv": text([("truth", "dbscan", "kmeans"), *zip(TRUTH, GUESS, GUESS, strict=True)])})
    control(open_panel(page), "Noise label in").select("dbscan").run()
    rows = data(control(page, "Noise label").set_value("0").run())
    assert [int((rows.labeling(name).codes < 0).sum()) for name in rows.candidates] == [4, 0]


@pytest.mark.parametrize(("third", "is_asked"), [("labels", False), ("planted", False), ("mine", True)])
def test_the_order_of_uploads_does_not_choose_the_truth(page, third, is_asked):
    labels = text([("id", "label"), *zip(IDS, TRUTH, strict=True)])
    first = "ours" if is_asked else "gmm"
    send(page, {f"{first}.csv": RUN.replace("cluster", "label"), "kmeans.csv": RUN, f"{third}.csv": labels})
    assert ("Is this how to read it?" in words(page)) == is_asked
    assert is_asked or set(data(page).candidates) == {"gmm", "kmeans"}


def test_messages_name_controls_and_not_flags(page):
    paste(page, "truth,x\na,0.1\na,0.2\nb,0.3\n")
    assert "name it with the columns" in words(page) and "(--" not in words(page)


def test_an_upload_in_a_browser_stays_text_and_outlives_a_page_switch(visit):
    page = visit("/compare")
    content = text([("id", "truth", MARKUP), *ROWS[1:], ("x", "red fox", "NA")]).encode()
    page.locator("input[type=file]").set_input_files(
        {"name": "**a**.csv", "mimeType": "text/csv", "buffer": content}
    )
    summary = page.get_by_text("Your data, “**a**.csv”: 11 rows")
    summary.wait_for()
    page.get_by_text("Check or correct what was read").click()
    page.get_by_text(f"Unassigned in “{MARKUP}”").first.wait_for()
    assert page.locator("img[src=x]").count() == 0
    for link in ("Start", "Compare"):
        page.get_by_test_id("stSidebar").get_by_role("link", name=link).click()
        wait_until_idle(page)
    assert summary.is_visible()
