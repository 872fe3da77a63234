"""Results as users hold them: words, tables, figures, exports and stored formats."""
