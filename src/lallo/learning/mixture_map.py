"""The default sound-motor map: from a sound to a distribution over positions.

It is a mixture of two parts. What babbling taught is continuous, and covers every vowel. What
caregivers taught is sharper, and covers the positions at which they have been heard.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lallo.arrays import Array
from lallo.hearing import surroundings
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP, Frames
from lallo.hearing.frontend import frames_of
from lallo.hearing.nucleus import nucleus
from lallo.learning import cues
from lallo.learning.alignment import Alignment, middle
from lallo.learning.examples import Anchors, Examples, anchors
from lallo.learning.lesson import Lesson
from lallo.learning.motor_cluster import MotorCluster
from lallo.learning.network import Progress
from lallo.learning.repertoire import Repertoire, resonances
from lallo.learning.resonance_ear import ResonanceEar, hear_babble
from lallo.learning.settings import Settings
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice

_VOWEL_TEMPERATURE = 3.6
_FRAME_TEMPERATURE = 3.3
"""Both make the confidence match the accuracy on unseen speakers."""
_FAMILIAR = 0.3
"""A sound further than this from every anchor, in log resonance, is probably a new vowel."""
_BEYOND = 0.1
"""Past that and the ear's doubt, an anchor loses one nat for this much log resonance."""
_TRACT_SIZES = (0.0, 0.06)
"""A vowel is also heard as from a shorter tract: a child has a woman's pitch, but not her size."""
_ECHO_S = 0.1
_PRIOR_LESSONS = np.diag([3.0, 1.0, 1.0])
"""Holds the correction's offset and slopes at zero until lessons outweigh it."""
_CENTRE = np.log([450.0, 1400.0])

# Gauss-Hermite points, which stand for the ear's distribution over two resonances.
_POINTS = np.sqrt(3) * np.array([(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)])
_POINT_WEIGHTS = np.outer([1, 4, 1], [1, 4, 1]).ravel() / 36


@dataclass(frozen=True)
class MixtureMap:
    settings: Settings
    ear: ResonanceEar
    repertoire: Repertoire = field(default_factory=Repertoire)
    vowels: Examples = field(default_factory=Examples)
    frames: Examples = field(default_factory=Examples)
    errors: Array = field(default_factory=lambda: np.zeros((3, 5)))
    """The normal equations for the ear's error on real voices, linear in what it hears."""

    def babbled(
        self,
        trajectories: Sequence[Trajectory],
        voice: Voice,
        rng: np.random.Generator,
        progress: Progress,
    ) -> "MixtureMap":
        babble = hear_babble(trajectories, voice, self.settings, rng, lambda x: progress(x / 2))
        varied = self.settings.varied_babble
        ear = self.ear.trained(babble, varied, rng, lambda x: progress((1 + x) / 2))
        repertoire = Repertoire.from_babble(babble.positions, babble.resonances)
        return replace(self, ear=ear, repertoire=repertoire)

    def taught(self, lessons: Sequence[tuple[Lesson, Alignment]]) -> "MixtureMap":
        taught = self
        for lesson, alignment in lessons:
            taught = taught._corrected(lesson, alignment)
            if alignment.is_vowel:
                taught = taught._remembering(lesson, alignment.positions[0])
        return taught

    def path(self, utterance: Utterance) -> Array:
        """The position in each frame."""
        quality, _ = self._listening.qualities(utterance.frames, nucleus(utterance).f0_hz)
        return self.repertoire(self._correct(quality))

    def vowel(
        self, utterance: Utterance, cluster: MotorCluster, speaker: str
    ) -> tuple[Array, Array]:
        """Positions (k, 6), and the probability of each."""
        readings = [self._listening.vowel_cues(utterance, stretch) for stretch in _TRACT_SIZES]
        heard, doubt = map(np.array, zip(*readings, strict=True))
        known = anchors(self.vowels, cluster, speaker)
        positions, weights = self._mixture(heard, doubt, known, _VOWEL_TEMPERATURE)
        return positions[0], weights[0]

    def each_frame(self, frames: Frames, cluster: MotorCluster) -> tuple[Array, Array]:
        """Positions (frames, k, 6) and their probabilities, from the past and `LOOK_AHEAD`."""
        heard, doubt = self._listening.frame_cues(frames)
        return self._mixture(
            heard[None], doubt[None], anchors(self.frames, cluster), _FRAME_TEMPERATURE
        )

    @property
    def _listening(self) -> cues.Listening:
        return cues.Listening(self.settings, self.ear)

    def _mixture(
        self, readings: Array, doubts: Array, known: Anchors | None, temperature: float
    ) -> tuple[Array, Array]:
        heard, doubt = readings[0], doubts[0]
        points = self._correct(heard)[:, None] + _POINTS * doubt[:, None, cues.RESONANCES]
        positions = self.repertoire(points.reshape(-1, 2)).reshape(len(heard), -1, 6)
        if known is None:
            return positions, np.tile(_POINT_WEIGHTS, (len(heard), 1))
        offsets = (heard[:, None] - known.means)[..., cues.RESONANCES]
        strangeness = np.linalg.norm(offsets, axis=2).min(axis=1, keepdims=True) / _FAMILIAR
        new = strangeness**6 / (1 + strangeness**6)
        # After few lessons, the many cues of spectral shape could outvote the plainest resonances.
        beyond = (np.abs(offsets) - _FAMILIAR - 2 * doubt[:, None, cues.RESONANCES]).clip(0)
        unlikely = beyond.sum(axis=2) / _BEYOND
        taught = known.weights(readings, doubts, temperature, -unlikely)
        return (
            np.hstack([positions, np.tile(known.positions, (len(heard), 1, 1))]),
            np.hstack([new * _POINT_WEIGHTS, (1 - new) * taught]),
        )

    def _correct(self, quality: Array) -> Array:
        fit = np.linalg.solve(self.errors[:, :3] + _PRIOR_LESSONS, self.errors[:, 3:])
        heard = quality[:, cues.RESONANCES]
        corrected: Array = heard + fit[0] + (heard - _CENTRE) @ fit[1:]
        return corrected

    def _corrected(self, lesson: Lesson, alignment: Alignment) -> "MixtureMap":
        quality, _ = self._listening.qualities(
            lesson.utterance.frames, nucleus(lesson.utterance).f0_hz
        )
        heard = quality[alignment.rows, cues.RESONANCES]
        errors = resonances(alignment.positions)[:, cues.RESONANCES] - heard
        rows = np.column_stack([np.ones(len(heard)), heard - _CENTRE, errors])
        if alignment.is_vowel:
            rows = middle(rows).mean(axis=0, keepdims=True)
        # The robot's own voice says little about how it mishears others.
        weight = (0.2 if lesson.kind == "babble" else 1.0) / len(rows)
        rows = rows[~np.isnan(rows).any(axis=1)]
        return replace(self, errors=self.errors + weight * rows[:, :3].T @ rows)

    def _remembering(self, lesson: Lesson, position: Array) -> "MixtureMap":
        vowels, frames = [], []
        for count, (utterance, stretch) in enumerate(self._rehearsals(lesson)):
            vowels.append(self._listening.vowel_cues(utterance, stretch)[0])
            if count % 4 == 0:  # each gives many frames, so a few are enough
                heard, _ = self._listening.frame_cues(utterance.frames, stretch)
                frames.append(heard[nucleus(utterance).rows])
        return replace(
            self,
            vowels=self.vowels.added(position, lesson.speaker, np.vstack(vowels)),
            frames=self.frames.added(position, lesson.speaker, np.vstack(frames)),
        )

    def _rehearsals(self, lesson: Lesson) -> Iterator[tuple[Utterance, float]]:
        """The sound as it was, then in other surroundings and from a slightly other tract."""
        yield lesson.utterance, 0.0
        rng, rows = lesson.rng(), nucleus(lesson.utterance).rows
        power = float(np.mean(lesson.audio[rows.start * HOP : (rows.stop + 1) * HOP] ** 2))
        for _ in range(self.settings.rehearsals):
            frames = frames_of(surroundings.imagine(lesson.audio, power, rng))
            heard = replace(lesson.utterance, frames=frames, end_s=lesson.end_s + _ECHO_S)
            yield heard, rng.normal(0, 0.04)
