"""The dashboard in Chromium: redraws during a drag, moving an object, and twenty visitors on one server."""

import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import psutil
from playwright.sync_api import Locator, Page
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from cvicore.ui.shell import PAGES
from harness.dashboard import launch_chromium, running_dashboard, wait_until_idle

VISITORS = 20
SCREEN = 500  # Pixels of a long chart that show below its sliders.

LEARNING = ("", "explore", "threshold", "forgives", "adjusted_rand", "sampling", "estimate", "indices")

SCROLL = """(input, down) => {
    input.closest(".cvi-chart").scrollIntoView();
    input.closest(".stMain").scrollBy(0, down);
}"""

# The thumb takes one step in every frame, to and fro. A redraw is a frame in which the chart's shapes have changed.
DRAG = """async (input) => {
    const chart = input.closest(".cvi-chart");
    const outline = (each) => each.getAttribute("d") + each.getAttribute("transform");
    const look = () => [...chart.querySelectorAll(".js-line, .point")].map(outline).join();
    const stride = Math.ceil((input.max - input.min) / input.step / 50);
    let [last, redraws, way, started] = [look(), 0, 1, performance.now()];
    while (performance.now() - started < 1500) {
        const before = input.value;
        for (const turn of [1, -1]) {
            if (input.value !== before) break;
            input.stepUp(stride * (way *= turn));
            input.dispatchEvent(new Event("input"));
        }
        await new Promise(requestAnimationFrame);
        redraws += last !== (last = look());
    }
    return (1000 * redraws) / (performance.now() - started);
}"""

# From the key to the frame after the one that shows the new counts.
MOVE = """async (object) => {
    const counts = () => document.querySelector(".cvi-table").textContent;
    const [before, started] = [counts(), performance.now()];
    object.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
    while (counts() === before) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    return performance.now() - started;
}"""


def rates_down_the_page(slider: Locator) -> Iterator[float]:
    """A long chart keeps its sliders in sight, so each of its screens is a case."""
    height = slider.evaluate("input => input.closest('.cvi-long')?.offsetHeight ?? 0")
    for down in range(0, max(height - SCREEN, 1), SCREEN):
        slider.evaluate(SCROLL, down)
        slider.page.wait_for_timeout(500)
        yield slider.evaluate(DRAG)


def redraws(page: Page, address: str) -> None:
    for path in LEARNING:
        page.goto(f"{address}/{path}")
        wait_until_idle(page)
        rates = []
        for position in range(page.get_by_role("slider").count()):
            if position:
                page.reload()
                wait_until_idle(page)
            slider = page.get_by_role("slider").nth(position)
            found = sorted(rates_down_the_page(slider))
            span = f"{found[0]:.0f}" + f" to {found[-1]:.0f}" * (len(found) > 1)
            rates.append(f"{slider.get_attribute('aria-label')} {span}")
        print(f"Redraws a second on /{path}: {'; '.join(rates)}")


def moves(page: Page, address: str) -> None:
    page.goto(f"{address}/pairs")
    wait_until_idle(page)
    times = []
    for each in page.locator(".cvi-object").all():
        times.append(each.evaluate(MOVE))
        page.wait_for_timeout(300)
    print(
        f"Moving an object, every 0.3 s: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    )


def session(address: str) -> ClientConnection:
    """Speak the browser's protocol, so that the server and not twenty Chromiums gets the processor."""
    return connect(
        address.replace("http", "ws") + "/_stcore/stream", max_size=None, ping_interval=None, proxy=None
    )


def seconds_to_serve(socket: ClientConnection, slug: str, query: str) -> float:
    request = BackMsg()
    request.rerun_script.page_name = "" if slug == "start" else slug
    request.rerun_script.query_string = query
    started, shown = time.perf_counter(), set()
    socket.send(request.SerializeToString())
    while (message := ForwardMsg.FromString(socket.recv(300))).WhichOneof("type") != "script_finished":
        shown.add(message.delta.new_element.WhichOneof("type"))
    assert "heading" in shown and "exception" not in shown, slug
    return time.perf_counter() - started


def visit_every_page(address: str, visitor: int) -> list[tuple[float, str]]:
    """Each visitor has a view of their own."""
    with session(address) as socket:
        return [(seconds_to_serve(socket, slug, f"p1={0.3 + visitor / 50:.2f}"), slug) for slug in PAGES]


def many_classes(page: Page, address: str) -> None:
    """Each turn has another truth, so that nothing is remembered."""
    turns = count()

    def served(query: str) -> float:
        with session(address) as socket:
            return seconds_to_serve(socket, "forgives", query)

    def shown(query: str) -> float:
        started = time.perf_counter()
        page.goto(f"{address}/forgives?{query}")
        page.locator(".cvi-grid, .cvi-plot").first.wait_for()
        page.get_by_role("link", name="Next:").wait_for()
        return time.perf_counter() - started

    for title, seconds in (("until it is on the screen", shown), ("the server's work alone", served)):
        times = [
            (seconds(f"sizes={9 + turn},2x499999"), seconds(f"sizes={600 + turn},300,25x3"))
            for turn in islice(turns, 5)
        ]
        many, few = map(min, zip(*times, strict=True))
        print(
            f"/forgives, {title}: {many:.2f} s on 500,000 classes, {few:.2f} s on 5, {many / few:.1f}× as long"
        )


def classroom(address: str, server: psutil.Process) -> None:
    alone = visit_every_page(address, -1)
    print("First visitor, cold server: " + ", ".join(f"{slug} {seconds:.1f} s" for seconds, slug in alone))
    before = peak = server.memory_info().rss
    with ThreadPoolExecutor(VISITORS) as pool:
        visits = [pool.submit(visit_every_page, address, visitor) for visitor in range(VISITORS)]
        while not all(visit.done() for visit in visits):
            peak = max(peak, server.memory_info().rss)
            time.sleep(0.1)
    times = [each for visit in visits for each in visit.result()]
    print(
        f"{VISITORS} visitors at once got all {len(times)} pages. "
        f"Memory: {before / 1e6:.0f} MB before, {peak / 1e6:.0f} MB at most."
    )
    for slug in PAGES:
        own = [seconds for seconds, page in times if page == slug]
        print(f"  {slug:14} median {statistics.median(own):5.1f} s  slowest {max(own):5.1f} s")


def main() -> None:
    with running_dashboard() as (address, process):
        classroom(address, psutil.Process(process.pid))
        with launch_chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            redraws(page, address)
            moves(page, address)
            many_classes(page, address)


if __name__ == "__main__":
    main()
