"""The limits on input that is read into memory."""

from cvicore.errors import TooLargeError

MAX_BYTES = 10**9
MAX_COLUMNS = 10_000
MAX_DATA_SETS = 2_000


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"“{name}” holds more than the limit of 1 GB once unpacked. Keep only the label columns, give "
            "counts in place of rows, or save it as Parquet, which `cvicore compare` reads in pieces."
        )


def check_data_sets(count: int) -> None:
    if count > MAX_DATA_SETS:
        raise TooLargeError(
            f"These are {count:,} data sets, past the limit of {MAX_DATA_SETS:,}. Study them in parts."
        )


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise TooLargeError(
            f"“{name}” has more than the limit of {MAX_COLUMNS:,} columns. "
            "Give one row for each object and one column for each labeling."
        )
