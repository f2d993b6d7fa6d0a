"""The lip tracker's training, and its accuracy on real faces."""
