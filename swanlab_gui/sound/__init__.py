"""Levelling and playback. No Qt."""
