"""What seeing the lips adds to vowel recognition, with simulated caregivers.

The robot gets only their sound and the pixels of their faces, which go through the lip tracker.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.endpoints import Utterance, utterances
from lallo.learning import babbling, fusion, imitation, perception, training
from lallo.learning.estimates import MotorEstimate
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.sim.face import Face
from lallo.sim.listener import Listener
from lallo.sim.people import VOWELS, Person, people
from lallo.sim.speech import Spoken, speak
from lallo.vision.lips import LipTrack
from lallo.vision.tracker import LipTracker
from lallo.voice.synthesizer import synthesize

QUIET_DB = 40.0
SNRS_DB = (QUIET_DB, 20.0, 10.0, 5.0, 0.0, -5.0)
MARGIN_S = 0.4
FRAME_S = 1 / 25
ATTEMPTS = 5


@dataclass(frozen=True)
class Gain:
    snr_db: float
    vowels: int
    heard: float
    """The share of vowels named correctly by ear. One that was not noticed counts as wrong."""
    heard_and_seen: float
    """Where no vowel was noticed by ear, the lips answer alone."""


def film(person: Person, spoken: Spoken, rng: np.random.Generator) -> LipTrack:
    """What the tracker makes of a person saying this, on the clock of `in_noise`.

    Always the default tracker: the paper's threshold finds no lips on these faces either.
    """
    face = Face(person.seed)
    place, drift = rng.normal(0, 0.15, (2, 2))
    times_s = np.arange(-MARGIN_S + rng.uniform(0, FRAME_S), spoken.duration_s + 0.1, FRAME_S)
    images = (face.draw(*spoken.lips_at(t), tuple(place + drift * t)) for t in times_s)
    return LipTracker().track(zip(times_s + MARGIN_S, images, strict=True))


def in_noise(spoken: Spoken, snr_db: float, rng: np.random.Generator) -> Array:
    """With a margin on each side, in pink noise above 100 Hz."""
    audio = np.pad(spoken.audio, round(MARGIN_S * RATE_HZ))
    hz = np.fft.rfftfreq(len(audio), 1 / RATE_HZ)
    spectrum = np.fft.rfft(rng.standard_normal(len(audio))) * (hz > 100) / np.sqrt(hz + 1)
    noise = np.fft.irfft(spectrum, len(audio))
    noise *= spoken.audio.std() / noise.std() * 10 ** (-snr_db / 20)
    return np.asarray(audio + noise, np.float32)


def longest_sound(audio: Array) -> Utterance | None:
    return max(utterances([audio]), key=lambda sound: sound.duration_s, default=None)


def taught_face_to_face(robot: Robot, seed: int, caregivers: int = 7) -> Robot:
    """A babbled robot after both imitation games with each caregiver, on each vowel."""
    rng, listener = np.random.default_rng(seed), Listener()
    for person in tqdm(people(caregivers, seed), "caregivers", leave=False, disable=None):
        for vowel in VOWELS:
            spoken = speak(person, vowel, rng)
            audio, lips = in_noise(spoken, QUIET_DB, rng), film(person, spoken, rng)
            if (sound := longest_sound(audio)) is None:
                continue
            token = Token(person.name, vowel, audio, sound.start_s, sound.end_s, lips)
            estimate = perception.estimate(robot, sound)
            for attempt in range(ATTEMPTS):
                said = imitation.imitate(robot, estimate, rng, attempt)
                if listener.hear(synthesize(said, robot.voice)).passes_for([vowel]):
                    robot = training.learn(robot, [token.rewarding(said)])
                    break
            if any(phoneme.label == vowel for phoneme in robot.phonemes):
                said = babbling.prompt(robot, rng, vowel)
                robot = training.learn(robot, [token.imitating(said)])
    return robot


def vision_gain(
    robot: Robot, seed: int, speakers: int = 21, snrs_db: Sequence[float] = SNRS_DB
) -> list[Gain]:
    """Accuracy on the nine vowels of people who did not teach the robot."""
    rng = np.random.default_rng(seed)
    known = np.array([phoneme.position for phoneme in robot.phonemes])
    correct = np.zeros((len(snrs_db), 2))
    for person in tqdm(people(speakers, seed + 2**32), "test speakers", leave=False, disable=None):
        for vowel in VOWELS:
            spoken = speak(person, vowel, rng)
            seen = robot.vision_motor.estimate(film(person, spoken, rng))
            only_seen = fusion.unheard(seen, known, robot.voice.f0_hz)
            for row, snr_db in enumerate(snrs_db):
                sound = longest_sound(in_noise(spoken, snr_db, rng))
                heard = perception.estimate(robot, sound) if sound else MotorEstimate.no_speech()
                by_ear = perception.recognise(robot, heard)
                by_both = perception.recognise(robot, heard if heard.is_speech else only_seen, seen)
                correct[row] += by_ear.label == vowel, by_both.label == vowel
    count = speakers * len(VOWELS)
    shares = (correct / count).tolist()
    return [Gain(snr_db, count, *pair) for snr_db, pair in zip(snrs_db, shares, strict=True)]
