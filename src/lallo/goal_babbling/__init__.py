"""Offline goal babbling, as `lallo goal-babble` runs it: worlds, trials and their files."""
