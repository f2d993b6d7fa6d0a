"""One short file for each process, and the graph that wires them."""
