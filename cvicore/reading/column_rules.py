"""The one ordered table that makes a column a candidate or sets it aside, and says how sure that is."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from cvicore.formatting import quoted
from cvicore.reading import names
from cvicore.reading.probe import FEW_LABELS, Make, Probe
from cvicore.reading.values import is_noise

_FAR_FINER = 4


@dataclass(frozen=True, eq=False)
class Judge:
    """The rules' tests. With no `truth` and no `peers`, a column is judged by itself alone."""

    probe: Probe
    id: str | None = None
    truth: str | None = None
    peers: Sequence[str] = ()
    """The columns that nothing speaks against by themselves."""

    def rule_for(self, name: str) -> "Rule":
        return next(rule for rule in RULES if rule.applies(self, name))

    def is_no_labeling(self, name: str) -> bool:
        return self.probe.defined.get(name) in ("id", "other")

    def is_fractional(self, name: str) -> bool:
        """Labels such as 1.1 and 1.2 are few."""
        column = self.probe.profile(name)
        are_labels = 1 < column.distinct <= min(FEW_LABELS, column.filled / 2) and not names.is_measured(name)
        return column.numeric and not column.whole and not are_labels

    def is_vouched_for(self, name: str) -> bool:
        """By its format, by being alone in its file or mapping entry, or by the ids."""
        probe = self.probe
        if probe.defined.get(name) in ("labeling", "truth"):
            return True
        if probe.listed and probe.profile(name).whole and not self.is_scattered(name):
            return not (self.truth and names.names_groups(name)) or probe.are_related(self.truth, name)
        return bool(self.id and probe.make(name) != "numbers" and probe.is_named_after_members(name, self.id))

    def is_named_as_measured(self, name: str) -> bool:
        column = self.probe.profile(name)
        is_labels = (self.probe.is_clustering(name) or self.probe.truth_rank(name)) and column.low <= 1
        return column.numeric and names.is_measured(name) and not is_labels

    def is_constant(self, name: str) -> bool:
        """A run may find one cluster, or none."""
        label, probe = self.probe.profile(name).only_label, self.probe
        if label is None or is_noise(np.array([label], object), probe.noise)[0]:
            return False
        is_first_cluster = probe.make(name) == "numbers" and not probe.profile(name).high > 1
        return not (is_first_cluster and (probe.is_clustering(name) or len(probe.namesakes[name]) > 1))

    def differs_throughout(self, name: str) -> bool:
        column = self.probe.profile(name)
        is_labels = column.numeric or column.distinct < column.filled
        return column.one_per_row and not (is_labels and self.probe.is_clustering(name))

    def is_scattered(self, name: str) -> bool:
        """Cluster numbers start near zero or leave few gaps. Measured whole numbers do neither."""
        column = self.probe.profile(name)
        has_gaps = not column.starts_low and column.high - column.low > 1.2 * column.distinct
        is_spread = column.whole and column.distinct > FEW_LABELS and has_gaps
        return is_spread and not self.probe.labels_only_duplicates(name)

    def is_annotation(self, name: str) -> bool:
        if not self.truth or self.probe.is_clustering(name):
            return False
        return self.probe.truth_rank(name) >= (
            2 if self._named or self.probe.truth_rank(self.truth) == 2 else 3
        )

    def repeats_truth(self, name: str) -> bool:
        return bool(self.truth and not self.probe.listed and self.probe.are_twins(self.truth, name))

    def is_copy_in_words(self, name: str) -> bool:
        return not self.probe.profile(name).numeric and self.repeats_truth(name)

    def is_other_level(self, name: str) -> bool:
        return self.is_annotation(name) and self.probe.are_nested(str(self.truth), name)

    def may_be_copy(self, name: str) -> bool:
        """An algorithm or one of its seeds may well be perfect. A column that is merely called cluster is suspect."""
        is_run = self.probe.is_in_sweep(name) or names.is_clustering(re.sub("(?i)cluster", "", name))
        return len(self.peers) > 1 and not is_run and self.repeats_truth(name)

    def merges_classes(self, name: str) -> bool:
        """Exactly, as a recording does its speakers."""
        if not self.truth or len(self.peers) < 2 or self.probe.is_in_sweep(name):
            return False
        is_coarser = 1 < self.probe.profile(name).distinct < self.probe.profile(self.truth).distinct
        return is_coarser and self.probe.has_few_labels(name) and self.probe.are_nested(self.truth, name)

    def is_free_text(self, name: str) -> bool:
        return self.probe.is_like_names(name) and self.probe.is_free_text(name)

    def is_unlike(self, name: str) -> bool:
        return bool(self.peers) and self.probe.make(name, self.truth) not in self._makes

    def is_level(self, name: str) -> bool:
        is_worded = self.is_unlike(name) and self.probe.make(name) == "words"
        return bool(self.truth and is_worded and self.probe.are_nested(self.truth, name))

    def is_unrelated(self, name: str) -> bool:
        """A sweep is judged as a whole, since its ends are often no better than chance."""
        probe = self.probe
        if not (self.truth and self._named) or probe.profile(name).distinct == 1:
            return False
        sweep = probe.namesakes[name] if probe.is_in_sweep(name) else [name]
        return not any(probe.are_related(self.truth, run) for run in sweep if run in self.peers)

    def is_unrelated_and_odd(self, name: str) -> bool:
        if not self.is_unrelated(name):
            return False
        most = max(self.probe.profile(other).distinct for other in (str(self.truth), *self._named))
        return self.probe.make(name) != "numbers" or self.probe.profile(name).distinct > _FAR_FINER * most

    @cached_property
    def _named(self) -> list[str]:
        return [name for name in self.peers if self.probe.is_clustering(name)]

    @cached_property
    def _makes(self) -> set[Make]:
        """What the clusterings here are like. Words are that only where nothing else is."""
        rivals = [
            name for name in self.peers if not (self.is_annotation(name) or self.is_copy_in_words(name))
        ]
        present = {self.probe.make(name, self.truth) for name in rivals}
        named = {self.probe.make(name, self.truth) for name in self._named}
        usual = (present & {"numbers", "classes"}) | (named - {"words"})
        if named or usual:
            return usual | {"numbers", "classes"}
        return (present - {"words"}) or present


class Rule(NamedTuple):
    applies: Callable[[Judge, str], bool]
    role: Literal["candidate", "aside", "never"]
    """A column that is set aside is still scored if no other is left, unless the rule says never."""
    certainty: Literal["known", "likely", "assumed"]
    reason: str = ""


EMPTY = Rule(lambda judge, name: not judge.probe.profile(name).filled, "never", "known", "is empty")
FRACTIONS = Rule(Judge.is_fractional, "never", "known", "looks like measurements")
MEASURED = Rule(Judge.is_named_as_measured, "never", "likely", "looks like measurements")
CONSTANT = Rule(Judge.is_constant, "aside", "known", "has one value throughout")
ALL_DIFFER = Rule(Judge.differs_throughout, "aside", "likely", "differs in nearly every row")
ANNOTATION = Rule(Judge.is_annotation, "aside", "likely", "is named like another truth")
OTHER_LEVEL = ANNOTATION._replace(applies=Judge.is_other_level, certainty="known")
SCATTERED = Rule(Judge.is_scattered, "aside", "assumed", "looks like measurements in whole numbers")
DATA_SETS = Rule(lambda _, name: names.DATA_SET.are(name), "aside", "known", "names data sets")
FREE_TEXT = Rule(Judge.is_free_text, "aside", "likely", "is free text")
LEVEL = Rule(Judge.is_level, "aside", "known", "merges or divides the truth's classes in words")
SAMPLE_AGAIN = Rule(Judge.repeats_truth, "aside", "known", "repeats the truth, and is as empty")
RULES = (
    Rule(Judge.is_no_labeling, "never", "known", "is no labeling in its file's format"),
    EMPTY,
    Rule(lambda judge, name: judge.probe.is_row_numbers(name), "never", "known", "numbers the rows"),
    FRACTIONS,
    Rule(Judge.is_vouched_for, "candidate", "known"),
    MEASURED,
    CONSTANT,
    ALL_DIFFER,
    OTHER_LEVEL,
    ANNOTATION,
    Rule(Judge.is_copy_in_words, "aside", "assumed", "is the truth in other words, or a copy of it"),
    Rule(Judge.may_be_copy, "candidate", "assumed", "matches the truth exactly, as a copy would"),
    Rule(lambda judge, name: judge.probe.is_clustering(name), "candidate", "known"),
    Rule(lambda judge, name: name in judge.probe.defined, "aside", "known", "is the same in several files"),
    DATA_SETS,
    FREE_TEXT,
    Rule(lambda _, name: names.is_description(name), "aside", "likely", "seems to describe the objects"),
    SCATTERED,
    Rule(lambda judge, name: judge.probe.listed, "candidate", "known"),
    Rule(lambda judge, name: judge.probe.is_grid_position(name), "aside", "known", "is a position in a grid"),
    Rule(lambda judge, name: not judge.truth and judge.probe.truth_rank(name) > 0, "candidate", "known"),
    LEVEL,
    Rule(Judge.is_unlike, "aside", "assumed", "has labels of another kind than the clusterings"),
    Rule(Judge.merges_classes, "candidate", "assumed", "merges whole classes, as a description may"),
    Rule(Judge.is_unrelated_and_odd, "aside", "known", "is unlike the clusterings and the truth"),
    Rule(Judge.is_unrelated, "candidate", "assumed", "is unrelated to the truth, as a description may be"),
    Rule(lambda _, name: True, "candidate", "known"),
)


def explain(rules: Mapping[str, Rule]) -> str:
    groups = defaultdict(list)
    for name, rule in rules.items():
        groups[rule.reason].append(name)
    return "; ".join(
        f"{'each of ' if len(group) > 1 else ''}{quoted(group)} {reason}" for reason, group in groups.items()
    )
