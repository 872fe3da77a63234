"""Bytes to UTF-8, and a look at the first lines."""

import codecs
import re
from itertools import islice

import numpy as np

from cvicore.errors import InputError

HEAD_BYTES = 2**20
HEAD_RECORDS = 1200
_SAVE_AS = "Save the labels as CSV (UTF-8), Excel or Parquet."
# A line and, while a quoted cell in it stays open, the following ones. The separator is not known yet.
_EDGE = rb"[^\t;,| \r\n]"
_RECORD = re.compile(rb'(?:[^"\r\n]+|(?<!%b)"(?:[^"]+|"")*+"(?!%b)|")*+(?:\r\n?|\n|\Z)' % (_EDGE, _EDGE))


def as_utf8(name: str, data: bytes) -> bytes:
    """The file's text, refused if it is plainly no table."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if np.frombuffer(data, np.uint8).max(initial=0) > 127:  # Several times quicker than isascii.
        from bs4 import UnicodeDammit

        # Latin-1 takes any byte, so no two labels ever become one through a replacement character.
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        data = (decoded.unicode_markup or "").encode()
    if re.match(rb'\s*\{\s*"(kind":\s*"\w+",\s*")?format_version"', data):
        raise InputError(
            f"“{name}” is a saved report, not labels. Give it alone to a page or a command, or open it "
            "with Report.from_json or Study.from_json."
        )
    if (at := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, at) + 1
        raise InputError(f"“{name}” is no table, or it is damaged: line {line:,} is not text. {_SAVE_AS}")
    if re.match(rb'\s*(\{\s*"|\[\s*[\[{]|<[?!]|<html|%PDF-)', data):
        raise InputError(f"“{name}” is no table. {_SAVE_AS}")
    return data


def head_lines(data: bytes, records: int = HEAD_RECORDS) -> list[str]:
    """The lines of the first records, with their ends. A sample cut inside a quoted cell would mislead."""
    end = 0
    for record in islice(_RECORD.finditer(data, 0, 2 * HEAD_BYTES), records):
        if end and record.end() > HEAD_BYTES:
            break
        end = record.end()
    return [line.decode(errors="ignore") for line in data[:end].splitlines(keepends=True)]


def first_line(head: list[str], comment_marks: str) -> str:
    """The first line that is neither blank nor a comment, trimmed."""
    return next((line for line in map(str.strip, head) if line and line[0] not in comment_marks), "")
