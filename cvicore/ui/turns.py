"""Pages are made one after another, in the order asked for.

They consist of many small numpy calls, which threads run several times slower together than in turn.
"""

import gc
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, local

LONGEST_TURN = 0.4
"""Seconds. After that the next page starts beside it, so that nobody waits for another visitor's long work."""


class _Turn:
    def __init__(self) -> None:
        self.begun, self.over, self.due = Event(), Event(), 0.0


_latest: deque[_Turn] = deque(maxlen=1)
_QUEUEING, _own = Lock(), local()


def suit_many_visitors() -> None:
    """Settings of the whole interpreter, so only a page that is being served may ask for them."""
    # Each numpy call hands the interpreter to another visitor's thread. Longer turns let short work end in one go.
    sys.setswitchinterval(0.02)
    # Scenes are made of many small objects and no cycles, so searching them for cycles is wasted time.
    gc.set_threshold(20_000)


@contextmanager
def in_turn() -> Iterator[None]:
    mine = _own.turn = _Turn()
    with _QUEUEING:
        earlier = [*_latest]
        _latest.append(mine)
    for turn in earlier:
        turn.begun.wait()
        turn.over.wait(max(turn.due - time.monotonic(), 0))
    mine.due = time.monotonic() + LONGEST_TURN
    mine.begun.set()
    try:
        yield
    finally:
        mine.over.set()


def step_aside() -> None:
    """Let the next page start, since this one is about to wait."""
    if hasattr(_own, "turn"):
        _own.turn.over.set()
