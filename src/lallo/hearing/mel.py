"""Mel bands and their cosine transform."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing.frames import BIN_HZ


def filter_bank(bands: int, low_hz: float, high_hz: float, warp: float = 1.0) -> Array:
    """Triangles (bins, bands), evenly spaced in mel, with every edge multiplied by `warp`."""
    edges_hz = warp * (np.geomspace(700 + low_hz, 700 + high_hz, bands + 2) - 700)
    below, centre, above = edges_hz[:-2], edges_hz[1:-1], edges_hz[2:]
    rising = (BIN_HZ[:, None] - below) / (centre - below)
    falling = (above - BIN_HZ[:, None]) / (above - centre)
    bank: Array = np.maximum(0, np.minimum(rising, falling))
    return bank


def cosines(bands: int, terms: int) -> Array:
    """Terms 1 to `terms` of the orthonormal DCT-II, as a (bands, terms) matrix."""
    phases = np.outer(np.arange(bands) + 0.5, np.arange(1, terms + 1)) * np.pi / bands
    basis: Array = np.sqrt(2 / bands) * np.cos(phases)
    return basis
