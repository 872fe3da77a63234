"""The method, setting and seed in a run's name.

A number after seed, s, rep or run is the seed, and one other number is the setting.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from cvicore.errors import InputError
from cvicore.labelings.dataset import RunName
from cvicore.reading import names
from cvicore.reading.proposing.patterns import pattern_of

_NUMBER = re.compile(r"(?:(?<==)-)?\d+(?:[.p]\d+)?(?:e-?\d+)?")
_WORDS_BEFORE = re.compile(r"(?:[^\W\d_]+[ _.-])?(?P<last>[^\W\d_]+)(?P<gap>[\W_]*)$")
_KEYWORD = re.compile(r"(?<=[ (,|;])[^\W\d][\w.]*=$")
_LETTERED = re.compile(r"(?P<key>[A-Z]?[a-z]+)(?:[ _.-]|(?=[A-Z]))(?P<letter>[A-Za-z]|[ivxIVX]{2,4})$")
_SEPARATORS = " _.,;:|=-/()[]"
_LONGEST_NAME = 200


class _Field(NamedTuple):
    """A number in a name, with the word that names it."""

    key: str
    number: str
    start: int
    end: int

    @property
    def is_seed(self) -> bool:
        return names.SEED.are(self.key) and self.number.isalnum()


class UnclearNames(NamedTuple):
    """Names that the convention does not settle, and a pattern to propose for them."""

    names: list[str]
    pattern: str


@lru_cache(4096)
def _fields(name: str) -> tuple[_Field, ...]:
    if len(name) > _LONGEST_NAME:
        return ()
    fields, done = [], 0
    for match in _NUMBER.finditer(name):
        start = _start_of_key(name, done, match.start())
        fields.append(_Field(name[start : match.start()].strip(_SEPARATORS), match[0], start, match.end()))
        done = match.end()
    lettered = _LETTERED.search(name, done)
    if lettered and lettered.start() and names.has_seed(f"{lettered['key']} 0"):
        fields.append(_Field(lettered["key"], lettered["letter"], lettered.start(), len(name)))
    return tuple(fields)


def _start_of_key(name: str, done: int, number: int) -> int:
    """The word before a number names it if it is a known one, is glued to it, or follows another number."""
    keyword = _KEYWORD.search(name, done, number)
    if keyword:
        return keyword.start()
    words = _WORDS_BEFORE.search(name, done, number)
    if words is None:
        return number
    if _is_parameter(words[0]):
        return words.start()
    if _is_parameter(words["last"]) or words["gap"] in ("", "=") or done:
        return words.start("last")
    return number


def _is_parameter(words: str) -> bool:
    return names.SEED.are(words) or names.SETTING.are(words)


def _without(name: str, fields: Sequence[_Field]) -> str:
    for field in sorted(fields, key=lambda field: -field.start):
        name = name[: field.start].rstrip(_SEPARATORS) + name[field.end :]
    return name.strip(_SEPARATORS)


def _seeds(name: str) -> list[_Field]:
    return [field for field in _fields(name) if field.is_seed]


@lru_cache(4096)
def ends_in_a_seed(name: str) -> bool:
    return any(field.end == len(name) for field in _seeds(name))


def _settings(runs: Sequence[str]) -> dict[str, list[_Field]]:
    """The 3 of sc3 is part of the method's name, and the 3 of k3 beside k4 is not."""
    leading = defaultdict(set)
    for name in runs:
        for field in _fields(name)[:1]:
            if field.start == 0:
                leading[field.key].add(field.number)

    def is_setting(field: _Field) -> bool:
        return not field.is_seed and (field.start > 0 or len(leading[field.key]) > 1)

    return {name: list(filter(is_setting, _fields(name))) for name in runs}


def read_names(runs: Sequence[str]) -> dict[str, RunName]:
    """Every number that is no seed is taken as part of the setting."""
    settings = _settings(runs)
    methods = {}
    for name in runs:
        first_key = settings[name][0].key if settings[name] else ""
        methods[name] = _without(name, [*settings[name], *_seeds(name)]) or first_key or "method"
    members = Counter(methods.values())
    keys = defaultdict(set)
    for name, method in methods.items():
        if settings[name]:
            keys[method].add(tuple(field.key for field in settings[name]))
    places = {}
    for name, method in methods.items():
        seed = " ".join(field.number for field in _seeds(name))
        if len(settings[name]) == 1 and len(keys[method]) == 1:
            setting = settings[name][0].number.replace("p", ".")
        else:
            setting = "_".join(name[field.start : field.end] for field in settings[name])
        # A name that is like no other is a method with one run.
        places[name] = RunName(method, setting, seed) if seed or members[method] > 1 else RunName(name)
    return places


def unclear_names(runs: Sequence[str]) -> Iterator[UnclearNames]:
    """Those that start alike, and in which a seed could pass for a setting."""
    yield from _numbered_copies(runs)
    settings = _settings(runs)
    families = defaultdict(list)
    for name in runs:
        if settings[name]:
            families[names.words(name).partition(" ")[0]].append(name)
    for family in families.values():
        seeded = [name for name in family if _seeds(name)]
        several = [name for name in family if len(settings[name]) > 1 and name not in seeded]
        bare = [
            name for name in family if name not in seeded and not names.SETTING.are(settings[name][-1].key)
        ]
        if len(several) > 1:
            yield UnclearNames(several, _likely_pattern(several, settings))
        elif _count_off(bare, settings) and any(settings[name][-1].number == "0" for name in bare):
            yield UnclearNames(bare, _likely_pattern(bare, settings))
        elif _never_repeat_a_setting(seeded):
            yield UnclearNames(seeded, _likely_pattern(seeded, settings))


def _numbered_copies(runs: Sequence[str]) -> Iterator[UnclearNames]:
    """Where several columns have one name, pandas adds .1 to the second, R does too, and cvicore adds (2)."""
    known = set(runs)
    # Beside 0.8, which is no copy of a 0, the name 1.1 is a setting too.
    decimals = {names.without_numbers(name) for name in runs if _is_a_decimal(name, known)}
    for name in runs:
        for suffix, form in ((".1", ".{run}"), (" (2)", " ({run})")):
            if name + suffix in known and (suffix != ".1" or names.without_numbers(name) not in decimals):
                numbers = _fields(name)
                head = name[: numbers[-1].end - len(numbers[-1].number)] + "{setting}" if numbers else name
                pattern = head + (name[numbers[-1].end :] if numbers else "") + form
                if "{" not in name and pattern_of(pattern).split(name + suffix):
                    yield UnclearNames([name, name + suffix], pattern)


def _is_a_decimal(name: str, known: Collection[str]) -> bool:
    """Whether it ends as 0.8 does, and is not the next copy of another name."""
    stem, _, number = name.rpartition(".")
    if not (stem[-1:].isdecimal() and number.isdecimal()):
        return False
    return (stem if number == "1" else f"{stem}.{int(number) - 1}") not in known


def _count_off(family: Sequence[str], settings: Mapping[str, list[_Field]]) -> bool:
    """Whether the last numbers run up from 0 or 1, as seeds mostly do."""
    numbers = {settings[name][-1].number for name in family}
    if len(numbers) < 2 or not all(map(str.isdecimal, numbers)):
        return False
    values = sorted(map(int, numbers))
    return values[0] <= 1 and values[-1] - values[0] < len(values)


def _never_repeat_a_setting(seeded: Sequence[str]) -> bool:
    """As when each run has its own time or job number."""
    seeds = {_seeds(name)[0].number for name in seeded}
    return len(seeds) > 1 and len({_without(name, _seeds(name)) for name in seeded}) == len(seeded)


def _likely_pattern(family: Sequence[str], settings: Mapping[str, list[_Field]]) -> str:
    """One that fits the first of them at least."""
    pattern = _pattern_like(family, settings)
    with suppress(InputError):  # The name may hold braces of its own.
        if pattern_of(pattern).split(family[0]):
            return pattern
    return "{method}"


def _pattern_like(family: Sequence[str], settings: Mapping[str, list[_Field]]) -> str:
    name = family[0]
    fields = settings[name]
    seed = next(iter(_seeds(name)), fields[-1] if _count_off(family, settings) else None)
    before = [field for field in fields if seed is None or field.start < seed.start]
    if not before:
        assert seed
        return name[: seed.end - len(seed.number)] + "{run}"
    first = before[0]
    head = name[: first.end - len(first.number) if len(before) == 1 or not first.start else first.start]
    if seed is None:
        return head + "{setting}"
    return head + "{setting}" + name[before[-1].end : seed.end - len(seed.number)] + "{run}"


def split_by_patterns(runs: Sequence[str], patterns: Sequence[str]) -> dict[str, RunName]:
    """The names that fit, each by the first pattern that does."""
    places: dict[str, RunName] = {}
    for pattern in map(pattern_of, reversed(patterns)):
        places |= {name: place for name in runs if (place := pattern.split(name))}
    return places


def parameter_in(name: str, value: float) -> str:
    """The word that stands before this setting in a run's name, if any does."""
    for field in _fields(name):
        if field.start and not field.is_seed and float(field.number.replace("p", ".")) == value:
            return field.key
    return ""
