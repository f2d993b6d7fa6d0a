"""What seeing the lips adds to vowel recognition, with simulated caregivers.

The robot gets only their sound and the pixels of their faces, which go through the lip tracker.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.endpoints import Utterance, utterances
from lallo.learning import fusion
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track, with_lips
from lallo.learning.token import Token
from lallo.learning.track import MotorTrack
from lallo.sim.face import Face
from lallo.sim.listener import Listener
from lallo.sim.people import VOWELS, Person, people
from lallo.sim.speech import Spoken, speak
from lallo.teaching.games import Caregiver, play, robot_imitates
from lallo.vision.lips import LipTrack
from lallo.vision.tracker import LipTracker
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import Trajectory

QUIET_DB = 40.0
SNRS_DB = (QUIET_DB, 20.0, 10.0, 5.0, 0.0, -5.0)
MARGIN_S = 0.4
FRAME_S = 1 / 25
ATTEMPTS = 3
"""As many as a live session allows by default."""


@dataclass(frozen=True)
class Gain:
    snr_db: float
    vowels: int
    heard: float
    """The share of vowels named correctly by ear. One that was not noticed counts as wrong."""
    heard_and_seen: float
    """As live, where nothing is answered that was not heard."""
    seen_if_unheard: float
    """As `recognise` does for a video: where no vowel is noticed by ear, the lips answer."""


def film(person: Person, spoken: Spoken, rng: np.random.Generator) -> LipTrack:
    """The default lip tracker's track of a drawn face saying this, on the clock of `in_noise`."""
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


def heard_track(robot: Robot, audio: Array) -> MotorTrack:
    sound = longest_sound(audio)
    return hear_track(robot, sound) if sound else MotorTrack()


def filmed_token(person: Person, label: str, rng: np.random.Generator) -> Token:
    spoken = speak(person, label, rng)
    audio = in_noise(spoken, QUIET_DB, rng)
    span_s = MARGIN_S, MARGIN_S + spoken.duration_s
    return Token(person.name, label, audio, *span_s, film(person, spoken, rng))


def listening_caregiver(robot: Robot) -> Caregiver:
    listener = Listener()

    def approves(said: Trajectory, label: str, refusals: int) -> bool:
        return listener.hear(np.pad(synthesize(said, robot.voice), 800)).passes_for(label)

    return Caregiver(approves, ATTEMPTS, ATTEMPTS, imitates=True)


def taught_face_to_face(robot: Robot, seed: int, caregivers: int = 7) -> Robot:
    """A babbled robot after both imitation games with each caregiver, on each vowel."""
    rng = np.random.default_rng(seed)
    each = tqdm(people(caregivers, seed), "caregivers", leave=False, disable=None)
    tokens = [filmed_token(person, vowel, rng) for person in each for vowel in VOWELS]
    return play(robot, tokens, listening_caregiver(robot), rng)[0]


def acceptance_by_attempt(robot: Robot, seed: int, speakers: int = 28) -> dict[str, float]:
    """The share of strangers' vowels whose imitation has been accepted, by each attempt."""
    rng, caregiver, needed = np.random.default_rng(seed), listening_caregiver(robot), []
    for person in people(speakers, seed + 2**32):
        for vowel in VOWELS:
            spoken = speak(person, vowel, rng)
            audio = in_noise(spoken, QUIET_DB, rng)
            token = Token(person.name, vowel, audio, MARGIN_S, MARGIN_S + spoken.duration_s)
            lesson, attempts = robot_imitates(robot, token, caregiver, rng)
            needed.append(attempts if lesson else np.inf)
    within = range(1, ATTEMPTS + 1)
    return {f"accepted by attempt {n}": float(np.mean(np.less_equal(needed, n))) for n in within}


def vision_gain(
    robot: Robot, seed: int, speakers: int = 21, snrs_db: Sequence[float] = SNRS_DB
) -> list[Gain]:
    """Accuracy on the nine vowels of people who did not teach the robot."""
    rng = np.random.default_rng(seed)
    correct = np.zeros((len(snrs_db), 3))
    for person in tqdm(people(speakers, seed + 2**32), "test speakers", leave=False, disable=None):
        for vowel in VOWELS:
            spoken = speak(person, vowel, rng)
            seen = robot.vision_motor.estimate(film(person, spoken, rng))
            by_eye = fusion.seen_alone(seen, robot.phonemes)
            for row, snr_db in enumerate(snrs_db):
                track = heard_track(robot, in_noise(spoken, snr_db, rng))
                by_ear = robot.recogniser.recognise(track)
                by_both = robot.recogniser.recognise(with_lips(robot, track, seen))
                answers = by_ear, by_both, by_both if len(track) else by_eye
                correct[row] += [answer.label == vowel for answer in answers]
    count = speakers * len(VOWELS)
    shares = (correct / count).tolist()
    return [Gain(snr_db, count, *row) for snr_db, row in zip(snrs_db, shares, strict=True)]
