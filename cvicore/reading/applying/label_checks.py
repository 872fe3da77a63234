"""What a reader should know about a column's labels, and labels that may not mean what they are scored as.

`sizes` has the number of objects with each label, and last those with none.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.formatting import counted, percent, quoted
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.unassigned import are_tiny, cluster_sizes, has_no_singles, noise_blanked
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message
from cvicore.reading.layout import Layout
from cvicore.reading.values import EXACT_FLOATS, as_numbers, as_strings, is_noise, is_whole

MANY_UNMATCHED = 0.1
_FAR_LARGER, _FEWEST_SINGLES = 4, 0.1
_LIKE_MISSING = r"^(na|nan|#?n/a|<na>|null|none|\\n|-|\?|#nv|#value!|#ref!)$"
_NO_CLASS = (
    r"^([^\pL\pN+]+|[#<(]?(n/?a|nan|null)[>)]?|#(nv|value!|ref!)|\\n"
    r"|(un|not[ _-]?)(known|label+ed|assigned|annotated|classified|determined|defined|specified|available)"
    r"|missing|tbd|unk)$"
)


def _with_equal(keys: pa.Array, labels: Array) -> Array:
    """The labels whose key another has too, with those of one key together."""
    encoded = keys.dictionary_encode()
    if len(encoded.dictionary) == len(keys) - keys.null_count:
        return labels[:0]
    groups = pd.Series(encoded.indices.to_numpy(zero_copy_only=False)).dropna()
    return labels[groups[groups.duplicated(keep=False)].sort_values(kind="stable").index]


def _plainly_spelled(text: pa.Array) -> pa.Array:
    """With plain spaces and characters. Most labels have nothing else, and a search is quicker than a change."""
    if not pc.match_substring_regex(text, r"[^ -~]|  ").true_count:
        return text
    return pc.replace_substring_regex(pc.utf8_normalize(text, "NFKD"), r"\s+", " ")


def slips(name: str, labels: Array) -> list[Message]:
    """Words that differ only as a slip of the keyboard would make them."""
    suspects = _with_equal(pc.utf8_rtrim(pc.utf8_lower(_plainly_spelled(as_strings(labels))), "."), labels)
    if not len(suspects):
        return []
    text = pc.utf8_normalize(as_strings(suspects), "NFKD")
    plain = pc.replace_substring_regex(pc.utf8_lower(_plainly_spelled(text)), r"(\pL)\.$", r"\1")
    # In short codes, such as a and A or Aa and AA, the case is the point.
    alike = _with_equal(pc.if_else(pc.match_substring_regex(plain, r"\pL{3}|\pL \pL"), plain, text), suspects)
    said = (
        f"In “{name}”, {quoted(alike)} differ only in letter case, spacing, a final full stop or the "
        "form of a character, and are scored as different labels. If they are one, write them alike."
    )
    return [Message("slips", said, about=(name,))] if len(alike) else []


def placeholders(
    name: str, labels: Array, sizes: Array, noise: str, missing: tuple[str, ...]
) -> list[Message]:
    """Classes of the truth that may mean "not labelled"."""
    if all(label.isdecimal() and label != noise for label in labels):
        return []
    sizes = sizes[:-1]
    numbers, lower = as_numbers(labels), pc.utf8_lower(as_strings(labels))
    suspect = pc.match_substring_regex(lower, _NO_CLASS).to_numpy(zero_copy_only=False)
    # Signs are classes where there are several, as in + and -, or in -1 and 1.
    if pc.is_in(pa.array(["+"]), lower)[0].as_py():
        suspect = suspect & (labels != "-")
    if not (len(labels) == 2 and 1 in numbers) and (numbers < 0).sum() <= 1:
        suspect = suspect | is_noise(labels, noise or None) | (numbers < 0)
    stands_out = (3 * sizes > sizes.sum()) | (is_whole(numbers).sum() == len(labels) - 1)
    suspect = suspect | ((lower.to_numpy(zero_copy_only=False) == "none") & stands_out)
    if not suspect.any():
        return []
    found, count = labels[suspect].tolist(), int(sizes[suspect].sum())
    return [
        Message(
            "placeholder",
            f"In the truth “{name}”, {quoted(found)} is scored as a class of {counted(count, 'object')} "
            f"({percent(count / sizes.sum())}), but may mark those that have no label.",
            "Say what is missing with {missing}.",
            (name, *found),
            f"What does {quoted(found)} mean in the truth?",
            {
                "It is a class": {},
                "Not labelled: leave those out": {"missing_for": {name: (*missing, *found)}},
            },
        )
    ]


def nulls(name: str, labels: Array, missing: tuple[str, ...]) -> list[Message]:
    """A database's word for nothing, among a candidate's numbers. As a cluster it could earn what a blank cannot."""
    words = labels[np.isnan(as_numbers(labels))]
    if len(words) != 1 or len(labels) < 3 or not re.match(_LIKE_MISSING, words[0].lower()):
        return []
    text = f"In “{name}”, {quoted(words)} is scored as a cluster, but may mark the objects that have none."
    answers = {"It is a cluster": {}, "No cluster": {"missing_for": {name: (*missing, *words)}}}
    question = f"What does {quoted(words)} mean?"
    return [Message("null", text, "Say what is missing with {missing}.", (name, *words), question, answers)]


def lumped(name: str, labels: Array, sizes: Array, missing: tuple[str, ...], is_truth: bool) -> list[Message]:
    """Among tiny clusters some objects are alone. If none is, one far larger cluster may hold all of those."""
    if sizes[-1] or not has_no_singles(sizes[:-1]):
        return []
    second, largest = np.partition(sizes, -2)[-2:]
    if largest < max(_FAR_LARGER * second, _FEWEST_SINGLES * sizes.sum()):
        return []
    label = labels[sizes.argmax()]
    as_alone: dict[str, Any] = {"noise_for": {name: label}}
    remedy = "If it does, give it as the noise label with {noise_for}."
    if is_truth:
        as_alone = {"missing_for": {name: (*missing, label)}, "blank_truth": "alone"}
        remedy = "If it does, add it to {missing} and set {blank_truth}."
    text = (
        f"In “{name}”, {quoted([label])} is scored as one group of {largest:,} objects. No other has over "
        f"{second:,} and hardly any has just one, so it may mean that there is no duplicate."
    )
    question, answers = (
        f"What does {quoted([label])} mean?",
        {"It is one group": {}, "No duplicate": as_alone},
    )
    return [Message("lumped", text, remedy, (name, label), question, answers)]


def blank_truth(dataset: Dataset, layout: Layout) -> list[Message]:
    """Blanks in a truth of entities may mean "no duplicate", and else hide a matcher's false links to those rows."""
    if layout.blank_truth or dataset.truth is None:
        return []
    sizes, read = dataset.cells(dataset.truth).counts, dataset.accounts.read
    blanks = read - int(sizes.sum())

    def links_blanks(run: str) -> bool:
        cells = noise_blanked(dataset.cells(run, *dataset.truths[:1]))
        clusters, classes = cells.columns
        sizes = cluster_sizes(clusters, cells.counts)
        return are_tiny(sizes) and bool(
            (np.append(sizes, 0)[clusters.codes[classes.codes == NO_LABEL]] > 1).any()
        )

    if blanks and are_tiny(sizes) and any(map(links_blanks, dataset.runs)):
        cause = "so a false match with one of them costs nothing. If they have no duplicate, the scores are too good. "
        cause += "If the others are a sample, estimate the scores of the whole instead."
    elif "ids" not in layout.checked and min(blanks, dataset.accounts.unmatched) > max(
        1, MANY_UNMATCHED * read
    ):
        cause = "so only part of the data is scored."
    elif blanks and len(sizes) > sizes.max() == 1:
        cause = (
            "and each class is named just once, as with merged cells. If so, write it in each of its rows."
        )
    else:
        return []
    answers = {
        "Not known: leave them out": {"blank_truth": "unknown"},
        "Each has no duplicate": {"blank_truth": "alone"},
    }
    text = f"{blanks:,} of {read:,} objects have no label in the truth “{dataset.truth}” and are left out, {cause}"
    return [Message("blank-truth", text, "Set {blank_truth}.", (), "What does a blank truth mean?", answers)]


def repeated_ids(name: str, filled: int, distinct: int) -> list[Message]:
    if distinct == filled:
        return []
    return [
        Message(
            "repeated-ids",
            f"The {filled:,} rows have only {counted(distinct, 'different id')} in “{name}”, and each row "
            "is scored as an object of its own.",
            "Keep one row for each object. If an object is in several clusters, set {overlapping}. If the rows are "
            "different objects, set {no_id}.",
            (name,),
            "Is each row a different object?",
            {"Yes": {"id": ""}, "No, an object can be in several clusters": {"overlapping": True}},
        )
    ]


def missing_notes(name: str, sizes: Array, spelled: list[str], is_truth: bool) -> list[Message]:
    written = f" (empty, or written {quoted(spelled)})" if spelled else ""
    if is_truth:
        text = f"Left out: {sizes[-1]:,} of {sizes.sum():,} rows, with no truth in “{name}”{written}."
    else:
        text = f"Unassigned in “{name}”: {counted(int(sizes[-1]), 'row')} with no label{written}."
    return [Message("unlabelled" if is_truth else "unassigned", text)] if sizes[-1] else []


def look_alike_notes(name: str, labels: Array) -> list[Message]:
    text = as_strings(labels)
    lower, numbers, notes = pc.utf8_lower(text), as_numbers(text), []
    for keys, difference in (
        (_plainly_spelled(text), "spacing or the form of a character"),
        (lower, "letter case"),
        (pa.array(numbers + 0, mask=~(np.abs(numbers) < EXACT_FLOATS)), "how the number is written"),
    ):
        alike = _with_equal(keys, labels)
        if len(alike):
            said = f"In “{name}”, labels that differ only in {difference} stay apart: {quoted(alike)}."
            notes.append(Message("look-alikes", said))
    like_missing, words = (
        text.filter(pc.match_substring_regex(lower, _LIKE_MISSING)),
        labels[np.isnan(numbers)],
    )
    if len(like_missing):
        said = f"In “{name}”, {quoted(like_missing.to_pylist())} counts as a label."
        notes.append(Message("like-missing", said, "If it means that there is none, add it to {missing}."))
    elif len(words) == 1 and len(labels) > 2:
        said = f"In “{name}”, every label is a number but {quoted(words)}, which is a label of its own."
        notes.append(Message("word-among-numbers", said))
    return notes
