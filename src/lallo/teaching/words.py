"""Words from recordings. A recording cannot refuse, so the robot's first imitation is kept."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lallo import ipa
from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError, explain
from lallo.files.audio import read_audio
from lallo.files.manifest import Recording
from lallo.hearing.endpoints import LONGEST_S, Utterance, utterances
from lallo.learning.forward_map import gaps_cm
from lallo.learning.robot import Robot
from lallo.learning.saying_back import PHRASE_PAUSE, hear_track, strongest_track
from lallo.learning.track import VELUM, MotorTrack

HeardWord = tuple[str, MotorTrack]

_CONTEXT_S = 0.3
_OPEN_CM, _NASAL = 0.08, 0.35
_LONGEST_CODE = 3
"""Letters in a vowel's code. A key word, such as heed, names a vowel only if it has times."""
_PLAIN_FRAMES, _PLAIN_TAKES = 0.85, 0.8
_ARPABET_CONSONANT = re.compile("[BDFGKLMNPRSTVWYZ]|CH|DH|HH|JH|NG|SH|TH|ZH")


def hear_words(robot: Robot, recordings: Sequence[Recording]) -> tuple[list[HeardWord], list[str]]:
    """The robot's track of each good recording, and what is wrong with the others."""
    takes, faults, audio_of = [], [], lru_cache(1)(read_audio)
    for one in recordings:
        try:
            ipa.check_name(one.label)
            takes.append((one.label, _track(robot, one, audio_of(one.file))))
        except (LalloError, OSError) as error:
            faults.append(explain(error))
    return takes, list(dict.fromkeys(faults))


def are_vowels(takes: Sequence[HeardWord], have_times: bool) -> bool:
    """Whether these names, such as iy or ah, belong to bare vowels. One take may mislead."""
    if not takes or np.mean([_is_plain_vowel(track) for _, track in takes]) < _PLAIN_TAKES:
        return False
    for name, _ in takes:
        if _ARPABET_CONSONANT.fullmatch(name):
            raise LalloError(f"the label {name} is given to bare vowels. Write a consonant in IPA.")
        if not have_times and (ipa.is_syllable(name) or len(name) > _LONGEST_CODE):
            return False
        if ipa.is_syllable(name) and not name.startswith("h"):
            raise LalloError(
                f"the times of the label {name} hold little but its vowel. Make start_s and "
                "end_s span the whole syllable, or leave them out."
            )
    return True


def _track(robot: Robot, one: Recording, audio: Array) -> MotorTrack:
    first_s, last_s = one.start_s or 0.0, one.end_s or len(audio) / RATE_HZ
    if first_s >= len(audio) / RATE_HZ:
        raise LalloError(f"{one.file} ends before {first_s:g} s. Correct its start_s.")
    if one.start_s is None or one.end_s is None:
        part = audio[int(first_s * RATE_HZ) : int(last_s * RATE_HZ)]
        track = strongest_track(robot, utterances([part], PHRASE_PAUSE))
    elif last_s - first_s > LONGEST_S:
        raise LalloError(f"{one.file}: a word is over {LONGEST_S:g} s. Correct its times.")
    else:
        from_s = max(first_s - _CONTEXT_S, 0)
        part = audio[int(from_s * RATE_HZ) : int((last_s + _CONTEXT_S) * RATE_HZ)]
        span_s = first_s - from_s, last_s - from_s
        track = hear_track(robot, Utterance.within(np.pad(part, (0, RATE_HZ // 20)), *span_s))
        track = track[slice(*np.searchsorted(track.time_s, span_s))]
    if not track.is_speech:
        raise LalloError(f"{one.file} has no word to hear. Check the file and its times.")
    return track


def _is_plain_vowel(track: MotorTrack) -> bool:
    controls = track.controls[track.loudness > 0.3 * track.loudness.max()]
    is_open = gaps_cm(controls)[:, 12:].min(axis=1) > _OPEN_CM
    is_voiced = track.voicing[track.loudness > 0.3 * track.loudness.max()] > 0.5
    return bool((is_open & is_voiced & (controls[:, VELUM] < _NASAL)).mean() >= _PLAIN_FRAMES)
