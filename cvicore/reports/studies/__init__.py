"""A study as users hold it: words, tables, figures and its stored format."""
