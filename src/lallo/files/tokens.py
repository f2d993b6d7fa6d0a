"""Vowels and syllables, cut from the recordings that a manifest lists."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError, explain
from lallo.files.audio import read_audio
from lallo.files.manifest import Recording
from lallo.hearing.nucleus import has_vowel, most_prominent
from lallo.ipa import check_name
from lallo.learning.settings import Preset
from lallo.learning.token import Token
from lallo.vision.lips import LipTrack

_MARGIN_S = 0.2
_SLACK_S = 0.03
"""A manifest's times are taken to be about this exact."""
_LONGEST_S = 10.0


class _NoVowelError(LalloError):
    """The recording could be read, but no vowel is heard in it."""


def cut_tokens(
    recordings: Sequence[Recording], tracker: Preset | None = None, skip_faint: bool = False
) -> tuple[list[Token], list[str]]:
    """The good recordings' tokens, and what is wrong with the others. A `tracker` reads lips."""
    # Rows that share a long file usually follow each other.
    audio_of, lips_of = lru_cache(1)(read_audio), lru_cache(1)(_lips)
    tokens, faults = [], []
    for one in recordings:
        try:
            check_name(one.label)
            tokens.append(_token(one, audio_of(one.file), lips_of(one.video, one.file, tracker)))
        except (LalloError, OSError) as error:
            if not (skip_faint and isinstance(error, _NoVowelError)):
                faults.append(explain(error))
    return tokens, list(dict.fromkeys(faults))


def read_tokens(recordings: Sequence[Recording], skip_faint: bool = False) -> list[Token]:
    """As `cut_tokens`, but any fault is an error: a missing token would change a result."""
    tokens, faults = cut_tokens(recordings, skip_faint=skip_faint)
    if faults:
        raise LalloError("\n".join(faults))
    return tokens


def _lips(video: Path | None, sound: Path, tracker: Preset | None) -> LipTrack:
    if video is None or tracker is None:
        return LipTrack()
    from lallo.files.video import track_video

    return track_video(video, tracker, sound)


def _token(recording: Recording, audio: Array, lips: LipTrack) -> Token:
    """Cut the vowel out of its file, where the manifest says or else where it is heard."""
    first_s, last_s = recording.start_s or 0.0, recording.end_s or len(audio) / RATE_HZ
    if first_s >= len(audio) / RATE_HZ:
        raise LalloError(f"{recording.file} ends before {first_s:g} s. Correct its start_s.")
    silent = _NoVowelError(f"{recording.file} has no vowel to hear. Check the file and its times.")
    if recording.start_s is None or recording.end_s is None:
        found = most_prominent([audio[int(first_s * RATE_HZ) : int(last_s * RATE_HZ)]])
        if found is None:
            raise silent
        first_s, last_s = first_s + found.start_s, first_s + found.end_s
    elif last_s - first_s > _LONGEST_S:
        raise LalloError(f"{recording.file}: a vowel is over {_LONGEST_S:g} s. Correct its times.")
    cut = int(max(0.0, first_s - _MARGIN_S) * RATE_HZ)
    made = Token(
        recording.speaker,
        recording.label,
        audio[cut : int((last_s + _MARGIN_S) * RATE_HZ)].copy(),
        first_s - _SLACK_S - cut / RATE_HZ,
        last_s + _SLACK_S - cut / RATE_HZ,
        lips.between(first_s - _MARGIN_S, last_s + _MARGIN_S).shifted(-cut / RATE_HZ),
    )
    if not has_vowel(made.utterance):
        raise silent
    return made
