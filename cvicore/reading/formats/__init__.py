"""Bytes to named columns of text, with a small file for each format."""
