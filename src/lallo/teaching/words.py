"""Words from recordings. A recording cannot refuse, so the robot's first imitation is kept."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lallo import ipa
from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError, explain
from lallo.files.audio import read_audio
from lallo.files.manifest import Recording
from lallo.hearing.endpoints import LONGEST_S, Utterance, utterances
from lallo.learning.gestures import constriction_cm
from lallo.learning.robot import Robot
from lallo.learning.saying_back import PHRASE_PAUSE, hear_track, strongest_track
from lallo.learning.syllables import syllables
from lallo.learning.track import VELUM, MotorTrack

HeardWord = tuple[str, MotorTrack]

_CONTEXT_S = 0.3
_OPEN_CM, _NASAL = 0.08, 0.35
_LONGEST_CODE = 3
"""Letters in a vowel's code. A key word, such as heed, names a vowel only if it has times."""
_PLAIN_FRAMES, _PLAIN_TAKES = 0.85, 0.8
"""The shares of a take's loud frames, and of all takes, that must be open, voiced and oral."""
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


def vowel_names(takes: Sequence[HeardWord], have_times: bool) -> set[str]:
    """Those of these names, such as iy or ah, that belong to bare vowels.

    A word such as "up" is mostly vowel too, so the names count as vowels only if most takes are.
    """
    plain: dict[str, list[bool]] = defaultdict(list)
    for name, track in takes:
        plain[name].append(_is_plain_vowel(track))
    if not takes or sum(map(sum, plain.values())) < _PLAIN_TAKES * len(takes):
        return set()
    names = {name for name, own in plain.items() if any(own) or len(name) < _LONGEST_CODE}
    for name in sorted(names):
        if _ARPABET_CONSONANT.fullmatch(name):
            raise LalloError(f"the label {name} is given to bare vowels. Write a consonant in IPA.")
        if not have_times and (ipa.is_syllable(name) or len(name) > _LONGEST_CODE):
            return set()
        if ipa.is_syllable(name) and not name.startswith("h"):
            raise LalloError(
                f"the times of the label {name} hold little but its vowel. Make start_s and "
                "end_s span the whole syllable, or leave them out."
            )
    return names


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
    is_oral = track.controls[:, VELUM] < _NASAL
    is_plain = (constriction_cm(track) > _OPEN_CM) & (track.voicing > 0.5) & is_oral
    is_loud = track.loudness > 0.3 * track.loudness.max()
    return bool(is_plain[is_loud].mean() >= _PLAIN_FRAMES) and len(syllables(track)) == 1
