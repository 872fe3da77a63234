"""One small table, and cells in a form that a test can write down."""

from collections import Counter

import pytest

from cvicore import LayoutNeeded
from cvicore.cli.output import COMMAND_WORDS
from cvicore.labelings.unassigned import noise_blanked
from cvicore.reading import reader
from cvicore.reading.formats.files import Upload, read_table
from cvicore.reading.layout import FileFormat
from cvicore.reading.options import read_options

IDS = [f"item-{letter}7" for letter in "abcdefghij"]
TRUTH = ["red fox"] * 4 + ["grey owl"] * 3 + ["bête noire"] * 3
GUESS = list("0001112220")
ROWS = [["id", "truth", "guess"], *map(list, zip(IDS, TRUTH, GUESS, strict=True))]
EXPECTED = Counter(zip(TRUTH, GUESS, strict=True))


def text(rows=ROWS, separator=",", end="\n", quote=""):
    return "".join(separator.join(f"{quote}{cell}{quote}" for cell in row) + end for row in rows)


def upload(content, name="data.csv"):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def load(source, **options):
    (dataset,) = reader.read(source, read_options(**options), "compare")
    return dataset


def load_rows(source, **options):
    return reader.read_items(source, read_options(**options))


def confirmed(function, *arguments, **options):
    """What it gives once its proposal is confirmed, which it must have asked for."""
    with pytest.raises(LayoutNeeded) as needed:
        function(*arguments, **options)
    return function(*arguments, **options | needed.value.answers)


def parsed(file, **options):
    return read_table(file, FileFormat(**options))


def read(content, **options):
    return load(upload(content), **options)


def counts(data, *names):
    """The cells as {labels: count}, with None for an unassigned object."""
    cells = noise_blanked(data.cells(*(names or (data.truth, *data.candidates))))
    labels = [[None if code < 0 else column.names[code] for code in column.codes] for column in cells.columns]
    return dict(zip(zip(*labels, strict=True), cells.counts.tolist(), strict=True))


def noted(data, *words):
    return any(all(word in note.worded(COMMAND_WORDS) for word in words) for note in data.notes)
