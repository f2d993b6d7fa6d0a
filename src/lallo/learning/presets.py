"""The parts that each preset builds. No other code asks which preset a robot has."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from lallo.errors import LalloError
from lallo.learning import attempts, fusion
from lallo.learning.babbling import glide
from lallo.learning.classifier import Classifier, SoundClassifier
from lallo.learning.lexicon import Lexicon
from lallo.learning.paper import attempts as paper_attempts
from lallo.learning.paper.classifier import NearestPosition
from lallo.learning.paper.sound_motor import PaperMap
from lallo.learning.settings import Preset, Rule
from lallo.learning.sound_motor import NetworkMap, SoundMotorMap
from lallo.learning.track import MotorTrack
from lallo.learning.vision_motor import OpeningMap, VisionMotorMap
from lallo.msgs.lips import SeenLips
from lallo.plugins import offered
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice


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
    babble: Callable[[Lexicon, Voice, np.random.Generator], Trajectory] = glide
    """The next thing that it says by itself."""
    clustering_rule: Rule = "highest"
    lip_tracker: Preset = "default"
    says_anything_back: bool = True
    """Otherwise it has to search for each reward, and learns no words."""


_BUILT_IN = {
    "default": Parts(),
    "paper": Parts(
        sound_motor=PaperMap.newborn,
        vision_motor=OpeningMap,
        classifier=NearestPosition,
        fuse=fusion.by_weight,
        attempt=paper_attempts.attempt,
        clustering_rule="first_maximum",
        lip_tracker="paper",
        says_anything_back=False,
    ),
}


@cache
def parts_of(preset: str) -> Parts:
    """A built-in preset, or one that an installed package offers."""
    if preset in _BUILT_IN:
        return _BUILT_IN[preset]
    if preset not in (others := offered("lallo.presets")):
        raise LalloError(
            f"there is no preset {preset!r}. Install the package that offers it, or choose from: "
            f"{', '.join([*_BUILT_IN, *others])}."
        )
    if not isinstance(parts := pkgutil.resolve_name(others[preset]), Parts):
        raise LalloError(f"the preset {preset} is {others[preset]}, which must be an api.Parts.")
    return parts
