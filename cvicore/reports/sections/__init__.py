"""One module for each section of a result, with its tables and charts. `outline.py` puts them in order."""
