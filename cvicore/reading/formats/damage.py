"""The refusal of a file that its own library cannot open."""

from cvicore.errors import InputError


def damaged(name: str, kind: str, cause: Exception | str) -> InputError:
    return InputError(f"“{name}” cannot be read as {kind} ({cause}). Save it again, or export it as CSV.")
