"""Settings that live in the URL, so that a link restores the view. Anything typed there is made safe."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import streamlit as st

from cvicore.errors import InputError
from cvicore.formatting import percent, quoted
from cvicore.indices import Index, get_index
from cvicore.indices.registry import is_formula, split_names

Values = dict[str, Any]

_LARGEST_DENOMINATOR = 100
_MOST_FORMULAS = 20
_DEPARTURES = "link-departures"


@dataclass(frozen=True)
class Slider:
    """A number on a grid. With whole `lowest` and `step` its values are ints."""

    key: str
    label: str
    lowest: float
    highest: float
    default: float
    step: float = 1
    readout: Callable[[Any], str] = "{:,}".format
    above: str | None = None
    """The key of a slider that this one must exceed."""
    toggle: bool = False
    stops: tuple[float, ...] = ()
    """Where the thumb rests, if not at every step. Any step can still be typed, or come in a link."""

    @cached_property
    def resting_places(self) -> list[Any]:
        steps = range(round((self.highest - self.lowest) / self.step) + 1)
        return [*map(self.nearest, self.stops or (self.lowest + each * self.step for each in steps))]

    def nearest(self, value: float) -> Any:
        within = float(min(max(value, self.lowest), self.highest))
        if self.readout is percent:
            # A share such as 2/3 lies on no step, and may be the very threshold that a visitor wants to try.
            fraction = float(Fraction(within).limit_denominator(_LARGEST_DENOMINATOR))
            if abs(fraction - within) < 1e-9:
                return fraction
        steps = round((within - self.lowest) / self.step)
        return round(self.lowest + steps * self.step, 10)

    def read(self) -> Any:
        """The nearest allowed value to the URL's, or the default. A value that could not be taken is noted."""
        text = st.query_params.get(self.key, "")
        wanted = self._number_in(text)
        value = self.nearest(self.default if math.isnan(wanted) else wanted)
        if text and not abs(value - wanted) < self.step:
            _note(
                self.key,
                f"This page shows {self.key} = {self.readout(value)} in place of the link's {quoted([text])}.",
            )
        return value

    def _number_in(self, text: str) -> float:
        """As in the box beside a slider, a share may be 0.72, 72, 72% or 18/25. NaN if it is no number."""
        plain = {"true": "1", "false": "0"}.get(text.lower(), text)
        over, _, under = plain.removesuffix("%").partition("/")
        try:
            number = float(over) / float(under or 1)
        except (ValueError, ZeroDivisionError):
            return math.nan
        is_percentage = plain.endswith("%") or (self.readout is percent and number > 1)
        return number / 100 if is_percentage else number


def _note(key: str, sentence: str) -> None:
    st.session_state.setdefault(_DEPARTURES, {})[key] = st.query_params[key], sentence


def departures() -> str:
    """What the page could not take from its link, since this was last called."""
    noted = st.session_state.pop(_DEPARTURES, {})
    return " ".join(sentence for key, (text, sentence) in noted.items() if st.query_params.get(key) == text)


def toggle(key: str, label: str, default: bool = False) -> Slider:
    """A switch, with the values 0 and 1."""
    return Slider(key, label, 0, 1, int(default), toggle=True)


def read_all(sliders: Sequence[Slider]) -> Values:
    values = {slider.key: slider.read() for slider in sliders}
    by_key = {slider.key: slider for slider in sliders}
    for slider in sliders:
        if slider.above and values[slider.key] <= values[slider.above]:
            low, high = sorted((values[slider.key], values[slider.above]))
            values[slider.above] = low = min(low, by_key[slider.above].highest)
            values[slider.key] = max(high, low + slider.step)
    return values


def number_input(setting: Slider, help: str | None = None) -> Any:
    grid: dict[str, Any] = {"min_value": setting.lowest, "max_value": setting.highest, "step": setting.step}
    return st.number_input(setting.label, help=help, **grid, **_bind(setting.key, setting.read()))


def checkbox(key: str, label: str, default: bool = False, help: str | None = None) -> bool:
    return st.toggle(
        label, help=help, **_bind(key, bool(toggle(key, label, default).read()), lambda on: int(on))
    )


def text_input(key: str, label: str, default: str = "", **options: Any) -> str:
    return st.text_input(label, **options, **_bind(key, st.query_params.get(key, default))) or ""


def select(key: str, label: str, choices: dict[str, str], default: str | None = None, **options: Any) -> str:
    """One of `choices`, which maps what the URL holds to what the user reads."""
    wanted = _meant(st.query_params.get(key, ""), choices)
    value = wanted if wanted in choices else default or next(iter(choices))
    if wanted and wanted != value:
        _note(key, f"The link's {key}, {quoted([wanted])}, cannot be used here. {_fault_of_formula(wanted)}")
    return st.selectbox(label, choices, format_func=choices.__getitem__, **options, **_bind(key, value))


def multiselect(
    key: str, label: str, choices: dict[str, str], default: Sequence[str] = (), **options: Any
) -> list[str]:
    texts = split_names(st.query_params[key]) if key in st.query_params else default
    wanted = list(dict.fromkeys(_meant(text, choices) for text in texts))
    value = [choice for choice in wanted if choice in choices][: options.get("max_selections")]
    left_out = [each for each in wanted if each not in value]
    if left_out and key in st.query_params:
        text = f"The link also names {quoted(left_out)}, which cannot be used here."
        _note(key, f"{text} {_fault_of_formula(left_out[0])}")
        value = value or list(default)
    return st.multiselect(
        label,
        choices,
        format_func=choices.__getitem__,
        select_all=False,
        **options,
        **_bind(key, value, ",".join),
    )


def formulas(key: str) -> dict[str, Index]:
    """Those in the link's list of indices that can be read, each under its text."""
    found = {}
    for text in filter(is_formula, split_names(st.query_params.get(key, ""))[:_MOST_FORMULAS]):
        with suppress(InputError):  # The control that takes it says why not.
            found[text] = get_index(text)
    return found


def _fault_of_formula(text: str) -> str:
    try:
        if is_formula(text):
            get_index(text)
    except InputError as error:
        return error.text + (" In a link, + has to be written as %2B." if " " in text else "")
    return ""


def _meant(text: str, choices: dict[str, str]) -> str:
    """A link may call an index by any of its names."""
    if text in choices or not text or is_formula(text):
        return text
    with suppress(InputError):
        return get_index(text).key
    return text


def kept(key: str, default: str, name: str) -> str:
    """The URL's value, or else the visitor's last under this `name`: a link from another page carries no settings."""
    value = st.session_state[name] = st.query_params.get(key, st.session_state.get(name, default))
    if value != default:
        st.query_params[key] = value
    return value


def drop(*keys: str) -> None:
    for key in keys:
        st.query_params.pop(key, None)


def _bind(key: str, value: Any, write: Callable[[Any], Any] = str) -> dict[str, Any]:
    """Arguments that make a widget show `value` and write its changes to the URL."""
    state_key = f"url-{key}"
    st.session_state[state_key] = value

    def store() -> None:
        st.query_params[key] = str(write(st.session_state[state_key]))

    return {"key": state_key, "on_change": store}
