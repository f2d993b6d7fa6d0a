"""Linear discriminant analysis: a Gaussian for each class, all with one covariance."""

from collections.abc import Sequence

import numpy as np

from lallo.arrays import Array


class Discriminant:
    def __init__(self, classes: Sequence[Array], ridge: float) -> None:
        """Each class has (examples, features). `ridge` is a variance added to every feature."""
        means = np.array([examples.mean(axis=0) for examples in classes])
        errors = np.vstack([rows - mean for rows, mean in zip(classes, means, strict=True)])
        # The ridge is the same in every direction, so only the errors' own axes need scaling.
        if len(errors) < errors.shape[1]:
            _, spreads, axes = np.linalg.svd(errors, full_matrices=False)
            variances = spreads**2 / len(errors)
        else:
            variances, columns = np.linalg.eigh(errors.T @ errors / len(errors))
            axes = columns.T
        self._axes, self._ridge = axes, ridge
        self._shrinking = 1 - np.sqrt(ridge / (ridge + variances.clip(0)))
        self._means = self._whitened(means)

    def squares(self, features: Array) -> Array:
        """(rows, classes): squared Mahalanobis distances, divided by the number of features."""
        rows = self._whitened(features)
        squares = (rows**2).sum(1)[:, None] - 2 * rows @ self._means.T + (self._means**2).sum(1)
        return np.asarray(squares / rows.shape[1])

    def _whitened(self, rows: Array) -> Array:
        shrunk = rows - (rows @ self._axes.T * self._shrinking) @ self._axes
        return np.asarray(shrunk / self._ridge**0.5)


def chances(squares: Array, scale: float) -> Array:
    """softmax(-squares / scale) along the last axis."""
    odds: Array = np.exp((squares.min(axis=-1, keepdims=True) - squares) / scale, dtype=float)
    return odds / odds.sum(axis=-1, keepdims=True)
