"""A vocal tract as a goal babbler uses it: actions in, held vowels out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.learning.goals.features import EXCERPT, EXCERPT_S
from lallo.learning.goals.learner import Articulators
from lallo.voice import maeda, trajectory
from lallo.voice.voices import MAN, Voice

MAEDA_OPEN_CM2 = 0.1
_MAEDA_HALF_WIDTH = 1.5


@dataclass(frozen=True)
class Tract:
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


def maeda_tract(voice: Voice = MAN) -> Tract:
    from lallo.voice import static

    def excerpts(positions: Array) -> Array:
        sounds = static.sounds(positions, voice, duration_s=2 * EXCERPT_S)
        is_open = static.min_area_cm2(positions, voice) >= MAEDA_OPEN_CM2
        return np.asarray(sounds[:, EXCERPT // 2 :][:, :EXCERPT] * is_open[:, None])

    def speak(position: Array, duration_s: float) -> Array:
        from lallo.voice.synthesizer import synthesize

        return synthesize(held(position, duration_s, voice), voice)

    ones = np.ones(len(maeda.PARAMETERS))
    limits = (-maeda.LIMIT * ones, maeda.LIMIT * ones)
    half_width = _MAEDA_HALF_WIDTH * ones
    return Tract(maeda.PARAMETERS, 0 * ones, limits, 0 * ones, half_width, excerpts, speak)


def vtl_tract(*, exact_geometry: bool) -> Tract:
    from lallo.voice import vocaltractlab as vtl
    from lallo.voice import vocaltractlab_geometry, vocaltractlab_static

    tubes = vtl.tubes if exact_geometry else vocaltractlab_geometry.tubes
    centre, half_width = vtl.vowel_span()
    return Tract(
        vtl.PARAMETERS,
        vtl.vowel_shapes()[0],
        vtl.limits(),
        centre,
        half_width * vtl.FREE,
        lambda shapes: vocaltractlab_static.sounds(*tubes(shapes), EXCERPT),
        vtl.synthesize,
    )
