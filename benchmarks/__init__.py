"""Timings beside the peers. `benchmarks/run --help` lists the tables."""
