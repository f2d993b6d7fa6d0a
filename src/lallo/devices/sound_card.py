"""A microphone and a loudspeaker through PortAudio. Their callbacks do nothing but copy."""

import os
import platform
import time
from collections import deque
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, Literal

import numpy as np
import soxr

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.msgs.body import MicrophoneSound, Sound

BLOCK_S = 0.02

_LATENCY_S = 0.06
"""PortAudio's buffer. It must be longer than a callback's wait for the GIL."""
_MOST_BLOCKS = 3000


class Microphone:
    def __init__(self, device: str = "") -> None:
        """`device` is a number, a part of a name, or nothing for the system's default."""
        self.overflows = 0
        self._blocks: deque[tuple[float, int, Array]] = deque(maxlen=_MOST_BLOCKS)
        self._count = count(1)
        self._stream, self.name = _open("input", device, self._keep)
        self.rate_hz = round(self._stream.samplerate)

    def take(self) -> list[MicrophoneSound]:
        """The blocks that have come since the last call."""
        blocks = [self._blocks.popleft() for _ in range(len(self._blocks))]
        return [MicrophoneSound(time_s, self.rate_hz, pcm, n) for time_s, n, pcm in blocks]

    def close(self) -> None:
        self._stream.close()

    def _keep(self, pcm: Array, _frames: int, _times: object, status: Any) -> None:
        # PortAudio's own times are zero on some hosts. This one is never early.
        self.overflows += status.input_overflow
        sequence = next(self._count) + self.overflows  # it jumps where sound was lost
        self._blocks.append((time.time(), sequence, pcm.T.copy()))


class Loudspeaker:
    """Plays silence between sounds, so that the delay is always the one that was measured."""

    def __init__(self, device: str = "") -> None:
        self.underflows = 0
        self._queue: deque[Array] = deque()
        self._resampler: soxr.ResampleStream | None = None
        self._source_hz = 0
        self._stream, self.name = _open("output", device, self._fill)

    def play(self, sound: Sound) -> None:
        if sound.rate_hz <= 0 or not sound.samples.size:
            return
        if self._resampler is None or sound.rate_hz != self._source_hz:
            self._flush()
            self._source_hz = sound.rate_hz
            self._resampler = soxr.ResampleStream(
                sound.rate_hz, self._stream.samplerate, 1, "int16"
            )
        mono = sound.samples.mean(axis=0).astype(np.int16)
        self._queue.append(self._resampler.resample_chunk(mono))

    def keep_up(self) -> None:
        """Call it often. Once no more is coming, it plays the end that the resampler held back."""
        if sum(map(len, self._queue.copy())) < 2 * _LATENCY_S * self._stream.samplerate:
            self._flush()

    def close(self) -> None:
        self._stream.close()

    def _flush(self) -> None:
        if self._resampler is not None:
            self._queue.append(self._resampler.resample_chunk(np.zeros(0, np.int16), last=True))
            self._resampler = None

    def _fill(self, out: Array, frames: int, _times: object, status: Any) -> None:
        self.underflows += status.output_underflow
        filled = 0
        while self._queue and filled < frames:
            part, self._queue[0] = np.split(self._queue[0], [frames - filled])
            out[filled : filled + len(part)] = part[:, None]
            filled += len(part)
            if not len(self._queue[0]):
                self._queue.popleft()
        out[filled:] = 0


def _share_system_plugins() -> None:
    """Conda's ALSA has no plugins, and without them it sees no device on a desktop that runs
    PulseAudio or PipeWire."""
    for libraries in (f"lib/{platform.machine()}-linux-gnu", "lib64", "lib"):
        if (plugins := Path("/usr", libraries, "alsa-lib")).is_dir():
            os.environ.setdefault("ALSA_PLUGIN_DIR", str(plugins))


def _open(
    kind: Literal["input", "output"], device: str, callback: Callable[..., None]
) -> tuple[Any, str]:
    """A running stream at the device's own rate, and the device's name."""
    _share_system_plugins()
    try:
        import sounddevice
    except OSError:
        raise LalloError(
            "PortAudio is not installed. Install it: on Debian or Ubuntu, libportaudio2."
        ) from None
    channels = f"max_{kind}_channels"
    try:
        wanted = int(device) if device.isdecimal() else device or None
        found = sounddevice.query_devices(wanted, kind)
        stream = (sounddevice.InputStream if kind == "input" else sounddevice.OutputStream)(
            samplerate=found["default_samplerate"],
            blocksize=round(BLOCK_S * found["default_samplerate"]),
            device=found["index"],
            channels=min(2, found[channels]),
            dtype="int16",
            latency=_LATENCY_S,
            callback=callback,
        )
        stream.start()
    except (ValueError, OverflowError, sounddevice.PortAudioError):
        others = [f"{d['index']} ({d['name']})" for d in sounddevice.query_devices() if d[channels]]
        which = f"sound {kind} {device!r}" if device else f"default sound {kind}"
        raise LalloError(
            f"the {which} is missing, busy or ambiguous. "
            f"Set {kind}_device to one of: {', '.join(others)}."
            if others
            else f"this computer has no sound {kind}. Plug one in, or use --body sim."
        ) from None
    return stream, found["name"]
