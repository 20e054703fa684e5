"""Speed, measured on generated data: `python -m benchmarks`."""
