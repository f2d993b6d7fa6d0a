"""Goal babbling offline: worlds, trials and the paper's experiments."""
