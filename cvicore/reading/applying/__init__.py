"""Tables and a complete layout to data sets. Nothing here guesses what a column is."""
