"""People's vowels, cut from the recordings of a manifest, as ambient speech for goal babbling."""

from collections.abc import Iterable

import numpy as np

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.learning.goals.ambient import Token, find_token
from lallo.records.audio_files import read_audio
from lallo.records.manifest import Recording

_LONGEST_S = 10


def read_tokens(recordings: Iterable[Recording]) -> list[Token]:
    tokens, file, audio = [], None, np.empty(0)
    for recording in recordings:
        if recording.file != file:  # one long recording may hold many vowels
            file, audio = recording.file, read_audio(recording.file)
        start = round((recording.start_s or 0) * RATE_HZ)
        end = round(recording.end_s * RATE_HZ) if recording.end_s else None
        if len(audio[start:end]) > _LONGEST_S * RATE_HZ:
            raise LalloError(f"{file} is over {_LONGEST_S} s. Give the vowel's start_s and end_s.")
        try:
            tokens.append(find_token(recording.speaker, recording.label, audio[start:end]))
        except LalloError as error:
            raise LalloError(f"{file}: {error}") from None
    return tokens
