"""What a caller gets in place of a verdict, where the conventions leave the layout open."""

from collections.abc import Mapping, Sequence
from typing import Any

from cvicore.errors import InputError
from cvicore.messages import Message, OptionWords, texts
from cvicore.reading.layout import Layout


class LayoutNeeded(InputError):
    """The input can be read in more than one way. The message shows a proposal, and the call that confirms it.

    Attributes
    ----------
    proposal : Layout
        Give it as ``layout=`` once you have checked it, or save it and edit the file.
    """

    proposal: Layout
    table: str
    questions: Sequence[Message]
    answers: Mapping[str, Any]
    """The keywords that confirm the proposal."""
    confirmation = ""
    """How to do so, in the words of whoever was called."""

    def worded(self, options: OptionWords) -> str:
        asked = "\n".join(f"- {text}" for text in texts(self.questions, options))
        return "\n\n".join(filter(None, [self.text, self.table, asked, self.confirmation]))
