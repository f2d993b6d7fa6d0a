"""What lallo is timed against. A peer that is not installed is left out."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import parselmouth
from parselmouth.praat import call

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.experiments.bench.timing import cpu_seconds
from lallo.hearing import pitch
from lallo.hearing.frames import CEPSTRA, FFT_SIZE, FRAME, HOP, HOP_S
from lallo.voice import vocaltractlab

Peer = tuple[str, float | None]
"""Its name and its rate."""
_ABSENT: Peer = "", None
_PRAAT_WINDOW_S = 0.05
"""Of its formant analysis, by default."""
_MEDIAPIPE = "MediaPipe Face Mesh"


def times_real_time(work: Callable[[Array], object], audio: Array) -> float:
    seconds = len(audio) / RATE_HZ
    return seconds / cpu_seconds(lambda: work(audio), 20 if seconds < 10 else 5)


def librosa_features(audio: Array) -> object:
    import librosa

    framing: dict[str, Any] = {"y": audio, "sr": RATE_HZ, "hop_length": HOP, "center": False}
    mfcc = librosa.feature.mfcc(
        n_mfcc=CEPSTRA + 1, n_fft=FFT_SIZE, win_length=FRAME, n_mels=26, **framing
    )
    return mfcc, librosa.yin(
        fmin=pitch.SPEAKING.floor_hz,
        fmax=pitch.SPEAKING.ceiling_hz,
        frame_length=pitch.SPEAKING.window,
        **framing,
    )


def praat_features(audio: Array) -> object:
    sound = parselmouth.Sound(audio.astype(float), RATE_HZ)
    half_window_s = FRAME / RATE_HZ / 2  # Praat's window is twice the length given
    return sound.to_mfcc(CEPSTRA, half_window_s, HOP_S), _praat_pitch(sound)


def praat_analysis(audio: Array) -> Peer:
    """What a classifier of vowels would start from."""
    return "Praat: pitch and formants alone", times_real_time(_praat_analysis, audio)


def praat_in_blocks(audio: Array, block_s: float) -> Peer:
    """The same live. Praat keeps no state, so each block comes with one window of the past."""
    block, past = round(block_s * RATE_HZ), round(_PRAAT_WINDOW_S * RATE_HZ)

    def analyse(samples: Array) -> object:
        starts = range(past, len(samples) - block + 1, block)
        return [_praat_analysis(samples[at - past : at + block]) for at in starts]

    return "Praat, in the same blocks", times_real_time(analyse, np.pad(audio, (past, 0)))


def _praat_analysis(audio: Array) -> object:
    sound = parselmouth.Sound(audio.astype(float), RATE_HZ)
    return sound.to_formant_burg(HOP_S), _praat_pitch(sound)


def _praat_pitch(sound: parselmouth.Sound) -> object:
    return sound.to_pitch_ac(
        HOP_S, pitch.SPEAKING.floor_hz, pitch_ceiling=pitch.SPEAKING.ceiling_hz
    )


def vocaltractlab_calls() -> tuple[Peer, Peer]:
    """Its sound in times real time, and its tubes a second."""
    try:
        shapes = vocaltractlab.vowel_shapes()
    except LalloError as error:
        print(error, file=sys.stderr)
        return _ABSENT, _ABSENT
    sound_s = cpu_seconds(lambda: vocaltractlab.synthesize(shapes[1], 0.5))
    tubes_s = cpu_seconds(lambda: vocaltractlab.tubes(shapes), 5)
    return (
        ("VocalTractLab, two-frame synth_block", 0.5 / sound_s),
        ("VocalTractLab, fast tube call", len(shapes) / tubes_s),
    )


def praat_synthesizer() -> Peer:
    duration_s = 0.2
    speaker = call("Create Speaker", "speaker", "Male", "2")
    word = call("Create Artword", "word", duration_s)
    for time_s, lungs in ((0, 0.2), (0.1, 0.0)):
        call(word, "Set target", time_s, lungs, "Lungs")
    for time_s in (0, duration_s):
        call(word, "Set target", time_s, 0.5, "Interarytenoid")
    unprobed = [0] * 9
    seconds = cpu_seconds(lambda: call([word, speaker], "To Sound", 22050, 25, *unprobed), 1)
    return "Praat's articulatory synthesizer", duration_s / seconds


def mediapipe_on_images(clips: Array) -> Peer:
    """Frames a second, of (clips, frames, rows, columns, 3)."""
    if not _mediapipe_python():
        return _ABSENT
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "clips.npy"), clips)
        used_s = min(float(_run_mediapipe(path)) for _ in range(2))
    return _MEDIAPIPE, len(clips) * clips.shape[1] / used_s


def mediapipe_on_video(path: Path, frames: int) -> Peer:
    """Frames a second, with start-up and decoding."""
    if not _mediapipe_python():
        return _ABSENT
    return _MEDIAPIPE, frames / cpu_seconds(lambda: _run_mediapipe(path), 3)


@cache
def _mediapipe_python() -> str:
    """MediaPipe needs NumPy 1, and so an interpreter of its own."""
    if not (python := os.environ.get("LALLO_MEDIAPIPE_PYTHON", "")):
        print("Set LALLO_MEDIAPIPE_PYTHON to time MediaPipe too.", file=sys.stderr)
    return python


def _run_mediapipe(path: Path) -> str:
    python, script = _mediapipe_python(), Path(__file__).with_name("mediapipe_script.py")
    result = subprocess.run([python, "-I", script, path], capture_output=True, text=True)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise LalloError(f"{python} failed ({cause}). Install mediapipe==0.10.21 for it.")
    return result.stdout
