"""The drags in a second browser."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from harness.dashboard import IS_IDLE


@pytest.fixture(scope="module")
def firefox(program):
    options = webdriver.FirefoxOptions()
    driver = Path(shutil.which(program("geckodriver")))
    options.binary_location = shutil.which("firefox", path=driver.parent) or shutil.which(program("firefox"))
    options.add_argument("--headless")
    # Given both programs, Selenium neither downloads nor reports anything.
    with webdriver.Firefox(options, webdriver.FirefoxService(str(driver))) as browser:
        browser.set_window_size(1280, 900)
        yield browser


def until(firefox, condition):
    WebDriverWait(firefox, 60, 0.05).until(lambda _: condition())


def every(firefox, selector):
    return firefox.find_elements("css selector", selector)


def load(firefox, address):
    firefox.get(address)
    until(firefox, lambda: firefox.execute_script(f"return ({IS_IDLE})()"))


def test_an_object_is_dragged(firefox, server):
    load(firefox, f"{server}/pairs")
    drag = webdriver.ActionChains(firefox).click_and_hold(every(firefox, ".cvi-object")[4])
    drag.move_by_offset(-10, 0).move_to_element(every(firefox, ".cvi-cluster")[0]).release().perform()
    until(firefox, lambda: "clusters=00000111112222033332" in firefox.current_url)
    assert every(firefox, ".cvi-score")[0].text == "= 0.911"


def test_the_verdict_flips_while_the_thumb_is_down(firefox, server):
    load(firefox, server)
    slider, sentence = every(firefox, "[type=range]")[0], every(firefox, ".cvi-sentence")[0]
    width = slider.size["width"]
    drag = webdriver.ActionChains(firefox).move_to_element_with_offset(slider, -0.3 * width, 0)
    drag.click_and_hold().move_by_offset(0.7 * width, 0).perform()
    until(firefox, lambda: "rewards fewer clusters" in sentence.text)
    line = every(firefox, ".cvi-plot")[0].find_elements("css selector", ".js-line")[-1]
    assert line.value_of_css_property("stroke") == "rgb(217, 100, 10)" and "p1" not in firefox.current_url
    webdriver.ActionChains(firefox).release().perform()
    until(firefox, lambda: "p1=0." in firefox.current_url)
