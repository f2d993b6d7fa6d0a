"""What babbling teaches: how the robot's own tract would resonate, to make a sound it hears."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lallo.arrays import Array
from lallo.hearing import bands, surroundings
from lallo.hearing.bands import BANDS, REFERENCE_HZ, REGIONS
from lallo.hearing.frontend import frames_of
from lallo.learning.alignment import sounding
from lallo.learning.network import Network, Progress
from lallo.learning.other_voices import in_other_voices, other_colours
from lallo.learning.repertoire import resonances
from lallo.learning.settings import Settings
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import MAN, Voice

if TYPE_CHECKING:
    from torch import Tensor

_CENTRE = np.log([450.0, 1400.0, 2450.0]).astype(np.float32)
_SCALE = np.array([0.3, 0.3, 0.1], np.float32)
_HIDDEN = (128, 128, 128)
_BATCH = 256
_STEPS = 3000
_HEARINGS = 2
"""In how many surroundings each babble is heard."""


@dataclass(frozen=True)
class Babble:
    """Frames of the robot's own voice, each with the position that made it."""

    logs: Array
    log_pitch: Array
    harmonicity: Array
    positions: Array
    resonances: Array
    """Log F1 to F3 of the tract that spoke, scaled by its pitch to the size of a man's."""


@dataclass(frozen=True)
class ResonanceEar:
    network: Network

    @staticmethod
    def newborn(rng: np.random.Generator) -> "ResonanceEar":
        return ResonanceEar(Network.untrained((BANDS + 1 + REGIONS, *_HIDDEN, 6), False, rng))

    def __call__(self, shapes: Array, log_pitch: Array, harmonicity: Array) -> tuple[Array, Array]:
        """Each frame's log F1 to F3, and the scale of a Laplace distribution around them."""
        outputs = self.network(np.column_stack([shapes, log_pitch, harmonicity]).astype(np.float32))
        return _CENTRE + _SCALE * outputs[:, :3], _SCALE * np.exp(outputs[:, 3:].clip(-5, 2))

    def trained(
        self, babble: Babble, varied: bool, rng: np.random.Generator, progress: Progress
    ) -> "ResonanceEar":
        targets = (babble.resonances - _CENTRE) / _SCALE
        colours = other_colours(rng)

        def batch() -> tuple[Array, Array]:
            rows = rng.integers(len(targets), size=_BATCH)
            logs, harmonicity = babble.logs[rows], babble.harmonicity[rows]
            if varied:
                logs, harmonicity = in_other_voices(logs, harmonicity, colours, rng)
            inputs = np.column_stack([bands.shapes(logs), babble.log_pitch[rows], harmonicity])
            return inputs, targets[rows]

        steps = min(_STEPS, 100 + len(targets) // 10)
        return ResonanceEar(self.network.trained(batch, _laplace_loss, steps, 4e-3, progress))


def hear_babble(
    trajectories: Sequence[Trajectory],
    own_voice: Voice,
    settings: Settings,
    rng: np.random.Generator,
    progress: Progress,
) -> Babble:
    from lallo.voice.synthesizer import synthesize

    parts = []
    for count, trajectory in enumerate(trajectories):
        voice = _imagined_voice(rng) if settings.varied_babble else own_voice
        f0_hz = np.clip(trajectory.f0_hz * voice.f0_hz / own_voice.f0_hz, 60, 600)
        audio = synthesize(replace(trajectory, f0_hz=f0_hz), voice, count)
        rows, positions = sounding(trajectory)
        targets = resonances(positions, voice)
        targets -= settings.pitch_exponent * np.log(np.median(f0_hz) / MAN.f0_hz)
        vowel = ~np.isnan(targets).any(axis=1)
        log_pitch = np.full(vowel.sum(), np.log(np.median(f0_hz) / REFERENCE_HZ), np.float32)
        for _ in range(_HEARINGS if settings.varied_babble else 1) if vowel.any() else ():
            heard = audio
            if settings.varied_babble:
                heard = surroundings.imagine(audio, float(np.mean(audio**2)), rng)[: len(audio)]
            warp = settings.pitch_exponent * log_pitch[0]
            logs, harmonicity = bands.heard(frames_of(heard), float(np.median(f0_hz)), warp)
            harmonicity = settings.harmonicity * harmonicity[rows[vowel]]
            parts.append(
                (logs[rows[vowel]], log_pitch, harmonicity, positions[vowel], targets[vowel])
            )
        progress(count / len(trajectories))
    return Babble(
        *(np.concatenate(column, dtype=np.float32) for column in zip(*parts, strict=True))
    )


def _imagined_voice(rng: np.random.Generator) -> Voice:
    """From a large man to a small child, in whom the pharynx shrinks more than the mouth."""
    f0_hz = np.exp(rng.uniform(np.log(85), np.log(320)))
    size = -0.3 * np.log(f0_hz / MAN.f0_hz) + rng.normal(0, 0.06)
    build = 0.25 * size + rng.normal(0, 0.05)
    mouth, pharynx = np.exp([size - build, size + build]).clip(0.5, 1.45)
    return Voice(float(mouth), float(pharynx), float(f0_hz))


def _laplace_loss(outputs: "Tensor", targets: "Tensor") -> "Tensor":
    centres, log_scales = outputs.chunk(2, dim=1)
    return ((centres - targets).abs() * (-log_scales).exp() + log_scales).mean()
