"""Reports as JSON and CSV."""

import csv
import io
import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from cvicore.errors import InputError, TooLargeError
from cvicore.formatting import spreadsheet_text
from cvicore.indices import INDICES
from cvicore.reports.record import FORMAT_VERSION, Record, numbers_of, worked_out
from cvicore.reports.sections import sections

Opened = TypeVar("Opened", bound=Record)

MAX_JSON_BYTES = 250 * 10**6
_CSV_HEADER = "candidate,n,clusters,index,symbol,score,chance,low,high,winner,bias,note"


@dataclass
class _Versioned:
    format_version: int
    doubts: list[str] | None = None


class _NotLookedFor(list[str]):
    """The doubts of a report that was stored without any such field. Saving it again must not claim none."""


def write_json(report: Record) -> str:
    # The encoder would pass over a field that fails while it is being worked out.
    content = worked_out(report).__getstate__()
    if isinstance(report.doubts, _NotLookedFor):
        del content["doubts"]
    return msgspec.json.format(msgspec.json.encode(content), indent=1).decode() + "\n"


def read_json(source: str | bytes | Path, kind: type[Opened]) -> Opened:
    try:
        if (source.stat().st_size if isinstance(source, Path) else len(source)) > MAX_JSON_BYTES:
            raise TooLargeError(
                f"A saved report can hold at most {MAX_JSON_BYTES // 10**6} MB, and this is larger."
            )
        data = source.read_bytes() if isinstance(source, Path) else source
        text = (data.decode(json.detect_encoding(data)) if isinstance(data, bytes) else data).removeprefix(
            "\ufeff"
        )
        head = msgspec.json.decode(text, type=_Versioned)
        if (version := head.format_version) <= FORMAT_VERSION:
            report = msgspec.json.decode(text, type=kind)
            return _checked(replace(report, doubts=_NotLookedFor()) if head.doubts is None else report)
    except TooLargeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    except (
        msgspec.DecodeError,
        ValueError,
        LookupError,
        ArithmeticError,
        RecursionError,
        TypeError,
    ) as error:
        raise InputError(
            f"This is not a whole cvicore report ({error}). Open the JSON just as cvicore saved it."
        ) from error
    raise InputError(
        f"This report has format version {version}, from a later cvicore. Upgrade cvicore to open it."
    )


def _checked(report: Opened) -> Opened:
    """Writing the tables follows every name in a report, so a damaged one fails here."""
    for section in sections(report):
        section.tables()
    for mistakes in filter(None, (each.mistakes for each in report.candidates.values())):
        if [*map(len, mistakes.counts)] != [len(mistakes.clusters)] * max(len(mistakes.classes), 1):
            raise ValueError("a table of mistakes does not fit its labels")
    return report


def write_csv(report: Record) -> str:
    out = io.StringIO()
    write = csv.writer(out, lineterminator="\n").writerow
    if report.agreement:
        names = [spreadsheet_text(name) for name in report.candidates]
        write(["candidate", *names])
        for name, row in zip(names, report.agreement.matrix, strict=True):
            write([name, *row])
        return out.getvalue()
    write(_CSV_HEADER.split(","))
    frame = numbers_of(report).frame(list(report.winners), ("value", "chance"))
    for name, key, *values in frame[["candidate", "index", "value", "chance"]].itertuples(index=False):
        each = report.candidates[name]
        ends, gap = each.intervals.get(key), each.score_gaps.get(key)
        row = [value if math.isfinite(value) else None for value in values]
        row += [ends.low, ends.high] if ends else [None, None]
        remarks = name in report.winners[key], report.bias[key], gap and f"{gap.kind}: {gap.reason}"
        write([spreadsheet_text(name), each.n, each.clusters, key, INDICES[key].symbol, *row, *remarks])
    return out.getvalue()
