"""The key beside each question of a sheet: all that estimating needs, so that any row stands alone.

It is letters and digits, which no spreadsheet takes for a number or a date. It is masked so that
the stratum, which is the candidates' opinion, cannot be read off it; this is no encryption.
"""

import base64
import hashlib
import re
import struct
from dataclasses import dataclass

from cvicore.estimation.designs import DESIGNS, Question, SheetDesign
from cvicore.labelings.partitions import DIGEST_BYTES

VERSION = 1
MAX_QUESTIONS = 100_000

_KEY = re.compile(r"cv(\d{1,6})-([a-z2-7]+)", re.IGNORECASE)
_CHECK_BYTES = 4
# Flags, draw, ids, n, together, number, first, second; then one digest for each candidate.
_FIELDS = struct.Struct(f">B4s{DIGEST_BYTES}sIQIII")


@dataclass(frozen=True)
class Draw:
    """What all questions of one sheet share."""

    serial: bytes
    ids: bytes
    """The digest of the items' ids."""
    design: SheetDesign
    singletons: bool


def write_key(draw: Draw, number: int, question: Question) -> str:
    design = draw.design
    flags = DESIGNS.index(type(design)) | design.replace << 1 | draw.singletons << 2 | question.stratum << 3
    fields = flags, draw.serial, draw.ids, design.n, design.together, number, question.first, question.second
    body = _FIELDS.pack(*fields) + b"".join(design.digests)
    check = hashlib.sha256(body).digest()[:_CHECK_BYTES]
    return f"cv{VERSION}-" + base64.b32encode(check + _masked(body, check)).decode().rstrip("=").lower()


def read_key(key: str) -> tuple[Draw, int, Question]:
    """Raises ValueError with the end of a sentence about the key."""
    match = _KEY.fullmatch(key)
    if match and int(match[1]) > VERSION:
        raise ValueError("comes from a later version of cvicore. Upgrade to open it")
    try:
        data = base64.b32decode(match[2].upper() + "=" * (-len(match[2]) % 8)) if match else b""
    except ValueError:
        data = b""
    check, body = data[:_CHECK_BYTES], _masked(data[_CHECK_BYTES:], data[:_CHECK_BYTES])
    if len(body) < _FIELDS.size or hashlib.sha256(body).digest()[:_CHECK_BYTES] != check:
        raise ValueError("is missing or was edited. Copy it back from the blank sheet, or delete the row")
    flags, serial, ids, n, together, number, first, second = _FIELDS.unpack_from(body)
    digests = tuple(body[at : at + DIGEST_BYTES] for at in range(_FIELDS.size, len(body), DIGEST_BYTES))
    draw = Draw(serial, ids, DESIGNS[flags & 1](n, bool(flags & 2), together, digests), bool(flags & 4))
    if max(first, second) >= n or not 0 < number <= MAX_QUESTIONS:
        raise ValueError("was not written by cvicore. Delete the row")
    return draw, number, Question(first, second, flags >> 3 & 1)


def _masked(body: bytes, check: bytes) -> bytes:
    mask = hashlib.shake_256(check).digest(len(body))
    return (int.from_bytes(body) ^ int.from_bytes(mask)).to_bytes(len(body))
