"""Free play: hearing in a real room, teaching by ear, and an hour alone."""
