"""What the tests, the benchmarks and the scripts of the docs share: simulated data, and a dashboard to drive."""
