"""The page on which a learner moves objects, and sees the pairs and scores follow."""
