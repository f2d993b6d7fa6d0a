"""Goal babbling with adaptive noise (Philippsen et al.)."""
