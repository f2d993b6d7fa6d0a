"""The paper's consonant experiment, with one simulated caregiver.

The robot gets only their sound, the pixels of their face, and the reward.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from lallo.experiments.audiovisual import QUIET_DB, film, in_noise, longest_sound
from lallo.learning import babbling, imitation, perception, training
from lallo.learning.estimates import MotorEstimate
from lallo.learning.lesson import Lesson
from lallo.learning.motor_cluster import CORNERS
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.learning.vision_motor import SeenLips
from lallo.sim.listener import Listener
from lallo.sim.people import Person
from lallo.sim.recorded_consonants import seen_consonants
from lallo.sim.speech import Spoken, speak
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import Trajectory, through

CONSONANTS = {"paper": "bdg", "default": "bdgm"}
_CORNERS = dict(zip("iau", CORNERS, strict=True))
_GLIDES = ("ia", "au", "ua")
_ATTEMPTS, _MOST_TURNS, _REWARDS = 3, 30, 2
_ROUNDS = 6


@dataclass(frozen=True)
class Childhood:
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


def bring_up(robot: Robot, caregiver: Person, rng: np.random.Generator) -> Childhood:
    """From a babbled robot: the corner vowels, glides, imitating ba-ba, and being imitated."""
    for vowel, corner in _CORNERS.items():
        said = babbling.held(robot, corner)
        robot = training.learn(robot, [_token(caregiver, vowel, rng).rewarding(said)])
    lessons = [
        _token(caregiver, word, rng).imitating(through([_CORNERS[v] for v in word], [0.1, 0.45]))
        for word in _GLIDES * 3
    ]
    robot, listener = training.learn(robot, lessons), Listener()
    attempts: dict[str, int] = {}
    for consonant in tqdm(CONSONANTS[robot.preset], "imitating", leave=False, disable=None):
        rewards = tries = 0
        for _ in range(_MOST_TURNS):
            token = _token(caregiver, (consonant + "a") * 2, rng)
            lesson, count = _robot_imitates(robot, token, listener, rng)
            tries += count
            if lesson:
                robot, rewards = training.learn(robot, [lesson]), rewards + 1
                attempts.setdefault(consonant, tries)
            if rewards == _REWARDS:
                break
    for count in tqdm(range(_ROUNDS), "being imitated", leave=False, disable=None):
        # The paper has only ba-ba, da-da and ga-ga.
        vowel = "a" if robot.preset == "paper" else "aiu"[count % 3]
        for word in ((consonant + vowel) * 2 for consonant in attempts):
            said = babbling.prompt(robot, rng, word)
            robot = training.learn(robot, [_token(caregiver, word, rng).imitating(said)])
    return Childhood(robot, attempts)


def score_words(
    robot: Robot, speakers: Sequence[Person], words: Sequence[str], rng: np.random.Generator
) -> WordScore:
    """By ear and eye, as in the games."""
    listener, right = Listener(), []
    for person in tqdm(speakers, "testing", leave=False, disable=None):
        for word in words:
            spoken = speak(person, word, rng)
            heard, seen = sense(robot, person, spoken, spoken, rng)
            fused, percept = perception.understand(robot, heard, seen)
            said = synthesize(imitation.imitate(robot, fused), robot.voice)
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
) -> tuple[MotorEstimate, SeenLips]:
    """What the robot hears in one utterance, and sees in the pixels of another."""
    utterance = longest_sound(in_noise(sound, QUIET_DB, rng))
    heard = perception.estimate(robot, utterance) if utterance else MotorEstimate.no_speech()
    return heard, robot.vision_motor.estimate(film(person, face, rng))


def consonants_of(phonemes: Sequence[str]) -> str:
    return "".join(phoneme for phoneme in phonemes if phoneme in "bdgmn")


def _token(person: Person, word: str, rng: np.random.Generator) -> Token:
    spoken = speak(person, word, rng)
    audio = in_noise(spoken, QUIET_DB, rng)
    sound = longest_sound(audio)
    assert sound is not None
    return Token(person.name, word, audio, sound.start_s, sound.end_s, film(person, spoken, rng))


def _robot_imitates(
    robot: Robot, token: Token, listener: Listener, rng: np.random.Generator
) -> tuple[Lesson | None, int]:
    """The rewarded lesson, if there is one, and the number of attempts."""
    heard = perception.estimate(robot, token.utterance, token.speaker)
    heard, _ = perception.understand(robot, heard, robot.vision_motor.estimate(token.lips))
    for attempt in range(_ATTEMPTS):
        said = imitation.imitate(robot, heard, rng, attempt)
        if _approves(robot, said, token.label, listener):
            return token.rewarding(said), attempt + 1
    return None, _ATTEMPTS


def _approves(robot: Robot, said: Trajectory, word: str, listener: Listener) -> bool:
    """The paper's experimenters looked at the tract. Our caregiver only listens."""
    if robot.preset == "paper":
        return "".join(seen_consonants(said)) == consonants_of(word)
    return listener.hear(np.pad(synthesize(said, robot.voice), 800)).passes_for(word)
