"""Who comes to play: a voice, a behaviour and a face for each participant's id."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.files.manifest import read_manifest
from lallo.sim.acts import Habit
from lallo.sim.caregiver import Caregiver
from lallo.sim.face import Face
from lallo.sim.people import person
from lallo.sim.talkers import Corpus, SyntheticTalker

FREE_PLAYER = "man1"
"""Who is there when no participant is named."""


@dataclass(frozen=True)
class Visit:
    participant: str
    caregiver: Caregiver
    face: Face

    def image(self, time_s: float) -> Array:
        """Their face as the eye sees it. Nobody holds quite still."""
        sway = (0.04 * math.sin(0.7 * time_s), 0.02 * math.sin(1.1 * time_s))
        opening, width = self.caregiver.lips_at(time_s)
        return self.face.draw(opening, width, offset=sway, away=self.caregiver.away_at(time_s))


class Visitors:
    def __init__(
        self,
        seed: int,
        awkward: float,
        habits: Sequence[Habit],
        manifests: Sequence[Path],
        labels: Sequence[str],
        image_size: tuple[int, int],
    ) -> None:
        self._seed = seed
        self._awkward = awkward
        self._habits = habits
        self._corpus = Corpus(read_manifest(manifests, labels=labels)) if manifests else None
        self._image_size = image_size
        self._visits = 0

    def visit(self, participant: str) -> Visit:
        who = person(participant or FREE_PLAYER, self._seed)
        talker = self._corpus.talker(who.name) if self._corpus else SyntheticTalker(who)
        self._visits += 1  # someone who comes back does not repeat themselves
        rng = np.random.default_rng([who.seed, self._visits])
        caregiver = Caregiver(talker, rng, self._awkward, self._habits)
        return Visit(participant, caregiver, Face(who.seed, self._image_size))
