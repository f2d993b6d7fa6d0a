"""A turn's signals on disk: a WAV, and beside it the arrays as safetensors."""

import wave
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.files.audio import write_wav
from lallo.game.turn import Take
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import Frames
from lallo.vision.lips import LipTrack
from lallo.voice.trajectory import Trajectory

Tracks = TypeVar("Tracks", LipTrack, Trajectory, Frames)


def write_take(stem: Path, take: Take, with_audio: bool) -> None:
    """Without consent to audio only the lips are kept.

    A voice can be rebuilt from the frames, and what was said from the robot's imitation of it.
    """
    arrays = _flatten("lips", take.lips)
    if with_audio:
        for attempt, trajectory in enumerate(take.said):
            arrays |= _flatten(f"said{attempt}", trajectory)
        write_wav(stem.with_suffix(".wav"), take.audio)
        for sound in take.heard:
            arrays |= _flatten("heard", sound.frames)
            arrays["heard"] = np.array([sound.start_s, sound.end_s, sound.snr_db])
    write_atomically(stem.with_suffix(".safetensors"), safetensors.numpy.save(arrays))


def read_take(stem: Path, with_audio: bool) -> Take:
    try:
        arrays = safetensors.numpy.load(stem.with_suffix(".safetensors").read_bytes())
        audio = _samples(stem.with_suffix(".wav")) if with_audio else Take().audio
        attempts = sum(name.endswith(".positions") for name in arrays)
        said = tuple(_gather(Trajectory, f"said{attempt}", arrays) for attempt in range(attempts))
        heard: tuple[Utterance, ...] = ()
        if "heard" in arrays:
            for name in ("f0_hz", "voicing"):  # a take of 0.1.0 has only the one pitch
                arrays.setdefault(f"heard.wide_{name}", arrays[f"heard.{name}"])
            heard = (Utterance(_gather(Frames, "heard", arrays), *arrays["heard"].tolist()),)
        lips = _gather(LipTrack, "lips", arrays)
    except (SafetensorError, wave.Error, EOFError, FileNotFoundError, KeyError):
        raise LalloError(
            f"{stem}.wav or .safetensors is missing or damaged. Restore it, or undo that turn."
        ) from None
    return Take(audio, said, heard, lips)


def _samples(path: Path) -> Array:
    """As they were stored: `read_audio` would level them, and would accept a file cut short."""
    with wave.open(str(path)) as file:
        pcm = file.readframes(file.getnframes())
        if len(pcm) != 2 * file.getnframes():
            raise EOFError
    return np.frombuffer(pcm, "<i2").astype(np.float32) / 32768


def _flatten(prefix: str, tracks: Any) -> dict[str, Array]:
    return {
        f"{prefix}.{field.name}": np.ascontiguousarray(getattr(tracks, field.name))
        for field in fields(tracks)
    }


def _gather(kind: type[Tracks], prefix: str, arrays: dict[str, Array]) -> Tracks:
    return kind(*(arrays[f"{prefix}.{field.name}"] for field in fields(kind)))
