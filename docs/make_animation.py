"""Record the README's two pictures: `python -m docs.make_animation`. Needs Chromium."""

import io
from pathlib import Path

from PIL import Image

from harness.dashboard import launch_chromium, press_thumb, running_dashboard, wait_until_idle


def main() -> None:
    frames = []
    with running_dashboard() as (address, _), launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 1180, "height": 720})
        page.goto(address)
        wait_until_idle(page)
        box = page.locator(".cvi-chart").first.bounding_box()
        area = {
            "x": box["x"] - 8,
            "y": box["y"] - 8,
            "width": box["width"] + 16,
            "height": box["height"] + 16,
        }
        drag_to = press_thumb(page, page.get_by_role("slider", name="p1"))
        for percent in range(20, 96, 3):
            drag_to((percent - 1) / 98)
            page.wait_for_timeout(400)
            frames.append(Image.open(io.BytesIO(page.screenshot(clip=area))).convert("RGB"))
        page.mouse.up()
        page.goto(f"{address}/compare")
        wait_until_idle(page)
        verdict = page.get_by_test_id("stHorizontalBlock").filter(has=page.locator(".cvi-plot")).first
        verdict.screenshot(path=Path(__file__).with_name("report.png"))
    loop = [*frames, *frames[-2:0:-1]]
    pauses = [900 if i in (0, len(frames) - 1) else 110 for i in range(len(loop))]
    loop[0].save(
        Path(__file__).with_name("drag.gif"), save_all=True, append_images=loop[1:], duration=pauses, loop=0
    )


if __name__ == "__main__":
    main()
