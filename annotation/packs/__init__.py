"""The round trip to an offline laptop: a pack goes out, and a return comes back."""
