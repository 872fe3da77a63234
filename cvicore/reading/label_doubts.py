"""Labels that probably do not mean what they are scored as."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.doubts import Doubt
from cvicore.formatting import counted, percent
from cvicore.labels import Array
from cvicore.reading.options import MISSING, Choices, option, quoted
from cvicore.reading.table import Profile
from cvicore.reading.values import as_numbers, as_strings, is_noise, plain_integers

_NO_CLASS = (
    r"^([^\pL\pN+]+|[#<(]?(n/?a|nan|null)[>)]?|#(nv|value!|ref!)|\\n"
    r"|(un|not[ _-]?)(known|label+ed|assigned|annotated|classified|determined|defined|specified|available)"
    r"|missing|tbd|unk)$"
)


def slips(name: str, labels: Array) -> list[Doubt]:
    """Words that differ only as a slip of the keyboard would make them."""
    if plain_integers(text := as_strings(labels)) is not None:
        return []
    plain = pc.utf8_lower(pc.utf8_normalize(text, "NFKD"))
    plain = pc.replace_substring_regex(pc.replace_substring_regex(plain, r"\s+", " "), r"(\pL)\.$", r"\1")
    # In short codes, such as a and A or Aa and AA, the case is the point.
    keys = pc.if_else(
        pc.match_substring_regex(plain, r"\pL{3}|\pL \pL"), plain, pc.utf8_normalize(text, "NFKD")
    )
    groups = pd.Series(keys.dictionary_encode().indices.to_numpy())
    alike = groups[groups.duplicated(keep=False)].sort_values(kind="stable").index
    if not len(alike):
        return []
    return [
        Doubt(
            f"In “{name}”, {quoted(labels[alike])} differ only in letter case, spacing, a final full stop or the "
            "form of a character, and are scored as different labels. If they are one, write them alike."
        )
    ]


def placeholders(name: str, labels: Array, sizes: Array, choices: Choices) -> list[Doubt]:
    """Classes of the truth that may mean "not labelled". A user who has said what is missing is not asked."""
    if choices.missing is not MISSING or not len(labels):
        return []
    numbers, lower = as_numbers(labels), pc.utf8_lower(as_strings(labels))
    suspect = pc.match_substring_regex(lower, _NO_CLASS).to_numpy(zero_copy_only=False)
    # Signs are classes where there are several, as in + and -, or in -1 and 1.
    if pc.is_in(pa.array(["+"]), lower)[0].as_py():
        suspect = suspect & (labels != "-")
    if not (len(labels) == 2 and 1 in numbers) and (numbers < 0).sum() <= 1:
        suspect = suspect | is_noise(labels, choices.noise) | (numbers < 0)
    suspect = suspect | ((lower.to_numpy(zero_copy_only=False) == "none") & (3 * sizes > sizes.sum()))
    if not suspect.any():
        return []
    found, count = labels[suspect].tolist(), int(sizes[suspect].sum())
    return [
        Doubt(
            f"In the truth “{name}”, {quoted(found)} is scored as a class of {counted(count, 'object')} "
            f"({percent(count / sizes.sum())}), but may mark those that have no label. Say what is missing with "
            f"{option('missing')}.",
            f"What does {quoted(found)} mean in the truth?",
            {
                "It is a class": {},
                "Not labelled: leave those out": {"missing": (*MISSING, *found)},
            },
        )
    ]


def repeated_ids(name: str, ids: Profile, choices: Choices) -> list[Doubt]:
    if ids.distinct == ids.filled or choices.count:
        return []
    return [
        Doubt(
            f"The {ids.filled:,} rows have only {counted(ids.distinct, 'different id')} in “{name}”, and each row "
            "is scored as an object of its own. Keep one row for each object or, if the rows are different objects, "
            f"set {option('id')} to none.",
            "Is each row a different object?",
            {"Yes": {"id": ""}},
        )
    ]
