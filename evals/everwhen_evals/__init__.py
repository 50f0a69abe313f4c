"""Benchmarks for everwhen and for any other memory: `everwhen eval --help`."""
