"""A vocal tract as a goal babbler uses it: actions in, held vowels out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.learning.goals.features import CEILING_HZ, EXCERPT, EXCERPT_S, slowed
from lallo.learning.goals.learner import Articulators
from lallo.voice import maeda, trajectory
from lallo.voice.voices import MAN, Voice

Geometry = Literal["fitted", "exact", "full"]
"""What makes a babbled VocalTractLab sound. `fitted`: a network's tube and our ladder of acoustic
sections. `exact`: its own tube and the ladder. `full`: its own tube and its own synthesis."""

MAEDA_OPEN_CM2 = 0.1
VTL_VOICED_CM2 = 0.05
"""The narrowest tube whose sound in VocalTractLab usually passes the paper's Eq. 10."""
_ONSET_S, _TAIL_S = 0.025, 0.005  # cut from VocalTractLab's sound, to leave its steady part
_MAEDA_HALF_WIDTH = 1.5


@dataclass(frozen=True)
class BabblingTract:
    parameters: tuple[str, ...]
    rest: Array
    limits: tuple[Array, Array]
    centre: Array
    half_width: Array
    """An action of ±1 is the centre ± this. A parameter with zero here is not learned."""
    excerpts: Callable[[Array], Array]
    """Shapes to steady excerpts, by the fast path; zeros for a tract that is not open."""
    speak: Callable[[Array, float], Array]
    """A shape and a duration in seconds to audio, by the tract's full synthesizer."""
    warp: float = 1.0
    """The frequencies of `speak` over those of `excerpts`."""

    @property
    def ceiling_hz(self) -> float:
        """Five formants of the audio from `speak` lie below this."""
        return CEILING_HZ * self.warp

    @property
    def articulators(self) -> Articulators:
        return Articulators(*self.actions(np.array([self.rest, *self.limits])))

    def actions(self, shapes: Array) -> Array:
        free = self.half_width > 0
        return np.asarray((shapes - self.centre)[:, free] / self.half_width[free])

    def shapes(self, actions: Array) -> Array:
        free = self.half_width > 0
        shapes = np.tile(self.rest, (len(actions), 1))
        shapes[:, free] = self.centre[free] + actions * self.half_width[free]
        return np.asarray(np.clip(shapes, *self.limits))


def held(position: Array, duration_s: float, voice: Voice) -> trajectory.Trajectory:
    return trajectory.through([position, position], [0, duration_s], f0_hz=voice.f0_hz)


def maeda_tract(voice: Voice = MAN, warp: float = 1.0) -> BabblingTract:
    """`warp` divides the excerpts' frequencies, to put a short tract on a man's scale."""
    from lallo.voice import static

    def excerpts(positions: Array) -> Array:
        sounds = static.sounds(positions, voice, duration_s=2 * EXCERPT_S)
        is_open = static.min_area_cm2(positions, voice) >= MAEDA_OPEN_CM2
        return np.asarray(slowed(sounds[:, EXCERPT // 2 :], warp) * is_open[:, None])

    def speak(position: Array, duration_s: float) -> Array:
        from lallo.voice.synthesizer import synthesize

        return synthesize(held(position, duration_s, voice), voice)

    ones = np.ones(len(maeda.PARAMETERS))
    limits = (-maeda.LIMIT * ones, maeda.LIMIT * ones)
    half_width = _MAEDA_HALF_WIDTH * ones
    return BabblingTract(
        maeda.PARAMETERS, 0 * ones, limits, 0 * ones, half_width, excerpts, speak, warp
    )


def vtl_tract(geometry: Geometry, open_cm2: float) -> BabblingTract:
    """A shape whose narrowest section is under `open_cm2` is silent."""
    from lallo.voice import vocaltractlab as vtl
    from lallo.voice import vocaltractlab_geometry, vocaltractlab_static

    tubes = vocaltractlab_geometry.tubes if geometry == "fitted" else vtl.tubes

    def ladder(shapes: Array) -> Array:
        return vocaltractlab_static.sounds(*tubes(shapes), EXCERPT, open_cm2)

    def synthesised(shapes: Array) -> Array:
        sounds = np.zeros((len(shapes), EXCERPT), np.float32)
        for row in np.flatnonzero(tubes(shapes)[0].min(axis=1) >= open_cm2):
            audio = vtl.synthesize(shapes[row], _ONSET_S + EXCERPT_S + _TAIL_S)
            sounds[row] = audio[round(_ONSET_S * RATE_HZ) :][:EXCERPT]
        return sounds

    centre, half_width = vtl.vowel_span()
    return BabblingTract(
        vtl.PARAMETERS,
        vtl.vowel_shapes()[0],
        vtl.limits(),
        centre,
        half_width * vtl.FREE,
        synthesised if geometry == "full" else ladder,
        vtl.synthesize,
    )
