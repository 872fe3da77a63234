"""What can go wrong, in words meant for the user."""

from collections.abc import Sequence

from cvicore.messages import LIBRARY_WORDS, Message, OptionWords, texts


class InputError(ValueError):
    """The input cannot be used. The message names the cause and what to do about it."""

    def __init__(self, text: str, remedy: str = "") -> None:
        super().__init__(text, remedy)
        self.text, self.remedy = text, remedy

    def worded(self, options: OptionWords) -> str:
        return Message("error", self.text, self.remedy).worded(options)

    def __str__(self) -> str:
        return self.worded(LIBRARY_WORDS)


class TooLargeError(InputError):
    """The work asked for is past a stated limit, and was refused before it began."""


def refuse_doubts(doubts: Sequence[Message], options: OptionWords = LIBRARY_WORDS) -> None:
    """What `strict` does."""
    if doubts:
        raise InputError("\n".join(["The input can be read in more than one way.", *texts(doubts, options)]))
