"""Columns' names taken apart with no pattern. The data tell a setting from a seed where the name does not."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvicore.formatting import quoted
from cvicore.labelings.dataset import RunName
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.probe import Probe

_NUMBER = re.compile(rf"{names.STAMP}|(?:(?<==)-)?\d+(?:[.p]\d+)?(?:e-?\d+)?")
_WORDS_BEFORE = re.compile(r"(?:[^\W\d_]+[ _.-])?(?P<last>[^\W\d_]+)(?P<gap>[ _.=-]*)$")
_KEYWORD = re.compile(r"(?<=[ (,])[^\W\d][\w.]*=$")
_LETTERED = re.compile(r"(?P<key>[A-Z]?[a-z]+)(?:[ _.-]|(?=[A-Z]))(?P<letter>[A-Za-z]|[ivxIVX]{2,4})$")
_SEPARATORS = " _.,;-/()[]"
_LONGEST_NAME = 200
_SAME_SCORE, _SEEDS_SCORE_WITHIN = 0.05, 0.15

Evidence = Sequence[tuple[Probe, str | None]]
"""Each table, with its truth."""


class _Field(NamedTuple):
    """A number in a name, with the word that names it."""

    key: str
    number: str
    start: int
    end: int

    @property
    def is_seed(self) -> bool:
        return names.has_seed(f"{self.key} 0")

    @property
    def is_stamp(self) -> bool:
        return bool(re.search(names.STAMP, f" {self.number}"))

    @property
    def is_job(self) -> bool:
        return self.number.isdecimal() and (self.key == "job" or (not self.key and len(self.number) > 4))


_Fields = Mapping[str, list[_Field]]
"""Of each column."""


def _fields(name: str) -> list[_Field]:
    # In kmeans.5.1 the dots part the fields. In res.0.4 one is a decimal point.
    is_dotted = re.fullmatch(r"[^\W\d_]+(\.\d+)+", name) and not names.SETTING.within(name)
    fields, done = [], 0
    for match in re.finditer(r"\d+" if is_dotted else _NUMBER, name if len(name) <= _LONGEST_NAME else ""):
        start, words = match.start(), _WORDS_BEFORE.search(name, done, match.start())
        keyword = _KEYWORD.search(name, done, start)
        if keyword:
            start = keyword.start()
        elif words and _is_parameter(words[0]):
            start = words.start()
        elif words and (_is_parameter(words["last"]) or words["gap"] in ("", "=") or done):
            start = words.start("last")
        key, done = name[start : match.start()].strip(_SEPARATORS + "="), match.end()
        fields.append(_Field(key, match[0], start, done))
    lettered = _LETTERED.search(name, done) if len(name) <= _LONGEST_NAME else None
    if lettered and lettered.start() and names.has_seed(f"{lettered['key']} 0"):
        fields.append(_Field(lettered["key"], lettered["letter"], lettered.start(), len(name)))
    return fields


def _is_parameter(words: str) -> bool:
    return names.RUN.are(words) or names.SETTING.are(words)


def _without(name: str, fields: Sequence[_Field]) -> str:
    for field in sorted(fields, key=lambda field: -field.start):
        name = name[: field.start].rstrip(_SEPARATORS) + name[field.end :]
    return name.strip(_SEPARATORS)


def read_names(
    columns: Sequence[str], evidence: Evidence = (), answers: Mapping[str, int] | None = None
) -> tuple[dict[str, RunName], list[Message]]:
    """Each column's place, and the doubts. `answers` has the seed's field for some kinds of name, or 0 for none."""
    families = defaultdict[str, dict[str, list[_Field]]](dict)
    for name in columns:
        families[names.without_numbers(name)][name] = _fields(name)
    seeds, doubts = dict[str, list[_Field]](), list[Message]()
    for kind, family in families.items():
        named = _named_runs(family)
        position, numbered = 0, {name: fields for name, fields in family.items() if fields}
        if numbered and not all(named.values()):
            position, unclear = _find_seed(numbered, evidence)
            if answers and kind in answers:
                position = answers[kind]
            elif unclear:
                doubts.append(_seed_or_setting(kind, numbered, unclear, is_seed=bool(position)))
        seeds |= {
            name: [family[name][position]] if position and name in numbered else named[name]
            for name in family
        }
    return _places(seeds), doubts


def _named_runs(family: _Fields) -> _Fields:
    """The seeds that are named so, with any time or job's number that would give each a setting of its own."""
    seeds = {name: [field for field in fields if field.is_seed] for name, fields in family.items()}
    if not all(seeds.values()):
        return seeds
    rests = {_without(name, fields) for name, fields in seeds.items()}
    numbers = {tuple(field.number for field in fields) for fields in seeds.values()}
    if len(rests) < len(family) or len(numbers) < 2:
        return seeds
    return {
        name: [field for field in fields if field.is_seed or field.is_stamp or field.is_job]
        for name, fields in family.items()
    }


def _find_seed(family: _Fields, evidence: Evidence) -> tuple[int, int]:
    """The position of the seed among the fields, counted from the end, and of one that is unclear. 0 is neither."""
    unclear = (0, 0)
    for position in range(-1, -min(map(len, family.values())) - 1, -1):
        fields = {name: family[name][position] for name in family}
        key = next(iter(fields.values())).key
        is_setting = names.SETTING.are(key) and key != "r"  # That may be a resolution or a run.
        if not is_setting and all(field.number.isdecimal() for field in fields.values()):
            is_seed, is_sure = _judged(fields, key, evidence)
        elif _differ_only_in_stamps(fields):
            is_seed, is_sure = True, False  # It may stand for a run or for its settings.
        else:
            continue
        if is_seed and is_sure:
            return position, 0
        if not is_sure and not unclear[1]:
            unclear = position * is_seed, position
    return unclear


def _differ_only_in_stamps(fields: Mapping[str, _Field]) -> bool:
    """Hashes differ in their letters too, as the settings e100b64 and e200b64 do not."""
    letters = {re.sub("[^a-f]", "", field.number) for field in fields.values() if field.is_stamp}
    rests = {_without(name, [field]) for name, field in fields.items()}
    return (len(letters) > 1 or "" in letters) and len(rests) < len(fields)


def _judged(fields: Mapping[str, _Field], key: str, evidence: Evidence) -> tuple[bool, bool]:
    """Whether this field is a seed, and whether that is sure. Clusters and scores move with a setting."""
    values = sorted({int(field.number) for field in fields.values()})
    rest = {name: _without(name, [field]) for name, field in fields.items()}
    has_no_gaps = values[-1] - values[0] < len(values)
    counts_off = has_no_gaps and values[0] <= 1
    has_setting = any(re.search("[1-9]", text) for text in rest.values())
    is_named = names.RUN.are(key) or key == "r"
    if len({*rest.values()}) == len(rest):
        return names.RUN.are(key) and has_setting, True
    is_other_word = bool(key) and not is_named
    are_round = all(value <= 12 or value % 5 == 0 or value.bit_count() == 1 for value in values)
    if not evidence or (is_other_word and are_round and not counts_off):
        return counts_off and (has_setting or is_named), True
    runs = pd.DataFrame(
        [
            (probe, truth, name, (probe, rest[name]), int(field.number), probe.profile(name).distinct)
            for probe, truth in evidence
            for name, field in fields.items()
            if name in probe.namesakes and probe.profile(name).filled
        ],
        columns=["probe", "truth", "name", "alike", "value", "clusters"],
    )
    alike, by_value = pd.factorize(runs["alike"])[0], runs["value"]
    moved = (runs["clusters"] / runs["clusters"].groupby(alike).transform("mean")).groupby(by_value).mean()
    if moved.max() >= 1.5 * moved.min() or (runs["clusters"] == by_value).all():
        is_trend = moved.is_monotonic_increasing or moved.is_monotonic_decreasing
        return counts_off and not is_trend, is_trend and (len(runs) > 3 or not counts_off)
    if counts_off and is_named:
        return True, True
    # With no truth, a run is scored against the first of its kind.
    against = runs["truth"].fillna(runs["name"].groupby(alike).transform("first"))
    scores = pd.Series(map(Probe.agreement, runs["probe"], against, runs["name"]))
    moved = (scores - scores.groupby(alike).transform("mean")).groupby(by_value).mean()
    is_likely = not is_other_word and (values[0] == 0 or is_named or (has_setting and has_no_gaps))
    # A setting moves the score beside every other setting, and a lucky seed beside one.
    ranges = scores.groupby(alike).agg(lambda values: values.max() - values.min())
    is_steady = min(moved.max() - moved.min(), ranges[np.bincount(alike) > 1].min()) <= (
        _SEEDS_SCORE_WITHIN if is_likely else _SAME_SCORE
    )
    is_telling = is_named or has_setting or (len(values) > 2 and counts_off)
    return counts_off or is_named or is_steady, bool(is_steady and is_telling)


def _without_seeds(seeds: _Fields) -> dict[str, str]:
    """The word before a seed goes with it, unless it leads the name or tells methods apart, as in kmeans0 and gmm0."""
    rest, words = {name: _without(name, fields) for name, fields in seeds.items()}, defaultdict(set)
    worded = {name: field for name in seeds for field in seeds[name] if not _is_parameter(field.key)}
    for name, field in worded.items():
        words[rest[name]].add(field.key)
    for name, field in worded.items():
        if not field.start or len(words[rest[name]]) > 1:
            rest[name] = _without(name, [field._replace(start=field.end - len(field.number))])
    return rest


def _places(seeds: _Fields) -> dict[str, RunName]:
    rest = _without_seeds(seeds)
    fields = {text: _fields(text) for text in {*rest.values()}}
    glued = defaultdict(set)
    for first, *_ in filter(None, fields.values()):
        glued[first.key, first.start].add(first.number)
    by_method = defaultdict[str, dict[str, str]](dict)
    for name, text in rest.items():
        # The 3 of sc3 is part of the method's name, and the 3 of k3 beside k4 is not.
        settings = [field for field in fields[text] if field.start or len(glued[field.key, 0]) > 1]
        start, words = settings[0].start if settings else len(text), _without(text, settings)
        if start or not words:
            method = text[:start].strip(_SEPARATORS) or (settings[0].key if settings else "") or "method"
            by_method[method][name] = text[start:]
        else:  # The method comes last, as in res0.8_leiden.
            by_method[words][name] = " ".join(text[field.start : field.end] for field in settings)
    places = {}
    for method, by_name in by_method.items():
        is_one_kind = len({*map(names.without_numbers, filter(None, by_name.values()))}) == 1
        for name, setting in by_name.items():
            run = " ".join(field.number for field in seeds[name])
            plain = _plain(setting) if is_one_kind else setting
            places[name] = RunName(method, plain, run) if run or len(by_name) > 1 else RunName(name)
    return places


def _plain(setting: str) -> str:
    """One parameter is given by its number alone, so res0p8 and res_0_8 are both 0.8."""
    setting = _with_decimal_points(setting)
    first, *others = _fields(setting) or [_Field("", "", 0, 0)]
    return setting if others or first.end < len(setting) else first.number


def parameter_in(name: str, value: float) -> str:
    """The word that stands before this setting in a run's name, if any does."""
    fields = [
        field
        for field in _fields(_with_decimal_points(name))
        if field.start and not (field.is_seed or field.is_stamp)
    ]
    return next((field.key for field in fields if float(field.number.replace("p", ".")) == value), "")


def _with_decimal_points(text: str) -> str:
    return re.sub(r"(?<=\d)p(?=\d)|(?<=(?<![\d.])[0-2])_(?=\d+(?![\d.]))", ".", text)


def _seed_or_setting(kind: str, family: _Fields, position: int, is_seed: bool) -> Message:
    name, fields = next(iter(family.items()))
    number = f"the {fields[position].number} in “{name}”"
    answers = [("A seed", {"seeds": {kind: position}}), ("A setting", {"seeds": {kind: 0}})]
    taken = "a seed, so its runs are averaged" if is_seed else "a setting, so each value competes"
    text = (
        f"Among {quoted(family, 3)}, {number} is taken as {taken}. Neither names nor scores make that plain."
    )
    in_order = dict(answers if is_seed else reversed(answers))
    return Message(
        "seed-or-setting", text, "Say which with {pattern}.", (kind,), f"What is {number}?", in_order
    )
