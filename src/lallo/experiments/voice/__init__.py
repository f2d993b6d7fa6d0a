"""The synthesizer's acoustics and intelligibility."""
