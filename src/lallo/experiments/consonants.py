"""The paper's consonant experiment, with one simulated caregiver.

The robot gets only their sound, the pixels of their face, and the reward.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from lallo.experiments.audiovisual import (
    QUIET_DB,
    film,
    filmed_token,
    heard_track,
    in_noise,
    listening_caregiver,
)
from lallo.learning import prompts, training
from lallo.learning.lexicon import CORNERS
from lallo.learning.robot import Robot
from lallo.learning.saying_back import imitate, with_lips
from lallo.learning.track import MotorTrack
from lallo.msgs.lips import SeenLips
from lallo.sim.listener import Listener
from lallo.sim.people import Person
from lallo.sim.speech import Spoken, speak
from lallo.teaching.games import Caregiver, robot_imitates
from lallo.teaching.stand_in import seen_consonants
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import Trajectory, through

_CORNERS = dict(zip("iau", CORNERS, strict=True))
_GLIDES = ("ia", "au", "ua")
_MOST_TURNS, _REWARDS = 30, 2
_ROUNDS = 6


@dataclass(frozen=True)
class ConsonantTraining:
    robot: Robot
    attempts: dict[str, int]
    """For each consonant that was ever rewarded, how many imitations the first reward took."""


@dataclass(frozen=True)
class WordScore:
    words: int
    consonants: float
    """The share of words whose consonants were all recognised."""
    whole: float
    """The share recognised exactly, vowels and all."""
    said_back: float
    """The share in whose imitation the simulated listener hears the same consonants."""


def teach_consonants(
    robot: Robot, caregiver: Person, rng: np.random.Generator
) -> ConsonantTraining:
    """From a babbled robot: the corner vowels, glides, imitating ba-ba, and being imitated."""
    for vowel, corner in _CORNERS.items():
        said = prompts.held(robot, corner)
        robot = training.learn(robot, [filmed_token(caregiver, vowel, rng).rewarding(said)])
    lessons = [
        filmed_token(caregiver, word, rng).imitating(
            through([_CORNERS[v] for v in word], [0.1, 0.45])
        )
        for word in _GLIDES * 3
    ]
    robot = training.learn(robot, lessons)
    consonants, vowels, judge = _PROTOCOLS[robot.preset]
    attempts: dict[str, int] = {}
    for consonant in tqdm(consonants, "imitating", leave=False, disable=None):
        rewards = tries = 0
        for _ in range(_MOST_TURNS):
            token = filmed_token(caregiver, (consonant + "a") * 2, rng)
            lesson, count = robot_imitates(robot, token, judge(robot), rng)
            tries += count
            if lesson:
                robot, rewards = training.learn(robot, [lesson]), rewards + 1
                attempts.setdefault(consonant, tries)
            if rewards == _REWARDS:
                break
    for count in tqdm(range(_ROUNDS), "being imitated", leave=False, disable=None):
        vowel = vowels[count % len(vowels)]
        for word in ((consonant + vowel) * 2 for consonant in attempts):
            said = prompts.prompt(robot, rng, word)
            robot = training.learn(robot, [filmed_token(caregiver, word, rng).imitating(said)])
    return ConsonantTraining(robot, attempts)


def score_words(
    robot: Robot, speakers: Sequence[Person], words: Sequence[str], rng: np.random.Generator
) -> WordScore:
    """By ear and eye, as in the games."""
    listener, right = Listener(), []
    for person in tqdm(speakers, "testing", leave=False, disable=None):
        for word in words:
            spoken = speak(person, word, rng)
            track = with_lips(robot, *sense(robot, person, spoken, spoken, rng))
            percept = robot.recogniser.recognise(track)
            said = synthesize(imitate(robot, track), robot.voice)
            back = listener.hear(np.pad(said, 800)).phonemes
            wanted = consonants_of(word)
            right.append(
                (
                    consonants_of(percept.label) == wanted,
                    percept.label == word,
                    consonants_of(back) == wanted,
                )
            )
    return WordScore(len(right), *np.mean(right, axis=0).tolist())


def sense(
    robot: Robot, person: Person, sound: Spoken, face: Spoken, rng: np.random.Generator
) -> tuple[MotorTrack, SeenLips]:
    """What the robot hears in one utterance, and sees in the pixels of another."""
    heard = heard_track(robot, in_noise(sound, QUIET_DB, rng))
    return heard, robot.vision_motor.estimate(film(person, face, rng))


def consonants_of(phonemes: Sequence[str]) -> str:
    return "".join(phoneme for phoneme in phonemes if phoneme in "bdgmn")


def _looking_caregiver(robot: Robot) -> Caregiver:
    """The paper's experimenters looked at the tract. Ours only listens."""

    def approves(said: Trajectory, word: str, refusals: int) -> bool:
        return "".join(seen_consonants(said)) == consonants_of(word)

    return replace(listening_caregiver(robot), approves=approves)


_PROTOCOLS = {
    "paper": ("bdg", "a", _looking_caregiver),
    "default": ("bdgm", "aiu", listening_caregiver),
}
"""The consonants, the vowels beside them, and the judge. The paper has only ba-ba, da-da, ga-ga."""
