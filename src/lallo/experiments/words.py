"""Words learned from one take by each caregiver, and named when strangers say them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.experiments.acoustic_route import shapes_of
from lallo.experiments.imitation.material import Split, recordings, speakers_in
from lallo.experiments.imitation.phonetics import Measure
from lallo.experiments.vowels.directions import live_from
from lallo.files.audio import read_audio
from lallo.hearing.endpoints import utterances
from lallo.hearing.frontend import frames_of
from lallo.learning.percept import LIKELY
from lallo.learning.robot import Robot
from lallo.learning.saying_back import PHRASE_PAUSE, hear_track, strongest_track
from lallo.learning.token import Token
from lallo.learning.track import MotorTrack
from lallo.learning.training import learn_word
from lallo.learning.warping import Templates
from lallo.teaching.games import Caregiver, play


@dataclass(frozen=True)
class SpokenWord:
    speaker: str
    label: str
    is_taught: bool
    track: MotorTrack
    shapes: Array
    """The sound's spectral shapes over the span of the track, less their mean, at unit length."""
    token: Token


def takes_of(
    robot: Robot, corpus: str, split: Split, every: int = 1, angle_deg: float | None = None
) -> list[SpokenWord]:
    """With an angle, two microphones hear each take from that direction."""
    listed, takes = recordings(corpus), []
    speakers = speakers_in(listed, split)[::every]
    for one in (one for one in listed if one.speaker in speakers):
        audio = read_audio(one.file)
        frames = frames_of(audio := audio if angle_deg is None else live_from(angle_deg, audio))
        track = strongest_track(robot, utterances([audio], PHRASE_PAUSE))
        rows = np.searchsorted(frames.time_s, track.time_s).clip(0, len(frames) - 1)
        shapes = shapes_of(frames, track.usual_f0_hz if len(track) else 170)
        shapes = shapes[rows] - shapes.mean(axis=0)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-9
        token = Token.whole(one.speaker, one.label, audio)
        takes.append(
            SpokenWord(
                one.speaker, one.label, one.extra.get("vocabulary") != "extra", track, shapes, token
            )
        )
    return takes


def scores(
    robot: Robot,
    takes: Sequence[SpokenWord],
    caregivers: int,
    draws: int,
    paper: Robot | None = None,
) -> Iterator[Measure]:
    """Caregivers are speakers who said every word. A take that the robot did not hear is wrong.

    The `paper` robot has babbled. It takes a word for its main vowel, and plays both games.
    """
    words = {one.label for one in takes if one.is_taught}
    first = {(t.speaker, t.label): t for t in reversed(takes) if t.is_taught and len(t.track)}
    able = sorted({s for s, _ in first if all((s, word) in first for word in words)})
    hits: dict[str, list[bool]] = {}
    for draw in range(draws):
        chosen = np.random.default_rng(draw).choice(able, caregivers, replace=False).tolist()
        lessons = [first[speaker, word] for speaker in chosen for word in sorted(words)]
        learner, by_sound = robot, Templates([lesson.shapes for lesson in lessons])
        for lesson in lessons:
            learner = learn_word(learner, lesson.label, lesson.track)
        tokens, rng = [lesson.token for lesson in lessons], np.random.default_rng(draw)
        by_paper = paper and play(paper, tokens, Caregiver(imitates=True), rng)[0]
        for take in (one for one in takes if one.speaker not in chosen):
            if by_paper and take.is_taught:
                heard = by_paper.recogniser.recognise(hear_track(by_paper, take.token.utterance))
                hits.setdefault("right by the paper's method, %", []).append(
                    heard.label == take.label
                )
            for name, hit in _outcomes(learner, lessons, by_sound, take).items():
                hits.setdefault(name, []).append(hit)
    for name, found in sorted(hits.items()):
        yield name, 100 * float(np.mean(found)), len(found)


def _outcomes(
    learner: Robot, lessons: Sequence[SpokenWord], by_sound: Templates, take: SpokenWord
) -> dict[str, bool]:
    label, confidence, nearest = "", 0.0, ""
    if len(take.track):
        percept = learner.recogniser.recognise(take.track)
        label, confidence = percept.label, percept.confidence
        nearest = lessons[int(by_sound.distances(take.shapes).argmin())].label
    if not take.is_taught:
        return {"untaught words taken for likely ones, %": confidence > LIKELY}
    return {
        "right by the motor track, %": label == take.label,
        "right and likely, %": label == take.label and confidence > LIKELY,
        "right by acoustic features, %": nearest == take.label,
    }
