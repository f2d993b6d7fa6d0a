"""Sound files, videos' sound tracks and arrays of samples, to and from lallo's mono audio."""

import io
import wave
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.files.mixdown import mixdown

MAX_READ_S = 2 * 3600
MAX_STREAM_S = 12 * 3600
RATES_HZ = (4_000, 384_000)
MAX_CHANNELS = 1024
_LIBSNDFILE_SIGNATURES = (b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS")
_BLOCK_SAMPLES = 1 << 17
_KEPT_BLOCKS = 8


@dataclass(frozen=True)
class _Block:
    rate_hz: int
    samples: Array
    """float32, (frames, channels)."""


def read_audio(path: Path | str) -> Array:
    """All of a file's sound: the same samples as `stream_audio` gives."""
    return np.concatenate(list(stream_audio(path, MAX_READ_S)))


def stream_audio(path: Path | str, max_s: float = MAX_STREAM_S) -> Iterator[Array]:
    """A file's sound in blocks, in bounded memory, without DC offset or dead channels."""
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
    array = array.T if array.shape[1] > len(array) else array
    if array.shape[1] > MAX_CHANNELS:
        raise LalloError(f"the array has {array.shape[1]} channels. Give {MAX_CHANNELS} at most.")
    _check_extent("the array", rate_hz, len(array) / max(rate_hz, 1), max_s)
    # An unsigned type's midpoint goes with the DC offset. 64 bits are what NumPy gives to any
    # list of integers, so they say nothing about the scale.
    is_pcm = array.dtype.kind != "f" and array.itemsize < 8
    step = 2.0 ** (1 - 8 * array.itemsize) if is_pcm else 1.0
    frames = _BLOCK_SAMPLES // array.shape[1]

    def decode() -> Iterator[_Block]:
        for start in range(0, len(array), frames):
            block = array[start : start + frames]
            yield _Block(rate_hz, np.multiply(block, step, dtype=np.float32, order="C"))

    return _mono("the array", decode, max_s)


def wav_bytes(audio: Array) -> bytes:
    """16-bit WAV. Samples past full scale are clipped."""
    pcm = np.clip(np.rint(np.asarray(audio) * 32768), -32768, 32767).astype("<i2")
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE_HZ, len(pcm), "NONE", ""))
        file.writeframes(pcm.tobytes())
    return buffer.getvalue()


def write_wav(path: Path | str, audio: Array) -> None:
    write_atomically(path, wav_bytes(audio))


def _mono(
    path: Path | str, decode: Callable[[], Iterator[_Block]], max_s: float
) -> Iterator[Array]:
    decoded = decode()
    head = list(islice(decoded, _KEPT_BLOCKS))
    offsets, weights = mixdown(path, _within_limits(path, chain(head, decoded), max_s))
    # The mix depends on the whole file, so a long one is decoded twice rather than kept.
    blocks = head if len(head) < _KEPT_BLOCKS else decode()
    mono = (np.dot(block.samples, weights) - offsets @ weights for block in blocks)
    yield from _resample(mono, head[0].rate_hz)


def _within_limits(path: Path | str, blocks: Iterable[_Block], max_s: float) -> Iterator[Array]:
    """A file's header may not tell its length."""
    frames = 0
    for block in blocks:
        frames += len(block.samples)
        _check_extent(path, block.rate_hz, frames / block.rate_hz, max_s)
        yield block.samples


def _resample(blocks: Iterable[Array], rate_hz: int) -> Iterator[Array]:
    if rate_hz == RATE_HZ:
        yield from blocks
        return
    import soxr

    resampler = soxr.ResampleStream(rate_hz, RATE_HZ, 1, dtype="float32")
    for block in blocks:
        yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _check_extent(path: Path | str, rate_hz: int, duration_s: float, max_s: float) -> None:
    if not RATES_HZ[0] <= rate_hz <= RATES_HZ[1]:
        raise LalloError(f"{path} is sampled at {rate_hz} Hz. Resample it to 8 to 96 kHz.")
    if duration_s > max_s:
        raise LalloError(f"{path} is longer than the limit of {max_s / 60:g} minutes. Split it.")


def _decode(path: Path, max_s: float) -> Iterator[_Block]:
    import soundfile

    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise LalloError(f"{path} {problem}. Give the path of an audio or video file.")
    if path.stat().st_size == 0:
        raise LalloError(f"{path} is empty. Record or copy it again.")
    with path.open("rb") as file:
        signature = file.read(12)
    # libsndfile stops early in an MP3 whose length it has to guess, and opens no video.
    if not signature.startswith(_LIBSNDFILE_SIGNATURES) or signature.endswith(b"AVI "):
        yield from _decode_with_ffmpeg(path, max_s)
        return
    try:
        with soundfile.SoundFile(path) as sound:
            _check_extent(path, sound.samplerate, sound.frames / sound.samplerate, max_s)
            frames = _BLOCK_SAMPLES // sound.channels
            # NumPy turns 16-bit samples into floats several times faster than libsndfile does.
            dtype, step = ("int16", 2**-15) if sound.subtype == "PCM_16" else ("float32", 1)
            while len(samples := sound.read(frames, dtype, always_2d=True)):
                yield _Block(sound.samplerate, np.multiply(samples, step, dtype=np.float32))
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".")
        raise LalloError(f"{path} is damaged ({reason}). Copy or export it again.") from error


def _decode_with_ffmpeg(path: Path, max_s: float) -> Iterator[_Block]:
    import av

    try:
        # An absolute path is never taken for a URL, and a playlist may not name one.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as container:
            if not container.streams.audio:
                raise LalloError(f"{path} has no sound track. Give a file with sound.")
            track = container.streams.audio[0]
            rate_hz, channels = track.codec_context.sample_rate, track.codec_context.channels
            _check_extent(path, rate_hz, (container.duration or 0) / av.time_base, max_s)
            to_float = av.AudioResampler(
                "flt", track.codec_context.layout, rate_hz, _BLOCK_SAMPLES // channels
            )
            for frame in chain(container.decode(track), [None]):
                for block in to_float.resample(frame):
                    yield _Block(rate_hz, block.to_ndarray().reshape(-1, channels))
    except (av.FFmpegError, ValueError) as error:
        raise LalloError(
            f"{path} is damaged, or is not audio or video. Export it as WAV, FLAC, OGG or MP3."
        ) from error
