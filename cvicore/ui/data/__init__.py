"""The visitor's one set of data: getting it, showing how it was read, and correcting that."""
