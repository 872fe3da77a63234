"""The roles that a format can give to its columns."""

from typing import Literal

from cvicore.reading import names

Role = Literal["id", "labeling", "truth", "other"]


def is_named_as_labels(name: str) -> bool:
    """Such a name outweighs what a column's type or place in the file would suggest."""
    return bool(names.truth_rank(name)) or names.CLUSTERING.within(name)
