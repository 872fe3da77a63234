"""A running dashboard, a real browser, and AppTest, for every test that uses a page."""

import gc
import os
import shutil
import sys
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from cvicore.resources import DASHBOARD
from harness.dashboard import Profiles, launch_chromium, running_dashboard, wait_until_idle

_MAIN = sys.modules["__main__"]
# Every AppTest would read the metadata of all installed packages again.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)
# A test that asks for one of these, itself or through another fixture, is left to `make test-all`.
SLOW_FIXTURES = {"program", "dask", "pip", "site"}


@pytest.hookimpl(tryfirst=True)  # The marks must be there before -m selects by them.
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames) and not item.get_closest_marker("quick"):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    gc.freeze()  # Or each sweep would go through all that was imported.


@pytest.fixture(autouse=True)
def own_main_module():
    """Streamlit leaves a page in the place of `__main__`, which every process that Dask starts would then run."""
    yield
    sys.modules["__main__"] = _MAIN


@pytest.fixture
def app():
    """app("explore", p1=0.8) runs a page without a browser, and fails on an exception."""

    def run(slug=None, **settings):
        test = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=120)
        if slug not in (None, "start"):
            test.switch_page(f"pages/{slug}.py")
        test.query_params.update({key: str(value) for key, value in settings.items()})
        assert not test.run().exception
        return test

    return run


@pytest.fixture(scope="session")
def program():
    """program("chromium") skips a test where that is not installed, but never in CI."""

    def need(name):
        if not shutil.which(name):
            reason = f"{name} is not on PATH; install it to run this test"
            pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
        return name

    return need


@pytest.fixture(scope="session")
def browser(program):
    program("chromium")
    expect.set_options(timeout=30_000)
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def server(browser):
    with running_dashboard() as (address, _):
        yield address


@pytest.fixture(scope="session")
def profiles(browser, server):
    return Profiles(browser, server)


@pytest.fixture
def visit(browser, server, profiles):
    """visit("/explore?p1=0.8") opens a page as a new visitor. Errors and outside requests fail the test."""
    contexts, complaints = ExitStack(), []

    def on_console(message):
        # On a deep link Streamlit itself first tries its health and config routes under the page's path.
        probing = message.location.get("url", "").endswith(("/_stcore/health", "/_stcore/host-config"))
        if (message.type == "error" and not probing) or "deprecat" in message.text.lower():
            complaints.append(message.text)

    def on_request(request):
        target = urlsplit(request.url)
        if target.scheme in ("http", "https") and target.netloc != urlsplit(server).netloc:
            complaints.append(f"request to {request.url}")

    def open_page(path="/", width=1280, height=720, **options):
        context = (
            browser.new_context(**options) if path.startswith("file:") else profiles.empty_one(**options)
        )
        page = contexts.enter_context(context).new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.set_default_timeout(60_000)
        page.on("console", on_console)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", on_request)
        page.goto(path if "://" in path else server + path)
        if not path.startswith("file:"):
            wait_until_idle(page)
        return page

    with contexts:
        yield open_page
    assert complaints == []
