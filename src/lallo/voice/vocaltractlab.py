"""VocalTractLab's own geometry and synthesis. It has one model per process: never use threads."""

from functools import cache
from typing import Any

import numpy as np
import soxr

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError

PARAMETERS = (
    *("HX", "HY", "JX", "JA", "LP", "LD", "VS", "VO", "TCX", "TCY"),
    *("TTX", "TTY", "TBX", "TBY", "TRX", "TRY", "TS1", "TS2", "TS3"),
)
VOWELS = {"ə": "@", "a": "a", "e": "e", "i": "i", "o": "o", "u": "u"}
"""The speaker's own vowel shapes, by IPA letter. The first is the neutral one."""
NATIVE_RATE_HZ = 44_100
F0_HZ = 120.0
SECTIONS = 40

# The velum is shut in every vowel, and VocalTractLab computes the tongue root itself.
FREE = np.array([name not in ("VO", "TRX", "TRY") for name in PARAMETERS])


def library() -> Any:
    try:
        import vocaltractlab_cython
    except ModuleNotFoundError:
        raise LalloError(
            "VocalTractLab is not installed. Run: pip install vocaltractlab-cython"
        ) from None
    return vocaltractlab_cython


def vowel_shapes() -> Array:
    return np.array([library().get_shape(code, "tract") for code in VOWELS.values()])


@cache
def limits() -> tuple[Array, Array]:
    parameters = library().get_param_info("tract")
    return np.array([p["min"] for p in parameters]), np.array([p["max"] for p in parameters])


@cache
def vowel_span() -> tuple[Array, Array]:
    """Centre and half-width of the six vowel shapes, widened by a tenth on each side."""
    shapes = vowel_shapes()
    return (shapes.max(axis=0) + shapes.min(axis=0)) / 2, 0.6 * np.ptp(shapes, axis=0)


def tubes(shapes: Array) -> tuple[Array, Array]:
    """Areas in cm² and lengths in cm, each (n, 40), glottis first."""
    states = [
        library().tract_state_to_tube_state(np.ascontiguousarray(shape), fast_calculation=True)
        for shape in shapes
    ]
    return np.array([s["tube_area"] for s in states]), np.array([s["tube_length"] for s in states])


def synthesize(shape: Array, duration_s: float, *, frames: int = 2, steady: bool = False) -> Array:
    """One held shape through `synth_block`, in the modal voice.

    Two long frames give the same sound as many short ones, without recomputing the geometry.
    `steady` turns off flutter and double pulsing, so that the sound is periodic.
    """
    glottis = library().get_shape("modal", "glottis")
    if steady:
        names = [p["name"] for p in library().get_param_info("glottis")]
        glottis[np.isin(names, ("FL", "DP"))] = 0
    step = round(duration_s * NATIVE_RATE_HZ / (frames - 1))
    audio = library().synth_block(
        np.tile(shape, (frames, 1)), np.tile(glottis, (frames, 1)), state_samples=step
    )
    resampled = soxr.resample(audio[: step * (frames - 1)], NATIVE_RATE_HZ, RATE_HZ)
    return np.asarray(resampled, np.float32)
