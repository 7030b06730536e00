"""Statistics: arrays in, results out. `docs/statistics.md` defines each figure."""
