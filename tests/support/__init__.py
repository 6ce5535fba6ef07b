"""Helpers shared by tests, benchmarks and fuzz targets."""
