"""The first minute."""

from playwright.sync_api import expect

from harness.dashboard import drawn_traces, press_thumb, wait_until_idle


def test_it_runs_with_any_url(app):
    assert "before it sees the data" in app(p1="1e999").title[0].value


def test_the_rand_index_flips_while_the_thumb_is_down(visit):
    page = visit("/")
    assert drawn_traces(page)["Theory"]["y"][-1] == 0.76
    press_thumb(page, page.get_by_role("slider", name="p1"))(0.9)
    expect(page.locator(".cvi-sentence")).to_contain_text("Rand rewards fewer clusters")
    page.wait_for_function("document.querySelector('.cvi-plot').data.at(-1).y.at(-1) < 0.3")
    assert "p1" not in page.url
    page.mouse.up()
    wait_until_idle(page)
    assert "p1=0.89" in page.url


def test_a_moving_line_is_where_plotly_then_draws_it(visit):
    """During a drag the shapes are moved directly. That must agree with the full drawing that follows."""
    page = visit("/")
    moving, resting = page.get_by_role("slider", name="p1").evaluate(
        """async (input) => {
            const look = () => {
                const line = [...document.querySelector(".cvi-plot").querySelectorAll(".js-line")].at(-1);
                const end = line.getPointAtLength(line.getTotalLength());
                return [Math.round(end.x), Math.round(end.y), line.style.stroke, line.getAttribute("d")];
            };
            input.value = 0.9;
            input.dispatchEvent(new Event("input"));
            await new Promise(requestAnimationFrame);
            const moving = look();
            await new Promise((resolve) => setTimeout(resolve, 1000));
            return [moving, look()];
        }"""
    )
    assert moving[:3] == resting[:3]
    assert moving[2] == "rgb(217, 100, 10)"
    assert moving[3] != resting[3]  # Plotly rounds, so equal text would mean that it drew both.
