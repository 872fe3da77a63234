"""A clustering apart from the names of its labels, which is what makes two of them the same."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.labelings.aligning import Aligned, align
from cvicore.labelings.shapes import several
from cvicore.labels import NO_LABEL, Array, encode

DIGEST_BYTES = 4


@dataclass(frozen=True, eq=False)
class Partition:
    """A cluster number for each object. Clusters are numbered in order of first appearance."""

    codes: Array

    @classmethod
    def of(cls, labels: Any, role: str = "candidate") -> "Partition":
        codes = encode(labels, role).codes
        if (codes == NO_LABEL).any():
            raise InputError(
                f"The {role} has a missing label. Give unassigned objects one label, or one label each."
            )
        return cls(codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, positions: Array) -> Array:
        return self.codes[positions]

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.codes)

    @cached_property
    def pairs(self) -> int:
        """How many pairs of objects share a cluster."""
        return (int(self.sizes @ self.sizes) - len(self)) // 2

    @cached_property
    def fingerprint(self) -> bytes:
        """The one test for the same clustering: equal for any labels that group the objects in the same way."""
        return hashlib.sha256(self.codes.astype("<i8").tobytes()).digest()

    @property
    def digest(self) -> bytes:
        """As much of the fingerprint as an answer sheet stores."""
        return self.fingerprint[:DIGEST_BYTES]

    def joins(self, first: Array, second: Array) -> Array:
        return self.codes[first] == self.codes[second]

    def meet(self, other: "Partition") -> "Partition":
        """The partition that joins a pair only where both do."""
        return Partition(pd.factorize(self.codes.astype(np.int64) * len(other.sizes) + other.codes)[0])


def aligned_candidates(candidates: Any, *, by_position: bool = True) -> Aligned:
    """One labeling or several, aligned but not yet read."""
    aligned = align(several(candidates), "candidate “{}”".format, by_position=by_position)
    if min(len(each.labels) for each in aligned.given.values()) < 2:
        raise InputError("Give at least one candidate, with labels for two or more objects.")
    return aligned


def partitions(aligned: Aligned) -> list[Partition]:
    return [Partition.of(labels) for labels in aligned.labelings]


def sampled(labels: Any, positions: Array) -> Partition:
    """The partition of a few rows of an aligned labeling, in time that depends only on how few."""
    return Partition.of([labels[i] for i in positions] if isinstance(labels, Sequence) else labels[positions])
