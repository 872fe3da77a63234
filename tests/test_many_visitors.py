"""Pages take turns, and the second process answers or is replaced."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from cvicore.ui import turns


def test_turns_come_in_order_and_do_not_overlap(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    log = []

    def visit(number):
        with turns.in_turn():
            log.append(number)
            time.sleep(0.01)
            log.append(number)

    with ThreadPoolExecutor(5) as pool, turns.in_turn():
        for number in range(5):
            pool.submit(visit, number)
            time.sleep(0.2)  # Time to join the queue.
        assert not log
    assert log == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


@pytest.mark.parametrize("steps_aside", [True, False])
def test_long_work_does_not_hold_up_the_next_page(monkeypatch, steps_aside):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60 if steps_aside else 0.05)
    served = Event()

    def visit():
        with turns.in_turn():
            served.set()

    with ThreadPoolExecutor(1) as pool, turns.in_turn():
        pool.submit(visit)
        if steps_aside:
            turns.step_aside()
        assert served.wait(30)
