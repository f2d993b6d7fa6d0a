"""Goal babbling by the robot itself: one vowel a turn, heard through its own microphone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo.arrays import Array
from lallo.hearing.nucleus import has_vowel
from lallo.learning.goals import features
from lallo.learning.goals.ambient import Ambient, excerpt, from_people
from lallo.learning.goals.local_babbling import LocalBabbler
from lallo.learning.goals.space import Observations, fit_goal_space
from lallo.learning.goals.tract import BabblingTract, held, maeda_tract
from lallo.learning.goals.trial import TOLERANCE
from lallo.learning.lesson import SELF, Lesson
from lallo.learning.lexicon import CORNERS
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.voice.trajectory import Trajectory

VOWEL_S = 0.35
_WIDENING_SOUNDS = 400
"""The tolerance is TOLERANCE · min(1 + sounds / _WIDENING_SOUNDS, 3)."""


class GoalBabbler:
    """Call `propose`, say the trajectory, and pass what the microphone took in to `hear`.

    The goals are the vowels of `people`. Without any, they are unnamed points spread between the
    robot's three corner vowels.
    """

    def __init__(
        self, robot: Robot, rng: np.random.Generator, people: Sequence[Token] = ()
    ) -> None:
        self._voice, self._tract, self._named = robot.voice, maeda_tract(robot.voice), bool(people)
        if people:
            ambient = from_people(people, self._tract.excerpts(self._tract.rest[None])[0])
        else:
            ambient = _between(CORNERS, self._tract, rng)
        self._space, self.goals = fit_goal_space(ambient, "default")
        self._learner = LocalBabbler(self.goals, self._tract.articulators, rng, batch=1)
        self._said: Trajectory | None = None
        self._misses = np.full(len(self.goals.labels), np.inf)
        self.sounds = 0

    @property
    def reached(self) -> tuple[str, ...]:
        return tuple(np.array(self.goals.labels)[np.isfinite(self._misses)].tolist())

    def propose(self) -> Trajectory:
        """The next vowel to say. It replaces an earlier one that `hear` was never given."""
        self._said = held(self._tract.shapes(self._learner.ask())[0], VOWEL_S, self._voice)
        return self._said

    def hear(self, audio: Array) -> tuple[Lesson, ...]:
        """A lesson if the sound reached a new goal, or halved the error at one already reached."""
        said, self._said = self._said, None
        if said is None:
            return ()
        self.sounds += 1
        token = Token.whole(SELF, "", audio)
        heard = self._listen(token, said)
        self._learner.tell(heard)
        misses = np.linalg.norm(self.goals.centres - heard.points, axis=1)
        goal = int(misses.argmin())
        # Some goals of other tracts lie just out of reach, so the tolerance slowly widens.
        enough = TOLERANCE * min(1 + self.sounds / _WIDENING_SOUNDS, 3)
        if not heard.articulated[0] or misses[goal] >= min(enough, self._misses[goal] / 2):
            return ()
        self._misses[goal] = misses[goal]
        name = self.goals.labels[goal] if self._named else ""
        return (replace(token, label=name).rewarding(said),)  # reaching a goal is its own reward

    def _listen(self, token: Token, said: Trajectory) -> Observations:
        # A closed tract makes no sound, so any voice that is heard then is someone else's.
        sounded = self._tract.excerpts(said.positions[:1]).any() and has_vowel(token.utterance)
        return self._space.hear((excerpt(token) if sounded else np.zeros(features.EXCERPT))[None])


def _between(corners: Array, tract: BabblingTract, rng: np.random.Generator) -> Ambient:
    """Ten points spread over the corners' triangle, with sounds from the fast synthesizer."""
    thirds = [(i, j, 3 - i - j) for i in range(4) for j in range(4 - i)]
    positions = np.repeat(np.array(thirds) / 3 @ corners, 10, axis=0)
    sounds = tract.excerpts(rng.normal(positions, 0.05))
    labels = np.repeat([f"goal {n}" for n in range(1, len(thirds) + 1)], 10)
    audible = sounds.any(axis=1)
    return Ambient(sounds[audible], labels[audible], foreign=True)
