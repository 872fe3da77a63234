"""The lesson as static files."""
