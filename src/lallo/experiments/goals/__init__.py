"""The goal babbling paper's experiments, and the fit of the stand-in geometry."""
