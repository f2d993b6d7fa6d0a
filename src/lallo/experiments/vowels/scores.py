"""How well taught robots hear and imitate speakers who never taught them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.vowels.corpus import Corpus, Trial, heard_in
from lallo.files.manifest import Recording
from lallo.learning.babbling import prompt
from lallo.learning.frame_listener import label_frames
from lallo.learning.imitation import imitate
from lallo.learning.perception import estimate, recognise
from lallo.learning.robot import Robot
from lallo.learning.training import learn
from lallo.sim.stand_in import formants_hz
from lallo.voice.synthesizer import synthesize

Recorded = Sequence[tuple[Recording, Array]]


@dataclass(frozen=True)
class Pupil:
    robot: Robot
    caregivers: Sequence[str]


@dataclass(frozen=True)
class Score:
    value: float
    low: float = np.nan
    """With `high`, the 95% interval from resampling the test speakers."""
    high: float = np.nan


@dataclass(frozen=True)
class Answer:
    speaker: str
    right: bool
    confidence: float


def answers(pupils: Sequence[Pupil], trials: Sequence[Trial]) -> list[Answer]:
    """A file in which no vowel was found counts as wrong."""
    return [
        _answer(pupil.robot, trial)
        for trial in trials
        for pupil in pupils
        if trial.speaker not in pupil.caregivers
    ]


def frame_answers(pupils: Sequence[Pupil], recorded: Recorded) -> Iterator[Answer]:
    """Every frame whose centre lies in the published nucleus."""
    for recording, audio in recorded:
        for pupil in (pupil for pupil in pupils if recording.speaker not in pupil.caregivers):
            for heard in label_frames(pupil.robot, [audio]):
                inside = (heard.time_s >= recording.start_s) & (heard.time_s <= recording.end_s)
                for row in np.flatnonzero(inside).tolist():
                    right = heard.labels[row] == recording.label
                    yield Answer(recording.speaker, right, heard.confidence[row])


def percent_right(given: Iterable[Answer]) -> Score:
    tallies: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for answer in given:
        tallies[answer.speaker][0] += 100 * answer.right
        tallies[answer.speaker][1] += 1
    return _ratio(np.array(list(tallies.values())))


def calibration_error(given: Sequence[Answer]) -> Score:
    """The mean gap in points between confidence and accuracy, over ten bins of confidence."""
    confidence, right = np.array([(answer.confidence, answer.right) for answer in given]).T
    gaps = np.bincount(np.minimum(10 * confidence, 9).astype(int), right - confidence)
    return Score(100 * float(np.abs(gaps).sum()) / len(given))


def percent_silent(noise: Array) -> Score:
    """How many of the seconds of a noise, each a file of its own, are taken for no speech."""
    seconds = noise[: len(noise) // RATE_HZ * RATE_HZ].reshape(-1, RATE_HZ)
    return Score(100 * float(np.mean([heard_in(second) is None for second in seconds])))


def imitation_correlations(pupils: Sequence[Pupil], recorded: Recorded) -> tuple[Score, Score]:
    """Praat's F1 and F2 of the imitation against the published ones, standardised by speaker."""
    strangers = _strangers(pupils, recorded)
    sums = np.zeros((2, len(strangers), 2))
    for index, (speaker, robot) in enumerate(strangers):
        pairs = np.array(
            [_formant_pair(robot, *one) for one in recorded if one[0].speaker == speaker]
        )
        for formant in range(2):
            both = pairs[~np.isnan(pairs[:, :, formant]).any(axis=1), :, formant]
            sums[formant, index] = np.corrcoef(both.T)[0, 1] * len(both), len(both)
    return _ratio(sums[0]), _ratio(sums[1])


def adapted_answers(
    pupils: Sequence[Pupil], corpus: Corpus, seed: int
) -> tuple[list[Answer], list[Answer]]:
    """Each speaker imitates a robot on six vowels, and is tested on the other three.

    Returns the answers when the robot is not told who is speaking, and when it is.
    """
    rng = np.random.default_rng(seed)
    unnamed, named = [], []
    for speaker, robot in _strangers(pupils, corpus.nine):
        tokens = corpus.tokens([speaker])
        taught = [tokens[index] for index in rng.permutation(len(tokens))[:6]]
        known = {phoneme.name for phoneme in robot.phonemes}
        lessons = [t.imitating(prompt(robot, rng, t.label)) for t in taught if t.label in known]
        adapted = learn(robot, lessons)
        for trial in chain(corpus.quiet, corpus.room, *corpus.noisy.values()):
            if trial.speaker == speaker and all(trial.label != one.label for one in taught):
                unnamed.append(_answer(adapted, trial))
                named.append(_answer(adapted, trial, speaker))
    return unnamed, named


def _strangers(pupils: Sequence[Pupil], recorded: Recorded) -> list[tuple[str, Robot]]:
    """For each speaker, one robot that they did not teach."""
    pairs = []
    for index, speaker in enumerate(sorted({recording.speaker for recording, _ in recorded})):
        if robots := [pupil.robot for pupil in pupils if speaker not in pupil.caregivers]:
            pairs.append((speaker, robots[index % len(robots)]))
    return pairs


def _answer(robot: Robot, trial: Trial, speaker: str = "") -> Answer:
    if trial.utterance is None:
        return Answer(trial.speaker, False, 0.0)
    percept = recognise(robot, estimate(robot, trial.utterance, speaker))
    return Answer(trial.speaker, percept.label == trial.label, percept.confidence)


def _formant_pair(robot: Robot, recording: Recording, audio: Array) -> Array:
    """The speaker's F1 and F2 at the middle of the vowel, and the robot's."""
    published = [float(recording.extra[column] or np.nan) for column in ("f1_50", "f2_50")]
    utterance = heard_in(audio)
    if utterance is None:
        return np.array([published, [np.nan, np.nan]])
    said = synthesize(imitate(robot, estimate(robot, utterance)), robot.voice)
    return np.array([published, formants_hz(said)[:2]])


def _ratio(sums: Array) -> Score:
    """From a numerator and a denominator for each speaker. A few speakers give no interval."""
    value = float(sums[:, 0].sum() / sums[:, 1].sum())
    if len(sums) < 5:
        return Score(value)
    totals = np.random.default_rng(0).choice(sums, (2000, len(sums))).sum(axis=1)
    low, high = np.percentile(totals[:, 0] / totals[:, 1], [2.5, 97.5])
    return Score(value, float(low), float(high))
