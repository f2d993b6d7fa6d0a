"""lallo for programs: teach, hear, say, imitate and score. docs/api.md has examples.

A sound is the path of an audio or video file, or an array of samples with its `rate_hz`.
Bad input raises `LalloError`. numba, SciPy, OpenCV and PyTorch are imported only when needed.
"""

from lallo.api.hearing import (
    Heard,
    features,
    hear,
    hear_each,
    hear_frames,
    motor_tracks,
    probabilities,
)
from lallo.api.lips import track_lips
from lallo.api.robots import babble, load_robot, save_robot, score, teach, teach_sound
from lallo.api.speaking import Speech, Tract, imitate, imitate_each, say, say_track, tract
from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import Frames
from lallo.learning.classifier import Classifier
from lallo.learning.frame_labels import FrameLabels
from lallo.learning.lesson import Pairing
from lallo.learning.lexicon import Entry, Lexicon
from lallo.learning.percept import Percept
from lallo.learning.presets import Parts
from lallo.learning.recogniser import Probabilities
from lallo.learning.robot import Robot
from lallo.learning.sound_motor import SoundMotorMap
from lallo.learning.track import CONTROLS, MotorTrack
from lallo.teaching.scores import Score
from lallo.vision.lips import LipTrack
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice, VoiceName

__all__ = [
    "CONTROLS",
    "RATE_HZ",
    "Classifier",
    "Entry",
    "FrameLabels",
    "Frames",
    "Heard",
    "LalloError",
    "Lexicon",
    "LipTrack",
    "MotorTrack",
    "Pairing",
    "Parts",
    "Percept",
    "Probabilities",
    "Robot",
    "Score",
    "SoundMotorMap",
    "Speech",
    "Tract",
    "Trajectory",
    "Utterance",
    "Voice",
    "VoiceName",
    "babble",
    "features",
    "hear",
    "hear_each",
    "hear_frames",
    "imitate",
    "imitate_each",
    "load_robot",
    "motor_tracks",
    "probabilities",
    "save_robot",
    "say",
    "say_track",
    "score",
    "teach",
    "teach_sound",
    "track_lips",
    "tract",
]
