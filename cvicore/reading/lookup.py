"""The column or run that a user means by a name."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from cvicore.errors import InputError
from cvicore.formatting import quoted


def find(wanted: str, names: Collection[str], option: str) -> str:
    """The one name that is meant, in any letter case."""
    found = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return found[0]
    raise not_found(wanted, found, names, option)


def not_found(wanted: str, found: Collection[str], names: Iterable[str], option: str) -> InputError:
    problem = f"“{wanted}” could mean {quoted(found)}" if found else f"There is no column “{wanted}”"
    return InputError(f"{problem}. The columns are {quoted(names, 30)}.", f"Correct {{{option}}}.")


def matching(wanted: str, names: Collection[str]) -> list[str]:
    """The name itself if it is there, or else those that fit in any letter case, where * stands for any text."""
    if wanted in names:
        return [wanted]
    pattern = re.sub(r"[?[]", r"[\g<0>]", wanted.casefold())
    return [name for name in names if fnmatchcase(name.casefold(), pattern)]
