"""The parts that each preset builds. No other code asks which preset a robot has."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lallo.learning import attempts, fusion
from lallo.learning.classifier import Classifier, SoundClassifier
from lallo.learning.lexicon import Lexicon
from lallo.learning.paper import attempts as paper_attempts
from lallo.learning.paper.classifier import NearestPosition
from lallo.learning.paper.sound_motor import PaperMap
from lallo.learning.settings import Preset
from lallo.learning.sound_motor import NetworkMap, SoundMotorMap
from lallo.learning.track import MotorTrack
from lallo.learning.vision_motor import OpeningMap, SeenLips, VisionMotorMap


@dataclass(frozen=True)
class Parts:
    sound_motor: Callable[[np.random.Generator], SoundMotorMap] = lambda _: NetworkMap()
    """Makes a newborn's map."""
    vision_motor: type[VisionMotorMap] = VisionMotorMap
    classifier: type[Classifier] = SoundClassifier
    fuse: Callable[[MotorTrack, SeenLips, float | None], MotorTrack] = fusion.by_reliability
    attempt: Callable[[Lexicon, MotorTrack, int, np.random.Generator], MotorTrack] = (
        attempts.attempt
    )
    """What the robot says for a heard track, after that many refusals."""


PARTS: dict[Preset, Parts] = {
    "default": Parts(),
    "paper": Parts(
        PaperMap.newborn, OpeningMap, NearestPosition, fusion.by_weight, paper_attempts.attempt
    ),
}
