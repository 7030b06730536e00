"""One clip on one time axis: its sound, its scores, its script and its ratings."""
