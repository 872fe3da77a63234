"""The numbers of a study: runs, settings, ranks and sweeps."""
