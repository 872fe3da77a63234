"""The key beside each question of a sheet: all that estimating needs, so that any row stands alone.

It is letters and digits, which no spreadsheet takes for a number or a date. It is masked so that
the stratum, which is the candidates' opinion, cannot be read off it; this is no encryption.
"""

import base64
import hashlib
import re
import struct
from dataclasses import dataclass

from cvicore.arguments import Policy
from cvicore.estimation.designs import DESIGNS, Question, SheetDesign
from cvicore.labelings.partitions import DIGEST_BYTES

VERSION = 2
MAX_QUESTIONS = 100_000

_KEY = re.compile(r"cv(\d{1,6})-([a-z2-7]+)", re.IGNORECASE)
_CHECK_BYTES = 4
# Flags, draw, ids, n, together, number, first, second; then one digest for each candidate.
_FIELDS = struct.Struct(f">B4s{DIGEST_BYTES}sIQIII")
# Version 2 adds, before the digests: the kind of design, and the pairs that each of two candidates alone joins.
_MORE = struct.Struct(">BQQ")
_KINDS = list(DESIGNS.values())
_POLICY_FLAGS: dict[Policy, int] = {"cluster": 0, "singletons": 4, "mixed": 32}
_CHOSEN = 64


@dataclass(frozen=True)
class Draw:
    """What all questions of one sheet share."""

    serial: bytes
    ids: bytes
    """The digest of the items' ids."""
    design: SheetDesign
    policy: Policy
    """For unassigned items, in the candidates that the design was made for."""
    is_policy_chosen: bool
    """Otherwise it was the default at the time, and estimates follow the default of today."""


def write_key(draw: Draw, number: int, question: Question) -> str:
    design, kind = draw.design, _KINDS.index(type(draw.design))
    flags = kind & 1 | design.replace << 1 | question.stratum << 3 | _POLICY_FLAGS[draw.policy]
    flags |= _CHOSEN * draw.is_policy_chosen
    fields = flags, draw.serial, draw.ids, design.n, design.together, number, question.first, question.second
    body = _FIELDS.pack(*fields) + _MORE.pack(kind, *design.disputed or (0, 0)) + b"".join(design.digests)
    check = _check(body, VERSION)
    return f"cv{VERSION}-" + base64.b32encode(check + _masked(body, check)).decode().rstrip("=").lower()


def read_key(key: str) -> tuple[Draw, int, Question]:
    """Raises ValueError with the end of a sentence about the key."""
    match = _KEY.fullmatch(key)
    version = int(match[1]) if match else 1
    if version > VERSION:
        raise ValueError("comes from a later version of cvicore. Upgrade to open it")
    try:
        data = base64.b32decode(match[2].upper() + "=" * (-len(match[2]) % 8)) if match else b""
    except ValueError:
        data = b""
    check, body = data[:_CHECK_BYTES], _masked(data[_CHECK_BYTES:], data[:_CHECK_BYTES])
    start = _FIELDS.size + _MORE.size * (version > 1)
    if len(body) < start or _check(body, version) != check:
        raise ValueError("is missing or was edited. Copy it back from the blank sheet, or delete the row")
    flags, serial, ids, n, together, number, first, second = _FIELDS.unpack_from(body)
    kind, *disputed = _MORE.unpack_from(body, _FIELDS.size) if version > 1 else (flags & 1, 0, 0)
    digests = tuple(body[at : at + DIGEST_BYTES] for at in range(start, len(body), DIGEST_BYTES))
    stratum = flags >> 3 & (3 if any(disputed) else 1)
    if max(first, second) >= n or not 0 < number <= MAX_QUESTIONS or kind >= len(_KINDS):
        raise ValueError("was not written by cvicore. Delete the row")
    design = _KINDS[kind](n, bool(flags & 2), together, digests, tuple(disputed) if any(disputed) else ())
    policy: Policy = next((name for name, flag in _POLICY_FLAGS.items() if flags & flag), "cluster")
    return (
        Draw(serial, ids, design, policy, bool(flags & _CHOSEN) or policy == "singletons"),
        number,
        Question(first, second, stratum),
    )


def _check(body: bytes, version: int) -> bytes:
    return hashlib.sha256(b"2" * (version > 1) + body).digest()[:_CHECK_BYTES]


def _masked(body: bytes, check: bytes) -> bytes:
    mask = hashlib.shake_256(check).digest(len(body))
    return (int.from_bytes(body) ^ int.from_bytes(mask)).to_bytes(len(body))
