"""What a visitor does on the pages that take files."""

from xml.etree import ElementTree

from playwright.sync_api import expect

from harness.dashboard import wait_until_idle


def upload(page, name, text):
    page.locator("input[type=file]").first.set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )
    expect(page.get_by_text("Your data,")).to_be_visible(timeout=60_000)
    wait_until_idle(page)


def download(page, label, folder):
    """A result's files are in a menu, which is closed again."""
    button = page.get_by_role("button", name=label, exact=True).first
    in_menu = label in ("HTML report", "JSON", "CSV") or label.startswith("Objects")
    if in_menu:
        page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    with page.expect_download() as event:
        button.click()
    if in_menu:
        page.keyboard.press("Escape")
    event.value.save_as(folder / event.value.suggested_filename)
    return folder / event.value.suggested_filename


def words_of_saved_picture(page, folder, chart=None):
    with page.expect_download() as event:
        (chart or page).get_by_role("button", name="Save as SVG", exact=True).first.click()
    event.value.save_as(path := folder / "picture.svg")
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


def answer(page):
    return page.locator(".cvi-answer")


def open_panel(page):
    page.get_by_text("Check or correct what was read").click()
    wait_until_idle(page)


def choose(page, label, option, nth=0):
    wait_until_idle(page)
    box = page.get_by_role("combobox", name=label).nth(nth)
    box.scroll_into_view_if_needed()
    wait_until_idle(page)  # A list that opens while the page still scrolls is shut again.
    box.click()
    page.get_by_role("option", name=option, exact=True).click()
    wait_until_idle(page)


def give_role(page, column, role, nth=0):
    choose(page, f"Role of {column}", role, nth)


def confirm(page):
    page.get_by_role("button", name="Confirm", exact=True).click()
    wait_until_idle(page)


def correct(page, column, role):
    open_panel(page)
    give_role(page, column, role)
    confirm(page)


def go_to(page, *titles):
    for title in titles:
        page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        wait_until_idle(page)


def reload(page):
    wait_until_idle(page)  # The browser can store an answer a moment after the page shows it.
    page.reload()
    wait_until_idle(page)


def add(page, files, box=1):
    payload = [
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()} for name, text in files.items()
    ]
    page.locator("input[type=file]").nth(box).set_input_files(payload)
    page.wait_for_timeout(500)
    wait_until_idle(page)
