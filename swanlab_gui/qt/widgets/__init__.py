"""Parts of windows that know nothing of studies, for the rater, the reviewer and the lead."""
