"""Installed away from the checkout, the command serves every page with its theme and examples."""

import os
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from cvicore.resources import DASHBOARD
from cvicore.ui.shell import PAGES
from harness.dashboard import running_dashboard, wait_until_idle


@pytest.fixture
def pip():
    return lambda *arguments: subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def installed(pip, package, target):
    pip("install", "--no-deps", "--no-compile", "--target", target, package)
    assert (target / "cvicore" / "py.typed").exists()
    return target


def test_git_installs_every_file_that_it_tracks_of_the_dashboard(pip, tmp_path):
    if not (DASHBOARD / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    package = installed(pip, f"git+{DASHBOARD.as_uri()}", tmp_path) / "cvicore"
    listing = [
        "git",
        "ls-tree",
        "-r",
        "--name-only",
        "HEAD",
        "cvicore",
        "app.py",
        "pages",
        "examples",
        ".streamlit",
    ]
    tracked = subprocess.check_output(listing, cwd=DASHBOARD, text=True).splitlines()
    found = [path.relative_to(package).as_posix() for path in package.rglob("*") if path.is_file()]
    assert {name.removeprefix("_dashboard/") for name in found} == {
        name.removeprefix("cvicore/") for name in tracked
    }
    assert (tmp_path / "bin" / "cvicore").exists()


def test_installed_dashboard(browser, pip, tmp_path, monkeypatch):
    pip("wheel", "--no-deps", "-w", tmp_path, DASHBOARD)
    target = installed(pip, next(tmp_path.glob("*.whl")), tmp_path / "site")
    monkeypatch.setitem(os.environ, "PYTHONPATH", str(target))
    where = [sys.executable, "-c", "from cvicore.resources import DASHBOARD; print(DASHBOARD)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(target))
    with (
        running_dashboard([target / "bin" / "cvicore"], tmp_path) as (address, process),
        browser.new_page() as page,
    ):
        listening = {
            each.laddr.ip for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"
        }
        assert listening and listening <= {"127.0.0.1", "::1"}
        page.set_default_timeout(90_000)
        page.goto(address)
        for slug, entry in PAGES.items():
            page.get_by_test_id("stSidebar").get_by_role("link", name=entry.title).click()
            expect(page).to_have_title(f"{entry.title} · cvicore", timeout=60_000)
            wait_until_idle(page)
            assert page.locator("[data-testid=stException], .cvi-error").count() == 0, slug
            if slug == "compare":
                expect(page.locator(".cvi-answer")).to_contain_text("ward_10 is best")
        expect(page.locator("h1")).to_have_css("color", "rgb(27, 36, 48)")
