"""The lip tracker."""
