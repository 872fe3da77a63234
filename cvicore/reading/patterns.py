"""Column names taken apart into method, setting and run."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.dataset import RunName, in_sweep_order
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.set_aside import are_amounts
from cvicore.reading.table import RawTable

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

        self.split = cache(self._split)  # Data sets repeat each other's names.

    def _split(self, name: str) -> RunName | None:
        for form in self._forms if len(name) <= _LONGEST_NAME else ():
            match = form.fullmatch(name)
            if match:
                return RunName(**{"method": self._only_method} | match.groupdict())
        return None


def with_runs_defined(table: RawTable, pattern: Pattern, missing: tuple[str, ...]) -> RawTable:
    """Columns that fit the pattern and differ only in their numbers are runs, unless the first is plainly none."""
    families = defaultdict(list)
    for name in table.columns:
        if table.defined.get(name) in (None, "labeling") and pattern.split(name):
            families[_shape(name)].append(name)
    defined = dict(table.defined)
    for family in families.values():
        first = table.columns[family[0]].profile(missing)
        if first.numeric and not first.whole:
            continue
        if not pattern.has_method or (
            len(family) > 1 and names.truth_rank(family[0]) < 2 and not are_amounts(first)
        ):
            defined.update(dict.fromkeys(family, "labeling"))
    return replace(table, defined=defined)


def place_runs(
    table: RawTable, candidates: Sequence[str], pattern: Pattern | None, named: bool
) -> tuple[dict[str, RunName], list[Message]]:
    """The place of each candidate that has one, and notes on the others. `named` ones were chosen by the user."""
    runs, unfitting, set_aside = {}, [], []
    for name in candidates:
        known = table.places.get(name, RunName(name))
        parts = pattern.split(known.method) if pattern else None
        if parts:
            setting, run = (" ".join(filter(None, pair)) for pair in zip(parts[1:], known[1:], strict=True))
            runs[name] = RunName(parts.method, setting, run)
        elif pattern is None or name in table.places:
            runs[name] = known
        elif named or (pattern.has_method and names.CLUSTERING.within(name)):
            runs[name] = known
            unfitting.append(name)
        else:
            set_aside.append(name)
    if pattern and not runs:
        raise InputError(
            f"No clustering fits the pattern “{pattern.text}”. The columns are {quoted(table.columns, 12)}.",
            "Correct {pattern}.",
        )
    notes = []
    if unfitting:
        text = f"Not fitting the pattern, and taken as a method with one run: {quoted(unfitting)}."
        notes.append(Message("one-run", text))
    if set_aside:
        text = f"Set aside for not fitting the pattern: {quoted(set_aside)}."
        notes.append(Message("unfitting", text, "To score one, name it with {candidates}."))
    return in_sweep_order(runs), notes


def _shape(name: str) -> str:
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
    families = Counter(_shape(name) for name in columns if len(name) <= _LONGEST_NAME and "{" not in name)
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
