"""Everything that a robot has learned."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lallo.learning.forward_map import ForwardMap
from lallo.learning.lexicon import Entry, Lexicon
from lallo.learning.presets import Parts, parts_of
from lallo.learning.recogniser import Recogniser
from lallo.learning.settings import RobotSettings
from lallo.learning.sound_motor import SoundMotorMap
from lallo.learning.track import MotorTrack
from lallo.learning.vision_motor import VisionMotorMap
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice


@dataclass(frozen=True)
class Consonants:
    phonemes: tuple[Entry, ...]


@dataclass(frozen=True, eq=False)
class Robot:
    """Immutable. Each part is a dataclass of arrays and plain values, and is saved as such."""

    settings: RobotSettings
    voice: Voice
    sound_motor: SoundMotorMap
    vision_motor: VisionMotorMap
    forward: ForwardMap = field(default_factory=ForwardMap)
    lexicon: Lexicon = field(default_factory=Lexicon)
    version: int = 0
    """Goes up with each bout of babbling, lesson and renaming."""
    babbles: int = 0
    """How many babbles its map was trained on before its first lesson."""
    lessons: int = 0

    @property
    def preset(self) -> str:
        return self.settings.preset

    @property
    def parts(self) -> Parts:
        return parts_of(self.preset)

    @cached_property
    def recogniser(self) -> Recogniser:
        classifier = self.parts.classifier(self.lexicon, self.forward, self.settings)
        return Recogniser(self.lexicon, self.forward, classifier)

    def babble(self, rng: np.random.Generator) -> Trajectory:
        return self.parts.babble(self.lexicon, self.voice, rng)

    def likely_word(self, track: MotorTrack) -> str:
        """Empty if the track is not confidently one of its words."""
        percept = self.recogniser.recognise(track)
        return self.lexicon.likely_word(percept.label, percept.confidence)

    @property
    def phonemes(self) -> tuple[Entry, ...]:
        """Its vowels."""
        return self.lexicon.vowels

    @property
    def consonants(self) -> Consonants:
        return Consonants(self.lexicon.of_kind("consonant"))
