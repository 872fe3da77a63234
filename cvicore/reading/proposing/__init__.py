"""A complete layout from the user's options and the conventions, with a question wherever those leave it open."""
