"""Counted labelings to one long table of numbers, with intervals and ranks. No sentences and no charts."""
