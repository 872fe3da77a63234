"""Numbers and names as every page, table and sentence shows them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os.path import commonprefix

_CONTEXT = 4
"""The letters that are kept on each side of where long names differ."""


def number(value: float) -> str:
    """Three decimals, or three digits where that would hide the value."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        text = "∞"
    elif abs(value) >= 1000:
        text = f"{abs(value):,.0f}"
    elif 0 < abs(value) < 0.0005:
        text = f"{abs(value):.1e}"
    else:
        text = f"{abs(value):.3f}"
    return "−" + text if value < 0 else text


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with as many more decimals as it takes to show that they differ."""
    texts, digits = (number(first), number(second)), 3
    while texts[0] == texts[1] and digits < 12 and abs(first - second) > 1e-12:
        digits += 1
        texts = f"{first:.{digits}f}".replace("-", "−"), f"{second:.{digits}f}".replace("-", "−")
    return texts


def mean_count(count: float) -> str:
    """A mean of counts, with a decimal only where it has one."""
    return f"{count:,.1f}".removesuffix(".0")


def percent(share: float) -> str:
    """A share, with a decimal only where it has one, and never rounded to all or nothing."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def counted(count: int, noun: str) -> str:
    """For example "1 class" or "1,200 classes"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith("s") else "s")


def listed(names: Sequence[str], most: int = 5, total: int = 0) -> str:
    """For example "a, b and c", or "a, b and 7 more". The names may be the first of a larger `total`."""
    total = max(total, len(names))
    shown = list(names) if total <= most else [*names[: most - 1], f"{total - most + 1:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def quoted(texts: Iterable[str], most: int = 6, total: int = 0) -> str:
    """A short list of names or labels for a message."""
    texts = list(texts)
    return listed([f"“{text}”" for text in shortened(texts[:most], 60)], most, max(total, len(texts)))


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest // 2] + "…" + text[-(longest // 2 - 1) :]


def shortened(names: Sequence[str], longest: int) -> list[str]:
    """Names that would be cut to the same text show the part where they differ or, failing that, get a number."""
    texts = {name: cut(name, longest) for name in names}
    for alike in _with_one_text(texts):
        start = max(len(commonprefix(alike)) - _CONTEXT, 0)  # noqa: RUF071  These are names, not paths.
        rests = [name[start:] for name in alike]
        end = max(len(commonprefix([rest[::-1] for rest in rests])) - _CONTEXT, 0)  # noqa: RUF071
        for name, rest in zip(alike, rests, strict=True):
            middle = ("…" if start else "") + rest[: len(rest) - end] + ("…" if end else "")
            texts[name] = cut(middle, longest)
    for alike in _with_one_text(texts):
        for position, name in enumerate(alike, 1):
            texts[name] += f" ({position})"
    return [texts[name] for name in names]


def _with_one_text(texts: Mapping[str, str]) -> list[list[str]]:
    by_text = defaultdict(list)
    for name, text in texts.items():
        by_text[text].append(name)
    return [alike for alike in by_text.values() if len(alike) > 1]


def spreadsheet_text(text: str) -> str:
    """Users' text for a CSV cell. An apostrophe stops a spreadsheet from running it as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r") else text


def terminal_text(text: str) -> str:
    """Users' text with the control characters, which could drive a terminal, spelled out."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)
