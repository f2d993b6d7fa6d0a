"""Robots of formats 1 to 3, which kept positions and acoustic measures in place of motor tracks.

Such a robot has no audio to relearn from. Its stored sounds are synthesized, and the present
sound-motor map turns those into tracks.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S
from lallo.ipa import normalise
from lallo.learning.classifier import ONSET_FRAMES
from lallo.learning.lexicon import CORNERS, MOST_TAKES, Lexicon, Source, StoredTrack
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track
from lallo.learning.syllables import steady, strength, syllables
from lallo.learning.track import MotorTrack
from lallo.voice import maeda
from lallo.voice.syllables import Gesture, Kind, plan
from lallo.voice.trajectory import Trajectory, through
from lallo.voice.voices import MAN, VOICES, Voice

Stored = Mapping[str, Any]

_MANNERS: tuple[tuple[Kind, bool], ...] = (
    ("stop", True),
    ("nasal", True),
    ("stop", False),
    ("fricative", False),
)
"""A stored consonant's `cell`, modulo four."""
_FIRST_CONSONANT_ID = 1000
_GESTURES_HEARD = 3
_MOMENTS = 19 * np.array([[1], [0], [2]]) + np.arange(3)
"""The columns of a remembered vowel's log F1 to F3, at 13, 50 and 87% of its length."""
_LOG_FRAMES = -2
_SAME_POSITION = 0.5
_TOLERANCES = np.array([0.02, 0.02, 0.06])
"""For log F1 to F3: the error that costs as much as moving one parameter by one SD."""
_OPEN_CM2 = 0.2


def renamed_fields(stored: Stored) -> dict[str, Any]:
    """The parts that still exist, under their present keys. The lexicon is left empty."""
    fields = {f"robot.lexicon.{name}": value for name, value in vars(Lexicon()).items()}
    for key, value in stored.items():
        for old, new in (
            ("sound_motor.network", "sound_motor.own"),
            ("forward.network", "forward.own"),
        ):
            key = key.replace(f"own_maps.{old}", new)
        if not key.startswith("robot.lexicon."):
            fields[key] = value
    return fields


def with_lexicon(robot: Robot, stored: Stored) -> Robot:
    """Names are spelled as they are now, and two spellings of one name become one entry."""
    names = stored["robot.cluster.names"]
    takes = [*_vowels(robot, stored), *_consonants(robot, stored)]
    next_id = max([len(names), *(take.id + 1 for take in takes)])
    takes += _words(stored, next_id)
    first_ids = {take.name: take.id for take in reversed(takes) if take.name}
    merged = {take.id: first_ids[take.name] for take in takes if take.name}
    takes = [replace(take, id=merged.get(take.id, take.id)) for take in takes]
    lexicon = Lexicon(next_id=next_id, corner_names=tuple(map(normalise, names[: len(CORNERS)])))
    return replace(robot, lexicon=lexicon.with_takes(takes))


def _vowels(robot: Robot, stored: Stored) -> Iterator[StoredTrack]:
    positions, ids, named = (
        stored[f"robot.cluster.{key}"] for key in ("positions", "ids", "named")
    )
    names = [normalise(name) for name in stored["robot.cluster.names"]]
    for position, key, is_named in zip(positions, ids.tolist(), named, strict=True):
        yield StoredTrack(key, names[key] if is_named else "", "vowel", "said", steady(position))
    at = stored.get("robot.sound_motor.vowels.positions", np.zeros((0, 6)))
    if not (len(at) and len(positions)):
        return
    from scipy.spatial import KDTree

    distances, nearest = KDTree(positions).query(at)
    for key in dict.fromkeys(ids.tolist()):
        rows = np.flatnonzero((ids[nearest] == key) & (distances < _SAME_POSITION))
        rows = rows[-MOST_TAKES["vowel"] :]
        for cues, start in zip(
            stored["robot.sound_motor.vowels.cues"][rows], at[rows], strict=True
        ):
            path = _resonating(_corrected(cues[_MOMENTS], stored), start)
            times_s = np.exp(cues[_LOG_FRAMES]) * HOP_S * np.array([0, 0.13, 0.5, 0.87, 1])
            said = through(path[[0, 0, 1, 2, 2]], times_s, MAN.f0_hz)
            for heard in (*syllables(MotorTrack.of(said))[:1], *_listened(robot, said, MAN)):
                yield StoredTrack(key, names[key], "vowel", "heard", heard)


def _consonants(robot: Robot, stored: Stored) -> Iterator[StoredTrack]:
    """One with no name went by the commonest name of its cell, or else was grouped by that cell."""
    cluster = "robot.consonants.cluster"
    rows = list(zip(stored[f"{cluster}.cells"].tolist(), stored[f"{cluster}.names"], strict=True))
    usual = dict(pair for pair, _ in reversed(Counter(rows).most_common()) if pair[1])
    groups = [name or usual.get(cell, cell) for cell, name in rows]
    for index, position in enumerate(stored[f"{cluster}.positions"]):
        key, name = _FIRST_CONSONANT_ID + groups.index(groups[index]), normalise(rows[index][1])
        gesture = Gesture(position, *_MANNERS[rows[index][0] % len(_MANNERS)])
        said = MotorTrack.of(plan([[gesture, Gesture(CORNERS[1])]]))
        yield StoredTrack(
            key, name, "consonant", "said", max(syllables(said), key=strength)[:ONSET_FRAMES]
        )
        earlier = groups[:index].count(groups[index])
        if robot.parts.says_anything_back and earlier < _GESTURES_HEARD:
            for voice, vowel in product(VOICES.values(), (*CORNERS, CORNERS.mean(axis=0))):
                # The spread of heard takes models variation between people, which these synthetic
                # ones do not show. So most are marked as imitated.
                source: Source = "heard" if voice is MAN and not earlier else "imitated"
                for heard in _listened(robot, plan([[gesture, Gesture(vowel)]], voice), voice):
                    yield StoredTrack(key, name, "consonant", source, heard[:ONSET_FRAMES])


def _words(stored: Stored, first_id: int) -> Iterator[StoredTrack]:
    """Format 3 had these. Each was a first imitation, and so is what was heard too."""
    names = stored.get("robot.lexicon.names", [])
    ends = np.cumsum(stored.get("robot.lexicon.lengths", []), dtype=int)
    for name, start, end in zip(names, np.r_[0, ends], ends, strict=False):
        track = StoredTrack.track_of(stored["robot.lexicon.rows"][start:end])
        yield StoredTrack(first_id + names.index(name), name, "word", "said", track)
        yield StoredTrack(first_id + names.index(name), name, "word", "heard", track)


def _corrected(log_hz: Array, stored: Stored) -> Array:
    """Log formants, corrected by the old robot's linear fit of its errors in F1 and F2."""
    sums = stored["robot.sound_motor.errors"]
    fit = np.linalg.solve(sums[:, :3] + np.diag([3.0, 1.0, 1.0]), sums[:, 3:])
    errors = fit[0] + (log_hz[:, :2] - np.log([450.0, 1400.0])) @ fit[1:]
    return np.asarray(log_hz + np.pad(errors, ((0, 0), (0, 1))))


def _resonating(log_hz: Array, start: Array) -> Array:
    """(n, 6): the positions near `start` that have these log formants (n, 3), by Gauss-Newton."""
    from lallo.voice.static import formants_and_min_area

    positions, nudges = np.tile(start, (len(log_hz), 1)), 0.05 * np.eye(7, 6, -1)
    for _ in range(5):
        hz, areas_cm2 = formants_and_min_area((positions[:, None] + nudges).reshape(-1, 6))
        errors = (np.log(hz[:, :3]).reshape(len(log_hz), 7, 3) - log_hz[:, None]) / _TOLERANCES
        tightness = 10 * (1 - areas_cm2.reshape(-1, 7, 1) / _OPEN_CM2).clip(0)
        errors = np.nan_to_num(np.concatenate([errors, tightness], axis=2))
        slopes = (errors[:, 1:] - errors[:, :1]) / 0.05
        pull = slopes @ errors[:, 0, :, None] + (positions - start)[..., None]
        step = np.linalg.solve(slopes @ slopes.mT + 2 * np.eye(6), pull)[..., 0]
        positions = np.clip(positions - step.clip(-0.6, 0.6), 0.1 - maeda.LIMIT, maeda.LIMIT - 0.1)
    return positions


def _listened(robot: Robot, said: Trajectory, voice: Voice) -> list[MotorTrack]:
    """The main syllable of what it hears in its own voice, if it hears any."""
    from lallo.voice.synthesizer import synthesize

    audio = np.pad(synthesize(said, voice), RATE_HZ // 10)
    found = syllables(hear_track(robot, Utterance.within(audio, 0, len(audio) / RATE_HZ)))
    return sorted(found, key=strength)[-1:]
