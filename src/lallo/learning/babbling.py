"""The paper's babbling: glides between noisy copies of the vowels that the robot has."""

import numpy as np

from lallo.learning.lexicon import CORNERS, Lexicon
from lallo.voice import maeda
from lallo.voice.trajectory import Trajectory, through
from lallo.voice.voices import Voice

_FIRST_NOISE, _LAST_NOISE = 0.7, 0.15
_HALVING_REWARDS = 10
"""After this many rewarded vowels, the noise is halfway from the first level to the last."""


def noise_level(lexicon: Lexicon) -> float:
    """In standard deviations of each parameter. It falls as vowels are rewarded."""
    left = 1 / (1 + sum(vowel.count for vowel in lexicon.vowels) / _HALVING_REWARDS)
    return _LAST_NOISE + (_FIRST_NOISE - _LAST_NOISE) * left


def glide(lexicon: Lexicon, voice: Voice, rng: np.random.Generator) -> Trajectory:
    """From near one stored position to near another, or the same one."""
    stored = np.vstack([CORNERS, *(vowel.positions for vowel in lexicon.of_kind("vowel"))])
    ends = rng.choice(stored, 2) + rng.normal(0, noise_level(lexicon), (2, 6))
    f0_hz = voice.f0_hz * np.exp(rng.normal(0, 0.07, 2))
    return through(ends.clip(-maeda.LIMIT, maeda.LIMIT), [0, rng.uniform(0.35, 0.5)], f0_hz)
