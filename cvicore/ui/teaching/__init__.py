"""The parts of the pages that teach."""
