"""Vocal tracts, and the sound that they make."""
