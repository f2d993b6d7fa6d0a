"""Vowel recognition, imitation and clustering."""
