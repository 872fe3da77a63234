"""Start the dashboard and drive it, for tests, benchmarks and the README's animation."""

import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

from cvicore.resources import DASHBOARD


@contextmanager
def running_dashboard(command=(sys.executable, "-m", "cvicore"), cwd=DASHBOARD, port=0):
    """Yields the address and process of `cvicore app` on a free loopback port."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    arguments = [*command, "app", "--port", str(port), "--no-browser"]
    with subprocess.Popen(arguments, cwd=cwd, stdout=subprocess.DEVNULL) as process:
        try:
            _wait_for_port(port, process)
            yield f"http://localhost:{port}", process
        finally:
            process.kill()


def _wait_for_port(port, process):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return socket.create_connection(("localhost", port)).close()
        except OSError:
            time.sleep(0.1)
    raise RuntimeError("the dashboard did not start")


@contextmanager
def launch_chromium():
    """The headless shell is the same engine without the browser's own windows, which take a fifth of the time."""
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    keeping_scripts = ["--process-per-site", "--js-flags=--no-flush-bytecode"]
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=keeping_scripts)) as browser,
    ):
        yield browser


class Profiles:
    """Browser profiles, emptied and used again. Half of a first visit goes into compiling Streamlit and Plotly.

    An idle tab keeps each profile's process alive, and with it the compiled scripts.
    """

    def __init__(self, browser, address):
        self._browser, self._address, self._free = browser, address, defaultdict(list)

    @contextmanager
    def empty_one(self, **options):
        free = self._free[repr(options)]
        if not free:
            free.append(self._browser.new_context(**options))
            free[0].new_page().goto(f"{self._address}/_stcore/health")
        context = free.pop()
        yield context
        idle, *used = context.pages
        for page in used:
            page.close()
        idle.evaluate("localStorage.clear()")
        context.clear_cookies()
        free.append(context)


IS_IDLE = """() => {
    // A busy server can take a while to say that a run has begun.
    if (!window.plainSend) {
        window.plainSend = WebSocket.prototype.send;
        WebSocket.prototype.send = function (message) {
            window.replyDue = performance.now() + 5000;
            this.addEventListener("message", () => (window.replyDue = 0), { once: true });
            return window.plainSend.call(this, message);
        };
    }
    const app = document.querySelector('[data-testid="stApp"]');
    const busy = app?.dataset.testScriptState !== "notRunning" || !window.Plotly
        || performance.now() < window.replyDue
        || document.querySelector('.st-key-unseen-plotly, .stSkeleton, [aria-busy="true"]');
    if (busy || !window.idleSince) window.idleSince = performance.now();
    return performance.now() - window.idleSince > 400;
}"""


def wait_until_idle(page):
    """Until the script has ended, Plotly has arrived, and both have stayed so for a moment."""
    page.evaluate("window.idleSince = 0")
    page.wait_for_function(IS_IDLE, polling=50)


def press_thumb(page, slider):
    """Put the mouse down on a slider's thumb. Returns a function that drags it to a share of the track."""
    box = slider.bounding_box()
    start = slider.evaluate("input => (input.value - input.min) / (input.max - input.min)")

    def move_to(share):
        page.mouse.move(box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2)

    move_to(start)
    page.mouse.down()
    return move_to


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, start, end):
    """Put a finger down and draw it to the end. Returns a function that lifts it."""
    session = page.context.new_cdp_session(page)

    def touch(kind, *points):
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
        )

    touch("touchStart", start)
    for step in range(1, 9):
        touch("touchMove", [a + (b - a) * step / 8 for a, b in zip(start, end, strict=True)])
    return lambda: touch("touchEnd")


def drawn_traces(page, panel=0):
    """The traces that Plotly holds for a panel, by name."""
    traces = page.locator(".cvi-plot").nth(panel).evaluate("plot => plot.data ?? []")
    return {trace.get("name"): trace for trace in traces}
