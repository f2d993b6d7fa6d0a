"""Who comes to play: a voice, a behaviour and a face for each participant's id."""

import math
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.manifest import read_manifest
from lallo.sim.caregiver import SimulatedCaregiver
from lallo.sim.face import Face
from lallo.sim.people import person
from lallo.sim.settings import IcubSimSettings
from lallo.sim.talkers import RecordedVoices, SyntheticTalker
from lallo.sim.walk_in import WalkIn

FREE_PLAYER = "man1"
"""Who is there when no participant is named."""


@dataclass(frozen=True)
class Visit:
    participant: str
    caregiver: SimulatedCaregiver
    face: Face

    def image(self, time_s: float) -> Array:
        """Their face as the eye sees it. Nobody holds quite still."""
        sway = (0.04 * math.sin(0.7 * time_s), 0.02 * math.sin(1.1 * time_s))
        opening, width = self.caregiver.lips_at(time_s)
        return self.face.draw(opening, width, offset=sway, away=self.caregiver.away_at(time_s))


class Visitors:
    def __init__(self, settings: IcubSimSettings) -> None:
        self._settings, manifests = settings, settings.manifests
        self._corpus = (
            RecordedVoices(read_manifest(manifests, labels=settings.labels)) if manifests else None
        )
        self._visits = 0

    def visit(self, participant: str) -> Visit:
        settings = self._settings
        who = person(participant or FREE_PLAYER, settings.seed)
        talker = (
            self._corpus.talker(who.name)
            if self._corpus
            else SyntheticTalker(who, settings.language)
        )
        self._visits += 1  # someone who comes back does not repeat themselves
        rng = np.random.default_rng([who.seed, self._visits])
        if settings.words and not participant:
            if unsaid := [word for word in settings.words if not talker.can_say((word,))]:
                raise LalloError(f"the visitor cannot say {unsaid[0]!r}. Change icub_sim.words.")
            habits = settings.words, settings.teaching_s, settings.leaves
            caregiver: SimulatedCaregiver = WalkIn(talker, rng, *habits)
        else:
            caregiver = SimulatedCaregiver(talker, rng, settings.awkward, settings.habits)
        size = settings.image_width, settings.image_height
        return Visit(participant, caregiver, Face(who.seed, size))
