"""Numbers and names as every page, table and sentence shows them."""

import math
import re
from collections.abc import Iterable, Sequence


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
    return listed([f"“{text if len(text) <= 60 else text[:59] + '…'}”" for text in texts], most, total)


def spreadsheet_text(text: str) -> str:
    """Users' text for a CSV cell. An apostrophe stops a spreadsheet from running it as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r") else text


def terminal_text(text: str) -> str:
    """Users' text with the control characters, which could drive a terminal, spelled out."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)
