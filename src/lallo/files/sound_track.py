"""A file's first sound track, as blocks of floats at the times that the file gives them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from lallo.arrays import Array

if TYPE_CHECKING:
    from av import AudioFrame

BLOCK_SAMPLES = 1 << 17
_JITTER_S = 0.04
"""Timestamps may be this far from the count of samples with no sound missing."""
_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}


@dataclass(frozen=True)
class SampleBlock:
    rate_hz: int
    samples: Array
    """float32, (channels, frames)."""
    gap: int = 0
    """How many frames are missing before it."""


def floats(samples: Array) -> Array:
    """In rows, with full scale at 1. An unsigned type's midpoint is left as a DC offset."""
    # 64 bits are what NumPy gives to any list of integers, so they say nothing about the scale.
    is_pcm = samples.dtype.kind != "f" and samples.itemsize < 8
    step = 2.0 ** (1 - 8 * samples.itemsize) if is_pcm else 1.0
    return np.multiply(samples, step, dtype=np.float32, order="C")


def blocks_of(
    frames: Iterable["AudioFrame"], start_s: float | None, is_stamped: bool
) -> Iterator[SampleBlock]:
    """Frames joined into blocks. A new one starts at each gap, and where the format changes."""
    run: list[AudioFrame] = []
    run_form, size, gap, due_s = (0, 0, ""), 0, 0, start_s
    for frame in frames:
        rate_hz, channels, _ = form = frame.sample_rate, frame.layout.nb_channels, frame.format.name
        stamp_s, missing = frame.time if is_stamped else None, 0
        if stamp_s is not None:
            late_s = 0.0 if due_s is None else stamp_s - due_s
            # Timestamps that go back are those of a second recording, joined to the first.
            if due_s is None or abs(late_s) > _JITTER_S:
                missing, due_s = max(0, round(late_s * rate_hz)), stamp_s
        if due_s is not None:
            due_s += frame.samples / rate_hz
        if missing or size >= BLOCK_SAMPLES or form != run_form:
            if size:
                yield _joined(run, gap)
            run, run_form, size, gap = [], form, 0, missing
        run.append(frame)
        size += frame.samples * channels
    if size:
        yield _joined(run, gap)


def _joined(frames: list["AudioFrame"], gap: int) -> SampleBlock:
    """From the frames' bytes, which is quicker than making an array of each frame."""
    form, channels = frames[0].format, frames[0].layout.nb_channels
    width = form.bytes * (1 if form.is_planar else channels)
    pieces = ([memoryview(plane)[: f.samples * width] for plane in f.planes] for f in frames)
    data = b"".join(chain.from_iterable(zip(*pieces, strict=True)))
    samples = np.frombuffer(data, _TYPES[form.packed.name])
    rows = samples.reshape(channels, -1) if form.is_planar else samples.reshape(-1, channels).T
    return SampleBlock(frames[0].sample_rate, floats(rows), gap)
