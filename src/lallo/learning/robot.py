"""Everything that a robot has learned."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lallo.arrays import Array
from lallo.learning.consonants.memory import Consonants
from lallo.learning.lexicon import Lexicon
from lallo.learning.mixture_map import MixtureMap
from lallo.learning.motor_cluster import CORNERS, MotorCluster, Phoneme
from lallo.learning.paper_map import PaperMap
from lallo.learning.settings import Preset, Settings
from lallo.learning.track_maps import TrackMaps, starting_maps
from lallo.learning.vision_motor import VisionMotorMap
from lallo.learning.word_recogniser import WordRecogniser
from lallo.voice.syllables import Gesture
from lallo.voice.voices import Voice


@dataclass(frozen=True, eq=False)
class Robot:
    """Immutable. Each part is a dataclass of arrays and plain values, and is saved as such."""

    settings: Settings
    voice: Voice
    sound_motor: MixtureMap | PaperMap
    vision_motor: VisionMotorMap
    cluster: MotorCluster
    consonants: Consonants = field(default_factory=Consonants)
    lexicon: Lexicon = field(default_factory=Lexicon)
    own_maps: TrackMaps = field(default_factory=TrackMaps)
    """From `lallo babble`. Any other robot has none, and uses the starting maps."""
    version: int = 0
    """Goes up with each bout of babbling, lesson and renaming."""
    babbles: int = 0
    """How many it has had in bulk."""
    lessons: int = 0

    @property
    def preset(self) -> Preset:
        return self.settings.preset

    @property
    def track_maps(self) -> TrackMaps:
        return self.own_maps if self.own_maps.sound_motor.network.weights else starting_maps()

    @cached_property
    def word_recogniser(self) -> WordRecogniser:
        return WordRecogniser(self.lexicon, self.track_maps.forward)

    @property
    def phonemes(self) -> tuple[Phoneme, ...]:
        return self.cluster.phonemes

    @property
    def gestures(self) -> dict[str, Gesture]:
        """How it says each vowel and consonant, by label."""
        vowels = {phoneme.label: Gesture(phoneme.position) for phoneme in self.phonemes}
        return vowels | {one.label: one.gesture for one in self.consonants.phonemes}

    @property
    def stored_positions(self) -> Array:
        """The three corners, then every rewarded position."""
        return np.vstack([CORNERS, self.cluster.positions])
