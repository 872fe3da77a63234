"""What a score counts: objects to move by hand, their pairs, and the formulas with the counts written in."""

from cvicore.ui.shell import page
from cvicore.ui.teaching.pairs.board import pairs_board

with page(
    "pairs",
    "A score counts pairs of objects",
    "Each shape is a true class, and each box a cluster. **Drag an object to another box**, and watch its pairs "
    "and the scores change. Point at any number to see which pairs it counts.",
):
    pairs_board()
