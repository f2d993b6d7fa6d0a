"""Sound files, videos' sound tracks and arrays of samples, to and from lallo's mono audio."""

import io
import wave
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.files.atomic import replacing, write_atomically
from lallo.files.levels import Levels, measure_levels
from lallo.files.sound_track import BLOCK_SAMPLES, SampleBlock, blocks_of, floats
from lallo.hearing.downmix import Downmix

MAX_READ_S = 2 * 3600
MAX_STREAM_S = 12 * 3600
RATES_HZ = (4_000, 384_000)
MAX_CHANNELS = 1024
_KEPT_BLOCKS = 8
_UNSTAMPED = ("aac", "ac3", "eac3", "loas", "mp3")
"""These store no timestamps. FFmpeg makes some up, which are wrong after a change of rate."""


def read_audio(path: Path | str) -> Array:
    """All of a file's sound: the same samples as `stream_audio` gives."""
    return np.concatenate(list(stream_audio(path, MAX_READ_S)))


def stream_audio(path: Path | str, max_s: float = MAX_STREAM_S) -> Iterator[Array]:
    """A file's sound in blocks, in bounded memory, without DC offset. A gap in it is silence."""
    return _mono(Path(path), lambda: _decode(Path(path), max_s), max_s)


def stream_samples(
    samples: ArrayLike, rate_hz: int, max_s: float = MAX_STREAM_S
) -> Iterator[Array]:
    """What `stream_audio` gives for a file of these samples. The longer axis is time."""
    cure = "Give integers or floats, as (samples,), (samples, channels) or (channels, samples)."
    try:
        array = np.asarray(samples)
    except ValueError as error:
        raise LalloError(f"the sound has parts of different lengths. {cure}") from error
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2):
        raise LalloError(f"the sound is {array.dtype.name} of shape {array.shape}. {cure}")
    if not array.size:
        raise LalloError(f"the array has no samples. {cure}")
    array = np.atleast_2d(array)
    array = array if array.shape[1] > len(array) else array.T
    channels, length = array.shape
    if channels > MAX_CHANNELS:
        raise LalloError(f"the array has {channels} channels. Give {MAX_CHANNELS} at most.")
    _check_extent("the array", rate_hz, length / max(rate_hz, 1), max_s)
    frames = BLOCK_SAMPLES // channels

    def decode() -> Iterator[SampleBlock]:
        for start in range(0, length, frames):
            yield SampleBlock(rate_hz, floats(array[:, start : start + frames]))

    return _mono("the array", decode, max_s)


def wav_bytes(audio: Array) -> bytes:
    """16-bit WAV. Samples past full scale are clipped."""
    buffer = io.BytesIO()
    with _encoding_wav(buffer) as write:
        write(audio)
    return buffer.getvalue()


@contextmanager
def writing_wav(path: Path) -> Iterator[Callable[[Array], None]]:
    """Gives a function that appends samples. The file is replaced when the block ends well."""
    with replacing(path) as file, _encoding_wav(file) as write:
        yield write


@contextmanager
def _encoding_wav(target: BinaryIO) -> Iterator[Callable[[Array], None]]:
    with wave.open(target, "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        yield lambda audio: file.writeframesraw(
            np.clip(np.rint(np.asarray(audio) * 32768), -32768, 32767).astype("<i2").tobytes()
        )


def write_wav(path: Path | str, audio: Array) -> None:
    write_atomically(path, wav_bytes(audio))


def _mono(
    name: Path | str, decode: Callable[[], Iterator[SampleBlock]], max_s: float
) -> Iterator[Array]:
    decoded = decode()
    head = list(islice(decoded, _KEPT_BLOCKS))
    levels = measure_levels(name, _within_limits(name, chain(head, decoded), max_s))
    # The levels depend on the whole file, so a long one is decoded twice rather than kept.
    blocks = head if len(head) < _KEPT_BLOCKS else decode()
    for (rate_hz, channels), run in groupby(blocks, lambda one: (one.rate_hz, len(one.samples))):
        downmix = Downmix(rate_hz, 1 if levels.is_mono else channels)
        yield from map(downmix.push, _filled(run, levels))
        yield downmix.finish()


def _within_limits(
    name: Path | str, blocks: Iterable[SampleBlock], max_s: float
) -> Iterator[Array]:
    """Check the duration while decoding, since a file's header may not give it."""
    duration_s = 0.0
    for block in blocks:
        duration_s += (block.gap + block.samples.shape[1]) / block.rate_hz
        _check_extent(name, block.rate_hz, round(duration_s, 6), max_s)
        yield block.samples


def _filled(blocks: Iterable[SampleBlock], levels: Levels) -> Iterator[Array]:
    for block in blocks:
        samples = levels.corrected(block.samples)
        step = BLOCK_SAMPLES // len(samples)
        for done in range(0, block.gap, step):
            yield np.zeros((len(samples), min(step, block.gap - done)), np.float32)
        yield samples


def _check_extent(name: Path | str, rate_hz: int, duration_s: float, max_s: float) -> None:
    if not RATES_HZ[0] <= rate_hz <= RATES_HZ[1]:
        raise LalloError(f"{name} is sampled at {rate_hz} Hz. Resample it to 8 to 96 kHz.")
    if duration_s > max_s:
        raise LalloError(f"{name} is longer than the limit of {max_s / 60:g} minutes. Split it.")


def _decode(path: Path, max_s: float) -> Iterator[SampleBlock]:
    from lallo.files import media  # PyAV is slow to import, and arrays do without it

    with media.open_media(path) as container:
        if not container.streams.audio:
            raise LalloError(f"{path} has no sound track. Give a file with sound.")
        track = container.streams.audio[0]
        if not (track.codec_context and track.codec_context.sample_rate):
            raise LalloError(
                f"{path} is damaged, or its sound has an unknown codec. Export it as WAV or MP4."
            )
        _check_extent(path, track.codec_context.sample_rate, media.duration_s(container), max_s)
        frames = (frame for _, frames in media.decoded(container, track) for frame in frames)
        is_stamped = container.format.name not in _UNSTAMPED
        yield from blocks_of(frames, media.sound_start_s(container), is_stamped)
