"""A whole recording's DC offsets and gain, measured before it is streamed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError

QUIET_PEAK = 0.1
"""A recording that never reaches this level is raised to it."""


@dataclass(frozen=True)
class Levels:
    offsets: dict[int, Array]
    """Each channel's DC offset, by the number of channels, which can change within a file."""
    gain: float
    is_mono: bool
    """Whether all channels are copies of the first."""

    def corrected(self, samples: Array) -> Array:
        """(channels, frames) without DC offset or copies, at a usable level."""
        kept = slice(1 if self.is_mono else None)
        centred: Array = samples[kept] - self.offsets[len(samples)][kept, None]
        return centred if self.gain == 1 else centred * np.float32(self.gain)


def measure_levels(name: Path | str, blocks: Iterable[Array]) -> Levels:
    """From float32 blocks of (channels, frames)."""
    frames: Counter[int] = Counter()
    sums: dict[int, list[Array]] = defaultdict(list)
    extremes: dict[int, list[Array]] = defaultdict(list)
    is_mono = True
    for block in blocks:
        bounds = [block.min(axis=1), block.max(axis=1)]
        if not np.isfinite(bounds).all():
            raise LalloError(f"{name} has samples that are not numbers. Export it again.")
        frames[len(block)] += block.shape[1]
        sums[len(block)].append(block.sum(axis=1))
        extremes[len(block)] += bounds
        is_mono = is_mono and bool((block[1:] == block[0]).all())
    if not frames:
        raise LalloError(f"{name} has no samples. Record or export it again.")
    offsets = {n: (np.sum(sums[n], 0, float) / frames[n]).astype(np.float32) for n in frames}
    peak = max(float(np.abs(extremes[n] - offsets[n]).max()) for n in frames)
    # Float files may be scaled like integers; ordinary overshoot is left alone.
    gain = 1 / peak if peak > 2 else QUIET_PEAK / peak if 1e-9 < peak < QUIET_PEAK else 1
    return Levels(offsets, gain, is_mono)
