"""Labelings of the same objects: the one aligner, policy for unassigned objects and test for sameness."""
