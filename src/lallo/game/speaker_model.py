"""A model of one person's formants, from their calibration and their later turns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.game.measures import ceiling_for
from lallo.game.turn import Measures, Turn

_MOST_EXEMPLARS = 120
# Standard deviations of log F1 and log F2: between a person's tokens of one vowel, between their
# vowels' offsets from the robot's, and between people's mean offsets.
_TOKEN_SD = np.array([0.085, 0.055])
_LOCAL_SD = np.array([0.10, 0.08])
_PERSON_SD = 0.10
_LENGTH_SCALE = 0.35
"""Of the Gaussian process's squared-exponential kernel, in log formants."""
_GLIDE = 0.2
"""A sound whose log F1 or log F2 spans this much is compared at three times, and not one."""
_AGREE_SD = 3.0
_FORMANTS_PER_PITCH = 0.25
"""The prior offset in log formants is this times the log of the two voices' pitch ratio."""


@dataclass(frozen=True)
class Exemplar:
    """One of the person's sounds, and the robot's if the two were agreed to be the same."""

    name: str
    robot: Measures
    person: Measures


@dataclass(frozen=True)
class SpeakerModel:
    exemplars: tuple[Exemplar, ...] = ()
    words: tuple[str, ...] = ()
    """The word cards that this person has taught. One taught more than once is listed twice."""

    @staticmethod
    def of(turns: Sequence[Turn]) -> "SpeakerModel":
        exemplars: list[Exemplar] = []
        for turn in reversed(turns):
            if len(exemplars) == _MOST_EXEMPLARS:
                break
            accepted, person = turn.verdict.outcome == "accepted", turn.reply.measures
            was_read = bool(turn.card) and turn.verdict.outcome in ("accepted", "unsure")
            is_pair = accepted if turn.rules.imitator == "caregiver" else turn.reward == "yes"
            if person.f1_hz and not turn.is_word and (is_pair or was_read):
                robot = turn.model if is_pair else Measures()
                exemplars.append(Exemplar(turn.card or turn.name, robot, person))
        return SpeakerModel(tuple(reversed(exemplars)), _taught_words(turns))

    @property
    def ceiling_hz(self) -> float:
        """The formant ceiling for this person, or 0 for a stranger."""
        pitches_hz = [exemplar.person.f0_hz for exemplar in self.exemplars]
        return ceiling_for(float(np.median(pitches_hz))) if pitches_hz else 0.0

    def distance_from_robot(self, reply: Measures, model: Measures) -> float:
        """How far a reply lies from this person's way of saying `model`, in standard deviations.

        The gap between the two voices' log formants is a Gaussian process over the robot's vowel
        space. So the test is lenient with a stranger, and tightens with each accepted turn.
        """
        said, heard = _track(model), _track(reply)
        if np.ptp(said, axis=0).max() < _GLIDE:
            said, heard = _steady(model)[None], _steady(reply)[None]
        known = [(_steady(e.robot), _steady(e.person)) for e in self.exemplars if e.robot.f1_hz]
        pairs: Array = np.array(known).reshape(-1, 2, 2)
        robot, person = pairs[:, 0], pairs[:, 1]
        pitch_hz = np.median([e.person.f0_hz for e in self.exemplars] or [reply.f0_hz])
        expected_gap = _FORMANTS_PER_PITCH * np.log(pitch_hz / model.f0_hz)
        points, count = np.vstack([robot, said]), len(robot)
        kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / (2 * _LENGTH_SCALE**2))
        squares = np.zeros(len(said))
        for formant in range(2):
            covariance = _PERSON_SD**2 + _LOCAL_SD[formant] ** 2 * kernel
            covariance += _TOKEN_SD[formant] ** 2 * np.eye(len(points))
            across = covariance[:count, count:]
            weights = np.linalg.solve(covariance[:count, :count], across)
            gap = expected_gap + ((person - robot)[:, formant] - expected_gap) @ weights
            variance = covariance.diagonal()[count:] - (across * weights).sum(axis=0)
            squares += ((heard - said)[:, formant] - gap) ** 2 / variance
        return float(np.sqrt(squares.mean()))

    def examples_of(self, name: str) -> list[Measures]:
        return [exemplar.person for exemplar in self.exemplars if exemplar.name == name]


def distance_from_examples(reply: Measures, examples: Sequence[Measures]) -> tuple[float, int]:
    """How far a reply lies from the person's usual reading, in standard deviations.

    Some readings may have been another vowel, so the usual one is the largest group that agrees.
    The size of that group comes second. Of equally large groups, the nearest counts.
    """
    readings = np.array([_steady(example) for example in examples])
    agree = np.linalg.norm((readings[:, None] - readings) / _TOKEN_SD, axis=2) < _AGREE_SD
    size = int(agree.sum(axis=1).max())
    usual = np.array([np.median(readings[group], axis=0) for group in agree if group.sum() == size])
    spread = _TOKEN_SD * np.sqrt(1 + 1 / size)
    return float(np.linalg.norm((_steady(reply) - usual) / spread, axis=1).min()), size


def _taught_words(turns: Sequence[Turn]) -> tuple[str, ...]:
    """Only those that the robot still calls by their card."""
    renamed = {turn.card for turn in turns if turn.renamed}
    taught = Counter(
        turn.card
        for turn in turns
        if turn.is_word and turn.name == turn.card and turn.card not in renamed
        if turn.verdict.outcome == "accepted" and not turn.practice
    )
    return tuple(card for card, count in taught.items() for _ in range(min(count, 2)))


def _track(measures: Measures) -> Array:
    track: Array = np.log([measures.f1_hz, measures.f2_hz]).T
    return track


def _steady(measures: Measures) -> Array:
    middle: Array = np.log(measures.steady_hz)
    return middle
