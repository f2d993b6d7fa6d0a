"""Consonants and syllables: their gestures, their ear, and how they are learned."""
