"""Reports as JSON and CSV."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import msgspec

from cvicore.errors import InputError
from cvicore.formatting import spreadsheet_text
from cvicore.indices import INDICES
from cvicore.reports.model import FORMAT_VERSION, Report
from cvicore.reports.sections import sections


@dataclass
class _Versioned:
    format_version: int


def write_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=1).decode() + "\n"


def read_json(source: str | bytes | Path) -> Report:
    try:
        data = source.read_bytes() if isinstance(source, Path) else source
        text = (data.decode() if isinstance(data, bytes) else data).removeprefix("\ufeff")
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version <= FORMAT_VERSION:
            report = msgspec.json.decode(text, type=Report)
            sections(report)  # Laying it out follows every name in it, so a damaged report fails here.
            return report
    except OSError as error:
        raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    except (msgspec.DecodeError, ValueError, LookupError, ArithmeticError) as error:
        raise InputError(
            f"This is not a whole cvicore report ({error}). Open the JSON just as cvicore saved it."
        ) from error
    raise InputError(
        f"This report has format version {version}, from a later cvicore. Upgrade cvicore to open it."
    )


def write_csv(report: Report) -> str:
    out = io.StringIO()
    write = csv.writer(out, lineterminator="\n").writerow
    names = [spreadsheet_text(name) for name in report.candidates]
    if report.agreement:
        write(["candidate", *names])
        for name, row in zip(names, report.agreement.matrix, strict=True):
            write([name, *row])
        return out.getvalue()
    write(
        [
            "candidate",
            "n",
            "clusters",
            "index",
            "symbol",
            "score",
            "chance",
            "low",
            "high",
            "winner",
            "bias",
            "note",
        ]
    )
    for shown, (name, each) in zip(names, report.candidates.items(), strict=True):
        for key, winners in report.winners.items():
            interval, gap = each.intervals.get(key), each.score_gaps.get(key)
            write(
                [
                    *(
                        shown,
                        each.n,
                        each.clusters,
                        key,
                        INDICES[key].symbol,
                        each.scores[key],
                        each.chance[key],
                    ),
                    *((interval.low, interval.high) if interval else (None, None)),
                    *(name in winners, report.bias[key], gap and f"{gap.kind}: {gap.reason}"),
                ]
            )
    return out.getvalue()
