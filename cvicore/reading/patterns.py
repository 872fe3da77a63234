"""Column names taken apart into method, setting and run."""

import re
from collections import Counter
from collections.abc import Sequence

from cvicore.errors import InputError
from cvicore.labelings.runs import RunName
from cvicore.reading import names
from cvicore.reading.options import option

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
                f"once, as in {{method}}_k{{setting}}_s{{run}}. Correct {option('pattern')}."
            )
        if not all(lead for lead, _ in segments[1:]):
            raise InputError(
                f"In the pattern “{text}”, nothing stands between two fields, so it cannot tell where one ends."
            )
        self.text, self.has_method = text, "method" in fields
        self._only_method = (
            re.sub(r"^[\W_]+|[\W_]+$", "", segments[0][0].removesuffix(_lead(segments[0][0]))) or "method"
        )
        shorter = [
            [segment for segment in segments if segment[1] != absent]
            for absent in ("run", "setting")
            if absent in fields[1:] and {*fields} - {absent, "method"}
        ]
        # Numbers first, so that the method of mini_batch_5 is mini_batch whatever the pattern.
        numbered = rf"[^\W\d_]*[=.]?-?{_NUMBER}"
        self._forms = [
            re.compile(
                "".join(
                    f"{re.escape(lead)}(?P<{field}>{'.+' if field == 'method' else value})"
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

    def split(self, name: str) -> RunName | None:
        for form in self._forms if len(name) <= _LONGEST_NAME else ():
            if match := form.fullmatch(name):
                return RunName(**{"method": self._only_method} | match.groupdict())
        return None


def shape(name: str) -> str:
    """What names that differ only in their numbers have in common."""
    return re.sub(_NUMBER, "0", name)


def _lead(text: str) -> str:
    """The end of the text that announces a number: a separator, with any word such as k or seed."""
    match = re.search(r"(?<=[^\W_])[\W_]+([^\W\d_]+)[\W_]*$", text[-40:])
    if match and (names.RUN.are(match[1]) or names.SETTING.are(match[1])):
        return match[0]
    return text[len(re.sub(r"[\W_]+$", "", text)) :]


def suggest_pattern(columns: Sequence[str]) -> str | None:
    """The pattern that most names follow, if some differ only in a seed, or three only in a number."""
    families = Counter(shape(name) for name in columns if len(name) <= _LONGEST_NAME and "{" not in name)
    proposed = {}
    for family, size in families.most_common(20):
        *texts, tail = family.split("0")
        if not texts:
            continue
        is_run = any(names.RUN.are(word) for word in re.findall(r"[^\W\d_]+", texts[-1])[-1:])
        fields = ["{setting}", "{run}"][-len(texts) :] if is_run else ["{setting}"]
        if size < 3 - is_run:
            continue
        head, *between = (
            "0".join(texts[: len(texts) - len(fields) + 1]),
            *texts[len(texts) - len(fields) + 1 :],
        )
        rest = "".join(field + text for field, text in zip(fields, [*between, tail], strict=True))
        lead = _lead(head)
        for start in (lead, re.split(r"[^\W_]", lead)[0]) if lead and lead != head else ():
            proposed["{method}" + start + rest] = 0
        if "0" not in head:
            proposed[head + rest] = 0
    for text in proposed:
        pattern = Pattern(text)
        parts = [
            part
            for name in columns
            if (part := pattern.split(name)) and re.search(r"\d", part.setting + part.run)
        ]
        # A method must not swallow the settings of runs that the pattern misreads.
        proposed[text] = (
            2 * len(parts) + sum(bool(part.run) for part in parts) - len({part.method for part in parts})
        )
    best = max(proposed, key=lambda text: (proposed[text], "{method}" in text, len(text)), default=None)
    return best if best and proposed[best] > 0 else None
