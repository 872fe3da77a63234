"""Bytes to UTF-8, and a look at the first lines."""

import codecs
import re

from cvicore.errors import InputError

HEAD_BYTES = 2**20
HEAD_LINES = 1200


def as_utf8(name: str, data: bytes) -> bytes:
    """The file's text, refused if it is plainly no table."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data.isascii():
        from bs4 import UnicodeDammit

        # Latin-1 takes any byte, so no two labels ever become one through a replacement character.
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        data = (decoded.unicode_markup or "").encode()
    if re.match(rb'\s*\{\s*"format_version"', data):
        raise InputError(
            f"“{name}” is a saved report, not labels. Open it with “Open a saved report” on the Compare page, "
            "or with Report.from_json."
        )
    if b"\0" in data[:HEAD_BYTES] or re.match(rb'\s*(\{\s*"|\[\s*[\[{]|<[?!]|<html)', data):
        raise InputError(
            f"“{name}” is not a table that can be read. Save it as CSV (UTF-8), Excel or Parquet."
        )
    return data


def head_lines(data: bytes) -> list[str]:
    """The first whole lines, with their ends."""
    lines = data[:HEAD_BYTES].splitlines(keepends=True)
    whole = lines[:-1] if len(data) > HEAD_BYTES and len(lines) > 1 else lines
    return [line.decode(errors="ignore") for line in whole[:HEAD_LINES]]


def first_line(head: list[str], comment_marks: str) -> str:
    """The first line that is neither blank nor a comment, trimmed."""
    return next((line for line in map(str.strip, head) if line and line[0] not in comment_marks), "")
