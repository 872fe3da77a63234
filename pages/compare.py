"""Which of the user's clusterings is best, and whether to trust that."""

from cvicore.ui.result.page import judge_data
from cvicore.ui.shell import page

with page("compare", "Which clustering is best, and can you trust that?"):
    judge_data("compare")
