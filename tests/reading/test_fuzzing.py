"""Damaged files get a table or a refusal. For a longer run: python -m tests.reading.test_fuzzing SECONDS"""

import random
import sys
import time
from itertools import count

from cvicore.errors import InputError
from tests.reading.helpers import parsed, upload
from tests.reading.test_files import SAVED_AS
from tests.reading.test_label_formats import ARFF, SIPU, WRITTEN_AS

SAMPLES = [upload(content).data for content in (*SAVED_AS.values(), *WRITTEN_AS.values(), ARFF, SIPU)]
PIECES = [
    *(bytes([mark]) for mark in b"\"'\n\r\t ,;|#%@*>{}:?\\0-\x00\x0b\x1c\x1f\x85\xff"),
    *(piece.encode() for piece in ("", "\n\n", "\u00a0", "\u2028", "²", "٣", "-----\n", "9" * 30, "\ufeff")),
]


def damaged(rng):
    data = bytearray(rng.choice(SAMPLES))
    for _ in range(rng.randint(1, 5)):
        at, other = rng.randrange(len(data) + 1), rng.choice(SAMPLES)
        borrowed = other[rng.randrange(len(other)) :][: rng.randint(1, 40)]
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), borrowed, rng.randbytes(1)])
        data[at : at + rng.choice([0, 1, len(piece), len(piece), 9, 500])] = piece
    return bytes(data)


def is_read(seed):
    rng = random.Random(seed)
    options = rng.choice([{}, {}, {}, {"header": True}, {"header": False}, {"separator": rng.choice(" \t,")}])
    try:
        table = parsed(upload(damaged(rng)), **options)
    except InputError:
        return False
    assert {len(column.text()) for column in table.columns.values()} == {len(table)} != {0}
    assert table.defined.keys() <= table.columns.keys()
    return True


def test_damaged_files_get_a_table_or_a_refusal():
    assert {is_read(seed) for seed in range(600)} == {True, False}


if __name__ == "__main__":
    end = time.monotonic() + float(sys.argv[1])
    for seed in count():
        try:
            is_read(seed)
        except Exception as error:
            print(f"Seed {seed}: {error!r}")
        if time.monotonic() > end:
            sys.exit(print(f"{seed + 1:,} files"))
