"""Columns of users' text in the CSV files that cvicore writes and reads again."""

import pyarrow as pa
import pyarrow.compute as pc

_LIKE_A_FORMULA = r"'*(?:\s*[-=+@]|[\t\r])"


def spreadsheet_column(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """With an apostrophe before what a spreadsheet would run. A noise label such as -1 needs none."""
    if not pa.types.is_large_string(values.type):
        return values
    guarded = pc.replace_substring_regex(values, f"^({_LIKE_A_FORMULA})", r"'\1")
    return pc.if_else(pc.match_substring_regex(values, r"^-\d+(\.\d+)?$"), values, guarded)


def from_spreadsheet_column(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(values, f"^'({_LIKE_A_FORMULA})", r"\1")
