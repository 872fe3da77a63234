"""Columns' names taken apart by a pattern that the user gives."""

import re
from functools import lru_cache

from cvicore.errors import InputError
from cvicore.labelings.dataset import RunName
from cvicore.reading import names

_FIELD = re.compile(r"\{(\w*)\}")
_NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"
_LONGEST_NAME = 200


class Pattern:
    """Such as {method}_k{setting}_s{run}. A name may lack the setting or the run, as a method may have none."""

    def __init__(self, text: str) -> None:
        *pieces, tail = _FIELD.split(text := str(text).strip())
        segments = list(zip(pieces[::2], pieces[1::2], strict=True))
        fields = [field for _, field in segments]
        if not fields or len({*fields} & {*RunName._fields}) < len(fields):
            raise InputError(
                f"The pattern “{text}” must hold one or more of {{method}}, {{setting}} and {{run}}, each at most "
                f"once, as in {{method}}_k{{setting}}_s{{run}}.",
                "Correct {pattern}.",
            )
        if not all(lead for lead, _ in segments[1:]):
            raise InputError(
                f"In the pattern “{text}”, nothing stands between two fields, so it cannot tell where one ends."
            )
        self.text = text
        self._only_method = (
            re.sub(r"^[\W_]+|[\W_]+$", "", segments[0][0].removesuffix(_lead(segments[0][0]))) or "method"
        )
        shorter = [
            [segment for segment in segments if segment[1] != absent]
            for absent in ("run", "setting")
            if absent in fields[1:] and {*fields} - {absent, "method"}
        ]
        # Numbers first, so that the method of mini_batch_5 is mini_batch whatever the pattern. Otherwise
        # each field ends at the first separator.
        numbered = rf"[^\W\d_]*[=.]?-?{_NUMBER}"
        self._forms = [
            re.compile(
                "".join(
                    f"{re.escape(lead)}(?P<{field}>{'.+?' if field == 'method' else value})"
                    for lead, field in form
                )
                + re.escape(tail),
                re.IGNORECASE,
            )
            for form, value in (
                (segments, f"-?{_NUMBER}"),
                (segments, numbered),
                *((form, f"-?{_NUMBER}") for form in shorter),
                *((form, numbered) for form in shorter),
                (segments, ".+?"),
            )
        ]

        self.split = lru_cache(4096)(self._split)  # Data sets repeat each other's names.

    def _split(self, name: str) -> RunName | None:
        for form in self._forms if len(name) <= _LONGEST_NAME else ():
            match = form.fullmatch(name)
            if match:
                return RunName(**{"method": self._only_method} | match.groupdict())
        return None


pattern_of = lru_cache(8)(Pattern)


def _lead(text: str) -> str:
    """The end of the text that announces a number: a separator, with any word such as k or seed."""
    match = re.search(r"(?<=[^\W_])[\W_]+([^\W\d_]+)[\W_]*$", text[-40:])
    if match and (names.SEED.are(match[1]) or names.SETTING.are(match[1])):
        return match[0]
    return text[len(re.sub(r"[\W_]+$", "", text)) :]
