"""Speed of each feature beside its peer."""
