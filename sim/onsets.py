"""Which consonants a listener hears: a small network on the spectra around each moment.

tools/train_listener.py fits its weights. It is trained on the robot's kind of voice, so it
tells places of closure apart, but is no measure of how intelligible the robot is to a stranger.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from lallo.arrays import RATE_HZ, Array
from lallo.layers import Layers, feed_forward

CLASSES = ("", "b", "d", "g", "m", "n")
WEIGHTS = Path(__file__).with_name("onsets.safetensors")
STEP_S = 0.005

_HOP, _WINDOW, _FFT = round(STEP_S * RATE_HZ), 224, 512
_BANDS = 16
_RANGE_DB = 55
_CONTEXT_FRAMES = np.array([-14, -9, -6, -3, -1, 1, 3, 6, 10, 16])
"""The network's input frames, in steps from the release."""
_APART_FRAMES = 22
_LIKELY = 0.7


@dataclass(frozen=True)
class HeardConsonant:
    time_s: float
    consonant: str
    probability: float


def consonants(audio: Array, scale: float) -> list[HeardConsonant]:
    """The consonants before vowels, for a voice with formants `scale` times a man's."""
    logits = feed_forward(_layers(), contexts(audio, scale))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    each = np.pad((odds / odds.sum(axis=1, keepdims=True))[:, 1:], ((1, 1), (0, 0)))
    each = (each[:-2] + each[1:-1] + each[2:]) / 3
    release = each.sum(axis=1)
    found = []
    while release[frame := int(release.argmax())] >= _LIKELY:
        best = each[frame].argmax()
        found.append(HeardConsonant(frame * STEP_S, CLASSES[1 + best], float(each[frame, best])))
        release[max(frame - _APART_FRAMES, 0) : frame + _APART_FRAMES] = 0
    return sorted(found, key=lambda onset: onset.time_s)


def contexts(audio: Array, scale: float) -> Array:
    """For every STEP_S, the mel spectra from 70 ms before to 80 ms after, in relative level."""
    margin = np.abs(_CONTEXT_FRAMES).max()
    padded = np.pad(audio, margin * _HOP + _WINDOW // 2)
    emphasised = np.append(0, padded[1:] - 0.9 * padded[:-1])
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, _WINDOW)[::_HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW), _FFT)) ** 2
    mel = np.log1p(np.fft.rfftfreq(_FFT, 1 / RATE_HZ) / scale / 700)
    centres, spacing = np.linspace(np.log1p(180 / 700), np.log1p(5000 / 700), _BANDS, retstep=True)
    bands = power @ np.maximum(1 - np.abs(mel[:, None] - centres) / spacing, 0)
    levels_db = 10 * np.log10(bands / max(bands.max(), 1e-20) + 10 ** (-_RANGE_DB / 10))
    around = levels_db[np.arange(margin, len(frames) - margin)[:, None] + _CONTEXT_FRAMES]
    return np.asarray(around.reshape(len(around), -1) / 15 + 2, np.float32)


@cache
def _layers() -> Layers:
    weights = load_file(WEIGHTS)
    return [(weights[name], weights[f"{name}_bias"]) for name in ("hidden", "output")]
