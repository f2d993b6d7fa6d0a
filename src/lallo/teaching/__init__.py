"""Teaching and testing a robot outside a live session."""
