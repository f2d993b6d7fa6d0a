"""How well taught robots hear and imitate speakers who never taught them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.vowels.corpus import Stimulus, heard_in
from lallo.files.manifest import Recording
from lallo.learning.frame_labels import label_frames
from lallo.learning.robot import Robot
from lallo.learning.saying_back import imitate, strongest_track
from lallo.learning.sound_motor import SoundMotorMap
from lallo.learning.syllables import ONSET, strength, syllables
from lallo.learning.track import MotorTrack
from lallo.learning.training import newborn
from lallo.teaching.scores import Answer, Score, percent_right, ratio
from lallo.teaching.stand_in import formants_hz
from lallo.voice.synthesizer import synthesize

Recorded = Sequence[tuple[Recording, Array]]


@dataclass(frozen=True)
class TaughtRobot:
    robot: Robot
    caregivers: Sequence[str]


def answers(taught_robots: Sequence[TaughtRobot], trials: Sequence[Stimulus]) -> list[Answer]:
    """A file in which no vowel was found counts as wrong."""
    return [
        _answer(taught.robot, trial)
        for trial in trials
        for taught in taught_robots
        if trial.speaker not in taught.caregivers
    ]


def frame_answers(taught_robots: Sequence[TaughtRobot], recorded: Recorded) -> Iterator[Answer]:
    """Every frame whose centre lies in the published nucleus. The robots take the files in turn."""
    for count, (recording, audio) in enumerate(recorded):
        if robots := [
            one.robot for one in taught_robots if recording.speaker not in one.caregivers
        ]:
            for heard in label_frames(robots[count % len(robots)], [audio]):
                inside = (heard.time_s >= recording.start_s) & (heard.time_s <= recording.end_s)
                for row in np.flatnonzero(inside).tolist():
                    right = heard.labels[row] == recording.label
                    yield Answer(recording.speaker, right, heard.confidence[row])


def percent_confidently_wrong(given: Sequence[Answer]) -> Score:
    return percent_right(replace(a, right=not a.right and a.confidence > 0.9) for a in given)


def calibration_error(given: Sequence[Answer]) -> Score:
    """Expected calibration error in percentage points, over ten bins of confidence."""
    confidence, right = np.array([(answer.confidence, answer.right) for answer in given]).T
    gaps = np.bincount(np.minimum(10 * confidence, 9).astype(int), right - confidence)
    return Score(100 * float(np.abs(gaps).sum()) / len(given))


def percent_silent(robot: Robot, noise: Array) -> Score:
    """How many of the seconds of a noise, each a file of its own, are taken for no speech."""
    seconds = noise[: len(noise) // RATE_HZ * RATE_HZ].reshape(-1, RATE_HZ)
    return Score(
        100 * float(np.mean([not len(strongest_track(robot, heard_in(s))) for s in seconds]))
    )


def imitation_correlations(
    taught_robots: Sequence[TaughtRobot], recorded: Recorded
) -> tuple[Score, Score]:
    """Praat's F1 and F2 of the imitation against the published ones, standardised by speaker."""
    strangers = _strangers(taught_robots, recorded)
    sums = np.zeros((2, len(strangers), 2))
    for index, (speaker, robot) in enumerate(strangers):
        pairs = np.array(
            [_formant_pair(robot, *one) for one in recorded if one[0].speaker == speaker]
        )
        for formant in range(2):
            both = pairs[~np.isnan(pairs[:, :, formant]).any(axis=1), :, formant]
            sums[formant, index] = np.corrcoef(both.T)[0, 1] * len(both), len(both)
    return ratio(sums[0]), ratio(sums[1])


def _strangers(taught_robots: Sequence[TaughtRobot], recorded: Recorded) -> list[tuple[str, Robot]]:
    """For each speaker, one robot that they did not teach."""
    pairs = []
    for index, speaker in enumerate(sorted({recording.speaker for recording, _ in recorded})):
        if robots := [taught.robot for taught in taught_robots if speaker not in taught.caregivers]:
            pairs.append((speaker, robots[index % len(robots)]))
    return pairs


def _answer(robot: Robot, trial: Stimulus) -> Answer:
    percept = robot.recogniser.recognise(_track(cast(Hashable, robot.sound_motor), trial))
    return Answer(trial.speaker, percept.label in trial.label.split("|"), percept.confidence)


@lru_cache(maxsize=1)
def _track(sound_motor: SoundMotorMap, trial: Stimulus) -> MotorTrack:
    """Robots that differ only in their lexicons hear the same track."""
    return strongest_track(replace(newborn(), sound_motor=sound_motor), trial.phrases)


def _formant_pair(robot: Robot, recording: Recording, audio: Array) -> Array:
    """The speaker's F1 and F2 at the middle of the vowel, and the robot's."""
    published = [float(recording.extra[column] or np.nan) for column in ("f1_50", "f2_50")]
    if not len(track := strongest_track(robot, heard_in(audio))):
        return np.array([published, [np.nan, np.nan]])
    vowel = max(syllables(track), key=strength)[ONSET:]
    return np.array([published, formants_hz(synthesize(imitate(robot, vowel), robot.voice))[:2]])
