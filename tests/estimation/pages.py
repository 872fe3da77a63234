"""What a visitor does on the Estimate page."""

from playwright.sync_api import expect

from harness.dashboard import wait_until_idle


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    wait_until_idle(page)


def upload_data(page, path):
    page.get_by_test_id("stMain").locator("input[type=file]").first.set_input_files(path)
    expect(page.get_by_text("Your data, ")).to_be_visible(timeout=60_000)
    wait_until_idle(page)


def upload_sheet(page, path, outcome):
    if not page.get_by_test_id("stPopoverBody").is_visible():
        click(page, "Upload a sheet")
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text(outcome)).to_be_visible(timeout=60_000)
    wait_until_idle(page)
