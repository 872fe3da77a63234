"""Seeds for random trials that take long."""

import pytest


def seeds(count, quick):
    """`make test` runs the first few, and `make test-all` the others."""
    return [pytest.param(seed, marks=() if seed < quick else pytest.mark.slow) for seed in range(count)]
