"""The imitation games, played with recordings in place of a caregiver."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.hearing.endpoints import utterances
from lallo.hearing.nucleus import has_vowel, most_prominent, nucleus
from lallo.learning.babbling import babble_trajectory, prompt
from lallo.learning.imitation import imitate
from lallo.learning.lesson import Lesson
from lallo.learning.network import Progress
from lallo.learning.perception import estimate
from lallo.learning.robot import Robot
from lallo.learning.training import learn
from lallo.records.manifest import Recording
from lallo.sim.stand_in import StandIn, formants_hz
from lallo.vision.lips import LipTrack
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import Trajectory, through

_MARGIN_S = 0.2
_SLACK_S = 0.03
"""A manifest's times are taken to be about this exact."""
_LONGEST_S = 10.0
_PATIENCE = 6
_PATIENCE_FOR_NEW = 40
"""Attempts that the stand-in hears at a vowel that the robot knows, and at one it does not."""


@dataclass(frozen=True)
class Token:
    """One vowel of a recorded caregiver."""

    speaker: str
    label: str
    audio: Array
    start_s: float
    end_s: float
    lips: LipTrack = field(default_factory=LipTrack)

    def lesson(self, said: Trajectory | None = None) -> Lesson:
        """This token as the caregiver's imitation of what the robot said."""
        said = said or through(np.zeros(6), [0.0], loudness=0.0)
        return Lesson(
            "imitated", self.speaker, self.audio, self.start_s, self.end_s, said, "", self.lips
        )


def token(recording: Recording, audio: Array, lips: LipTrack | None = None) -> Token:
    """Cut the vowel out of its file, where the manifest says or else where it is heard."""
    first_s, last_s = recording.start_s or 0.0, recording.end_s or len(audio) / RATE_HZ
    if first_s >= len(audio) / RATE_HZ:
        raise LalloError(f"{recording.file} ends before {first_s:g} s. Correct its start_s.")
    silent = LalloError(f"{recording.file} has no vowel to hear. Check the file and its times.")
    if recording.start_s is None or recording.end_s is None:
        found = most_prominent(utterances([audio[int(first_s * RATE_HZ) : int(last_s * RATE_HZ)]]))
        if found is None:
            raise silent
        first_s, last_s = first_s + found.start_s, first_s + found.end_s
    elif last_s - first_s > _LONGEST_S:
        raise LalloError(f"{recording.file}: a vowel is over {_LONGEST_S:g} s. Correct its times.")
    cut = int(max(0.0, first_s - _MARGIN_S) * RATE_HZ)
    made = Token(
        recording.speaker,
        recording.label,
        audio[cut : int((last_s + _MARGIN_S) * RATE_HZ)].copy(),
        first_s - _SLACK_S - cut / RATE_HZ,
        last_s + _SLACK_S - cut / RATE_HZ,
        (lips or LipTrack())
        .between(first_s - _MARGIN_S, last_s + _MARGIN_S)
        .shifted(-cut / RATE_HZ),
    )
    if not has_vowel(made.lesson().utterance):
        raise silent
    return made


def play(
    robot: Robot,
    tokens: Sequence[Token],
    rng: np.random.Generator,
    progress: Progress | None = None,
    caregivers_imitate: bool = True,
) -> Robot:
    """Each caregiver in turn has the robot imitate them, and then imitates the robot."""
    stand_in = _stand_in(robot, tokens, rng)
    unheard: list[Token] = []
    speakers = list(dict.fromkeys(one.speaker for one in tokens))
    for count, speaker in enumerate(speakers):
        rewards = []
        for one in (one for one in tokens if one.speaker == speaker):
            reward = _robot_imitates(robot, one, stand_in, rng)
            rewards += [reward] if reward else []
            # Each recording trains the map once, in whichever game comes to it first.
            unheard += [] if reward and robot.settings.learns_from_rewards else [one]
        robot = learn(robot, rewards)
        if caregivers_imitate:
            replies = [_caregiver_imitates(robot, one, stand_in, rng) for one in unheard]
            unheard = [one for one, reply in zip(unheard, replies, strict=True) if not reply]
            robot = learn(robot, [reply for reply in replies if reply])
        if progress:
            progress((count + 1) / len(speakers))
    return robot


def _stand_in(robot: Robot, tokens: Sequence[Token], rng: np.random.Generator) -> StandIn:
    vowels = []
    for one in tokens:
        utterance = one.lesson().utterance
        time_s = utterance.frames.time_s[nucleus(utterance).rows]
        formants = formants_hz(one.audio, max(0, time_s[0] - 0.02), time_s[-1] + 0.02)
        vowels.append((one.speaker, one.label, formants))
    overheard = [synthesize(babble_trajectory(robot, rng), robot.voice) for _ in range(30)]
    return StandIn(vowels, overheard)


def _robot_imitates(
    robot: Robot, one: Token, stand_in: StandIn, rng: np.random.Generator
) -> Lesson | None:
    heard = estimate(robot, one.lesson().utterance, one.speaker)
    for attempt in range(_PATIENCE if _knows(robot, one.label) else _PATIENCE_FOR_NEW):
        said = imitate(robot, heard, rng, attempt)
        if stand_in.accepts(synthesize(said, robot.voice), one.label):
            return replace(one.lesson(said), kind="rewarded", name=one.label)
    return None


def _caregiver_imitates(
    robot: Robot, one: Token, stand_in: StandIn, rng: np.random.Generator
) -> Lesson | None:
    for _ in range(_PATIENCE if _knows(robot, one.label) else 0):
        said = prompt(robot, rng, one.label)
        if stand_in.accepts(synthesize(said, robot.voice), one.label):
            return one.lesson(said)
    return None


def _knows(robot: Robot, label: str) -> bool:
    return any(phoneme.name == label for phoneme in robot.phonemes)
