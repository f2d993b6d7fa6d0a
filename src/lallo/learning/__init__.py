"""The maps into motor space, the motor cluster, and how lessons change them."""
