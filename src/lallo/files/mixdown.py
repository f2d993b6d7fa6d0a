"""How a recording's channels become one, at a usable level."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError

QUIET_PEAK = 0.1
"""A recording that never reaches this level is raised to it."""
_DEAD_CHANNEL_POWER = 0.01  # 20 dB below the loudest


def mixdown(path: Path | str, blocks: Iterable[Array]) -> tuple[Array, Array]:
    """Each channel's DC offset and its weight in the mix, from blocks of (frames, channels)."""
    frames = 0
    sums, products, lowest, highest = [], [], [], []
    for block in blocks:
        frames += len(block)
        channels = np.ascontiguousarray(block.T, np.float64)
        lowest.append(channels.min(axis=1))
        highest.append(channels.max(axis=1))
        if not np.isfinite([lowest[-1], highest[-1]]).all():
            raise LalloError(f"{path} has samples that are not numbers. Export it again.")
        sums.append(channels.sum(axis=1))
        products.append(np.vecdot(channels[:, None], channels))
    if not frames:
        raise LalloError(f"{path} has no samples. Record or export it again.")
    offsets = np.sum(sums, axis=0) / frames
    covariance = np.sum(products, axis=0) / frames - np.outer(offsets, offsets)
    power = covariance.diagonal().clip(0)
    live = power >= _DEAD_CHANNEL_POWER * power.max()
    # A channel wired the other way round would cancel its neighbour.
    inverted = covariance[power.argmax()] < -0.5 * np.sqrt(power * power.max())
    peaks = np.maximum(np.max(highest, axis=0) - offsets, offsets - np.min(lowest, axis=0))
    peak = peaks[live].max()
    # Float files may be scaled like integers; ordinary overshoot is left alone.
    gain = 1 / peak if peak > 2 else QUIET_PEAK / peak if 1e-9 < peak < QUIET_PEAK else 1
    weights = np.where(inverted, -gain, gain) * live / live.sum()
    return offsets.astype(np.float32), weights.astype(np.float32)
