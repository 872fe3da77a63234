"""From whatever the user has to the runs of a study."""
