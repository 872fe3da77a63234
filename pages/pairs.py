"""What a score counts: objects to move by hand, their pairs, and the formulas with the counts written in."""

from cvicore.ui.shell import page
from cvicore.ui.teaching.pairs.board import pairs_board
from cvicore.ui.teaching.pairs.lesson import HEADING

with page("pairs", *HEADING):
    pairs_board()
