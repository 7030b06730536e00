"""What a rater sees. Nothing here can reach a system's name, a score or a statistic."""
