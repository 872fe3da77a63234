"""Files and data frames to data sets: `formats` parses, `proposing` completes a layout, and `applying` follows it."""
