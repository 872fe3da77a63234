"""What changed between two versions of a clustering."""

from cvicore.ui.result.page import judge_data
from cvicore.ui.shell import page

with page(
    "changes",
    "What changed between two versions of a clustering?",
    "Upload both. No truth is needed.",
):
    judge_data("diff")
