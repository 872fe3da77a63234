"""The pieces of the Study page."""
