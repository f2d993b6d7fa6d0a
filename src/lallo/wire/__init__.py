"""The two transports, and the run loop that drives a node."""
