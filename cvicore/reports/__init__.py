"""Comparing candidates: the numbers, what they mean in words, and the exports."""
