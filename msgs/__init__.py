"""The messages between nodes, and the table of their topics."""
