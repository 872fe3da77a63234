"""Files and data frames to named labelings: `formats` parses, and the rest gives columns their roles."""
