"""Counted labelings to scores, with intervals and ranks. No sentences and no charts."""
